// What a program can do to a Simulation between firings, and from its callbacks.
#include <chrono>
#include <cmath>
#include <thread>

#include "pnsim/formats/load.hpp"
#include "pnsim/simulation/simulation.hpp"
#include "support/random_net.hpp"
#include "support/random_service.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::ElementsAre;
using Firings = std::vector<Firing>;

Net text(const std::string& source) { return read_net(source, "net.pn"); }

Callbacks noting(Firings& trace) {
    return {.on_firing = [&trace](const Firing& firing) { trace.push_back(firing); }};
}

std::vector<double> times_of(const Firings& trace) {
    std::vector<double> times;
    for (const Firing& firing : trace) times.push_back(firing.time);
    return times;
}

TEST(Embedding, TokensThatArePutOutgrowWhatConservationProved) {
    Simulation game(
        text("place queue = 3, idle = 1\nstart: queue, idle -> busy\nfinish: busy -> idle  delay 2, servers inf"));
    game.run_until(1);
    game.put(game.place("idle"), 2);
    game.put(game.place("queue"));
    Firings trace;
    game.run_until(10, noting(trace));
    std::erase_if(trace, [&](const Firing& firing) { return firing.transition != game.transition("finish"); });
    EXPECT_THAT(times_of(trace), ElementsAre(2, 3, 3, 4));
    game.put(game.place("queue"));  // it wakes a dead net
    EXPECT_EQ(game.next_time(), 10);
}

/// Whether, with the tokens or without, it might fire without end while no time passes.
bool runs_away(const PlainNet& net) {
    return std::ranges::any_of(net.transitions,
                               [](const PlainTransition& t) { return t.tenths == 0 || t.less_waited || t.holds; });
}

// The oracle is the same net with a transition that puts the tokens at that time.
TEST(Embedding, PuttingIsLikeAFiringOnRandomNets) {
    int compared = 0;
    for (unsigned seed = 0; seed < 2000; ++seed) {
        SCOPED_TRACE(seed);
        const PlainNet plain = random_net(Family::deterministic, seed);
        if (plain.places[0].capacity != no_limit) continue;
        Simulation game(plain.sketch());
        if (runs_away(plain)) continue;
        Simulation oracle(plain.sketch().at("1.05", "p0*2"));
        game.run_until(1.05);
        game.put(game.place("p0"), 2);
        oracle.run_until(1.0);
        oracle.step();
        for (int i = 0; i < 50; ++i, ++compared) ASSERT_EQ(game.step(), oracle.step()) << i;
    }
    EXPECT_GT(compared, 10'000);
}

TEST(Embedding, WhatIsRefusedChangesNothing) {
    Simulation game(text("place p = 1 capacity 2, q\ngo: p, q ->  delay 1\nback: p -> q  delay inf"));
    const auto before = game.marking();
    EXPECT_THAT(refusal([&] { game.put(game.place("p"), 2); }), says("no room"));
    EXPECT_THAT(refusal([&] { game.put(game.place("p"), -1); }), says("negative"));
    EXPECT_FALSE(game.can_fire(game.transition("go")));
    EXPECT_THAT(refusal([&] { game.fire(game.transition("go")); }), says("cannot fire", "'q'"));
    EXPECT_EQ(game.marking(), before);
    game.fire(game.transition("back"));
    EXPECT_THAT(game.marking(), ElementsAre(0, 1));
}

TEST(Embedding, CuttingOneClockShortLeavesTheOthers) {
    Simulation game(text("place cpu = 2\ndone: cpu ->  delay 1, servers inf, speed 1 / #cpu"));
    game.run_until(1);
    game.fire("done");
    EXPECT_EQ(game.next_time(), 1.5);
}

TEST(Embedding, EventsComeAfterTheFiringsOfTheirInstantAndByPriority) {
    Simulation game(text("place p = 1\nt: p ->  delay 2"));
    game.schedule({.time = 2, .payload = 'c'});
    game.schedule({.time = 2, .priority = 1, .payload = 'b'});
    game.schedule({.time = 2, .payload = 'd'});
    const EventId dropped = game.schedule({.time = 3, .payload = 'x'});
    game.schedule({.time = 1, .priority = -5, .payload = 'a'});
    EXPECT_EQ(game.next_time(), 1);
    EXPECT_THAT(refusal([&] { game.run_until(5); }), says("nothing receives"));
    std::string seen;
    const Callbacks callbacks{.on_firing = [&](const Firing&) { seen += game.cancel(dropped) ? "T" : "?"; },
                              .on_event =
                                  [&](const Event& event) {
                                      EXPECT_EQ(game.now(), event.time);
                                      seen += std::any_cast<char>(event.payload);
                                  }};
    Simulation saved = game;
    game.run_until(5, callbacks);
    EXPECT_EQ(seen, "aTbcd");
    EXPECT_FALSE(game.cancel(dropped));
    EXPECT_TRUE(saved.cancel(dropped));
    EXPECT_THAT(refusal([&] { game.schedule({.time = 4}); }), says("past"));
}

TEST(Embedding, ACallbackMayChangeCopyStopAndThrow) {
    for (const char* delay : {"1", "1 + 0 * #p"}) {  // the fastest path and the general one
        Simulation game(text(std::string("place p = 1, q\nt: p -> q  delay ") + delay + "\nu: q ->  delay 10"));
        std::optional<Simulation> copy;
        game.run_until(100, [&](const Firing&) {
            EXPECT_THAT(refusal([&] { game.step(); }), says("its own simulation"));
            game.put(game.place("p"));
            if (game.firings() == 3) copy = game;
            if (game.firings() == 5) game.stop();
        });
        EXPECT_EQ(game.now(), 5);
        EXPECT_THAT(game.marking(), ElementsAre(1, 5));
        EXPECT_EQ(copy->step(), (Firing{4, game.transition("t")}));
        EXPECT_THROW(game.run_until(100, [](const Firing&) { throw std::range_error(""); }), std::range_error);
        EXPECT_EQ(game.firings(), 6U);
        EXPECT_EQ(game.step(), (Firing{11, game.transition("u")}));
    }
}

TEST(Embedding, TheMarkingCallbackKeepsACopyOfTheMarking) {
    for (unsigned seed = 0; seed < 200; ++seed) {
        Simulation game(text(random_service(seed, 20)));
        std::vector<Tokens> copy = game.marking();
        game.run_until(1e4, {.on_firing = [&](const Firing&) { ASSERT_EQ(copy, game.marking()) << seed; },
                             .on_marking = [&](PlaceIndex p, Tokens n) { copy[static_cast<std::size_t>(p)] = n; }});
    }
}

TEST(Embedding, OneLongStepIsAThousandShortOnes) {
    for (unsigned seed = 0; seed < 200; ++seed) {
        const Net net = text(random_service(seed, 30));
        const SimulationOptions options{.step = seed % 4 == 0 ? 0.25 : 0};
        Firings whole;
        Simulation(net, options).run_until(37, noting(whole));
        Firings pieces;
        Simulation game(net, options);
        for (int i = 1; i <= 1000; ++i) {
            game.run_until(i * 37 / 1000.0, noting(pieces));
            if (i % 100 == 0) game = Simulation(game);
        }
        ASSERT_EQ(pieces, whole) << seed;

        Firings batches;
        Simulation counted(net, options);
        while (counted.run_until(37, 5, noting(batches)) == 5) ASSERT_EQ(counted.now(), batches.back().time) << seed;
        ASSERT_EQ(batches, whole) << seed;
        ASSERT_EQ(counted.now(), game.now()) << seed;
    }
}

TEST(Embedding, ItFiresAsTheFirstRunOfAnExperimentDoes) {
    for (unsigned seed = 0; seed < 200; ++seed) {
        const Net net = text(random_service(seed, 30));
        std::vector<double> times;
        std::ignore =
            run(net, {.until = 40, .replications = 1, .threads = 1, .trace = [&](double time, const std::string&) {
                          times.push_back(time);
                      }});
        Firings trace;
        Simulation(net).run_until(40, noting(trace));
        ASSERT_EQ(times_of(trace), times) << seed;
    }
}

TEST(Embedding, PacingNeverRunsAheadOfTheWallClock) {
    Simulation game(text("place p = 4\nt: p ->  delay 1"));
    const auto began = std::chrono::steady_clock::now();
    game.run_paced(5, 0.01, {.on_firing = [&](const Firing& firing) {
                       EXPECT_GE(std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count(),
                                 firing.time * 0.01);
                   }});
    EXPECT_EQ(game.firings(), 4U);
    EXPECT_EQ(game.now(), 5);
    std::jthread([&](const std::stop_token& token) { game.run_paced(1e9, 1e9, {}, token); });  // NOLINT(*-unused-raii)
    EXPECT_EQ(game.now(), 5);
}

TEST(Threads, CopiesOfASimulationRunApart) {
    const Simulation start(text(random_service(3, 2000)));
    std::vector<Firings> traces(4);
    {
        std::vector<std::jthread> threads;
        for (Firings& trace : traces) threads.emplace_back([&] { Simulation(start).run_for(5000, noting(trace)); });
    }
    EXPECT_EQ(traces[0].size(), 5000U);
    EXPECT_THAT(traces, testing::Each(traces[0]));
}

TEST(Limits, AStiffNetKeepsItsShortDurations) {
    const Results results = run(text(R"(
for i in 1..50
  place up[i] = 1
  fail[i]: up[i] -> down[i]  delay exponential(rate=1e-9)
  mend[i]: down[i] -> up[i]  delay exponential(rate=10)
end
flow repairs = down[i] for i in 1..50
)"),
                                {.precision = 0.003});
    EXPECT_TRUE(estimates(results.flow("repairs").population, 50 * 1e-10, 0.005));
    EXPECT_TRUE(estimates(percentile(results.flow("repairs").sojourn, 50), std::log(2) / 10, 0.01));
}

TEST(Limits, ACrowdOfClocksIsRightOrRefused) {
    const Net burst = text("place p = 1\nburst: p -> q * 1e9\nserve: q ->  delay exponential(mean=1), servers inf");
    Simulation game(burst);
    game.run_for(100'001);
    EXPECT_NEAR(game.now(), 1e-4, 2e-6);
    Simulation fed(text("place q\nserve: q ->  delay exponential(mean=1), servers inf"));
    EXPECT_THAT(refusal([&] { fed.put(fed.place("q"), 1'000'000'000); }), says("too high"));
}

}  // namespace
}  // namespace pnsim::test
