// Each method of `solve` against closed forms.
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/report/markov_chain.hpp"
#include "support/agreement.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::ElementsAre;

Results solution_of(const std::string& lines, const SolveOptions& options = {}) {
    return solve(read_net(lines, "net.pn"), options);
}

std::string why_unsolved(const std::string& lines, const SolveOptions& options = {}) {
    return refusal([&] { std::ignore = solution_of(lines, options); });
}

SolveOptions stopping_when(const std::string& holds) { return {.stop_when = Expression(holds, {}, "the condition")}; }

std::string single_queue(double arrivals, const std::string& service) {
    return fmt::format("in: -> q delay exponential(rate={})\nout: q -> delay {}\nflow jobs = q\n", arrivals, service);
}

TEST(MatrixGeometric, SumsEveryLevelOfALongQueue) {
    const double load = 1 - 0x1p-14;
    const Results results = solution_of(single_queue(load, "exponential(rate=1)") +
                                        "measure far = mean(#q >= 100000)\nmeasure capped = mean(min(#q, 5000))");
    EXPECT_EQ(results.method, "matrix-geometric");
    EXPECT_TRUE(is(results.place("q").tokens, load / (1 - load)));
    EXPECT_TRUE(is(results.measure("far"), std::pow(load, 100'000)));
    EXPECT_TRUE(is(results.measure("capped"), load * (1 - std::pow(load, 5000)) / (1 - load)));
    ASSERT_EQ(results.place("q").distribution.size(), 10'000U);
    EXPECT_NEAR(results.place("q").distribution.back(), (1 - load) * std::pow(load, 9999), 1e-14);
}

TEST(MatrixGeometric, SumsRewardsThatAreNotAffine) {
    const Results results = solution_of(single_queue(0.9, "exponential(rate=1), servers inf, speed 1 / #q") +
                                        "measure square = mean(#q ^ 2)");
    EXPECT_EQ(results.method, "matrix-geometric");
    EXPECT_TRUE(is(results.measure("square"), 0.9 * 1.9 / 0.01));
    EXPECT_TRUE(is(results.transition("out").busy, 9));
}

TEST(MatrixGeometric, GroupsTheLevelsOfBatches) {
    const Results results =
        solution_of("in: -> q * 3 delay exponential(rate=0.25)\nout: q -> delay exponential(rate=1)");
    EXPECT_EQ(results.method, "matrix-geometric");
    EXPECT_TRUE(is(results.place("q").tokens, 0.75 * (1 + 3) / 2 / 0.25));
}

TEST(MatrixGeometric, SolvesAServerThatBreaksDown) {
    const Results results = solution_of(
        "place up = 1\nin: -> q delay exponential(rate=10)\nout: q, ?up -> delay exponential(rate=20)\n"
        "fail: up -> down delay exponential(rate=1e-5)\nmend: down -> up delay exponential(rate=1e-3)");
    const double down = 1e-5 / (1e-5 + 1e-3);
    EXPECT_NEAR(results.place("q").tokens.value / (10 * (1 + 20 * down * (1 - down) / 1e-3) / (20 * (1 - down) - 10)),
                1, 1e-9);
}

// The formula of Pollaczek and Khinchine needs only the first two moments of the service time.
TEST(EmbeddedChain, IntegratesEachLaw) {
    struct Law {
        const char* text;
        double mean;
        double square;
    };
    const double half_normal = std::sqrt(2 / std::numbers::pi);
    for (const auto& [text, mean, square] :
         std::vector<Law>{{"1.5", 1.5, 2.25},
                          {"uniform(min=0, max=2)", 1, 4.0 / 3},
                          {"triangular(min=0, mode=1, max=2)", 1, 7.0 / 6},
                          {"normal(mean=0, sd=1)", half_normal, 1},
                          {"gamma(shape=0.25, scale=2)", 0.5, 1.25},
                          {"gamma(shape=400, scale=0.0025)", 1, 1.0025},
                          {"weibull(shape=2, scale=1)", std::tgamma(1.5), 1},
                          {"lognormal(mean=1, sd=0.5)", 1, 1.25},
                          {"discrete(values=[0, 2], weights=[3, 1])", 0.5, 1},
                          {"empirical(values=[0.5, 1.5])", 1, 1.25},
                          {"histogram(edges=[0, 1, 3], weights=[1, 1])", 1.25, 7.0 / 3},
                          {"density(f=if(x < 0.3, 0, 1), min=0, max=1)", 0.65, (1 - 0.027) / 2.1},
                          {"inverse(f=sqrt(u))", 2.0 / 3, 0.5}}) {
        const Results results = solution_of(single_queue(0.4, text));
        EXPECT_EQ(results.outcome, Outcome::steady) << text;
        EXPECT_TRUE(is(results.flow("jobs").sojourn.mean, mean + 0.4 * square / 2 / (1 - 0.4 * mean))) << text;
    }
}

TEST(EmbeddedChain, IsHonestAboutAHeavyTail) {
    const Estimate found =
        solution_of(single_queue(0.4, "pareto(shape=4, scale=0.75)"), {.limits = {.most_states = 300}})
            .flow("jobs")
            .sojourn.mean;
    EXPECT_NEAR(found.value, 1 + 0.4 * 1.125 / 2 / 0.6, found.half_width.value());
    EXPECT_LT(found.half_width, 1e-4);
}

TEST(EmbeddedChain, DecidesStabilityByTheDrift) {
    EXPECT_THAT(solution_of(single_queue(1, "1")).unstable, ElementsAre("q"));
    EXPECT_THAT(solution_of(single_queue(0.2, "if(#q > 100, 6, 1)")).unstable, ElementsAre("q"));
    const Results far = solution_of(single_queue(0.2, "if(#q > 1e9, 6, 1)"), {.limits = {.most_states = 2000}});
    EXPECT_EQ(far.outcome, Outcome::imprecise);
    EXPECT_FALSE(far.place("q").tokens.has_value());
    EXPECT_TRUE(
        is(solution_of("in: -> q delay 0.5\nout: q -> delay exponential(mean=3), servers inf").place("q").tokens, 6));
}

TEST(EmbeddedChain, RestartsOrFreezesAnInterruptedClock) {
    const auto life = [](const std::string& work) {
        return solution_of(
                   "place job = 1, up = 1, done\nfail: up -> down delay exponential(rate=1)\nmend: down -> up delay "
                   "exponential(rate=2)\n" +
                       work,
                   stopping_when("#done > 0"))
            .end_time.value();
    };
    EXPECT_TRUE(is(life("work: job, ?up -> done delay 2"), 1.5 * std::expm1(2)));
    EXPECT_TRUE(is(life("work: job -> done delay 2, speed #up"), 3));
    EXPECT_THAT(refusal([&] { life("work: job, ?up -> done delay 2, memory resume"); }),
                says("work", "resume", "fail"));
}

TEST(EmbeddedChain, KeepsTheDigitsOfRareAndStiffNets) {
    // A pair is lost if the second unit fails during a repair.
    const Results pair = solution_of(
        "place up = 2\nfail: up -> down delay exponential(rate=1e-9), servers inf\nmend: down -> up delay 1",
        stopping_when("#up == 0"));
    EXPECT_TRUE(is(*pair.end_time, 1e9 + 0.5e9 / -std::expm1(-1e-9)));
    const Results yearly = solution_of(
        "place up = 1\nfail: up -> down delay exponential(rate=1)\nmend: down -> up delay exponential(rate=3)\nrenew: "
        "~up, ~down -> up delay 3e7");
    EXPECT_TRUE(is(yearly.place("down").tokens, 0.25 - 0.25 / 4 / 3e7));
}

TEST(EmbeddedChain, RefusesByName) {
    EXPECT_THAT(why_unsolved("in: -> q delay uniform(min=1, max=2)\nout: q -> delay 1"),
                says("'in'", "'out'", "at once"));
    EXPECT_THAT(why_unsolved(single_queue(0.5, "1"), {.until = 5}), says("'out'", "`SolveOptions::until`"));
    EXPECT_THAT(why_unsolved(single_queue(0.5, "trace(values=[1, 2])")), says("'out'", "trace"));
    EXPECT_THAT(why_unsolved(single_queue(0.5, "1 + uniform(min=0, max=1) ^ 2")), says("'out'", "law"));
    EXPECT_THAT(why_unsolved("place a = 1\ngo: a -> b delay exponential(rate=1)\nspin: b -> b delay 0"),
                says("spin", "no time"));
}

TEST(Periodic, GivesThePeriodAndTheCriticalCircuit) {
    const std::string ring = "place a = 2\nx: a -> b delay 0.1, servers inf\ny: b -> c delay 0.2\nz: c -> a delay ";
    const Results even = solution_of(ring + "1 / 3, servers inf");
    EXPECT_TRUE(even.exact);
    EXPECT_THAT(even.critical_circuit, ElementsAre("x", "y", "z"));
    EXPECT_DOUBLE_EQ(even.period.value(), 0.3 + 1.0 / 3);
    EXPECT_DOUBLE_EQ(even.transition("y").throughput.value, 2 / (0.3 + 1.0 / 3));
    const Results saturated = run(read_net(ring + "0.3001", "net.pn"));
    EXPECT_THAT(saturated.critical_circuit, ElementsAre("z"));
    EXPECT_EQ(saturated.period, 0.3001);
    EXPECT_EQ(saturated.transition("z").throughput.half_width, 0);
}

TEST(Periodic, FollowsTheCustomers) {
    const Results results =
        solution_of("in: -> q * 4 delay 10\nout: q -> delay 2\nflow jobs = q\nmeasure soon = within(jobs, 6)");
    EXPECT_EQ(results.flow("jobs").sojourn.mean.value, 5);
    EXPECT_EQ(percentile(results.flow("jobs").sojourn, 50).value, 4);
    EXPECT_EQ(results.measure("soon").value, 0.75);
    EXPECT_THAT(results.place("q").distribution, ElementsAre(0.2, 0.2, 0.2, 0.2, 0.2));
}

TEST(Periodic, TellsTiesThatMatterFromThoseThatDoNot) {
    EXPECT_EQ(
        solution_of("for i in 0..39: t[i]: p[i] -> p[mod(i + 1, 40)] delay 1\nfor i in 0..39: place p[i] = 1").period,
        1);
    EXPECT_THAT(why_unsolved("place a = 1\nx: a -> b delay 1\ny: a -> b delay 1\nz: b -> a delay 1"),
                says("'x'", "'y'"));
    const Results choice = solution_of("place a = 1\nx: a -> b weight 3\ny: a -> b\nz: b -> a delay 2");
    EXPECT_FALSE(choice.exact);
    EXPECT_TRUE(is(choice.transition("x").throughput, 0.375));
}

TEST(Periodic, EndsOrGrows) {
    EXPECT_THAT(solution_of("in: -> q delay 1\nout: q -> delay 1.001").unstable, ElementsAre("q"));
    EXPECT_EQ(solution_of("in: -> q delay 1\nout: q -> delay if(#q > 50, 0.5, 2), priority 2").outcome,
              Outcome::steady);
    EXPECT_EQ(solution_of("place p = 3\nt: p -> delay 0.1").end_time.value().value, 0.3);
    const Results parts = solution_of("place p = 3\nt: p -> delay 2", {.until = 8, .every = 4});
    EXPECT_EQ(parts.place("p").tokens.value, 1.5);
    EXPECT_EQ(parts.intervals.at(1).figures.place("p").tokens.value, 0.5);
}

TEST(TaggedCustomer, GivesTheServiceLevelOfErlangC) {
    const Results results = solve(
        service_cycle(12.5, 14).measure("level", "within(queue, 0.2)").measure("slow", "percentile(queue, 99.9)"));
    const double waits = erlang_c(14, 12.5);
    EXPECT_TRUE(is(results.measure("level"), 1 - waits * std::exp(-1.5 * 0.2)));
    EXPECT_NEAR(results.measure("slow").value, std::log(waits / 0.001) / 1.5, 1e-9);
    EXPECT_NEAR(results.place("queue").wait->spread.value().sd, std::sqrt(waits * (2 - waits)) / 1.5, 1e-10);
    EXPECT_EQ(percentile(*solve(service_cycle(0.5)).place("queue").wait, 50).value, 0);
}

TEST(TaggedCustomer, LetsLaterArrivalsMatterUnderProcessorSharing) {
    const Durations found =
        solution_of(single_queue(0.5, "exponential(rate=1), servers inf, speed 1 / #q")).flow("jobs").sojourn;
    EXPECT_NEAR(found.spread.value().sd, 2 * std::sqrt(2.5 / 1.5), 1e-9);
}

TEST(TaggedCustomer, SaysWhyAMeasureHasNoValue) {
    const Results results = solution_of(single_queue(0.5, "1") + "measure soon = within(jobs, 2)");
    EXPECT_FALSE(results.measure("soon").has_value());
    EXPECT_THAT(results.notes, testing::Contains(says("within(...)", "pnsim run")));
}

TEST(TimeToFailure, HasPercentilesHoweverStiff) {
    const auto end_of = [](const std::string& lines) {
        return solution_of(lines, stopping_when("#up == 0")).end_time_distribution.value();
    };
    const std::string unit = "place down\nfail: up -> down delay exponential(rate=1e-7), servers inf\n";
    // The later of two failures, beside a light that blinks a billion times as fast.
    const Durations two =
        end_of("place up = 2, on = 1\n" + unit +
               "dim: on -> off delay exponential(rate=100)\nglow: off -> on delay exponential(rate=100)");
    EXPECT_NEAR(percentile(two, 90).value / (-1e7 * std::log(1 - std::sqrt(0.9))), 1, 1e-9);
    EXPECT_NEAR(two.spread.value().sd / (1e7 * std::sqrt(1.25)), 1, 1e-9);
    // With repair, the time is all but exponential.
    const Durations mended = end_of("place up = 2\n" + unit + "mend: down -> up delay exponential(rate=1)");
    EXPECT_TRUE(is(percentile(mended, 50), std::numbers::ln2 * (3e-7 + 1) / 2e-14));
}

TEST(ChainFiles, HaveTheTangibleStatesAndTheirGenerator) {
    const std::string lines =
        "place a = 1\ngo: a -> door delay exponential(rate=4)\nleft: door -> b weight 3\nright: door -> a\nback: b -> "
        "a delay exponential(rate=1)\n";
    MarkovChain chain;
    std::ignore = solve(read_net(lines, "net.pn"), {}, chain);
    EXPECT_EQ(generator_as_matrix_market(chain),
              "%%MatrixMarket matrix coordinate real general\n2 2 4\n1 1 -3\n1 2 3\n2 1 1\n2 2 -1\n");
    EXPECT_THAT(chain.probabilities, ElementsAre(testing::DoubleEq(0.25), testing::DoubleEq(0.75)));
    EXPECT_THAT(states_as_csv(chain), testing::StartsWith("state,a,door,b,probability\nM0,1,0,0,0.2"));
    EXPECT_THAT(refusal([&] { std::ignore = solve(service_cycle(0.5), {}, chain); }), says("queue", "capacity"));
    const Shell shell;
    EXPECT_THAT(shell.run("pnsim solve pnml/machine-repair.pn --generator q.mtx >/dev/null && cat q.mtx").out,
                testing::StartsWith("%%Matrix"));
}

}  // namespace
}  // namespace pnsim::test
