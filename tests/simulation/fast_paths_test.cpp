// Compares all that a run measures on the fast paths with what it measures on slower ones. No listener is used, since
// that makes the engine fire one transition at a time.
#include <map>

#include "pnsim/formats/load.hpp"
#include "simulation/engine/engine.hpp"
#include "simulation/fast/firing_log.hpp"
#include "support/random_net.hpp"

namespace pnsim::test {
namespace {

using simulation::Shortcuts;

/// What a run has measured. The sums may differ by rounding, but the rest must be exact.
struct Measured final : simulation::DurationSink {
    void take(simulation::SeriesId series, std::span<const double> taken) override {
        durations[series].insert(durations[series].end(), taken.begin(), taken.end());
    }

    void add(const simulation::Accumulators& found) {
        counts.insert(counts.end(), found.removed.begin(), found.removed.end());
        counts.insert(counts.end(), found.offered.begin(), found.offered.end());
        counts.push_back(found.time);
        for (const auto& place : found.places) {
            counts.insert(counts.end(), {place.added, static_cast<double>(place.max)});
            sums.push_back(place.area / found.time);
        }
        for (const auto& transition : found.transitions) {
            counts.insert(counts.end(), {transition.firings, transition.lost});
            sums.push_back(transition.busy / found.time);
        }
        for (auto [time_with, lost] : found.flows) {
            // A customer who is lost on arrival may or may not have been counted inside for no time.
            while (!time_with.empty() && time_with.back() == 0) time_with.pop_back();
            counts.insert(counts.end(), time_with.begin(), time_with.end());
            counts.push_back(lost);
        }
    }

    std::map<simulation::SeriesId, std::vector<double>> durations;
    std::vector<double> counts;
    std::vector<double> sums;
};

std::shared_ptr<const simulation::EngineTables> tables_with(const Net& net, Shortcuts shortcuts) {
    return std::make_shared<const simulation::EngineTables>(std::make_shared<const net::CompiledNet>(net::compile(net)),
                                                            simulation::TableChoices{.shortcuts = shortcuts});
}

/// Runs in three pieces, and continues each on a copy of the engine.
Measured measured_with(const Net& net, Shortcuts shortcuts, std::uint64_t piece) {
    const auto tables = tables_with(net, shortcuts);
    auto engine = simulation::Engine::create(tables, {5, 1});
    Measured measured;
    for (std::uint64_t effort = piece; effort <= 3 * piece; effort += piece) {
        engine->advance({.effort = effort}, &measured);
        simulation::Accumulators found(*tables);
        engine->collect(found, &measured);
        if (found.time > 0) measured.add(found);
        measured.counts.push_back(static_cast<double>(engine->firings()));
        engine = engine->clone();
    }
    return measured;
}

void expect_the_same_measurements(const Net& net, Shortcuts slower, std::uint64_t piece) {
    const Measured found = measured_with(net, Shortcuts::dense, piece);
    const Measured expected = measured_with(net, slower, piece);
    EXPECT_EQ(found.durations, expected.durations);
    EXPECT_EQ(found.counts, expected.counts);
    ASSERT_EQ(found.sums.size(), expected.sums.size());
    for (std::size_t i = 0; i < found.sums.size(); ++i)
        EXPECT_NEAR(found.sums[i], expected.sums[i], 1e-11 * (1 + expected.sums[i])) << i;
}

TEST(FiringLog, MeasuresWhatSingleFiringsDoOnEveryKindOfRoute) {
    const std::string arrive = "arrive: -> a  delay exponential(rate=0.9)\n";
    const std::string service = "  delay lognormal(mean=1, sd=1)\n";
    const std::vector<std::string> texts{
        arrive + "serve: a ->" + service + "flow jobs = a",
        "place idle = 1\n" + arrive + "start: a, idle -> b\nfinish: b -> idle" + service + "flow jobs = a, b",
        arrive + "z: a -> b" + service + "y: b -> c" + service + "x: c ->" + service + "flow jobs = a, b, c",
        arrive + "serve: a -> b" + service + "leave: b ->" + service + "flow second = b",
        arrive + "serve: a ->  delay uniform(min=0, max=2), firing hold\nflow jobs = a",
        arrive + "more: -> a  delay 20\nserve: a ->" + service + "flow jobs = a",
        arrive + "serve: a -> b" + service + "again: b -> a  weight 0.05\nleave: b ->\nflow jobs = a, b",
        "place a = 300\nthere: a -> b" + service + "back: b -> a" + service + "flow jobs = a, b",
        "place a = 900\nthere: a -> b" + service + "leave: b ->" + service + "flow jobs = a, b",
        "fill: -> a*127, b  delay exponential(rate=3)\ndrain: a*100, b ->" + service + "flow jobs = b",
    };
    for (const std::string& text : texts) {
        SCOPED_TRACE(text);
        const Net net = read_net(text, "net.pn");
        const auto tables = tables_with(net, Shortcuts::dense);
        ASSERT_GT(tables->dense.transitions, 0);
        EXPECT_TRUE(simulation::LogPlayer(*tables).can_play(simulation::Engine::create(tables, {})->state()));
        expect_the_same_measurements(net, Shortcuts::time_64_bit, 2000);
    }
}

TEST(FiringLog, MeasuresWhatSingleFiringsDoOnRandomNets) {
    int dense = 0;
    for (unsigned seed = 0; seed < 3000; ++seed) {
        SCOPED_TRACE(seed);
        const Net net = random_net(Family::any, seed).sketch();
        if (tables_with(net, Shortcuts::dense)->dense.transitions == 0) continue;
        ++dense;
        expect_the_same_measurements(net, Shortcuts::time_64_bit, 700);
    }
    EXPECT_GT(dense, 100);
}

TEST(FiringLog, AddsUpTheSameControlVariatesAsSingleFirings) {
    const Net net = read_net(R"(place a, b, still = 3
        arrive: -> a   delay exponential(rate=0.9)
        first: a -> b  delay uniform(min=0, max=2)
        second: b ->   delay exponential(rate=1))",
                             "net.pn");
    const auto tables = tables_with(net, Shortcuts::dense);
    simulation::ControlPlan plan{.place = 0, .lowest = 2, .shift = 1, .cells = 6, .knots = {4, 1}};
    const double unit = tables->timebase.per_unit();
    for (simulation::TransitionSlot slot = 0; slot < 3; ++slot)
        plan.sources.push_back({.slot = slot, .moments = {unit, unit * unit}, .places = {1, 2}});
    const auto controls = [&](const simulation::Listener* listener) {
        const auto engine = simulation::Engine::create(tables, {5, 1});
        engine->use_controls(std::make_shared<const simulation::ControlPlan>(plan));
        engine->advance({.effort = 5000, .listener = listener}, nullptr);
        simulation::Accumulators found(*tables);
        engine->collect(found, nullptr);
        return found.controls;
    };
    const simulation::Listener one_at_a_time = [](const net::Transition&, bool, double) {};
    const std::vector<double> expected = controls(&one_at_a_time);
    const std::vector<double> found = controls(nullptr);
    ASSERT_EQ(found.size(), plan.size());
    for (std::size_t i = 0; i < found.size(); ++i) EXPECT_NEAR(found[i] / expected[i], 1, 1e-9) << i;
}

TEST(Losses, AreCountedByTablesAsByTheGeneralRules) {
    const Net net = read_net(R"(place a capacity 3
        place b capacity 2
        place c capacity 1
        place alarm capacity 1
        arrive: -> a       delay exponential(rate=2), when_full lose
        first: a -> b      delay uniform(min=0, max=2), servers 2, when_full lose
        second: b -> c     delay uniform(min=0, max=2), firing hold, when_full lose
        third: c -> alarm  delay 1, when_full lose
        clear: alarm ->    delay exponential(rate=0.5)
        flow jobs = a, b, c
        measure w = wait(alarm))",
                             "net.pn");
    const auto tables = tables_with(net, Shortcuts::dense);
    EXPECT_TRUE(tables->uses_64_bit_time);
    EXPECT_EQ(
        std::ranges::count(tables->hot_data, simulation::FiringMethod::losing, &simulation::HotData::firing_method), 4);
    expect_the_same_measurements(net, Shortcuts::off, 3000);
}

TEST(ServerClocks, InATreeLetTheSameCustomersLeaveAsAQueueDoes) {
    for (const int servers : {2, 3, 8, 63, 64, 65}) {
        SCOPED_TRACE(servers);
        // The quick transition makes the tick short, so that the origin of time moves while clocks run.
        const Net net = read_net("param c = " + std::to_string(servers) + R"(
            arrive: -> a    delay exponential(rate=1e-5)
            first: a -> b   delay uniform(min=0, max=1.9e5 * c), servers c
            second: b -> d  delay uniform(min=0, max=3e5), servers 2
            last: d ->      delay 1
            flow jobs = a, b, d)",
                                 "net.pn");
        ASSERT_TRUE(tables_with(net, Shortcuts::dense)->uses_64_bit_time);
        expect_the_same_measurements(net, Shortcuts::storage, 3000);
    }
}

}  // namespace
}  // namespace pnsim::test
