// Rounds a number up to a round one, for the steps of axes and histograms.
#pragma once

#include <cmath>
#include <initializer_list>

namespace pnsim {

/// Returns the smallest number of the form 1, 2 or 5 times a power of ten that is not below `least`, which must be
/// positive.
[[nodiscard]] inline double round_number_from(double least) {
    const double decade = std::pow(10.0, std::floor(std::log10(least)));
    for (const double digit : {1.0, 2.0, 5.0}) {
        if (digit * decade >= least * (1 - 1e-12)) return digit * decade;
    }
    return 10 * decade;
}

}  // namespace pnsim
