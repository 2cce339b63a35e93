// Copies of a run: `become` against `clone`, and redrawn delays against their laws.
#include <cmath>
#include <numbers>

#include "pnsim/formats/load.hpp"
#include "simulation/engine/engine.hpp"
#include "simulation/random/remaining_delay.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

std::shared_ptr<const simulation::EngineTables> tables_to_copy(const std::string& text) {
    return std::make_shared<const simulation::EngineTables>(
        std::make_shared<const net::CompiledNet>(net::compile(read_net(text, "net.pn"))),
        simulation::TableChoices{.for_splitting = true});
}

TEST(Copies, FireAsTheirOriginalUntilTheyAreReseeded) {
    for (const std::string service : {"exponential(rate=1)", "exponential(rate=0.3), servers 4", "1",
                                      "lognormal(mean=3, sd=3), servers 4", "exponential(rate=1 + #q / 100)"}) {
        const auto tables =
            tables_to_copy("arrive: -> q delay exponential(rate=0.9)\nflow jobs = q\nserve: q -> delay " + service);
        const auto original = simulation::Engine::create(tables, {1, 0});
        const auto copy = simulation::Engine::create(tables, {2, 0});
        const auto waiting_after = [&](simulation::Engine& engine, std::uint64_t firings) {
            simulation::Accumulators sums(*tables);
            engine.advance({.firings = firings}, nullptr);
            engine.collect(sums, nullptr);
            return sums.places[0].area;
        };
        waiting_after(*original, 1000);
        waiting_after(*copy, 5000);
        copy->become(*original);
        EXPECT_EQ(waiting_after(*copy, 2000), waiting_after(*original, 2000)) << service;
        copy->become(*original);
        copy->reseed({3, 0});
        EXPECT_NE(copy->due(0), original->due(0)) << service;
        EXPECT_NE(waiting_after(*copy, 3000), waiting_after(*original, 3000)) << service;
    }
}

TEST(Copies, DrawTheRestOfADelayFromItsTail) {
    struct Case {
        std::string law;
        double age;
        double later;
        double chance_to_last;  ///< until `later`, given the age
    };
    const auto normal_tail = [](double z) { return std::erfc(z / std::numbers::sqrt2); };
    const std::vector<Case> cases{
        {"weibull(shape=2, scale=1)", 6, 6.05, std::exp(36 - 6.05 * 6.05)},
        {"pareto(shape=3, scale=1)", 1000, 1200, std::pow(1.2, -3)},
        {"uniform(min=0, max=1)", 0.999, 0.9994, 0.6},
        {"erlang(k=2, mean=2)", 30, 31, 32 / 31.0 / std::numbers::e},
        {"lognormal(mu=0, sigma=1)", std::exp(6), std::exp(6.1), normal_tail(6.1) / normal_tail(6)},
        {"normal(mean=10, sd=1)", 11, 11.5, normal_tail(1.5) / normal_tail(1)},
        {"hyperexponential(means=[1, 10], weights=[1, 1e-9])", 100, 110, 1 / std::numbers::e},
        {"triangular(min=0, mode=0, max=1)", 0.2, 0.4, 0.36 / 0.64}};
    for (const Case& one : cases) {
        const auto tables = tables_to_copy("place p\nt: -> p delay " + one.law);
        simulation::Random random({1, 0}, 0, simulation::Purpose::delay);
        constexpr int draws = 10'000;
        double lasting = 0;
        for (int i = 0; i < draws; ++i)
            lasting += simulation::draw_beyond(tables->transition_info[0].sampler, one.age, random) > one.later ? 1 : 0;
        EXPECT_NEAR(lasting / draws, one.chance_to_last, 0.02) << one.law;
    }
}

}  // namespace
}  // namespace pnsim::test
