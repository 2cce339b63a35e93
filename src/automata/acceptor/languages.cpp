// The operations on languages, by the constructions of the textbooks.
#include <algorithm>
#include <array>
#include <utility>

#include "automata/acceptor/subsets.hpp"
#include "model/machines.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using automata::Edge;
using automata::Nfa;

/// An acceptor to build a result on, with these inputs.
Machine acceptor_over(Symbols inputs, const Machine& origin) {
    return {.kind = MachineKind::acceptor, .inputs = std::move(inputs), .position = origin.position};
}

/// The names of the states of both. If the two share one, those of the first begin with A., and the others with B.
Symbols names_of_both(const Symbols& first, const Symbols& second) {
    bool share_one = false;
    for (std::uint32_t z = 0; z < second.size() && !share_one; ++z)
        share_one = first.find(second[z]) != Symbols::absent;
    Symbols names;
    for (const auto& [prefix, own] : {std::pair("A.", &first), std::pair("B.", &second)}) {
        for (std::uint32_t z = 0; z < own->size(); ++z)
            names.add(std::string(share_one ? prefix : "").append((*own)[z]));
    }
    return names;
}

/// Adds an empty move from each accepting state below `end` to `to`. Those states then accept no longer.
void lead_on(Machine& acceptor, std::uint32_t end, StateIndex to) {
    for (std::uint32_t z = 0; z < end; ++z) {
        if (acceptor.accepting[z]) acceptor.rows.push_back({StateIndex{z}, empty_input, to});
        acceptor.accepting[z] = false;
    }
}

}  // namespace

Machine with_inputs(const Machine& acceptor, const std::vector<std::string>& inputs) {
    automata::require_acceptor(acceptor);
    Machine result = acceptor;
    result.notes.clear();
    result.inputs = {};
    for (const std::string& input : inputs) {
        if (input.empty()) throw Error(SourcePosition::in("`with_inputs()`"), "an input has no name", "Give it one");
        result.inputs.add(input);
    }
    std::vector<InputIndex> renamed;
    std::vector<std::string> dropped;
    for (std::uint32_t x = 0; x < acceptor.inputs.size(); ++x) {
        renamed.push_back(InputIndex{result.inputs.find(acceptor.inputs[x])});
        if (renamed.back() == no_input) dropped.push_back(quote(acceptor.inputs[x]));
    }
    std::vector<Move> moves;
    for (const Move& move : acceptor.rows) {
        if (move.input == empty_input) {
            moves.push_back(move);
        } else if (renamed[move.input] != no_input) {
            moves.push_back({move.from, renamed[move.input], move.to});
        }
    }
    list_moves(result, std::move(moves));
    if (!dropped.empty())
        result.notes.push_back("The moves on " + listed(dropped) +
                               " are dropped, since the inputs named leave them out.");
    return result;
}

Machine complement(const Machine& acceptor, const AcceptorLimits& limits) {
    automata::require_acceptor(acceptor);
    Nfa dfa = automata::nfa_of(acceptor);
    Symbols names = acceptor.states;
    if (!dfa.is_deterministic()) {
        dfa = automata::subset_construction(dfa, limits, acceptor.position).dfa;
        names = numbered_names("q", dfa.size());
    }
    dfa = automata::completed(std::move(dfa), acceptor.position);
    if (dfa.size() > names.size()) names.add_distinct("sink");
    for (std::uint8_t& accepts : dfa.accepting) accepts = accepts == 0 ? 1 : 0;
    return automata::acceptor_of(dfa, std::move(names), acceptor);
}

// An empty move of either acceptor is one of the product, in which the other stays where it is.
Machine intersect(const Machine& first, const Machine& second, const AcceptorLimits& limits) {
    Symbols inputs;
    const Nfa both = automata::side_by_side(first, second, inputs);
    const std::uint32_t offset = first.states.size();
    automata::Budget budget(limits, first.position, "the product");
    automata::Sequences pairs(2);
    Nfa product{.letters = both.letters};
    std::vector<Edge> row;
    const auto pair = [&](std::uint32_t one, std::uint32_t other) {
        const std::uint32_t number = pairs.number(std::array{one, other});
        budget.spend(automata::Budget::look_up, pairs.size(),
                     automata::bytes_for(pairs.size(), product.edges.size() + row.size()));
        return number;
    };
    for (const StateIndex one : first.starts()) {
        for (const StateIndex other : second.starts()) product.starts.push_back(pair(one, offset + other));
    }
    while (product.size() < pairs.size()) {
        const std::uint32_t one = pairs[product.size()][0];
        const std::uint32_t other = pairs[product.size()][1];
        for (const Edge edge : both.row(one)) {
            if (edge.letter == empty_input) {
                row.push_back({empty_input, pair(edge.to, other)});
                continue;
            }
            for (const Edge match : both.row(other, edge.letter)) row.push_back({edge.letter, pair(edge.to, match.to)});
        }
        for (const Edge edge : both.row(other, empty_input)) row.push_back({empty_input, pair(one, edge.to)});
        budget.spend(both.row(one).size(), 0, 0);
        product.add_row(row, both.accepting[one] != 0 && both.accepting[other] != 0);
    }
    Symbols names;
    names.reserve(pairs.size());
    for (std::uint32_t z = 0; z < pairs.size(); ++z)
        names.add_distinct(
            std::string(first.states[pairs[z][0]]).append("+").append(second.states[pairs[z][1] - offset]));
    return automata::acceptor_of(product, std::move(names), acceptor_over(std::move(inputs), first));
}

Machine unite(const Machine& first, const Machine& second) {
    Symbols inputs;
    const Nfa both = automata::side_by_side(first, second, inputs);
    return automata::acceptor_of(both, names_of_both(first.states, second.states),
                                 acceptor_over(std::move(inputs), first));
}

Machine concatenate(const Machine& first, const Machine& second) {
    automata::require_acceptor(second);
    const Machine tail = with_one_start(second);
    Machine result = unite(first, tail);
    lead_on(result, first.states.size(), StateIndex{first.states.size() + tail.start});
    set_starts(result, first.starts());
    list_moves(result, std::move(result.rows));
    return result;
}

// The start must be new: if an old one were made to accept, a word that merely comes back to it would be accepted.
Machine star(const Machine& acceptor) {
    automata::require_acceptor(acceptor);
    Machine result = automata::acceptor_of(automata::nfa_of(acceptor), acceptor.states, acceptor);
    const StateIndex fresh = add_state(result, "start", true);
    lead_on(result, fresh, fresh);
    for (const StateIndex old : acceptor.starts()) result.rows.push_back({fresh, empty_input, old});
    set_starts(result, {fresh});
    list_moves(result, std::move(result.rows));
    return result;
}

Machine reverse(const Machine& acceptor) {
    automata::require_acceptor(acceptor);
    Machine result = automata::acceptor_of(automata::reversed(automata::nfa_of(acceptor)), acceptor.states, acceptor);
    if (result.start == no_state) result.start = add_state(result, "start", false);
    return result;
}

}  // namespace pnsim
