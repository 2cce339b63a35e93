// Builds a machine's move table, and checks that the machine has a start and is deterministic.
#include "automata/move_table.hpp"

#include <algorithm>

#include "model/machines.hpp"
#include "support/words.hpp"

namespace pnsim::automata {
namespace {

std::string for_cell(const Machine& machine, StateIndex state, std::string_view input) {
    return " for the input " + quote(input) + " in the state " + quote(machine.states[state]);
}

}  // namespace

MoveTable move_table(const Machine& machine) {
    check(machine);
    require_outputs(machine);
    if (machine.input_bits > 0) return decision_diagram(machine, machine.input_bits);
    MoveTable table{.nodes = machine.states.size(), .letters = machine.inputs.size(), .outputs = machine.outputs};
    table.effects.resize(machine.next.size());
    for (std::uint32_t z = 0; z < table.nodes; ++z) {
        for (std::uint32_t x = 0; x < table.letters; ++x) {
            const Move move = machine.move(StateIndex{z}, InputIndex{x});
            if (move.to != no_state) table.effects[machine.cell(z, x)] = {move.to, move.output};
        }
    }
    for (const Move& rival : machine.rivals) table.effects[machine.cell(rival.from, rival.input)] = {clash};
    return table;
}

void require_start(const Machine& machine) {
    if (machine.start != no_state) return;
    throw Error(machine.position, "the machine has no start state",
                "Mark an initial state, or name one with `Machine::start`");
}

void require_outputs(const Machine& machine) {
    if (!machine.is_acceptor()) return;
    throw Error(machine.position, "this is an acceptor, and a Mealy or Moore machine is needed here",
                "Give it outputs, such as 1 in the accepting states and 0 in the others");
}

void require_bits(const Machine& machine, std::uint32_t bits) {
    for (std::uint32_t x = 0; x < machine.inputs.size() && machine.input_bits != bits; ++x) {
        if (machine.input_bits == 0 && is_vector(machine.inputs[x], bits)) continue;
        throw Error(machine.position,
                    "the other machine reads " + std::to_string(bits) + " bits at a time, and this one reads " +
                        quote(machine.inputs[x]),
                    "Give both the same inputs");
    }
}

std::string missing_move(const Machine& machine, StateIndex state, std::string_view input) {
    return "the machine has no move" + for_cell(machine, state, input);
}

void throw_bad_move(const Machine& machine, StateIndex state, std::string_view input, StateIndex mark) {
    if (mark == no_state) throw Error(machine.position, missing_move(machine, state, input), "Add one");
    throw Error(machine.position,
                "the machine is not deterministic: it has several moves" + for_cell(machine, state, input), "Keep one");
}

std::vector<std::uint32_t> states_by_distance(const Machine& machine) {
    constexpr std::size_t ahead = 16;
    require_start(machine);
    std::vector<bool> seen(machine.states.size());
    std::vector<std::uint32_t> queue;
    const auto reach = [&](StateIndex state) {
        if (state == no_state || seen[state]) return;
        seen[state] = true;
        queue.push_back(state);
    };
    for (const StateIndex start : machine.starts()) reach(start);
    for (std::size_t i = 0; i < queue.size(); ++i) {
        if (machine.rivals.empty() && !machine.is_listed()) {
            if (i + ahead < queue.size()) __builtin_prefetch(machine.next.data() + machine.cell(queue[i + ahead], 0));
            for (std::uint32_t x = 0; x < machine.inputs.size(); ++x) reach(machine.next[machine.cell(queue[i], x)]);
        } else {
            for (const Move& move : machine.moves_from(StateIndex{queue[i]})) reach(move.to);
        }
    }
    return queue;
}

std::vector<bool> reachable_states(const Machine& machine) {
    std::vector<bool> reachable(machine.states.size());
    for (const std::uint32_t state : states_by_distance(machine)) reachable[state] = true;
    return reachable;
}

void require_deterministic(const Machine& machine, const MoveTable& table) {
    require_start(machine);
    if (std::ranges::find(table.effects, clash, &Effect::next) == table.effects.end()) return;
    const std::vector<bool> reachable = reachable_states(machine);
    if (machine.input_bits == 0) {
        for (const Move& rival : machine.rivals) {
            if (reachable[rival.from]) throw_bad_move(machine, rival.from, machine.inputs[rival.input], clash);
        }
        return;
    }
    const std::vector<bool> leads = leads_to(table, machine.states.size(), clash);
    for (std::uint32_t z = 0; z < machine.states.size(); ++z) {
        if (reachable[z] && leads[z]) throw_bad_move(machine, StateIndex{z}, vector_to(table, leads, z, clash), clash);
    }
}

bool has_open_outputs(const Machine& machine) { return machine.input_bits > 0 && has_open_bits(machine.outputs); }

bool has_open_bits(const Symbols& outputs) {
    for (std::uint32_t y = 0; y < outputs.size(); ++y) {
        const std::string_view name = outputs[y];
        if (is_cube(name, name.size()) && !is_vector(name, name.size())) return true;
    }
    return false;
}

}  // namespace pnsim::automata
