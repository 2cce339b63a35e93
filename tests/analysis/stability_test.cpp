// What solve says of nets whose long run is decided far from where they start.
#include <fmt/format.h>

#include <cmath>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::ElementsAre;

/// A line of a net, with an exponential delay.
std::string timed(const std::string& arcs, const std::string& rate) {
    return fmt::format("{} delay exponential(rate={})\n", arcs, rate);
}

std::string queue_with(const std::string& arrivals, const std::string& service) {
    return timed("in: -> q", arrivals) + timed("out: q ->", service);
}

Results solved(const std::string& lines, const SolveOptions& options = {.limits = {.most_states = 50'000}}) {
    return solve(read_net(lines, "net.pn"), options);
}

void expect_mean(const std::string& lines, const std::string& place, double mean) {
    const Results results = solved(lines);
    EXPECT_EQ(results.outcome, Outcome::steady) << lines;
    EXPECT_NEAR(results.place(place).tokens.value, mean, 1e-8 * mean) << lines;
}

TEST(Stability, IsDecidedBeyondTheLastThreshold) {
    EXPECT_THAT(solved(queue_with("0.2", "if(#q > 3000, 0.1, 1)")).unstable, ElementsAre("q"));
    expect_mean(queue_with("1.5", "if(#q > 500, 2, 1)"), "q", 501);
    expect_mean(queue_with("0.5", "if(#q > 1e9, 0.9, 1)"), "q", 1);
}

// The second queue fills only with the first, but stays full while the first drains.
TEST(Stability, IsFoundAtOnceForQueuesWithJockeying) {
    const Results results =
        solved(queue_with("0.5", "2") + timed("other: r ->", "2") + "move: q -> r guard #q > #r + 1");
    EXPECT_EQ(results.outcome, Outcome::steady);
    EXPECT_LT(results.states, 1000);
    EXPECT_NEAR(results.transition("out").throughput.value + results.transition("other").throughput.value, 0.5, 1e-9);
}

TEST(Stability, IsLeftOpenWithItsCauseWhereNoChainReaches) {
    for (const char* service :
         {"if(#q > 1e9, 0.1, 1)", "1 / (1 + #q / 1e9)", "if(#q > 1e8 and #q < 1.01e8, 0.1, #q)"}) {
        const Results results = solved(queue_with("0.2", service));
        EXPECT_EQ(results.outcome, Outcome::imprecise) << service;
        EXPECT_FALSE(results.place("q").tokens.has_value()) << service;
        EXPECT_THAT(results.notes, testing::Contains(says("the rate of 'out' changes")));
    }
}

TEST(Stability, WeighsSlowClocksByTheirShareOfTime) {
    const auto with_outages = [](const std::string& repair) {
        return solved("place up = 1\n" + queue_with("0.5", "#up") + timed("fail: up -> down", "1e-17") +
                      timed("mend: down -> up", repair));
    };
    EXPECT_THAT(with_outages("0.9e-17").unstable, ElementsAre("q"));
    EXPECT_EQ(with_outages("1.1e-17").outcome, Outcome::imprecise);
}

TEST(Stability, KeepsRatesThatChangeForEverSolved) {
    expect_mean(queue_with("100", "0.1 * #q"), "q", 1000);
    expect_mean(queue_with("1 + #q / 2", "#q"), "q", 2);
    expect_mean(queue_with("0.8", "#q / (#q + 1)"), "q", 8);
    expect_mean("place idle = 1\nseize: try, idle -> busy priority 2\nfail: try -> orbit\n" +
                    timed("in: -> try", "0.7") + timed("retry: orbit -> try", "0.5 * #orbit") +
                    timed("finish: busy -> idle", "1"),
                "orbit", 4.9);
}

// The second mode is reached with a probability of 10^-420, and holds all of the long run.
TEST(Stability, FindsASecondModeBeyondTheEdge) {
    expect_mean(queue_with("0.2", "if(#q > 600 and #q < 3000, 0.1, 1)"), "q", 2998.25);
}

TEST(Stability, FindsAnEndBeyondTheEdge) {
    const Results crash = solved("place on = 1\ncrash: on -> guard #q > 100\n" + queue_with("0.2 * #on", "1"));
    EXPECT_EQ(crash.outcome, Outcome::finished);
    // The mean time from n tokens to n + 1 is 2 (2^(n+1) - 1).
    const Results first_passage = solved(queue_with("0.5", "1"), {.stop_when = Expression("#q >= 200", {}, "stop")});
    EXPECT_NEAR(first_passage.end_time.value().value / std::ldexp(1, 202), 1, 1e-9);
}

TEST(Stability, JudgesCoupledQueuesTogether) {
    const auto pair = [](const std::string& first, const std::string& second) {
        return timed("i: -> a", "0.2") + timed("j: -> b", "0.2") + timed("x: a ->", first) + timed("y: b ->", second);
    };
    EXPECT_THAT(solved(pair("if(#b > 40, 0.1, 1)", "if(#a > 40, 0.1, 1)")).unstable, ElementsAre("a", "b"));
    expect_mean(pair("#a / (#a + #b)", "#b / (#a + #b)"), "a", 1.0 / 3);
    const auto line = [](const std::string& second) {
        return timed("in: -> a", "1") + timed("x: a -> b", "2") + timed("y: b ->", second);
    };
    EXPECT_THAT(solved(line("0.9999")).unstable, ElementsAre("b"));
    EXPECT_EQ(solved(line("1.0001")).outcome, Outcome::imprecise);
}

TEST(Stability, SolvesQueuesThatFillOnlyTogether) {
    const Results results = solved(timed("in: -> door", "1") + timed("x: a ->", "1") + timed("y: b ->", "1") +
                                   "left: door -> a guard #a <= #b\nright: door -> b guard #b <= #a");
    EXPECT_EQ(results.outcome, Outcome::steady);
    EXPECT_NEAR(results.transition("x").throughput.value, 0.5, 1e-9);
}

// Beyond 100 tokens the queue would run away, but it cannot get past 100.
TEST(Stability, IgnoresLevelsThatCannotBeReached) {
    expect_mean(queue_with("if(#q == 100, 0, 1)", "if(#q > 100, 0.5, 1)"), "q", 50);
}

// The chain is too wide to reduce cheaply, and iteration cannot weigh the two modes of `a`.
TEST(Stability, WeighsTheModesOfALargeBoundedChain) {
    expect_mean("place a capacity 200\nplace b capacity 120\n" + timed("i: -> a", "0.5") +
                    timed("x: a ->", "if(#a > 60, 0.25, 1)") + timed("j: -> b", "0.9") + timed("y: b ->", "1"),
                "a", 199);
}

}  // namespace
}  // namespace pnsim::test
