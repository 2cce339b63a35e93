// The control variates that the engine adds up: their moments, their mean of 0, and that they change no firing.
#include <cmath>

#include "net/expression/moments.hpp"
#include "pnsim/support/error.hpp"
#include "statistics/control_choice.hpp"
#include "support/random_net.hpp"

namespace pnsim::test {
namespace {

/// The mean of some values, in standard errors.
struct MeanOverError {
    double count = 0;
    double nonzero = 0;
    double sum = 0;
    double squares = 0;

    void add(double value) {
        ++count;
        nonzero += value != 0 ? 1 : 0;
        sum += value;
        squares += value * value;
    }
    [[nodiscard]] double value() const { return sum / std::sqrt(squares - sum * sum / count); }
};

net::CompiledNet net_with_delay(const char* delay) {
    return net::compile(Sketch().transition("t", "", "", {{"delay", delay}}));
}

TEST(Moments, AreThoseOfTheDraws) {
    for (const char* delay : {"exponential(rate=2)",
                              "exponential(mean=2)",
                              "uniform(min=1, max=3)",
                              "normal(mean=1, sd=2)",
                              "erlang(k=3, mean=2)",
                              "gamma(shape=1.4, scale=3)",
                              "gamma(mean=3, sd=1.5)",
                              "lognormal(mu=-1, sigma=0.4)",
                              "lognormal(mean=2, sd=0.7)",
                              "weibull(shape=1.5, scale=2)",
                              "pareto(shape=12, scale=2)",
                              "triangular(min=1, mode=2, max=5)",
                              "triangular(min=1, mode=1, max=5)",
                              "hyperexponential(means=[1, 2], weights=[2, 1])",
                              "discrete(values=[1, 2, 7, inf], weights=[1, 2, 3, 0])",
                              "histogram(edges=[0, 1, 4], weights=[3, 1])",
                              "beta(a=2, b=0.5, min=1, max=4)",
                              "pert(min=1, mode=2, max=5)",
                              "poisson(mean=1.5)",
                              "geometric(mean=2)",
                              "1 + normal(mean=1, sd=2)",
                              "20 - normal(mean=1, sd=2, min=-inf)",
                              "(1 + exponential(mean=2)) * uniform(min=1, max=2) / 3"}) {
        const net::CompiledNet net = net_with_delay(delay);
        const net::DelayValues law = net.transitions[0].delay.constants();
        const net::RawMoments moments = net::raw_moments(law).value_or(net::RawMoments{});
        std::vector<double> draws(100'000);
        simulation::Random random({1, 0}, simulation::stream_name(delay, 0), simulation::Purpose::delay);
        simulation::Sampler(law).fill(draws, random);
        std::vector<double> powers = draws;
        for (std::size_t order = 1; order < moments.size(); ++order) {
            MeanOverError excess;
            for (std::size_t i = 0; i < draws.size(); ++i)
                excess.add(std::exchange(powers[i], powers[i] * draws[i]) - moments[order]);
            EXPECT_LT(std::abs(excess.value()), 4.5) << delay << ", order " << order;
        }
    }
}

TEST(Moments, AreNotGuessed) {
    for (const char* delay :
         {"pareto(shape=4, scale=1)", "discrete(values=[1, inf], weights=[9, 1])", "inverse(f=sqrt(u))",
          "exponential(mean=2, max=3)", "exponential(mean=2, min=1)", "1 / uniform(min=1, max=2)",
          "min(1, exponential(mean=1))", "exponential(rate=gamma(shape=9, scale=1))"}) {
        const net::CompiledNet net = net_with_delay(delay);
        EXPECT_FALSE(net::raw_moments(net.transitions[0].delay.constants())) << delay;
    }
}

/// Makes the same short runs without and with controls. Returns the means of those that most runs had.
std::vector<double> means_of_controls(const Net& net) {
    constexpr std::uint64_t runs = 150;
    const auto tables = std::make_shared<const simulation::EngineTables>(
        std::make_shared<const net::CompiledNet>(net::compile(net)), simulation::TableChoices{});
    const auto engine = simulation::Engine::create(tables, {});
    const auto run_to_end = [&](std::uint64_t run) {
        engine->restart({7, run});
        engine->advance({.effort = 60}, nullptr);
        return engine->now();
    };
    std::vector<statistics::ReplicationData> pilot(1, statistics::ReplicationData(*tables));
    std::vector<simulation::Ticks> ends;
    for (std::uint64_t run = 0; run < runs; ++run) {
        ends.push_back(run_to_end(run));
        pilot[0].collect(*engine);
    }
    const auto choice = statistics::choose_controls(*tables, pilot, false);
    if (!choice) return {};
    engine->use_controls(std::make_shared<const simulation::ControlPlan>(choice->plan));
    std::vector<MeanOverError> controls(choice->plan.size());
    for (std::uint64_t run = 0; run < runs; ++run) {
        EXPECT_TRUE(run_to_end(run) == ends[run]);
        simulation::Accumulators sums(*tables);
        engine->collect(sums, nullptr);
        for (std::size_t i = 0; i < controls.size(); ++i) controls[i].add(sums.controls.at(i));
    }
    std::vector<double> means;
    for (const MeanOverError& control : controls) {
        // The square of a draw with two values equally far from its mean leaves only a rounding error.
        if (control.nonzero > 0.9 * runs && std::isfinite(control.value())) means.push_back(control.value());
    }
    return means;
}

TEST(Controls, HaveMeanZeroOnRandomNetsAndChangeNoFiring) {
    MeanOverError all;
    for (unsigned seed = 0; seed < 900; ++seed) {
        const PlainNet net = seed < 300   ? random_net(Family::markovian, seed)
                             : seed < 500 ? random_net(Family::any, seed)
                             : seed < 700 ? random_extended_net(Family::any, seed)
                                          : random_net_with_attributes(Family::any, seed);
        std::vector<double> means;
        if (refusal([&] { means = means_of_controls(net.sketch()); }) != "no error") continue;
        for (const double mean : means) {
            EXPECT_LT(std::abs(mean), 6) << "seed " << seed;
            all.add(mean);
        }
    }
    EXPECT_GT(all.count, 1000);
    EXPECT_NEAR(all.squares / all.count, 1, 0.25);
}

}  // namespace
}  // namespace pnsim::test
