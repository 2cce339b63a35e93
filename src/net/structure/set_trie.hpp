// Sets of indices, for the question how many of them lie inside a given set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "net/expression/formula.hpp"

namespace pnsim::net {

/// A set is the path of its members, in rising order, so a search leaves a whole branch at the first member that the
/// given set lacks. No set is empty.
class SetTrie {
public:
    using Set = std::span<const std::uint32_t>;

    /// The members are below `size`.
    explicit SetTrie(std::size_t size) : nodes_(size), marks_(size) {}

    void add(Set set);
    /// One that was added.
    void remove(Set set);
    /// Whether over `most` of the sets lie inside `members`, which may come in any order and repeat.
    [[nodiscard]] bool has_more_inside(Set members, std::size_t most);
    /// The nodes that were looked at since the last call.
    [[nodiscard]] std::int64_t take_work();

private:
    struct Node {
        std::uint32_t member = 0;
        std::uint32_t ending_here = 0;
        std::uint32_t first_child = none;
        std::uint32_t next_sibling = none;
    };

    /// Where the child for that member is linked, or would be.
    std::uint32_t& effect_on(std::uint32_t parent, std::uint32_t member);

    std::vector<Node> nodes_;  ///< the first are the roots, by member
    std::vector<std::uint32_t> spare_;
    std::vector<std::uint64_t> marks_;
    std::uint64_t mark_ = 0;
    std::vector<std::uint32_t> stack_;
    std::int64_t work_ = 0;
};

}  // namespace pnsim::net
