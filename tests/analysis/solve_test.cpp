#include "pnsim/analysis/solve.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "pnsim/experiment/check.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/report/report.hpp"
#include "support/agreement.hpp"
#include "support/random_net.hpp"

namespace pnsim::test {
namespace {

Net text(const std::string& lines) { return read_net(lines, "net.pn"); }
Expression condition(const std::string& holds) { return Expression(holds, {}, "the condition"); }

TEST(Solve, SolvesAnOpenQueue) {
    const Results results = solve(service_cycle(3.5, 4));
    EXPECT_TRUE(is(*results.flow("jobs").waiting_time, erlang_c(4, 3.5) / 0.5));
    EXPECT_TRUE(is(results.transition("start").throughput, 3.5));
    EXPECT_TRUE(is(solve(service_cycle(0.999)).flow("jobs").population, 0.999 / (1 - 0.999)));
}

TEST(Solve, TellsAnUnstableQueueFromALongOne) {
    EXPECT_THAT(solve(service_cycle(1)).unstable, testing::ElementsAre("queue"));
    const Net crowd = text("in: -> p delay exponential(rate=5000)\nout: p -> delay exponential(rate=1), servers inf");
    EXPECT_TRUE(is(solve(crowd).place("p").tokens, 5000));
}

// Half balk once ten million wait, so the queue is stable, though far too long for a chain.
TEST(Solve, DoesNotCallAQueueUnstableThatAWeightHoldsBack) {
    const Net net = text(
        "in: -> door delay exponential(rate=2)\nadmit: door -> q\nbalk: door -> weight #q / 1e7\n"
        "out: q -> delay exponential(rate=1)");
    const Results results = solve(net, {.limits = {.most_states = 200'000}});
    EXPECT_TRUE(results.partial);
    EXPECT_THAT(results.unstable, testing::IsEmpty());
}

TEST(Solve, LooksPastTheEdgeForARareEvent) {
    EXPECT_TRUE(
        is(solve(service_cycle(0.5).measure("long", "mean(#queue >= 200)")).measure("long"), std::pow(0.5, 201)));
}

TEST(Solve, SolvesAnOpenLine) {
    const Results line =
        solve(text("in: -> q[0] delay exponential(rate=0.4)\nplace q[3]\n"
                   "for i in 0..2: t[i]: q[i] -> q[i + 1] delay exponential(rate=1)"));
    EXPECT_TRUE(is(line.place("q[2]").tokens, 2.0 / 3));
    EXPECT_TRUE(is(line.place("q[3]").inflow, 0.4));
}

TEST(Solve, LabelsTheReachabilityGraph) {
    const Net net =
        text("place a = 2\nt: a -> b delay exponential(rate=1), servers inf\nu: b -> a delay exponential(rate=2)");
    Reachability found = reach(net, {.states_to_draw = 10});
    add_rates(net, {}, found);
    EXPECT_NEAR(found.graph.states[0].probability.value(), 0.4, 1e-12);
    EXPECT_EQ(found.graph.edges[0].rate, 2);
}

TEST(Solve, ExpandsPhases) {
    const auto wait = [](const char* service) {
        return *solve(service_cycle(0.5, 1, service)).flow("jobs").waiting_time;
    };
    EXPECT_TRUE(is(wait("erlang(k=4, mean=1)"), 1.25 / 2));
    EXPECT_TRUE(is(wait("hyperexponential(means=[0.5, 2.5], weights=[3, 1])"), 3.5 / 2));
}

TEST(Solve, RestartsOrResumesAnInterruptedErlangDelay) {
    const auto life = [](const std::string& memory) {
        const Net net = text(
            "place job = 1, up = 1, done\nfail: up -> down delay exponential(rate=1)\n"
            "mend: down -> up delay exponential(rate=1)\n"
            "work: job, ?up -> done delay erlang(k=2, mean=2), memory " +
            memory);
        return *solve(net, {.stop_when = condition("#done > 0")}).end_time;
    };
    EXPECT_TRUE(is(life("resume"), 4));
    EXPECT_TRUE(is(life("resample"), 6));
}

TEST(Solve, CountsTheFiringsInAVanishingLoop) {
    const Net net = text(
        "place a = 1, laps\ngo: a -> b delay exponential(rate=2)\nround: b -> c weight 3\n"
        "back: c -> b, laps\nout: b -> a\nnever: b -> trap weight 0\nspin: trap -> trap");
    EXPECT_TRUE(is(solve(net).place("laps").inflow, 6));
    EXPECT_TRUE(is(*solve(net, {.until = 5}).place("laps").final, 30));
}

TEST(Solve, WeighsAnOpenFateAgainstAClosedOne) {
    const Net net = text(
        "place s = 1, on, off\nl: s -> on\nr: s -> off weight 3\n"
        "in: ?on -> q delay exponential(rate=1)\nout: q -> delay exponential(rate=2)");
    EXPECT_TRUE(is(solve(net).place("q").tokens, 0.25));
}

TEST(Solve, KeepsTheDigitsOfAStiffChain) {
    const Net pair = text(
        "place up = 2\nfail: up -> down delay exponential(rate=1e-6), servers inf\n"
        "mend: down -> up delay exponential(rate=0.1)\nmeasure out = mean(#up == 0)");
    const double unavailable = 2e-10 / (1 + 2e-5 + 2e-10);
    EXPECT_TRUE(is(solve(pair).measure("out"), unavailable));
    EXPECT_TRUE(is(*solve(pair, {.stop_when = condition("#up == 0")}).end_time, (3e-6 + 0.1) / 2e-12));
    EXPECT_TRUE(is(*solve(pair, {.until = 1e12}).place("down").final, (2e-5 + 4e-10) / (1 + 2e-5 + 2e-10)));
}

TEST(Solve, FollowsAnOpenNetInTime) {
    const Net net = text("in: -> p delay exponential(rate=30)\nout: p -> delay exponential(rate=1), servers inf");
    const Results results = solve(net, {.until = 2});
    EXPECT_TRUE(is(*results.place("p").final, -30 * std::expm1(-2)));
    EXPECT_TRUE(is(results.place("p").tokens, 30 + 15 * std::expm1(-2)));
}

// The unit is mended through a vanishing marking, and starts in one. The stiff rates call for doubling.
TEST(Solve, GivesEachIntervalInOnePass) {
    for (const std::string blink : {"1", "1e7"}) {
        const Net net = text(
            "place fixed = 1, on = 1, log\nresume: fixed -> up, log\nfail: up -> down delay exponential(rate=1)\n"
            "mend: down -> fixed delay exponential(rate=3)\nglow: off -> on delay exponential(rate=1)\n"
            "dim: on -> off delay exponential(rate=" +
            blink + ")");
        const Results results = solve(net, {.until = 2.05, .every = 0.1});
        ASSERT_EQ(results.intervals.size(), 21U);
        const auto time_down = [](double t) { return (t + std::expm1(-4 * t) / 4) / 4; };
        for (const auto& [from, to, figures] : results.intervals) {
            EXPECT_TRUE(is(figures.place("down").tokens, (time_down(to) - time_down(from)) / (to - from))) << from;
            EXPECT_TRUE(is(*figures.place("log").final, 1 + 3 * time_down(to))) << from;
        }
    }
}

// Every cycle of a ring's chain has a multiple of its length, and this one is too wide to reduce.
TEST(Solve, IteratesOnAPeriodicChain) {
    const Net ring =
        text("place p[0] = 12\nfor i in 0..7: t[i]: p[i] -> p[if(i == 7, 0, i + 1)] delay exponential(rate=1)");
    const Results results = solve(ring, {.limits = {.threads = 2}});
    EXPECT_EQ(results.states, 50388);
    EXPECT_TRUE(is(results.transitions[3].throughput, 12.0 / 19));
    EXPECT_EQ(solve(ring, {.limits = {.threads = 1}}).places[2].tokens.value, results.places[2].tokens.value);
    const Results cut = solve(ring, {.limits = {.most_states = 100}});
    EXPECT_THAT(cut.partial_cause, testing::EndsWith(" markings."));
    EXPECT_THAT(cut.notes.front(), testing::StartsWith(cut.partial_cause + " Raise "));
    EXPECT_TRUE(cut.partial);
    EXPECT_FALSE(cut.places[0].tokens.has_value());
}

TEST(Solve, RefusesWhatHasNoAnswer) {
    const auto why = [](const Net& net, const SolveOptions& options = {}) {
        return refusal([&] { std::ignore = solve(net, options); });
    };
    EXPECT_THAT(why(service_cycle(0.5, 2, "2")), says("finish", "exponential", "pnsim run"));
    EXPECT_THAT(why(service_cycle(0.5, 2, "erlang(k=2, mean=1)")), says("finish", "more than one server"));
    EXPECT_THAT(why(service_cycle(0.5, 1, "erlang(k=1e30, mean=1)")), says("finish", "phases"));
    EXPECT_THAT(why(text("place a = 1\nt: a -> b delay exponential(rate=1)\nping: b -> c\npong: c -> b")),
                says("ping", "pong", "no time"));
    EXPECT_THAT(why(service_cycle(0.5), {.stop_when = condition("#busy > 1")}),
                says("infinite", "`SolveOptions::until`"));
}

TEST(Check, FlagsAWrongFigureAndSaysWhyThereIsNone) {
    Results results = run(service_cycle(0.5));
    EXPECT_EQ(check_against_exact(service_cycle(0.5), {}, results), 0);
    EXPECT_NEAR(results.flow("jobs").population.exact.value(), 1, 1e-9);
    EXPECT_GT(check_against_exact(service_cycle(0.6), {}, results), 0);
    EXPECT_THAT(results.notes.back(), says("DISAGREEMENT", "jobs"));
    EXPECT_EQ(check_against_exact(service_cycle(0.5, 2, "1"), {}, results), 0);
    EXPECT_THAT(results.notes.back(), says("no exact values", "finish"));
    EXPECT_THAT(results.notes.back(), testing::EndsWith("so the net has no Markov chain."));
}

/// Every other one has delays with phases.
Sketch random_markov_net(unsigned seed) {
    PlainNet net = random_net(Family::markovian, seed);
    for (std::size_t i = 0; seed % 2 == 1 && i < net.transitions.size(); ++i) {
        PlainTransition& t = net.transitions[i];
        if (!t.timed || t.servers > 1 || t.slowed_by != nobody) continue;
        t.law = i % 2 == 0 ? "erlang(k=3, mean=M)" : "hyperexponential(means=[M, 0.05], weights=[1, 2])";
    }
    return net.sketch();
}

// The intervals must hold about as often as they claim. Hundreds of nets with dozens of figures each also meet a few
// that are far off by chance, but none that a second seed repeats.
TEST(RandomMarkovNets, AreSolvedAsTheyAreSimulated) {
    Agreement all;
    int compared = 0;
    int repeated = 0;
    for (unsigned seed = 0; seed < 1200; ++seed) {
        const Sketch net = random_markov_net(seed);
        RunOptions options{.budget = 200'000, .threads = 1};
        if (seed % 3 > 0) options = {.until = 4, .replications = 1000, .threads = 1};
        if (seed % 3 == 2) options.stop_when = condition("#p0 == 1");
        Results exact;
        const auto solve_it = [&] { exact = solve(net, {options.until, options.stop_when, {.threads = 1}}); };
        if (refusal(solve_it) != "no error" || exact.partial) continue;
        const Results found = run(net, options);
        if (found.finite != exact.finite) continue;
        ++compared;
        const auto solved = nlohmann::json::parse(as_json(exact));
        all.far_off.clear();
        all.add(nlohmann::json::parse(as_json(found)), solved);
        if (all.far_off.empty()) continue;
        ++repeated;
        options.seed = 2;
        Agreement second;
        second.add(nlohmann::json::parse(as_json(run(net, options))), solved);
        EXPECT_THAT(second.far_off, testing::IsEmpty()) << "seed " << seed;
    }
    EXPECT_GT(compared, 600);
    EXPECT_LT(repeated, compared / 50);
    ASSERT_GT(all.intervals, 5000);
    EXPECT_NEAR(static_cast<double>(all.covering) / all.intervals, 0.95, 0.025);
}

}  // namespace
}  // namespace pnsim::test
