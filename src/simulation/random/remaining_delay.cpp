// Samples the tail of a law: by inversion where the tail has a formula, and otherwise by rejection.
#include "simulation/random/remaining_delay.hpp"

#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace pnsim::simulation {
namespace {

/// A tail that is thinner than this has too few digits left to be inverted.
constexpr double thinnest_tail = 1e-280;

/// Boost would otherwise work in long double, which takes three times as long.
using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

/// A standard normal draw above `least`. It is NaN if the tail is too thin.
double normal_beyond(double least, Random& random) {
    const double tail = std::erfc(least / std::numbers::sqrt2) * random.uniform();
    return tail > thinnest_tail ? std::numbers::sqrt2 * boost::math::erfc_inv(tail, InDoubles()) : net::not_a_number;
}

double lognormal_beyond(double mu, double sigma, double age, Random& random) {
    return std::exp(mu + sigma * normal_beyond((std::log(age) - mu) / sigma, random));
}

double gamma_beyond(double shape, double scale, double age, Random& random) {
    const double tail = boost::math::gamma_q(shape, age / scale, InDoubles()) * random.uniform();
    return tail > thinnest_tail ? scale * boost::math::gamma_q_inv(shape, tail, InDoubles()) : net::not_a_number;
}

/// The branch is drawn by its chance of having lasted so long, and then has no memory.
double hyperexponential_beyond(const net::DelayValues& delay, double age, Random& random) {
    double total = 0;
    double mean = net::not_a_number;
    for (std::size_t i = 0; i < delay.values.size(); ++i) {
        const double weight = delay.weights[i] * std::exp(-age / delay.values[i]);
        total += weight;
        if (random.uniform() * total < weight) mean = delay.values[i];
    }
    return age + mean * unit_exponential(random);
}

/// It is NaN for a law whose tail has no formula here. The laws must have no atoms.
double by_inverting_the_tail(const net::DelayValues& delay, double age, Random& random) {
    const std::vector<double>& v = delay.values;
    switch (delay.law) {
        case Distribution::uniform: return std::lerp(std::max(age, v[0]), v[1], random.uniform());
        case Distribution::normal: return v[0] + v[1] * normal_beyond((age - v[0]) / v[1], random);
        case Distribution::erlang: return gamma_beyond(v[0], v[1] / v[0], age, random);
        case Distribution::gamma: return gamma_beyond(v[0], v[1], age, random);
        case Distribution::lognormal_by_logs: return lognormal_beyond(v[0], v[1], age, random);
        case Distribution::lognormal_by_moments: {
            const double variance = std::log1p(v[1] * v[1] / (v[0] * v[0]));
            return lognormal_beyond(std::log(v[0]) - variance / 2, std::sqrt(variance), age, random);
        }
        case Distribution::weibull:
            return v[1] * std::pow(std::pow(age / v[1], v[0]) + unit_exponential(random), 1 / v[0]);
        case Distribution::pareto: return std::max(age, v[1]) * std::exp(unit_exponential(random) / v[0]);
        case Distribution::hyperexponential: return hyperexponential_beyond(delay, age, random);
        default: return net::not_a_number;
    }
}

}  // namespace

std::optional<double> draw_beyond(const Sampler& sampler, double age, Random& random) {
    constexpr int attempts_before_inverting = 4;
    constexpr int attempts = 64;
    for (int attempt = 0; attempt < attempts; ++attempt) {
        const bool inverts = attempt == attempts_before_inverting && !sampler.delay().has_atoms();
        const double delay = inverts ? by_inverting_the_tail(sampler.delay(), age, random) : sampler.draw(random);
        if (delay > age) return delay;
    }
    return std::nullopt;
}

}  // namespace pnsim::simulation
