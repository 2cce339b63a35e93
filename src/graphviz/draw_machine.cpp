#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "automata/move_table.hpp"
#include "graphviz/diagram.hpp"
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

std::string label_of(const Machine& machine, const std::vector<Move>& moves) {
    constexpr std::size_t max_lines = 12;
    std::vector<std::string> phrases;
    for (const Move& move : std::span(moves).first(std::min(moves.size(), max_lines))) {
        phrases.push_back(printable(machine.inputs[move.input]));
        if (machine.kind != MachineKind::moore) phrases.back() += " / " + report::shown(machine.outputs[move.output]);
    }
    if (moves.size() > max_lines) phrases.push_back(fmt::format("and {} more", moves.size() - max_lines));
    return machine.kind == MachineKind::moore ? " " + graphviz::wrapped(phrases, 20) + " "
                                              : fmt::format(" {} ", fmt::join(phrases, " \n "));
}

Diagram diagram_of(const Machine& machine, const Selection& selection, std::size_t count) {
    Diagram diagram = graphviz::blank_diagram();
    diagram.graph.insert({{"rankdir", "LR"}, {"nodesep", "0.35"}});
    diagram.node_defaults.insert({{"shape", "ellipse"}, {"style", "filled"}, {"width", "0.55"}, {"height", "0.55"}});
    if (machine.start != no_state) {
        diagram.nodes.push_back(
            {{{"shape", "point"}, {"width", "0.08"}, {"height", "0.08"}, {"fillcolor", "#334155"}}});
        diagram.edges.push_back({0, 1});
    }
    std::map<StateIndex, std::size_t> nodes;
    for (std::size_t i = 0; i < count; ++i) nodes.emplace(StateIndex{selection.states[i]}, diagram.nodes.size() + i);
    for (std::size_t i = 0; i < count; ++i) {
        const StateIndex state{selection.states[i]};
        Attributes look{{"label", printable(machine.states[state])}};
        if (machine.kind == MachineKind::moore)
            look["label"] += "\n/ " + report::shown(machine.outputs[machine.output[state]]);
        const auto apply = [&](const Diagram::Key& key) {
            look.insert(
                {{"fillcolor", key.fill}, {"color", key.line}, {"style", key.dashed ? "filled,dashed" : "filled"}});
            if (std::ranges::count(diagram.legend, key.text, &Diagram::Key::text) == 0) diagram.legend.push_back(key);
        };
        if (state == machine.start) look.insert({{"fillcolor", "#dbeafe"}, {"color", "#1d4ed8"}});
        if (i >= selection.reachable) apply({"unreachable", "white", "#6b7280", true});
        std::map<std::size_t, std::vector<Move>> arrows;
        for (const Move& move : machine.moves_from(state)) {
            if (nodes.contains(move.to)) {
                arrows[nodes[move.to]].push_back(move);
            } else if (move.to != no_state) {
                apply({"has successors that are not shown", "#e5e7eb", "#6b7280"});
            }
        }
        for (const auto& [to, moves] : arrows)
            diagram.edges.push_back({nodes[state], to, {{"label", label_of(machine, moves)}}});
        diagram.nodes.push_back({std::move(look)});
    }
    const std::string all = report::counted(machine.states.size(), "state");
    diagram.caption =
        report::title_of(machine) + ": " +
        (count == machine.states.size() ? all : fmt::format("only the {} nearest the start, of {}", count, all));
    return diagram;
}

}  // namespace

Picture draw(const Machine& machine, PictureFormat format) {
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
        Diagram diagram = diagram_of(machine, selection, count);
        if (count > 1 && !graphviz::is_quick_to_lay_out(diagram)) continue;
        graphviz::choose_effort(diagram);
        made.bytes = graphviz::render(diagram, format);
        if (count < machine.states.size())
            made.notes.push_back("The picture shows only the " + report::counted(count, "state") +
                                 " nearest the start.");
        return made;
    }
}

}  // namespace pnsim
