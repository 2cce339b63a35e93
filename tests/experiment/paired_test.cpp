// Intervals over several points, which share their random numbers.
#include "pnsim/experiment/sweep.hpp"
#include "pnsim/report/report.hpp"
#include "support/queue_net.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

constexpr int seeds = 400;

/// Of 400 trials, a rate of 95% gives from 367 to 392 in 997 cases of 1,000.
auto is_about_95_percent() { return testing::AllOf(testing::Ge(367), testing::Le(392)); }

int holds(const Estimate& found, double exact) { return std::abs(found.value - exact) <= found.half_width ? 1 : 0; }

const Estimate& difference(const SweepPoint& point, const std::string& figure) {
    return point.differences
        .at(std::ranges::find(point.differences, figure, &Difference::figure) - point.differences.begin())
        .value;
}

/// M/M/inf from empty, whose mean over the first ten units of time is known.
Net pool() {
    return read_net(
        "param lambda = 1, mu = 1\narrive: -> q delay exponential(rate=lambda)\n"
        "serve: q -> delay exponential(rate=mu), servers inf\nflow jobs = q\nmeasure n = mean(#q)",
        "f.pn");
}
double pool_mean(double lambda, double mu) { return lambda / mu * (1 + std::expm1(-10 * mu) / (10 * mu)); }

TEST(Baseline, HoldsTheTrueDifferenceInTheSteadyState) {
    int held = 0;
    for (unsigned seed = 1; seed <= seeds; ++seed) {
        const SweepResults found = sweep(queue_net(), {.factors = {factor_of("mu", "1,1.1")},
                                                       .run = {.precision = 0.05, .seed = seed},
                                                       .baseline = {{"mu", "1.0"}}});
        held += holds(difference(found.points.at(1), "jobs W"), 1 / 0.6 - 1 / 0.5);
    }
    EXPECT_THAT(held, is_about_95_percent());
}

TEST(Baseline, IsFarNarrowerThanEitherFigureAndStillHolds) {
    int held = 0;
    double narrowing = 0;
    for (unsigned seed = 1; seed <= seeds; ++seed) {
        const SweepResults found = sweep(pool(), {.factors = {factor_of("lambda", "2,2.1")},
                                                  .run = {.until = 10, .replications = 100, .seed = seed},
                                                  .baseline = {{"lambda", "2"}}});
        const Estimate& paired = difference(found.points.at(1), "n");
        held += holds(paired, pool_mean(2.1, 1) - pool_mean(2, 1));
        narrowing += paired.half_width.value() / found.points[1].results.measure("n").half_width.value() / seeds;
    }
    EXPECT_THAT(held, is_about_95_percent());
    EXPECT_LT(narrowing, 0.6);
}

TEST(Baseline, HoldsWherePointsHaveDifferentNumbersOfRuns) {
    int held = 0;
    for (unsigned seed = 1; seed <= seeds; ++seed) {
        const auto prepare = [](Net& net, RunOptions& run) {
            run.replications = net.parameters[0].value.text() == "2" ? 20 : 150;
        };
        const SweepResults found = sweep(pool(), {.factors = {factor_of("lambda", "2,2.1")},
                                                  .run = {.until = 10, .seed = seed},
                                                  .prepare = prepare,
                                                  .baseline = {{"lambda", "2"}}});
        held += holds(difference(found.points.at(1), "n"), pool_mean(2.1, 1) - pool_mean(2, 1));
    }
    EXPECT_THAT(held, is_about_95_percent());
}

TEST(Baseline, IsThePointThatIsOtherwiseAlike) {
    SweepOptions options{
        .factors = {factor_of("lambda", "0.2,0.5"), factor_of("mu", "1,2")}, .exact = true, .baseline = {{"mu", "1"}}};
    const SweepResults found = sweep(queue_net(), options);
    EXPECT_EQ(found.points.at(3).baseline, 2U);
    EXPECT_NEAR(difference(found.points[3], "jobs W").value, 1 / 1.5 - 1 / 0.5, 1e-8);
    EXPECT_THAT(as_csv(found), says("Δ jobs W,Δ jobs W ±"));
    options.baseline.push_back({"lambda", "0.2"});
    EXPECT_NEAR(difference(sweep(queue_net(), options).points.at(3), "jobs W").value, 1 / 1.5 - 1 / 0.8, 1e-8);
    options.baseline = {{"mu", "3"}};
    EXPECT_THAT(refusal([&] { (void)sweep(queue_net(), options); }), says("no point has 'mu=3'"));
}

TEST(Baseline, ClaimsNoCertaintyWhereNoRunDiffered) {
    const SweepResults found = sweep(
        queue_net(),
        {.factors = {factor_of("q.capacity", "40,50")}, .run = {.precision = 0.1}, .baseline = {{"q.capacity", "40"}}});
    const Estimate& paired = difference(found.points.at(1), "jobs L");
    EXPECT_EQ(paired.value, 0);
    EXPECT_EQ(paired.half_width, found.points[1].results.flow("jobs").population.half_width);
}

TEST(Baseline, HoldsWhereFewRunsDiffer) {
    for (const std::string room : {"3", "4", "6"}) {
        SweepOptions options{.factors = {factor_of("q.capacity", room + ",20")},
                             .run = {.until = 20, .replications = 64},
                             .exact = true,
                             .baseline = {{"q.capacity", "20"}}};
        const double exact = difference(sweep(queue_net(), options).points.at(0), "jobs L").value;
        options.exact = false;
        int held = 0;
        for (options.run.seed = 1; options.run.seed <= seeds; ++options.run.seed) {
            held += holds(difference(sweep(queue_net(), options).points.at(0), "jobs L"), exact);
        }
        EXPECT_GE(held, 367) << room;
    }
}

// The mean is in proportion to lambda, so a straight line is the true model.
TEST(Fit, HasIntervalsThatHoldAndATestThatSeldomCriesWolf) {
    int slopes = 0;
    int adequate = 0;
    int curves_noticed = 0;
    for (unsigned seed = 1; seed <= seeds; ++seed) {
        const auto fit = [&](const char* factor) {
            return sweep(pool(), {.factors = {factor_of(factor, "1..4")},
                                  .run = {.until = 10, .replications = 64, .seed = seed},
                                  .fit = "n"})
                .fit.value();
        };
        const Fit line = fit("lambda");
        slopes += holds(line.coefficients.at(1).value, pool_mean(1.5, 1));
        adequate += line.adequate.value() ? 1 : 0;
        curves_noticed += fit("mu").adequate.value() ? 0 : 1;
    }
    EXPECT_THAT(slopes, is_about_95_percent());
    EXPECT_GE(adequate, 367);
    EXPECT_GE(curves_noticed, 390);
}

TEST(Fit, HasCorrelationsWhoseIntervalsHold) {
    SweepOptions options{.factors = {factor_of("lambda", "2,3"), factor_of("mu", "1,1.5")},
                         .run = {.until = 10, .replications = 64},
                         .fit = "n"};
    const std::array y{pool_mean(2, 1), pool_mean(2, 1.5), pool_mean(3, 1), pool_mean(3, 1.5)};
    double squares = 0;
    for (const double one : y) squares += std::pow(one - (y[0] + y[1] + y[2] + y[3]) / 4, 2);
    const double exact = (y[2] + y[3] - y[0] - y[1]) / std::sqrt(4 * squares);
    int held = 0;
    for (options.run.seed = 1; options.run.seed <= seeds; ++options.run.seed) {
        held += holds(sweep(pool(), options).fit.value().correlations.at(0).value, exact);
    }
    EXPECT_THAT(held, is_about_95_percent());
}

}  // namespace
}  // namespace pnsim::test
