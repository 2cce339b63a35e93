// A machine as a net: a place for each state, a token on the start, and a transition for each move.
#include <algorithm>

#include "formats/machine/forms.hpp"
#include "formats/readers.hpp"
#include "model/names.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

constexpr const char* shape = "A machine has a place for each state, and a transition from one to one for each move";

struct Ends {
    std::vector<std::size_t> from, to;
};

std::vector<Ends> ends_of(const Net& net) {
    std::vector<Ends> ends(net.transitions.size());
    for (const Arc& arc : net.arcs) {
        if (arc.kind > ArcKind::output || (arc.weight && as_number(arc.weight->text()) != 1))
            throw Error(arc.position, "this is a net, not a machine: an arc has a type or a weight", shape);
        (arc.kind == ArcKind::input ? ends[arc.transition].from : ends[arc.transition].to).push_back(arc.place);
    }
    for (std::size_t t = 0; t < ends.size(); ++t) {
        const Transition& transition = net.transitions[t];
        if (ends[t].from.size() == 1 && ends[t].to.size() == 1 && !transition.guard) continue;
        throw Error(transition.position,
                    "this is a net, not a machine: " + called(transition) +
                        (transition.guard ? " has a guard" : " does not lead from one place to one"),
                    shape);
    }
    return ends;
}

StateIndex start_of(const Net& net) {
    StateIndex start = no_state;
    for (std::uint32_t p = 0; p < net.places.size(); ++p) {
        const Place& place = net.places[p];
        if (!place.tokens || as_number(place.tokens->text()) == 0) continue;
        if (as_number(place.tokens->text()) != 1 || start != no_state)
            throw Error(place.position, "the net has more than one token", "Put one on the start state, and no other");
        start = StateIndex{p};
    }
    return start;
}

MachineLabels::Label label_in_name(const Transition& transition, MachineKind kind) {
    const std::string& name = transition.name.empty() ? transition.id : transition.name;
    if (kind == MachineKind::moore) return {name};
    if (const std::size_t slash = name.find('/'); slash != std::string::npos)
        return {name.substr(0, slash), name.substr(slash + 1)};
    throw Error(transition.position, "the transition " + called(transition) + " has no input and output",
                "Name it input/output");
}

}  // namespace

Machine machine_of(const Net& net, const MachineLabels& labels) {
    if (!net.statements.empty()) throw Error(net.position, "this is a net with loops or modules, not a machine", shape);
    const std::vector<Ends> ends = ends_of(net);
    const bool places_speak = std::ranges::any_of(labels.places, [](const auto& own) { return !own.output.empty(); });
    const MachineKind kind = labels.kind.value_or(places_speak ? MachineKind::moore : MachineKind::mealy);
    if (kind == MachineKind::acceptor)
        throw Error(net.position, "PNML has no accepting states", "Write the acceptor as a table, DOT or JFLAP");
    const Names places(net.places);
    const std::vector<std::string>& states = places.shown();
    MachineBuilder builder(kind);
    builder.input_bits(labels.input_bits);
    for (std::size_t p = 0; p < states.size(); ++p)
        builder.at(net.places[p].position).state(states[p], p < labels.places.size() ? labels.places[p].output : "");
    for (std::size_t t = 0; t < ends.size(); ++t) {
        MachineLabels::Label label = t < labels.transitions.size() ? labels.transitions[t] : MachineLabels::Label{};
        if (label.input.empty()) {
            label =
                label.output.empty()
                    ? label_in_name(net.transitions[t], kind)
                    : MachineLabels::Label{label_in_name(net.transitions[t], MachineKind::moore).input, label.output};
        }
        builder.at(net.transitions[t].position)
            .move(states[ends[t].from[0]], label.input, states[ends[t].to[0]], label.output);
    }
    Machine machine = builder.at(net.position).build();
    if (machine.states.size() != states.size())
        throw Error(net.position, "the names of two places differ only in the blanks around them", "Rename one");
    machine.start = start_of(net);
    machine.name = net.name;
    machine.dialect = "a state-machine net";
    machine.notes = net.notes;
    if (is_timed(net)) machine.notes.emplace_back("The delays of the transitions are ignored.");
    return machine;
}

Written write_machine_pnml(const Machine& machine) {
    constexpr std::size_t max_moves = 1'000'000;
    const std::size_t in_matrix = machine.next.size() - std::ranges::count(machine.next, no_state);
    if (in_matrix + machine.rivals.size() + machine.rows.size() > max_moves)
        throw Error(machine.position, "with over a million moves, the PNML could not be read again", "Write CSV");
    const bool is_moore = machine.kind == MachineKind::moore;
    Net net{.name = machine.name};
    MachineLabels labels{.kind = machine.kind, .input_bits = machine.input_bits};
    for (std::uint32_t z = 0; z < machine.states.size(); ++z) {
        Place& place =
            net.places.emplace_back(Place{{.id = "s" + std::to_string(z), .name = std::string(machine.states[z])}});
        if (z == machine.start) place.tokens.emplace("1");
        if (is_moore) labels.places.push_back({.output = std::string(machine.outputs[machine.output[z]])});
        for (const Move& move : machine.moves_from(StateIndex{z})) {
            if (move.to == no_state) continue;
            const std::size_t t = net.transitions.size();
            const std::string input(machine.inputs[move.input]);
            const std::string output(machine.outputs[move.output]);
            labels.transitions.push_back({input, is_moore ? "" : output});
            net.transitions.push_back(
                {{.id = "t" + std::to_string(t), .name = std::string(input).append("/").append(output)}});
            net.arcs.insert(net.arcs.end(), {{ArcKind::input, z, t}, {ArcKind::output, move.to, t}});
        }
    }
    Written written = write_pnml(net, {}, labels);
    note_idle_entries(machine, written);
    return written;
}

}  // namespace pnsim::formats
