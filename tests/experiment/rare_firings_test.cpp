// What none or few of the finite runs saw must not leave a narrow interval that is wrong.
#include <cmath>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

bool is_honest(const Estimate& found, double exact) {
    return !found.half_width || std::abs(found.value - exact) <= *found.half_width;
}

/// Of 20 seeds, how many give no interval or one that holds the exact value.
template <class Pick>
int honest_seeds(const Net& net, RunOptions options, double exact, const Pick& pick) {
    int honest = 0;
    for (options.seed = 1; options.seed <= 20; ++options.seed)
        honest += is_honest(pick(run(net, options)), exact) ? 1 : 0;
    return honest;
}

// One job in 20,000 takes 20,000 times as long, which doubles the mean. The 2,000 jobs hardly ever include one.
TEST(RareFirings, OfABranchWidenTheMeanSojourn) {
    const Net net = read_net(R"(arrive: -> q delay exponential(rate=1)
        ok: q -> busy weight 19999
        jam: q -> jammed weight 1
        done: busy -> delay exponential(mean=1), servers inf
        clear: jammed -> delay exponential(mean=20001), servers inf
        flow jobs = q, busy, jammed)",
                             "f.pn");
    const RunOptions options{.until = 10, .replications = 200, .every = 5, .threads = 1};
    const Results results = run(net, options);
    EXPECT_TRUE(is_honest(results.flow("jobs").sojourn.mean, 2));
    EXPECT_TRUE(is_honest(results.intervals.at(1).figures.flow("jobs").sojourn.mean, 2));
    EXPECT_TRUE(estimates(results.flow("jobs").arrival_rate, 1, 0.06));
    EXPECT_THAT(results.notes, testing::Contains(testing::HasSubstr("'jam' fired in few")));
}

TEST(RareFirings, OfAChoiceAtTheStartWidenTheEndTime) {
    const Net net = read_net(R"(place new = 1
        pass: new -> sound weight 999
        flaw: new -> faulty weight 1
        quick: sound -> delay uniform(min=0.9, max=1.1)
        slow: faulty -> delay 1001)",
                             "f.pn");
    const auto end_time = [](const Results& results) { return results.end_time.value(); };
    EXPECT_GE(honest_seeds(net, {.replications = 100, .threads = 1}, 2, end_time), 19);
    EXPECT_TRUE(estimates(end_time(run(net, {.precision = 0.1})), 2, 0.1));
}

TEST(RareFirings, OfASlowClockWidenATimeAverage) {
    const Net net = read_net(R"(place up = 1, level = 1, spilt
        tick: level -> level delay exponential(rate=1)
        fail: up -> 10000 spilt delay exponential(rate=1e-4))",
                             "f.pn");
    const double exact = solve(net, {.until = 10}).place("spilt").tokens.value;
    const auto spilt = [](const Results& results) { return results.place("spilt").tokens; };
    EXPECT_GE(honest_seeds(net, {.until = 10, .replications = 100, .threads = 1}, exact, spilt), 19);
}

TEST(RareFirings, ThatCannotHappenChangeNothing) {
    const std::string desk =
        "place open = 1\narrive: -> q delay exponential(rate=1)\nflow jobs = q\n"
        "serve: q, ?open -> delay exponential(rate=2)\n";
    const RunOptions options{.until = 10, .replications = 200};
    const Estimate plain = run(read_net(desk, "f.pn"), options).flow("jobs").sojourn.mean;
    const Estimate closing = run(read_net(desk + "close: open -> delay uniform(min=500, max=600)", "f.pn"), options)
                                 .flow("jobs")
                                 .sojourn.mean;
    EXPECT_NEAR(closing.half_width.value(), plain.half_width.value(), 1e-6);
}

TEST(RareFirings, ThatStrandCustomersLeaveTheirMeanWithoutAnInterval) {
    const Net net = read_net(R"(place up = 1
        arrive: -> q delay exponential(rate=1)
        serve: q, ?up -> delay exponential(rate=2)
        fail: up -> delay exponential(rate=1e-7)
        flow jobs = q)",
                             "f.pn");
    const FlowResults jobs = run(net, {.until = 10, .replications = 32}).flow("jobs");
    EXPECT_FALSE(jobs.sojourn.mean.half_width);
    EXPECT_TRUE(jobs.population.half_width);
}

}  // namespace
}  // namespace pnsim::test
