// Checks the samplers against their distribution functions, and the generator against its definition.
#include "simulation/random/sampler.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

#include "net/semantics/compiled_net.hpp"
#include "simulation/random/exponential_function.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using simulation::Random;

double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

/// The Kolmogorov-Smirnov statistic, times the root of the number of draws.
double distance(const std::string& delay, const std::function<double(double)>& cdf) {
    const net::CompiledNet net = net::compile(Sketch().transition("t", "", "", {{"delay", delay}}));
    const net::DelayValues values = net.transitions[0].delay.constants();
    std::vector<double> draws(200'000);
    Random random({1, 0}, simulation::stream_name(delay, 0), simulation::Purpose::delay);
    simulation::Sampler(values).fill(draws, random);
    std::ranges::sort(draws);
    EXPECT_LE(draws.back(), values.longest()) << delay;
    const auto count = static_cast<double>(draws.size());
    double greatest = 0;
    for (auto at = draws.begin(); at != draws.end();) {
        const double x = *at;
        at = std::upper_bound(at, draws.end(), x);
        greatest = std::max(greatest, std::abs(static_cast<double>(at - draws.begin()) / count - cdf(x)));
    }
    return greatest * std::sqrt(count);
}

TEST(Sampler, DrawsFromEachDistributionFunction) {
    using boost::math::gamma_p;
    const double variance = std::log(1.25);
    const std::map<std::string, std::function<double(double)>> laws{
        {"exponential(rate=2)", [](double x) { return 1 - std::exp(-2 * x); }},
        {"exponential(mean=2)", [](double x) { return 1 - std::exp(-x / 2); }},
        {"uniform(min=1, max=3)", [](double x) { return (x - 1) / 2; }},
        {"normal(mean=1, sd=2)", [](double x) { return 1 - normal_cdf((1 - x) / 2) / normal_cdf(0.5); }},
        {"erlang(k=3, mean=2)", [](double x) { return gamma_p(3, 1.5 * x); }},
        {"erlang(k=6, mean=2)", [](double x) { return gamma_p(6, 3 * x); }},
        {"erlang(k=7, mean=2)", [](double x) { return gamma_p(7, 3.5 * x); }},
        {"gamma(shape=0.4, scale=3)", [](double x) { return gamma_p(0.4, x / 3); }},
        {"gamma(shape=7.5, scale=2)", [](double x) { return gamma_p(7.5, x / 2); }},
        {"lognormal(mu=-1, sigma=2)", [](double x) { return normal_cdf((std::log(x) + 1) / 2); }},
        {"lognormal(mean=2, sd=1)",
         [&](double x) { return normal_cdf((std::log(x / 2) + variance / 2) / std::sqrt(variance)); }},
        {"weibull(shape=1.5, scale=2)", [](double x) { return 1 - std::exp(-std::pow(x / 2, 1.5)); }},
        {"pareto(shape=2.5, scale=2)", [](double x) { return 1 - std::pow(2 / x, 2.5); }},
        {"triangular(min=1, mode=2, max=5)",
         [](double x) { return x < 2 ? (x - 1) * (x - 1) / 4 : 1 - (5 - x) * (5 - x) / 12; }},
        {"hyperexponential(means=[1, 6], weights=[4, 1])",
         [](double x) { return 1 - 0.8 * std::exp(-x) - 0.2 * std::exp(-x / 6); }},
        {"discrete(values=[1, 2, 3, 4, 9], weights=[1, 2, 3, 4, 0])", [](double x) { return x * (x + 1) / 20; }},
        {"histogram(edges=[0, 1, 4], weights=[3, 1])", [](double x) { return x < 1 ? 0.75 * x : 0.75 + (x - 1) / 12; }},
        {"density(f=5 * x^2, min=1, max=2)", [](double x) { return (x * x * x - 1) / 7; }},
        {"inverse(f=sqrt(u))", [](double x) { return x * x; }},
    };
    constexpr double exceeded_once_in_a_thousand = 1.95;
    for (const auto& [delay, cdf] : laws) EXPECT_LT(distance(delay, cdf), exceeded_once_in_a_thousand) << delay;
}

TEST(Sampler, DrawsFromComposedAndTruncatedLaws) {
    using boost::math::gamma_p;
    using boost::math::gamma_q;
    using boost::math::ibeta;
    const auto cut = [](double x) { return (std::exp(-0.25) - std::exp(-x / 2)) / (std::exp(-0.25) - std::exp(-1.5)); };
    const std::map<std::string, std::function<double(double)>> laws{
        {"beta(a=2, b=0.5)", [](double x) { return ibeta(2, 0.5, x); }},
        {"beta(a=0.05, b=1.5, min=0, max=4)", [](double x) { return ibeta(0.05, 1.5, x / 4); }},
        {"pert(min=1, mode=2, max=5)", [](double x) { return ibeta(2, 4, (x - 1) / 4); }},
        {"gamma(mean=3, sd=1.5)", [](double x) { return gamma_p(4, x / 0.75); }},
        {"poisson(mean=1.5)", [](double x) { return gamma_q(x + 1, 1.5); }},
        {"poisson(mean=400)", [](double x) { return gamma_q(x + 1, 400); }},
        {"poisson(mean=2, min=1)", [](double x) { return (gamma_q(x + 1, 2) - std::exp(-2)) / (1 - std::exp(-2)); }},
        {"geometric(mean=4)", [](double x) { return 1 - std::pow(0.75, x); }},
        {"geometric(mean=1)", [](double x) { return x == 1 ? 1 : 0; }},
        {"exponential(mean=2, min=0.5, max=3)", cut},
        {"normal(mean=1, sd=2, max=3)",
         [](double x) { return (normal_cdf((x - 1) / 2) - normal_cdf(-0.5)) / (normal_cdf(1) - normal_cdf(-0.5)); }},
        {"20 + normal(mean=0, sd=2, min=-inf)", [](double x) { return normal_cdf((x - 20) / 2); }},
        {"3 + uniform(min=-1, max=1)", [](double x) { return (x - 2) / 2; }},
        {"exponential(mean=2) + exponential(mean=2)", [](double x) { return gamma_p(2, x / 2); }},
        {"min(exponential(rate=1), exponential(rate=2))", [](double x) { return 1 - std::exp(-3 * x); }},
        {"exponential(rate=gamma(shape=3, scale=1))", [](double x) { return 1 - std::pow(1 + x, -3); }},
        {"discrete(values=[1, 2, 3], weights=[uniform(min=2, max=2), 0, 6])",
         [](double x) { return x < 3 ? 0.25 : 1; }},
        {"if(uniform(min=0, max=1) < 0.8, exponential(mean=1), exponential(mean=6))",
         [](double x) { return 1 - 0.8 * std::exp(-x) - 0.2 * std::exp(-x / 6); }},
    };
    constexpr double exceeded_once_in_a_thousand = 1.95;
    for (const auto& [delay, cdf] : laws) EXPECT_LT(distance(delay, cdf), exceeded_once_in_a_thousand) << delay;
}

TEST(Sampler, RefusesNumbersWithoutMeaning) {
    for (const char* delay : {"-1",
                              "uniform(min=2, max=1)",
                              "erlang(k=1.5, mean=1)",
                              "gamma(shape=0, scale=1)",
                              "triangular(min=0, mode=3, max=2)",
                              "discrete(values=[1], weights=[1, 2])",
                              "histogram(edges=[1, 1], weights=[1])",
                              "discrete(values=[1], weights=[0])",
                              "density(f=1 / x, min=0, max=1)",
                              "inverse(f=log(u))",
                              "beta(a=0, b=1)",
                              "beta(a=1, b=1, min=2)",
                              "pert(min=1, mode=0, max=2)",
                              "geometric(mean=0.5)",
                              "poisson(mean=-1)",
                              "gamma(mean=0, sd=1)",
                              "exponential(mean=1, min=2, max=1)",
                              "exponential(mean=1, min=90)",
                              "1 - exponential(mean=1)",
                              "5 + normal(mean=0, sd=1)",
                              "1 + exponential(2)",
                              "uniform(min=1, max=uniform(min=0, max=2))"}) {
        EXPECT_THAT(refusal(Sketch().transition("t", "", "", {{"delay", delay}})), says("the delay of 't'")) << delay;
    }
}

TEST(ModerateExp, AgreesWithTheLibraryOverItsWholeRange) {
    Random random({1, 2, 3, 4});
    EXPECT_EQ(simulation::moderate_exp(0), 1);
    for (const double bound : {1e-9, 1.0, 20.0, simulation::max_moderate_exponent}) {
        for (int i = 0; i < 20'000; ++i) {
            const double x = i < 2 ? (2 * i - 1) * bound : (2 * random.uniform() - 1) * bound;
            ASSERT_NEAR(simulation::moderate_exp(x) / std::exp(x), 1, 0x1p-51) << x;
        }
    }
}

TEST(Sampler, DrawsLognormalDelaysBeyondTheRangeOfADoubleAsZeroOrInfinity) {
    Random random({1, 2, 3, 4});
    std::vector<double> draws(1000);
    simulation::Sampler({.law = Distribution::lognormal_by_logs, .values = {0, 1000}}).fill(draws, random);
    EXPECT_THAT(draws,
                testing::AllOf(testing::Each(testing::Ge(0)), testing::Contains(0), testing::Contains(net::infinity)));
}

TEST(Random, IsXoshiro256PlusPlus) {
    Random random({1, 2, 3, 4});
    EXPECT_EQ(random(), 41943041U);  // rotl(1 + 4, 23) + 1, and so on by its definition
    EXPECT_EQ(random(), 58720359U);
    EXPECT_EQ(random(), 3588806011781223U);
}

}  // namespace
}  // namespace pnsim::test
