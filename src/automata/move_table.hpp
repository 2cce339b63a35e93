// The one form that machines of every kind are run, compared and refined in.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "pnsim/automata/machine_run.hpp"

namespace pnsim::automata {

/// In place of the next state, where there are several moves.
constexpr StateIndex clash{no_state - 1};

/// A row of effects for each node, with a column for each letter.
///
/// The nodes are the machine's states, and the letters its inputs, unless it has cubes. Then the letters are 0 and 1,
/// and an input is read a bit at a time, through inner nodes that follow the states. They form an ordered decision
/// diagram, whose size depends on the cubes and not on the number of vectors. Only the last bit gives an output.
struct MoveTable {
    std::uint32_t nodes = 0;
    std::uint32_t letters = 0;
    std::uint32_t depth = 1;  ///< letters in an input
    std::vector<Effect> effects;
    Symbols outputs;            ///< the machine's, and then those that overlapping cubes make together
    bool has_overlaps = false;  ///< of cubes with effects that agree but are not the same

    [[nodiscard]] std::span<const Effect> row(std::uint32_t node) const {
        return {effects.data() + std::size_t{node} * letters, letters};
    }
};

[[nodiscard]] MoveTable move_table(const Machine& machine);
/// As if each input were a cube of that many bits.
[[nodiscard]] MoveTable decision_diagram(const Machine& machine, std::uint32_t bits);

/// For each node of a decision diagram, whether some vector leads from it to `mark` in one step of the machine.
[[nodiscard]] std::vector<bool> leads_to(const MoveTable& diagram, std::uint32_t states, StateIndex mark);
/// Such a vector, from a state that has one.
[[nodiscard]] std::string vector_to(const MoveTable& diagram, const std::vector<bool>& leads, std::uint32_t state,
                                    StateIndex mark);

void require_start(const Machine& machine);
/// The cause, for a message.
[[nodiscard]] std::string missing_move(const Machine& machine, StateIndex state, std::string_view input);
/// Throws the Error for a cell that holds no_state or clash.
[[noreturn]] void refuse_move(const Machine& machine, StateIndex state, std::string_view input, StateIndex mark);

/// The states that any moves lead to from the start, breadth first.
[[nodiscard]] std::vector<std::uint32_t> states_by_distance(const Machine& machine);
/// For each state, whether it is one of those.
[[nodiscard]] std::vector<bool> reachable_states(const Machine& machine);
/// Throws Error if there is no start, or if a reachable state has several moves for an input.
void require_deterministic(const Machine& machine, const MoveTable& table);

/// Whether the inputs are cubes, and some output has a bit that is left open.
[[nodiscard]] bool has_open_outputs(const Machine& machine);

}  // namespace pnsim::automata
