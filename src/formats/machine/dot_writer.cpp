// DOT as LearnLib and AALpy read it.
#include <algorithm>

#include "formats/machine/forms.hpp"
#include "model/machines.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

/// Text for a label. A character that would part the label, or that Graphviz would act on, becomes an entity.
std::string for_dot(std::string_view name, std::string_view separators = {}) {
    std::string text;
    for (std::size_t i = 0; i < name.size(); ++i) {
        const char c = name[i];
        const bool may_be_entity = c == '&' && name.find(';', i) != std::string_view::npos;
        if (c == '"' || c == '\\') {
            text.append("\\").push_back(c);
        } else if (may_be_entity || c == '\n' || c == '\r' || c == '\t' ||
                   separators.find(c) != std::string_view::npos) {
            text += "&#" + std::to_string(int{c}) + ";";
        } else {
            text += c;
        }
    }
    return printable(text);
}

bool is_identifier(std::string_view name) {
    const auto is_letter = [](char c) { return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    const std::string word = lower_case(name);
    for (const char* reserved : {"node", "edge", "graph", "digraph", "subgraph", "strict"}) {
        if (word == reserved) return false;
    }
    return std::ranges::all_of(name, is_digit) ||
           (is_letter(name.front()) && !name.starts_with("__start") &&
            std::ranges::all_of(name, [&](char c) { return is_letter(c) || is_digit(c); }));
}

std::string node_attributes(const Machine& machine, std::uint32_t z) {
    const std::string_view name = machine.states[z];
    if (machine.is_acceptor())
        return "label=\"" + for_dot(name) + (machine.accepting[z] ? "\", shape=doublecircle" : "\", shape=circle");
    if (machine.kind != MachineKind::moore) return "label=\"" + for_dot(name) + "\"";
    const std::string_view output = machine.outputs[machine.output[z]];
    const bool suits_a_record = std::string(name).append(output).find_first_of("{}<>|\\&") == std::string::npos;
    return "label=\"" + for_dot(name, "|{}") + "|" + for_dot(output, "|{}") +
           (suits_a_record ? "\", shape=record" : "\", shape=box") + ", style=rounded";
}

std::string edge_attributes(const Machine& machine, const Move& move) {
    const std::string_view input = machine.inputs[move.input];
    if (machine.is_acceptor()) {
        if (move.input == empty_input) return "label=\"ε\"";
        // Such a label would be read as ε, as several inputs or as none, so an attribute says that it is one.
        const bool is_odd =
            means_empty_move(input) || input.find(',') != std::string_view::npos || trimmed(input) != input;
        return "label=\"" + for_dot(input) + (is_odd ? "\", input=\"[" + for_dot(input) + "]\"" : "\"");
    }
    const std::string output = machine.kind == MachineKind::moore ? "" : "/" + for_dot(machine.outputs[move.output]);
    return "label=\"" + for_dot(input, "/") + output + "\"";
}

}  // namespace

Written write_dot(const Machine& machine) {
    // A node's id reaches SVG unescaped, so a name that is no plain word goes in an attribute.
    std::vector<std::string> ids = machine.states.all();
    const bool names_are_ids = std::ranges::all_of(ids, is_identifier);
    for (std::size_t z = 0; z < ids.size() && !names_are_ids; ++z) ids[z] = "s" + std::to_string(z);
    Written written{"digraph machine {\nkind=\"" + std::string(name_of(machine.kind)) + "\";\n"};
    std::string& text = written.text;
    if (machine.input_bits > 0) text += "input_bits=" + std::to_string(machine.input_bits) + ";\n";
    for (std::uint32_t z = 0; z < ids.size(); ++z) {
        text += ids[z] + " [" + node_attributes(machine, z);
        text += names_are_ids ? "];\n" : ", state=\"" + for_dot(machine.states[z]) + "\"];\n";
    }
    for (std::uint32_t z = 0; z < ids.size(); ++z) {
        for (const Move& move : machine.moves_from(StateIndex{z})) {
            if (move.to == no_state) continue;
            text += ids[z] + " -> " + ids[move.to] + " [" + edge_attributes(machine, move) + "];\n";
        }
    }
    for (std::size_t count = 0; const StateIndex start : machine.starts()) {
        const std::string marker = "__start" + std::to_string(count++);
        text.append(marker).append(" [label=\"\", shape=none];\n");
        text.append(marker).append(" -> ").append(ids[start]).append(" [label=\"\"];\n");
    }
    text += "}\n";
    note_idle_entries(machine, written);
    return written;
}

}  // namespace pnsim::formats
