// The results of describing, minimising and comparing state machines.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/support/diagnostic.hpp"

namespace pnsim {

/// What is known of the set of words that an acceptor accepts.
struct Language {
    bool is_finite = true;
    /// The inputs of a shortest word. Nothing if the language is empty.
    std::optional<std::vector<std::string>> shortest_word;

    [[nodiscard]] bool is_empty() const { return !shortest_word; }
};

/// The structural properties of a machine: its unreachable states, missing moves and conflicting moves.
struct MachineDescription {
    /// A pair of a state and an input.
    struct Cell {
        std::uint32_t state = 0;  ///< an index into Machine::states
        std::string input;
    };

    /// Indices into Machine::states. Nothing if there is no start.
    std::optional<std::vector<std::uint32_t>> unreachable;
    /// The number of different outputs that the machine can give.
    std::uint32_t outputs = 0;
    /// The cells with no move, and those with several. If the inputs are vectors of bits, each state has at most one
    /// example. The lists stop at `most_listed` entries, but the counts are complete.
    std::vector<Cell> gaps, conflicts;
    std::uint64_t gap_count = 0, conflict_count = 0;
    bool has_open_outputs = false;  ///< some bit of an output is "don't care"

    // The rest is for acceptors.
    std::uint32_t accepting = 0;
    std::uint64_t empty_moves = 0;
    bool has_several_starts = false;
    std::optional<Language> language;  ///< nothing if there is no start

    static constexpr std::size_t most_listed = 100'000;

    [[nodiscard]] bool is_complete() const { return gap_count == 0 && !has_open_outputs; }
    [[nodiscard]] bool is_deterministic() const {
        return conflict_count == 0 && empty_moves == 0 && !has_several_starts;
    }
};

/// A class for each of Machine::states, numbered in the order of their first members.
struct Partition {
    static constexpr std::uint32_t unreachable = UINT32_MAX;

    std::vector<std::uint32_t> class_of;
    std::uint32_t classes = 0;
};

/// The classes of equivalent states, which no input word tells apart.
struct Equivalence {
    Partition partition;
    /// The steps of the refinement, if they were asked for: the partition by words of length `first_length`, then by
    /// words one longer, and so on until a partition repeats.
    std::vector<Partition> steps;
    std::uint32_t first_length = 1;
};

/// The subset construction, step by step. A state is an index into the given acceptor's, and a set is sorted.
struct SubsetSteps {
    using States = std::vector<std::uint32_t>;

    /// The moves from one subset on one input.
    struct Step {
        std::uint32_t from = 0;  ///< an index into `subsets`
        std::uint32_t input = 0;
        States targets;                   ///< where the moves lead, before the ε-closure
        std::optional<std::uint32_t> to;  ///< the ε-closure of those; nothing for the empty set
    };

    std::vector<States> closures;  ///< the ε-closure of each state; none if there is no empty move
    std::vector<States> subsets;   ///< one for each state of the result, the start first
    std::vector<Step> steps;
};

/// Sets of compatible states that between them hold every reachable state. They may overlap.
struct ClosedCover {
    /// For each state of the reduced machine, the given states whose work it does.
    std::vector<std::vector<std::uint32_t>> classes;
    std::uint32_t lower_bound = 0;  ///< no machine with fewer states does all that was specified

    [[nodiscard]] bool is_least() const { return classes.size() == lower_bound; }
};

/// Whether two machines are equivalent, or stand in another relation, with a counterexample if they do not.
struct Comparison {
    enum class Relation : std::uint8_t {
        same_outputs,   ///< of machines with output
        same_language,  ///< of acceptors
        includes,       ///< The first acceptor accepts every word that the second does.
        covers,         ///< The first machine does all that the second specifies.
    };

    /// One machine's step. It has no state if there is no move.
    struct Step {
        std::optional<std::string> state;
        std::string output;
    };

    /// A shortest input word whose last step tells the machines apart. It is empty if the relation holds.
    std::vector<std::string> word;
    std::vector<Step> first, second;  ///< one for each input of the word; none for acceptors
    Notes notes;

    Relation relation = Relation::same_outputs;
    bool fails_on_empty_word = false;
    bool first_accepts = false;  ///< whether it is the first of two acceptors that accepts the word

    [[nodiscard]] bool holds() const { return word.empty() && !fails_on_empty_word; }
    /// The same as `holds`, for a result of `compare`.
    [[nodiscard]] bool are_equivalent() const { return holds(); }
};

}  // namespace pnsim
