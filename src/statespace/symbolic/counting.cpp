// Each count is a sum over the paths of the diagram, which is worked out once for each node, from the bottom up.
#include "statespace/symbolic/counting.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <deque>

namespace pnsim::statespace::symbolic {
namespace {

using Natural = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

/// Whether a tuple counts once, or as often as the tokens of its sums can be spread over their places.
enum class Spread : bool { ignored, counted };

class PathCounter {
public:
    PathCounter(Diagrams& diagrams, Spread spread)
        : diagrams_(diagrams),
          forest_(diagrams.forest()),
          spread_(spread),
          claim_(forest_.budget()),
          ticket_(forest_.new_ticket()) {}

    // NOLINTBEGIN(misc-no-recursion): one call for each level; see Forest::with_deep_stack.
    const Natural& markings(Level level, Node node) {
        if (node <= terminal) return counts_[node];
        const Call call(Operation::passing, node, none, ticket_);
        if (const std::uint32_t known = forest_.recall(call); known != Forest::unknown) return counts_[known];
        Natural sum;
        for (const Edge edge : forest_.edges(node)) add(sum, level, edge.value, 0, markings(level - 1, edge.child));
        return keep(call, std::move(sum));
    }

    /// The pairs of a marking and an event that can fire in it.
    const Natural& firings(Level level, Node node) {
        if (level == 0) return counts_[0];
        const Call call(Operation::passing, node, none - 1, ticket_);
        if (const std::uint32_t known = forest_.recall(call); known != Forest::unknown) return counts_[known];
        Natural sum;
        for (const Edge edge : forest_.edges(node)) {
            add(sum, level, edge.value, 0, firings(level - 1, edge.child));
            for (const Relation relation : diagrams_.firings().starting_at[level])
                add_firings(sum, level, edge, relation);
        }
        return keep(call, std::move(sum));
    }

private:
    void add_firings(Natural& sum, Level level, Edge edge, Relation relation) {
        Relations& relations = diagrams_.relations();
        relations.for_each_move(relation, level, edge.value, [&](Move move) {
            if (relations.level(move.next) > 0)
                return add(sum, level, edge.value, move.step, firings(level - 1, edge.child, move.next));
            const Natural& below = markings(level - 1, edge.child);
            for (std::size_t i = 0; i < relations.events(move.next); ++i) add(sum, level, edge.value, move.step, below);
        });
    }

    const Natural& firings(Level level, Node node, Relation relation) {
        const Call call(Operation::passing, node, relation, ticket_);
        if (const std::uint32_t known = forest_.recall(call); known != Forest::unknown) return counts_[known];
        Natural sum;
        for (const Edge edge : forest_.edges(node)) add_firings(sum, level, edge, relation);
        return keep(call, std::move(sum));
    }
    // NOLINTEND(misc-no-recursion)

    const Natural& keep(const Call& call, Natural count) {
        if (count.is_zero()) return counts_[forest_.remember(call, 0)];
        if (counts_.size() == Forest::unknown) throw Stopped(Cutoff::memory);
        claim_.take(sizeof(Natural) + count.backend().size() * sizeof(std::uint64_t));
        counts_.push_back(std::move(count));
        return counts_[forest_.remember(call, static_cast<std::uint32_t>(counts_.size() - 1))];
    }

    void add(Natural& sum, Level level, Value value, StepId step, const Natural& below) {
        forest_.budget().spend(1);
        if (below.is_zero()) return;
        if (spread_ == Spread::ignored || !diagrams_.relations().has_sums(level)) {
            sum += below;
            return;
        }
        multiply(product_, ways(level, value, step), below);
        sum += product_;
    }

    /// In how many ways the tokens of the sums can lie in their places, once those that the step needs are put down.
    const Natural& ways(Level level, Value value, StepId step) {
        // The steps are numbered across all levels, but for step 0.
        std::vector<Natural>& known = ways_[step == 0 ? -std::int64_t{level} : step];
        if (known.size() <= value) {
            claim_.take((value + 1 - known.size()) * 2 * sizeof(Natural));
            known.resize(value + 1);
        }
        Natural& product = known[value];
        if (!product.is_zero()) return product;
        product = 1;
        const std::span<const Touch> touches = diagrams_.relations().touches(step);
        for (const auto& [place, tokens] : diagrams_.levels().state(level, value)) {
            const auto touch = std::ranges::find(touches, place, &Touch::place);
            const Natural spare = tokens - (touch == touches.end() ? 0 : touch->low);
            for (std::uint32_t k = 1; k < diagrams_.encoding().members[place]; ++k) product = product * (spare + k) / k;
        }
        return product;
    }

    Diagrams& diagrams_;
    Forest& forest_;
    Spread spread_;
    MemoryClaim claim_;
    std::uint32_t ticket_;
    std::deque<Natural> counts_{Natural(0), Natural(1)};
    std::unordered_map<std::int64_t, std::vector<Natural>> ways_;
    Natural product_;
};

template <class Chosen>
Node where_none_fires(Reached& reached, const Chosen& is_chosen) {
    std::vector<Event> events;
    std::ranges::copy_if(reached.diagrams.encoding().events, std::back_inserter(events), is_chosen);
    return reached.diagrams.disabled(reached.markings, reached.diagrams.relations().rule_of(events));
}

}  // namespace

Node dead_markings(Reached& reached) { return where_none_fires(reached, &Event::shows_liveliness); }

Reachability::Digits count_all(Reached& reached, Node deadlocks) {
    Diagrams& diagrams = reached.diagrams;
    const Level top = diagrams.top();
    const std::vector<net::Transition>& transitions = diagrams.encoding().net->transitions;
    PathCounter counter(diagrams, Spread::counted);
    PathCounter tuples(diagrams, Spread::ignored);
    const Natural states = counter.markings(top, reached.markings);
    const auto is_immediate = [&](const Event& event) {
        return event.shows_liveliness && !transitions[event.transition].is_timed();
    };
    // Places are merged only if all transitions are timed or none is. In the second case only dead markings are
    // tangible.
    const Natural tangible = std::ranges::all_of(transitions, &net::Transition::is_timed)
                                 ? states
                                 : tuples.markings(top, where_none_fires(reached, is_immediate));
    return {states.str(), counter.firings(top, reached.markings).str(), tuples.markings(top, deadlocks).str(),
            tangible.str(), Natural(states - tangible).str()};
}

Marking most_tokens(Reached& reached) {
    Diagrams& diagrams = reached.diagrams;
    Marking most = diagrams.encoding().initial;
    const std::vector<std::vector<Node>> layers = diagrams.forest().layers(diagrams.top(), reached.markings);
    for (Level level = 1; level <= diagrams.top(); ++level) {
        std::vector<bool> occurs(diagrams.levels().values(level));
        for (const Node node : layers[level]) {
            for (const Edge edge : diagrams.forest().edges(node)) occurs[edge.value] = true;
        }
        for (Value value = 0; value < occurs.size(); ++value) {
            if (!occurs[value]) continue;
            for (const auto& [place, tokens] : diagrams.levels().state(level, value))
                most[place] = std::max(most[place], tokens);
        }
    }
    for (PlaceId p = 0; p < most.size(); ++p) {
        if (const PlaceId variable = diagrams.encoding().variable_of[p]; variable != none) most[p] = most[variable];
    }
    return most;
}

ExtremeSum extreme_sum(Diagrams& diagrams, Node set, std::span<const PlaceId> places, End end) {
    struct Best {
        __int128_t sum = 0;
        Edge edge;
    };
    Forest& forest = diagrams.forest();
    const Encoding& encoding = diagrams.encoding();
    std::vector<int> times(encoding.initial.size());
    std::vector<Best> best(1);
    for (const PlaceId p : places) {
        ++times[p];
        if (encoding.variable_of[p] == none) best[0].sum += encoding.initial[p];
    }
    const std::vector<std::vector<Node>> layers = forest.layers(diagrams.top(), set);
    MemoryClaim claim(forest.budget());
    claim.take(forest.nodes() * sizeof(std::uint32_t));
    PagedArray<std::uint32_t> index(forest.nodes());
    for (Level level = 1; level <= diagrams.top(); ++level) {
        std::vector<__int128_t> own(diagrams.levels().values(level));
        for (Value value = 0; value < own.size(); ++value) {
            for (const auto& [place, tokens] : diagrams.levels().state(level, value))
                own[value] += __int128_t{times[place]} * tokens;
        }
        claim.take(2 * layers[level].size() * sizeof(Best));
        for (const Node node : layers[level]) {
            Best found;
            for (const Edge edge : forest.edges(node)) {
                const __int128_t sum = own[edge.value] + best[index[forest.number(edge.child)]].sum;
                if (found.edge.child == empty_set || (end == End::least ? sum < found.sum : sum > found.sum))
                    found = {sum, edge};
            }
            index[forest.number(node)] = static_cast<std::uint32_t>(best.size());
            best.push_back(found);
        }
    }
    std::vector<Value> values;
    for (Node node = set; node != terminal;) {
        const Edge edge = best[index[forest.number(node)]].edge;
        values.push_back(edge.value);
        node = edge.child;
    }
    Node marking = terminal;
    for (; !values.empty(); values.pop_back()) marking = forest.make(std::array{Edge{values.back(), marking}});
    return {best.back().sum, marking};
}

}  // namespace pnsim::statespace::symbolic
