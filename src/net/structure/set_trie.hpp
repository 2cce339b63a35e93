// A set trie, which counts how many stored sets are subsets of a given set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "net/expression/formula.hpp"

namespace pnsim::net {

/// Stores each set as the path of its members in rising order, so that a search can skip a whole branch at the first
/// member that the given set lacks. No stored set may be empty.
class SetTrie {
public:
    using Set = std::span<const std::uint32_t>;

    /// The members are below `size`.
    explicit SetTrie(std::size_t size) : nodes_(size), marks_(size) {}

    void add(Set set);
    /// Removes a set, which must have been added.
    void remove(Set set);
    /// Whether more than `most` stored sets are subsets of `members`, which may come in any order and repeat.
    [[nodiscard]] bool has_more_inside(Set members, std::size_t most);
    /// Returns the number of nodes that were visited since the last call.
    [[nodiscard]] std::int64_t take_work();

private:
    struct Node {
        std::uint32_t member = 0;
        std::uint32_t ending_here = 0;
        std::uint32_t first_child = none;
        std::uint32_t next_sibling = none;
    };

    /// Returns the link that points to the child for that member, or the empty link at which it would be added.
    std::uint32_t& link_to_child(std::uint32_t parent, std::uint32_t member);

    std::vector<Node> nodes_;  ///< the first are the roots, by member
    std::vector<std::uint32_t> spare_;
    std::vector<std::uint64_t> marks_;
    std::uint64_t mark_ = 0;
    std::vector<std::uint32_t> stack_;
    std::int64_t work_ = 0;
};

}  // namespace pnsim::net
