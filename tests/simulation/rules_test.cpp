// Small nets whose firing times can be worked out from the manual.
#include <cmath>

#include "pnsim/formats/load.hpp"
#include "pnsim/simulation/simulation.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Rules, ARobbedClockStartsAnewUnlessItBelongsToTheEnabling) {
    const auto served = [](const char* clock) {
        return firing_times(Sketch()
                                .place("queue", 2)
                                .at("2", "thief")
                                .transition("steal", "queue thief", "")
                                .transition("serve", "queue", "", {{"delay", "3"}, {"clock", clock}}))["serve"];
    };
    EXPECT_THAT(served("token"), ElementsAre(5));
    EXPECT_THAT(served("enabling"), ElementsAre(3));
}

TEST(Rules, AStoppedClockResumesOrStartsOver) {
    const auto done = [](const char* memory) {
        return firing_times(
            Sketch()
                .place("job", 1)
                .at("2", "stop")
                .at("10", "go")
                .transition("release", "stop go", "")
                .transition("work", "job !stop", "", {{"delay", "5 + #due1"}, {"memory", memory}}))["work"];
    };
    EXPECT_THAT(done("resume"), ElementsAre(14));
    EXPECT_THAT(done("repeat"), ElementsAre(16));
    EXPECT_THAT(done("resample"), ElementsAre(15));
}

TEST(Rules, AHoldKeepsItsServerUntilThereIsRoom) {
    const Sketch line = Sketch()
                            .place("raw", 3)
                            .place("buffer", {{"capacity", "1"}})
                            .transition("mill", "raw", "buffer", {{"delay", "1"}, {"firing", "hold"}})
                            .transition("polish", "buffer", "", {{"delay", "4"}});
    EXPECT_THAT(firing_times(line)["mill"], ElementsAre(1, 5, 9));
    EXPECT_DOUBLE_EQ(run(line).transition("mill").blocked.value, 6.0 / 13);
}

TEST(Rules, DecimalsAndFractionsTieExactlyAfterARandomOffsetAndALongRun) {
    for (const auto& [first, second, whole] : {std::tuple("0.1", "0.2", "0.3"), std::tuple("1/3", "1/7", "10/21")}) {
        const Results results =
            run(Sketch()
                    .place("rest", 1)
                    .transition("begin", "rest", "prize leg1", exponential(1e-4))
                    .transition("first", "leg1", "leg2", {{"delay", first}})
                    .transition("by_steps", "leg2 prize", "rest", {{"delay", second}, {"weight", "3"}})
                    .transition("at_once", "prize ~leg1 ~leg2", "rest", {{"delay", whole}})
                    .measure("share", "rate(by_steps) / rate(begin)"));
        EXPECT_TRUE(estimates(results.measure("share"), 0.75, 0.01)) << whole;
    }
}

TEST(Rules, TiesGoByWeightPerClock) {
    const Results results = run(Sketch()
                                    .place("many", 3)
                                    .place("one", 1)
                                    .transition("a", "many", "", {{"delay", "1"}, {"servers", "inf"}})
                                    .transition("b", "one", "", {{"delay", "1"}, {"weight", "2"}}),
                                {.firings = 1});
    EXPECT_TRUE(estimates(results.transition("a").count.value(), 0.6));
}

TEST(Rules, AWideConflictGoesByWeight) {
    Sketch net = Sketch().place("p", 1);
    for (int i = 0; i < 200; ++i)
        net.transition("t" + std::to_string(i), "p", i < 50 ? "heavy" : "", {{"weight", i < 50 ? "3" : "1"}});
    EXPECT_TRUE(estimates(run(net, {.replications = 20'000}).place("heavy").final.value(), 0.5));
}

TEST(Rules, ABreakpointStopsNoClockThatRunsOutAtIt) {
    const Settings shifts{{"delay", "5"}, {"servers", "schedule(times=[0, 5, 20], values=[2, 0, 1])"}};
    EXPECT_THAT(firing_times(Sketch().place("queue", 3).transition("finish", "queue", "", shifts))["finish"],
                ElementsAre(5, 5, 25));
}

TEST(Rules, SharedSpeedSlowsEveryClock) {
    const Settings shared{{"delay", "2"}, {"servers", "inf"}, {"speed", "1 / #cpu"}};
    EXPECT_THAT(firing_times(Sketch().place("cpu", 2).at("1", "cpu").transition("run", "cpu", "", shared))["run"],
                ElementsAre(5.5, 5.5, 6));
}

TEST(Rules, AFixedStepDelaysEventsToItsEnd) {
    EXPECT_THAT(firing_times(Sketch().transition("tick", "", "", {{"delay", "2.5"}}), 6, 0.4)["tick"],
                ElementsAre(2.8, 5.6));
}

TEST(Rules, AnInfiniteDelayNeverFires) {
    Simulation game(Sketch().place("p", 1).transition("t", "p", "", {{"delay", "inf"}}));
    EXPECT_EQ(game.running_clocks(game.transition("t")), 1);
    EXPECT_EQ(game.step(), std::nullopt);
}

TEST(Rules, StiffNetsKeepExactTimes) {
    const Sketch net = Sketch()
                           .place("slow", 3)
                           .transition("wait", "slow", "fast", {{"delay", "1e9"}})
                           .transition("blink", "fast", "", {{"delay", "1e-6"}})
                           .flow("f", "fast");
    EXPECT_THAT(firing_times(net, 1e10)["wait"], ElementsAre(1e9, 2e9, 3e9));
    EXPECT_DOUBLE_EQ(run(net).flow("f").sojourn.mean.value, 1e-6);
}

TEST(Faults, NameTheTransitionTheTimeAndTheMarking) {
    const auto with = [](const std::string& outputs, const Settings& settings) {
        return refusal(Sketch().place("q", 1).at("2", "p*3").transition("t", "p", outputs, settings));
    };
    EXPECT_THAT(with("", {{"delay", "exponential(rate=1 - #p)"}}), says("'t'", "negative", "time 2", "p = 3"));
    EXPECT_THAT(with("", {{"delay", "sqrt(-#p)"}}), says("'t'", "not a number"));
    EXPECT_THAT(with("", {{"weight", "-#p"}}), says("'t'", "negative"));
    EXPECT_THAT(with("q*#p/2", {}), says("1.5", "whole"));
    EXPECT_THAT(with("q*9223372036854775807", {}), says("'q'", "overflow"));
}

TEST(Faults, AnEndlessLoopIsNamedButALongBurstIsNot) {
    EXPECT_THAT(
        refusal(Sketch().at("1", "a").transition("ping", "a", "b").transition("pong", "b", "a", {{"delay", "0"}})),
        says("'ping' and 'pong' fire without end", "time 1"));
    EXPECT_EQ(run(Sketch().place("p", 9'000'000).transition("drain", "p", "")).firings, 9'000'000);
    EXPECT_EQ(run(Sketch().transition("fill", "!p*9000000", "p")).firings, 9'000'000);
}

TEST(Rules, AWideChoiceGoesByWeightAlsoAgainstAnOutsider) {
    Sketch net;
    net.place("door", 60'000).place("key", 1).transition("outsider", "door ?key", "", {{"weight", "45"}});
    for (int i = 1; i <= 10; ++i) net.transition("t" + std::to_string(i), "door", "", {{"weight", std::to_string(i)}});
    Simulation game(net);
    EXPECT_EQ(game.moves().size(), 11U);
    game.fire("t7");
    EXPECT_EQ(game.run_for(100'000), 59'999U);
    for (int i = 0; i <= 10; ++i) {
        const double expected = 600.0 * (i == 0 ? 45 : i);
        EXPECT_NEAR(static_cast<double>(game.firings(TransitionIndex(i))), expected, 4 * std::sqrt(expected)) << i;
    }
}

TEST(Rules, ALinearMeasureIsAsIfItWereWatched) {
    const Sketch net = service_cycle(0.8)
                           .measure("linear", "mean(2 * (#queue - #idle / 4) + 3 - #busy * 5)")
                           .measure("watched", "mean(abs(2 * (#queue - #idle / 4) + 13 - #busy * 5)) - 10")
                           .measure("last", "final(#queue ^ 2 + 1)");
    const Results results = run(net, {.until = 1000, .replications = 1, .warmup = 100});
    EXPECT_NEAR(results.measure("linear").value, results.measure("watched").value, 1e-9);
    EXPECT_EQ(results.measure("last").value, std::pow(results.place("queue").final.value().value, 2) + 1);
}

TEST(Simulation, ACopyIsASnapshot) {
    Simulation game(service_cycle(1.5, 2, "uniform(min=0, max=2)")
                        .transition("quit", "queue", "", {{"delay", "1"}, {"servers", "inf"}}));
    game.run_until(50);
    Simulation copy = game;
    std::vector<Firing> whole;
    game.run_until(100, [&](const Firing& firing) { whole.push_back(firing); });
    ASSERT_GT(whole.size(), 100);
    for (const Firing& firing : whole) {
        ASSERT_EQ(copy.next_time(), firing.time);
        ASSERT_EQ(copy.future_events().front().time, firing.time);
        ASSERT_EQ(copy.step(), firing);
    }
    EXPECT_EQ(copy.marking(), game.marking());
    EXPECT_EQ(game.now(), 100);
}

TEST(Rules, ABreakpointStopsAClockWhoseNewWeightsCannotBeServed) {
    const auto times = [](const std::string& inputs, const std::string& outputs) {
        return firing_times(Sketch()
                                .parameter("load", "schedule(times=[0, 2], values=[1, 3])")
                                .place("in", 2)
                                .place("out", {{"capacity", "2"}})
                                .transition("move", inputs, outputs, {{"delay", "2"}}))["move"];
    };
    EXPECT_THAT(times("in*load", "out"), IsEmpty());
    EXPECT_THAT(times("in", "out*load"), IsEmpty());
}

TEST(Rules, ANetLivesOnIfADelayIsDrawnInOnePartOfAScheduleAndRunsInAnother) {
    const Sketch net = Sketch()
                           .parameter("on", "schedule(times=[0, 5, 7], values=[0, 1, 0], period=10)")
                           .place("job", 1)
                           .transition("work", "job", "", {{"delay", "if(on, 1, inf)"}, {"speed", "1 - on"}});
    Simulation game(net);
    EXPECT_EQ(game.step().value_or(Firing{}).time, 8);
}

TEST(Rules, ADelayOfZeroRunsOutAtSpeedZeroWhenAScheduleEnablesIt) {
    const auto first_firing = [](const std::string& settings) {
        Simulation game(
            read_net("param on = schedule(times=[0, 5], values=[0, 1], period=10)\nplace job = 1, up\n"
                     "work: job ->  speed #up, " +
                         settings,
                     "net.pn"));
        const std::optional<Firing> firing = game.step();
        return firing ? std::optional(firing->time) : std::nullopt;
    };
    EXPECT_EQ(first_firing("guard on, delay 0"), 5);
    EXPECT_EQ(first_firing("delay if(on, 0, inf)"), 5);
    EXPECT_EQ(first_firing("guard on, delay max(0, 30 - waited)"), 35);
    EXPECT_NE(first_firing("guard on, delay discrete(values=[0, 1], weights=[1, 20])"), std::nullopt);
    // These never draw a 0, or never draw again.
    EXPECT_EQ(first_firing("guard on, delay 1 + waited"), std::nullopt);
    EXPECT_EQ(first_firing("guard on, delay uniform(min=0, max=1)"), std::nullopt);
    EXPECT_EQ(first_firing("delay 1 - on"), std::nullopt);
    EXPECT_EQ(first_firing("guard on, delay max(0, 30 - waited), memory resume"), std::nullopt);
}

TEST(Rules, AHoldMovesSeveralBatchesOneForOne) {
    const Net net = read_net(R"(place q = 5, large = 1
        three: q*3, large -> a  customers merge, priority 2
        two: q*2 -> a           customers merge
        carry: a*2 -> b*2       delay size, firing hold
        leave: b ->             delay size
        flow jobs = q, a, b)",
                             "net.pn");
    EXPECT_THAT(firing_times(net)["carry"], ElementsAre(5));
    EXPECT_THAT(firing_times(net)["leave"], ElementsAre(8, 10));
}

TEST(Simulation, IsTheFirstRunOfAnExperiment) {
    const Sketch net = service_cycle(0.7);
    std::map<std::string, std::vector<double>> traced;
    std::ignore =
        run(net, {.until = 30, .trace = [&](double time, const std::string& name) { traced[name].push_back(time); }});
    EXPECT_THAT(traced, testing::Not(IsEmpty()));
    EXPECT_EQ(traced, firing_times(net, 30));
}

}  // namespace
}  // namespace pnsim::test
