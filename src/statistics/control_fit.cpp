// Solves the normal equations of the regression once, for whatever quantity is corrected later.
#include "statistics/control_fit.hpp"

#include <algorithm>
#include <cmath>
#include <eigen3/Eigen/Cholesky>

namespace pnsim::statistics {
namespace {

/// Record i belongs to fold i modulo this, and takes its coefficients from the other folds.
constexpr std::size_t folds = 8;
constexpr std::size_t min_batches = 256;
constexpr std::size_t min_batches_per_control = 4;
/// The controls explain some figures entirely, such as the rate of a source. A twentieth of their error is left in, so
/// that effects of the second order stay far below the interval. That adds 0.25% of the plain variance.
constexpr double share_corrected = 0.95;
/// So many batches must lie on each side of a ratio. With fewer, it counts rare events, and is far from normal.
constexpr std::size_t min_batches_on_each_side = 48;

/// The normal equations of a regression, factorised.
class NormalEquations {
public:
    /// `products` has the sums of products of the regressors in its lower triangle. They are scaled to one size, and a
    /// tiny ridge keeps the equations solvable where some regressors determine another.
    explicit NormalEquations(const Eigen::MatrixXd& products)
        : scales_(products.diagonal().unaryExpr([](double square) { return square > 0 ? 1 / std::sqrt(square) : 0; })) {
        constexpr double ridge = 1e-9;
        Eigen::MatrixXd scaled = scales_.asDiagonal() * products * scales_.asDiagonal();
        scaled.diagonal().array() += ridge;
        factors_.compute(scaled);
    }

    [[nodiscard]] Eigen::VectorXd solve(const Eigen::VectorXd& values) const {
        Eigen::VectorXd solution = scales_.cwiseProduct(values);
        factors_.solveInPlace(solution);
        return scales_.cwiseProduct(solution);
    }

private:
    Eigen::VectorXd scales_;
    Eigen::LDLT<Eigen::MatrixXd> factors_;
};

/// The first regressor is the extent of a batch, which serves as the intercept. The controls follow.
Eigen::VectorXd regressors_of(double extent, const ReplicationData& record, Eigen::Index size) {
    Eigen::VectorXd regressors = Eigen::VectorXd::Zero(size);
    regressors[0] = extent;
    std::ranges::copy(record.accumulators.controls, regressors.data() + 1);
    return regressors;
}

}  // namespace

// No two matrices are multiplied, because Eigen would order those sums by the size of the processor's cache, and all
// ranks must get the same figures.
std::shared_ptr<const ControlFit> ControlFit::of(std::span<const ReplicationData> records) {
    std::size_t controls = 0;
    std::size_t count = 0;
    for (const ReplicationData& record : records) {
        controls = std::max(controls, record.accumulators.controls.size());
        if (!record.checkpoints.empty()) count += record.checkpoints.size() - 1;
    }
    if (count < std::max(min_batches, min_batches_per_control * controls)) return nullptr;

    const auto size = static_cast<Eigen::Index>(1 + controls);
    std::vector<std::pair<std::size_t, Eigen::VectorXd>> batches;  // each with its fold
    std::vector<Eigen::MatrixXd> products(folds, Eigen::MatrixXd::Zero(size, size));
    Eigen::VectorXd totals = Eigen::VectorXd::Zero(size);
    for (std::size_t r = 0; r < records.size(); ++r) {
        const std::vector<ReplicationData>& checkpoints = records[r].checkpoints;
        for (std::size_t i = 1; i < checkpoints.size(); ++i) {
            batches.emplace_back(r % folds, regressors_of(checkpoints[i].extent(), checkpoints[i], size) -
                                                regressors_of(checkpoints[i - 1].extent(), checkpoints[i - 1], size));
            products[r % folds].selfadjointView<Eigen::Lower>().rankUpdate(batches.back().second);
            totals += batches.back().second;
        }
    }
    totals[0] = 0;
    const auto without = [&](std::size_t left_out) {
        Eigen::MatrixXd others = Eigen::MatrixXd::Zero(size, size);
        for (std::size_t fold = 0; fold < folds; ++fold) {
            if (fold != left_out) others += products[fold];
        }
        return NormalEquations(others);
    };
    // This is Hotelling's statistic, whose mean is about the number of controls. A far greater value shows that part of
    // a draw's mean lies in values too rare to have occurred, about which the regression can say nothing.
    if (!(totals.dot(without(folds).solve(totals)) < 3 * static_cast<double>(size) + 40)) return nullptr;

    auto fit = std::make_shared<ControlFit>();
    fit->weights_.assign(count, std::vector<double>(records.size()));
    for (std::size_t fold = 0; fold < folds; ++fold) {
        const NormalEquations others = without(fold);
        for (std::size_t r = fold; r < records.size(); r += folds) {
            const Eigen::VectorXd factors = others.solve(regressors_of(0, records[r], size));
            for (std::size_t i = 0; i < count; ++i) {
                if (batches[i].first != fold) fit->weights_[i][r] = share_corrected * factors.dot(batches[i].second);
            }
        }
    }
    return fit;
}

Sums ControlFit::corrected(const Sums& sums) const {
    Sums found{sums.by_record};
    for (std::size_t batch = 0; batch < weights_.size(); ++batch)
        add(found.by_record, weights_[batch], -sums.by_batch[batch]);
    return found;
}

std::optional<std::pair<Sums, Sums>> ControlFit::correct(const Sums& numerators, const Sums& denominators) const {
    if (numerators.by_batch.empty() || denominators.by_batch.empty()) return std::nullopt;
    const auto lies_amid_batches = [&](double ratio, std::size_t on_each_side) {
        std::size_t below = 0;
        std::size_t above = 0;
        for (std::size_t batch = 0; batch < numerators.by_batch.size(); ++batch) {
            const double expected = ratio * denominators.by_batch[batch];
            const double rounding = 1e-9 * std::abs(expected);
            below += numerators.by_batch[batch] < expected - rounding ? 1U : 0U;
            above += numerators.by_batch[batch] > expected + rounding ? 1U : 0U;
        }
        return std::min(below, above) >= on_each_side;
    };
    if (!lies_amid_batches(sum(numerators) / sum(denominators), min_batches_on_each_side)) return std::nullopt;
    std::pair both(corrected(numerators), corrected(denominators));
    if (!lies_amid_batches(sum(both.first) / sum(both.second), 1)) return std::nullopt;
    return both;
}

std::vector<double> ControlFit::distribution(std::span<const ReplicationData> records, net::FlowId flow) const {
    std::vector<double> plain;
    std::vector<double> shares;
    auto weights = weights_.begin();
    for (const ReplicationData& record : records) {
        add(plain, record.accumulators.flows[flow].time_with);
        for (std::size_t i = 1; i < record.checkpoints.size(); ++i) {
            const double weight = sum(*weights++);
            add(shares, record.checkpoints[i].accumulators.flows[flow].time_with, -weight);
            add(shares, record.checkpoints[i - 1].accumulators.flows[flow].time_with, weight);
        }
    }
    add(shares, plain);
    // Far out in the tail, a few batches make up a share, and their weights may be negative.
    for (std::size_t n = 0; n < shares.size(); ++n) shares[n] = std::max(shares[n], plain[n] / 4);
    const double time = sum(shares);
    for (double& share : shares) share /= time;
    return shares;
}

// Newton's method for the factor exp(tilt * n) by which share n is multiplied.
void tilt_to_mean(std::vector<double>& shares, double mean) {
    constexpr int steps = 5;
    for (int step = 0; step < steps; ++step) {
        double excess = 0;
        double squares = 0;
        for (std::size_t n = 0; n < shares.size(); ++n) {
            excess += (static_cast<double>(n) - mean) * shares[n];
            squares += std::pow(static_cast<double>(n) - mean, 2) * shares[n];
        }
        if (!(squares > 2 * excess * excess)) return;  // No small change would do.
        for (std::size_t n = 0; n < shares.size(); ++n) {
            if (shares[n] > 0) shares[n] *= std::exp(-excess / squares * (static_cast<double>(n) - mean));
        }
        const double total = sum(shares);
        for (double& share : shares) share /= total;
    }
}

}  // namespace pnsim::statistics
