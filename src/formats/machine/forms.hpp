// The reader and the writer of each form of machine. DOT is read in graphviz/.
#pragma once

#include <string_view>

#include "formats/readers.hpp"
#include "pnsim/formats/machine.hpp"

namespace pnsim::formats {

// These three guess the format from the first lines only.
[[nodiscard]] bool looks_like_machine(const Sheet& sheet);
[[nodiscard]] bool looks_like_kiss2(std::string_view text);
[[nodiscard]] bool looks_like_dot(std::string_view text);

[[nodiscard]] Machine read_machine_table(const Sheet& sheet);
[[nodiscard]] Machine read_kiss2(std::string_view text, const SourcePosition& source);
[[nodiscard]] Machine read_jflap(const Element& structure);
/// Converts a state-machine net to a machine. A transition that has no input label must be named "input/output".
[[nodiscard]] Machine machine_of(const Net& net, const MachineLabels& labels);

/// If no delimiter is given, the usual one for the layout is used.
[[nodiscard]] Written write_machine_table(const Machine& machine, TableLayout layout, std::optional<char> delimiter);
[[nodiscard]] Written write_kiss2(const Machine& machine);
[[nodiscard]] Written write_dot(const Machine& machine);
[[nodiscard]] Written write_machine_pnml(const Machine& machine);

/// For a format that lists moves, adds a note on the entries of the matrices that belong to no move, and so are lost.
void note_idle_entries(const Machine& machine, Written& written);

}  // namespace pnsim::formats
