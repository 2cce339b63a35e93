// The results of describing, minimising and comparing state machines.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/support/diagnostic.hpp"

namespace pnsim {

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

    static constexpr std::size_t most_listed = 100'000;

    [[nodiscard]] bool is_complete() const { return gap_count == 0 && !has_open_outputs; }
    [[nodiscard]] bool is_deterministic() const { return conflict_count == 0; }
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

/// Whether two machines are equivalent, with a counterexample if they are not.
struct Comparison {
    /// One machine's step. It has no state if there is no move.
    struct Step {
        std::optional<std::string> state;
        std::string output;
    };

    /// A shortest input word whose last step tells the machines apart. It is empty if they are equivalent.
    std::vector<std::string> word;
    std::vector<Step> first, second;  ///< one for each input of the word
    Notes notes;

    [[nodiscard]] bool are_equivalent() const { return word.empty(); }
};

}  // namespace pnsim
