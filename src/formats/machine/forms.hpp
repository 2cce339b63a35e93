// The reader and the writer of each form of machine. DOT is read in graphviz/.
#pragma once

#include <string>
#include <string_view>

#include "formats/pnml/machine_labels.hpp"
#include "formats/table.hpp"
#include "formats/xml.hpp"
#include "pnsim/formats/machine.hpp"

namespace pnsim::formats {

// These look at the first lines only.
[[nodiscard]] bool looks_like_machine(const Sheet& sheet);
[[nodiscard]] bool looks_like_kiss2(std::string_view text);
[[nodiscard]] bool looks_like_dot(std::string_view text);

[[nodiscard]] Machine read_machine_table(const Sheet& sheet);
[[nodiscard]] Machine read_kiss2(std::string_view text, const SourcePosition& source);
[[nodiscard]] Machine read_jflap(const Element& structure);
/// Where a transition has no input among the labels, its name must be "input/output".
[[nodiscard]] Machine machine_of(const Net& net, const MachineLabels& labels);

/// With no delimiter, it is the layout's usual one.
[[nodiscard]] Written write_machine_table(const Machine& machine, TableLayout layout, std::optional<char> delimiter);
[[nodiscard]] Written write_kiss2(const Machine& machine);
[[nodiscard]] Written write_dot(const Machine& machine);
[[nodiscard]] Written write_machine_pnml(const Machine& machine);

/// For a form that lists moves: notes what is in the matrices and belongs to no move.
void note_idle_entries(const Machine& machine, Written& written);

}  // namespace pnsim::formats
