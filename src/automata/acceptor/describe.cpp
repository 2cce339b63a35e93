// Describes an acceptor: where it is partial or nondeterministic, and whether its language is empty or finite.
#include <algorithm>
#include <utility>

#include "automata/acceptor/nfa.hpp"
#include "automata/acceptor/operations.hpp"

namespace pnsim::automata {
namespace {

void find_gaps_and_conflicts(const Machine& acceptor, const Nfa& nfa, MachineDescription& found) {
    const auto list = [&](std::vector<MachineDescription::Cell>& cells, std::uint32_t z, std::uint32_t letter) {
        if (cells.size() < MachineDescription::most_listed) cells.push_back({z, std::string(acceptor.inputs[letter])});
    };
    found.gap_count = std::uint64_t{nfa.size()} * nfa.letters;
    for (std::uint32_t z = 0; z < nfa.size(); ++z) {
        for (std::span<const Edge> rest = nfa.row(z); !rest.empty();) {
            const std::uint32_t letter = rest.front().letter;
            const std::size_t count = nfa.row(z, letter).size();
            rest = rest.subspan(count);
            if (letter == empty_input) {
                found.empty_moves += count;
                break;
            }
            --found.gap_count;
            if (count == 1) continue;
            ++found.conflict_count;
            list(found.conflicts, z, letter);
        }
        for (std::uint32_t x = 0; x < nfa.letters && found.gaps.size() < MachineDescription::most_listed; ++x) {
            if (nfa.row(z, x).empty()) list(found.gaps, z, x);
        }
    }
}

/// A breadth-first search, in which a state's ε-closure joins the queue together with the state.
std::optional<std::vector<std::string>> shortest_word(const Nfa& nfa, const Symbols& inputs) {
    constexpr std::uint32_t unseen = UINT32_MAX;
    std::vector<Edge> back(nfa.size(), {empty_input, unseen});
    std::vector<std::uint32_t> queue;
    const auto reach_one = [&](std::uint32_t state, Edge from) {
        if (back[state].to != unseen) return;
        back[state] = from;
        queue.push_back(state);
    };
    const auto reach = [&](std::uint32_t state, Edge from) {
        std::size_t i = queue.size();
        for (reach_one(state, from); i < queue.size(); ++i) {
            for (const Edge edge : nfa.row(queue[i], empty_input)) reach_one(edge.to, {empty_input, queue[i]});
        }
    };
    for (const std::uint32_t start : nfa.starts) reach(start, {empty_input, start});
    for (std::size_t i = 0; i < queue.size(); ++i) {  // NOLINT(*-loop-convert): it grows
        if (nfa.accepting[queue[i]] == 0) {
            for (const Edge edge : nfa.row(queue[i])) reach(edge.to, {edge.letter, queue[i]});
            continue;
        }
        std::vector<std::string> word;
        for (std::uint32_t z = queue[i]; back[z].to != z; z = back[z].to) {
            if (back[z].letter != empty_input) word.emplace_back(inputs[back[z].letter]);
        }
        std::ranges::reverse(word);
        return word;
    }
    return std::nullopt;
}

/// Whether some cycle reads an input, which is so if such an edge lies inside a strong component. Those are found by
/// Kosaraju's method: backward searches, from the states that a forward search left last.
bool has_reading_cycle(const Nfa& nfa) {
    std::vector<std::uint32_t> roots = postorder(nfa, nfa.starts);
    std::ranges::reverse(roots);
    const std::vector<std::uint32_t> order = postorder(reversed(nfa), roots);
    std::vector<std::uint32_t> ranks(nfa.size());
    for (std::uint32_t i = 0; i < order.size(); ++i) ranks[order[i]] = i;
    // Each search lists one component, and ends with its root.
    std::vector<std::uint32_t> component(nfa.size());
    std::size_t done = 0;
    for (const std::uint32_t root : roots) {
        while (done <= ranks[root]) component[order[done++]] = root;
    }
    return std::ranges::any_of(order, [&](std::uint32_t z) {
        return std::ranges::any_of(
            nfa.row(z), [&](Edge edge) { return edge.letter != empty_input && component[edge.to] == component[z]; });
    });
}

}  // namespace

MachineDescription describe_acceptor(const Machine& acceptor) {
    check(acceptor);
    Nfa nfa = nfa_of(acceptor);
    MachineDescription found{.accepting = static_cast<std::uint32_t>(std::ranges::count(nfa.accepting, 1)),
                             .has_several_starts = nfa.starts.size() > 1};
    find_gaps_and_conflicts(acceptor, nfa, found);
    if (nfa.starts.empty()) return found;
    const Flags reached = reachable(nfa);
    found.unreachable.emplace();
    for (std::uint32_t z = 0; z < nfa.size(); ++z) {
        if (reached[z] == 0) found.unreachable->push_back(z);
    }
    nfa = useful_part(std::move(nfa));
    found.language = Language{!has_reading_cycle(nfa), shortest_word(nfa, acceptor.inputs)};
    return found;
}

}  // namespace pnsim::automata
