// Minimises a machine: finds its classes of equivalent states by partition refinement, and builds the quotient.
#include <algorithm>
#include <map>
#include <utility>

#include "automata/acceptor/operations.hpp"
#include "automata/refinement.hpp"
#include "model/machines.hpp"
#include "pnsim/automata/operations.hpp"
#include "support/graph_search.hpp"

namespace pnsim {
namespace {

using automata::MoveTable;

constexpr std::uint32_t outside = Partition::unreachable;

/// Returns the reachable states, and after them the inner nodes of the decision diagram that they lead to.
std::vector<std::uint32_t> reachable_nodes(const Machine& machine, const MoveTable& table) {
    std::vector<std::uint32_t> nodes = automata::states_by_distance(machine);
    if (table.depth == 1) return nodes;
    std::vector<BreadthFirstSearch::Edge> edges;
    for (std::uint32_t node = 0; node < table.nodes; ++node) {
        for (const automata::Effect effect : table.row(node)) {
            if (effect.next >= machine.states.size() && effect.next < table.nodes)
                edges.emplace_back(node, effect.next);
        }
    }
    BreadthFirstSearch search(table.nodes, edges);
    for (const std::size_t node : search.from({nodes.begin(), nodes.end()})) {
        if (node >= machine.states.size()) nodes.push_back(static_cast<std::uint32_t>(node));
    }
    return nodes;
}

/// Returns the partition that refinement starts from. It separates states from inner nodes, and the states of a Moore
/// machine by their outputs.
Partition first_partition(const Machine& machine, const MoveTable& table, std::span<const std::uint32_t> nodes) {
    std::vector<std::uint32_t> marks(table.nodes, outside);
    for (const std::uint32_t node : nodes) {
        const bool is_state = node < machine.states.size();
        marks[node] = is_state && machine.kind == MachineKind::moore ? machine.output[node] + 2
                                                                     : static_cast<std::uint32_t>(is_state);
    }
    return automata::renumbered(marks, std::size_t{machine.outputs.size()} + 2);
}

Partition of_states(const Machine& machine, const Partition& of_nodes) {
    return automata::renumbered(std::span(of_nodes.class_of).first(machine.states.size()), of_nodes.classes);
}

/// Returns the successive partitions of Moore's algorithm, up to the first that repeats the one before it.
std::vector<Partition> steps_of(const Machine& machine, const MoveTable& table, Partition partition) {
    std::vector<Partition> steps;
    if (machine.kind == MachineKind::moore) steps.push_back(of_states(machine, partition));
    for (bool first = true; steps.size() < 2 || steps.back().classes > steps[steps.size() - 2].classes; first = false) {
        automata::check_size_of_steps(steps.size() * table.nodes, machine.position);
        for (std::uint32_t letter = 0; letter < table.depth; ++letter) {
            partition = automata::split_by_successors(table, partition);
            if (first && letter == 0) partition = automata::split_by_outputs(table, partition);
        }
        steps.push_back(of_states(machine, partition));
    }
    return steps;
}

/// Returns the quotient machine. The first member of each class stands for it.
Machine quotient(const Machine& machine, const Partition& partition) {
    const auto merged = [&](StateIndex z) { return z == no_state ? z : StateIndex{partition.class_of[z]}; };
    const bool is_moore = machine.kind == MachineKind::moore;
    Machine small = blank_like(machine);
    small.start = merged(machine.start);
    small.states.reserve(partition.classes);
    // Only cubes can have several moves in a cell of a deterministic machine, and those are listed.
    const bool is_listed = machine.input_bits > 0;
    std::vector<Move> rows;
    small.next.reserve(is_listed ? 0 : small.cell(partition.classes, 0));
    small.output.reserve(is_moore ? std::size_t{partition.classes} : small.next.capacity());
    for (std::uint32_t z = 0; z < machine.states.size(); ++z) {
        if (partition.class_of[z] != small.states.size()) continue;
        small.states.prefetch(machine.states[z + 16]);
        small.states.add(machine.states[z]);
        if (is_moore) small.output.push_back(machine.output[z]);
        if (is_listed) {
            for (const Move& move : machine.moves_from(StateIndex{z}))
                rows.push_back({merged(move.from), move.input, merged(move.to), move.output});
            continue;
        }
        for (std::size_t cell = machine.cell(z, 0); cell < machine.cell(z + 1, 0); ++cell) {
            small.next.push_back(merged(machine.next[cell]));
            if (!is_moore) small.output.push_back(machine.output[cell]);
        }
    }
    if (is_listed) set_moves(small, rows);
    return small;
}

/// Minimises a machine of the second kind, in which a state holds one output for each input that enters it. A class
/// needs as many states as the most outputs that any one input enters it with. It needs no more, since a move may go to
/// whichever member has its output.
Machine least_of_second_kind(const Machine& machine, const Partition& partition) {
    const std::uint32_t states = machine.states.size();
    std::vector<std::vector<std::uint32_t>> members(partition.classes);
    std::vector<bool> entered(machine.next.size());
    for (std::uint32_t z = 0; z < states; ++z) {
        if (partition.class_of[z] == outside) continue;
        members[partition.class_of[z]].push_back(z);
        for (const Move& move : machine.moves_from(StateIndex{z})) entered[machine.cell(move.to, move.input)] = true;
    }
    // Each state that is kept becomes a class of its own, and the moves are redirected to those states.
    Machine rewired = machine;
    std::vector<std::uint32_t> stand_in(machine.next.size());
    std::vector<std::uint32_t> kept(states, outside);
    for (const std::vector<std::uint32_t>& alike : members) {
        std::size_t needed = 1;
        for (std::uint32_t x = 0; x < machine.inputs.size(); ++x) {
            std::map<OutputIndex, std::uint32_t> holders;
            for (const std::uint32_t z : alike) {
                const std::size_t cell = machine.cell(z, x);
                if (!entered[cell]) continue;
                stand_in[cell] = holders.try_emplace(machine.output[cell], alike[holders.size()]).first->second;
                rewired.output[machine.cell(stand_in[cell], x)] = machine.output[cell];
            }
            needed = std::max(needed, holders.size());
        }
        for (const std::uint32_t z : std::span(alike).first(needed)) kept[z] = z;
    }
    const Partition stays = automata::renumbered(kept, states);
    if (std::ranges::count(kept, outside) == std::ranges::count(partition.class_of, outside))
        return quotient(machine, stays);
    for (std::size_t cell = 0; cell < rewired.next.size(); ++cell) {
        const auto x = static_cast<std::uint32_t>(cell % machine.inputs.size());
        if (StateIndex& next = rewired.next[cell]; next != no_state) next = StateIndex{stand_in[machine.cell(next, x)]};
    }
    rewired.start = StateIndex{members[partition.class_of[machine.start]].front()};
    return quotient(rewired, stays);
}

bool leaves_outputs_open(const Machine& machine) {
    return std::ranges::count(machine.output, no_output) > 0 ||
           std::ranges::count(machine.rows, no_output, &Move::output) > 0 || automata::has_open_bits(machine.outputs);
}

}  // namespace

Minimized minimize(const Machine& machine, const MinimizeOptions& options) {
    if (machine.is_acceptor()) return automata::minimize_acceptor(machine, options);
    if (options.complete)
        throw Error(SourcePosition::in("`MinimizeOptions::complete`"), "this is for acceptors", "Leave it out");
    Equivalence equivalence{.first_length = machine.kind == MachineKind::moore ? 0U : 1U};
    bool is_partial = automata::has_open_outputs(machine);
    {
        const MoveTable table = automata::move_table(machine);
        automata::require_deterministic(machine, table);
        const std::vector<std::uint32_t> nodes = reachable_nodes(machine, table);
        const Partition first = first_partition(machine, table, nodes);
        if (options.steps) equivalence.steps = steps_of(machine, table, first);
        equivalence.partition =
            of_states(machine, automata::coarsest_stable(table, automata::split_by_outputs(table, first), nodes));
        for (std::uint32_t node = 0; node < table.nodes && !is_partial; ++node) {
            is_partial = first.class_of[node] != outside &&
                         std::ranges::count(table.row(node), no_state, &automata::Effect::next) > 0;
        }
    }
    const bool is_of_second_kind = machine.kind == MachineKind::second_kind;
    Machine small = (is_of_second_kind ? least_of_second_kind : quotient)(machine, equivalence.partition);
    if (is_partial) {
        small.notes.emplace_back(
            "The machine is partial, and \"undefined\" was taken as a value of its own. The result does exactly the "
            "same, but it may not be the least that would do if the gaps may be filled at will. For that, use "
            "`minimize_with_dont_cares()`.");
    }
    if (!is_partial && small.states.size() > 1 && !is_of_second_kind && leaves_outputs_open(small)) {
        small.notes.emplace_back(
            "A - for an output, or among its bits, was taken as a value of its own. If it may be chosen at will, "
            "`minimize_with_dont_cares()` may leave fewer states.");
    }
    if (small.states.size() > equivalence.partition.classes) {
        small.notes.emplace_back(
            "A class keeps several states where one input enters it with several outputs, as the second kind needs. "
            "As a Mealy machine it would have one for each class.");
    }
    return {std::move(small), std::move(equivalence)};
}

}  // namespace pnsim
