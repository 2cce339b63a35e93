// Compares the engine on random nets with a slow reference simulator, and its fast paths with its general one.
#include <numeric>
#include <random>

#include "pnsim/formats/load.hpp"
#include "pnsim/simulation/simulation.hpp"
#include "simulation/engine/engine.hpp"
#include "simulation/fast/forecast.hpp"
#include "simulation/plain_game.hpp"
#include "statistics/replication_data.hpp"

namespace pnsim::test {
namespace {

using simulation::Engine;
using simulation::EngineTables;
using simulation::Shortcuts;

constexpr int firings_each = 120;

/// How many firings the plain game makes before it dies or runs away.
int length_of(const PlainNet& net) {
    PlainGame plain(net);
    int firings = 0;
    while (firings < firings_each && plain.step()) ++firings;
    return plain.ran_away() ? 0 : firings;
}

TEST(RandomNets, FireAsThePlainRulesSay) {
    int firings = 0;
    for (unsigned seed = 0; seed < 3000; ++seed) {
        const PlainNet net = random_net(Family::deterministic, seed);
        const int length = length_of(net);
        if (length == 0) continue;
        SCOPED_TRACE(seed);
        PlainGame plain(net);
        Simulation game(net.sketch());
        for (int i = 0; i < length; ++i, ++firings) {
            const int expected = plain.step().value();
            const Firing firing = game.step().value_or(Firing{-1});
            ASSERT_EQ(std::pair(firing.time, static_cast<int>(firing.transition)),
                      std::pair(plain.tenths() / 10.0, expected))
                << i;
            ASSERT_THAT(game.marking(), testing::ElementsAreArray(plain.marking())) << i;
            for (int t = 0; t < std::ssize(net.transitions); ++t) {
                ASSERT_EQ(game.running_clocks(TransitionIndex(t)), plain.running_clocks(t)) << i << " t" << t;
            }
        }
        if (length < firings_each) {
            ASSERT_EQ(game.step(), std::nullopt);
        }
    }
    EXPECT_GT(firings, 150'000);
}

TEST(RandomNets, HaveTheMeansAndWaitsThatThePlainRulesGive) {
    int waits_checked = 0;
    for (unsigned seed = 0; seed < 2000; ++seed) {
        const PlainNet net = random_net(Family::deterministic, seed);
        if (length_of(net) < firings_each) continue;
        PlainGame plain(net);
        for (int i = 0; i < firings_each; ++i) plain.step();
        if (plain.tenths() == 0) continue;
        SCOPED_TRACE(seed);
        Sketch sketch = net.sketch();
        for (std::size_t p = 0; p < net.places.size(); ++p) {
            if (!plain.waits[p].empty()) sketch.measure("w" + std::to_string(p), "wait(p" + std::to_string(p) + ")");
        }
        const Results results = run(sketch, {.firings = firings_each, .replications = 1, .threads = 1});
        for (std::size_t p = 0; p < net.places.size(); ++p) {
            ASSERT_NEAR(results.places[p].tokens.value, plain.token_areas[p] / plain.tenths(), 1e-9) << p;
            const std::vector<int>& waits = plain.waits[p];
            if (waits.empty()) continue;
            const Durations& found = results.places[p].wait.value();
            const double mean =
                std::accumulate(waits.begin(), waits.end(), 0.0) / static_cast<double>(waits.size()) / 10;
            ASSERT_NEAR(found.mean.value, mean, 1e-9) << p;
            std::vector<int> sorted = waits;
            std::ranges::sort(sorted);
            const Estimate& p90 = percentile(found, 90);
            ASSERT_NEAR(p90.value, sorted[(sorted.size() * 9 + 9) / 10 - 1] / 10.0, p90.half_width.value() + 1e-9) << p;
            ++waits_checked;
        }
        for (std::size_t t = 0; t < net.transitions.size(); ++t) {
            ASSERT_NEAR(results.transitions[t].busy.value, plain.clock_areas[t] / plain.tenths(), 1e-9) << t;
        }
    }
    EXPECT_GT(waits_checked, 1000);
}

struct Trace {
    std::vector<std::pair<double, net::TransitionId>> firings;
    std::vector<double> areas;

    bool operator==(const Trace&) const = default;
};

/// Runs `piece` firings at a time, and continues each piece on a copy of the engine.
Trace trace_of(const std::shared_ptr<const EngineTables>& tables, std::uint64_t piece, std::uint64_t length = 400) {
    Trace trace;
    auto engine = Engine::create(tables, {7, 3});
    const simulation::Listener listener = [&](const net::Transition& fired, bool counts, double time) {
        if (counts) trace.firings.emplace_back(time, fired.origin);
    };
    for (std::uint64_t effort = piece; effort <= length; effort += piece) {
        engine->advance({.effort = effort, .listener = &listener}, nullptr);
        engine = engine->clone();
    }
    simulation::Accumulators accumulators(*tables);
    engine->collect(accumulators, nullptr);
    for (const auto& place : accumulators.places) trace.areas.push_back(place.area);
    for (const auto& transition : accumulators.transitions)
        trace.areas.insert(trace.areas.end(), {transition.busy, transition.blocked});
    return trace;
}

std::shared_ptr<const EngineTables> tables_of(const Net& net, const simulation::TableChoices& options) {
    return std::make_shared<const EngineTables>(std::make_shared<const net::CompiledNet>(net::compile(net)), options);
}

TEST(RandomNets, GiveIdenticalTracesOnEveryPath) {
    int dense = 0;
    int with_64_bit_time = 0;
    for (unsigned seed = 0; seed < 3000; ++seed) {
        SCOPED_TRACE(seed);
        const Sketch sketch = random_net(Family::any, seed).sketch();
        const double step = seed % 7 == 0 ? 0.25 : 0;
        const Trace general = trace_of(tables_of(sketch, {.step = step, .shortcuts = Shortcuts::off}), 400);
        for (const Shortcuts shortcuts : {Shortcuts::storage, Shortcuts::time_64_bit, Shortcuts::dense}) {
            const auto tables = tables_of(sketch, {.step = step, .shortcuts = shortcuts});
            ASSERT_EQ(trace_of(tables, 80), general) << static_cast<int>(shortcuts);
            dense += tables->dense.transitions > 0 ? 1 : 0;
            with_64_bit_time += tables->uses_64_bit_time && shortcuts == Shortcuts::time_64_bit ? 1 : 0;
        }
    }
    EXPECT_GT(dense, 100);
    EXPECT_GT(with_64_bit_time, 500);
}

TEST(SharedTerms, ChangeNoFiring) {
    const Net net = read_net(R"(param n = 9
        arrive: -> door   delay exponential(rate=7)
        for i in 1..n
          choose[i]: door -> q[i]  guard #q[i] == min(#q[j] for j in 1..n) and sum(#q[j] for j in 1..n) < 20
          serve[i]: q[i] ->        delay uniform(min=0, max=2), speed 9 / sum(#q[j] for j in 1..n)
          leave[i]: q[i] ->        delay exponential(rate=sum(#q[j] for j in 1..n) / (50 + i + #door))
          pause[i]: q[i] -> q[i]   delay 1 + min(#q[j] for j in 1..n)
        end)",
                             "queues.pn");
    const auto tables = tables_of(net, {});
    EXPECT_EQ(tables->shared_terms.size(), 5U);  // min, 1 + min, sum, sum < 20 and 9 / sum
    EXPECT_EQ(trace_of(tables, 80), trace_of(tables_of(net, {.shortcuts = Shortcuts::off}), 400));
}

// Prefetching and huge pages are used only from this size on.
TEST(LargeNets, GiveIdenticalTracesOnEveryPath) {
    const Net net = read_net(R"(param n = 2100
        for i in 1..n
          place q[i] = 2, idle[i] = 1
          start[i]: q[i], idle[i] -> busy[i]
          finish[i]: busy[i] -> idle[i], belt[i]  delay uniform(min=0, max=2)
          carry[i]: belt[i] -> q[mod(i, n) + 1]  delay exponential(rate=1), servers 2
        end)",
                             "line.pn");
    const Trace general = trace_of(tables_of(net, {.shortcuts = Shortcuts::off}), 20'000, 20'000);
    EXPECT_EQ(general.firings.size(), 20'000U);
    EXPECT_EQ(trace_of(tables_of(net, {}), 5000, 20'000), general);

    // A copy that is made while waits are still buffered must not point into its original.
    struct PromptSums final : simulation::DurationSink {
        std::vector<double> sums;
        [[nodiscard]] bool is_prompt() const override { return true; }
        void take(simulation::SeriesId series, std::span<const double> waits) override { sums[series] += waits[0]; }
    };
    const auto tables = tables_of(net, {});
    const auto waits_in_pieces_of = [&](std::uint64_t piece) {
        PromptSums sink;
        sink.sums.resize(tables->series);
        auto engine = Engine::create(tables, {7, 3});
        for (std::uint64_t firings = piece; firings <= 20'000; firings += piece) {
            engine->advance({.firings = firings}, &sink);
            engine = engine->clone();
        }
        return sink.sums;
    };
    EXPECT_EQ(waits_in_pieces_of(5000), waits_in_pieces_of(20'000));
}

TEST(Forecast, NamesNearlyEveryFiringAsFarAheadAsAsked) {
    constexpr std::ptrdiff_t lead = 16;
    const auto tables = tables_of(read_net("for i in 1..5000: t[i]: -> delay 1", "clocks.pn"), {});
    simulation::EventList<simulation::Ticks64> events(*tables);
    simulation::Forecast<simulation::Ticks64> forecast;
    auto random = [engine = std::mt19937(1)]() mutable { return static_cast<simulation::Ticks64>(engine()); };
    for (simulation::TransitionSlot slot = 0; slot < tables->transitions; ++slot)
        events.set(slot, events.key(random(), slot));
    std::vector<simulation::TransitionSlot> guesses;
    int right = 0;
    for (std::ptrdiff_t turn = 0; turn < 20'000; ++turn) {
        const auto now = events.due_of(events.top());
        const simulation::TransitionSlot fired = events.slot_of(events.top());
        if (turn >= 2 * lead)
            right += std::count(guesses.end() - 2 * lead, guesses.end() - lead / 2, fired) > 0 ? 1 : 0;
        events.set(fired, events.key(now + random(), fired));
        guesses.push_back(forecast.after(fired, events, now, lead));
    }
    EXPECT_GT(right, 19'500);
}

TEST(RandomNets, FireTheSameWhateverIsObserved) {
    int observed = 0;
    for (unsigned seed = 0; seed < 2000; ++seed) {
        SCOPED_TRACE(seed);
        Sketch sketch = random_net(Family::any, seed).sketch();
        const Trace unobserved = trace_of(tables_of(sketch, {.observe = false}), 400);
        sketch.measure("m", "mean(#p0 > 1)");
        for (const char* place : {"p0", "p1", "p2"}) {
            for (Sketch more : {Sketch(sketch).flow(place, place),
                                Sketch(sketch).measure(place, std::string("wait(") + place + ")")}) {
                if (refusal([&] { std::ignore = net::compile(more); }) == "no error") sketch = more;
            }
        }
        observed += static_cast<int>(sketch.net.flows.size());
        ASSERT_EQ(trace_of(tables_of(sketch, {}), 400).firings, unobserved.firings);
    }
    EXPECT_GT(observed, 1000);
}

TEST(RandomNets, FireTheSameInAnyOrderOfTheFile) {
    for (unsigned seed = 0; seed < 500; ++seed) {
        SCOPED_TRACE(seed);
        const Net net = random_net(Family::any, seed).sketch();
        Net reversed = net;
        std::ranges::reverse(reversed.places);
        std::ranges::reverse(reversed.transitions);
        for (Arc& arc : reversed.arcs) {
            arc.place = net.places.size() - 1 - arc.place;
            arc.transition = net.transitions.size() - 1 - arc.transition;
        }
        if (std::ranges::count(net.places, Order::random, &Place::order) > 0)
            continue;  // the same only in distribution
        auto firings = trace_of(tables_of(reversed, {}), 400).firings;
        for (auto& [time, transition] : firings)
            transition = static_cast<net::TransitionId>(net.transitions.size() - 1 - transition);
        ASSERT_EQ(firings, trace_of(tables_of(net, {}), 400).firings);
    }
}

}  // namespace
}  // namespace pnsim::test
