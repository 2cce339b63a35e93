// Describes a machine: its missing moves, its conflicting moves and its unreachable states.
#include <algorithm>

#include "automata/acceptor/operations.hpp"
#include "automata/move_table.hpp"
#include "pnsim/automata/operations.hpp"

namespace pnsim {
namespace {

/// Counts the cells whose next state is `mark`, and lists the first few.
std::uint64_t find_cells(const Machine& machine, const automata::MoveTable& table, StateIndex mark,
                         std::vector<MachineDescription::Cell>& cells) {
    std::uint64_t count = 0;
    const auto has_room = [&] { return count++ < MachineDescription::most_listed; };
    if (machine.input_bits > 0) {
        const std::vector<bool> leads = automata::leads_to(table, machine.states.size(), mark);
        for (std::uint32_t z = 0; z < machine.states.size(); ++z) {
            if (leads[z] && has_room()) cells.push_back({z, automata::vector_to(table, leads, z, mark)});
        }
        return count;
    }
    for (std::uint32_t z = 0; z < table.nodes; ++z) {
        for (std::uint32_t x = 0; x < table.letters; ++x) {
            if (table.row(z)[x].next == mark && has_room()) cells.push_back({z, std::string(machine.inputs[x])});
        }
    }
    return count;
}

}  // namespace

MachineDescription describe(const Machine& machine) {
    if (machine.is_acceptor()) return automata::describe_acceptor(machine);
    const automata::MoveTable table = automata::move_table(machine);
    MachineDescription found{.has_open_outputs = automata::has_open_outputs(machine)};
    found.gap_count = find_cells(machine, table, no_state, found.gaps);
    found.conflict_count = find_cells(machine, table, automata::clash, found.conflicts);

    std::vector<char> used(std::size_t{machine.outputs.size()} + 1);  // entry 0 stands for no output
    for (const OutputIndex output : machine.output) used[output + 1] = 1;
    for (const Move& move : machine.is_listed() ? machine.rows : machine.rivals) used[move.output + 1] = 1;
    found.outputs = static_cast<std::uint32_t>(std::count(used.begin() + 1, used.end(), 1));

    if (machine.start == no_state) return found;
    const std::vector<bool> reachable = automata::reachable_states(machine);
    found.unreachable.emplace();
    for (std::uint32_t z = 0; z < reachable.size(); ++z) {
        if (!reachable[z]) found.unreachable->push_back(z);
    }
    return found;
}

}  // namespace pnsim
