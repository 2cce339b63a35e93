// Solves the queues that are birth-and-death processes, such as M/M/c/K/N and Erlang A. The state probabilities are
// products of rates. They are computed outward from the likeliest state, so that none overflows.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "pnsim/model/error.hpp"
#include "queueing/kendall.hpp"

namespace pnsim::queueing {
namespace {

using Real = long double;

constexpr std::int64_t max_customers = 20'000'000;
/// A state whose probability is this small beside that of the likeliest changes no figure.
constexpr Real negligible = 1e-350L;

/// The process whose state is the number of customers inside. Lambda is the arrival rate, mu the service rate of one
/// server, and theta the rate at which a waiting customer gives up.
class BirthAndDeath {
public:
    BirthAndDeath(const Queue& queue, const Kendall& kendall)
        : kendall_(kendall),
          lambda_(kendall.classes[0].rate),
          mu_(1.0L / kendall.classes[0].mean),
          theta_(queue.patience_mean ? 1.0L / *queue.patience_mean : 0),
          max_service_rate_(static_cast<Real>(kendall.servers) * mu_),
          last_(std::min(kendall.room, kendall.population)),
          geometric_(last_ == Kendall::endless && theta_ == 0 && kendall.servers < Kendall::endless) {}

    void solve(const std::optional<double>& within, QueueFigures& figures) {
        // A load that equals the servers in decimals may fall short of them by rounding.
        figures.stable = !geometric_ || lambda_ < max_service_rate_ * (1 - 1e-15L);
        if (!figures.stable) return;
        find_probabilities();
        Real busy = 0;
        Real waiting = 0;
        Real at_once = 0;
        Real delayed = 0;
        Real refused = 0;
        for (std::int64_t n = 0; n < std::ssize(probabilities_); ++n) {
            busy += probabilities_[n] * static_cast<Real>(std::min(n, kendall_.servers));
            waiting += probabilities_[n] * static_cast<Real>(n - std::min(n, kendall_.servers));
            (n == last_ ? refused : (n < kendall_.servers ? at_once : delayed)) += probabilities_[n] * births(n);
        }
        if (geometric_) waiting = delayed / (max_service_rate_ - lambda_);
        const Real admitted = at_once + delayed;
        QueueMeans& means = figures.all;
        if (kendall_.servers < Kendall::endless)
            means.utilization = static_cast<double>(busy / static_cast<Real>(kendall_.servers));
        means.throughput = static_cast<double>(busy * mu_);
        means.p_wait = static_cast<double>(delayed / admitted);
        means.p_loss = static_cast<double>((refused + theta_ * waiting) / (admitted + refused));
        apply_little(means, admitted, waiting, busy);
        if (within) {
            const Real in_time =
                geometric_ ? -delayed * std::expm1((lambda_ - max_service_rate_) * *within) : served_within(*within);
            means.within = static_cast<double>((at_once + in_time) / admitted);
        }
        list(figures.distribution);
    }

private:
    [[nodiscard]] Real births(std::int64_t n) const {
        return kendall_.population == Kendall::endless ? lambda_ : lambda_ * static_cast<Real>(kendall_.population - n);
    }
    [[nodiscard]] Real deaths(std::int64_t n) const {
        const std::int64_t served = std::min(n, kendall_.servers);
        return mu_ * static_cast<Real>(served) + theta_ * static_cast<Real>(n - served);
    }

    /// Computes the stationary probabilities. A geometric tail is lumped into the first state with all servers busy.
    void find_probabilities() {
        const std::int64_t end = geometric_ ? kendall_.servers : last_;
        const auto ratio_above = [&](std::int64_t n) {
            if (n == max_customers)
                throw Error({}, "the queue holds over 20 million customers", "Check the units of the rates and times");
            return births(n) / deaths(n + 1);
        };
        std::int64_t mode = 0;  // the ratios never rise
        while (mode < end && ratio_above(mode) > 1) ++mode;
        probabilities_.resize(mode + 1);
        probabilities_[mode] = 1;
        for (std::int64_t n = mode; n > 0 && probabilities_[n] > negligible; --n)
            probabilities_[n - 1] = probabilities_[n] / ratio_above(n - 1);
        for (std::int64_t n = mode; n < end && probabilities_[n] > negligible; ++n)
            probabilities_.push_back(probabilities_[n] * ratio_above(n));
        if (has_tail()) probabilities_.back() *= max_service_rate_ / (max_service_rate_ - lambda_);
        const Real sum = std::accumulate(probabilities_.begin(), probabilities_.end(), 0.0L);
        for (Real& share : probabilities_) share /= sum;
    }

    [[nodiscard]] bool has_tail() const { return geometric_ && std::ssize(probabilities_) > kendall_.servers; }

    /// Returns the rate of the customers who have to wait and whose service starts within the limit. One who finds j
    /// waiting needs j + 1 departures ahead of it. The number of those within the limit is Poisson or, for an impatient
    /// customer who stays to be served, negative binomial.
    [[nodiscard]] Real served_within(Real limit) const {
        const Real each = theta_ > 0 ? -std::expm1(-theta_ * limit) / theta_ : limit;
        Real log_exactly = -(max_service_rate_ + theta_) * limit;
        Real more = 1;
        Real rate = 0;
        for (std::int64_t n = kendall_.servers; n < std::min<std::int64_t>(last_, std::ssize(probabilities_)); ++n) {
            more = std::max(0.0L, more - std::exp(log_exactly));
            rate += probabilities_[n] * births(n) * more * max_service_rate_ / deaths(n + 1);
            const Real step = std::log(deaths(n + 1) * each / static_cast<Real>(n - kendall_.servers + 1));
            log_exactly += step;
            if (step < 0 && std::exp(log_exactly) < negligible) break;  // nobody further back is in time
        }
        return rate;
    }

    void list(std::vector<double>& distribution) const {
        for (const Real share : probabilities_) distribution.push_back(static_cast<double>(share));
        if (has_tail()) {
            distribution.pop_back();
            Real share = probabilities_.back() * (max_service_rate_ - lambda_) / max_service_rate_;
            for (std::size_t i = 0; i < longest_list && share >= min_listed_share; ++i) {
                distribution.push_back(static_cast<double>(share));
                share *= lambda_ / max_service_rate_;
            }
        }
        while (distribution.size() > 1 && distribution.back() < min_listed_share) distribution.pop_back();
    }

    const Kendall& kendall_;
    Real lambda_;
    Real mu_;
    Real theta_;
    Real max_service_rate_;
    std::int64_t last_;
    bool geometric_;
    std::vector<Real> probabilities_;
};

}  // namespace

void solve_birth_and_death(const Queue& queue, const Kendall& kendall, QueueFigures& figures) {
    BirthAndDeath(queue, kendall).solve(queue.within, figures);
}

}  // namespace pnsim::queueing
