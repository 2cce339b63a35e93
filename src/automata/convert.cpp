// Converts between Mealy and Moore machines, and expands cubes (bit patterns with "don't care" bits) into single
// inputs.
#include <algorithm>
#include <utility>

#include "automata/move_table.hpp"
#include "model/machines.hpp"
#include "pnsim/automata/operations.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using automata::Effect;
using automata::MoveTable;

/// Whether a bit that makes no difference is written as "don't care", or gives two inputs.
enum class Paths : bool { as_cubes, as_vectors };

/// Returns the machine with one move for each path through its decision diagram, so that no two moves overlap.
Machine from_paths(const Machine& machine, const MoveTable& diagram, Paths paths) {
    constexpr std::size_t max_paths = 10'000'000;
    Machine disjoint = machine;
    disjoint.inputs = {};
    disjoint.outputs = diagram.outputs;
    if (paths == Paths::as_vectors) disjoint.input_bits = 0;
    std::vector<Move> moves;
    std::size_t count = 0;
    for (std::uint32_t z = 0; z < machine.states.size(); ++z) {
        for (std::vector<std::pair<Effect, std::string>> open{{{StateIndex{z}}, ""}}; !open.empty();) {
            const auto [effect, bits] = std::move(open.back());
            open.pop_back();
            if (bits.size() < diagram.depth) {
                const std::span<const Effect> row = diagram.row(effect.next);
                const bool is_dont_care = paths == Paths::as_cubes && row[0] == row[1];
                if (!is_dont_care) open.emplace_back(row[1], bits + '1');
                open.emplace_back(row[0], bits + (is_dont_care ? '-' : '0'));
                continue;
            }
            if (++count > max_paths)
                throw Error(machine.position, "the cubes come apart into more than 10 million", "Use fewer bits");
            if (effect.next == automata::clash) automata::throw_bad_move(machine, StateIndex{z}, bits, effect.next);
            if (paths == Paths::as_vectors) disjoint.inputs.add(bits);
            if (effect.next != no_state)
                moves.push_back({StateIndex{z}, InputIndex{disjoint.inputs.add(bits)}, effect.next, effect.output});
        }
    }
    set_moves(disjoint, moves);
    return disjoint;
}

std::uint64_t key_of(StateIndex state, OutputIndex output) { return std::uint64_t{state} << 32U | output; }

/// The standard construction of a Moore machine: one state for each pair of a state and an output that enters it.
Machine split_by_output(const Machine& machine) {
    const std::vector<bool> reachable = automata::reachable_states(machine);
    std::vector<Move> moves;
    std::vector<std::uint64_t> pairs;
    std::size_t longest_row = 0;
    for (std::uint32_t z = 0; z < reachable.size(); ++z) {
        if (!reachable[z]) continue;
        const std::vector<Move> row = machine.moves_from(StateIndex{z});
        longest_row = std::max(longest_row, row.size());
        for (const Move& move : row) {
            if (move.to != no_state) pairs.push_back(key_of(move.to, move.output));
        }
    }
    const bool is_entered = std::ranges::any_of(pairs, [&](std::uint64_t key) { return key >> 32U == machine.start; });
    if (!is_entered) pairs.push_back(key_of(machine.start, no_output));
    std::ranges::sort(pairs);
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    check_size(pairs.size(), machine.input_bits > 0 ? longest_row : machine.inputs.size(), machine.position);

    // The pairs of the state z are those from firsts[z] to firsts[z + 1].
    std::vector<std::uint32_t> firsts(reachable.size() + 1);
    for (const std::uint64_t key : pairs) ++firsts[(key >> 32U) + 1];
    for (std::size_t z = 1; z < firsts.size(); ++z) firsts[z] += firsts[z - 1];

    Machine moore = blank_like(machine);
    moore.kind = MachineKind::moore;
    // Any pair of the start state could be the start. The pair without an output is preferred, and it sorts last.
    const std::uint32_t last = firsts[machine.start + 1] - 1;
    moore.start = StateIndex{pairs[last] == key_of(machine.start, no_output) ? last : firsts[machine.start]};
    moore.states.reserve(pairs.size());
    for (std::uint32_t z = 0; z < reachable.size(); ++z) {
        std::vector<Move> own = reachable[z] ? machine.moves_from(StateIndex{z}) : std::vector<Move>{};
        std::erase_if(own, [](const Move& move) { return move.to == no_state; });
        for (Move& move : own) {
            const auto found = std::lower_bound(pairs.begin() + firsts[move.to], pairs.begin() + firsts[move.to + 1],
                                                key_of(move.to, move.output));
            move.to = static_cast<StateIndex>(found - pairs.begin());
        }
        for (std::uint32_t pair = firsts[z]; pair < firsts[z + 1]; ++pair) {
            const auto output = static_cast<OutputIndex>(pairs[pair] & UINT32_MAX);
            std::string name(machine.states[z]);
            if (firsts[z + 1] - firsts[z] > 1 && output != no_output) name.append("_").append(machine.outputs[output]);
            moore.states.add_distinct(name);
            moore.output.push_back(output);
            for (const Move& move : own) moves.push_back({StateIndex{pair}, move.input, move.to});
        }
    }
    set_moves(moore, moves);
    if (std::ranges::count(reachable, false) > 0) moore.notes.emplace_back("The unreachable states are left out.");
    return moore;
}

}  // namespace

Machine to_mealy(const Machine& machine) {
    check(machine);
    automata::require_outputs(machine);
    Machine mealy = machine;
    mealy.notes.clear();
    mealy.kind = MachineKind::mealy;
    mealy.output.resize(machine.next.size());
    for (std::uint32_t z = 0; z < machine.states.size() && !machine.is_listed(); ++z) {
        for (std::uint32_t x = 0; x < machine.inputs.size(); ++x)
            mealy.output[machine.cell(z, x)] = machine.move(StateIndex{z}, InputIndex{x}).output;
    }
    if (machine.kind == MachineKind::moore && machine.start != no_state && machine.output[machine.start] != no_output) {
        mealy.notes.push_back("A Mealy machine gives nothing before its first input, so " +
                              quote(machine.outputs[machine.output[machine.start]]) + " at the start is dropped.");
    }
    return mealy;
}

Machine to_moore(const Machine& machine) {
    check(machine);
    automata::require_outputs(machine);
    if (machine.kind == MachineKind::moore) {
        Machine same = machine;
        same.notes.clear();
        return same;
    }
    // Rows that overlap give one output together, and must lead to one state.
    if (machine.input_bits > 0) {
        const MoveTable diagram = automata::move_table(machine);
        if (diagram.has_overlaps) return split_by_output(from_paths(machine, diagram, Paths::as_cubes));
    }
    return split_by_output(machine);
}

Machine expand_cubes(const Machine& machine) {
    if (machine.input_bits == 0) return machine;
    if (machine.input_bits > 16) {
        throw Error(
            machine.position,
            "this needs an input for each vector, and " + std::to_string(machine.input_bits) + " bits make too many",
            "Use a machine with no more than 16 input bits");
    }
    return from_paths(machine, automata::move_table(machine), Paths::as_vectors);
}

}  // namespace pnsim
