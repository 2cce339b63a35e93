// The distributions from which a delay, or a part of an expression, may be drawn.

#pragma once

#include <cstdint>
#include <optional>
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
    /// An expression with distributions in it. A delay that is truncated, or has one of the laws below, is such an
    /// expression too, so only the samplers need to know those.
    composed,
    beta,
    pert,
    gamma_by_moments,
    poisson,
    geometric,
};

/// A delay as a distribution and its arguments. The arguments are in the manual's order, and point into the expression.
struct DistributionCall {
    Distribution law = Distribution::fixed;
    std::vector<Syntax> arguments;  ///< beta has only a and b here
    /// The bounds at which it is truncated. For beta, they are the ends of its range.
    std::optional<Syntax> min;
    std::optional<Syntax> max;
};

[[nodiscard]] bool is_distribution(const Term& term);

/// Reads a call of a distribution, which is a part of `whole`. Throws Error unless the arguments are exactly those of
/// one of its forms.
[[nodiscard]] DistributionCall distribution_in(const Expression& whole, Syntax call);

/// Whether there is a distribution anywhere in the expression.
[[nodiscard]] bool has_distribution(const Expression& expression);

/// The law of a whole delay. One that is fixed or composed has the whole delay as its argument. Throws as above.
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
