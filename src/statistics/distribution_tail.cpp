// Computes truncated moments: in closed form for the standard heavy-tailed families, and numerically for the rest.

#include "statistics/distribution_tail.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

#include "statistics/composed_atoms.hpp"

namespace pnsim::statistics {
namespace {

/// A Pareto, Weibull or lognormal distribution with a heavy tail. For a lognormal one, `shape` is sigma and `scale` is
/// the median.
class HeavyFamily {
public:
    /// Returns nothing if the tail is so light that the variance between runs accounts for it.
    static std::optional<HeavyFamily> of(const net::DelayValues& delay) {
        const bool is_lognormal =
            delay.law == Distribution::lognormal_by_logs || delay.law == Distribution::lognormal_by_moments;
        if (!is_lognormal && delay.law != Distribution::pareto && delay.law != Distribution::weibull)
            return std::nullopt;
        const double first = delay.values[0];
        const double second = delay.values[1];
        if (!is_lognormal) {
            if (first >= (delay.law == Distribution::pareto ? 6 : 0.5)) return std::nullopt;
            return HeavyFamily(delay.law, first, second);
        }
        const bool by_logs = delay.law == Distribution::lognormal_by_logs;
        const double sigma = by_logs ? second : std::sqrt(std::log1p(std::pow(second / first, 2)));
        if (sigma <= 1) return std::nullopt;
        return HeavyFamily(delay.law, sigma, by_logs ? std::exp(first) : first * std::exp(-sigma * sigma / 2));
    }

    /// The fraction added to a moment by the values between the median of the sample maximum and `horizon`.
    [[nodiscard]] double unseen(double order, double draws, double horizon) const {
        const double seen = -std::expm1(-std::numbers::ln2 / draws);
        const double possible = chance_beyond(horizon);
        return possible >= seen ? 0 : moment_without(possible, order) / moment_without(seen, order) - 1;
    }

private:
    HeavyFamily(Distribution law, double shape, double scale) : law_(law), shape_(shape), scale_(scale) {}

    [[nodiscard]] double chance_beyond(double length) const {
        const double ratio = length / scale_;
        if (law_ == Distribution::pareto) return std::pow(ratio, -shape_);
        if (law_ == Distribution::weibull) return std::exp(-std::pow(ratio, shape_));
        return std::erfc(std::log(ratio) / shape_ / std::numbers::sqrt2) / 2;
    }

    /// The partial moment that omits the upper tail of probability `chance`, up to a constant factor.
    [[nodiscard]] double moment_without(double chance, double order) const {
        if (law_ == Distribution::pareto) {
            const double power = 1 - order / shape_;
            return power == 0 ? -std::log(chance) : -std::expm1(power * std::log(chance)) / power;
        }
        if (chance == 0) return 1;
        if (law_ == Distribution::weibull) return boost::math::gamma_p(1 + order / shape_, -std::log(chance));
        return std::erfc(order * shape_ / std::numbers::sqrt2 - boost::math::erfc_inv(2 * chance)) / 2;
    }

    Distribution law_;
    double shape_;
    double scale_;
};

/// Discretises a function of a uniform variable c in (0, 1/2) on a geometric grid towards 0. Where 1 - c can no longer
/// be told from 1, the function is extrapolated as a power, which is exact for a Pareto tail.
template <class Function>
void add_half(std::vector<Atom>& atoms, double weight, const Function& value_at) {
    constexpr int steps_per_octave = 2;
    constexpr int known_octaves = 44;
    constexpr int all_octaves = 200;
    const double step = std::exp2(-1.0 / steps_per_octave);
    double growth = 1;
    double upper = 0.5;
    for (int i = 0; i < all_octaves * steps_per_octave; ++i, upper *= step) {
        const double middle = upper * std::sqrt(step);
        if (i == known_octaves * steps_per_octave) {
            const double earlier = value_at(std::exp2(8 - known_octaves));
            const double later = value_at(std::exp2(-known_octaves));
            growth = earlier > 0 && later > earlier ? std::pow(later / earlier, 1.0 / (8 * steps_per_octave)) : 1;
        }
        const double value = i < known_octaves * steps_per_octave ? value_at(middle) : atoms.back().value * growth;
        atoms.push_back({value, weight * upper * (1 - step)});
    }
}

/// Discretises a density, on a grid that gets finer towards both ends of its range.
void add_density(std::vector<Atom>& atoms, const net::DelayValues& delay) {
    const double width = delay.values[1] - delay.values[0];
    add_half(atoms, 1, [&](double c) { return delay.values[0] + c * width; });
    add_half(atoms, 1, [&](double c) { return delay.values[1] - c * width; });
    for (Atom& atom : atoms) {
        const bool is_inside = atom.value > delay.values[0] && atom.value < delay.values[1];
        atom.weight *= is_inside ? delay.function_at(atom.value) : 0;
    }
}

// By the rule of three, an upper tail of probability 3 / draws may be missing from the sample. Its contribution to the
// moment is counted as far as it exceeds the standard error of the sample moment.
UnseenShare unseen_share_of_atoms(std::vector<Atom> atoms, int order, double draws, double horizon) {
    constexpr double min_share = 1e-5;
    double total_weight = 0;
    double moment = 0;
    double greatest = 0;
    for (Atom& atom : atoms) {
        const double length = std::min(atom.value, horizon);
        atom.value = order == 1 ? length : length * length;
        total_weight += atom.weight;
        moment += atom.weight * atom.value;
        greatest = std::max(greatest, atom.value);
    }
    double missing_weight = total_weight * std::min(0.5, 3 / draws);
    if (greatest == 0) return {};
    if (missing_weight * greatest < min_share * moment) return {.whole = missing_weight * greatest / moment};

    std::ranges::sort(atoms, std::greater{}, &Atom::value);
    double unseen = 0;
    double seen = 0;
    double seen_squares = 0;
    for (const Atom& atom : atoms) {
        const double missing = std::min(atom.weight, missing_weight);
        missing_weight -= missing;
        if (missing > 0) unseen += missing * atom.value / total_weight;
        if (missing == atom.weight) continue;
        seen += (atom.weight - missing) * atom.value / total_weight;
        seen_squares += (atom.weight - missing) * atom.value * atom.value / total_weight;
    }
    // An infinite delay that was drawn, such as the end of a list of arrivals, is not an unseen tail.
    if (!std::isfinite(seen_squares)) return {};
    const double beyond_sampling_error = unseen - std::sqrt(seen_squares / draws) - 3 * seen / draws;
    const double standard_error = std::sqrt(std::max(0.0, seen_squares - seen * seen) / draws);
    return {unseen / seen, beyond_sampling_error > 0 ? beyond_sampling_error / seen : 0,
            unseen - 3 * seen / draws > standard_error ? unseen : 0};
}

}  // namespace

bool is_shaped_by_the_user(Distribution law) {
    return takes_lists(law) || law == Distribution::empirical || law == Distribution::density ||
           law == Distribution::inverse;
}

std::vector<Atom> atoms_of(const net::DelayValues& delay) {
    std::vector<Atom> atoms;
    const std::vector<double>& values = delay.values;
    if (delay.law == Distribution::density) add_density(atoms, delay);
    if (delay.law == Distribution::inverse) {
        // Users write the function of u and of 1 - u alike, so the tail may be at either end.
        add_half(atoms, 1, [&](double c) { return delay.function_at(c); });
        add_half(atoms, 1, [&](double c) { return delay.function_at(1 - c); });
    }
    if (delay.law == Distribution::empirical) {
        for (const double value : values) atoms.push_back({value, 1});
    }
    for (std::size_t i = 0; i < delay.weights.size(); ++i) {
        const double weight = delay.weights[i];
        if (delay.law == Distribution::discrete) atoms.push_back({values[i], weight});
        if (delay.law == Distribution::hyperexponential) {
            add_half(atoms, weight, [&](double c) { return -values[i] * std::log(c); });
            add_half(atoms, weight, [&](double c) { return -values[i] * std::log1p(-c); });
        }
        for (int part = 0; delay.law == Distribution::histogram && part < 8; ++part) {
            atoms.push_back({std::lerp(values[i], values[i + 1], (part + 0.5) / 8), weight / 8});
        }
    }
    std::erase_if(atoms, [&](const Atom& atom) { return !(atom.weight > 0 && atom.value >= 0); });
    return atoms;
}

bool may_have_heavy_tail(Distribution law) {
    return law == Distribution::composed || is_shaped_by_the_user(law) || law == Distribution::pareto ||
           law == Distribution::weibull || law == Distribution::gamma || law == Distribution::lognormal_by_logs ||
           law == Distribution::lognormal_by_moments;
}

UnseenShare unseen_share(const net::DelayValues& delay, int order, double draws, double horizon) {
    if (is_shaped_by_the_user(delay.law)) return unseen_share_of_atoms(atoms_of(delay), order, draws, horizon);
    if (delay.composition != nullptr) {
        if (is_plainly_light(*delay.composition)) return {};
        std::vector<Atom> atoms = atoms_of_composed(delay);
        std::erase_if(atoms, [](const Atom& atom) { return atom.value < 0; });
        return unseen_share_of_atoms(std::move(atoms), order, draws, horizon);
    }
    if (delay.law == Distribution::gamma && delay.values[0] < 0.05) {
        // With so small a shape, nearly all of the mean lies in the few draws that are not close to 0.
        std::vector<Atom> atoms{{0, 0.5}};
        add_half(atoms, 1, [&](double c) { return delay.values[1] * boost::math::gamma_q_inv(delay.values[0], c); });
        return unseen_share_of_atoms(std::move(atoms), order, draws, horizon);
    }
    const std::optional<HeavyFamily> family = HeavyFamily::of(delay);
    const double share = family ? family->unseen(order, draws, horizon) : 0;
    return {share, share};
}

}  // namespace pnsim::statistics
