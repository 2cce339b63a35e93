// Measures that plain runs never see, against closed forms and `solve`.
#include <cmath>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::Contains;
using testing::Not;

Net with_rare_measure(const std::string& text, const std::string& measure) {
    return read_net(text + "\nmeasure m = " + measure, "net.pn");
}

testing::AssertionResult is_split_to(const Net& net, double exact, const RunOptions& options = {.precision = 0.2}) {
    const Results results = run(net, options);
    EXPECT_THAT(results.notes, Contains(says("'m'", "by splitting")));
    EXPECT_NE(results.outcome, Outcome::imprecise);
    return estimates(results.measure("m"), exact, options.precision);
}

testing::AssertionResult is_split_to_solution(const Net& net, std::optional<double> until = {}) {
    return is_split_to(net, solve(net, {.until = until}).measure("m").value, {.precision = 0.2, .until = until});
}

std::string units(int count, const std::string& failure, const std::string& repair) {
    return "place up = " + std::to_string(count) + ", down\nfail: up -> down servers inf, delay " + failure +
           "\nrepair: down -> up delay " + repair;
}

const std::string small_buffer = R"(place q capacity 12
    arrive: -> q delay exponential(rate=0.2), when_full lose
    serve: q -> delay exponential(rate=1)
    flow jobs = q)";
const std::string two_in_line = R"(arrive: -> first delay exponential(rate=1)
    pass: first -> second delay exponential(rate=4)
    leave: second -> delay exponential(rate=6)
    flow jobs = first, second)";

TEST(Splitting, FindsALossHoweverItIsAskedFor) {
    const double full = 0.8 * std::pow(0.2, 12) / (1 - std::pow(0.2, 13));
    EXPECT_TRUE(is_split_to(with_rare_measure(small_buffer, "loss(jobs)"), full));
    EXPECT_TRUE(is_split_to(with_rare_measure(small_buffer, "lost(arrive) / rate(arrive)"), full));
    EXPECT_TRUE(is_split_to(with_rare_measure(small_buffer, "1e6 * mean(max(0, #q - 10))"), 7e6 * full));
}

// By Jackson's theorem, the second queue is that of M/M/1. It fills when the first empties a backlog into it.
TEST(Splitting, CountsThePlacesUpstreamOfTheCondition) {
    EXPECT_TRUE(is_split_to(with_rare_measure(two_in_line, "mean(#second >= 10)"), std::pow(6.0, -10)));
}

TEST(Splitting, FindsLateCustomers) {
    const double late = (5 * std::exp(-3.0 * 5) - 3 * std::exp(-5.0 * 5)) / 2;
    EXPECT_TRUE(is_split_to(with_rare_measure(two_in_line, "1 - within(jobs, 5)"), late, {.precision = 0.3}));
    const Sketch seldom_any_wait = service_cycle(1, 10).measure("m", "1 - within(queue, 0.2)");
    EXPECT_TRUE(is_split_to(seldom_any_wait, erlang_c(10, 1) * std::exp(-9 * 0.2), {.precision = 0.3}));
}

TEST(Splitting, TakesRepairsOfAnyLaw) {
    for (const char* repair :
         {"1", "uniform(min=0, max=2)", "weibull(shape=0.6, scale=1)", "lognormal(mean=1, sd=2)"}) {
        EXPECT_TRUE(
            is_split_to_solution(with_rare_measure(units(4, "exponential(rate=1e-4)", repair), "mean(#up == 0)")))
            << repair;
    }
}

// Forcing the common cause alone would give a narrow interval that leaves out the four separate failures.
TEST(Splitting, AddsUpCausesThatLieAtDifferentDistances) {
    const Net net = with_rare_measure(
        units(4, "exponential(rate=1e-3)", "1") + "\ncommon: 4 up -> 4 down delay exponential(rate=1e-12)",
        "mean(#up == 0)");
    EXPECT_TRUE(is_split_to_solution(net));
}

TEST(Splitting, KeepsTheDigitsOfADifferenceFromOne) {
    EXPECT_TRUE(is_split_to(
        with_rare_measure(units(3, "exponential(rate=1e-7)", "1, servers inf"), "1 - mean(#up > 0)"), 1e-21));
}

TEST(Splitting, ForcesABranchThatNoRunWouldTake) {
    const Net net = with_rare_measure(R"(place up = 1
        fault: up -> test delay exponential(rate=1)
        covered: test -> up weight 1e12
        uncovered: test -> down
        repair: down -> up delay 10)",
                                      "mean(#down)");
    EXPECT_TRUE(is_split_to(net, 1e-11));
}

// No run meets an outage, and yet the outages take a third of all time.
TEST(Splitting, CountsTheTimeOfOutagesThatOnlyCopiesMeet) {
    const Net net = with_rare_measure(R"(place up = 1
        fault: up -> test delay exponential(rate=1)
        covered: test -> up weight 1e9
        uncovered: test -> down
        repair: down -> up delay 5e8)",
                                      "mean(#down)");
    EXPECT_TRUE(estimates(run(net, {.precision = 0.05, .budget = 10'000'000}).measure("m"), 1.0 / 3));
}

TEST(Splitting, EndsCopiesWithTheirFiniteRun) {
    const std::string pair = units(3, "exponential(rate=1e-4)", "exponential(rate=1)");
    EXPECT_TRUE(is_split_to_solution(with_rare_measure(pair, "final(#up == 0)"), 10));
    EXPECT_TRUE(is_split_to_solution(with_rare_measure(pair, "mean(#up == 0)"), 3));
    EXPECT_TRUE(is_split_to_solution(with_rare_measure(pair + "\ncrash: 3 down -> 3 up", "count(crash)"), 100));
    const Net ruin = with_rare_measure(R"(place n = 1
        win: n -> 2 n delay exponential(rate=1), guard #n < 12
        lose: n -> delay exponential(rate=5), guard #n < 12)",
                                       "final(#n == 12)");
    EXPECT_TRUE(is_split_to(ruin, 4 / (std::pow(5.0, 12) - 1)));
}

// All clocks start at time 0, so copies that kept them would all fail at the same instants.
TEST(Splitting, RedrawsClocksGivenTheirAge) {
    const Net net = with_rare_measure("place up = 4\nfail: up -> delay weibull(shape=2, scale=700), servers inf",
                                      "final(#up == 0)");
    EXPECT_TRUE(is_split_to(net, std::pow(-std::expm1(-1.0 / 49), 4), {.precision = 0.3, .until = 100}));
}

// The sizes of the batches are random, so there is no chain to guide the copies. They are geometric, as in M[X]/M/1,
// whose tail is 0.2 * 0.6^(n - 1).
TEST(Splitting, FallsBackOnTheDistanceFromTheCondition) {
    const Net net = with_rare_measure(R"net(arrive: -> q*(geometric(mean=2)) delay exponential(rate=0.1)
        serve: q -> delay exponential(rate=1))net",
                                      "mean(#q >= 26)");
    EXPECT_TRUE(is_split_to(net, 0.2 * std::pow(0.6, 25), {.precision = 0.3}));
}

TEST(Splitting, GivesIntervalsThatHold) {
    const Net net = with_rare_measure(units(4, "exponential(rate=1e-3)", "1"), "mean(#up == 0)");
    const double exact = solve(net).measure("m").value;
    int held = 0;
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
        const Estimate found = run(net, {.precision = 0.2, .budget = 2'000'000, .seed = seed}).measure("m");
        EXPECT_LE(found.half_width.value_or(1), 0.2 * found.value);
        held += std::abs(found.value - exact) <= found.half_width ? 1 : 0;
    }
    EXPECT_GE(held, 16);
}

TEST(Splitting, KeepsToTheBudgetAndToTheSeed) {
    const Net net = with_rare_measure(small_buffer, "loss(jobs)");
    const Results one = run(net, {.budget = 3'000'000, .threads = 1});
    const Results three = run(net, {.budget = 3'000'000, .threads = 3});
    EXPECT_EQ(one.outcome, Outcome::imprecise);
    EXPECT_LE(one.firings, 3'000'000U);
    EXPECT_GT(one.measure("m").value, 0);
    EXPECT_EQ(one.measure("m").value, three.measure("m").value);
    EXPECT_EQ(one.measure("m").half_width, three.measure("m").half_width);
}

TEST(Splitting, LeavesTheBoundWhereItCannotHelp) {
    const Results impossible = run(with_rare_measure(small_buffer, "mean(#q > 12)"), {.budget = 3'000'000});
    EXPECT_TRUE(impossible.measure("m").never_seen);
    EXPECT_THAT(impossible.notes, Not(Contains(says("splitting"))));
    // The long run is spent with all units down for good, so the small chance of getting there is no estimate of it.
    const std::string absorbing = units(3, "exponential(rate=1e-4)", "exponential(rate=1), guard #up > 0");
    const Estimate found = run(with_rare_measure(absorbing, "mean(#up == 0)"), {.budget = 3'000'000}).measure("m");
    EXPECT_FALSE(found.value > 0 && found.half_width && found.value + *found.half_width < 1);
}

TEST(WeightedRuns, GiveTheFiguresOfARareJam) {
    const Net net = read_net(R"(place idle = 1
        arrive: -> q delay exponential(rate=0.3)
        ok: q, idle -> busy weight 99999
        jam: q, idle -> jammed
        done: busy -> idle delay exponential(mean=1)
        clear: jammed -> idle delay exponential(mean=400)
        flow jobs = q, busy, jammed
        measure prompt = within(jobs, 10, by=any))",
                             "net.pn");
    const Results exact = solve(net);
    const Results found = run(net, {.precision = 0.04, .budget = 20'000'000});
    EXPECT_THAT(found.notes, Contains(says("'jam'", "importance sampling")));
    EXPECT_EQ(found.outcome, Outcome::steady);
    EXPECT_TRUE(estimates(found.flow("jobs").population, exact.flow("jobs").population.value));
    EXPECT_TRUE(estimates(found.flow("jobs").sojourn.mean, exact.flow("jobs").sojourn.mean.value));
    EXPECT_TRUE(
        estimates(percentile(found.flow("jobs").sojourn, 99), percentile(exact.flow("jobs").sojourn, 99).value));
    EXPECT_TRUE(estimates(found.measure("prompt"), exact.measure("prompt").value, 0.001));
    EXPECT_TRUE(estimates(found.transition("jam").throughput, 3e-6));
    EXPECT_TRUE(estimates(found.transition("clear").throughput, 3e-6));
    EXPECT_TRUE(estimates(found.place("jammed").inflow, 3e-6));
}

TEST(WeightedRuns, GiveTheFiguresOfADoubleFailure) {
    const Net net = read_net(units(2, "exponential(mean=40000)", "exponential(mean=400)") + R"(
        arrive: -> q delay exponential(rate=0.3)
        serve: q -> delay exponential(rate=1), speed min(#up, 1)
        flow jobs = q)",
                             "net.pn");
    const Results found = run(net, {.precision = 0.03, .budget = 30'000'000});
    EXPECT_THAT(found.notes, Contains(says("'fail'", "importance sampling")));
    EXPECT_TRUE(estimates(found.flow("jobs").population, solve(net).flow("jobs").population.value, 0.03));
}

// The runs see from none to a few visits, whose lengths vary far more than their number.
TEST(FewVisits, GiveAnIntervalThatAllowsForTheirLengths) {
    const Net net = read_net(R"(place up = 1
        tick: up -> up delay exponential(rate=1)
        fail: up -> down delay exponential(rate=1e-3)
        repair: down -> up delay exponential(rate=1)
        measure m = mean(#down))",
                             "net.pn");
    const double exact = solve(net, {.until = 50}).measure("m").value;
    int held = 0;
    for (std::uint64_t seed = 1; seed <= 200; ++seed) {
        const Estimate found = run(net, {.until = 50, .replications = 40, .seed = seed, .threads = 1}).measure("m");
        held += !found.half_width || std::abs(found.value - exact) <= *found.half_width ? 1 : 0;
    }
    EXPECT_GE(held, 186);
}

}  // namespace
}  // namespace pnsim::test
