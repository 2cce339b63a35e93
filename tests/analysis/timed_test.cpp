// Small nets in time, whose answers can be worked out by hand.
#include <gmock/gmock.h>

#include "pnsim/analysis/reach.hpp"
#include "pnsim/formats/load.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::ElementsAre;

Reachability finding(const std::string& text, const std::string& condition, SearchLimits limits = {}) {
    return reach(read_net(text, "f.pn"), {.find = Expression(condition), .limits = std::move(limits)});
}

/// Whether the second of two transitions can take the token.
std::optional<bool> can_win(const std::string& rival, const std::string& own) {
    const std::string net = "place p = 1, lost, won\na: p -> lost delay " + rival + "\nb: p -> won delay " + own;
    return finding(net, "#won == 1").find->answer.holds;
}

TEST(StateClasses, ADelayStandsForItsSupport) {
    EXPECT_EQ(can_win("uniform(min=1, max=2)", "uniform(min=5, max=6)"), false);
    EXPECT_EQ(can_win("uniform(min=1, max=2)", "triangular(min=2, mode=3, max=4)"), true);
    EXPECT_EQ(can_win("uniform(min=1, below=2)", "2"), false);
    EXPECT_EQ(can_win("2", "uniform(above=2, max=3)"), false);
    EXPECT_EQ(can_win("2", "pareto(shape=2, scale=3)"), false);
    EXPECT_EQ(can_win("2", "normal(mean=100, sd=1)"), true);
    EXPECT_EQ(can_win("2", "normal(mean=100, sd=0)"), false);
    EXPECT_EQ(can_win("2", "discrete(values=[1, 3], weights=[0, 1])"), false);
    EXPECT_EQ(can_win("2", "density(f=x - 3, min=3, max=4)"), false);
    EXPECT_EQ(can_win("2", "inverse(f=1 + sqrt(u))"), true);
    EXPECT_EQ(can_win("2", "inverse(f=3 - log(1 - u))"), false);
    EXPECT_EQ(can_win("2", "trace(values=[3, 1])"), false);
    EXPECT_EQ(can_win("2", "2.5 + exponential(mean=1)"), false);
    EXPECT_EQ(can_win("2", "uniform(min=1, max=2) + 2 * beta(a=2, b=3, min=0.5, max=1)"), true);
    EXPECT_EQ(can_win("normal(mean=1, sd=1, max=2)", "pert(min=3, mode=4, max=5)"), false);
    EXPECT_EQ(can_win("2", "3 + poisson(mean=1)"), std::nullopt);
    EXPECT_EQ(can_win("2", "3, speed 1.5"), true);
    EXPECT_EQ(can_win("2", "3, speed 1.4"), false);
    EXPECT_EQ(can_win("1e-9", "1e8"), false);
    EXPECT_EQ(can_win("sqrt(2)", "sqrt(3)"), false);
}

TEST(StateClasses, ATieGoesByPriorityAndThenByWeight) {
    EXPECT_EQ(can_win("1/3 + 1/7", "10/21"), true);
    EXPECT_EQ(can_win("2, priority 2", "2"), false);
    EXPECT_EQ(can_win("2", "2, weight 0"), false);
    EXPECT_EQ(can_win("2, weight 0", "2, weight 0"), true);
    EXPECT_EQ(can_win("0, priority 2", "exponential(rate=1)"), false);
    EXPECT_EQ(can_win("2, priority waited", "2"), std::nullopt);
}

TEST(StateClasses, NothingFiresInAGapOfTheSupport) {
    const std::string window =
        "place p = 1, early = 1, hit, missed, closed\nopens: early -> open delay 2\ncloses: open -> closed delay 1\n"
        "hits: q, read open -> hit\nmisses: q, inhibitor open -> missed\nfires: p -> q delay ";
    EXPECT_EQ(finding(window + "discrete(values=[1, 4], weights=[1, 1])", "#hit == 1").find->answer.holds, false);
    EXPECT_EQ(finding(window + "histogram(edges=[0, 1, 4, 5], weights=[1, 0, 1])", "#hit == 1").find->answer.holds,
              false);
    EXPECT_THAT(finding(window + "empirical(values=[1, 2.5, 4])", "#hit == 1").find->answer.witness->times,
                ElementsAre(2, 2.5, 2.5));
    const Reachability stepped = finding(window + "inverse(f=if(u < 0.5, 1, 4))", "#hit == 1");
    EXPECT_EQ(stepped.find->answer.holds, std::nullopt);
    EXPECT_EQ(stepped.cutoff, Cutoff::timing);
}

TEST(StateClasses, AWitnessWaitsWhereALaterFiringNeedsIt) {
    const Reachability found = finding(
        "place a = 1, c = 1, d, e\nfirst: a -> b delay uniform(min=0, max=10)\nsecond: b -> d delay 1\n"
        "bell: c -> e delay 7",
        "#d == 0 and #b == 1 and #e == 1");
    EXPECT_THAT(found.find->answer.witness->times, ElementsAre(6, 7));
    EXPECT_THAT(
        finding("place p = 1, q\nt: p -> q delay uniform(above=1, below=2)", "#q == 1").find->answer.witness->times,
        ElementsAre(1.5));
}

const std::string paused_job =
    "place job = 1, up = 1, fault = 1, done, late\npause: up, fault -> down delay 2\ngo_on: down -> up delay 2\n"
    "deadline: job -> late delay 6\n";

TEST(StateClasses, KeptClocksAndSpeedsAreExactWithFixedDelays) {
    const auto done_at = [](const std::string& work) {
        const Reachability found = finding(paused_job + work, "#done == 1");
        EXPECT_TRUE(found.is_complete());
        return found.find->answer.witness ? found.find->answer.witness->times.back() : -1;
    };
    EXPECT_EQ(done_at("work: job, read up -> done delay 3, memory resume"), 5);
    EXPECT_EQ(done_at("work: job, read up -> done delay 3, memory repeat"), -1);
    EXPECT_EQ(done_at("work: job -> done delay 3, speed #up"), 5);
    EXPECT_EQ(done_at("work: job -> done delay 3.5, speed if(#up > 0, 1, 1/3)"), 29.0 / 6);
}

TEST(StateClasses, AKeptClockGoesWithItsToken) {
    const std::string net =
        "place job = 1, once = 1, done\nborrow: job, once -> away delay 2\nback: away -> job delay 1\n"
        "work: job -> done delay 3, memory resume";
    EXPECT_EQ(finding(net, "#done == 1").find->answer.witness->times.back(), 6);
    EXPECT_EQ(finding(net + ", clock enabling", "#done == 1").find->answer.witness->times.back(), 4);
}

TEST(StateClasses, WhatIsOutOfReachIsUnknownUnlessTheUntimedNetProvesIt) {
    const std::string net = paused_job + "work: job, read up -> done delay uniform(min=2.5, max=3.5), memory resume";
    const Reachability found =
        reach(read_net(net, "f.pn"), {.find = Expression("#late == 1"),
                                      .assertion = Expression("#done + #late <= 1"),
                                      .formulas = {"AF #job == 0", "EF #done == 1", "EG #done == 0"}});
    EXPECT_EQ(found.cutoff, Cutoff::timing);
    EXPECT_EQ(found.find->answer.holds, std::nullopt);
    EXPECT_EQ(found.assertion->answer.holds, true);
    EXPECT_EQ(found.bounded, true);
    EXPECT_EQ(found.formulas[0].answer.holds, true);
    EXPECT_EQ(found.formulas[1].answer.witness->times.back(), 4.5);
    EXPECT_EQ(found.formulas[2].answer.holds, std::nullopt);
    EXPECT_EQ(can_win("2", "max(1, 5 - waited)"), std::nullopt);
    EXPECT_EQ(can_win("2", "unknown(\"left open\")"), std::nullopt);
}

TEST(StateClasses, CustomersThatDifferGetNoWitnessThatNeedsTime) {
    const Reachability found = finding(
        "class red, blue\nplace p = [1, 1], early, late\nflow jobs = p, early, late\n"
        "fast: p -> early delay 1, servers inf\nslow: p -> late delay 2, servers inf",
        "#late == 1");
    EXPECT_EQ(found.find->answer.holds, std::nullopt);
    EXPECT_EQ(found.bounded, true);
}

TEST(StateClasses, ARunCanEndWhereTheUntimedNetGoesOn) {
    const std::string net = "place p\nt: -> p delay trace(values=[1, 1, 1, 1, 1, 1])";
    EXPECT_EQ(finding(net, "#p > 6").verdicts->deadlock.holds, true);
    EXPECT_EQ(finding(net, "#p > 6", {.most_states = 3}).verdicts->deadlock.holds, std::nullopt);
}

TEST(StateClasses, ANetIsUnboundedOnlyByAPumpThatRepeatsInTime) {
    const auto queue = [](const std::string& arrivals, const std::string& service) {
        return finding("place q\narrive: -> q delay " + arrivals + "\nserve: q -> delay " + service, "#q == 3");
    };
    EXPECT_EQ(queue("uniform(min=3, max=5)", "uniform(min=1, max=3)").bounds[0], 2);
    EXPECT_EQ(queue("1", "40, servers 41").bounds[0], 41);
    EXPECT_EQ(queue("1", "if(#q < 30, 2, 0.5)").bounded, true);
    for (const char* service : {"2", "2, servers 3", "2, servers inf", "2, firing hold, servers 2"})
        EXPECT_EQ(queue("exponential(rate=1)", service).cutoff, Cutoff::unbounded) << service;
    EXPECT_EQ(queue("1", "exponential(rate=5)").bounds[0], omega);
    EXPECT_EQ(queue("2", "3").bounded, false);
}

TEST(StateClasses, BranchingIsLeftOpenBesideTheUntimedAnswer) {
    const Net net = read_net(
        "place a = 1\nthere: a -> b delay uniform(min=1, max=2)\nback: b -> a delay 1\nstay: a -> a delay "
        "uniform(min=0, max=3)",
        "f.pn");
    const Reachability found = reach(net);
    EXPECT_TRUE(found.is_complete());
    EXPECT_EQ(found.verdicts->live.holds, std::nullopt);
    ASSERT_TRUE(found.untimed);
    EXPECT_EQ(found.untimed->verdicts->live.holds, true);
    EXPECT_FALSE(reach(net, {.untimed = true}).in_time);
}

TEST(StateClasses, EverySearchHasItsLimit) {
    EXPECT_EQ(finding("place p = 1e9, q\nt: p -> q delay 1, servers inf", "#q == 1", {.most_states = 99}).cutoff,
              Cutoff::timing);
    const std::string drifting =
        "place a = 1, b = 1\ns: a -> a delay 1\nt: b -> b delay 1.0001\nplace never\nu: a -> never delay 2, clock "
        "intermediate";
    EXPECT_EQ(finding(drifting, "#never == 1", {.most_states = 500}).cutoff, Cutoff::states);
    EXPECT_EQ(finding(drifting, "#never == 1", {.most_bytes = 100'000}).find->answer.holds, std::nullopt);
    EXPECT_EQ(finding(drifting, "#never == 1").find->answer.holds, false);
}

TEST(StateClasses, AnyTokenMayGoFromAPlaceWithARandomOrder) {
    const auto can_be_lost = [](const std::string& order) {
        return finding("place q = 2 order " + order +
                           "\nplace lost, once = 1\nserve: q, once -> delay 2\n"
                           "give_up: q -> lost delay 3\nplace bell = 1, rang\nring: bell -> rang delay 4",
                       "#lost == 1 and #rang == 0")
            .find->answer.holds;
    };
    EXPECT_EQ(can_be_lost("fifo"), false);
    EXPECT_EQ(can_be_lost("random"), true);
}

}  // namespace
}  // namespace pnsim::test
