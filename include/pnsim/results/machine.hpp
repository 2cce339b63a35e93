// What is found out about machines.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pnsim {

struct MachineDescription {
    struct Cell {
        std::uint32_t state = 0;  ///< an index into Machine::states
        std::string input;
    };

    /// Indices into Machine::states. Nothing if there is no start.
    std::optional<std::vector<std::uint32_t>> unreachable;
    std::uint32_t outputs = 0;  ///< those that the matrices hold
    /// Cells with no move, and with several. Where the inputs are vectors of bits, one for each state that has any.
    /// The lists end at `most_listed`, and the counts do not.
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

/// Which states no word tells apart.
struct Equivalence {
    Partition partition;
    /// If asked for: the classes that words of length `first_length` make, then those of one more, and so on until
    /// one repeats.
    std::vector<Partition> steps;
    std::uint32_t first_length = 1;
};

struct Comparison {
    /// One machine's step. It has no state if there is no move.
    struct Step {
        std::optional<std::string> state;
        std::string output;
    };

    /// A shortest one whose last step tells the machines apart; empty if they are equivalent.
    std::vector<std::string> word;
    std::vector<Step> first, second;  ///< one for each input of the word
    std::vector<std::string> notes;

    [[nodiscard]] bool are_equivalent() const { return word.empty(); }
};

}  // namespace pnsim
