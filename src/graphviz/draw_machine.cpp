// Draws a machine's state diagram.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "automata/move_table.hpp"
#include "graphviz/diagram.hpp"
#include "graphviz/geometry.hpp"
#include "pnsim/formats/machine.hpp"
#include "pnsim/graphviz/machine.hpp"
#include "report/grid.hpp"
#include "report/machine_words.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using graphviz::Attributes;
using graphviz::Diagram;

constexpr std::size_t most_states = 300;

/// The states nearest the start, breadth first, and then those that cannot be reached.
struct Selection {
    std::vector<std::uint32_t> states;
    std::size_t reachable = 0;

    explicit Selection(const Machine& machine) {
        if (machine.start != no_state) states = automata::states_by_distance(machine);
        states.resize(std::min(states.size(), most_states));
        reachable = machine.start == no_state ? most_states : states.size();
        for (std::uint32_t z = 0; z < machine.states.size() && states.size() < most_states; ++z) {
            if (std::ranges::count(states, z) == 0) states.push_back(z);
        }
    }
};

/// The inputs that lead from one state to the same next state with the same output.
struct SharedLabel {
    std::size_t to = 0;
    std::string output;  ///< empty in a Moore machine and in an acceptor
    std::vector<std::string> inputs;
};

/// Where a state has one move for every input, its largest group of them can be named by what the others leave.
void shorten_largest(std::vector<SharedLabel>& labels, const Machine& machine) {
    constexpr std::size_t most_listed = 4;
    std::set<std::string> inputs;
    std::size_t moves = 0;
    for (const SharedLabel& label : labels) {
        inputs.insert(label.inputs.begin(), label.inputs.end());
        moves += label.inputs.size();
    }
    const auto largest = std::ranges::max_element(labels, {}, [](const SharedLabel& l) { return l.inputs.size(); });
    if (moves != machine.inputs.size() || inputs.size() != moves || moves == 0 || largest->inputs.size() <= most_listed)
        return;
    largest->inputs = {labels.size() == 1 ? "(any input)" : "(other inputs)"};
    std::rotate(largest, largest + 1, labels.end());
}

std::string words_of(SharedLabel label, bool is_whole) {
    constexpr std::size_t max_inputs = 12;
    constexpr std::size_t width = 42;
    if (const std::size_t all = label.inputs.size(); all > max_inputs && !is_whole) {
        label.inputs.resize(max_inputs);
        label.inputs.push_back(fmt::format("and {} more", all - max_inputs));
    }
    std::string text = graphviz::wrapped(label.inputs, width);
    if (label.output.empty()) return text;
    const std::size_t last_line = text.size() - (text.rfind('\n') + 1);
    return text + (last_line + label.output.size() > width ? " /\n" : " / ") +
           graphviz::in_short_lines(label.output, width);
}

/// The label of the arrow to each next state. `nodes` has the states that are shown.
std::map<std::size_t, std::string> arrows_from(const Machine& machine, StateIndex state,
                                               const std::map<StateIndex, std::size_t>& nodes, bool is_whole) {
    constexpr std::size_t max_labels = 12;
    std::vector<SharedLabel> labels;
    bool has_empty_move = false;
    std::map<std::pair<std::size_t, std::string>, std::size_t> indices;
    for (const Move& move : machine.moves_from(state)) {
        if (!nodes.contains(move.to)) continue;
        const std::string output = machine.kind == MachineKind::moore || machine.is_acceptor()
                                       ? ""
                                       : report::shown(machine.outputs[move.output]);
        const auto [entry, is_new] = indices.emplace(std::pair(nodes.at(move.to), output), labels.size());
        if (is_new) labels.push_back({nodes.at(move.to), output});
        labels[entry->second].inputs.push_back(report::shown_input(machine, move.input));
        has_empty_move = has_empty_move || move.input == empty_input;
    }
    if (!is_whole && !has_empty_move) shorten_largest(labels, machine);
    std::map<std::size_t, std::vector<std::string>> parts;
    for (const SharedLabel& label : labels) parts[label.to].push_back(words_of(label, is_whole));
    std::map<std::size_t, std::string> arrows;
    for (auto& [to, texts] : parts) {
        if (const std::size_t all = texts.size(); all > max_labels && !is_whole) {
            texts.resize(max_labels);
            texts.push_back(fmt::format("and {} more", all - max_labels));
        }
        // Where a label takes several lines, a semicolon shows where the next begins.
        const bool are_lines =
            std::ranges::none_of(texts, [](const std::string& t) { return t.find('\n') < t.size(); });
        arrows[to] = fmt::format(" {} ", fmt::join(texts, are_lines ? " \n " : "; \n "));
    }
    return arrows;
}

Diagram diagram_of(const Machine& machine, const Selection& selection, std::size_t count, bool is_whole) {
    constexpr double widest_in_a_row = 120;
    Diagram diagram = graphviz::blank_diagram();
    diagram.graph.insert({{"rankdir", "LR"}, {"nodesep", "0.35"}});
    diagram.node_defaults.insert({{"shape", "ellipse"}, {"style", "filled"}, {"width", "0.55"}, {"height", "0.55"}});
    // The starts are the first of the selection, and each gets an arrow from a dot.
    const std::size_t starts = std::min(count, machine.starts().size());
    for (std::size_t i = 0; i < starts; ++i) {
        diagram.nodes.push_back(
            {{{"shape", "point"}, {"width", "0.08"}, {"height", "0.08"}, {"fillcolor", "#334155"}}});
        diagram.edges.push_back({i, starts + i});
    }
    std::map<StateIndex, std::size_t> nodes;
    for (std::size_t i = 0; i < count; ++i) nodes.emplace(StateIndex{selection.states[i]}, diagram.nodes.size() + i);
    for (std::size_t i = 0; i < count; ++i) {
        const StateIndex state{selection.states[i]};
        Attributes look{{"label", printable(machine.states[state])}};
        if (machine.kind == MachineKind::moore)
            look["label"] += "\n/ " + report::shown(machine.outputs[machine.output[state]]);
        if (machine.is_acceptor() && machine.accepting[state]) look["peripheries"] = "2";
        if (i < starts) look.insert({{"fillcolor", "#dbeafe"}, {"color", "#1d4ed8"}});
        if (i >= selection.reachable) {
            look.insert({{"color", "#6b7280"}, {"style", "filled,dashed"}});
            diagram.explain("dashed: unreachable");
        }
        for (const Move& move : machine.moves_from(state)) {
            if (move.to != no_state && !nodes.contains(move.to)) diagram.mark_as_cut(look);
        }
        for (const auto& [to, label] : arrows_from(machine, state, nodes, is_whole)) {
            // Wide labels would add up along a row. Graphviz also lets other arrows run through that of a loop.
            const bool is_wide = graphviz::size_of_text(label).x > widest_in_a_row;
            if (is_wide) diagram.graph["rankdir"] = "TB";
            if (is_wide && to == nodes[state] && machine.kind != MachineKind::moore) {
                look["label"] += "\n \n" + label;
                look["shape"] = "box";
                look["style"] = look.contains("style") ? "rounded," + look["style"] : "rounded,filled";
                diagram.explain("The moves inside a state lead back to it.");
            } else {
                diagram.edges.push_back({nodes[state], to, {{"label", label}}});
            }
        }
        diagram.nodes.push_back({std::move(look)});
    }
    const std::string all = report::counted(machine.states.size(), "state");
    diagram.caption =
        report::title_of(machine) + ": " +
        (count == machine.states.size() ? all : fmt::format("only the {} nearest the start, of {}", count, all));
    return diagram;
}

}  // namespace

Picture draw(const Machine& machine, PictureFormat format, const DrawOptions& options) {
    check(machine);
    Picture made{.notes = machine.notes};
    if (format == PictureFormat::dot) {
        Written written = write_machine(machine, MachineFormat::dot);
        made.bytes = std::move(written.text);
        made.notes.insert(made.notes.end(), written.notes.begin(), written.notes.end());
        return made;
    }
    const Selection selection(machine);
    for (std::size_t count = selection.states.size();; count = count * 7 / 8) {
        Diagram diagram = diagram_of(machine, selection, count, options.whole_labels);
        if (count > 1 && !graphviz::is_quick_to_lay_out(diagram)) continue;
        graphviz::choose_effort(diagram);
        Picture drawn = graphviz::render(std::move(diagram), format, options);
        made.bytes = std::move(drawn.bytes);
        made.notes.insert(made.notes.end(), drawn.notes.begin(), drawn.notes.end());
        if (count < machine.states.size())
            made.notes.push_back("The picture shows only the " + report::counted(count, "state") +
                                 " nearest the start.");
        return made;
    }
}

}  // namespace pnsim
