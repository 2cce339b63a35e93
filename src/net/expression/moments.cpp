// States the moments of each distribution, and combines those of independent draws.
#include "net/expression/moments.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "net/expression/random_formula.hpp"

namespace pnsim::net {
namespace {

constexpr RawMoments unknown_moments{1, not_a_number, not_a_number, not_a_number, not_a_number};

template <class OfOrder>
RawMoments moments_by_order(const OfOrder& of_order) {
    return {1, of_order(1), of_order(2), of_order(3), of_order(4)};
}

/// `factor(k)` is the moment of order k + 1 divided by that of order k.
template <class Factor>
RawMoments moments_by_factor(const Factor& factor) {
    RawMoments moments{1};
    for (std::size_t k = 1; k < moments.size(); ++k) moments[k] = moments[k - 1] * factor(static_cast<double>(k - 1));
    return moments;
}

RawMoments moments_of_constant(double value) {
    return moments_by_factor([&](double) { return value; });
}

RawMoments moments_of_product(RawMoments left, const RawMoments& right) {
    std::ranges::transform(left, right, left.begin(), std::multiplies{});
    return left;
}

RawMoments moments_of_sum(const RawMoments& left, const RawMoments& right) {
    RawMoments sum{};
    for (std::size_t k = 0; k < sum.size(); ++k) {
        std::size_t binomial = 1;
        for (std::size_t i = 0; i <= k; ++i) {
            sum[k] += static_cast<double>(binomial) * left[i] * right[k - i];
            binomial = binomial * (k - i) / (i + 1);
        }
    }
    return sum;
}

RawMoments moments_of_gamma(double shape, double scale) {
    return moments_by_factor([&](double k) { return (shape + k) * scale; });
}

/// The uniform distribution has a = b = 1.
RawMoments moments_of_beta(double a, double b, double from, double to) {
    const RawMoments scaled = moments_by_factor([&](double k) { return (a + k) / (a + b + k) * (to - from); });
    return moments_of_sum(moments_of_constant(from), scaled);
}

RawMoments moments_of_lognormal(double mu, double variance) {
    return moments_by_order([&](double k) { return std::exp(k * mu + k * k * variance / 2); });
}

RawMoments moments_of_normal(double mean, double sd, bool is_positive) {
    RawMoments moments{1, mean};
    if (is_positive && sd > 0) {
        const double z = mean / sd / std::numbers::sqrt2;
        moments[1] += sd * std::numbers::sqrt2 * std::numbers::inv_sqrtpi * std::exp(-z * z) / std::erfc(-z);
    }
    for (std::size_t k = 2; k < moments.size(); ++k)
        moments[k] = mean * moments[k - 1] + static_cast<double>(k - 1) * sd * sd * moments[k - 2];
    return moments;
}

/// `part(i)` gives the moments of the part that has the weight `weights[i]`.
template <class Part>
RawMoments moments_of_mixture(std::span<const double> weights, const Part& part) {
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    RawMoments mixed{};
    for (std::size_t i = 0; i < weights.size(); ++i) {
        if (weights[i] == 0) continue;
        const RawMoments own = part(i);
        for (std::size_t k = 0; k < mixed.size(); ++k) mixed[k] += weights[i] / total * own[k];
    }
    return mixed;
}

RawMoments moments_of_law(const LawArguments& law) {
    const std::span<const double> v = law.values;
    const auto constant = [&](std::size_t i) { return moments_of_constant(v[i]); };
    switch (law.law) {
        case Distribution::fixed: return constant(0);
        case Distribution::exponential_by_rate: return moments_of_gamma(1, 1 / v[0]);
        case Distribution::exponential_by_mean: return moments_of_gamma(1, v[0]);
        case Distribution::erlang: return moments_of_gamma(v[0], v[1] / v[0]);
        case Distribution::gamma: return moments_of_gamma(v[0], v[1]);
        case Distribution::gamma_by_moments: return moments_of_gamma(std::pow(v[0] / v[1], 2), v[1] * v[1] / v[0]);
        case Distribution::uniform: return moments_of_beta(1, 1, v[0], v[1]);
        case Distribution::beta: return moments_of_beta(v[0], v[1], v[2], v[3]);
        case Distribution::pert: {
            const double peak = (v[1] - v[0]) / (v[2] - v[0]);
            return moments_of_beta(1 + 4 * peak, 1 + 4 * (1 - peak), v[0], v[2]);
        }
        case Distribution::triangular:
            return moments_of_mixture(std::array{v[1] - v[0], v[2] - v[1]},
                                      [&](std::size_t side) { return moments_of_beta(2, 1, v[2 * side], v[1]); });
        case Distribution::normal: return moments_of_normal(v[0], v[1], !law.is_signed);
        case Distribution::lognormal_by_logs: return moments_of_lognormal(v[0], v[1] * v[1]);
        case Distribution::lognormal_by_moments: {
            const double variance = std::log1p(v[1] * v[1] / (v[0] * v[0]));
            return moments_of_lognormal(std::log(v[0]) - variance / 2, variance);
        }
        case Distribution::weibull:
            return moments_by_order([&](double k) { return std::pow(v[1], k) * std::tgamma(1 + k / v[0]); });
        case Distribution::pareto:
            return moments_by_order(
                [&](double k) { return k < v[0] ? std::pow(v[1], k) * v[0] / (v[0] - k) : double{infinity}; });
        case Distribution::hyperexponential:
            return moments_of_mixture(law.weights, [&](std::size_t i) { return moments_of_gamma(1, v[i]); });
        case Distribution::discrete: return moments_of_mixture(law.weights, constant);
        case Distribution::empirical: return moments_of_mixture(std::vector<double>(v.size(), 1), constant);
        case Distribution::histogram:
            return moments_of_mixture(law.weights,
                                      [&](std::size_t i) { return moments_of_beta(1, 1, v[i], v[i + 1]); });
        case Distribution::poisson: {
            const double m = v[0];
            return {1, m, m * (m + 1), m * (m * (m + 3) + 1), m * (m * (m * (m + 6) + 7) + 1)};
        }
        case Distribution::geometric: {
            const double m = v[0];
            return {1, m, m * (2 * m - 1), m * (m * (6 * m - 6) + 1), m * (m * (m * (24 * m - 36) + 14) - 1)};
        }
        default: return unknown_moments;
    }
}

/// An argument that is itself drawn makes the moments unknown.
RawMoments moments_of_draw(const Draw& draw, std::span<const double> inputs) {
    bool is_nested = false;
    const auto variable = [&](Op op, std::uint32_t index) {
        is_nested = is_nested || op != Op::argument;
        return op == Op::argument ? inputs[index] : 1.0;
    };
    DelayValues law;
    draw.law.evaluate(law, variable);
    const double min = draw.min.evaluate(variable);
    if (draw.max.evaluate(variable) < infinity || is_nested) return unknown_moments;
    if (law.law == Distribution::normal && min == 0) return moments_of_normal(law.values[0], law.values[1], true);
    return min == -infinity ? moments_of_law(law.arguments()) : unknown_moments;
}

/// Each draw is used once, so the operands of an operator are independent.
RawMoments moments_of_composition(const Composition& composition, std::span<const double> inputs) {
    struct Operand {
        RawMoments moments;
        bool draws = false;
    };
    std::vector<Operand> stack;
    for (const Instruction& step : composition.value.code()) {
        if (step.op == Op::constant || step.op == Op::argument) {
            stack.push_back({moments_of_constant(step.op == Op::constant ? step.value : inputs[step.index])});
        } else if (step.op == Op::draw) {
            stack.push_back({moments_of_draw(composition.draws[step.index], inputs), true});
        } else if (step.op >= Op::add && step.op <= Op::divide && !(step.op == Op::divide && stack.back().draws)) {
            Operand right = stack.back();
            stack.pop_back();
            if (step.op == Op::subtract) right.moments = moments_of_product(right.moments, moments_of_constant(-1));
            if (step.op == Op::divide) right.moments = moments_of_constant(1 / right.moments[1]);
            Operand& left = stack.back();
            left = {step.op <= Op::subtract ? moments_of_sum(left.moments, right.moments)
                                            : moments_of_product(left.moments, right.moments),
                    left.draws || right.draws};
        } else {
            return unknown_moments;
        }
    }
    return stack.back().moments;
}

}  // namespace

std::optional<RawMoments> raw_moments(const DelayValues& delay) {
    const RawMoments moments = delay.law == Distribution::composed
                                   ? moments_of_composition(*delay.composition, delay.values)
                                   : moments_of_law(delay.arguments());
    if (!std::ranges::all_of(moments, [](double moment) { return std::isfinite(moment); })) return std::nullopt;
    return moments;
}

}  // namespace pnsim::net
