// The method by which each distribution is sampled.
#include "simulation/random/sampler.hpp"

#include <algorithm>
#include <boost/random/exponential_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <cmath>
#include <numeric>
#include <string>

#include "simulation/random/exponential_function.hpp"
#include "simulation/random/formula_sampler.hpp"

namespace pnsim::simulation {
namespace {

double exponential(Random& random) { return boost::random::exponential_distribution<double>()(random); }

double normal(Random& random) { return boost::random::normal_distribution<double>()(random); }

/// Draws from a gamma distribution with scale 1 by Marsaglia and Tsang's method, which is three times as fast as
/// Boost's.
double gamma(double shape, Random& random) {
    const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    const double c = 1 / std::sqrt(9 * d);
    while (true) {
        const double x = normal(random);
        const double root = 1 + c * x;
        if (root <= 0) continue;
        const double v = root * root * root;
        const double u = random.uniform();
        if (u < 1 - 0.0331 * x * x * x * x || std::log(u) < x * x / 2 + d * (1 - v + std::log(v))) {
            return shape < 1 ? d * v * std::exp(-exponential(random) / shape) : d * v;
        }
    }
}

double positive_normal(double mean, double sd, Random& random) {
    while (true) {
        if (const double x = mean + sd * normal(random); x >= 0) return x;
    }
}

double triangular(double min, double mode, double max, double u) {
    const double width = max - min;
    if (u * width < mode - min) return min + std::sqrt(u * width * (mode - min));
    return max - std::sqrt((1 - u) * width * (max - mode));
}

/// It is X / (X + Y) for two gamma draws. They are kept as logarithms, because with small shapes both may round to 0.
double beta(double a, double b, Random& random) {
    const auto log_of_gamma = [&](double shape) {
        const double log_of_larger = std::log(gamma(shape < 1 ? shape + 1 : shape, random));
        return shape < 1 ? log_of_larger - exponential(random) / shape : log_of_larger;
    };
    const double x = log_of_gamma(a);
    return 1 / (1 + std::exp(log_of_gamma(b) - x));
}

double pert(double min, double mode, double max, Random& random) {
    if (min == max) return min;
    const double peak = (mode - min) / (max - min);
    return std::lerp(min, max, beta(1 + 4 * peak, 1 + 4 * (1 - peak), random));
}

double gamma_with(double mean, double sd, Random& random) {
    const double shape = (mean / sd) * (mean / sd);
    return shape < net::infinity ? mean / shape * gamma(shape, random) : mean;
}

double poisson(double mean, Random& random) {
    return mean > 0 ? static_cast<double>(boost::random::poisson_distribution<std::int64_t>(mean)(random)) : 0;
}

/// Up to six stages, drawing each of them is quicker than one draw from the gamma distribution.
double erlang(double stages, Random& random) {
    if (stages > 6) return gamma(stages, random);
    double sum = 0;
    for (auto left = static_cast<int>(stages); left > 0; --left) sum += exponential(random);
    return sum;
}

/// A standard normal draw exceeds this with a probability below 10^-500.
constexpr double largest_normal_draw = 50;

/// Replaces each number x by e^x. None may exceed `bound` in magnitude.
void exponentiate(std::span<double> numbers, double bound) {
    if (bound <= max_moderate_exponent) {
        for (double& number : numbers) number = moderate_exp(number);
    } else {
        for (double& number : numbers) number = std::exp(number);
    }
}

/// `choose` draws an index by the weights.
template <class Choose>
[[gnu::flatten]] void fill_by_law(const net::LawArguments& arguments, std::span<double> delays, Random& random,
                                  const Choose& choose) {
    const std::span<const double> v = arguments.values;
    const auto each = [&](auto draw) {
        Random local = random;  // A local copy lets the generator's state stay in registers.
        for (double& delay : delays) delay = draw(local);
        random = local;
    };
    const auto lognormal = [&](double mu, double sigma) {
        each([=](Random& r) { return mu + sigma * normal(r); });
        exponentiate(delays, std::abs(mu) + largest_normal_draw * sigma);
    };
    switch (arguments.law) {
        case Distribution::fixed: return std::fill(delays.begin(), delays.end(), v[0]);
        case Distribution::exponential_by_rate:
        case Distribution::exponential_by_mean: {
            const double rate = arguments.law == Distribution::exponential_by_rate ? v[0] : 1 / v[0];
            if (rate == 0) return std::fill(delays.begin(), delays.end(), net::infinity);
            return each([mean = 1 / rate](Random& r) { return mean * exponential(r); });
        }
        case Distribution::uniform:
            return each([min = v[0], width = v[1] - v[0]](Random& r) { return min + width * r.uniform(); });
        case Distribution::normal:
            if (arguments.is_signed) return each([&](Random& r) { return v[0] + v[1] * normal(r); });
            return each([&](Random& r) { return positive_normal(v[0], v[1], r); });
        case Distribution::erlang:
            return each([k = v[0], mean = v[1] / v[0]](Random& r) { return mean * erlang(k, r); });
        case Distribution::gamma: return each([&](Random& r) { return v[1] * gamma(v[0], r); });
        case Distribution::lognormal_by_logs: return lognormal(v[0], v[1]);
        case Distribution::lognormal_by_moments: {
            const double variance = std::log1p(v[1] * v[1] / (v[0] * v[0]));
            return lognormal(std::log(v[0]) - variance / 2, std::sqrt(variance));
        }
        case Distribution::weibull: return each([&](Random& r) { return v[1] * std::pow(exponential(r), 1 / v[0]); });
        case Distribution::pareto: return each([&](Random& r) { return v[1] * std::exp(exponential(r) / v[0]); });
        case Distribution::triangular:
            return each([&](Random& r) { return triangular(v[0], v[1], v[2], r.uniform()); });
        case Distribution::hyperexponential:
            return each([&](Random& r) {
                const double mean = v[choose(r)];
                return mean * exponential(r);
            });
        case Distribution::discrete: return each([&](Random& r) { return v[choose(r)]; });
        case Distribution::histogram:
            return each([&](Random& r) {
                const std::size_t piece = choose(r);
                return v[piece] + (v[piece + 1] - v[piece]) * r.uniform();
            });
        case Distribution::empirical: return each([&](Random& r) { return v[r.below(v.size())]; });
        case Distribution::trace:
            return each([&](Random& r) { return r.replayed < v.size() ? v[r.replayed++] : double{net::infinity}; });
        case Distribution::beta: return each([&](Random& r) { return std::lerp(v[2], v[3], beta(v[0], v[1], r)); });
        case Distribution::pert: return each([&](Random& r) { return pert(v[0], v[1], v[2], r); });
        case Distribution::gamma_by_moments: return each([&](Random& r) { return gamma_with(v[0], v[1], r); });
        case Distribution::poisson: return each([&](Random& r) { return poisson(v[0], r); });
        case Distribution::geometric:
            return each([&](Random& r) { return 1 + std::floor(exponential(r) / -std::log1p(-1 / v[0])); });
        case Distribution::density:
        case Distribution::inverse:
        case Distribution::composed: return;  // Only a Sampler has what these need.
    }
}

}  // namespace

double unit_exponential(Random& random) { return exponential(random); }

double draw_once(const net::LawArguments& arguments, Random& random) {
    const std::span<const double> weights = arguments.weights;
    double value = 0;
    fill_by_law(arguments, {&value, 1}, random, [&](Random& r) {
        double rest = r.uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
        std::size_t chosen = 0;
        for (std::size_t i = 0; i < weights.size() && rest >= 0; ++i) {
            if (weights[i] > 0) chosen = i;
            rest -= weights[i];
        }
        return chosen;
    });
    return value;
}

// NOLINTNEXTLINE(misc-no-recursion): see fill
void Sampler::assign(const net::DelayValues& delay) {
    delay_ = delay;
    columns_.clear();
    density_bound_ = 0;
    if (takes_lists(delay_.law)) build_alias_table();
    if (delay_.law == Distribution::density) find_density_bound();
    if (delay_.law == Distribution::composed) composed_ = std::make_shared<FormulaSampler>(*delay_.composition);
}

void Sampler::build_alias_table() {
    const std::vector<double>& weights = delay_.weights;
    const double share = std::accumulate(weights.begin(), weights.end(), 0.0) / static_cast<double>(weights.size());
    std::vector<std::uint32_t> light;
    std::vector<std::uint32_t> heavy;
    for (std::uint32_t i = 0; i < weights.size(); ++i) {
        columns_.push_back({weights[i] / share, i});
        (columns_[i].keep < 1 ? light : heavy).push_back(i);
    }
    while (!light.empty() && !heavy.empty()) {
        Column& filled = columns_[light.back()];
        light.pop_back();
        filled.alias = heavy.back();
        columns_[filled.alias].keep -= 1 - filled.keep;
        if (columns_[filled.alias].keep < 1) {
            light.push_back(filled.alias);
            heavy.pop_back();
        }
    }
}

std::size_t Sampler::choose(Random& random) const {
    const std::size_t column = random.below(columns_.size());
    return random.uniform() < columns_[column].keep ? column : columns_[column].alias;
}

double Sampler::density_at(double x) const {
    const double height = delay_.function_at(x);
    if (!(height >= 0 && height < net::infinity)) {
        delay_.function.throw_error("the density is negative, infinite or not a number at x = " + std::to_string(x),
                                    "It must be bounded between min and max; else use inverse(f=...)");
    }
    return height;
}

/// Finds the bound for rejection sampling: the largest density on a fine grid, plus a margin.
void Sampler::find_density_bound() {
    constexpr int points = 1 << 14;
    constexpr double margin = 1.1;
    for (int i = 0; i <= points; ++i) {
        const double x = std::lerp(delay_.values[0], delay_.values[1], static_cast<double>(i) / points);
        // At the ends, x * log(x) and its like are NaN although they have a limit.
        if ((i == 0 || i == points) && std::isnan(delay_.function_at(x))) continue;
        density_bound_ = std::max(density_bound_, margin * density_at(x));
    }
    if (density_bound_ == 0)
        delay_.function.throw_error("the density is zero from min to max", "Narrow them to where it is not");
}

double Sampler::by_rejection(Random& random) const {
    while (true) {
        const double x = std::lerp(delay_.values[0], delay_.values[1], random.uniform());
        const double height = density_at(x);
        if (height > density_bound_) {
            delay_.function.throw_error(
                "the density has a peak near x = " + std::to_string(x) + " too narrow to sample",
                "Narrow min and max, or use histogram(...) or inverse(f=...)");
        }
        if (random.uniform() * density_bound_ < height) return x;
    }
}

double Sampler::by_inversion(Random& random) const {
    const double u = random.uniform();
    const double x = delay_.function_at(u);
    if (!(x >= 0 || (delay_.is_signed && x < 0))) {
        delay_.function.throw_error("the delay is negative or not a number at u = " + std::to_string(u),
                                    "It must be 0 or more for every u between 0 and 1");
    }
    return x;
}

double Sampler::by_composition(Random& random) const {  // NOLINT(misc-no-recursion): compositions do not nest.
    const double x = composed_->draw_given(delay_.values, random);
    if (x >= 0) return x;
    if (std::isnan(x)) delay_.composition->value.throw_not_a_number();
    delay_.composition->value.throw_error("the delay is negative", negative_delay_hint);
}

// NOLINTNEXTLINE(misc-no-recursion): the laws in a composition are not composed themselves.
void Sampler::fill(std::span<double> delays, Random& random) const {
    const auto each = [&](auto draw) {  // NOLINT(misc-no-recursion): compositions do not nest.
        for (double& delay : delays) delay = draw();
    };
    switch (delay_.law) {
        case Distribution::density: return each([&] { return by_rejection(random); });
        case Distribution::inverse: return each([&] { return by_inversion(random); });
        // NOLINTNEXTLINE(misc-no-recursion): compositions do not nest.
        case Distribution::composed: return each([&] { return by_composition(random); });
        default: return fill_by_law(delay_.arguments(), delays, random, [this](Random& r) { return choose(r); });
    }
}

// Inlining `fill` for a block of one leaves no loops, and so is much quicker than calling it.
[[gnu::flatten]] double Sampler::draw(Random& random) const {  // NOLINT(misc-no-recursion): compositions do not nest.
    double delay = 0;
    fill({&delay, 1}, random);
    return delay;
}

}  // namespace pnsim::simulation
