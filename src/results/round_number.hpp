#pragma once

#include <cmath>
#include <initializer_list>

namespace pnsim {

/// The least of 1, 2 and 5 times a power of ten that is not below `least`, which is above zero.
[[nodiscard]] inline double round_number_from(double least) {
    const double decade = std::pow(10.0, std::floor(std::log10(least)));
    for (const double digit : {1.0, 2.0, 5.0}) {
        if (digit * decade >= least * (1 - 1e-12)) return digit * decade;
    }
    return 10 * decade;
}

}  // namespace pnsim
