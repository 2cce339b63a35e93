// From a label in a DOT file to the text that Graphviz shows for it. A reader splits the label between the two steps.
#pragma once

#include <string>
#include <string_view>

namespace pnsim::graphviz {

/// The names that the escapes \G, \N, \T and \H stand for.
struct LabelOwner {
    std::string_view graph, node, tail, head;
};

/// The label with a newline for each of its line breaks, with the names put in, and without tags. Escaped characters
/// and entities stay as they are, so that a reader does not take them for separators.
[[nodiscard]] std::string in_lines(std::string_view label, bool is_markup, const LabelOwner& owner);

/// A part of such a label as one trimmed line, with the characters that its escapes and entities stand for.
[[nodiscard]] std::string shown_text(std::string_view part);

}  // namespace pnsim::graphviz
