// An acceptor without names, in the compact form that the algorithms work on. Most cells of an acceptor's table are
// empty and some hold several moves, so each state has a list of its moves in place of a row of the move table.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "automata/sequences.hpp"
#include "pnsim/model/machine.hpp"
#include "pnsim/results/machine.hpp"

namespace pnsim::automata {

/// A move, as the state that it leaves lists it.
struct Edge {
    std::uint32_t letter;  ///< an index into the inputs, or empty_input
    std::uint32_t to;

    auto operator<=>(const Edge&) const = default;
};

/// A flag for each state.
using Flags = std::vector<std::uint8_t>;

/// The edges of each state are sorted and differ. A DFA is a special case.
struct Nfa {
    std::uint32_t letters = 0;
    std::vector<std::uint32_t> starts;
    Flags accepting;
    PagedArray<Edge> edges;
    PagedArray<std::uint32_t> ends{1};  ///< of each state's edges, after a first 0

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(accepting.size()); }
    [[nodiscard]] std::span<const Edge> row(std::uint32_t state) const {
        return {edges.data() + ends[state], edges.data() + ends[state + 1]};
    }
    [[nodiscard]] std::span<const Edge> row(std::uint32_t state, std::uint32_t letter) const;
    /// Adds a state, which gets the edges that were added since the one before it.
    void close_row(bool accepts) {
        accepting.push_back(accepts ? 1 : 0);
        ends.push_back(static_cast<std::uint32_t>(edges.size()));
    }
    /// The same, for edges that came in any order and may repeat.
    void add_row(std::vector<Edge>& unsorted, bool accepts);

    [[nodiscard]] bool has_empty_moves() const;
    [[nodiscard]] bool is_deterministic() const;
    [[nodiscard]] bool accepts_any(Numbers states) const;
};

/// Throws Error unless the machine is a valid acceptor with a start.
void require_acceptor(const Machine& machine);

[[nodiscard]] Nfa nfa_of(const Machine& acceptor);
/// An acceptor with the moves of `nfa`, these names for its states, and the inputs of `like`.
[[nodiscard]] Machine acceptor_of(const Nfa& nfa, Symbols names, const Machine& like);
/// Two acceptors as one, over the inputs of both, with the starts and the accepting states of both. The states of the
/// second come after those of the first. The result has no names for its states.
[[nodiscard]] Nfa side_by_side(const Machine& first, const Machine& second, Symbols& inputs);

/// With every edge turned round, and the starts and the accepting states exchanged.
[[nodiscard]] Nfa reversed(const Nfa& nfa);
[[nodiscard]] Flags reachable(const Nfa& nfa);
/// The states from which an accepting one can be reached. The others are dead.
[[nodiscard]] Flags live(const Nfa& nfa);
/// Without the edges and the starts of the states that are not kept. The states keep their numbers.
[[nodiscard]] Nfa restricted(Nfa nfa, const Flags& kept);
/// With only the states that lie on a path from a start to an accepting state. The states keep their numbers.
[[nodiscard]] Nfa useful_part(Nfa nfa);
/// A DFA with a move for every letter in every state. If any was missing, it leads to a new last state.
[[nodiscard]] Nfa completed(Nfa dfa, const SourcePosition& position);
/// A state for each class, with the moves of its first member. The classes must be numbered in that order.
[[nodiscard]] Nfa quotient(const Nfa& nfa, const Partition& partition);

/// The states that can be reached from `roots`, in the order in which a depth-first search leaves them. So a state
/// comes after all its successors, unless it lies on a cycle.
[[nodiscard]] std::vector<std::uint32_t> postorder(const Nfa& nfa, Numbers roots);

/// The classes of the reachable states of a DFA without dead states that accept the same words, in O(m log n) time for
/// m edges and n states. For any other acceptor they are the classes of bisimilar states, which also accept the same
/// words; but if those take too long to find, each state is left in a class of its own.
[[nodiscard]] Partition equivalent_states(const Nfa& nfa);
/// The same, but faster, for a result of the subset construction, whose states are all reachable.
[[nodiscard]] Partition equivalent_subsets(const Nfa& dfa);

}  // namespace pnsim::automata
