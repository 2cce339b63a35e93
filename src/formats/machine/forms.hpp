// The reader and the writer of each form of machine. DOT is read in graphviz/.
#pragma once

#include <string_view>

#include "formats/readers.hpp"
#include "pnsim/formats/machine.hpp"

namespace pnsim::formats {

// These four guess the format from the first lines only.
[[nodiscard]] bool looks_like_machine(const Sheet& sheet);
[[nodiscard]] bool looks_like_kiss2(std::string_view text);
[[nodiscard]] bool looks_like_dot(std::string_view text);
[[nodiscard]] bool looks_like_mata(std::string_view text);
/// Whether the text has an arrow that joins places, as .pn has, and not only ones that mark a table's starts.
[[nodiscard]] bool has_arrow_of_net(std::string_view text);

[[nodiscard]] Machine read_machine_table(const Sheet& sheet);
[[nodiscard]] Machine read_kiss2(std::string_view text, const SourcePosition& source);
[[nodiscard]] Machine read_jflap(const Element& root);
/// The XML parser drops text that is only a blank, which in JFLAP is an input. This marks such labels beforehand.
[[nodiscard]] std::string with_blank_labels_marked(std::string xml);
[[nodiscard]] Machine read_att(std::string_view text, const SourcePosition& source);
[[nodiscard]] Machine read_mata(std::string_view text, const SourcePosition& source);
[[nodiscard]] Machine read_regex(std::string_view pattern, const SourcePosition& source);
/// The same, but for the blanks and empty lines around the pattern.
[[nodiscard]] Machine read_regex_file(std::string_view text, const SourcePosition& source);
/// Converts a state-machine net to a machine. A transition that has no input label must be named "input/output".
[[nodiscard]] Machine machine_of(const Net& net, const MachineLabels& labels);

/// If no delimiter is given, the usual one for the layout is used.
[[nodiscard]] Written write_machine_table(const Machine& machine, TableLayout layout, std::optional<char> delimiter);
[[nodiscard]] Written write_kiss2(const Machine& machine);
/// It marks a JFLAP file in which no name is misspelt, since each is as a machine had it.
constexpr const char* own_jflap_comment = "Created with pnsim.";
[[nodiscard]] Written write_jflap(const Machine& machine);
[[nodiscard]] Written write_att(const Machine& acceptor);
[[nodiscard]] Written write_dot(const Machine& machine);
[[nodiscard]] Written write_machine_pnml(const Machine& machine);

/// For a format that lists moves, adds a note on the entries of the matrices that belong to no move, and so are lost.
void note_idle_entries(const Machine& machine, Written& written);

}  // namespace pnsim::formats
