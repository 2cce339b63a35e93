// The state probabilities are products of rates, worked outward from the likeliest state so that none overflows.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "pnsim/model/error.hpp"
#include "queueing/formulas.hpp"

namespace pnsim::queueing {
namespace {

using Real = long double;

constexpr std::int64_t most_states = 20'000'000;
/// A share of the likeliest state that no figure can show.
constexpr Real negligible = 1e-350L;

class BirthAndDeath {
public:
    BirthAndDeath(const Queue& queue, const Kendall& shape)
        : shape_(shape),
          lambda_(shape.classes[0].rate),
          mu_(1.0L / shape.classes[0].mean),
          theta_(queue.patience_mean ? 1.0L / *queue.patience_mean : 0),
          full_speed_(static_cast<Real>(shape.servers) * mu_),
          last_(std::min(shape.room, shape.population)),
          geometric_(last_ == Kendall::endless && theta_ == 0 && shape.servers < Kendall::endless) {}

    void solve(const std::optional<double>& within, QueueFigures& figures) {
        // A load that equals the servers in decimals may fall short of them by rounding.
        figures.stable = !geometric_ || lambda_ < full_speed_ * (1 - 1e-15L);
        if (!figures.stable) return;
        find_shares();
        Real busy = 0;
        Real waiting = 0;
        Real at_once = 0;
        Real delayed = 0;
        Real refused = 0;
        for (std::int64_t n = 0; n < std::ssize(shares_); ++n) {
            busy += shares_[n] * static_cast<Real>(std::min(n, shape_.servers));
            waiting += shares_[n] * static_cast<Real>(n - std::min(n, shape_.servers));
            (n == last_ ? refused : (n < shape_.servers ? at_once : delayed)) += shares_[n] * births(n);
        }
        if (geometric_) waiting = delayed / (full_speed_ - lambda_);
        const Real admitted = at_once + delayed;
        QueueMeans& means = figures.all;
        if (shape_.servers < Kendall::endless)
            means.utilization = static_cast<double>(busy / static_cast<Real>(shape_.servers));
        means.throughput = static_cast<double>(busy * mu_);
        means.p_wait = static_cast<double>(delayed / admitted);
        means.p_loss = static_cast<double>((refused + theta_ * waiting) / (admitted + refused));
        apply_little(means, admitted, waiting, busy);
        if (within) {
            const Real in_time =
                geometric_ ? -delayed * std::expm1((lambda_ - full_speed_) * *within) : served_within(*within);
            means.within = static_cast<double>((at_once + in_time) / admitted);
        }
        list(figures.distribution);
    }

private:
    [[nodiscard]] Real births(std::int64_t n) const {
        return shape_.population == Kendall::endless ? lambda_ : lambda_ * static_cast<Real>(shape_.population - n);
    }
    [[nodiscard]] Real deaths(std::int64_t n) const {
        const std::int64_t served = std::min(n, shape_.servers);
        return mu_ * static_cast<Real>(served) + theta_ * static_cast<Real>(n - served);
    }

    /// A geometric tail is lumped into the state in which all servers are busy.
    void find_shares() {
        const std::int64_t end = geometric_ ? shape_.servers : last_;
        const auto ratio_above = [&](std::int64_t n) {
            if (n == most_states)
                throw Error({}, "the queue holds over 20 million customers", "Check the units of the rates and times");
            return births(n) / deaths(n + 1);
        };
        std::int64_t mode = 0;  // the ratios never rise
        while (mode < end && ratio_above(mode) > 1) ++mode;
        shares_.resize(mode + 1);
        shares_[mode] = 1;
        for (std::int64_t n = mode; n > 0 && shares_[n] > negligible; --n)
            shares_[n - 1] = shares_[n] / ratio_above(n - 1);
        for (std::int64_t n = mode; n < end && shares_[n] > negligible; ++n)
            shares_.push_back(shares_[n] * ratio_above(n));
        if (has_tail()) shares_.back() *= full_speed_ / (full_speed_ - lambda_);
        const Real sum = std::accumulate(shares_.begin(), shares_.end(), 0.0L);
        for (Real& share : shares_) share /= sum;
    }

    [[nodiscard]] bool has_tail() const { return geometric_ && std::ssize(shares_) > shape_.servers; }

    /// One who finds j waiting needs j + 1 departures ahead of it. Their number within the limit is Poisson or, for an
    /// impatient customer that stays to be served, negative binomial.
    [[nodiscard]] Real served_within(Real limit) const {
        const Real each = theta_ > 0 ? -std::expm1(-theta_ * limit) / theta_ : limit;
        Real log_exactly = -(full_speed_ + theta_) * limit;
        Real more = 1;
        Real rate = 0;
        for (std::int64_t n = shape_.servers; n < std::min<std::int64_t>(last_, std::ssize(shares_)); ++n) {
            more = std::max(0.0L, more - std::exp(log_exactly));
            rate += shares_[n] * births(n) * more * full_speed_ / deaths(n + 1);
            const Real step = std::log(deaths(n + 1) * each / static_cast<Real>(n - shape_.servers + 1));
            log_exactly += step;
            if (step < 0 && std::exp(log_exactly) < negligible) break;  // nobody further back is in time
        }
        return rate;
    }

    void list(std::vector<double>& distribution) const {
        for (const Real share : shares_) distribution.push_back(static_cast<double>(share));
        if (has_tail()) {
            distribution.pop_back();
            Real share = shares_.back() * (full_speed_ - lambda_) / full_speed_;
            for (std::size_t i = 0; i < longest_list && share >= min_listed_share;
                 ++i, share *= lambda_ / full_speed_) {
                distribution.push_back(static_cast<double>(share));
            }
        }
        while (distribution.size() > 1 && distribution.back() < min_listed_share) distribution.pop_back();
    }

    const Kendall& shape_;
    Real lambda_;
    Real mu_;
    Real theta_;
    Real full_speed_;
    std::int64_t last_;
    bool geometric_;
    std::vector<Real> shares_;
};

}  // namespace

void solve_birth_and_death(const Queue& queue, const Kendall& shape, QueueFigures& figures) {
    BirthAndDeath(queue, shape).solve(queue.within, figures);
}

}  // namespace pnsim::queueing
