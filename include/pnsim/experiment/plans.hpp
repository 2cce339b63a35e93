// Designs of experiments for a sweep: factorial plans and Latin hypercubes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/model/sweep_plan.hpp"

namespace pnsim {

/// The values that a plan may give a factor.
struct Domain {
    enum class Kind : std::uint8_t { list, whole_numbers, real_numbers };

    std::string name;
    std::vector<std::string> values;  ///< for a range, its two ends
    Kind kind = Kind::list;
};

/// Parses a domain. "10..16" means whole numbers, and "0.1..0.9" or "1.0..2.0" a real interval. Anything else is a
/// list, as for `factor_of`.
[[nodiscard]] Domain domain_of(std::string_view name, std::string_view values);

/// A two-level factorial plan, with each factor at its first (-) and second (+) value. Each of the `halvings` halves
/// the number of points. Throws Error unless each factor has two values and no two main effects are aliased.
[[nodiscard]] SweepPlan factorial_plan(const std::vector<Domain>& factors, unsigned halvings = 0);

/// A midpoint Latin hypercube. Each factor's domain is cut into as many equal strata as there are points, and one point
/// lies in the middle of each.
[[nodiscard]] SweepPlan latin_hypercube(const std::vector<Domain>& factors, std::size_t points, std::uint64_t seed = 1);

}  // namespace pnsim
