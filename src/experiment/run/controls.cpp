// Weighs the cost of control variates against what they save.
#include "experiment/run/controls.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "statistics/control_choice.hpp"

namespace pnsim::experiment {
namespace {

using statistics::Figures;
using statistics::ReplicationData;

constexpr std::size_t usual_batches = 512;
constexpr std::size_t controls_for_usual_batches = 96;
// Keeping batches and fitting take about as long as a twentieth of these many firings.
constexpr double min_needed = 2e6;
constexpr double needed_per_pair_of_controls = 400;
// Adding up the controls slows a run, and the quickest nets most, so they must cut the variance by more than that.
constexpr double min_gain = 1.5;
constexpr double min_gain_if_dense = 2;
/// The first finite runs have no controls but stay in the sample, so a trial understates what the others will gain.
constexpr double min_gain_if_finite = 1.2;
/// They gain more in longer runs, so they are on trial for this share of the work.
constexpr double share_on_trial = 0.02;
/// Percentiles are kept as narrow as plain averages would leave them at the precision asked for, or at this one.
constexpr double finest_precision_for_percentiles = 0.01;
/// The width of an interval is itself uncertain, so they aim at this much narrower.
constexpr double margin_for_percentiles = 1.2;

/// The least factor by which the controls narrow a percentile of a sojourn, or infinity if there is no percentile.
double least_narrowing(const Figures& plain, const Figures& controlled) {
    const std::vector<statistics::Figure> before = plain.sojourn_percentiles();
    const std::vector<statistics::Figure> after = controlled.sojourn_percentiles();
    double least = net::infinity;
    for (std::size_t i = 0; i < before.size(); ++i) {
        if (!before[i].has_value() || after[i].half_width == 0.0) continue;
        least = std::min(least, before[i].half_width.value_or(0) / after[i].half_width.value_or(net::infinity));
    }
    return least;
}

}  // namespace

bool Controls::start(std::span<const ReplicationData> pilot, bool is_stationary, double needed, bool must_be_complete) {
    // The batches of a large net would take too much memory.
    if (state_.tried || !(needed >= min_needed) || experiment_.reduction_for_size() > 1) return false;
    auto choice = statistics::choose_controls(*experiment_.tables, pilot, is_stationary);
    if (!choice || (must_be_complete && !choice->is_complete) ||
        needed < needed_per_pair_of_controls * std::pow(static_cast<double>(choice->plan.size()), 2))
        return false;
    state_ = {.tried = true,
              .plan = std::make_shared<const simulation::ControlPlan>(std::move(choice->plan)),
              .records = pilot.size(),
              .needed = needed};
    return true;
}

std::size_t Controls::fineness() const {
    return state_.plan ? 1 + state_.plan->size() / controls_for_usual_batches : 1;
}

std::size_t Controls::batches() const { return usual_batches * fineness(); }

void Controls::end_batch(ReplicationData& record) const {
    if (state_.plan) record.add_checkpoint(1 + (batches() - 1) / state_.records);
}

std::shared_ptr<const statistics::ControlFit> Controls::fit(std::span<const ReplicationData> records) {
    if (!state_.plan) return nullptr;
    const double extent = sum_over(records, &ReplicationData::extent);
    if (std::exchange(state_.extent_of_fit, extent) != extent) state_.fit = statistics::ControlFit::of(records);
    return state_.fit;
}

double Controls::imprecision(statistics::Dataset dataset, bool runs_finish, Effort effort) {
    dataset.controls = nullptr;
    const Figures plain(*experiment_.tables, dataset);
    const double without = plain.imprecision(runs_finish, experiment_.precision_targets);
    if (!state_.plan) return without;
    dataset.controls = fit(dataset.records);
    const Figures controlled(*experiment_.tables, std::move(dataset));
    const double with = controlled.imprecision(runs_finish, experiment_.precision_targets);
    const bool is_on_trial = effort.spent < share_on_trial * std::min(state_.needed, effort.spent + effort.left);
    double gain_needed = experiment_.tables->dense.transitions > 0 ? min_gain_if_dense : min_gain;
    if (!state_.plan->is_stationary) gain_needed = min_gain_if_finite;
    if (!is_on_trial && !(without * without > gain_needed * with * with)) {
        state_ = {.tried = true};
        return without;
    }
    const double precision = experiment_.options.precision;
    if (!(effort.left > 0 && without < net::infinity) || with > 2 * precision) return with;
    // Plain averages would have stopped at that precision, or at the end of the budget.
    const double at_plain_stop = std::max({precision, finest_precision_for_percentiles,
                                           without * std::sqrt(effort.spent / (effort.spent + effort.left))});
    const double lag = without / at_plain_stop;
    if (lag <= 1) return with;
    return std::max(with, precision * lag / std::max(1.0, least_narrowing(plain, controlled) / margin_for_percentiles));
}

}  // namespace pnsim::experiment
