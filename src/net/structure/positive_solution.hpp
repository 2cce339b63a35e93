// Decides in exact arithmetic whether a homogeneous linear system has a solution with all entries above zero.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/structure/elimination.hpp"
#include "net/structure/work_limit.hpp"

namespace pnsim::net {

/// What is asked of the product of each row with the solution.
enum class RowSum : std::uint8_t { zero, at_least_zero, at_most_zero };

struct PositiveSolution {
    std::optional<bool> exists;       ///< nothing if the limit was reached
    std::vector<std::string> values;  ///< whole numbers without a common factor, in decimal digits
};

[[nodiscard]] PositiveSolution positive_solution(const std::vector<Sparse<Tokens>>& rows, std::size_t unknowns,
                                                 RowSum wanted, WorkLimit limit);

}  // namespace pnsim::net
