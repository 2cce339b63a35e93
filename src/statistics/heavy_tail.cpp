#include "statistics/heavy_tail.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>
#include <optional>

namespace pnsim::statistics {
namespace {

/// One of the three laws. `shape` is the sigma of a lognormal one, and `scale` its median.
class HeavyLaw {
public:
    /// Nothing for a tail so light that the runs' own scatter accounts for it.
    static std::optional<HeavyLaw> of(const net::Delay& delay) {
        const bool is_lognormal = delay.law == Law::lognormal_by_logs || delay.law == Law::lognormal_by_moments;
        if ((!is_lognormal && delay.law != Law::pareto && delay.law != Law::weibull) || !delay.is_constant()) {
            return std::nullopt;
        }
        const double first = delay.values[0].constant();
        const double second = delay.values[1].constant();
        if (!is_lognormal) {
            if (first >= (delay.law == Law::pareto ? 6 : 0.5)) return std::nullopt;
            return HeavyLaw(delay.law, first, second);
        }
        const bool by_logs = delay.law == Law::lognormal_by_logs;
        const double sigma = by_logs ? second : std::sqrt(std::log1p(std::pow(second / first, 2)));
        if (sigma <= 1) return std::nullopt;
        return HeavyLaw(delay.law, sigma, by_logs ? std::exp(first) : first * std::exp(-sigma * sigma / 2));
    }

    /// What lies between the longest of so many draws, at its median, and `horizon` adds this share to a moment.
    [[nodiscard]] double unseen(double order, double draws, double horizon) const {
        const double seen = -std::expm1(-std::numbers::ln2 / draws);
        const double possible = chance_beyond(horizon);
        return possible >= seen ? 0 : moment_without(possible, order) / moment_without(seen, order) - 1;
    }

private:
    HeavyLaw(Law law, double shape, double scale) : law_(law), shape_(shape), scale_(scale) {}

    [[nodiscard]] double chance_beyond(double length) const {
        const double ratio = length / scale_;
        if (law_ == Law::pareto) return std::pow(ratio, -shape_);
        if (law_ == Law::weibull) return std::exp(-std::pow(ratio, shape_));
        return std::erfc(std::log(ratio) / shape_ / std::numbers::sqrt2) / 2;
    }

    /// The moment without the longest draws, which have that chance; but for a factor that depends on neither.
    [[nodiscard]] double moment_without(double chance, double order) const {
        if (law_ == Law::pareto) {
            const double power = 1 - order / shape_;
            return power == 0 ? -std::log(chance) : -std::expm1(power * std::log(chance)) / power;
        }
        if (chance == 0) return 1;
        if (law_ == Law::weibull) return boost::math::gamma_p(1 + order / shape_, -std::log(chance));
        return std::erfc(order * shape_ / std::numbers::sqrt2 - boost::math::erfc_inv(2 * chance)) / 2;
    }

    Law law_;
    double shape_;
    double scale_;
};

template <class Of>
double total_of(std::span<const Record> records, const Of& of) {
    double total = 0;
    for (const Record& record : records) total += of(record);
    return total;
}

/// For each transition, how many tokens the others took from its input places.
std::vector<double> taken_by_rivals(const Plan& plan, std::span<const Record> records) {
    std::vector<double> from_place(plan.net->places.size());
    std::vector<double> taken(plan.transitions);
    for (std::size_t i = 0; i < plan.outlets.size(); ++i) {
        const double removed = total_of(records, [&](const Record& r) { return r.readings.removed[i]; });
        from_place[plan.outlets[i].place] += removed;
        taken[plan.outlets[i].part] -= removed;
    }
    for (net::TransitionId t = 0; t < taken.size(); ++t) {
        for (const net::Link& link : plan.net->transitions[t].links) {
            if (link.may_remove()) taken[t] += from_place[link.place];
        }
    }
    return taken;
}

}  // namespace

double UnseenTail::within(double room, double level) const {
    return piles == 0 || !(level > 0) ? piles : std::min(piles, time * room / level);
}

// A wait behind a server grows with the second moment of its delay (Pollaczek and Khinchine); all else with the first.
UnseenTail unseen_tail(const Plan& plan, std::span<const Record> records, Ending ending) {
    constexpr double rivals_outlasted = 10;  // hardly a clock outlasts so many firings of its rivals
    const double per_unit = plan.timebase.per_unit();
    const double time = total_of(records, [](const Record& r) { return r.readings.time; });
    const double run_length = total_of(records, [](const Record& r) { return r.end_time; }) /
                              total_of(records, [](const Record& r) { return r.runs; }) / per_unit;
    UnseenTail worst;
    std::vector<double> rivals;
    for (net::TransitionId t = 0; t < plan.transitions; ++t) {
        const net::Transition& transition = plan.net->transitions[t];
        const std::optional<HeavyLaw> law = HeavyLaw::of(transition.delay);
        if (!law) continue;
        const double draws = total_of(records, [&](const Record& r) { return r.readings.transitions[t].firings; });
        const double busy = total_of(records, [&](const Record& r) { return r.readings.transitions[t].busy; });
        if (draws == 0 || busy == 0) continue;
        if (rivals.empty()) rivals = taken_by_rivals(plan, records);

        double horizon = rivals[t] > 0 ? rivals_outlasted * busy / rivals[t] / per_unit : net::infinity;
        if (ending == Ending::on_time) horizon = std::min(horizon, run_length);
        double piles = law->unseen(1, draws, horizon);
        worst.time = std::max(worst.time, piles * std::min(1.0, busy / time));
        if (transition.most_clocks < net::unlimited && std::ranges::any_of(transition.links, &net::Link::may_remove)) {
            if (ending == Ending::by_events) horizon = std::min(horizon, run_length);
            piles = std::max(piles, law->unseen(2, draws, horizon));
        }
        if (piles > worst.piles) worst = {worst.time, piles, transition.origin};
    }
    return worst;
}

}  // namespace pnsim::statistics
