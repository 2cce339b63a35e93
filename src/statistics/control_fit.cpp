// Solves the normal equations of the regression once, for whatever quantity is corrected later.
#include "statistics/control_fit.hpp"

#include <algorithm>
#include <cmath>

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

/// The sums of products of some regressors, of which only the upper triangle is kept.
class NormalEquations {
public:
    explicit NormalEquations(std::size_t size) : size_(size), entries_(size * size) {}

    void add_observation(const std::vector<double>& regressors) {
        for (std::size_t i = 0; i < size_; ++i) add_to_row(i, regressors.data(), regressors[i]);
    }
    void add_all(const NormalEquations& other, double factor) { add(entries_, other.entries_, factor); }

    /// Cholesky's factorisation, in place. A regressor that the earlier ones determine is left out, as a row of zeros.
    void factorise() {
        constexpr double least_independent_share = 1e-8;
        std::vector<double> squares(size_);
        for (std::size_t i = 0; i < size_; ++i) squares[i] = row(i)[i];
        for (std::size_t i = 0; i < size_; ++i) {
            double* own = row(i);
            const bool is_independent = squares[i] > 0 && own[i] > least_independent_share * squares[i];
            const double scale = is_independent ? 1 / std::sqrt(own[i]) : 0;
            for (std::size_t j = i; j < size_; ++j) own[j] *= scale;
            for (std::size_t j = i + 1; j < size_; ++j) add_to_row(j, own, -own[j]);
        }
    }

    /// It must have been factorised.
    [[nodiscard]] std::vector<double> solve(std::vector<double> values) {
        const auto divided = [&](std::size_t i) { return row(i)[i] > 0 ? values[i] / row(i)[i] : 0; };
        for (std::size_t i = 0; i < size_; ++i) {
            values[i] = divided(i);
            for (std::size_t j = i + 1; j < size_; ++j) values[j] -= row(i)[j] * values[i];
        }
        for (std::size_t i = size_; i-- > 0;) {
            for (std::size_t j = i + 1; j < size_; ++j) values[i] -= row(i)[j] * values[j];
            values[i] = divided(i);
        }
        return values;
    }

private:
    [[nodiscard]] double* row(std::size_t i) { return entries_.data() + i * size_; }

    void add_to_row(std::size_t i, const double* values, double factor) {
        if (factor == 0) return;
        double* own = row(i);
        for (std::size_t j = i; j < size_; ++j) own[j] += factor * values[j];
    }

    std::size_t size_;
    std::vector<double> entries_;
};

/// The first regressor is the extent of a batch, which serves as the intercept. The controls follow.
std::vector<double> regressors_of(double extent, const ReplicationData& record, std::size_t size) {
    std::vector<double> regressors(size);
    regressors.front() = extent;
    std::ranges::copy(record.accumulators.controls, regressors.begin() + 1);
    return regressors;
}

}  // namespace

std::shared_ptr<const ControlFit> ControlFit::of(std::span<const ReplicationData> records) {
    std::size_t size = 0;
    std::size_t batches = 0;
    for (const ReplicationData& record : records) {
        size = std::max(size, 1 + record.accumulators.controls.size());
        if (!record.checkpoints.empty()) batches += record.checkpoints.size() - 1;
    }
    if (batches < std::max(min_batches, min_batches_per_control * size)) return nullptr;

    std::vector<std::vector<double>> columns(size);
    std::vector<std::size_t> fold_of_batch;
    std::vector<NormalEquations> of_fold(folds, NormalEquations(size));
    std::vector<double> totals;
    for (std::size_t r = 0; r < records.size(); ++r) {
        add(totals, regressors_of(0, records[r], size));
        const std::vector<ReplicationData>& checkpoints = records[r].checkpoints;
        for (std::size_t i = 1; i < checkpoints.size(); ++i) {
            std::vector<double> batch = regressors_of(checkpoints[i].extent(), checkpoints[i], size);
            add(batch, regressors_of(checkpoints[i - 1].extent(), checkpoints[i - 1], size), -1);
            of_fold[r % folds].add_observation(batch);
            for (std::size_t j = 0; j < size; ++j) columns[j].push_back(batch[j]);
            fold_of_batch.push_back(r % folds);
        }
    }
    const auto without = [&](std::size_t left_out) {
        NormalEquations equations(size);
        for (std::size_t fold = 0; fold < folds; ++fold) {
            if (fold != left_out) equations.add_all(of_fold[fold], 1);
        }
        equations.factorise();
        return equations;
    };
    // This is Hotelling's statistic, whose mean is about the number of controls. A far greater value shows that part of
    // a draw's mean lies in values too rare to have occurred, about which the regression can say nothing.
    if (!(dot(totals, without(folds).solve(totals)) < 3 * static_cast<double>(size) + 40)) return nullptr;

    auto fit = std::make_shared<ControlFit>();
    fit->weights_.assign(batches, std::vector<double>(records.size()));
    for (std::size_t fold = 0; fold < folds; ++fold) {
        NormalEquations others = without(fold);
        for (std::size_t r = fold; r < records.size(); r += folds) {
            const std::vector<double> factors = others.solve(regressors_of(0, records[r], size));
            std::vector<double> weights;
            for (std::size_t j = 0; j < size; ++j) add(weights, columns[j], share_corrected * factors[j]);
            for (std::size_t batch = 0; batch < batches; ++batch) {
                if (fold_of_batch[batch] != fold) fit->weights_[batch][r] = weights[batch];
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
