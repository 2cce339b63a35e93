// The distributions of a place's tokens and of a run's end, as a simulation estimates them.
#include <cmath>

#include "pnsim/formats/load.hpp"
#include "pnsim/report/report.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

TEST(TokenDistribution, IsSampledInALongRun) {
    const Results results = run(service_cycle(0.6), {.precision = 0.004});
    const std::vector<double>& shares = results.place("queue").distribution;
    ASSERT_GT(shares.size(), 6U);
    EXPECT_NEAR(shares[0], 1 - 0.36, 0.01);
    for (int n = 1; n < 6; ++n) EXPECT_NEAR(shares[n], 0.4 * std::pow(0.6, n + 1), 0.007) << n;
    EXPECT_NEAR(results.place("busy").distribution.at(1), results.place("busy").tokens.value, 1e-12);
}

// Almost all the time passes between two firings, and almost all firings fall into short bursts.
TEST(TokenDistribution, WeighsMarkingsByTimeAndNotByFirings) {
    const Net net = read_net(
        "place calm = 2\nflare: calm * 2 -> burst delay exponential(mean=90)\nspin: ?burst -> delay "
        "exponential(rate=20)\n"
        "settle: burst -> calm * 2 delay exponential(mean=10)",
        "net.pn");
    EXPECT_NEAR(run(net, {.precision = 0.02}).place("calm").distribution.at(2), 0.9, 0.02);
}

TEST(TokenDistribution, IsExactInAShortRun) {
    const Net net = read_net("place p = 3\nt: p -> delay 2", "net.pn");
    EXPECT_THAT(run(net, {.until = 8}).place("p").distribution, testing::ElementsAre(0.25, 0.25, 0.25, 0.25));
}

TEST(TokenDistribution, CoversManyShortRuns) {
    const Net net = read_net("place p = 2\nt: p -> delay exponential(rate=1), servers inf", "net.pn");
    const Results results = run(net, {.until = 1, .replications = 200'000});
    EXPECT_NEAR(results.place("p").distribution.at(2), -std::expm1(-2) / 2, 0.015);
}

TEST(EndTimeDistribution, IsGivenIfEveryRunEnds) {
    const Net net = read_net("place p = 1\nt: p -> delay exponential(mean=2)", "net.pn");
    const Durations found = run(net).end_time_distribution.value();
    EXPECT_TRUE(estimates(found.mean, 2));
    EXPECT_TRUE(estimates(percentile(found, 90), 2 * std::log(10)));
    EXPECT_FALSE(run(net, {.until = 1}).end_time_distribution.has_value());
}

TEST(Numbers, WriteZeroWithoutAnExponent) { EXPECT_EQ(as_text({1e-7, 7e-5}), "0 ± 7e-5"); }

}  // namespace
}  // namespace pnsim::test
