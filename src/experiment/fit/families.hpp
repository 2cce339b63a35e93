// The families of distributions that are fitted, each with a first guess at its parameters.

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "experiment/fit/grouped_data.hpp"
#include "experiment/fit/simplex.hpp"

namespace pnsim::fitting {

struct Family {
    std::string name;
    std::string form;  ///< its expression, with {} for each of Law::arguments
    /// The parameters that are fitted. One that can only be a whole number counts half.
    double complexity = 0;
    Parameters start;
    Parameters steps;  ///< how far to look around `start` at first; empty if that is the answer
    /// Gives nothing for parameters that are not allowed.
    std::function<std::optional<Law>(const Parameters&)> law;
    /// The Kolmogorov-Smirnov distance, times the root of the sample's size, that chance exceeds once in a hundred at
    /// most. Fitted parameters make it smaller than the 1.63 of a law that is known beforehand.
    double critical_distance = 1.31;
};

/// The families that can give these data, whose values must not all be equal.
[[nodiscard]] std::vector<Family> families_for(const GroupedData& data);
/// The laws of whole numbers or of a few fixed values, if the data are such.
[[nodiscard]] std::vector<Family> discrete_families_for(const GroupedData& data);
[[nodiscard]] Family erlang_family(double stages, double mean);

}  // namespace pnsim::fitting
