// The queues with one server that are not birth-and-death chains.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "queueing/kendall.hpp"

namespace pnsim::queueing {
namespace {

using Real = long double;

/// Returns the first Poisson probabilities. The mean is below 1, so forty terms are enough.
std::vector<Real> poisson(Real mean) {
    std::vector<Real> terms{std::exp(-mean)};
    for (int k = 1; k < 40; ++k) terms.push_back(terms.back() * mean / k);
    return terms;
}

/// Returns the distribution of the number in an M/D/1 queue. It balances the crossings of each level at departures,
/// which needs no subtraction.
std::vector<double> constant_service_distribution(Real load) {
    const std::vector<Real> arrivals = poisson(load);
    std::vector<Real> more(arrivals.size());
    std::exclusive_scan(arrivals.rbegin(), arrivals.rend(), more.rbegin(), 0.0L);
    std::vector<double> shares{static_cast<double>(1 - load)};
    for (std::size_t n = 1; n < longest_list && shares.back() >= min_listed_share; ++n) {
        Real rising = n <= more.size() ? shares[0] * more[n - 1] : 0;
        for (std::size_t k = 1; k < std::min(n, more.size()); ++k) rising += shares[n - k] * more[k];
        shares.push_back(static_cast<double>(rising / arrivals[0]));
    }
    return shares;
}

/// Returns the probability that the wait in M/D/1 is within the limit, which is given in service times. It uses Franx's
/// formula, in which every term is positive.
std::optional<double> constant_service_within(const std::vector<double>& shares, Real load, Real limit) {
    const Real services = std::floor(limit) + 1;
    if (services >= longest_list && shares.size() == longest_list) return std::nullopt;
    const std::vector<Real> arrivals = poisson(load * (services - limit));
    Real share = 0;
    for (std::size_t j = 0; j < arrivals.size() && j < services; ++j) {
        const auto states = static_cast<std::ptrdiff_t>(std::min<Real>(services - j + 1, shares.size()));
        share += arrivals[j] * std::accumulate(shares.begin(), shares.begin() + states, 0.0L);
    }
    return limit > 1e15L ? 1 : static_cast<double>(share);
}

/// The integrals of e^(-rate x) and of x e^(-rate x) from 0 to `end`, both times e^shift.
std::pair<Real, Real> integrals(Real rate, Real end, Real shift) {
    const Real z = rate * end;
    const Real scale = std::exp(shift);
    if (std::abs(z) < 1e-4L) {
        return {scale * end * (1 - z / 2 + z * z / 6 - z * z * z / 24),
                scale * end * end * (0.5L - z / 3 + z * z / 8 - z * z * z / 30)};
    }
    const Real last = std::exp(shift - z);
    return {(scale - last) / rate, (scale - last * (1 + z)) / (rate * rate)};
}

}  // namespace

// These are Cobham's formulas for priority classes. For one class they reduce to the Pollaczek-Khinchine formula.
void solve_single_server(const Queue& queue, const Kendall& kendall, QueueFigures& figures) {
    constexpr Real full = 1 - 1e-15L;
    figures.stable = figures.load < full;
    const auto residual_work = [](const Kendall::Class& c) {
        return c.rate * (Real{c.mean} * c.mean + Real{c.sd} * c.sd) / 2;
    };
    Real all_work = 0;
    for (const Kendall::Class& one : kendall.classes) all_work += residual_work(one);
    Real work = 0;
    Real load = 0;
    Real rate = 0;
    Real waiting = 0;
    for (const Kendall::Class& one : kendall.classes) {
        const Real own = Real{one.rate} * one.mean;
        const Real above = std::exchange(load, load + own);
        work += residual_work(one);
        QueueMeans& means = figures.classes.emplace_back();
        if (load >= full || (!figures.stable && !queue.preemptive)) continue;
        Real wait = (queue.preemptive ? work : all_work) / ((1 - above) * (1 - load));
        if (queue.preemptive) wait += one.mean * above / (1 - above);
        means = {.utilization = static_cast<double>(own), .throughput = one.rate, .p_loss = 0};
        apply_little(means, one.rate, one.rate * wait, own);
        rate += one.rate;
        waiting += one.rate * wait;
    }
    if (kendall.classes.size() == 1) figures.classes.clear();
    if (!figures.stable) return;
    figures.all = {.utilization = figures.load, .throughput = static_cast<double>(rate), .p_loss = 0};
    if (!queue.preemptive) figures.all.p_wait = figures.load;
    apply_little(figures.all, rate, waiting, load);
    if (kendall.classes.size() > 1 || kendall.classes[0].sd > 0) return;
    figures.distribution = constant_service_distribution(load);
    if (queue.within)
        figures.all.within =
            constant_service_within(figures.distribution, load, *queue.within / kendall.classes[0].mean);
}

// Below the limit, the work that an arrival finds has the density p0 lambda e^((lambda - mu) x). Under a limit on the
// wait it falls as e^(-mu x) beyond; under one on the sojourn it never passes it.
void solve_fixed_limit(const Queue& queue, const Kendall& kendall, QueueFigures& figures) {
    const Real lambda = kendall.classes[0].rate;
    const Real mu = 1.0L / kendall.classes[0].mean;
    const Real limit = queue.max_wait ? *queue.max_wait : *queue.max_sojourn;
    const Real shift = std::min(0.0L, (mu - lambda) * limit);
    const auto [mass, moment] = integrals(mu - lambda, limit, shift);
    const Real idle = std::exp(shift);
    const Real at_limit = std::exp(shift - (mu - lambda) * limit);
    const Real beyond = queue.max_wait ? lambda * at_limit / mu : 0;
    const Real total = idle + lambda * mass + beyond;
    const Real busy = (lambda * mass + beyond) / total;
    QueueMeans& means = figures.all;
    means.utilization = means.p_wait = static_cast<double>(busy);
    means.throughput = static_cast<double>(busy * mu);
    means.p_loss = static_cast<double>((queue.max_wait ? beyond : at_limit) / total);
    apply_little(means, lambda, lambda * (lambda * moment + limit * beyond) / total, busy);
    if (!queue.within) return;
    const Real in_time = integrals(mu - lambda, std::min<Real>(limit, *queue.within), shift).first;
    means.within = static_cast<double>((idle + lambda * in_time) / total);
}

}  // namespace pnsim::queueing
