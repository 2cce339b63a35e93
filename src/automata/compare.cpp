// Decides whether two machines are equivalent, by the algorithm of Hopcroft and Karp (1971). The search is breadth
// first, and a pair of states is skipped only if pairs that are no deeper imply it, so the first difference that it
// finds has a shortest word.
#include <algorithm>

#include "automata/acceptor/operations.hpp"
#include "automata/move_table.hpp"
#include "model/machines.hpp"
#include "pnsim/automata/operations.hpp"
#include "support/disjoint_sets.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using automata::Effect;
using automata::MoveTable;

/// One of the two machines. `columns` maps each letter of their joint alphabet to a column of its move table.
struct Operand {
    const Machine& machine;
    MoveTable table;
    std::vector<std::uint32_t> columns;

    [[nodiscard]] Effect effect(std::uint32_t node, std::uint32_t letter) const {
        return columns[letter] == Symbols::absent ? Effect{} : table.row(node)[columns[letter]];
    }
};

/// Returns a shortest word on which the machines differ, which is empty if they are equivalent.
std::vector<std::uint32_t> shortest_difference(const Operand& a, const Operand& b) {
    struct Pair {
        std::uint32_t first, second, parent, letter;
    };
    constexpr std::size_t ahead = 8;
    // This maps each output of the second machine, plus one, to its number in the first. Entry 0 is for no output.
    std::vector<std::uint32_t> outputs{no_output};
    for (std::uint32_t y = 0; y < b.table.outputs.size(); ++y)
        outputs.push_back(std::min(a.table.outputs.find(b.table.outputs[y]), no_output - 1));
    DisjointSets sets(std::size_t{a.table.nodes} + b.table.nodes);
    sets.unite(a.machine.start, a.table.nodes + b.machine.start);
    std::vector<Pair> pairs{{a.machine.start, b.machine.start, 0, 0}};
    for (std::uint32_t i = 0; i < pairs.size(); ++i) {
        if (i + ahead < pairs.size()) {
            __builtin_prefetch(a.table.row(pairs[i + ahead].first).data());
            __builtin_prefetch(b.table.row(pairs[i + ahead].second).data());
        }
        for (std::uint32_t letter = 0; letter < a.columns.size(); ++letter) {
            const Effect one = a.effect(pairs[i].first, letter);
            const Effect other = b.effect(pairs[i].second, letter);
            if ((one.next == no_state) != (other.next == no_state) || one.output != outputs[other.output + 1]) {
                std::vector<std::uint32_t> word{letter};
                for (std::uint32_t at = i; at != 0; at = pairs[at].parent) word.push_back(pairs[at].letter);
                std::ranges::reverse(word);
                return word;
            }
            if (one.next != no_state && sets.unite(one.next, a.table.nodes + other.next))
                pairs.push_back({one.next, other.next, i, letter});
        }
    }
    return {};
}

std::vector<Comparison::Step> replay(const Operand& operand, const std::vector<std::uint32_t>& word) {
    std::vector<Comparison::Step> steps;
    Effect effect{operand.machine.start};
    for (std::size_t i = 0; i < word.size(); ++i) {
        effect = operand.effect(effect.next, word[i]);
        if ((i + 1) % operand.table.depth != 0) continue;
        Comparison::Step& step = steps.emplace_back();
        if (effect.next != no_state)
            step = {std::string(operand.machine.states[effect.next]),
                    std::string(operand.table.outputs[effect.output])};
    }
    return steps;
}

/// Returns the machine's move table for inputs of that many bits. A machine without cubes can be compared with one that
/// has them if all its inputs are bit vectors.
MoveTable table_of(const Machine& machine, std::uint32_t bits) {
    MoveTable table = automata::move_table(machine);
    automata::require_deterministic(machine, table);
    if (machine.input_bits == bits) return table;
    automata::require_bits(machine, bits);
    return automata::decision_diagram(machine, bits);
}

void add_notes(const Operand& a, const Operand& b, const Symbols& letters, Comparison& found) {
    for (const Operand* operand : {&a, &b}) {
        std::vector<std::string> missing;
        for (std::uint32_t letter = 0; letter < letters.size(); ++letter) {
            if (operand->columns[letter] == Symbols::absent) missing.emplace_back(letters[letter]);
        }
        if (missing.empty()) continue;
        found.notes.push_back(std::string(operand == &a ? "The first" : "The second") + " machine has no input " +
                              listed(missing, "or") + ", which counts as having no move for it.");
    }
    if (automata::has_open_outputs(a.machine) || automata::has_open_outputs(b.machine))
        found.notes.emplace_back("A - in an output was compared as a value of its own, not as \"don't care\".");
    const auto at_start = [](const Machine& moore) { return moore.outputs[moore.output[moore.start]]; };
    if (a.machine.kind == MachineKind::moore && b.machine.kind == MachineKind::moore &&
        at_start(a.machine) != at_start(b.machine)) {
        found.notes.push_back("The outputs before the first input differ (" + quote(at_start(a.machine)) + " and " +
                              quote(at_start(b.machine)) + "). They belong to no step, and are not compared.");
    }
}

}  // namespace

Comparison compare(const Machine& first, const Machine& second, const AcceptorLimits& limits) {
    if (first.is_acceptor() != second.is_acceptor()) {
        throw Error((first.is_acceptor() ? first : second).position,
                    "this is an acceptor, and the other machine has outputs", "Compare two of one sort");
    }
    if (first.is_acceptor()) return automata::compare_languages(first, second, limits);
    const std::uint32_t bits = std::max(first.input_bits, second.input_bits);
    Operand a{first, table_of(first, bits)};
    Operand b{second, table_of(second, bits)};
    Symbols letters;
    for (const Operand* operand : {&a, &b}) {
        for (std::uint32_t x = 0; x < operand->table.letters; ++x)
            letters.add(bits > 0 ? std::string_view("01").substr(x, 1) : operand->machine.inputs[x]);
    }
    for (Operand* operand : {&a, &b}) {
        for (std::uint32_t letter = 0; letter < letters.size(); ++letter)
            operand->columns.push_back(bits > 0 ? letter : operand->machine.inputs.find(letters[letter]));
    }
    const std::vector<std::uint32_t> word = shortest_difference(a, b);
    Comparison found{.first = replay(a, word), .second = replay(b, word)};
    found.word.resize(found.first.size());
    for (std::size_t i = 0; i < word.size(); ++i) found.word[i / a.table.depth] += letters[word[i]];
    add_notes(a, b, letters, found);
    return found;
}

}  // namespace pnsim
