// Converts acceptors to their compact form and back, and searches and trims that form.
#include "automata/acceptor/nfa.hpp"

#include <algorithm>
#include <utility>

#include "automata/move_table.hpp"
#include "model/machines.hpp"

namespace pnsim::automata {

std::span<const Edge> Nfa::row(std::uint32_t state, std::uint32_t letter) const {
    const std::span<const Edge> all = row(state);
    const auto found = std::ranges::equal_range(all, letter, {}, &Edge::letter);
    return {found.begin(), found.end()};
}

void Nfa::add_row(std::vector<Edge>& unsorted, bool accepts) {
    if (!std::ranges::is_sorted(unsorted)) std::ranges::sort(unsorted);
    unsorted.erase(std::unique(unsorted.begin(), unsorted.end()), unsorted.end());
    for (const Edge edge : unsorted) edges.push_back(edge);
    unsorted.clear();
    close_row(accepts);
}

bool Nfa::has_empty_moves() const {
    return std::ranges::any_of(std::span(edges.data(), edges.size()),
                               [](Edge edge) { return edge.letter == empty_input; });
}

bool Nfa::is_deterministic() const {
    for (std::uint32_t z = 0; z < size(); ++z) {
        const std::span<const Edge> own = row(z);
        if (std::ranges::adjacent_find(own, {}, &Edge::letter) != own.end()) return false;
    }
    return starts.size() <= 1 && !has_empty_moves();
}

bool Nfa::accepts_any(Numbers states) const {
    return std::ranges::any_of(states, [&](std::uint32_t z) { return accepting[z] != 0; });
}

void require_acceptor(const Machine& machine) {
    check(machine);
    if (!machine.is_acceptor()) {
        throw Error(machine.position, "this machine has outputs, and an acceptor is needed here",
                    "Give one that has accepting states and no outputs");
    }
    require_start(machine);
}

Nfa nfa_of(const Machine& acceptor) {
    Nfa nfa{.letters = acceptor.inputs.size()};
    for (const StateIndex start : acceptor.starts()) nfa.starts.push_back(start);
    auto move = acceptor.rows.begin();
    for (std::uint32_t z = 0; z < acceptor.states.size(); ++z) {
        for (; move != acceptor.rows.end() && move->from == z; ++move) nfa.edges.push_back({move->input, move->to});
        nfa.close_row(acceptor.accepting[z]);
    }
    return nfa;
}

Machine acceptor_of(const Nfa& nfa, Symbols names, const Machine& like) {
    Machine acceptor = blank_like(like);
    acceptor.states = std::move(names);
    acceptor.accepting.assign(nfa.accepting.begin(), nfa.accepting.end());
    acceptor.rows.reserve(nfa.edges.size());
    for (std::uint32_t z = 0; z < nfa.size(); ++z) {
        for (const Edge edge : nfa.row(z))
            acceptor.rows.push_back({StateIndex{z}, InputIndex{edge.letter}, StateIndex{edge.to}});
    }
    std::vector<StateIndex> starts;
    for (const std::uint32_t start : nfa.starts) starts.push_back(StateIndex{start});
    set_starts(acceptor, std::move(starts));
    return acceptor;
}

Nfa side_by_side(const Machine& first, const Machine& second, Symbols& inputs) {
    require_acceptor(first);
    require_acceptor(second);
    inputs = first.inputs;
    std::vector<std::uint32_t> letters;
    for (std::uint32_t x = 0; x < second.inputs.size(); ++x) letters.push_back(inputs.add(second.inputs[x]));
    Nfa both = nfa_of(first);
    const Nfa other = nfa_of(second);
    const std::uint32_t offset = both.size();
    both.letters = inputs.size();
    for (const std::uint32_t start : other.starts) both.starts.push_back(offset + start);
    std::vector<Edge> row;
    for (std::uint32_t z = 0; z < other.size(); ++z) {
        for (const auto [letter, to] : other.row(z))
            row.push_back({letter == empty_input ? letter : letters[letter], offset + to});
        both.add_row(row, other.accepting[z] != 0);
    }
    return both;
}

Nfa reversed(const Nfa& nfa) {
    Nfa back{.letters = nfa.letters,
             .accepting = Flags(nfa.size()),
             .edges = PagedArray<Edge>(nfa.edges.size()),
             .ends = PagedArray<std::uint32_t>(std::size_t{nfa.size()} + 1)};
    for (const std::uint32_t start : nfa.starts) back.accepting[start] = 1;
    for (const Edge edge : std::span(nfa.edges.data(), nfa.edges.size())) ++back.ends[edge.to];
    for (std::uint32_t z = 0; z < nfa.size(); ++z) back.ends[z + 1] += back.ends[z];
    for (std::uint32_t z = 0; z < nfa.size(); ++z) {
        if (nfa.accepting[z] != 0) back.starts.push_back(z);
        for (const Edge edge : nfa.row(z)) back.edges[--back.ends[edge.to]] = {edge.letter, z};
    }
    for (std::uint32_t z = 0; z < nfa.size(); ++z)
        std::sort(back.edges.data() + back.ends[z], back.edges.data() + back.ends[z + 1]);
    return back;
}

std::vector<std::uint32_t> postorder(const Nfa& nfa, Numbers roots) {
    struct Visit {
        std::uint32_t state, next_edge;
    };
    std::vector<std::uint32_t> order;
    order.reserve(nfa.size());
    Flags seen(nfa.size());
    std::vector<Visit> path;
    const auto enter = [&](std::uint32_t state) {
        if (std::exchange(seen[state], 1) == 0) path.push_back({state, nfa.ends[state]});
    };
    for (const std::uint32_t root : roots) {
        for (enter(root); !path.empty();) {
            if (Visit& top = path.back(); top.next_edge < nfa.ends[top.state + 1]) {
                enter(nfa.edges[top.next_edge++].to);
            } else {
                order.push_back(top.state);
                path.pop_back();
            }
        }
    }
    return order;
}

Flags reachable(const Nfa& nfa) {
    Flags reached(nfa.size());
    for (const std::uint32_t state : postorder(nfa, nfa.starts)) reached[state] = 1;
    return reached;
}

// Most edges lead to a later state, and most acceptors have no dead state. One backward sweep often shows that, and
// saves turning the edges round.
Flags live(const Nfa& nfa) {
    Flags found = nfa.accepting;
    for (std::uint32_t z = nfa.size(); z-- > 0;) {
        if (std::ranges::any_of(nfa.row(z), [&](Edge edge) { return found[edge.to] != 0; })) found[z] = 1;
        if (found[z] == 0) return reachable(reversed(nfa));
    }
    return found;
}

Nfa restricted(Nfa nfa, const Flags& kept) {
    if (std::ranges::count(kept, 0) == 0) return nfa;
    Nfa part{.letters = nfa.letters, .starts = nfa.starts};
    std::erase_if(part.starts, [&](std::uint32_t start) { return kept[start] == 0; });
    for (std::uint32_t z = 0; z < nfa.size(); ++z) {
        for (const Edge edge : nfa.row(z)) {
            if (kept[z] != 0 && kept[edge.to] != 0) part.edges.push_back(edge);
        }
        part.close_row(kept[z] != 0 && nfa.accepting[z] != 0);
    }
    return part;
}

Nfa useful_part(Nfa nfa) {
    Flags useful = live(nfa);
    // NOLINTNEXTLINE(modernize-use-transparent-functors): it must give a byte.
    std::ranges::transform(useful, reachable(nfa), useful.begin(), std::bit_and<std::uint8_t>());
    return restricted(std::move(nfa), useful);
}

Nfa completed(Nfa dfa, const SourcePosition& position) {
    if (dfa.edges.size() == std::size_t{dfa.size()} * dfa.letters) return dfa;
    const std::uint32_t dead = dfa.size();
    dfa.close_row(false);
    check_size(dfa.size(), dfa.letters, position);
    Nfa whole{.letters = dfa.letters, .starts = dfa.starts};
    for (std::uint32_t z = 0; z < dfa.size(); ++z) {
        for (std::uint32_t letter = 0; letter < dfa.letters; ++letter) whole.edges.push_back({letter, dead});
        for (const Edge edge : dfa.row(z)) whole.edges[whole.ends[z] + edge.letter] = edge;
        whole.close_row(dfa.accepting[z] != 0);
    }
    return whole;
}

Nfa quotient(const Nfa& nfa, const Partition& partition) {
    Nfa small{.letters = nfa.letters};
    for (const std::uint32_t start : nfa.starts) small.starts.push_back(partition.class_of[start]);
    std::vector<Edge> row;
    for (std::uint32_t z = 0; z < nfa.size(); ++z) {
        if (partition.class_of[z] != small.size()) continue;
        for (const Edge edge : nfa.row(z)) row.push_back({edge.letter, partition.class_of[edge.to]});
        small.add_row(row, nfa.accepting[z] != 0);
    }
    return small;
}

}  // namespace pnsim::automata
