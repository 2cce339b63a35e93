// Finds the copies of a coloured node, such as `P[red, 2]`, by the name of that node.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/names.hpp"

namespace pnsim {

constexpr std::string_view symmetric_dialect = "symmetric net";

/// Whether the net was read from a coloured one.
[[nodiscard]] bool is_unfolded(const Net& net);

/// The nodes of one kind, by the names that they have without their last brackets.
class Copies {
public:
    /// `names` are the shown names or the ids of the nodes, in their order.
    explicit Copies(std::span<const std::string> names);

    /// The nodes that `name` stands for: all copies of a coloured node, or the one that it names if the blanks in the
    /// brackets are ignored. It is empty if there is none.
    [[nodiscard]] std::vector<std::uint32_t> find(std::string_view name) const;

private:
    std::unordered_map<std::string, std::vector<std::uint32_t>> nodes_;
};

}  // namespace pnsim
