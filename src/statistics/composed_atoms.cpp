// A heavy tail can be written in many ways: as 2 + pareto(...), exp(normal(...)) or 1 / uniform(...), or as a rare
// branch of an if. So the expression is not inspected but sampled, by importance sampling. Each draw is made by
// inversion from a probability that lies in either tail much more often than it should, and the likelihood ratio
// becomes the weight of the atom.

#include "statistics/composed_atoms.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

#include "net/expression/random_formula.hpp"
#include "simulation/random/random.hpp"

namespace pnsim::statistics {
namespace {

/// A point of a distribution, given by the probability beyond it on its own side of the median. Unlike a number close
/// to 1, that keeps its precision.
struct TailPoint {
    double beyond = 0.5;
    bool is_upper = false;

    [[nodiscard]] double uniform() const { return is_upper ? 1 - beyond : beyond; }
    [[nodiscard]] double exponential() const { return is_upper ? -std::log(beyond) : -std::log1p(-beyond); }
    [[nodiscard]] double normal() const {
        const double distance = std::numbers::sqrt2 * boost::math::erfc_inv(2 * beyond);
        return is_upper ? distance : -distance;
    }
};

/// The quantile function of some atoms.
class AtomQuantiles {
public:
    explicit AtomQuantiles(std::vector<Atom> atoms) : atoms_(std::move(atoms)) {
        std::ranges::sort(atoms_, {}, &Atom::value);
        for (std::size_t i = 0; i < atoms_.size(); ++i) {
            from_below_.push_back((i == 0 ? 0 : from_below_.back()) + atoms_[i].weight);
            from_above_.push_back((i == 0 ? 0 : from_above_.back()) + atoms_[atoms_.size() - 1 - i].weight);
        }
    }

    [[nodiscard]] double at(TailPoint point) const {
        if (atoms_.empty()) return net::not_a_number;
        const std::vector<double>& sums = point.is_upper ? from_above_ : from_below_;
        const auto rank =
            static_cast<std::size_t>(std::ranges::lower_bound(sums, point.beyond * sums.back()) - sums.begin());
        return atoms_[point.is_upper ? atoms_.size() - 1 - rank : rank].value;
    }

private:
    std::vector<Atom> atoms_;
    std::vector<double> from_below_;
    std::vector<double> from_above_;
};

/// Up to this mean, a Poisson law is listed atom by atom. Above it, a gamma law has nearly the same shape.
constexpr double max_listed_poisson_mean = 30;

std::vector<Atom> poisson_atoms(double mean) {
    std::vector<Atom> atoms{{0, std::exp(-mean)}};
    for (int n = 1; n <= mean || atoms.back().weight > 1e-18; ++n)
        atoms.push_back({static_cast<double>(n), atoms.back().weight * mean / n});
    return atoms;
}

class TailSampler {
public:
    explicit TailSampler(const net::DelayValues& delay)
        : composition_(*delay.composition),
          inputs_(delay.values),
          tail_share_(std::min(0.6, 1.5 / static_cast<double>(composition_.draws.size()))),
          drawn_(composition_.draws.size()),
          laws_(composition_.draws.size()),
          quantiles_(composition_.draws.size()) {
        for (std::size_t i = 0; i < laws_.size(); ++i) laws_[i].function = composition_.draws[i].law.function;
    }

    /// The weight is 0 if a draw fell outside its bounds.
    Atom next() {
        weight_ = 1;
        const auto variable = [&](net::Op op, std::uint32_t index) {
            return op == net::Op::draw ? drawn_[index] : inputs_[index];
        };
        for (std::size_t i = 0; i < drawn_.size(); ++i) {
            const net::Draw& draw = composition_.draws[i];
            if (!has_started_ || !draw.law.is_constant()) {
                const net::DelayValues earlier = laws_[i];
                draw.law.evaluate(laws_[i], variable);
                if (laws_[i].values != earlier.values || laws_[i].weights != earlier.weights) quantiles_[i].reset();
            }
            drawn_[i] = quantiles_[i] || laws_[i].fault().empty() ? from(i) : net::not_a_number;
            if (drawn_[i] < draw.min.evaluate(variable) || drawn_[i] > draw.max.evaluate(variable)) weight_ = 0;
        }
        has_started_ = true;
        return {composition_.value.evaluate(variable), weight_};
    }

private:
    /// The generator of a run resolves probabilities down to 2^-53, so a deeper tail never occurs.
    static constexpr double octaves = 50;

    TailPoint point() {
        const bool is_in_tail = random_.uniform() < tail_share_;
        const double u = random_.uniform();
        const double beyond = is_in_tail ? std::exp2(-1 - octaves * u) : u / 2;
        weight_ /= 1 - tail_share_ + tail_share_ / (2 * beyond * octaves * std::numbers::ln2);
        return {beyond, random_.uniform() < 0.5};
    }

    /// Wilson and Hilferty's cube is close enough in the upper tail, and the first term of the series in the lower.
    double gamma(double shape) {
        const double whole = shape < 1 ? shape + 1 : shape;
        const TailPoint at = point();
        const double cube = whole * std::pow(1 - 1 / (9 * whole) + at.normal() / (3 * std::sqrt(whole)), 3);
        const double series = whole < 100 ? std::pow(at.uniform() * std::tgamma(whole + 1), 1 / whole) : 0;
        return std::max(cube, series) * (shape < 1 ? std::exp(-point().exponential() / shape) : 1);
    }

    double beta(double a, double b) {
        const double x = gamma(a);
        return x == 0 ? 0 : x / (x + gamma(b));
    }

    double triangular(double min, double mode, double max) {
        const double u = point().uniform();
        if (u * (max - min) < mode - min) return min + std::sqrt(u * (max - min) * (mode - min));
        return max - std::sqrt((1 - u) * (max - min) * (max - mode));
    }

    double from(std::size_t draw) {
        const net::DelayValues& law = laws_[draw];
        const std::vector<double>& v = law.values;
        if (is_shaped_by_the_user(law.law) || (law.law == Distribution::poisson && v[0] <= max_listed_poisson_mean)) {
            std::optional<AtomQuantiles>& known = quantiles_[draw];
            if (!known) known.emplace(law.law == Distribution::poisson ? poisson_atoms(v[0]) : atoms_of(law));
            return known->at(point());
        }
        switch (law.law) {
            case Distribution::exponential_by_rate:
            case Distribution::exponential_by_mean: return point().exponential() / law.rate();
            case Distribution::uniform: return std::lerp(v[0], v[1], point().uniform());
            case Distribution::normal: return v[0] + v[1] * point().normal();
            case Distribution::erlang: return v[1] / v[0] * gamma(v[0]);
            case Distribution::gamma: return v[1] * gamma(v[0]);
            case Distribution::gamma_by_moments:
                return v[1] == 0 ? v[0] : v[1] * v[1] / v[0] * gamma(std::pow(v[0] / v[1], 2));
            case Distribution::lognormal_by_logs: return std::exp(v[0] + v[1] * point().normal());
            case Distribution::lognormal_by_moments: {
                const double variance = std::log1p(std::pow(v[1] / v[0], 2));
                return v[0] * std::exp(std::sqrt(variance) * point().normal() - variance / 2);
            }
            case Distribution::weibull: return v[1] * std::pow(point().exponential(), 1 / v[0]);
            case Distribution::pareto: return v[1] * std::exp(point().exponential() / v[0]);
            case Distribution::triangular: return triangular(v[0], v[1], v[2]);
            case Distribution::beta: return std::lerp(v[2], v[3], beta(v[0], v[1]));
            case Distribution::pert: {
                const double peak = v[0] == v[2] ? 0 : (v[1] - v[0]) / (v[2] - v[0]);
                return std::lerp(v[0], v[2], beta(1 + 4 * peak, 5 - 4 * peak));
            }
            case Distribution::poisson: return std::round(gamma(v[0]));
            case Distribution::geometric: return 1 + std::floor(point().exponential() / -std::log1p(-1 / v[0]));
            default: return v[0];  // A fixed value or a trace, of which nothing is left to chance.
        }
    }

    const net::Composition& composition_;
    std::span<const double> inputs_;
    double tail_share_;  ///< how often a probability is taken from the tails
    simulation::Random random_{simulation::RunSeed{}, 0, simulation::Purpose::delay};
    double weight_ = 1;
    bool has_started_ = false;
    std::vector<double> drawn_;
    std::vector<net::DelayValues> laws_;
    std::vector<std::optional<AtomQuantiles>> quantiles_;
};

}  // namespace

bool is_plainly_light(const net::Composition& composition) {
    const auto is_light = [](const net::Draw& draw) {
        const Distribution law = draw.law.law;
        const bool has_light_law = is_exponential(law) || law == Distribution::uniform || law == Distribution::normal ||
                                   law == Distribution::erlang || law == Distribution::triangular ||
                                   law == Distribution::pert || law == Distribution::geometric;
        return has_light_law && std::ranges::none_of(draw.law.values, [](const net::Formula& value) {
                   return value.uses(net::Op::draw);
               });
    };
    const auto is_sum = [](const net::Instruction& step) {
        return net::operand_count(step.op) == 0 || step.op == net::Op::add;
    };
    return std::ranges::all_of(composition.draws, is_light) && std::ranges::all_of(composition.value.code(), is_sum);
}

std::vector<Atom> atoms_of_composed(const net::DelayValues& delay) {
    constexpr int samples = 6000;
    std::vector<Atom> atoms;
    TailSampler sampler(delay);
    for (int i = 0; i < samples; ++i) {
        if (const Atom atom = sampler.next(); atom.weight > 0 && !std::isnan(atom.value)) atoms.push_back(atom);
    }
    return atoms;
}

}  // namespace pnsim::statistics
