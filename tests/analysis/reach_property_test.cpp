// Random nets against a plain, slow search, with every witness replayed through the simulator's token game.
#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <set>

#include "pnsim/analysis/reach.hpp"
#include "pnsim/simulation/simulation.hpp"
#include "support/plain_rules.hpp"

namespace pnsim::test {
namespace {

std::vector<int> firable(const PlainNet& net, const Marking& marking) {
    std::map<int, std::vector<int>> by_precedence;
    for (int t = 0; t < std::ssize(net.transitions); ++t) {
        const PlainTransition& transition = net.transitions[t];
        if (clocks_of(net, transition, marking) == 0 || is_frozen(transition, marking)) continue;
        if (is_closed(transition, marking)) continue;
        by_precedence[transition.timed ? 0 : transition.priority].push_back(t);
    }
    if (by_precedence.empty()) return {};
    std::vector<int> rivals = by_precedence.rbegin()->second;
    const auto is_weightless = [&](int t) {
        const PlainTransition& transition = net.transitions[t];
        const bool has_weight = transition.weighed_by == nobody || marking[transition.weighed_by] > 0;
        return !transition.timed && (transition.weight == 0 || !has_weight);
    };
    if (!std::ranges::all_of(rivals, is_weightless)) std::erase_if(rivals, is_weightless);
    return rivals;
}

struct PlainGraph {
    PlainGraph(const PlainNet& net, std::size_t most) : markings(1), depths(1) {
        for (const PlainPlace& place : net.places) markings[0].push_back(place.tokens);
        std::map<Marking, std::size_t> numbers{{markings[0], 0}};
        for (std::size_t at = 0; at < markings.size() && markings.size() <= most; ++at) {
            edges.emplace_back();
            for (const int t : firable(net, markings[at])) {
                const Marking next = after_firing(net, net.transitions[t], markings[at]);
                if (numbers.emplace(next, markings.size()).second) {
                    markings.push_back(next);
                    depths.push_back(depths[at] + 1);
                }
                edges[at].emplace(t, numbers[next]);
            }
        }
    }

    [[nodiscard]] bool is_complete() const { return edges.size() == markings.size(); }

    /// The states that can follow one, and the transitions that can.
    [[nodiscard]] std::pair<std::set<std::size_t>, std::set<int>> future_of(std::size_t state) const {
        std::set<std::size_t> seen{state};
        std::set<int> fired;
        for (std::vector<std::size_t> open{state}; !open.empty();) {
            const std::size_t at = open.back();
            open.pop_back();
            for (const auto& [t, target] : edges[at]) {
                fired.insert(t);
                if (seen.insert(target).second) open.push_back(target);
            }
        }
        return {seen, fired};
    }

    [[nodiscard]] std::size_t state_of(const Trace& trace) const {
        return std::ranges::find(markings, Marking(trace.marking.begin(), trace.marking.end())) - markings.begin();
    }

    std::vector<Marking> markings;
    std::vector<std::size_t> depths;
    std::vector<std::map<int, std::size_t>> edges;
};

/// Adds weights of 0. Only an exponential clock stops when its delay becomes infinite, so no other may have one.
void adapt_for_reach(PlainTransition& transition, unsigned seed) {
    if (!transition.law.starts_with("exponential")) transition.opened_by = nobody;
    if (seed % 2 == 0 && transition.weight == 1) transition.weight = 0;
    if (seed % 4 < 2 && transition.weight == 2) transition.weighed_by = 0;
}

PlainNet racing_net(unsigned seed) {
    PlainNet net = random_net(seed % 3 == 0 ? Family::markovian : Family::any, seed);
    for (PlainTransition& transition : net.transitions) {
        transition.holds = transition.less_waited = false;
        transition.tenths = std::max(1, transition.tenths);
        adapt_for_reach(transition, seed);
    }
    return net;
}

Simulation replayed(const Net& net, const Reachability& found, const Trace& trace) {
    Simulation game(net);
    for (const std::uint32_t t : trace.firings) game.fire(found.transitions[t]);
    EXPECT_TRUE(std::ranges::equal(game.marking(), std::span(trace.marking).first(net.places.size())));
    return game;
}

void expect_same_verdicts(const PlainNet& net, const PlainGraph& graph, const Reachability& found) {
    const Reachability::Verdicts& verdicts = *found.verdicts;
    std::size_t edges = 0;
    std::optional<std::size_t> deadlock_depth;
    std::vector<std::optional<Tokens>> bounds(net.places.size(), 0);
    std::set<int> totals;
    bool live = true;
    bool reversible = true;
    for (std::size_t state = 0; state < graph.markings.size(); ++state) {
        const Marking& marking = graph.markings[state];
        edges += graph.edges[state].size();
        if (graph.edges[state].empty() && !deadlock_depth) deadlock_depth = graph.depths[state];
        for (std::size_t p = 0; p < bounds.size(); ++p) bounds[p] = std::max<Tokens>(*bounds[p], marking[p]);
        totals.insert(std::accumulate(marking.begin(), marking.end(), 0));
        const auto [states, fired] = graph.future_of(state);
        live = live && fired.size() == net.transitions.size();
        reversible = reversible && states.contains(0);
    }
    EXPECT_EQ(found.states, graph.markings.size());
    EXPECT_EQ(found.edges, edges);
    EXPECT_EQ(found.bounded, true);
    EXPECT_EQ(found.bounds, bounds);
    EXPECT_EQ(found.max_per_marking, *totals.rbegin());
    EXPECT_EQ(verdicts.safe.holds, std::ranges::max(bounds) <= 1);
    EXPECT_EQ(verdicts.conservative.holds, totals.size() == 1);
    EXPECT_EQ(verdicts.dead_transitions->size(), net.transitions.size() - graph.future_of(0).second.size());
    ASSERT_EQ(verdicts.deadlock.holds, deadlock_depth.has_value());
    ASSERT_EQ(verdicts.live.holds, live);
    ASSERT_EQ(verdicts.reversible.holds, reversible);
    EXPECT_TRUE(!deadlock_depth || verdicts.deadlock.witness->firings.size() == deadlock_depth);
    EXPECT_TRUE(live ||
                !graph.future_of(graph.state_of(*verdicts.live.witness)).second.contains(*verdicts.lost_transition));
    EXPECT_TRUE(reversible || !graph.future_of(graph.state_of(*verdicts.reversible.witness)).first.contains(0));
}

TEST(ReachProperty, AgreesWithAPlainSearch) {
    int compared = 0;
    for (unsigned seed = 0; seed < 1500 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const PlainNet net = racing_net(seed);
        const PlainGraph graph(net, 120);
        if (!graph.is_complete()) continue;
        expect_same_verdicts(net, graph, reach(net.sketch(), {.untimed = true}));
        ++compared;
    }
    EXPECT_GT(compared, 800);
}

TEST(ReachProperty, ALimitLeavesVerdictsOpenButNeverWrong) {
    for (unsigned seed = 0; seed < 900; seed += 3) {
        const Sketch net = racing_net(seed).sketch();
        const Reachability whole = reach(net);
        const Reachability part = reach(net, {.limits = {.most_states = whole.states / 2}});
        ASSERT_EQ(part.is_complete(), whole.states == 1) << seed;
        using Verdicts = Reachability::Verdicts;
        for (const auto verdict : {&Verdicts::safe, &Verdicts::conservative, &Verdicts::deadlock, &Verdicts::quasi_live,
                                   &Verdicts::live, &Verdicts::reversible}) {
            const std::optional<bool> holds = (*part.verdicts.*verdict).holds;
            EXPECT_TRUE(!holds || holds == (*whole.verdicts.*verdict).holds) << seed;
        }
    }
}

TEST(ReachProperty, WitnessesReplayAndPumpsRepeat) {
    int pumps = 0;
    for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        PlainNet drawn = random_net(Family::any, seed);
        for (PlainTransition& transition : drawn.transitions) {
            if (transition.slowed_by != nobody || !transition.law.empty()) transition.tenths += 1;
            adapt_for_reach(transition, seed);
            // Several pieces of work with weights of their own would make the marking less than the whole state.
            const auto varies = [](const PlainArc& arc) {
                return arc.kind == ArcKind::output && arc.follows != nobody;
            };
            if (transition.holds && std::ranges::any_of(transition.arcs, varies)) transition.servers = 1;
        }
        const Sketch net = drawn.sketch();
        const Reachability found = reach(net, {.limits = {.most_states = 300}, .untimed = true});
        const Reachability::Verdicts& verdicts = *found.verdicts;
        for (const Verdict* verdict : {&verdicts.safe, &verdicts.conservative, &verdicts.live, &verdicts.reversible}) {
            if (verdict->witness) replayed(net, found, *verdict->witness);
        }
        EXPECT_TRUE(!verdicts.deadlock.witness || replayed(net, found, *verdicts.deadlock.witness).moves().empty());
        if (!found.pump) continue;
        ++pumps;
        constexpr int rounds = 30;
        Simulation game = replayed(net, found, found.pump->prefix);
        for (int round = 0; round < rounds; ++round) {
            for (const std::uint32_t t : found.pump->loop) game.fire(found.transitions[t]);
        }
        for (const std::uint32_t p : found.pump->grow) {
            EXPECT_TRUE(p >= net.net.places.size() || game.tokens(PlaceIndex{p}) >= rounds);
        }
    }
    EXPECT_GT(pumps, 50);
}

TEST(ReachProperty, TheBoundsOfAnUnboundedNetHold) {
    int pumps = 0;
    int finite_bounds = 0;
    int infinite_bounds = 0;
    for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
        const PlainNet net = racing_net(seed);
        const Reachability found = reach(net.sketch(), {.limits = {.most_states = 40}, .untimed = true});
        if (!found.pump) continue;
        ++pumps;
        const PlainGraph graph(net, 1000);
        EXPECT_FALSE(graph.is_complete()) << seed;
        for (std::size_t p = 0; p < net.places.size(); ++p) {
            int most = 0;
            for (const Marking& marking : graph.markings) most = std::max(most, marking[p]);
            if (!found.bounds[p]) continue;
            EXPECT_TRUE(found.bounds[p] == omega ? most > 3 : most == found.bounds[p]) << seed << " p" << p;
            ++(found.bounds[p] == omega ? infinite_bounds : finite_bounds);
        }
    }
    EXPECT_GT(pumps, 50);
    EXPECT_GT(finite_bounds, 50);
    EXPECT_GT(infinite_bounds, 50);
}

}  // namespace
}  // namespace pnsim::test
