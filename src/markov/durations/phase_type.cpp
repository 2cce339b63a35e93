// Sums an absorbing chain's figures over a cohort, and inverts its distribution function.
#include "markov/durations/phase_type.hpp"

#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>
#include <cstdint>
#include <utility>

namespace pnsim::markov {

PhaseTypeLaw::PhaseTypeLaw(std::unique_ptr<Absorption> absorption, std::vector<double> way_errors)
    : absorption_(std::move(absorption)), way_errors_(std::move(way_errors)) {}

PhaseTypeLaw::Totals PhaseTypeLaw::totals_of(const Cohort& cohort) const {
    Totals totals;
    for (Way entrance = 0; entrance < absorption_->moments.size(); ++entrance) {
        if (cohort.entrance != none && cohort.entrance != entrance) continue;
        const std::vector<Absorption::Moments>& by_exit = absorption_->moments[entrance];
        totals.unknown += by_exit[unknown_exit(way_errors_.size())].weight;
        for (Way way = 0; way < way_errors_.size(); ++way) {
            const auto& [weight, first, second] = by_exit[way];
            totals.unknown += 1e-18 * weight;  // The chain is followed until less than this is left in it.
            if (weight == 0 || !cohort.includes(entrance, way)) continue;
            totals.weight += weight;
            totals.first += first;
            totals.second += second;
            totals.error += weight * (way_errors_[way] + absorption_->error);
        }
    }
    totals.error /= totals.weight;
    totals.unknown /= totals.weight;
    return totals;
}

double PhaseTypeLaw::weight_by(const Cohort& cohort, double time) const {
    double weight = 0;
    for (Way entrance = 0; entrance < absorption_->moments.size(); ++entrance) {
        if (cohort.entrance != none && cohort.entrance != entrance) continue;
        const std::vector<double> absorbed =
            absorption_->absorbed_by(entrance, std::min(time, 4 * absorption_->horizon));
        for (Way way = 0; way < way_errors_.size(); ++way) weight += cohort.includes(entrance, way) ? absorbed[way] : 0;
    }
    return weight;
}

/// The time by which that weight has left. It is not a number if it never has.
double PhaseTypeLaw::time_for(const Cohort& cohort, double weight) const {
    const auto excess = [&](double time) { return weight_by(cohort, time) - weight; };
    if (excess(0) >= 0) return 0;
    const Totals totals = totals_of(cohort);
    double early = 0;
    double late = totals.second / totals.first;
    if (!(late > 0)) return net::not_a_number;
    while (excess(late) < 0) {
        if (late > 4 * absorption_->horizon) return net::not_a_number;
        early = std::exchange(late, 2 * late);
    }
    std::uintmax_t max_evaluations = 200;
    const auto is_narrow = [](double low, double high) { return high - low <= 1e-14 * high; };
    return boost::math::tools::toms748_solve(excess, early, late, is_narrow, max_evaluations).second;
}

ValueWithError PhaseTypeLaw::mean(const Cohort& cohort) const {
    const Totals totals = totals_of(cohort);
    if (!totals.is_known()) return not_known;
    const double value = totals.first / totals.weight;
    return {value, 2 * totals.error * value + 2 * totals.unknown * absorption_->horizon};
}

double PhaseTypeLaw::sd(const Cohort& cohort) const {
    const Totals totals = totals_of(cohort);
    if (!totals.is_known()) return net::not_a_number;
    return std::sqrt(std::max(0.0, totals.second / totals.weight - std::pow(totals.first / totals.weight, 2)));
}

ValueWithError PhaseTypeLaw::percentile(const Cohort& cohort, double percent) const {
    const Totals totals = totals_of(cohort);
    if (!totals.is_known()) return not_known;
    const double share = percent / 100;
    const double doubt = 2 * totals.error * share + totals.unknown;
    const double latest = time_for(cohort, (share + doubt) * totals.weight);
    // Where just that share may take no time, as half do in M/M/1 at a load of 0.5, the percentile is 0.
    if (weight_by(cohort, 0) >= (share - doubt) * totals.weight) return {0, latest};
    const double time = time_for(cohort, share * totals.weight);
    return {time, std::abs(latest - time) + rounding_error * time};
}

ValueWithError PhaseTypeLaw::within(const Cohort& cohort, double limit) const {
    const Totals all = totals_of({});
    if (!all.is_known()) return not_known;
    if (limit < 0) return {};
    const double share = std::min(1.0, weight_by(cohort, limit) / all.weight);
    return {share, (share > 0 ? share * (all.error + totals_of(cohort).error) : 0) + all.unknown};
}

}  // namespace pnsim::markov
