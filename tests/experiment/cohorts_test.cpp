// Under --until, durations are those of all who came in the measured time.
#include <cmath>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/report/report.hpp"
#include "support/random_service.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

/// Arrivals at 2, 4, 6, ... and services of 3, so customer k waits k - 1 and stays k + 2.
Net slow_desk(const std::string& more = "") {
    return read_net(
        "arrive: -> q delay 2\nflow jobs = q\nmeasure quick = within(q, 4)\nserve: q -> delay 3, priority 2" + more,
        "f.pn");
}

TEST(Cohorts, HaveTheDurationsOfAllWhoCameButCountOnlyToTheEnd) {
    const Results results = run(slow_desk(), {.until = 10});
    const FlowResults& jobs = results.flow("jobs");
    EXPECT_EQ(jobs.sojourn.mean.value, 5);
    EXPECT_EQ(jobs.waiting_time.value().value, 2);
    EXPECT_EQ(percentile(jobs.sojourn, 90).value, 7);
    EXPECT_EQ(results.place("q").wait.value().mean.value, 5);
    EXPECT_EQ(results.measure("quick").value, 0.4);
    EXPECT_DOUBLE_EQ(jobs.exits.at(0).rate.value, 0.2);
    EXPECT_EQ(jobs.inside_at_end.value().value, 3);
    EXPECT_EQ(results.transition("serve").count.value().value, 2);
    EXPECT_EQ(results.place("q").max, 3);
    EXPECT_EQ(results.end_time.value().value, 10);
    EXPECT_EQ(results.firings, 7U);
}

TEST(Cohorts, LeaveOutThoseWhoCameInTheWarmUp) {
    const FlowResults jobs = run(slow_desk(), {.until = 10, .warmup = 4}).flow("jobs");
    EXPECT_EQ(jobs.sojourn.mean.value, 6);
    EXPECT_EQ(jobs.waiting_time.value().value, 3);
    EXPECT_DOUBLE_EQ(jobs.exits.at(0).rate.value, 2.0 / 6);
}

// In a queue that starts empty, everyone's stay is exponential if nobody waits, however short the run.
TEST(Cohorts, AreNotTheQuickOnesOnly) {
    const Net net = read_net(R"(arrive: -> q delay exponential(rate=1)
        serve: q -> delay exponential(mean=20), servers inf
        quit: q -> delay 10, servers inf
        flow jobs = q)",
                             "f.pn");
    const Results results = run(net, {.until = 5, .replications = 4000});
    EXPECT_TRUE(estimates(results.flow("jobs").sojourn.mean, 20 * (1 - std::exp(-0.5))));
    EXPECT_TRUE(estimates(gate(results.flow("jobs").exits, "quit").share.value(), std::exp(-0.5)));
    EXPECT_EQ(gate(results.flow("jobs").exits, "quit").rate.value, 0);
    EXPECT_EQ(as_table(run(net, {.until = 5, .replications = 4000, .threads = 3})).substr(200, 900),
              as_table(run(net, {.until = 5, .replications = 4000, .threads = 1})).substr(200, 900));
}

// The oracle is the list of customers of the same run, made until the net dies.
TEST(Cohorts, AgreeWithTheCustomersOfRandomLines) {
    int compared = 0;
    for (unsigned seed = 0; seed < 60; ++seed) {
        SCOPED_TRACE(seed);
        const Net net = read_net(random_service(seed, 40), "f.pn");
        const double step = seed % 5 == 0 ? 0.125 : 0;
        std::vector<std::tuple<std::string, double, double>> stays;
        const auto note = [&](const Departure& one) { stays.emplace_back(one.flow, one.arrived, one.sojourn); };
        std::ignore = run(net, {.until = 1e5, .replications = 1, .step = step, .departure = note});
        const auto expect_cohort = [&](const Breakdown& figures, double from, double to) {
            for (const FlowResults& flow : figures.flows) {
                double sum = 0;
                double count = 0;
                for (const auto& [name, arrived, sojourn] : stays) {
                    if (name != flow.name || (arrived <= from && from > 0) || arrived > to) continue;
                    sum += sojourn;
                    ++count;
                }
                if (count == 0) continue;
                EXPECT_NEAR(flow.sojourn.mean.value, sum / count, 1e-7) << flow.name << " from " << from;
                ++compared;
            }
        };
        const double warmup = seed % 3 * 2;
        RunOptions options{.until = 12, .replications = 1, .warmup = warmup, .step = step};
        expect_cohort(run(net, options), warmup, 12);
        options.every = 3;
        const Results results = run(net, options);
        expect_cohort(results, warmup, 12);
        for (const IntervalResults& part : results.intervals) expect_cohort(part.figures, part.from, part.to);
    }
    EXPECT_GT(compared, 250);
}

// Everyone is served for 3 + 2 + 1, so Wq is W - 6 in every cohort, whoever overtakes whom.
TEST(Cohorts, WaitAsLongAsTheyAreNotServed) {
    const Net net = read_net(R"(place pile order lifo
        place idle = 3
        arrive: -> pile delay exponential(rate=0.8)
        start: pile, idle -> first
        one: first -> second, idle delay 3, servers inf
        two: second -> third delay 2, servers 2
        three: third -> delay 1
        flow jobs = pile, first, second, third)",
                             "f.pn");
    const auto expect_balance = [](const Breakdown& figures) {
        const FlowResults& jobs = figures.flow("jobs");
        EXPECT_NEAR(jobs.waiting_time.value().value, jobs.sojourn.mean.value - 6, 1e-6);
    };
    expect_balance(run(net, {.until = 8, .replications = 5}));
    expect_balance(run(net, {.until = 8, .replications = 5, .warmup = 5}));
    const Results results = run(net, {.until = 8, .replications = 5, .warmup = 2, .every = 2});
    expect_balance(results);
    for (const IntervalResults& part : results.intervals) expect_balance(part.figures);
}

TEST(Cohorts, WhoNeverLeaveMissEveryLimitAndLeaveNoMean) {
    // The desk closes after the third of five customers.
    const Results results = run(slow_desk(", guard schedule(times=[0, 12], values=[1, 0])"), {.until = 10, .every = 6});
    const FlowResults& jobs = results.flow("jobs");
    EXPECT_FALSE(jobs.sojourn.mean.has_value());
    EXPECT_FALSE(jobs.waiting_time.value_or(Estimate{}).has_value());
    EXPECT_EQ(percentile(jobs.sojourn, 50).value, 5);
    EXPECT_FALSE(percentile(jobs.sojourn, 90).has_value());
    EXPECT_EQ(results.measure("quick").value, 0.4);
    EXPECT_EQ(results.intervals.at(0).figures.flow("jobs").sojourn.mean.value, 4);
    EXPECT_FALSE(results.intervals.at(1).figures.flow("jobs").sojourn.mean.has_value());
    EXPECT_THAT(results.notes, Contains(HasSubstr("2 of 5 (40%) in 'jobs' were never seen to leave")));
}

TEST(Cohorts, AreFollowedOnlyUpToAFault) {
    const Net net = read_net(R"(arrive: -> q delay 2
        serve: q -> delay 3 / schedule(times=[0, 10.5], values=[1, -1])
        flow jobs = q)",
                             "f.pn");
    const Results results = run(net, {.until = 10});
    EXPECT_FALSE(results.flow("jobs").sojourn.mean.has_value());
    EXPECT_EQ(results.transition("arrive").count.value().value, 5);
    EXPECT_THAT(refusal(net, {.until = 12}), says("serve"));
}

TEST(Cohorts, DoNotWaitForThoseWhoWereLostInside) {
    const Net net = read_net(R"(place b capacity 1
        arrive: -> a delay 1
        pass: a -> b delay 2.5, servers inf, when_full lose
        serve: b -> delay 1.75
        flow jobs = a, b)",
                             "f.pn");
    const Results results = run(net, {.until = 4});
    EXPECT_EQ(results.flow("jobs").sojourn.mean.value, 4.25);
    EXPECT_THAT(results.notes, Not(Contains(HasSubstr("never seen"))));
}

TEST(Cohorts, LeaveNothingOfTheirFollowingToTheNextRun) {
    const Net net = read_net(
        "place q capacity 1\narrive: -> q delay exponential(rate=5), when_full lose\n"
        "serve: q -> delay 20\nflow jobs = q",
        "f.pn");
    const Results results = run(net, {.until = 4, .replications = 640});
    EXPECT_TRUE(estimates(results.flow("jobs").arrival_rate, 5));
    EXPECT_TRUE(estimates(results.transition("arrive").lost.value(), 4.75));
}

// Were each run followed to the limit, the budget would pay for only a few.
TEST(Cohorts, ThatStayForGoodDoNotSpendTheBudget) {
    const Net net = read_net(R"(place idle = 50, order lifo
        arrive: -> q delay exponential(rate=1)
        start: q, idle -> busy
        finish: busy -> idle delay exponential(rate=1), servers inf
        flow jobs = q, busy
        measure rest = wait(idle))",
                             "f.pn");
    const Results results = run(net, {.precision = 0.05, .budget = 3'000'000, .until = 10});
    EXPECT_EQ(results.outcome, Outcome::horizon);
    EXPECT_FALSE(results.measure("rest").has_value());
    EXPECT_TRUE(estimates(results.flow("jobs").sojourn.mean, 1));
}

TEST(Cohorts, AreCutOffByOtherLimits) {
    const Results results = run(slow_desk(), {.stop_after = {{"serve", 3}}});
    EXPECT_EQ(results.flow("jobs").sojourn.mean.value, 4);
    EXPECT_FALSE(results.flow("jobs").waiting_time.value_or(Estimate{}).has_value());
    EXPECT_THAT(results.notes, Contains(HasSubstr("cut off 2 of 5 (40%) in 'jobs'")));
}

TEST(FiniteRuns, OfANetThatIsDeadAtTheStartAreOneAndSaySo) {
    const Net net = read_net("place a, b = 1\nt: a -> b delay exponential(rate=1)", "f.pn");
    EXPECT_EQ(run(net, {}).runs, 1U);
    for (const Results& results : {run(net, {}), run(net, {.until = 5}), solve(net, {})}) {
        EXPECT_THAT(results.notes, Contains(HasSubstr("No transition is enabled")));
    }
    EXPECT_THAT(run(slow_desk(), {.until = 1}).notes, Not(Contains(HasSubstr("No transition is enabled"))));
}

TEST(Cohorts, HaveNoSharesFromAMarkovChainThatLeavesTokensBehind) {
    const Net net = read_net(R"(arrive: -> a delay exponential(rate=1)
        quit: a -> delay exponential(rate=1), servers inf
        pass: a -> b delay exponential(rate=1), servers inf
        serve: b -> delay exponential(rate=1), servers inf
        flow jobs = a, b)",
                             "f.pn");
    EXPECT_FALSE(gate(solve(net, {.until = 1}).flow("jobs").exits, "quit").share.value().has_value());
    EXPECT_TRUE(
        estimates(gate(run(net, {.until = 1, .replications = 5000}).flow("jobs").exits, "quit").share.value(), 0.5));
}

}  // namespace
}  // namespace pnsim::test
