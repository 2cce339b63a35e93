// Helper functions that the readers of machines and the algorithms on machines share.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "pnsim/model/machine.hpp"

namespace pnsim {

/// Parses the name of a kind of machine, in any of its usual spellings.
[[nodiscard]] std::optional<MachineKind> find_machine_kind(std::string_view word);
/// The same, but it throws Error for any other word.
[[nodiscard]] MachineKind machine_kind(std::string_view word, const SourcePosition& position);

/// Throws Error if a table of that size would exceed Machine::most_cells.
void check_size(std::size_t states, std::size_t inputs, const SourcePosition& position);

/// Sizes the matrices for the machine's states and inputs, and clears all moves. A Moore machine keeps its outputs.
void make_room(Machine& machine);

/// Fills the matrices from a list of moves. For a Moore machine, the outputs in the list are ignored.
void fill_matrices(Machine& machine, std::span<const Move> moves);
/// Like `fill_matrices`, except that a machine whose inputs are cubes stores the moves as a list.
void set_moves(Machine& machine, std::span<const Move> moves);

/// Gives an acceptor these moves, in any order. It must have its states already.
void list_moves(Machine& acceptor, std::vector<Move> moves);
void set_starts(Machine& acceptor, std::vector<StateIndex> starts);
/// Adds a state to an acceptor. If the name is taken, a number is appended to it.
StateIndex add_state(Machine& acceptor, const std::string& name, bool accepts);
/// If the acceptor has several starts, returns it with a new one that has an empty move to each of them.
[[nodiscard]] Machine with_one_start(Machine acceptor);

/// The names that consist of the prefix and one of the numbers, which must differ.
[[nodiscard]] Symbols numbered_names(std::string_view prefix, std::span<const std::uint32_t> numbers);
/// The same for the numbers below `count`.
[[nodiscard]] Symbols numbered_names(std::string_view prefix, std::uint32_t count);

/// Whether an acceptor's label in a table or in DOT is one of the usual ways to write ε.
[[nodiscard]] bool means_empty_move(std::string_view label);

/// A machine with the same name, kind and alphabets, but no states.
[[nodiscard]] Machine blank_like(const Machine& machine);

/// The index of the output, which is added if it is new. The empty name gives no_output.
OutputIndex add_output(Symbols& outputs, std::string_view name);

/// Whether the text has exactly `bits` characters, each 0, 1 or -.
[[nodiscard]] bool is_cube(std::string_view text, std::size_t bits);
/// Whether the text has exactly `bits` characters, each 0 or 1.
[[nodiscard]] bool is_vector(std::string_view text, std::size_t bits);

/// Throws Error unless the text is a number of bits that a machine can have.
[[nodiscard]] std::uint32_t bit_count(std::string_view text, const SourcePosition& position);

/// The hint for a name that is not among the `known` ones. `plural` says what they are, such as "states".
[[nodiscard]] std::string suggest_among(std::string_view word, const Symbols& known, std::string_view plural);

}  // namespace pnsim
