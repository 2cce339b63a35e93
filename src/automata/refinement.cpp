// Partition refinement, by rounds of Moore's algorithm and by Hopcroft's algorithm.
#include "automata/refinement.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "automata/hopcroft.hpp"
#include "automata/sequences.hpp"

namespace pnsim::automata {
namespace {

constexpr std::uint32_t outside = Partition::unreachable;

/// Splits the classes by the nodes' signatures. A signature is the node's class and what `mark` gives for each of its
/// moves. Signatures are made in batches, so that their cache misses overlap.
template <class Mark>
Partition split(const MoveTable& table, const Partition& partition, const Mark& mark) {
    constexpr std::uint32_t batch = 64;
    const std::size_t width = std::size_t{table.letters} + 1;
    Sequences signatures(width);
    std::vector<std::uint32_t> rows(std::min(batch, table.nodes) * width);
    const auto signature = [&](std::uint32_t i) { return Numbers(rows.data() + i * width, width); };
    std::array<std::uint32_t, batch> hashes{};
    Partition finer{std::vector<std::uint32_t>(table.nodes, outside)};
    for (std::uint32_t first = 0; first < table.nodes; first += batch) {
        const std::uint32_t count = std::min(batch, table.nodes - first);
        for (std::uint32_t i = 0; i < count; ++i) {
            rows[i * width] = partition.class_of[first + i];
            std::ranges::transform(table.row(first + i), rows.data() + i * width + 1, mark);
        }
        for (std::uint32_t i = 0; i < count; ++i) hashes[i] = signatures.hash(signature(i));
        for (std::uint32_t i = 0; i < count; ++i) {
            if (rows[i * width] != outside) finer.class_of[first + i] = signatures.number(signature(i), hashes[i]);
        }
    }
    finer.classes = signatures.size();
    return finer;
}

/// The moves of a table by their targets and letters, for Hopcroft's method.
class InverseTable {
public:
    InverseTable(const MoveTable& table, std::span<const std::uint32_t> ranks, std::size_t ranked)
        : letters_(table.letters), starts_(ranked * letters_ + 1) {
        const auto for_each_move = [&](const auto& visit) {
            for (std::uint32_t node = 0; node < table.nodes; ++node) {
                for (std::uint32_t letter = 0; letter < letters_ && ranks[node] != outside; ++letter) {
                    const StateIndex next = table.row(node)[letter].next;
                    if (next != no_state) visit(ranks[node], std::size_t{ranks[next]} * letters_ + letter);
                }
            }
        };
        for_each_move([&](std::uint32_t /*node*/, std::size_t cell) { ++starts_[cell]; });
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        sources_.resize(starts_.back());
        for_each_move([&](std::uint32_t node, std::size_t cell) { sources_[--starts_[cell]] = node; });
    }

    void split_by(std::span<const std::uint32_t> splitter, Hopcroft& classes) const {
        for (std::uint32_t letter = 0; letter < letters_; ++letter) {
            for (const std::uint32_t node : splitter) {
                const std::size_t cell = std::size_t{node} * letters_ + letter;
                for (std::uint32_t i = starts_[cell]; i < starts_[cell + 1]; ++i) classes.mark(sources_[i]);
            }
            classes.split_off_marked();
        }
    }

private:
    std::uint32_t letters_;
    std::vector<std::uint32_t> starts_;  ///< in `sources_`, by the target's cell
    std::vector<std::uint32_t> sources_;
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
    Hopcroft classes(std::move(partition), order);
    return classes.run(InverseTable(table, classes.ranks(), order.size()));
}

void check_size_of_steps(std::size_t states, const SourcePosition& position) {
    if (states <= 10'000'000) return;
    throw Error(position, "the successive partitions hold more than 10 million states in all",
                "Minimise it without `MinimizeOptions::steps`");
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
