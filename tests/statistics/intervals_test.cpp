// How often intervals hold the exact value, over seeds.
#include <cmath>
#include <numbers>

#include "pnsim/model/settings.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using Pick = std::function<Estimate(const Results&)>;

/// Of 200 intervals that hold 95% of the time, fewer than 181 hold once in 370 tries.
void expect_coverage(const Net& net, RunOptions options, const std::vector<std::pair<Pick, double>>& figures) {
    std::vector<int> covered(figures.size());
    options.threads = 1;
    for (options.seed = 0; options.seed < 200; ++options.seed) {
        const Results results = run(net, options);
        for (std::size_t i = 0; i < figures.size(); ++i) {
            const Estimate found = figures[i].first(results);
            covered[i] += std::abs(found.value - figures[i].second) <= found.half_width.value_or(-1) ? 1 : 0;
        }
    }
    EXPECT_THAT(covered, testing::Each(testing::AllOf(testing::Ge(181), testing::Lt(200))));
}

TEST(Intervals, HoldMeansRatiosAndPercentilesOfABusyQueue) {
    expect_coverage(service_cycle(0.8).measure("ratio", "wait(queue) / wait(jobs)"), {.precision = 0.04},
                    {{[](const Results& r) { return r.flow("jobs").sojourn.mean; }, 5},
                     {[](const Results& r) { return r.flow("jobs").population; }, 4},
                     {[](const Results& r) { return r.measure("ratio"); }, 0.8},
                     {[](const Results& r) { return percentile(r.flow("jobs").sojourn, 50); }, 5 * std::numbers::ln2},
                     {[](const Results& r) { return percentile(r.flow("jobs").sojourn, 95); }, 5 * std::log(20)}});
}

TEST(Intervals, HoldAfterAStartFarFromTheSteadyState) {
    expect_coverage(service_cycle(0.5).place("queue", 300), {.precision = 0.05},
                    {{[](const Results& r) { return r.flow("jobs").population; }, 1}});
}

TEST(Intervals, HoldTheEndTimeOfFiniteRuns) {
    expect_coverage(Sketch().place("p", 3).transition("t", "p", "", exponential(1, {{"servers", "inf"}})),
                    {.precision = 0.03},
                    {{[](const Results& r) { return r.end_time.value(); }, 1 + 1.0 / 2 + 1.0 / 3}});
}

TEST(Intervals, AllowForWhereARunWithoutChanceIsCutOff) {
    const Results results =
        run(Sketch().transition("a", "", "p", {{"delay", "0.7"}}).transition("b", "p", "", {{"delay", "0.3"}}));
    EXPECT_TRUE(estimates(results.transition("a").throughput, 1 / 0.7, 0.01));
    EXPECT_TRUE(estimates(results.place("p").tokens, 3.0 / 7, 0.01));
}

TEST(Intervals, BoundWhatWasNeverSeen) {
    const Results results =
        run(service_cycle(0.1).transition("alarm", "queue*50", "").measure("m", "mean(#queue > 49)"),
            {.budget = 1'000'000});
    for (const Estimate& figure : {results.transition("alarm").throughput, results.measure("m")}) {
        EXPECT_TRUE(figure.never_seen && figure.value == 0);
        EXPECT_THAT(figure.half_width.value(), testing::AllOf(testing::Gt(0), testing::Lt(0.01)));
    }
    EXPECT_EQ(results.outcome, Outcome::imprecise);
}

TEST(Intervals, AreAbsentForOneRandomRun) {
    const Results results =
        run(service_cycle(0.5).measure("in_time", "within(queue, 1000)").measure("long", "mean(#queue > 99)"),
            {.until = 100, .replications = 1});
    for (const Estimate& figure :
         {results.flow("jobs").population, results.measure("in_time"), results.measure("long")}) {
        EXPECT_TRUE(figure.has_value() && !figure.half_width && !figure.never_seen);
    }
}

/// In one run of so many, every customer is late.
Sketch bad_days(int one_in) {
    return Sketch()
        .place("dawn", 1)
        .transition("good", "dawn", "", {{"weight", std::to_string(one_in - 1)}})
        .transition("bad", "dawn", "slow")
        .transition("come", "", "desk", {{"delay", "1"}})
        .transition("go", "desk", "", {{"delay", "0.1 + 0.5 * #slow"}})
        .measure("in_time", "within(desk, 0.5)");
}

/// Of 200 seeds. The interval of a rare event errs on the wide side.
int times_held(const Net& net, RunOptions options, const Pick& pick, double exact) {
    int held = 0;
    options.threads = 1;
    for (options.seed = 0; options.seed < 200; ++options.seed) {
        const Estimate found = pick(run(net, options));
        held += std::abs(found.value - exact) <= found.half_width ? 1 : 0;
    }
    return held;
}

TEST(Intervals, HoldAShareThatFailsInRareBursts) {
    const Pick in_time = [](const Results& r) { return r.measure("in_time"); };
    for (const int one_in : {20, 50, 200}) {
        EXPECT_GE(times_held(bad_days(one_in), {.until = 50, .replications = 64}, in_time, 1 - 1.0 / one_in), 181)
            << one_in;
    }
}

TEST(Intervals, HoldALossThatFewRunsSee) {
    Sketch net = service_cycle(0.8).place("queue", {{"capacity", "30"}});
    set(net.net, "arrive.when_full", "lose");
    const Pick loss = [](const Results& r) { return r.flow("jobs").loss; };
    EXPECT_GE(times_held(net, {.precision = 0.1}, loss, 0.2 * std::pow(0.8, 31) / (1 - std::pow(0.8, 32))), 181);
}

TEST(Intervals, BoundAnUnseenLossMoreTightlyInALongerRun) {
    Sketch net = service_cycle(0.5).place("queue", {{"capacity", "60"}});
    set(net.net, "arrive.when_full", "lose");
    const auto bound = [&](std::uint64_t budget) {
        return run(net, {.precision = 1e-6, .budget = budget}).flow("jobs").loss.half_width.value();
    };
    EXPECT_NEAR(bound(400'000) / bound(4'000'000), 10, 2);
}

TEST(Percentiles, AreExactAtAtomsAndHonestInNarrowPeaks) {
    const Durations fixed = run(service_cycle(0.3, 1, "1.234")).flow("jobs").sojourn;  // 63% do not wait
    EXPECT_EQ(percentile(fixed, 50).value, 1.234);
    EXPECT_EQ(percentile(fixed, 50).half_width, 0);
    const Durations narrow = run(service_cycle(1, 1000, "normal(mean=100, sd=0.05)")).flow("jobs").sojourn;
    EXPECT_TRUE(estimates(percentile(narrow, 95), 100 + 1.6449 * 0.05, 0.01));
}

}  // namespace
}  // namespace pnsim::test
