// What the readers of machines and the operations on them share.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "pnsim/model/machine.hpp"

namespace pnsim {

/// Takes the usual spellings. Throws Error for any other word.
[[nodiscard]] MachineKind machine_kind(std::string_view word, const SourcePosition& position);

/// Throws Error if that many would be past the limit.
void check_size(std::size_t states, std::size_t inputs, const SourcePosition& position);

/// Gives the matrices the size for the machine's states and inputs, with no moves. A Moore machine keeps its outputs.
void make_room(Machine& machine);

/// Fills the matrices from a list. The outputs of a Moore machine's moves do not count.
void fill_matrices(Machine& machine, std::span<const Move> moves);
/// The same, but a machine with cubes keeps the list.
void set_moves(Machine& machine, std::span<const Move> moves);

/// One with the same name, kind and alphabets, and no states.
[[nodiscard]] Machine blank_like(const Machine& machine);

/// The number of that output, which is added if it is new; no_output for the empty one.
OutputIndex add_output(Symbols& outputs, std::string_view name);

/// Whether it has that many places, each 0, 1 or -.
[[nodiscard]] bool is_cube(std::string_view text, std::size_t bits);
/// Whether it has that many places, each 0 or 1.
[[nodiscard]] bool is_vector(std::string_view text, std::size_t bits);

/// Throws Error unless the text is a number of bits that a machine can have.
[[nodiscard]] std::uint32_t bit_count(std::string_view text, const SourcePosition& position);

/// The mend for a name that is not among these. `plural` says what they are.
[[nodiscard]] std::string suggest_among(std::string_view word, const Symbols& known, std::string_view plural);

}  // namespace pnsim
