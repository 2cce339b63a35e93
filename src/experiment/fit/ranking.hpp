// Fits every family to one sample, ranks the results and judges them.

#pragma once

#include <optional>
#include <span>
#include <string>

#include "experiment/fit/grouped_data.hpp"
#include "pnsim/results/fit.hpp"

namespace pnsim::fitting {

constexpr std::size_t fewest_observations = 5;

/// The number as a model has it, with this many significant digits at most.
[[nodiscard]] std::string with_digits(double number, int digits = 4);

/// The notes call the values by `subject`, such as "the service times". Where the rounding is known, the values are
/// taken to be continuous.
[[nodiscard]] DurationFit fit_durations(std::span<const double> values, std::optional<Rounding> rounding,
                                        const std::string& subject, unsigned threads);

}  // namespace pnsim::fitting
