#include "pnsim/analysis/reach.hpp"

#include <gtest/gtest.h>

#include "net/semantics/compiled_net.hpp"
#include "pnsim/analysis/invariants.hpp"
#include "pnsim/report/markings.hpp"
#include "statespace/explicit/explorer.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

/// Rings that have nothing to do with each other.
Sketch rings(int count, int places, int tokens) {
    Sketch net;
    for (int ring = 0; ring < count; ++ring) {
        const auto place = [&](int i) { return "p" + std::to_string(ring) + "_" + std::to_string(i % places); };
        net.place(place(0), tokens);
        for (int i = 0; i < places; ++i) net.transition("t" + place(i), place(i), place(i + 1));
    }
    return net;
}

TEST(Reach, CountsWhatCombinatoricsSays) {
    const Reachability spread = reach(rings(1, 4, 60));
    EXPECT_EQ(spread.states, 63U * 62 * 61 / 6);
    EXPECT_EQ(spread.edges, 4U * 62 * 61 * 60 / 6);
    EXPECT_EQ(spread.verdicts->live.holds, true);
    EXPECT_EQ(reach(rings(5, 7, 1)).states, 7U * 7 * 7 * 7 * 7);
    EXPECT_EQ(reach(rings(1, 1500, 1)).states, 1500U);          // more places than one field tells apart
    EXPECT_EQ(reach(rings(1, 100, 2)).states, 101U * 100 / 2);  // many words, each of which widens
    EXPECT_EQ(reach(rings(1, 2, 100'000)).states, 100'001U);    // too wide for a table, and deep
}

TEST(Reach, NumbersStatesAndStopsAlikeOnAnyThreads) {
    const net::CompiledNet net = net::compile(rings(2, 4, 10));
    statespace::Explorer one(net, statespace::Keep::targets, {.most_states = 60'000, .threads = 1});
    statespace::Explorer three(net, statespace::Keep::targets, {.most_states = 60'000, .threads = 3});
    ASSERT_EQ(one.run(), Cutoff::states);
    ASSERT_EQ(three.run(), Cutoff::states);
    ASSERT_EQ(one.states(), 60'000U);
    ASSERT_EQ(one.expanded(), three.expanded());
    net::Marking from;
    net::Marking fired;
    net::Marking target;
    statespace::Successors scratch;
    for (statespace::StateId state = 0; state < one.expanded(); ++state) {
        ASSERT_TRUE(std::ranges::equal(one.targets(state), three.targets(state)));
        three.read(state, from);
        three.read(three.targets(state).back(), target);
        net::MarkingRule(net, from).fire(three.firable(state, scratch).back(), fired);
        ASSERT_EQ(fired, target);
    }
}

TEST(Reach, StopsAtTheMemoryLimitOrWhenAsked) {
    constexpr SearchMethod listing = SearchMethod::explicit_search;
    const Reachability cramped = reach(rings(3, 4, 30), {.limits = {.most_bytes = 2'000'000}, .method = listing});
    EXPECT_EQ(cramped.cutoff, Cutoff::memory);
    EXPECT_EQ(cramped.verdicts->reversible.holds, std::nullopt);
    EXPECT_EQ(cramped.verdicts->live.holds, true);  // a marked graph with a token on each circuit
    std::stop_source stop;
    const auto press = [&](std::uint64_t /*states*/) { stop.request_stop(); };
    EXPECT_EQ(
        reach(rings(3, 4, 30), {.limits = {.stop = stop.get_token(), .progress = press}, .method = listing}).cutoff,
        Cutoff::interrupted);
}

TEST(Reach, ACoveringMarkingAloneProvesNothing) {
    const std::vector<Sketch> nets{
        Sketch().transition("add", "!p*700", "p"),
        Sketch().transition("add", "", "p", {{"guard", "#p < 700"}}),
        Sketch().transition("add", "", "p", {{"delay", "exponential(rate=700 - #p)"}}),
        Sketch().transition("add", "", "p", {{"delay", "1"}}).transition("clear", "p*700", ""),
        Sketch().transition("add", "", "p").transition("clear", "p*700", "", {{"priority", "2"}}),
        Sketch().transition("add", "", "p*min(1,700-#p)")};
    for (const Sketch& net : nets) EXPECT_EQ(reach(net).bounds.front(), 700);
}

TEST(Reach, ProvesPumpsPastGuardsAndImmediateTransitions) {
    const Reachability cycle = reach(service_cycle(0.5), {.states_to_draw = 50});
    EXPECT_EQ(cycle.bounded, false);
    EXPECT_EQ(std::ranges::count(cycle.bounds, omega), 1);
    EXPECT_EQ(cycle.graph.states.size(), 5U);
    EXPECT_EQ(reach(Sketch().place("p", 1).transition("add", "", "p", {{"guard", "#p > 0"}})).bounded, false);
    EXPECT_EQ(reach(Sketch().transition("add", "", "p", {{"delay", "exponential(rate=1 / (1 + #p))"}})).bounded, false);
}

TEST(Reach, FindsTheSourceOfAWideNet) {
    Sketch net = Sketch().transition("arrive", "", "door").transition("leave", "door", "");
    for (int i = 0; i < 300; ++i)
        net.place("p" + std::to_string(i), 1).transition("t" + std::to_string(i), "p" + std::to_string(i), "");
    EXPECT_EQ(reach(net, {.count_only = true, .limits = {.most_states = 1000}}).bounded, false);
}

TEST(Reach, AnswersQuestionsAboutEndlessNets) {
    const Sketch net =
        Sketch().place("a", 1).transition("go", "a", "b p").transition("back", "b", "a").transition("never", "a b", "");
    const Reachability found = reach(net, {.find = Expression("#p == 40000"), .assertion = Expression("#a + #b == 1")});
    EXPECT_EQ(found.find->answer.witness->firings.size(), 79'999U);
    EXPECT_EQ(found.assertion->answer.holds, true);
    EXPECT_EQ(found.verdicts->deadlock.holds, false);
    EXPECT_THAT(*found.verdicts->dead_transitions, testing::ElementsAre(2));
    // Past the limit, a walk finds a linear condition, but no other.
    EXPECT_EQ(reach(net, {.find = Expression("#p == 500"), .limits = {.most_states = 99}}).find->answer.holds, true);
    EXPECT_EQ(reach(net, {.find = Expression("#p * #p == 250000"), .limits = {.most_states = 99}}).find->answer.holds,
              std::nullopt);
}

TEST(Reach, AHoldIsOneStepOnlyIfPlain) {
    const Sketch net = Sketch().place("a", 1).transition("t", "a", "b c", {{"delay", "1"}, {"firing", "hold"}});
    EXPECT_THAT(as_json(reach(net)), says(R"x("deadlock_trace":["t (start)","t"])x"));
    EXPECT_THAT(as_json(reach(net, {.plain = true})), says(R"("deadlock_trace":["t"])"));
}

TEST(Reach, RefusesWhatMarkingsCannotSay) {
    const auto refused = [](const Sketch& net) { return refusal([&] { std::ignore = reach(net); }); };
    const Sketch oldest_first = Sketch().place("p", 1).transition("t", "p", "", {{"priority", "2 + waited"}});
    EXPECT_EQ(reach(Sketch(oldest_first).transition("u", "p", "")).edges, 1U);
    EXPECT_THAT(refused(Sketch(oldest_first).transition("u", "p", "", {{"priority", "3"}})),
                says("'t' and 'u'", "p = 1", "waited", "whole state"));
    EXPECT_THAT(refused(Sketch().transition("t", "p", "", {{"guard", "schedule(times=[0, 1], values=[0, 1])"}})),
                says("schedule"));
    EXPECT_THAT(refused(Sketch().place("p", 1).transition("t", "", "q*#p/2")), says("0.5", "p = 1"));
    EXPECT_THAT(refused(Sketch().transition("t", "", "p*4611686018427387904")), says("overflow"));
}

TEST(Invariants, AreThoseOfMinimalSupport) {
    // Three stages of two parallel places each have 2^3 cycles, and a basis of 4.
    const Sketch net = Sketch()
                           .place("a", 1)
                           .transition("x", "a b", "c d")
                           .transition("y", "c d", "e f")
                           .transition("z", "e f", "a b");
    const Invariants found = invariants(net);
    EXPECT_EQ(found.place_semiflows.members.size(), 8U);
    EXPECT_EQ(found.place_flows.members.size(), 4U);
    EXPECT_THAT(as_table(found), says("a + c + e = 1", "b + d + f = 0", "x + y + z"));
    EXPECT_FALSE(invariants(net, {.most_work = 10}).is_complete());
    EXPECT_THAT(as_table(invariants(Sketch().transition("t", "", "p q*2"))), says("2 * p - q = 0"));
}

/// A pool that many stations share. One in three takes two of its tokens, and some also need a crane.
Sketch shared_pool(int stations) {
    Sketch net = Sketch().place("pool", 4).place("crane", 1);
    for (int i = 0; i < stations; ++i) {
        const std::string busy = "busy" + std::to_string(i);
        const std::string needs = std::string(i % 3 == 0 ? "pool*2" : "pool") + (i % 500 == 1 ? " crane" : "");
        net.transition("start" + busy, needs, busy).transition("end" + busy, busy, needs);
    }
    return net;
}

TEST(Invariants, TakeLittleWorkForAPoolThatManyShare) {
    const Invariants found = invariants(shared_pool(1000), {.most_work = 2'000'000});
    ASSERT_TRUE(found.is_complete());
    EXPECT_EQ(found.transition_semiflows.members.size(), 1000U);
    EXPECT_EQ(found.place_flows.members.size(), 2U);
    ASSERT_EQ(found.place_semiflows.members.size(), 2U);
    EXPECT_EQ(found.place_semiflows.members[0].terms.size(), 1001U);
    EXPECT_THAT(as_table(found), says("pool + 2 * busy0 + busy1 + busy2 + 2 * busy3", "crane + busy1 + busy501 = 1"));
}

TEST(Invariants, AreExactBeyond64Bits) {
    const Sketch net =
        Sketch().place("a", 3).transition("x", "a", "b*1000000000000").transition("y", "b", "c*1000000000000");
    EXPECT_THAT(as_table(invariants(net)),
                says("1000000000000000000000000 * a + 1000000000000 * b + c = 3000000000000000000000000"));
}

}  // namespace
}  // namespace pnsim::test
