// Queues whose service has a heavy tail, against the formula of Pollaczek and Khinchine.
#include <cmath>

#include "pnsim/formats/load.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

/// Of 100 seeds, for M/G/1 at a load of 0.5 with a mean service of 1.
int sojourns_held(const std::string& service, double second_moment) {
    int held = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        const Results results =
            run(service_cycle(0.5, 1, service), {.precision = 0.05, .budget = 500'000, .seed = seed, .threads = 1});
        const Estimate found = results.flow("jobs").sojourn.mean;
        held += std::abs(found.value - (1 + second_moment / 2)) <= found.half_width ? 1 : 0;
    }
    return held;
}

TEST(HeavyTail, IsAllowedForInTheIntervals) {
    EXPECT_GE(sojourns_held("pareto(shape=2.5, scale=0.6)", 1.8), 89);
    EXPECT_GE(sojourns_held("lognormal(mean=1, sd=3)", 10), 89);
}

TEST(HeavyTail, LeavesNoIntervalForAMeanThatIsInfinite) {
    const Results results = run(service_cycle(0.2, 1, "pareto(shape=2, scale=0.5)"), {.budget = 1'000'000});
    EXPECT_EQ(results.outcome, Outcome::imprecise);
    EXPECT_EQ(results.flow("jobs").sojourn.mean.half_width, std::nullopt);
    EXPECT_TRUE(estimates(results.place("busy").tokens, 0.2));
    EXPECT_THAT(results.notes, testing::Contains(says("'finish'", "heavy tail", "infinite")));
}

TEST(HeavyTail, CostsLittleWhereNothingPilesUpBehindIt) {
    const Sketch delay_line =
        Sketch()
            .transition("in", "", "p", exponential(1))
            .transition("out", "p", "", {{"delay", "pareto(shape=2, scale=1)"}, {"servers", "inf"}});
    const Results results = run(delay_line);
    EXPECT_TRUE(estimates(results.place("p").tokens, 2, 0.011));
    EXPECT_LT(results.firings, 10'000'000U);
}

Results with_costs(const std::string& drawn, const std::string& averaged) {
    return run(read_net("attribute v\narrive: -> q delay exponential(rate=0.5), assign v = " + drawn +
                            "\nserve: q -> delay exponential(rate=1)\nflow jobs = q\nmeasure cost = average(" +
                            averaged + ", at=serve)\n",
                        "net.pn"),
               {.precision = 0.03, .budget = 1'000'000});
}

TEST(HeavyTail, OfAnAttributeWidensItsAverage) {
    const auto holds = [](const Results& results, double exact) {
        const Estimate cost = results.measure("cost");
        return results.outcome == Outcome::imprecise && std::abs(cost.value - exact) <= cost.half_width;
    };
    EXPECT_TRUE(holds(with_costs("discrete(values=[1, 5e8], weights=[1, 1e-9])", "v"), 1.5));
    EXPECT_TRUE(holds(with_costs("discrete(values=[-1, 1, -4e8], weights=[1, 1, 2e-9])", "v"), -0.4));
    EXPECT_TRUE(holds(with_costs("pareto(shape=1.2, scale=1)", "v"), 6));

    const Results jackpot = with_costs("exponential(mean=1)", "if(v > 20, 1e12, 1)");
    EXPECT_EQ(jackpot.measure("cost").half_width, std::nullopt);
    EXPECT_THAT(jackpot.notes, testing::Contains(says("'arrive'", "heavy tail")));

    const Results ordinary = with_costs("lognormal(mean=2, sd=1)", "v * v");
    EXPECT_EQ(ordinary.outcome, Outcome::steady);
    EXPECT_TRUE(estimates(ordinary.measure("cost"), 5, 0.03));
}

// The delay has no mean, but a rival or the end of the run cuts it short.
TEST(HeavyTail, DoesNotCountBeyondWhereItIsCutOff) {
    const Sketch once = Sketch().place("p", 1).transition("t", "p", "", {{"delay", "pareto(shape=1, scale=1)"}});
    EXPECT_TRUE(estimates(run(once, {.until = 10}).place("p").tokens, (1 + std::log(10)) / 10, 0.011));
    const Sketch raced = Sketch(once).transition("rival", "p", "", {{"delay", "10"}});
    EXPECT_TRUE(estimates(run(raced).end_time.value(), 1 + std::log(10), 0.011));
    EXPECT_EQ(run(once, {.budget = 100'000}).end_time.value().half_width, std::nullopt);
}

}  // namespace
}  // namespace pnsim::test
