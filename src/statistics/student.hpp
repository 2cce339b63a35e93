// The critical values from which confidence intervals are built.

#pragma once

#include <cstddef>

namespace pnsim::statistics {

/// The two-sided critical value of Student's t: its magnitude is exceeded with probability `tails`.
[[nodiscard]] double student_t(double tails, std::size_t degrees_of_freedom);

/// The value that Fisher's F exceeds with probability `tail`.
[[nodiscard]] double fisher_f(double tail, std::size_t degrees_above, std::size_t degrees_below);

/// The number of events by which the upper confidence limit of a Poisson count exceeds its normal approximation.
[[nodiscard]] inline double poisson_excess(double t) { return (t * t + 2) / 3; }

}  // namespace pnsim::statistics
