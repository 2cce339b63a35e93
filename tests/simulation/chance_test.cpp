// Distributions inside delays and output weights, and capacities that follow a schedule, against closed forms.
#include <cmath>

#include "net/semantics/compiled_net.hpp"
#include "pnsim/analysis/reach.hpp"
#include "pnsim/analysis/solve.hpp"
#include "statistics/distribution_tail.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::ElementsAre;

Sketch batch_queue(const std::string& weight, const Settings& arrival = {}) {
    Sketch net;
    net.transition("come", "", "queue", exponential(0.3, arrival)).transition("serve", "queue", "", exponential(1));
    net.net.arcs.front().weight = Expression(weight);
    return net.flow("jobs", "queue");
}

// In M^X/M/1, L = (rho + lambda E[X^2] / mu) / (2 (1 - rho)).
TEST(DrawnWeights, GiveTheQueueWithBatchArrivals) {
    const auto expect = [](const Net& net, double mean, double square) {
        const Results results = run(net, {.precision = 0.02});
        EXPECT_TRUE(estimates(results.flows[0].arrival_rate, 0.3 * mean));
        EXPECT_TRUE(estimates(results.flows[0].population, 0.3 * (mean + square) / (2 * (1 - 0.3 * mean))));
    };
    expect(batch_queue("poisson(mean=1.5)"), 1.5, 3.75);
    expect(batch_queue("geometric(mean=2)", {{"firing", "hold"}}), 2, 6);
}

TEST(DrawnWeights, ReplayATraceAndAreDrawnWhenAHoldStarts) {
    Sketch net;
    net.place("go", 3).transition("t", "go", "out", {{"delay", "1"}, {"firing", "hold"}, {"servers", "2"}});
    net.net.arcs.back().weight = Expression("#go * trace(values=[1, 0, 2])");
    net.transition("take", "out", "");
    EXPECT_THAT(firing_times(net)["take"], ElementsAre(1, 1, 1, 2, 2));
}

TEST(DrawnWeights, AreRefusedWhereTheyHaveNoMeaning) {
    EXPECT_THAT(refusal(batch_queue("exponential(mean=2)")), says("whole numbers", "floor"));
    Net full = batch_queue("poisson(mean=1)");
    full.places.front().capacity = Expression("5");
    EXPECT_THAT(refusal(full), says("when_full lose"));
    full.transitions.front().when_full = WhenFull::lose;
    EXPECT_THAT(refusal([&] { std::ignore = solve(full); }), says("drawn at random"));
    EXPECT_THAT(refusal([&] { std::ignore = reach(full); }), says("drawn at random"));
}

TEST(ComposedDelays, ReadTheMarkingAndTieExactly) {
    const Net net = Sketch()
                        .place("a", 3)
                        .place("b", 1)
                        .transition("t", "a", "",
                                    {{"delay", "0.1 * #a + discrete(values=[1 / 3], weights=[1])"}, {"priority", "2"}})
                        .transition("u", "b", "~a", {{"delay", "1.6"}});
    EXPECT_THAT(firing_times(net)["t"], testing::SizeIs(3));
    EXPECT_EQ(firing_times(net)["t"].back(), 1.6);
}

double unseen_in(const std::string& delay, int order) {
    const net::CompiledNet net = net::compile(Sketch().transition("t", "", "", {{"delay", delay}}));
    return statistics::unseen_share(net.transitions[0].delay.constants(), order, 1e6, net::infinity)
        .beyond_sampling_error;
}

TEST(ComposedDelays, ShowAHeavyTailHoweverItIsWritten) {
    for (const char* heavy : {"1 + pareto(shape=1.5, scale=1)", "uniform(min=0, max=1)^-0.6",
                              "exp(normal(mean=0, sd=3, min=-inf))", "exp(exponential(mean=0.6))",
                              "exponential(rate=gamma(shape=1.5, scale=1))", "pareto(shape=1.5, scale=1, min=2)",
                              "if(uniform(min=0, max=1) < 1e-9, 1e6, 1)", "1 + 1e6 * poisson(mean=1e-9)",
                              "gamma(mean=1, sd=1e4)", "lognormal(mu=0, sigma=2) * lognormal(mu=0, sigma=2)"})
        EXPECT_GT(unseen_in(heavy, 2), 0.5) << heavy;
    for (const char* light : {"1 + exponential(mean=1)", "2 * weibull(shape=1, scale=1)", "beta(a=0.5, b=2)",
                              "pareto(shape=1.5, scale=1, max=20)", "poisson(mean=2)", "gamma(mean=1, sd=2)"})
        EXPECT_EQ(unseen_in(light, 2), 0) << light;
}

Sketch ward(const Settings& arrival) {
    return Sketch()
        .place("beds", {{"capacity", "schedule(times=[0, 3.5, 12], values=[3, 1, inf])"}})
        .place("patients", 6)
        .transition("admit", "patients", "beds", arrival)
        .transition("leave", "beds", "", {{"delay", "5"}, {"servers", "inf"}});
}

TEST(ScheduledCapacity, KeepsThoseInsideAndHoldsBackTheRest) {
    EXPECT_THAT(firing_times(ward({}))["admit"], ElementsAre(0, 0, 0, 5, 10, 12));
    EXPECT_THAT(firing_times(ward({{"delay", "1"}}))["leave"], ElementsAre(6, 7, 8, 14, 18, 19));
    EXPECT_THAT(firing_times(ward({{"delay", "1"}, {"firing", "hold"}}))["admit"], ElementsAre(1, 2, 3, 8, 12, 13));
    EXPECT_THAT(firing_times(ward({{"delay", "1"}, {"when_full", "lose"}}))["leave"], ElementsAre(6, 7, 8));
}

TEST(ScheduledCapacity, LetsTokensBePutBack) {
    Sketch net = ward({});
    net.place("round", 1).transition("visit", "round beds", "beds", {{"delay", "4"}});
    EXPECT_THAT(firing_times(net)["visit"], ElementsAre(4));
}

// With shifts that are long against a call, the loss is the mean of Erlang's over the shifts.
TEST(ScheduledCapacity, LosesAsErlangSaysInEachShift) {
    const Net net = Sketch()
                        .place("lines", {{"capacity", "schedule(times=[0, 500], values=[4, 1], period=1000)"}})
                        .transition("call", "", "lines", exponential(2, {{"when_full", "lose"}}))
                        .transition("end", "lines", "", exponential(1, {{"servers", "inf"}}))
                        .flow("calls", "lines");
    EXPECT_NEAR(run(net, {.precision = 0.005}).flows[0].loss.value, (erlang_b(4, 2) + erlang_b(1, 2)) / 2, 0.005);
    EXPECT_THAT(refusal([&] { std::ignore = solve(net); }), says("capacity of 'lines'", "schedule"));
    EXPECT_THAT(refusal(Sketch().place("p", {{"capacity", "#p + 1"}})), says("only on time"));
}

}  // namespace
}  // namespace pnsim::test
