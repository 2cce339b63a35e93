// The move table: the one form in which machines of every kind are run, compared and minimised.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "pnsim/automata/machine_run.hpp"

namespace pnsim::automata {

/// Stands for the next state in a cell that has several conflicting moves.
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
/// Returns the decision diagram of a machine, reading each of its inputs as a cube of that many bits.
[[nodiscard]] MoveTable decision_diagram(const Machine& machine, std::uint32_t bits);

/// For each node of a decision diagram, whether some vector leads from it to `mark` in one step of the machine.
[[nodiscard]] std::vector<bool> leads_to(const MoveTable& diagram, std::uint32_t states, StateIndex mark);
/// Returns a vector that leads from the state to `mark`. `leads` comes from `leads_to`, and must hold for the state.
[[nodiscard]] std::string vector_to(const MoveTable& diagram, const std::vector<bool>& leads, std::uint32_t state,
                                    StateIndex mark);

void require_start(const Machine& machine);
/// Throws Error for an acceptor.
void require_outputs(const Machine& machine);
/// Throws Error unless the machine reads that many bits, as cubes or as names, like one that it is compared with.
void require_bits(const Machine& machine, std::uint32_t bits);
/// Returns the words that say that the machine has no move for the input in that state.
[[nodiscard]] std::string missing_move(const Machine& machine, StateIndex state, std::string_view input);
/// Throws the Error for a cell that holds no_state or clash.
[[noreturn]] void throw_bad_move(const Machine& machine, StateIndex state, std::string_view input, StateIndex mark);

/// Returns the states that can be reached from a start, in breadth-first order.
[[nodiscard]] std::vector<std::uint32_t> states_by_distance(const Machine& machine);
/// For each state, whether it can be reached from the start.
[[nodiscard]] std::vector<bool> reachable_states(const Machine& machine);
/// Throws Error if there is no start, or if a reachable state has several moves for an input.
void require_deterministic(const Machine& machine, const MoveTable& table);

/// Whether the inputs are cubes, and some output has a bit that is left open.
[[nodiscard]] bool has_open_outputs(const Machine& machine);
/// Whether some output is a cube with a bit that is left open.
[[nodiscard]] bool has_open_bits(const Symbols& outputs);

}  // namespace pnsim::automata
