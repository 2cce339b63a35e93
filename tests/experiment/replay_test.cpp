// Figures by interval, single customers, and the automatic step.
#include <cmath>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/model/settings.hpp"
#include "pnsim/report/report.hpp"
#include "support/random_net.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

/// Arrivals at 2, 4, 6, ... and services of 3, so customer k leaves at 2 + 3k.
Net backlog() {
    return read_net(
        "arrive: -> q delay 2\nserve: q -> delay 3, priority 2\nflow jobs = q\nmeasure quick = within(q, 4)", "f.pn");
}

TEST(Intervals, HaveTheWaitsThatBeganInThem) {
    const Results results = run(backlog(), {.until = 14, .every = 4});
    ASSERT_EQ(results.intervals.size(), 4U);
    EXPECT_EQ(results.intervals[3].from, 12);
    EXPECT_EQ(results.intervals[3].to, 14);
    const Breakdown& first = results.intervals[0].figures;
    const Breakdown& second = results.intervals[1].figures;
    EXPECT_EQ(first.flow("jobs").sojourn.mean.value, 3.5);
    EXPECT_EQ(second.flow("jobs").sojourn.mean.value, 5.5);
    EXPECT_EQ(first.measure("quick").value, 1);
    EXPECT_EQ(second.measure("quick").value, 0);
    EXPECT_EQ(first.flow("jobs").population.value, 0.5);
    EXPECT_EQ(second.flow("jobs").population.value, 1.75);
    EXPECT_EQ(results.intervals[3].figures.flow("jobs").sojourn.mean.value, 9);
    EXPECT_THAT(intervals_as_csv(results), says("from,to,quick,quick ±,jobs λ,", "\n4,8,0,0,0.5,0,1.75,0,5.5,0,"));
    EXPECT_THAT(as_table(results), testing::ContainsRegex("\n +12 +14 "));
}

TEST(Intervals, BeginAfterTheWarmUp) {
    const Results results = run(backlog(), {.until = 14, .warmup = 4, .every = 5});
    ASSERT_EQ(results.intervals.size(), 2U);
    EXPECT_EQ(results.intervals[0].from, 4);
    EXPECT_EQ(results.intervals[0].figures.flow("jobs").sojourn.mean.value, 5.5);
    EXPECT_DOUBLE_EQ(results.intervals[0].figures.flow("jobs").population.value, 9.0 / 5);
}

// M/M/inf from empty holds 10 (1 - exp(-t)) at time t.
TEST(Intervals, FollowATransientOnAnyNumberOfThreads) {
    const Net net =
        read_net("arrive: -> q delay exponential(rate=10)\nserve: q -> delay exponential(rate=1), servers inf", "f.pn");
    const Results results = run(net, {.until = 3, .replications = 4000, .every = 0.5, .threads = 1});
    ASSERT_EQ(results.intervals.size(), 6U);
    double total = 0;
    for (const auto& [from, to, figures] : results.intervals) {
        EXPECT_TRUE(estimates(figures.place("q").tokens, 10 - 20 * (std::exp(-from) - std::exp(-to))));
        total += figures.place("q").tokens.value / 6;
    }
    EXPECT_NEAR(total, results.place("q").tokens.value, 1e-9);
    EXPECT_EQ(intervals_as_csv(run(net, {.until = 3, .replications = 4000, .every = 0.5, .threads = 3})),
              intervals_as_csv(results));
}

TEST(Intervals, AreSolvedToo) {
    const Net net = read_net(
        "place done\narrive: -> q delay exponential(rate=10)\nserve: q -> done delay exponential(rate=1), servers inf",
        "f.pn");
    const Results results = solve(net, {.until = 1, .every = 0.3});
    ASSERT_EQ(results.intervals.size(), 4U);
    for (const auto& [from, to, figures] : results.intervals) {
        const double mean = 10 - 10 * (std::exp(-from) - std::exp(-to)) / (to - from);
        EXPECT_NEAR(figures.place("q").tokens.value, mean, 1e-8);
        EXPECT_NEAR(figures.transition("serve").throughput.value, mean, 1e-8);
        EXPECT_NEAR(figures.place("done").final.value().value, 10 * (to + std::expm1(-to)), 1e-8);
    }
    EXPECT_THAT(refusal([&] { (void)solve(net, {.every = 1}); }),
                says("`SolveOptions::every`", "`SolveOptions::until`"));
}

TEST(Intervals, AddUpToTheWholeOnRandomNets) {
    int checked = 0;
    for (unsigned seed = 0; seed < 400; ++seed) {
        const Net net = random_net(Family::any, seed).sketch();
        Results whole;
        const auto attempt = [&] {
            whole = run(net, {.budget = 5000, .until = 6, .replications = 3, .every = 1.5, .threads = 1});
        };
        if (refusal(attempt) != "no error" || whole.partial) continue;
        ASSERT_EQ(whole.intervals.size(), 4U) << seed;
        for (const PlaceResults& place : whole.places) {
            double tokens = 0;
            for (const IntervalResults& part : whole.intervals)
                tokens += part.figures.place(place.name).tokens.value / 4;
            ASSERT_NEAR(tokens, place.tokens.value, 1e-7 * (1 + tokens)) << seed;
            ASSERT_DOUBLE_EQ(whole.intervals.back().figures.place(place.name).final.value().value,
                             place.final.value().value)
                << seed;
        }
        for (const TransitionResults& transition : whole.transitions) {
            std::uint64_t firings = 0;
            for (const IntervalResults& part : whole.intervals)
                firings += part.figures.transition(transition.name).firings;
            ASSERT_EQ(firings, transition.firings) << seed;
        }
        ++checked;
    }
    EXPECT_GT(checked, 200);
}

// Little's law, exactly: once a system has emptied, the area under its population is the sum of its sojourns.
TEST(Customers, StayAsLongInAllAsThePopulationSays) {
    for (const char* name :
         {"limited-sojourn", "priority", "variable-batches", "fork-join", "processor-sharing", "call-centre"}) {
        Net net = load_net(PNSIM_SOURCE_DIR "/pnml/" + std::string(name) + ".pn");
        for (Transition& transition : net.transitions) {
            if (transition.id.find("arrive") != std::string::npos)
                set(transition, "guard", "schedule(times=[0, 500], values=[1, 0])");
        }
        double sojourns = 0;
        const Results results = run(net, {.until = 1000, .replications = 1, .departure = [&](const Departure& one) {
                                              sojourns += one.sojourn;
                                          }});
        ASSERT_EQ(results.flows.at(0).inside_at_end.value().value, 0) << name;
        EXPECT_GT(sojourns, 100) << name;
        EXPECT_NEAR(results.flows[0].population.value * 1000, sojourns, 1e-6) << name;
    }
}

TEST(Intervals, AllowForATurnThatNoRunTook) {
    const Net net = read_net("place p = 2, done\ngo: p -> done delay exponential(rate=1), servers inf", "f.pn");
    const Results results = run(net, {.until = 15, .replications = 100, .every = 15});
    const double exact = 2 * (1 - std::exp(-15));
    for (const Breakdown& figures : {static_cast<const Breakdown&>(results), results.intervals.at(0).figures}) {
        for (const Estimate& found : {figures.place("done").final.value(), figures.transition("go").count.value()}) {
            EXPECT_EQ(found.value, 2);
            EXPECT_GT(found.half_width, 2 - exact);
        }
    }
}

TEST(Intervals, NeedARunOfKnownLengthAndALimitedNumber) {
    EXPECT_THAT(refusal(backlog(), {.every = 1}), says("`RunOptions::every`", "`RunOptions::until`"));
    EXPECT_THAT(refusal(backlog(), {.until = 1e9, .every = 1}), says("`RunOptions::every`", "longer"));
    EXPECT_THAT(refusal(backlog(), {.until = 1, .every = 0}), says("`RunOptions::every`", "above 0"));
}

std::vector<std::string> customers_of(const Net& net, double until) {
    std::vector<std::string> rows;
    const auto departure = [&](const Departure& one) {
        std::ostringstream row;
        row << one.entrance << ">" << one.exit << " " << one.arrived << " " << one.left << " " << one.sojourn;
        rows.push_back(row.str());
    };
    (void)run(net, {.until = until, .departure = departure});
    return rows;
}

TEST(Customers, AreToldAsTheyLeave) {
    EXPECT_THAT(customers_of(backlog(), 6),
                testing::ElementsAre("arrive>serve 2 5 3", "arrive>serve 4 8 4", "arrive>serve 6 11 5"));
    const std::string two_ways_in = "place q = 1\na: -> q delay 2\nb: -> q delay 3\nflow jobs = q\n";
    EXPECT_THAT(customers_of(read_net(two_ways_in + "go: q -> delay 1.25", "f.pn"), 5),
                testing::ElementsAre(">go 0 1.25 1.25", "a>go 2 3.25 1.25", "b>go 3 4.5 1.5", "a>go 4 5.75 1.75"));
    EXPECT_THAT(customers_of(read_net(two_ways_in + "go: 3 q -> delay 0.5", "f.pn"), 4),
                testing::ElementsAre(">go 0 3.5 3.5", "a>go 2 3.5 1.5", "b>go 3 3.5 0.5", "a>go 4 6.5 2.5"));
}

TEST(AutomaticStep, IsARoundTenthOfTheShortestInterval) {
    EXPECT_EQ(automatic_step(backlog()), 0.2);
    EXPECT_EQ(automatic_step(service_cycle(15, 20)), 0.005);
    EXPECT_THAT(refusal([] { (void)automatic_step(Sketch().place("p", 1)); }), says("no time passes"));
}

}  // namespace
}  // namespace pnsim::test
