// Finds the closed classes of a chain by backward searches, one from each state that no earlier search has reached. The
// last start lies in a closed class, and so does each earlier start that leads to none of the classes found after it.
// An irreducible chain thus costs a single search. It is a hot spot, and docs/design.md compares it with Boost.Graph.
#include "markov/classes.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "support/graph_search.hpp"
#include "support/words.hpp"

namespace pnsim::markov {
namespace {

using Marks = std::vector<bool>;

/// Marks the truncation boundary: the states from which the chain can neither end nor get back to half its top level.
Marks boundary_of(const Ctmc& chain) {
    Marks marked(chain.size());
    if (chain.levels.empty()) return marked;
    for (StateId state = 0; state < chain.size(); ++state) {
        if (is_end(chain.kinds[state]) || chain.levels[state] <= chain.max_level / 2)
            mark_backward(chain.matrix, state, marked);
    }
    marked.flip();
    return marked;
}

/// Collects the closed class of `root`. Throws Error if it is a timeless trap, with only vanishing states and no way
/// out.
void add_class(const Ctmc& chain, StateId root, StateClasses& classes) {
    const auto id = static_cast<std::uint32_t>(classes.closed.size());
    std::vector<StateId>& members = classes.closed.emplace_back(1, root);
    classes.of[root] = id;
    bool leaks = false;
    for (std::size_t next = 0; next < members.size(); ++next) {
        for (const StateId target : chain.explorer.targets(members[next])) {
            leaks = leaks || classes.of[target] == StateClasses::boundary;
            if (classes.of[target] != StateClasses::transient) continue;
            classes.of[target] = id;
            members.push_back(target);
        }
    }
    std::ranges::sort(members);
    if (!leaks && std::ranges::none_of(members, [&](StateId state) { return chain.takes_time(state); })) {
        throw_timeless_trap(chain, members);
    }
}

}  // namespace

std::size_t mark_backward(const RateMatrix& matrix, StateId start, Marks& marked) {
    if (marked[start]) return 0;
    marked[start] = true;
    std::vector<StateId> found{start};
    for (std::size_t next = 0; next < found.size(); ++next) {
        if (next + 8 < found.size()) __builtin_prefetch(matrix.sources.data() + matrix.first[found[next + 8]]);
        matrix.for_each_into(found[next], [&](StateId source, double) {
            if (marked[source]) return;
            marked[source] = true;
            found.push_back(source);
        });
    }
    return found.size();
}

std::vector<StateId> roots_of_closed_classes(const RateMatrix& matrix, const Marks& excluded) {
    Marks marked = excluded;
    std::vector<StateId> starts;
    for (StateId state = 0; state < matrix.size(); ++state) {
        if (mark_backward(matrix, state, marked) > 0) starts.push_back(state);
    }
    if (starts.size() == 1) return starts;
    marked = excluded;
    std::vector<StateId> roots;
    std::ranges::reverse(starts);
    for (const StateId start : starts) {
        if (mark_backward(matrix, start, marked) > 0) roots.push_back(start);
    }
    return roots;
}

std::vector<std::vector<StateId>> closed_classes_of(const RateMatrix& matrix) {
    std::vector<BreadthFirstSearch::Edge> edges;
    for (StateId state = 0; state < matrix.size(); ++state) {
        matrix.for_each_into(state, [&](StateId source, double) { edges.emplace_back(source, state); });
    }
    BreadthFirstSearch search(matrix.size(), edges);
    std::vector<std::vector<StateId>> classes;
    for (const StateId root : roots_of_closed_classes(matrix, Marks(matrix.size()))) {
        std::vector<StateId>& members = classes.emplace_back();
        for (const std::size_t state : search.from({root})) members.push_back(static_cast<StateId>(state));
        std::ranges::sort(members);
    }
    return classes;
}

void throw_timeless_trap(const Ctmc& chain, std::span<const StateId> states) {
    std::set<TransitionId> loop;
    statespace::Successors scratch;
    for (const StateId state : states) {
        for (const TransitionId t : chain.explorer.firable(state, scratch)) loop.insert(t);
    }
    throw_timeless_loop(chain.net, loop);
}

void throw_timeless_loop(const CoreNet& net, const std::set<TransitionId>& loop) {
    std::vector<std::string> names;
    for (const TransitionId t : loop) names.push_back(quote(net.transitions[t].name));
    throw Error(net.transitions[*loop.begin()].position, listed(names) + " can fire for ever while no time passes",
                "Give a transition of the loop a delay, or the loop a way out");
}

StateClasses classes_of(const Ctmc& chain) {
    const Marks boundary = boundary_of(chain);
    StateClasses classes{.of = std::vector(chain.size(), StateClasses::transient)};
    const std::vector<StateId> roots = roots_of_closed_classes(chain.matrix, boundary);
    if (roots == std::vector<StateId>{0} && std::ranges::count(boundary, true) == 0 &&
        std::ranges::count(chain.kinds, StateKind::vanishing) < chain.size()) {
        std::ranges::fill(classes.of, 0);
        std::vector<StateId>& all = classes.closed.emplace_back(chain.size());
        std::iota(all.begin(), all.end(), 0);
        return classes;
    }
    for (StateId state = 0; state < chain.size(); ++state) {
        if (boundary[state]) classes.of[state] = StateClasses::boundary;
    }
    for (const StateId root : roots) add_class(chain, root, classes);
    return classes;
}

}  // namespace pnsim::markov
