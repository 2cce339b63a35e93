// Replaces a law by weighted lengths, by Gauss-Legendre quadrature on panels, and mixes their Poisson distributions.
#include "markov/regenerative/jumps.hpp"

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "markov/poisson.hpp"

namespace pnsim::markov {
namespace {

using Function = std::function<double(double)>;

/// Beyond this many times its scale, or standard deviations, a law has less than 1e-60 of its weight.
constexpr double far_in_scales = 150;
constexpr double far_in_deviations = 17;
/// Lengths below this share of the scale are lumped together.
constexpr double near_zero = 1e-30;
constexpr double least_pareto_shape = 1.25;

/// A part of a law. The variable u runs from `from` to `to`.
struct Piece {
    double from = 0;
    double to = 0;
    Function density;  ///< of u, up to a factor that all pieces share
    /// The widest panel from u on within which the density is close to a polynomial.
    Function widest = [](double) { return net::infinity; };
    Function length = [](double u) { return u; };
    bool is_smooth = true;  ///< else a panel is halved until two rules agree on it
};

/// Weighted lengths that stand for a law.
class Quadrature {
public:
    struct Node {
        double length = 0;
        double weight = 0;
    };

    /// It is accurate for the probability of up to `limit` events at that rate.
    Quadrature(const net::DelayValues& delay, double rate, std::size_t limit, Accuracy accuracy)
        : rate_(rate), limit_(limit), is_rough_(accuracy == Accuracy::rough) {
        const std::vector<double>& v = delay.values;
        switch (delay.law) {
            case Distribution::uniform: add_straight(v[0], v[1], [](double) { return 1; }); break;
            case Distribution::triangular:
                add_straight(v[0], v[1], [&](double t) { return (t - v[0]) / (v[1] - v[0]); });
                add_straight(v[1], v[2], [&](double t) { return (v[2] - t) / (v[2] - v[1]); });
                break;
            case Distribution::histogram:
                for (std::size_t i = 0; i < delay.weights.size(); ++i)
                    add_straight(v[i], v[i + 1], [&](double) { return delay.weights[i] / (v[i + 1] - v[i]); });
                break;
            case Distribution::normal: add_normal(v[0], v[1]); break;
            case Distribution::gamma: add_gamma(v[0], v[1]); break;
            case Distribution::lognormal_by_logs: add_lognormal(v[0], v[1]); break;
            case Distribution::lognormal_by_moments: {
                const double variance = std::log1p(std::pow(v[1] / v[0], 2));
                add_lognormal(std::log(v[0]) - variance / 2, std::sqrt(variance));
                break;
            }
            case Distribution::weibull: add_weibull(v[0], v[1]); break;
            case Distribution::pareto: add_pareto(v[0], v[1]); break;
            case Distribution::density: add_density(delay); break;
            case Distribution::inverse: add_inverse(delay); break;
            default:
                for (std::size_t i = 0; i < v.size(); ++i)
                    nodes.push_back({v[i], delay.weights.empty() ? 1 : delay.weights[i]});
        }
        if (nodes.empty()) nodes.push_back({v[0], 1});  // The law's range is one point.
        long double total = 0;
        for (const Node& node : nodes) total += node.weight;
        if (!(total > 0))
            delay.function.throw_error("the density is zero from min to max", "Narrow them to where it is not");
        for (Node& node : nodes) node.weight /= static_cast<double>(total);
    }

    std::vector<Node> nodes;

private:
    /// Adds a piece whose density is a straight line.
    void add_straight(double from, double to, Function density) { add({from, to, std::move(density)}); }

    [[nodiscard]] static double bell(double z) { return std::exp(-z * z / 2); }

    void add_normal(double mean, double sd) {
        if (sd == 0) return;
        add({std::max(-mean / sd, -far_in_deviations), far_in_deviations, bell, [](double) { return 0.5; },
             [=](double z) { return std::max(0.0, mean + sd * z); }});
    }

    void add_lognormal(double mu, double sigma) {
        add({-far_in_deviations, far_in_deviations + sigma, bell, [=](double) { return 0.5 / std::max(1.0, sigma); },
             [=](double z) { return std::exp(mu + sigma * z); }});
    }

    /// The density is taken relative to that at the mean, so that a large shape cannot make it overflow.
    void add_gamma(double shape, double scale) {
        const auto density = [=](double x) {
            const double offset = (x - shape) / shape;
            return std::exp((shape - 1) * (std::abs(offset) < 0.5 ? std::log1p(offset) : std::log(x / shape)) -
                            (x - shape));
        };
        const double spread = far_in_deviations * std::sqrt(shape);
        const double from = std::max(near_zero, shape - spread);
        if (from == near_zero) nodes.push_back({0, density(from) * from / shape});
        add({from, shape + spread + far_in_scales, density,
             [=](double x) { return std::min(0.7 * x, std::max(4.0, std::sqrt(shape) / 2)); },
             [=](double x) { return scale * x; }});
    }

    /// The variable is a unit exponential one, of which the length is a power.
    void add_weibull(double shape, double scale) {
        nodes.push_back({0, near_zero});
        add({near_zero, far_in_scales + 4 / shape, [](double x) { return std::exp(-x); },
             [=](double x) { return std::min(0.7 * x * std::min(1.0, shape), 4.0); },
             [=](double x) { return scale * std::pow(x, 1 / shape); }});
    }

    /// The tail must hold a negligible part of the mean too.
    void add_pareto(double shape, double scale) {
        add({0, std::max(far_in_scales, 42 * shape / (shape - 1)), [](double x) { return std::exp(-x); },
             [=](double) { return std::min(4.0, shape / 2); }, [=](double x) { return scale * std::exp(x / shape); }});
    }

    [[nodiscard]] static Function checked_function(const net::DelayValues& delay) {
        return [&delay](double argument) {
            const double value = delay.function_at(argument);
            if (!(value >= 0 && value < net::infinity)) {
                delay.function.throw_error(
                    "the value is negative, infinite or not a number at " + std::to_string(argument),
                    "Keep it finite and not negative");
            }
            return value;
        };
    }

    void add_density(const net::DelayValues& delay) {
        const double widest = (delay.values[1] - delay.values[0]) / (is_rough_ ? 701 : 1024);
        add({.from = delay.values[0],
             .to = delay.values[1],
             .density = checked_function(delay),
             .widest = [=](double) { return widest; },
             .is_smooth = false});
    }

    /// The ends that a double cannot resolve are left out. The rough rule leaves out more, which shows if they matter.
    void add_inverse(const net::DelayValues& delay) {
        const double margin = is_rough_ ? 0x1p-44 : 0x1p-50;
        add({margin, 1 - margin, [](double) { return 1; },
             [](double u) {
                 return std::min({0.5 * u, 0.3 * (1 - u), 1.0 / 256});
             },
             checked_function(delay), false});
    }

    void add(const Piece& piece) {
        std::vector<std::pair<double, double>> panels;
        double u = piece.from;
        while (u < piece.to) {
            panels.emplace_back(u, std::min(piece.to, std::max(u + piece.widest(u), std::nextafter(u, piece.to))));
            u = panels.back().second;
        }
        Node whole;
        for (const auto& [from, to] : panels) {
            const Node sums = piece.is_smooth ? Node{} : sums_of(rule<15>(piece, from, to));
            whole = {whole.length + sums.length, whole.weight + sums.weight};
        }
        constexpr std::size_t max_nodes = 2'000'000;
        while (!panels.empty()) {
            const auto [from, to] = panels.back();
            panels.pop_back();
            const std::vector<Node> found = is_rough_ ? rule<10>(piece, from, to) : rule<15>(piece, from, to);
            const bool can_halve = to - from > 1e-13 * std::abs(to) && to - from > 1e-40 && nodes.size() < max_nodes;
            if (can_halve && (spans_many_events(found) || !rules_agree(piece, from, to, whole))) {
                panels.insert(panels.end(), {{from, std::midpoint(from, to)}, {std::midpoint(from, to), to}});
            } else {
                nodes.insert(nodes.end(), found.begin(), found.end());
            }
        }
    }

    template <unsigned Points>
    [[nodiscard]] static std::vector<Node> rule(const Piece& piece, double from, double to) {
        using Gauss = boost::math::quadrature::gauss<double, Points>;
        std::vector<Node> found;
        const double half = (to - from) / 2;
        for (std::size_t i = 0; i < Gauss::abscissa().size(); ++i) {
            for (const double side : {-1.0, 1.0}) {
                if (side < 0 && Gauss::abscissa()[i] == 0) continue;
                const double u = from + half * (1 + side * Gauss::abscissa()[i]);
                found.push_back({piece.length(u), half * Gauss::weights()[i] * piece.density(u)});
            }
        }
        return found;
    }

    /// The integrals of the length and of 1.
    [[nodiscard]] static Node sums_of(const std::vector<Node>& some) {
        Node sums;
        for (const Node& node : some) sums = {sums.length + node.weight * node.length, sums.weight + node.weight};
        return sums;
    }

    /// A Poisson distribution is about as wide as the root of its mean, and a panel must resolve it.
    [[nodiscard]] bool spans_many_events(const std::vector<Node>& some) const {
        const auto [shortest, longest] = std::ranges::minmax(some, {}, &Node::length);
        return !Poisson::surely_exceeds(rate_ * shortest.length, limit_) &&
               std::sqrt(rate_ * longest.length) - std::sqrt(rate_ * shortest.length) > 1;
    }

    [[nodiscard]] bool rules_agree(const Piece& piece, double from, double to, const Node& whole) const {
        if (piece.is_smooth) return true;
        const Node fine = sums_of(rule<15>(piece, from, to));
        const Node coarse = sums_of(rule<10>(piece, from, to));
        const double tolerance = is_rough_ ? 1e-13 : 1e-15;
        return std::abs(fine.weight - coarse.weight) <= tolerance * whole.weight &&
               std::abs(fine.length - coarse.length) <= tolerance * whole.length;
    }

    double rate_;
    std::size_t limit_;
    bool is_rough_;
};

}  // namespace

std::string why_not_integrable(const net::DelayValues& delay) {
    switch (delay.law) {
        case Distribution::pareto:
            return delay.values[0] >= least_pareto_shape ? "" : "a pareto delay whose shape is below 1.25";
        case Distribution::weibull: return delay.values[0] >= 0.05 ? "" : "a weibull delay whose shape is below 0.05";
        case Distribution::lognormal_by_logs:
            return delay.values[1] <= 10 ? "" : "a lognormal delay whose sigma is above 10";
        case Distribution::discrete:
        case Distribution::empirical:
            return std::ranges::max(delay.values) < net::infinity ? "" : "a delay that may be infinite";
        case Distribution::fixed:
        case Distribution::uniform:
        case Distribution::triangular:
        case Distribution::histogram:
        case Distribution::normal:
        case Distribution::gamma:
        case Distribution::lognormal_by_moments:
        case Distribution::density:
        case Distribution::inverse: return "";
        case Distribution::trace: return "a delay that replays a trace";
        default: return "a delay whose law is neither exponential nor one that can be integrated";
    }
}

Jumps::Jumps(const net::DelayValues& delay, double rate, std::size_t limit, Accuracy accuracy)
    : exactly(limit), more(limit), excess(limit) {
    double beyond = 0;
    double excess_beyond = 0;
    const auto add_beyond = [&](double count, double weight) {
        beyond += weight;
        excess_beyond += weight * (count - static_cast<double>(limit));
    };
    for (const auto& [length, weight] : Quadrature(delay, rate, limit, accuracy).nodes) {
        const double mean = rate * length;
        if (Poisson::surely_exceeds(mean, limit)) {
            add_beyond(mean, weight);
        } else if (weight > 0) {
            const Poisson events(mean);
            for (std::size_t i = 0, k = events.first; i < events.exactly.size(); ++i, ++k) {
                if (k < limit)
                    exactly[k] += weight * events.exactly[i];
                else
                    add_beyond(static_cast<double>(k), weight * events.exactly[i]);
            }
        }
    }
    for (std::size_t k = limit; k-- > 0;) {
        more[k] = std::exchange(beyond, beyond + exactly[k]);
        excess[k] = excess_beyond += more[k];
    }
}

}  // namespace pnsim::markov
