#pragma once

#include <cstddef>

namespace pnsim::statistics {

/// The t that Student's distribution exceeds, in either direction, with probability `tails`.
[[nodiscard]] double student_t(double tails, std::size_t degrees_of_freedom);

/// By how many events the upper limit of a Poisson count lies beyond the normal one.
[[nodiscard]] inline double poisson_excess(double t) { return (t * t + 2) / 3; }

}  // namespace pnsim::statistics
