// What must hold on every run, however the features of service are mixed.
#include <numeric>

#include "pnsim/formats/load.hpp"
#include "simulation/engine/engine.hpp"
#include "support/random_service.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using simulation::EngineTables;
using simulation::Shortcuts;
using simulation::TableChoices;

constexpr int customers = 40;
constexpr unsigned lines = 1000;

/// Runs a net until nothing can fire, and records its durations.
struct WholeRun final : simulation::DurationSink {
    WholeRun(const std::string& text, const TableChoices& options)
        : tables(std::make_shared<const EngineTables>(
              std::make_shared<const net::CompiledNet>(net::compile(read_net(text, "line.pn"))), options)),
          engine(simulation::Engine::create(tables, {5, 0})),
          accumulators(*tables),
          durations(tables->series) {
        const simulation::Listener note = [&](const net::Transition& fired, bool counts, double time) {
            if (counts) firings.emplace_back(time, fired.origin);
        };
        EXPECT_EQ(engine->advance({.firings = 100'000, .listener = &note}, this), simulation::StopReason::dead);
        engine->collect(accumulators, this);
    }

    void take(simulation::SeriesId series, std::span<const double> more) override {
        durations[series].insert(durations[series].end(), more.begin(), more.end());
    }

    /// How many durations these gates or outlets saw, and their sum.
    template <class Items, class Id>
    [[nodiscard]] std::pair<double, double> total(const Items& items, Id Items::value_type::*owner, Id id) const {
        std::pair<double, double> sums;
        for (const auto& item : items) {
            if (item.*owner != id) continue;
            const std::vector<double>& own = durations[item.series];
            EXPECT_THAT(own, testing::Each(testing::Ge(0)));
            sums = {sums.first + static_cast<double>(own.size()), std::accumulate(own.begin(), own.end(), sums.second)};
        }
        return sums;
    }

    std::shared_ptr<const EngineTables> tables;
    std::unique_ptr<simulation::Engine> engine;
    simulation::Accumulators accumulators;
    std::vector<std::vector<double>> durations;
    std::vector<std::pair<double, net::TransitionId>> firings;
};

TableChoices options_for(unsigned seed) { return {.step = seed % 5 == 0 ? 0.25 : 0}; }

void check_places(const WholeRun& run) {
    const net::CompiledNet& net = *run.tables->net;
    for (net::PlaceId p = 0; p < net.shown_places(); ++p) {
        SCOPED_TRACE(net.places[p].name);
        double removed = 0;
        for (std::size_t i = 0; i < run.tables->outlets.size(); ++i) {
            removed += run.tables->outlets[i].place == p ? run.accumulators.removed[i] : 0;
        }
        const auto change = static_cast<double>(run.engine->state().places[p].tokens - net.places[p].initial);
        ASSERT_EQ(run.accumulators.places[p].added - removed, change);
        if (net.flow_of(p) == net::none) continue;
        const auto [count, sum] = run.total(run.tables->outlets, &simulation::Outlet::place, p);
        ASSERT_EQ(run.engine->state().places[p].tokens, 0);
        ASSERT_EQ(count, removed);
        ASSERT_NEAR(sum, run.accumulators.places[p].area, 1e-9 * sum);
    }
}

void check_flows(const WholeRun& run) {
    for (net::FlowId f = 0; f < run.tables->net->flows.size(); ++f) {
        SCOPED_TRACE(run.tables->net->flows[f].name);
        double offered = 0;
        for (std::size_t i = 0; i < run.tables->entrances.size(); ++i) {
            offered += run.tables->entrances[i].flow == f ? run.accumulators.offered[i] : 0;
        }
        const auto [departed, sojourns] = run.total(run.tables->exits, &simulation::Gate::flow, f);
        ASSERT_EQ(departed + run.accumulators.flows[f].lost, offered);
        ASSERT_TRUE(run.tables->net->flows[f].name != "all" || offered == customers);
        const std::vector<double>& time_with = run.accumulators.flows[f].time_with;
        double area = 0;
        for (std::size_t n = 0; n < time_with.size(); ++n) area += static_cast<double>(n) * time_with[n];
        ASSERT_NEAR(sojourns, area, 1e-9 * area);
    }
}

// Once everybody has left, Little's law is exact: the area under a population is the sum of the times spent in it.
TEST(RandomServices, BalanceTheirTokensAndKeepLittlesLaw) {
    for (unsigned seed = 0; seed < lines; ++seed) {
        const std::string text = random_service(seed, customers);
        SCOPED_TRACE(text);
        const WholeRun run(text, options_for(seed));
        ASSERT_TRUE(std::ranges::is_sorted(run.firings, {}, [](const auto& firing) { return firing.first; }));
        ASSERT_NO_FATAL_FAILURE(check_places(run));
        ASSERT_NO_FATAL_FAILURE(check_flows(run));
    }
}

TEST(RandomServices, FireTheSameOnEveryPathAndWhateverIsObserved) {
    for (unsigned seed = 0; seed < lines; ++seed) {
        const std::string text = random_service(seed, customers);
        SCOPED_TRACE(text);
        TableChoices options = options_for(seed);
        const WholeRun run(text, options);
        const std::string measured =
            random_service(seed, customers, false) + "measure m = wait(supply) + mean(#s0_in > 1)";
        ASSERT_EQ(WholeRun(measured, options).firings, run.firings);
        options.observe = false;
        ASSERT_EQ(WholeRun(text, options).firings, run.firings);
        options = {.step = options.step, .shortcuts = Shortcuts::off};
        ASSERT_EQ(WholeRun(text, options).firings, run.firings);
    }
}

}  // namespace
}  // namespace pnsim::test
