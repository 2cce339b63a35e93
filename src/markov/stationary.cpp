// Computes a stationary distribution. If G is one Gauss-Seidel sweep, the distribution solves (I - G) x = 0. BiCGSTAB
// solves that in a fraction of the sweeps that G alone needs, and it also converges for a periodic chain, on which G
// may cycle for ever.
#include "markov/stationary.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "markov/state_reduction.hpp"
#include "support/disjoint_sets.hpp"

namespace pnsim::markov {
namespace {

using Vector = std::vector<double>;
using Sums = std::array<double, 3>;

constexpr double rough_residual = 3e-12;
constexpr double fine_residual = 3e-14;
constexpr double least_mode = 1e-10;

/// BiCGSTAB with Gauss-Seidel as its preconditioner. The vectors have the names that the textbooks give them.
class IterativeSolver {
public:
    IterativeSolver(const RateMatrix& matrix, ThreadPool& pool, const std::stop_token& stop)
        : matrix_(matrix),
          pool_(pool),
          stop_(stop),
          size_(matrix.size()),
          blocks_(matrix.edges() < 200'000 ? 1 : (matrix.edges() < 50'000'000 ? 2 : 8)),
          sweeps_left_(std::clamp(1e10 / static_cast<double>(matrix.edges()), 2e3, 2e4)),
          x_(size_, 1.0 / static_cast<double>(size_)),
          r_(size_) {}

    StationaryDistribution run() {
        StationaryDistribution found{.error = net::infinity};
        if (!converge(rough_residual)) return found;
        found.rough = x_;
        converge(fine_residual);
        // The residual says little about the least probabilities. Plain sweeps never subtract, so they make those
        // accurate.
        const auto affordable = static_cast<int>(std::min(2e3, 1e8 / static_cast<double>(matrix_.edges()) - 4));
        for (int i = 0; i < affordable && relax() > 1e-12; ++i) continue;
        const double residual = update_residual();
        // A rare move hides an imbalance between the parts that it joins, in proportion to its rarity.
        if (residual <= rough_residual && !has_separate_modes()) {
            found.error = rounding_error + std::max(residual, 1e-16) / rarest_move();
        }
        found.shares = std::move(x_);
        return found;
    }

private:
    /// Sums what `term(i, sums)` adds. The blocks do not depend on the threads, so neither does the rounding.
    template <class Term>
    Sums sum(const Term& term) {
        std::vector<Sums> parts(blocks_);
        for_blocks([&](std::size_t block, StateId begin, StateId end) {
            Sums sums{};
            for (StateId i = begin; i < end; ++i) term(i, sums);
            parts[block] = sums;
        });
        Sums total{};
        for (const Sums& part : parts) std::ranges::transform(total, part, total.begin(), std::plus{});
        return total;
    }

    template <class Task>
    void for_blocks(const Task& task) {
        const auto start = [&](std::size_t block) { return static_cast<StateId>(size_ * block / blocks_); };
        pool_.for_each(blocks_, [&](std::size_t block) { task(block, start(block), start(block + 1)); });
    }

    /// Computes to = G from. Each block of states sees the old values of the other blocks.
    void sweep(const Vector& from, Vector& to) {
        check_stop(stop_);
        --sweeps_left_;
        for_blocks([&](std::size_t, StateId begin, StateId end) {
            const std::array<const double*, 2> values{from.data(), to.data()};
            for (StateId i = begin; i < end; ++i) {
                double flow = 0;
                matrix_.for_each_into(i, [&](StateId source, double rate) {
                    flow += values[static_cast<std::size_t>(source - begin < i - begin)][source] * rate;
                });
                to[i] = flow / matrix_.out[i];
            }
        });
    }

    /// Makes x a distribution, sets r = G x - x, and returns the size of that.
    double update_residual() {
        const double signed_total = sum([&](StateId i, Sums& s) { s[0] += x_[i]; })[0];
        const double total = sum([&](StateId i, Sums& s) { s[0] += x_[i] = std::max(0.0, x_[i] / signed_total); })[0];
        if (!(total > 0.5 && total < net::infinity)) std::ranges::fill(x_, 1.0 / static_cast<double>(size_));
        sweep(x_, r_);
        return sum([&](StateId i, Sums& s) { s[0] += std::abs(r_[i] -= x_[i]); })[0];
    }

    /// One damped sweep. Returns the root of the summed squares of the relative changes.
    double relax() {
        sweep(x_, r_);
        return std::sqrt(sum([&](StateId i, Sums& s) {
            const double change = r_[i] > 1e-30 ? 1 - x_[i] / r_[i] : 0;
            s[0] += change * change;
            x_[i] = 0.1 * x_[i] + 0.9 * r_[i];
        })[0]);
    }

    bool converge(double goal) {
        double best = net::infinity;
        for (int setbacks = 0; sweeps_left_ > 0 && setbacks < 8;) {
            double residual = update_residual();
            if (residual <= goal) return true;
            if (!(residual < best / 2)) {
                for (int i = 0; i < (10 << setbacks) && sweeps_left_ > 0; ++i) relax();
                ++setbacks;
                residual = update_residual();
            }
            best = std::min(best, residual);
            run_bicgstab(goal / 2);
        }
        return false;
    }

    /// BiCGSTAB from x and its residual r, until it meets the goal, breaks down or stalls.
    void run_bicgstab(double goal) {
        shadow_ = r_;
        p_ = r_;
        v_.resize(size_);
        t_.resize(size_);
        double rho = sum([&](StateId i, Sums& s) { s[0] += r_[i] * r_[i]; })[0];
        double best = net::infinity;
        for (int stalled = 0; sweeps_left_ > 0 && stalled < 300; ++stalled) {
            sweep(p_, v_);
            const double alpha =
                rho / sum([&](StateId i, Sums& s) { s[0] += shadow_[i] * (v_[i] = p_[i] - v_[i]); })[0];
            if (!std::isfinite(alpha)) return;
            sum([&](StateId i, Sums&) { r_[i] -= alpha * v_[i]; });
            sweep(r_, t_);
            const Sums products = sum([&](StateId i, Sums& s) {
                t_[i] = r_[i] - t_[i];
                s[0] += t_[i] * r_[i];
                s[1] += t_[i] * t_[i];
            });
            const double omega = products[1] > 0 ? products[0] / products[1] : 0;
            const Sums after = sum([&](StateId i, Sums& s) {
                x_[i] += alpha * p_[i] + omega * r_[i];
                r_[i] -= omega * t_[i];
                s[0] += shadow_[i] * r_[i];
                s[1] += std::abs(r_[i]);
                s[2] += x_[i];
            });
            const double residual = after[1] / std::abs(after[2]);
            const double beta = after[0] / rho * alpha / omega;
            if (residual <= goal || !std::isfinite(beta)) return;
            if (residual < best) stalled = 0;
            best = std::min(best, residual);
            rho = after[0];
            sum([&](StateId i, Sums&) { p_[i] = r_[i] + beta * (p_[i] - omega * v_[i]); });
        }
    }

    [[nodiscard]] double rarest_move() const {
        double rarest = 1;
        for (std::size_t e = 0; e < matrix_.edges(); ++e) {
            const double out = matrix_.out[matrix_.sources[e]];
            if (matrix_.rates[e] < rarest * out) rarest = matrix_.rates[e] / out;
        }
        return rarest;
    }

    /// Whether the probability lies in several parts, between which so little flows that the residual cannot show if it
    /// is shared out wrongly. No single move need be rare for that: a long way against the drift is enough.
    [[nodiscard]] bool has_separate_modes() const {
        DisjointSets parts(size_);
        // The residual is of probabilities, so a flow counts by the probability that it brings to its target.
        for (StateId state = 0; state < size_; ++state) {
            const double noticed = fine_residual * matrix_.out[state];
            matrix_.for_each_into(state, [&](StateId source, double rate) {
                if (x_[source] * rate >= noticed) parts.unite(source, state);
            });
        }
        Vector shares(size_);
        for (StateId state = 0; state < size_; ++state) shares[parts.find(state)] += x_[state];
        return std::ranges::count_if(shares, [](double share) { return share > least_mode; }) > 1;
    }

    const RateMatrix& matrix_;
    ThreadPool& pool_;
    const std::stop_token& stop_;
    std::size_t size_;
    std::size_t blocks_;
    double sweeps_left_;
    Vector x_, r_, shadow_, p_, v_, t_;
};

}  // namespace

StationaryDistribution stationary_by_iteration(const RateMatrix& matrix, ThreadPool& pool,
                                               const std::stop_token& stop) {
    return IterativeSolver(matrix, pool, stop).run();
}

StationaryDistribution stationary(const RateMatrix& matrix, std::uint64_t spare_bytes, ThreadPool& pool,
                                  const std::stop_token& stop) {
    const auto edges = static_cast<double>(matrix.edges());
    const bool is_thin = matrix.edges() <= std::size_t{3} * matrix.size();
    if (edges < 2e5 || (is_thin && edges < 1.5e7)) {
        if (auto shares = stationary_by_reduction(matrix, {3e6 + 20 * edges, spare_bytes}, stop))
            return {.shares = std::move(*shares)};
    }
    StationaryDistribution found = stationary_by_iteration(matrix, pool, stop);
    if (found.error > (edges < 1e5 ? 1e-10 : 1e-7) && edges < 1e7) {
        if (auto shares = stationary_by_reduction(matrix, {4e9, spare_bytes}, stop))
            return {.shares = std::move(*shares)};
    }
    if (found.error < 0.01) return found;
    throw CutShort(
        "The chain is too large to solve directly, and iteration did not converge. Simulate it with pnsim run.");
}

}  // namespace pnsim::markov
