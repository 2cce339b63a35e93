// Hopcroft's partition refinement, for any way of storing the moves.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "automata/refinement.hpp"

namespace pnsim::automata {

/// Hopcroft's method (1971). A class is a range of `members_`, with those that are marked at its front. The smaller
/// half of a split becomes a new class and a splitter, so a node is in a splitter at most log n times. Nodes go by
/// their rank in `order`, which keeps the walk along a chain in the cache.
class Hopcroft {
public:
    Hopcroft(Partition partition, std::span<const std::uint32_t> order)
        : ranks_(std::move(partition.class_of)), nodes_(order.size()), classes_(partition.classes) {
        for (std::uint32_t rank = 0; rank < order.size(); ++rank)
            nodes_[rank].own = std::exchange(ranks_[order[rank]], rank);
        for (const Node& node : nodes_) ++classes_[node.own].end;
        // The members of a class agree on which moves they have, so one class need not be a splitter.
        const auto largest = std::ranges::max_element(classes_, {}, &Class::end) - classes_.begin();
        std::uint32_t total = 0;
        for (std::uint32_t c = 0; c < classes_.size(); ++c) {
            const std::uint32_t size = classes_[c].end;
            classes_[c] = {total, total, total};
            total += size;
            if (c != largest) splitters_.push_back(c);
        }
        members_.resize(total);
        for (std::uint32_t node = 0; node < total; ++node) {
            nodes_[node].at = classes_[nodes_[node].own].end++;
            members_[nodes_[node].at] = node;
        }
    }

    /// The rank of each node; Partition::unreachable for those that are not in the order.
    [[nodiscard]] std::span<const std::uint32_t> ranks() const { return ranks_; }

    /// For each letter in turn, `inverse.split_by(splitter, *this)` must mark the nodes that it leads into the
    /// splitter, and then call `split_off_marked`.
    template <class Inverse>
    Partition run(Inverse&& inverse) {
        std::vector<std::uint32_t> splitter;
        while (!splitters_.empty()) {
            const Class chosen = classes_[splitters_.back()];
            splitters_.pop_back();
            splitter.assign(members_.begin() + chosen.begin, members_.begin() + chosen.end);
            inverse.split_by(splitter, *this);
        }
        for (std::uint32_t& rank : ranks_) rank = rank == Partition::unreachable ? rank : nodes_[rank].own;
        return renumbered(ranks_, classes_.size());
    }

    /// A node has one move for a letter, so it is not marked twice.
    void mark(std::uint32_t node) {
        Node& marked = nodes_[node];
        Class& own = classes_[marked.own];
        if (own.end - own.begin == 1) return;
        if (own.unmarked == own.begin) touched_.push_back(marked.own);
        const std::uint32_t other = std::exchange(members_[own.unmarked], node);
        members_[marked.at] = other;
        nodes_[other].at = marked.at;
        marked.at = own.unmarked++;
    }

    /// Splits each class into its marked members and the others, and clears the marks.
    void split_off_marked() {
        for (const std::uint32_t touched : touched_) split_off(touched);
        touched_.clear();
    }

private:
    struct Class {
        std::uint32_t begin = 0;
        std::uint32_t unmarked = 0;
        std::uint32_t end = 0;
    };
    struct Node {
        std::uint32_t own = 0;
        std::uint32_t at = 0;  ///< in `members_`
    };

    void split_off(std::uint32_t touched) {
        const auto [begin, middle, end] = classes_[touched];
        Class larger{begin, begin, middle};
        Class smaller{middle, middle, end};
        if (middle - begin < end - middle) std::swap(larger, smaller);
        classes_[touched] = larger;
        if (middle == end) return;
        const auto fresh = static_cast<std::uint32_t>(classes_.size());
        for (std::uint32_t i = smaller.begin; i < smaller.end; ++i) nodes_[members_[i]].own = fresh;
        classes_.push_back(smaller);
        splitters_.push_back(fresh);
    }

    std::vector<std::uint32_t> ranks_;
    std::vector<Node> nodes_;
    std::vector<Class> classes_;
    std::vector<std::uint32_t> members_;
    std::vector<std::uint32_t> splitters_;
    std::vector<std::uint32_t> touched_;
};

}  // namespace pnsim::automata
