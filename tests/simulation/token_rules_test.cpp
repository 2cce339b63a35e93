// What holds remember, whose wait `waited` is, and when a clock starts anew; worked out by hand or in closed form.
#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/simulation/simulation.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Net net_from(const std::string& source) { return read_net(source, "f.pn"); }

/// The tokens in the place after each firing of the transition.
std::vector<Tokens> after_each(const Net& net, const std::string& transition, const std::string& place) {
    Simulation game(net);
    std::vector<Tokens> counts;
    while (const auto firing = game.step()) {
        if (firing->transition == game.transition(transition)) counts.push_back(game.tokens(game.place(place)));
    }
    return counts;
}

TEST(Holds, PutWhatTheirWeightsSaidAtTheStart) {
    const auto ferry = [](const std::string& settings) {
        return net_from(
            "place quay = 8, landed\nparam load = min(#quay, 6)\n"
            "cross: quay * load -> landed * load  guard #quay > 0, firing hold, " +
            settings);
    };
    EXPECT_THAT(after_each(ferry("delay 10"), "cross", "landed"), ElementsAre(6, 8));
    EXPECT_THAT(after_each(ferry("delay 10, servers 2"), "cross", "landed"), ElementsAre(6, 8));
    EXPECT_THAT(after_each(ferry("delay 1 + #quay, servers 2"), "cross", "landed"), ElementsAre(2, 8));
}

TEST(Holds, RememberHugeWeightsSchedulesAndWaits) {
    const auto put = [](const std::string& weight) {
        return after_each(net_from("place a = 1, b, out\nlate: a -> in  delay 2\ngo: !b -> b  delay 5\n"
                                   "t: in, read b -> out * " +
                                   weight + "  delay 10, firing hold, servers 2"),
                          "t", "out");
    };
    EXPECT_THAT(put("(1e15 * #in)"), ElementsAre(1'000'000'000'000'000));
    EXPECT_THAT(put("schedule(times=[0, 8], values=[4, 9])"), ElementsAre(4));
    EXPECT_THAT(put("waited"), ElementsAre(3));
}

TEST(Holds, WithOneServerHaveAMarkovChain) {
    const auto ferry = [](const std::string& servers) {
        return net_from(
            "place quay capacity 4\narrive: -> quay  delay exponential(rate=1)\n"
            "cross: quay * #quay -> landed * #quay  guard #quay > 0, delay exponential(rate=1), firing hold, servers " +
            servers + "\nplace landed capacity 6\nleave: landed ->  delay exponential(rate=2)");
    };
    const Results exact = solve(ferry("1"));
    EXPECT_NEAR(exact.transition("leave").throughput.value, exact.transition("arrive").throughput.value, 1e-9);
    EXPECT_TRUE(estimates(run(ferry("1")).transition("leave").throughput, exact.transition("leave").throughput.value));
    EXPECT_THAT(refusal([&] { std::ignore = solve(ferry("2")); }), says("'cross'", "several", "whole state"));
    EXPECT_THAT(refusal([&] { std::ignore = reach(ferry("2")); }), says("'cross'", "several", "whole state"));
}

/// The parcel comes at 4, and the van has stood there since 0.
Net van(const std::string& wait, const std::string& more = "") {
    return net_from("place van = 1, sender = 1\narrive: sender -> parcels  delay 4\n" + more +
                    "\nleave: parcels, van -> road  delay max(0, 10 - " + wait + ")\nback: road -> van  delay 1");
}

TEST(Waited, IsOfTheCustomersOrOfTheNamedPlace) {
    EXPECT_THAT(firing_times(van("waited"))["leave"], ElementsAre(14));
    EXPECT_THAT(firing_times(van("waited", "flow post = parcels"))["leave"], ElementsAre(14));
    EXPECT_THAT(firing_times(van("waited(van)"))["leave"], ElementsAre(10));
    EXPECT_THAT(firing_times(van("waited(van) + waited(parcels)", "leave: firing hold"))["leave"], ElementsAre(10));
    EXPECT_THAT(firing_times(van("waited", "leave: firing hold"))["leave"], ElementsAre(14));
}

TEST(Waited, IsRefusedWhereItIsUnclear) {
    const std::string match = "in_a: -> a  delay 1\nin_b: -> b  delay 2\nmatch: a, b ->  priority waited\n";
    EXPECT_THAT(refusal(net_from(match)), says("unclear", "'a' and 'b'", "waited(a)"));
    EXPECT_THAT(firing_times(net_from(match + "flow both = a, b"), 5)["match"], ElementsAre(2, 4));
    EXPECT_THAT(refusal(van("waited", "flow post = parcels\nflow vans = van, road")), says("unclear"));
    EXPECT_THAT(refusal(van("waited(road)")), says("'leave' takes no tokens from 'road'"));
    EXPECT_THAT(refusal(van("waited(#van)")), says("without #"));
}

TEST(InfiniteDelays, AreDrawnAgainWhenTheirFormulaChanges) {
    for (const char* delay : {"M", "uniform(min=M, max=M)", "normal(mean=M, sd=0)", "erlang(k=1e12, mean=M)",
                              "lognormal(mu=log(M), sigma=0)", "discrete(values=[M], weights=[1])",
                              "triangular(min=M, mode=M, max=M)", "weibull(shape=1e9, scale=M)"}) {
        for (const char* rate : {"#open", "schedule(times=[0, 5], values=[0, 1])"}) {
            const Net net =
                net_from(std::string("place job = 1, shut = 1, open\nopens: shut -> open  delay 5\nparam M = 2 / ") +
                         rate + "\nwork: job ->  delay " + delay);
            EXPECT_THAT(firing_times(net)["work"], ElementsAre(testing::DoubleNear(7, 1e-3))) << delay << rate;
        }
    }
}

TEST(InfiniteDelays, GetNoSecondChanceWhileTheirArgumentsStay) {
    const Net net = net_from(R"(place job = 1, ticks = 9, done
        tick: ticks ->  delay 1
        work: job -> done  delay discrete(values=[if(#ticks > 99, 1, 2), inf], weights=[1, 3]))");
    EXPECT_TRUE(estimates(run(net, {.until = 20}).transition("work").throughput, 0.25 / 20));
}

TEST(InfiniteDelays, StopReachOnlyWhereAnEarlierClockMayRunOn) {
    const std::string work = "work: job ->  delay 2 / #open\nplace job = 1, once = 1, ";
    EXPECT_EQ(reach(net_from(work + "open\nopens: once -> open  delay 1")).states, 3U);
    const Net closing = net_from(work + "open = 1\ncloses: open ->  delay 1");
    EXPECT_THAT(firing_times(closing)["work"], ElementsAre(2));
    EXPECT_THAT(refusal([&] { std::ignore = reach(closing, {.untimed = true}); }),
                says("'closes'", "'work'", "whole state"));
    EXPECT_EQ(reach(closing).verdicts->quasi_live.holds, true);
}

TEST(IntermediateClocks, RestartUnlessASpareTokenRemains) {
    const auto barks = [](const std::string& clock, const std::string& tokens, const std::string& kick) {
        return firing_times(net_from("place armed = " + tokens + ", kicks = 2\nkick: kicks, " + kick +
                                     "  delay 2\nbark: armed, !alarm -> alarm  delay 5, clock " + clock +
                                     "\nplace alarm"))["bark"];
    };
    EXPECT_THAT(barks("intermediate", "1", "armed -> armed"), ElementsAre(9));
    EXPECT_THAT(barks("intermediate", "2", "armed -> armed"), ElementsAre(5));
    EXPECT_THAT(barks("intermediate", "1", "read armed ->"), ElementsAre(5));
    EXPECT_THAT(barks("enabling", "1", "armed -> armed"), ElementsAre(5));
}

TEST(IntermediateClocks, AreNotSolvedAsIfTheyRanOn) {
    const Net net = net_from(R"(place armed = 1, alarm
        kick: armed -> armed  delay exponential(rate=1)
        bark: armed -> alarm  delay erlang(k=2, mean=2), clock intermediate)");
    // Two stages of rate 1 must both end before a kick, which takes 3 on average.
    EXPECT_TRUE(estimates(run(net).end_time.value(), 3));
    EXPECT_THAT(refusal([&] { std::ignore = solve(net); }), says("'bark'", "'kick'", "restart"));
}

TEST(WeightZero, CannotBeChosenByHandBesideAWeight) {
    Simulation game(net_from("place m = 1, x\nok: m ->\nnever: m ->  weight #x"));
    EXPECT_THAT(game.moves(), ElementsAre("ok"));
    EXPECT_THAT(game.obstacles(game.transition("never")), ElementsAre(says("'ok' goes first", "weight 0")));
    game.put(game.place("x"));
    EXPECT_THAT(game.obstacles(game.transition("never")), IsEmpty());
}

TEST(OpenTiming, IsNoObstacleToReach) {
    for (const char* timing : {"delay U", "delay 1 / U + #p", "delay exponential(rate=U)", "delay erlang(k=U, mean=U)",
                               "delay 1, speed U", "delay U, firing hold"}) {
        const Net net = net_from(std::string("param U = unknown(\"why\")\nplace p = 1, q\nt: p -> p, q  ") + timing);
        EXPECT_EQ(reach(net).bounded, false) << timing;
        EXPECT_THAT(refusal(net), says("'U' has no value")) << timing;
    }
}

}  // namespace
}  // namespace pnsim::test
