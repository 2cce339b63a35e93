#pragma once

#include <cstddef>

namespace pnsim::statistics {

/// The t that Student's distribution exceeds, in either direction, with probability `tails`.
[[nodiscard]] double student_t(double tails, std::size_t degrees_of_freedom);

}  // namespace pnsim::statistics
