// Queues against their closed forms, the shipped examples among them.
#include <cmath>

#include "pnsim/formats/load.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

Results example(const std::string& name) {
    return run(load_net(PNSIM_SOURCE_DIR "/pnml/" + name + ".pnml"), {.precision = 0.005});
}

TEST(Examples, ServiceCycle) {
    const Results results = example("service-cycle");
    const FlowResults& jobs = results.flow("jobs");
    EXPECT_EQ(results.outcome, Outcome::steady);
    EXPECT_TRUE(estimates(jobs.arrival_rate, 0.8));
    EXPECT_TRUE(estimates(jobs.population, 4, 0.0051));
    EXPECT_TRUE(estimates(jobs.queue_length.value(), 3.2));
    EXPECT_TRUE(estimates(jobs.sojourn.mean, 5, 0.0051));
    EXPECT_TRUE(estimates(jobs.waiting_time.value(), 4));
    EXPECT_TRUE(estimates(results.place("idle").utilization.value(), 0.8));
    EXPECT_NEAR(jobs.sojourn.spread.value().sd, 5, 0.1);
    for (const int percent : Durations::percents) {
        EXPECT_TRUE(estimates(percentile(jobs.sojourn, percent), -5 * std::log(1 - percent / 100.0)));
        EXPECT_TRUE(estimates(percentile(results.place("queue").wait.value(), percent),
                              -5 * std::log((1 - percent / 100.0) / 0.8)));
    }
    for (int n = 0; n < 10; ++n) EXPECT_NEAR(jobs.distribution.at(n), 0.2 * std::pow(0.8, n), 0.001);
}

TEST(Examples, InhibitorCycle) {
    const Results results = example("inhibitor-cycle");
    EXPECT_TRUE(estimates(results.place("queue").wait.value().mean, 2));
    EXPECT_TRUE(estimates(results.flow("jobs").population, 2.4));
    EXPECT_TRUE(estimates(results.measure("no_wait"), 0.2));
}

TEST(Examples, ParallelService) {
    const Results results = example("parallel-service");
    EXPECT_TRUE(estimates(results.measure("all_busy"), erlang_c(3, 2)));
    EXPECT_TRUE(estimates(results.measure("in_time"), 1 - 4.0 / 9 * std::exp(-1)));
    EXPECT_TRUE(estimates(results.flow("jobs").sojourn.mean, 13.0 / 9));
    EXPECT_TRUE(estimates(results.transition("finish").utilization.value(), 2.0 / 3));
    EXPECT_TRUE(estimates(percentile(results.place("busy").wait.value(), 90), std::log(10)));
}

TEST(Examples, TwoSourcesTwoServers) {
    const Results results = example("two-sources-two-servers");
    EXPECT_TRUE(estimates(results.flow("jobs").population, 18.0 / 13));
    EXPECT_TRUE(estimates(results.place("busy1").tokens, 6.0 / 13));
    EXPECT_TRUE(estimates(results.place("busy2").tokens, 15.0 / 26));
    for (const GateResults& entrance : results.flow("jobs").entrances)
        EXPECT_TRUE(estimates(entrance.sojourn.mean, 12.0 / 13));
    EXPECT_TRUE(estimates(gate(results.flow("jobs").exits, "finish1").share.value(), 8.0 / 13));
}

TEST(Examples, ThreeChannels) {
    auto times = firing_times(load_net(PNSIM_SOURCE_DIR "/pnml/three-channels.pnml"));
    EXPECT_THAT((std::vector{times["sent1"].at(0), times["sent2"].at(0), times["sent3"].at(0)}),
                testing::ElementsAre(5, 2.5, 1.7));
    const Results results = example("three-channels");
    EXPECT_TRUE(results.exact && results.outcome == Outcome::finished);
    EXPECT_DOUBLE_EQ(results.flow("messages").population.value, 1.6);
    EXPECT_DOUBLE_EQ(results.flow("messages").sojourn.mean.value, 8.0 / 3);
    EXPECT_EQ(percentile(results.flow("messages").sojourn, 50).value, 2);
}

TEST(Theory, ErlangLossIsTheSameForAnyService) {
    const Results results =
        run(Sketch()
                .place("lines", {{"capacity", "5"}})
                .transition("call", "", "lines", exponential(2, {{"when_full", "lose"}}))
                .transition("end", "lines", "", {{"delay", "lognormal(mean=2, sd=3)"}, {"servers", "inf"}}));
    EXPECT_TRUE(estimates(results.flow("customers").loss, erlang_b(5, 4)));
    EXPECT_TRUE(estimates(results.flow("customers").arrival_rate, 2));
    EXPECT_TRUE(estimates(results.flow("customers").sojourn.mean, 2));
}

TEST(Theory, PollaczekKhinchineHoldsInAnyOrder) {
    for (const char* order : {"fifo", "lifo", "random"}) {
        const Results results = run(service_cycle(0.6, 1, "uniform(min=0, max=2)").place("queue", {{"order", order}}));
        EXPECT_TRUE(estimates(results.place("queue").wait.value().mean, 0.6 * 4 / 3 / (2 * 0.4))) << order;
    }
}

TEST(Theory, PatienceAsLongAsServiceMakesAnInfiniteServerQueue) {
    const Results results =
        run(service_cycle(3, 2).transition("quit", "queue", "", exponential(1, {{"servers", "inf"}})));
    EXPECT_TRUE(estimates(results.flow("jobs").population, 3));
    EXPECT_TRUE(estimates(percentile(results.flow("jobs").sojourn, 90), std::log(10)));
}

TEST(Theory, ManyClocksAtOnceKeepTheirOwnDelays) {
    const Results results =
        run(Sketch()
                .transition("in", "", "p", exponential(500))
                .transition("out", "p", "", {{"delay", "uniform(min=0.5, max=1.5)"}, {"servers", "inf"}}));
    EXPECT_TRUE(estimates(results.flow("customers").population, 500));
    EXPECT_TRUE(estimates(percentile(results.flow("customers").sojourn, 90), 1.4));
}

TEST(Theory, ProcessorSharingIsInsensitive) {
    const Results results =
        run(Sketch()
                .transition("in", "", "cpu", exponential(0.6))
                .transition("out", "cpu", "", {{"delay", "1"}, {"servers", "inf"}, {"speed", "1 / #cpu"}}));
    EXPECT_TRUE(estimates(results.flow("customers").sojourn.mean, 2.5));
}

TEST(Theory, ForkAndJoinOfTwoQueues) {
    const Results results = run(Sketch()
                                    .transition("in", "", "a b", exponential(0.5, {{"customers", "fork"}}))
                                    .transition("serve_a", "a", "a_done", exponential(1))
                                    .transition("serve_b", "b", "b_done", exponential(1))
                                    .transition("join", "a_done b_done", "", {{"customers", "join"}})
                                    .flow("jobs", "a b a_done b_done")
                                    .flow("first", "a"));
    EXPECT_TRUE(estimates(results.flow("jobs").sojourn.mean, (12 - 0.5) / 8 * 2));  // Nelson and Tantawi, 1988
    EXPECT_TRUE(estimates(results.flow("first").sojourn.mean, 2));
}

TEST(Theory, ABatchCarriesItsCustomersThroughAHold) {
    const Results results =
        run(Sketch()
                .transition("in", "", "queue", exponential(1))
                .transition("bake", "queue*3", "out*3", {{"delay", "2"}, {"firing", "hold"}, {"servers", "inf"}})
                .transition("leave", "out", "")
                .flow("parts", "queue out"));
    EXPECT_TRUE(estimates(results.flow("parts").sojourn.mean, 1 + 2));  // they wait for two, one or no more arrivals
    EXPECT_TRUE(estimates(results.flow("parts").population, 3));
}

TEST(Theory, APeriodicRateIsAveragedOverWholePeriods) {
    const Results results = run(Sketch().transition(
        "in", "", "", {{"delay", "exponential(rate=schedule(times=[0, 8], values=[6, 0], period=24))"}}));
    EXPECT_TRUE(estimates(results.transition("in").throughput, 2, 0.0101));
}

}  // namespace
}  // namespace pnsim::test
