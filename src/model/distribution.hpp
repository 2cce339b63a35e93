// The distributions that a delay may have.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/model/expression.hpp"

namespace pnsim {

/// A distribution together with the way its arguments are given.
enum class Distribution : std::uint8_t {
    fixed,
    exponential_by_rate,
    exponential_by_mean,
    uniform,
    normal,
    erlang,
    gamma,
    lognormal_by_moments,
    lognormal_by_logs,
    weibull,
    pareto,
    triangular,
    hyperexponential,
    discrete,
    histogram,
    empirical,
    trace,
    density,
    inverse,
};

/// A delay as a distribution and its arguments. The arguments are in the manual's order, and point into the expression.
struct DistributionCall {
    Distribution law = Distribution::fixed;
    std::vector<Syntax> arguments;
};

/// Throws Error unless the arguments are exactly those of one form of the distribution.
[[nodiscard]] DistributionCall distribution_of(const Expression& delay);

[[nodiscard]] std::vector<std::string> distribution_names();

/// Whether the arguments are two lists of numbers.
[[nodiscard]] constexpr bool takes_lists(Distribution law) {
    return law == Distribution::hyperexponential || law == Distribution::discrete || law == Distribution::histogram;
}

/// Whether the argument is one list of observations.
[[nodiscard]] constexpr bool takes_observations(Distribution law) {
    return law == Distribution::empirical || law == Distribution::trace;
}

[[nodiscard]] constexpr bool is_exponential(Distribution law) {
    return law == Distribution::exponential_by_rate || law == Distribution::exponential_by_mean;
}

}  // namespace pnsim
