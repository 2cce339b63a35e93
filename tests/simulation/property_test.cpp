// Compares the engine on random nets with a slow reference simulator, and its fast paths with its general one.
#include <map>
#include <numeric>
#include <random>

#include "pnsim/formats/load.hpp"
#include "pnsim/formats/save.hpp"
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

/// How many firings the plain game makes before it dies or gives up.
int length_of(const PlainNet& net) {
    PlainGame plain(net);
    int firings = 0;
    while (firings < firings_each && plain.step()) ++firings;
    return firings;
}

/// The first `basic` seeds give nets without a schedule, fractional speeds or customers.
PlainNet net_of(Family family, unsigned seed, unsigned basic) {
    return seed < basic ? random_net(family, seed) : random_extended_net(family, seed);
}

std::string text_of(const PlainNet& net) { return write_net(net.sketch(), format_of("net.pn")).text; }

/// The engine's tick is below 10^-7 of a delay, and its errors add up over a run.
double tolerance_of(const PlainGame& plain) { return plain.is_rounded() ? 1e-5 : 1e-9; }

/// Counts the firings that had each feature, so that a change to the generator cannot leave one out unnoticed.
struct Coverage {
    void add(const PlainNet& net, const PlainTransition& fired) {
        ++firings["any"];
        ++firings["customers " + std::to_string(static_cast<int>(fired.customers))];
        if (fired.quarters != 4) ++firings["speed"];
        if (fired.shared_by != nobody) ++firings["shared speed"];
        if (fired.hidden_class != nobody) ++firings["where"];
        if (fired.relabels) ++firings["put back"];
        if (fired.paced) ++firings["pace"];
        if (fired.preempts)
            ++firings[net.places[fired.arcs[0].place].ordered_by == the_remaining ? "remaining" : "preempt"];
        if (fired.shared_servers > 0) ++firings["sharing"];
        if (fired.assigns && fired.holds) ++firings["assigning hold"];
        if (fired.less_age) ++firings["age"];
        if (fired.slowed_by == the_size) ++firings["size"];
        if (fired.staffed_by == the_schedule) ++firings["scheduled servers"];
        if (fired.guard_place == the_schedule && net.schedule.period > 0) ++firings["periodic guard"];
    }

    std::map<std::string, int> firings;
};

void expect_the_same_firings(const PlainNet& net, Coverage& coverage) {
    PlainGame plain(net);
    Simulation game(net.sketch());
    for (int i = 0; i < firings_each; ++i) {
        const std::optional<int> expected = plain.step();
        if (plain.gave_up()) return;
        const std::optional<Firing> firing = game.step();
        ASSERT_EQ(firing ? static_cast<int>(firing->transition) : nobody, expected.value_or(nobody))
            << "firing " << i << " at " << plain.time();
        if (!expected) return;
        ASSERT_NEAR(firing->time, plain.time(), plain.is_rounded() ? tolerance_of(plain) : 0) << i;
        ASSERT_THAT(game.marking(), testing::ElementsAreArray(plain.marking())) << i << " at " << plain.time();
        for (int t = 0; t < std::ssize(net.transitions); ++t) {
            ASSERT_EQ(game.running_clocks(TransitionIndex(t)), plain.running_clocks(t))
                << i << " t" << t << " at " << plain.time();
        }
        coverage.add(net, net.transitions[*expected]);
    }
}

TEST(RandomNets, FireAsThePlainRulesSay) {
    Coverage coverage;
    for (unsigned seed = 0; seed < 5000; ++seed) {
        SCOPED_TRACE(seed);
        const PlainNet net = net_of(Family::deterministic, seed, 3000);
        EXPECT_NO_THROW(expect_the_same_firings(net, coverage));
        ASSERT_FALSE(HasFailure()) << text_of(net);
    }
    EXPECT_GT(coverage.firings["any"], 300'000);
    EXPECT_THAT(coverage.firings,
                testing::AllOf(testing::SizeIs(12), testing::Each(testing::Pair(testing::_, testing::Gt(500)))));
}

/// The exit, the time of leaving and the time of arrival. Those who leave in one firing have no order.
using Departures = std::vector<std::tuple<std::string, double, double>>;

void expect_the_same_departures(Departures found, const PlainGame& plain) {
    Departures expected;
    for (const PlainDeparture& departure : plain.customers.departures) {
        expected.emplace_back("t" + std::to_string(departure.exit), PlainGame::in_units(departure.left),
                              PlainGame::in_units(departure.customer.arrived));
    }
    std::ranges::sort(found);
    std::ranges::sort(expected);
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
        const auto& [exit, left, arrived] = expected[i];
        ASSERT_THAT(found[i], testing::FieldsAre(exit, testing::DoubleNear(left, tolerance_of(plain)),
                                                 testing::DoubleNear(arrived, tolerance_of(plain))));
    }
}

void expect_the_same_waits(const Durations& found, std::vector<double> waits, double tolerance) {
    const double mean = std::accumulate(waits.begin(), waits.end(), 0.0) / static_cast<double>(waits.size());
    EXPECT_NEAR(found.mean.value, mean, tolerance);
    std::ranges::sort(waits);
    const Estimate& p90 = percentile(found, 90);
    EXPECT_NEAR(p90.value, waits[(waits.size() * 9 + 9) / 10 - 1], p90.half_width.value() + tolerance);
}

/// The plain game has made that many firings of the net.
void expect_the_same_figures(const PlainNet& net, const PlainGame& plain, int firings) {
    Sketch sketch = net.sketch();
    const bool has_flow = !sketch.net.flows.empty();
    for (std::size_t p = 0; p < net.places.size(); ++p) {
        if (!plain.waits[p].empty()) sketch.measure("w" + std::to_string(p), "wait(p" + std::to_string(p) + ")");
    }
    Departures departures;
    RunOptions options{.firings = firings, .replications = 1, .threads = 1};
    if (has_flow) options.departure = [&](const Departure& d) { departures.emplace_back(d.exit, d.left, d.arrived); };
    const Results results = run(sketch, options);
    const double tolerance = tolerance_of(plain);
    for (std::size_t p = 0; p < net.places.size(); ++p) {
        SCOPED_TRACE("p" + std::to_string(p));
        ASSERT_NEAR(results.places[p].tokens.value, plain.token_areas[p] / plain.time(), tolerance);
        if (!plain.waits[p].empty()) expect_the_same_waits(results.places[p].wait.value(), plain.waits[p], tolerance);
    }
    for (std::size_t t = 0; t < net.transitions.size(); ++t) {
        ASSERT_NEAR(results.transitions[t].busy.value, plain.clock_areas[t] / plain.time(), tolerance) << t;
    }
    if (!has_flow) return;
    expect_the_same_departures(departures, plain);
    EXPECT_NEAR(results.flow("jobs").population.value, plain.customer_area / plain.time(), tolerance);
    std::vector<double> sojourns;
    for (const PlainDeparture& departure : plain.customers.departures)
        sojourns.push_back(PlainGame::in_units(departure.left - departure.customer.arrived));
    if (!sojourns.empty()) expect_the_same_waits(results.flow("jobs").sojourn, sojourns, tolerance);
}

TEST(RandomNets, HaveTheMeansWaitsAndDeparturesThatThePlainRulesGive) {
    std::size_t waits = 0;
    std::size_t departures = 0;
    for (unsigned seed = 0; seed < 3500; ++seed) {
        const PlainNet net = net_of(Family::deterministic, seed, 2000);
        const int length = length_of(net);
        PlainGame plain(net);
        for (int i = 0; i < length; ++i) plain.step();
        if (length < 20 || plain.time() == 0) continue;
        SCOPED_TRACE(seed);
        EXPECT_NO_THROW(expect_the_same_figures(net, plain, length));
        ASSERT_FALSE(HasFailure()) << text_of(net);
        for (const auto& of_place : plain.waits) waits += of_place.size();
        departures += plain.customers.departures.size();
    }
    EXPECT_GT(waits, 50'000U);
    EXPECT_GT(departures, 3000U);
}

TEST(RandomNets, WithAttributesFireAsThePlainRulesSay) {
    Coverage coverage;
    for (unsigned seed = 0; seed < 2500; ++seed) {
        SCOPED_TRACE(seed);
        const PlainNet net = random_net_with_attributes(Family::deterministic, seed);
        EXPECT_NO_THROW(expect_the_same_firings(net, coverage));
        ASSERT_FALSE(HasFailure()) << text_of(net);
    }
    for (const char* feature : {"where", "put back", "pace", "preempt", "remaining", "sharing", "assigning hold",
                                "customers 1", "customers 2", "customers 3", "customers 4"})
        EXPECT_GT(coverage.firings[feature], 200) << feature;
}

void expect_the_same_classes(const PlainNet& net, const PlainGame& plain, int firings) {
    // The time of leaving is left out, since it may be rounded. The number of a customer says who it is.
    std::vector<std::tuple<std::uint64_t, std::string, double>> found;
    RunOptions options{.firings = firings, .replications = 1, .threads = 1};
    options.departure = [&](const Departure& d) { found.emplace_back(d.id, d.customer_class, d.attributes[0]); };
    const Results results = run(net.sketch(), options);
    decltype(found) expected;
    for (const PlainDeparture& departure : plain.customers.departures) {
        const auto& [customer, of_class, work] = departure.customer.last_taken;
        expected.emplace_back(customer + 1, results.flows[0].classes.at(of_class - 1).name, work);
    }
    EXPECT_THAT(found, testing::UnorderedElementsAreArray(expected));
    for (std::size_t p = 0; p < net.places.size(); ++p) {
        for (std::size_t c = 0; net.places[p].in_flow && c < 3; ++c) {
            SCOPED_TRACE("p" + std::to_string(p) + ", class " + std::to_string(c + 1));
            const PlaceClassResults& own = results.places[p].classes.at(c);
            EXPECT_NEAR(own.tokens.value, plain.class_areas[p].at(c) / plain.time(), tolerance_of(plain));
            const std::vector<double>& waits = plain.class_waits[p].at(c);
            if (!waits.empty()) expect_the_same_waits(own.wait.value(), waits, tolerance_of(plain));
        }
    }
}

TEST(RandomNets, WithAttributesHaveTheFiguresByClassThatThePlainRulesGive) {
    int preemptions = 0;
    for (unsigned seed = 0; seed < 1000; ++seed) {
        const PlainNet net = random_net_with_attributes(Family::deterministic, seed);
        const int length = length_of(net);
        PlainGame plain(net);
        for (int i = 0; i < length; ++i) plain.step();
        if (length < 20 || plain.time() == 0) continue;
        SCOPED_TRACE(seed);
        EXPECT_NO_THROW(expect_the_same_figures(net, plain, length));
        EXPECT_NO_THROW(expect_the_same_classes(net, plain, length));
        ASSERT_FALSE(HasFailure()) << text_of(net);
        preemptions += plain.preemptions;
    }
    EXPECT_GT(preemptions, 100);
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
    for (unsigned seed = 0; seed < 3600; ++seed) {
        SCOPED_TRACE(seed);
        const Sketch sketch = net_of(Family::any, seed, 3000).sketch();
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

TEST(LargeNets, ThatFitTheSecondCacheGiveIdenticalTracesOnEveryPath) {
    const Net net = read_net(R"(param n = 200
        arrive: -> q[1]  delay exponential(rate=1)
        for i in 1..n
          place q[i] = mod(i, 3)
          serve[i]: q[i] -> q[i + 1]  delay lognormal(mean=1, sd=1)
        end
        leave: q[n + 1] ->  delay exponential(rate=1))",
                             "line.pn");
    const auto tables = tables_of(net, {});
    EXPECT_TRUE(tables->has_plain_clocks());
    EXPECT_EQ(trace_of(tables, 500, 3000), trace_of(tables_of(net, {.shortcuts = Shortcuts::off}), 3000, 3000));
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

TEST(RandomNets, WithAttributesGiveIdenticalTracesWhateverIsSkippedOrObserved) {
    for (unsigned seed = 0; seed < 600; ++seed) {
        SCOPED_TRACE(seed);
        const PlainNet net = random_net_with_attributes(Family::any, seed);
        const Sketch sketch = net.sketch();
        const Trace general = trace_of(tables_of(sketch, {.shortcuts = Shortcuts::off}), 400);
        ASSERT_EQ(trace_of(tables_of(sketch, {}), 80), general) << text_of(net);
        ASSERT_EQ(trace_of(tables_of(sketch, {.observe = false}), 400).firings, general.firings) << text_of(net);
    }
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
