// Partition refinement, by rounds of Moore's algorithm and by Hopcroft's algorithm.
#include "automata/refinement.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

namespace pnsim::automata {
namespace {

constexpr std::uint32_t outside = Partition::unreachable;

/// A hash table that numbers signatures, which are rows of integers of one width, in the order in which they first
/// come.
class Signatures {
public:
    explicit Signatures(std::size_t width) : width_(width), slots_(1024) {}

    /// Returns the signature's hash, and prefetches its slot.
    [[nodiscard]] std::uint32_t hash(const std::uint32_t* signature) const {
        std::uint64_t mixed = 0;
        for (std::size_t i = 0; i < width_; ++i) mixed = (std::rotl(mixed, 29) ^ signature[i]) * 0x9e3779b97f4a7c15U;
        const auto folded = static_cast<std::uint32_t>(mixed >> 32U);
        __builtin_prefetch(&slots_[folded & (slots_.size() - 1)]);
        return folded;
    }

    std::uint32_t number(const std::uint32_t* signature, std::uint32_t hash) {
        if (2 * std::size_t{count_} >= slots_.size()) grow();
        for (std::size_t at = hash;; ++at) {
            Slot& slot = slots_[at & (slots_.size() - 1)];
            if (slot.number == outside) {
                known_.insert(known_.end(), signature, signature + width_);
                slot = {hash, count_++};
                return slot.number;
            }
            if (slot.hash == hash && std::equal(signature, signature + width_, &known_[slot.number * width_]))
                return slot.number;
        }
    }

    [[nodiscard]] std::uint32_t count() const { return count_; }

private:
    struct Slot {
        std::uint32_t hash = 0;
        std::uint32_t number = outside;
    };

    void grow() {
        for (const Slot slot : std::exchange(slots_, std::vector<Slot>(4 * slots_.size()))) {
            if (slot.number == outside) continue;
            std::size_t at = slot.hash;
            while (slots_[at & (slots_.size() - 1)].number != outside) ++at;
            slots_[at & (slots_.size() - 1)] = slot;
        }
    }

    std::size_t width_;
    std::vector<Slot> slots_;
    std::vector<std::uint32_t> known_;
    std::uint32_t count_ = 0;
};

/// Splits the classes by the nodes' signatures. A signature is the node's class and what `mark` gives for each of its
/// moves. Signatures are made in batches, so that their cache misses overlap.
template <class Mark>
Partition split(const MoveTable& table, const Partition& partition, const Mark& mark) {
    constexpr std::uint32_t batch = 64;
    const std::size_t width = std::size_t{table.letters} + 1;
    Signatures signatures(width);
    std::vector<std::uint32_t> rows(std::min(batch, table.nodes) * width);
    std::array<std::uint32_t, batch> hashes{};
    Partition finer{std::vector<std::uint32_t>(table.nodes, outside)};
    for (std::uint32_t first = 0; first < table.nodes; first += batch) {
        const std::uint32_t count = std::min(batch, table.nodes - first);
        for (std::uint32_t i = 0; i < count; ++i) {
            rows[i * width] = partition.class_of[first + i];
            std::ranges::transform(table.row(first + i), rows.data() + i * width + 1, mark);
        }
        for (std::uint32_t i = 0; i < count; ++i) hashes[i] = signatures.hash(&rows[i * width]);
        for (std::uint32_t i = 0; i < count; ++i) {
            if (rows[i * width] != outside) finer.class_of[first + i] = signatures.number(&rows[i * width], hashes[i]);
        }
    }
    finer.classes = signatures.count();
    return finer;
}

/// Hopcroft's method (1971). A class is a range of `members_`, with those that are marked at its front. The smaller
/// half of a split becomes a new class and a splitter, so a node is in a splitter at most log n times. Nodes go by
/// their rank in `order`, which keeps the walk along a chain in the cache.
class Hopcroft {
public:
    Hopcroft(const MoveTable& table, Partition partition, std::span<const std::uint32_t> order)
        : letters_(table.letters),
          ranks_(std::move(partition.class_of)),
          nodes_(order.size()),
          classes_(partition.classes) {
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
        invert(table);
    }

    Partition run() {
        std::vector<std::uint32_t> splitter;
        while (!splitters_.empty()) {
            const Class chosen = classes_[splitters_.back()];
            splitters_.pop_back();
            splitter.assign(members_.begin() + chosen.begin, members_.begin() + chosen.end);
            for (std::uint32_t letter = 0; letter < letters_; ++letter) {
                for (const std::uint32_t node : splitter) {
                    const std::size_t cell = std::size_t{node} * letters_ + letter;
                    for (std::uint32_t i = starts_[cell]; i < starts_[cell + 1]; ++i) mark(sources_[i]);
                }
                for (const std::uint32_t touched : touched_) split_off(touched);
                touched_.clear();
            }
        }
        for (std::uint32_t& rank : ranks_) rank = rank == outside ? outside : nodes_[rank].own;
        return renumbered(ranks_, classes_.size());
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

    void invert(const MoveTable& table) {
        const auto for_each_move = [&](const auto& visit) {
            for (std::uint32_t node = 0; node < table.nodes; ++node) {
                for (std::uint32_t letter = 0; letter < letters_ && ranks_[node] != outside; ++letter) {
                    const StateIndex next = table.row(node)[letter].next;
                    if (next != no_state) visit(ranks_[node], std::size_t{ranks_[next]} * letters_ + letter);
                }
            }
        };
        starts_.resize(nodes_.size() * letters_ + 1);
        for_each_move([&](std::uint32_t /*node*/, std::size_t cell) { ++starts_[cell]; });
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        sources_.resize(starts_.back());
        for_each_move([&](std::uint32_t node, std::size_t cell) { sources_[--starts_[cell]] = node; });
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

    std::uint32_t letters_;
    std::vector<std::uint32_t> ranks_;
    std::vector<Node> nodes_;
    std::vector<Class> classes_;
    std::vector<std::uint32_t> members_;
    std::vector<std::uint32_t> starts_;  ///< in `sources_`, by the target's cell
    std::vector<std::uint32_t> sources_;
    std::vector<std::uint32_t> splitters_;
    std::vector<std::uint32_t> touched_;
};

}  // namespace

Partition split_by_outputs(const MoveTable& table, const Partition& partition) {
    return split(table, partition,
                 [](Effect effect) { return effect.next == no_state ? no_output - 1 : std::uint32_t{effect.output}; });
}

Partition split_by_successors(const MoveTable& table, const Partition& partition) {
    return split(table, partition,
                 [&](Effect effect) { return effect.next < table.nodes ? partition.class_of[effect.next] : outside; });
}

// A round of Moore's algorithm reads memory in order, and a few rounds settle most machines. They go on while they
// double the number of classes, which can happen only log n times. After four slower rounds, Hopcroft's algorithm takes
// over.
Partition coarsest_stable(const MoveTable& table, Partition partition, std::span<const std::uint32_t> order) {
    for (int slow_rounds = 0; slow_rounds < 4;) {
        const std::uint32_t before = partition.classes;
        partition = split_by_successors(table, partition);
        if (partition.classes == before || partition.classes == table.nodes) return partition;
        if (partition.classes / 2 < before) ++slow_rounds;
    }
    return Hopcroft(table, std::move(partition), order).run();
}

Partition renumbered(std::span<const std::uint32_t> class_of, std::size_t bound) {
    std::vector<std::uint32_t> numbers(bound, outside);
    Partition partition{{class_of.begin(), class_of.end()}};
    for (std::uint32_t& own : partition.class_of) {
        if (own == outside) continue;
        if (numbers[own] == outside) numbers[own] = partition.classes++;
        own = numbers[own];
    }
    return partition;
}

}  // namespace pnsim::automata
