// "Steady" and "unstable" need grounds. The exact values are those of birth-and-death chains, of alternating renewal
// processes, and of the formula of Pollaczek and Khinchine.
#include <cmath>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::Contains;

constexpr std::uint64_t small_budget = 2'000'000;
const std::string half_loaded_queue =
    "arrive: -> q delay exponential(rate=0.5)\nserve: q -> delay exponential(rate=1)\nflow jobs = q\n";

Results run_text(const std::string& text, RunOptions options = {}) {
    if (!options.budget) options.budget = small_budget;
    return run(read_net(text, "net.pn"), options);
}

/// In how many of ten seeds the figure has an interval that misses the exact value, or the net is called unstable.
template <class Pick>
int wrong_claims(const std::string& text, double exact, const Pick& figure_of) {
    int wrong = 0;
    for (std::uint64_t seed = 1; seed <= 10; ++seed) {
        const Results results = run_text(text, {.budget = small_budget / 2, .seed = seed});
        const Estimate figure = figure_of(results);
        const bool misses = figure.half_width && std::abs(figure.value - exact) > *figure.half_width;
        wrong += misses || results.outcome == Outcome::unstable ? 1 : 0;
    }
    return wrong;
}

Estimate population(const Results& results) { return results.flow("jobs").population; }
Estimate availability(const Results& results) { return results.place("up").tokens; }

/// The mean number in M/G/1.
double pollaczek_khinchine(double rate, double mean, double second_moment) {
    return rate * mean + rate * rate * second_moment / (2 * (1 - rate * mean));
}

TEST(Verdicts, ARareBranchIsAllowedForHoweverItIsWritten) {
    const double p = 1e-5;
    const double exact = pollaczek_khinchine(0.3, 1 + 999 * p, 1 + (1e6 - 1) * p);
    const std::string arrivals = "arrive: -> q delay exponential(rate=0.3)\n";
    for (const char* service : {"discrete(values=[1, 1000], weights=[99999, 1])", "inverse(f=if(u < 1e-5, 1000, 1))",
                                "histogram(edges=[0.999, 1.001, 999, 1001], weights=[99999, 0, 1])"}) {
        EXPECT_LE(wrong_claims(arrivals + "serve: q -> delay " + service + "\nflow jobs = q", exact, population), 1);
    }
    EXPECT_LE(wrong_claims(arrivals + "place idle = 1\nok: q, idle -> busy weight 99999\njam: q, idle -> jammed\n"
                                      "done: busy -> idle delay 1\nclear: jammed -> idle delay 1000\n"
                                      "flow jobs = q, busy, jammed",
                           exact, population),
              1);
}

TEST(Verdicts, ASlowFailureIsAllowedForUnderAnyLaw) {
    for (const std::string uptime : {"exponential(mean=1e6)", "1e6", "erlang(k=4, mean=1e6)"}) {
        const std::string text = "place up = 1\nwork: ?up -> delay exponential(rate=1)\nfail: up -> down delay " +
                                 uptime + "\nrepair: down -> up delay 1e5";
        EXPECT_LE(wrong_claims(text, 1 / 1.1, availability), 1) << uptime;
    }
    const std::string uncovered =
        "place up = 1\nfault: up -> test delay exponential(rate=1)\ncovered: test -> up weight 1e8\n"
        "uncovered: test -> down\nrepair: down -> up delay exponential(mean=1e7)";
    EXPECT_LE(wrong_claims(uncovered, 1 / 1.1, availability), 1);
    EXPECT_THAT(run_text(uncovered).notes, Contains(says("'uncovered'", "too unlikely")));
}

TEST(Verdicts, FaultsThatMatterOnlyTogetherAreForcedTogether) {
    const std::string text =
        "use a = breakdown(uptime=1e5, downtime=1000)\nuse b = breakdown(uptime=1e5, downtime=1000)\n"
        "arrive: -> q delay exponential(rate=0.3)\nserve: q -> delay exponential(rate=1), speed max(#a.up, #b.up)\n"
        "flow jobs = q";
    EXPECT_LE(wrong_claims(text, population(solve(read_net(text, "net.pn"))).value, population), 1);
    EXPECT_THAT(run_text(text).notes, Contains(says("'a.down'", "'b.down'", "at once")));
}

TEST(Verdicts, ASecondModeBeyondAThresholdLeavesNoInterval) {
    const std::string arrivals = "arrive: -> q delay exponential(rate=0.5), when_full lose\nflow jobs = q\n";
    for (const char* service :
         {"place q capacity 400\nserve: q -> delay exponential(rate=if(#q > 40, 0.4, 1))",
          "serve: q -> delay exponential(rate=if(waited > 60, 0.4, 1))",
          "serve: q -> delay if(#q > 999, error(\"full\"), if(#q > 40, 3, 1))",
          "serve: q -> delay 1, speed if(#q > 3000, 0.4, 1)", "serve: q -> delay exponential(rate=1 / (1 + #q / 500))",
          "fast: q, !60 q -> delay exponential(rate=1)\nslow: q, ?60 q -> delay 3"}) {
        const Results results = run_text(arrivals + service, {.precision = 0.05});
        EXPECT_EQ(results.outcome, Outcome::imprecise) << service;
        EXPECT_EQ(population(results).half_width, std::nullopt) << service;
        EXPECT_THAT(results.notes, Contains(says("did not come back"))) << service;
    }
}

TEST(Verdicts, WhatIsRareButHarmlessCostsLittle) {
    const auto plain = static_cast<double>(run_text(half_loaded_queue, {.budget = 100'000'000}).firings);
    for (const char* more : {"place ok = 1\nblink: ok -> off delay exponential(mean=1e9)\nback: off -> ok delay 1",
                             "place q capacity 300", "arrive: guard #q < 1e9", "serve: speed if(#q > 1000, 0.9, 1)",
                             "arrive: guard if(#q > 99, error(\"overflow\"), true)", "expire: q -> delay 500"}) {
        const Results results = run_text(half_loaded_queue + more, {.budget = 100'000'000});
        EXPECT_EQ(results.outcome, Outcome::steady) << more;
        EXPECT_TRUE(estimates(population(results), 1, 0.0101)) << more;
        EXPECT_LT(static_cast<double>(results.firings), 2.5 * plain) << more;
    }
}

TEST(Verdicts, ATimeOutThatCannotHappenIsNotForced) {
    const std::string watched =
        "place idle = 1, stuck\nstart: idle -> busy delay exponential(rate=1)\n"
        "alarm: busy -> stuck delay 60\ndone: busy -> idle delay ";
    EXPECT_EQ(run_text(watched + "uniform(min=0, max=10)").outcome, Outcome::steady);
    EXPECT_THAT(run_text(watched + "exponential(mean=1)").notes, Contains(says("'alarm'", "did not come back")));
}

TEST(Verdicts, ALossThatIsNeverMadeUpLeavesNoInterval) {
    const Results results = run_text(
        "place a = 1000\ngo: a -> b delay exponential(rate=1), servers inf\n"
        "back: b -> a delay exponential(rate=1), servers inf\nleak: b -> delay exponential(rate=1e-9)");
    EXPECT_EQ(results.place("a").tokens.half_width, std::nullopt);
    EXPECT_THAT(results.notes, Contains(says("'leak'")));
}

TEST(Verdicts, AChoiceAtTheStartIsWeighedByItsChance) {
    const auto with = [](const std::string& weight) {
        return "place new = 1, sound, up\npass: new -> sound weight " + weight + "\nflaw: new -> up\n" +
               half_loaded_queue + "serve: speed if(#up > 0, 0.7, 1)";
    };
    EXPECT_LE(wrong_claims(with("99"), 0.01, availability), 1);
    EXPECT_LE(wrong_claims(with("99"), 0.99 + 0.01 * 2.5, population), 1);
    EXPECT_EQ(run_text(with("1e9"), {.precision = 0.05}).outcome, Outcome::steady);
}

TEST(Verdicts, AFateThatNoSingleBranchDecidesIsFoundToo) {
    // A walk from 4 that steps up three times as often as down reaches 0 before 9 with this probability.
    const double ruin = (std::pow(3, 5) - 1) / (std::pow(3, 9) - 1);
    const std::string walk =
        "place c = 4, won, up, play = 1\nrise: ?play -> c delay exponential(rate=3)\n"
        "fall: c, ?play -> delay exponential(rate=1)\nwin: play, 9 c -> won\nlose: play, !c -> up\n";
    const std::string queue = "arrive: -> q delay 1\nserve: q -> delay if(#up > 0, 0.9, 0.1)\nflow jobs = q";
    EXPECT_LE(wrong_claims(walk + queue, 0.1 + 0.8 * ruin, population), 1);
    const std::string never_leaves = "place up = 1\npass: up -> delay discrete(values=[1, inf], weights=[98, 2])\n";
    EXPECT_LE(wrong_claims(never_leaves + queue, 0.1 + 0.8 * 0.02, population), 1);
}

TEST(Verdicts, ACrashThatTwoCommonFaultsCauseIsAllowedFor) {
    // A second unit fails during a repair with a probability of 1e-3, so a crash comes after 5e6 on average.
    const std::string pair =
        "place units = 2, up = 1\nfail: units -> down delay exponential(mean=1e4), servers inf\n"
        "repair: down -> units delay 10\ncrash: 2 down, up -> dead\nrebuild: dead -> up, 2 units delay 1e6\n"
        "work: ?up -> delay exponential(rate=1)";
    EXPECT_LE(wrong_claims(pair, 5.0 / 6, availability), 1);
}

TEST(Verdicts, GrowthThatWillEndIsNotUnstable) {
    for (const char* service :
         {"serve: q -> delay exponential(rate=1e-4 * #q)", "serve: q -> delay 1, servers ceil(#q / 1e5)",
          "serve: q -> delay 1\nexpire: q -> delay max(0, 1e7 - waited)",
          "use night = shift(start=1e5, length=1e5, period=2e5)\nserve: q, ?night.on -> delay 0.1",
          "serve: q -> x delay 1\nkeep: x -> weight 1e9\nflush: x, ~q ->"}) {
        const std::string text = std::string("arrive: -> q delay exponential(rate=2)\n") + service;
        EXPECT_NE(run_text(text).outcome, Outcome::unstable) << service;
    }
}

TEST(Verdicts, GrowthThatNothingEndsIsUnstable) {
    for (const char* service : {"serve: q -> delay exponential(rate=min(#q, 3) / 2)",
                                "serve: q -> delay exponential(rate=1), servers inf, speed 1 / #q",
                                "use m = breakdown(uptime=100, downtime=10)\nserve: q -> delay 0.5, speed #m.up"}) {
        const std::string text = std::string("arrive: -> q delay exponential(rate=2)\n") + service;
        EXPECT_EQ(run_text(text, {.budget = 30'000'000}).outcome, Outcome::unstable) << service;
    }
}

TEST(Verdicts, AHeavyTailIsOneHoweverItIsWritten) {
    for (const char* service : {"inverse(f=0.5 * u^(-1 / 2))", "inverse(f=0.5 / sqrt(1 - u))",
                                "pareto(shape=2, scale=if(#q > 3, 0.4, 0.5))", "density(f=x^-3, min=0.5, max=50)"}) {
        const Results results = run_text(
            std::string("arrive: -> q delay exponential(rate=0.2)\nserve: q -> delay ") + service + "\nflow jobs = q",
            {.budget = 200'000});
        const bool is_bounded = std::string(service).starts_with("density");
        EXPECT_EQ(population(results).half_width.has_value(), is_bounded) << service;
    }
}

TEST(Verdicts, TheWarmUpOutlastsTheSlowestRun) {
    int held = 0;
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
        const Estimate found =
            population(run(service_cycle(0.76).place("queue", 3000), {.precision = 0.05, .seed = seed}));
        held += std::abs(found.value - 0.76 / 0.24) <= found.half_width ? 1 : 0;
    }
    EXPECT_GE(held, 34);
}

}  // namespace
}  // namespace pnsim::test
