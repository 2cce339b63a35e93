// Sizes the rounds of splitting, and forms the interval from how the main runs differ.
#include "experiment/splitting/split_estimator.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "experiment/splitting/rounds.hpp"
#include "statistics/student.hpp"

namespace pnsim::experiment::splitting {
namespace {

constexpr std::size_t main_runs = 32;
constexpr double effort_of_first_round = 3e4;
/// The pilot gives up when a round of this effort has found no further level.
constexpr double effort_of_longest_round = 2e7;
/// A round of the pilot is dropped when it has cost this many times what was planned.
constexpr double max_overrun_of_pilot = 6;

}  // namespace

SplitEstimator::SplitEstimator(const Experiment& experiment, Plan plan, double ticks_per_effort)
    : experiment_(experiment),
      plan_(std::make_unique<Plan>(std::move(plan))),
      runs_(main_runs),
      tallies_(main_runs),
      length_per_effort_(ticks_per_effort),
      rewards_(main_runs),
      exposures_(main_runs) {}

bool SplitEstimator::make_round(double wanted, double allowance) {
    const double planned = std::clamp(length_per_effort_ * wanted / main_runs, 1.0, 0x1p80);
    const auto whole = simulation::rounded<Ticks>(planned);
    const Ticks length = plan_->is_finite ? whole : experiment_.staggered(whole, 0);
    const std::uint64_t seed =
        experiment_.options.seed ^ simulation::stream_name("splitting", 0) * (1 + plan_->target.statistic);
    const bool is_finished =
        finish_round(experiment_.workers, tallies_, allowance, [&](std::size_t run, std::uint64_t most, bool begins) {
            if (!runs_[run]) runs_[run] = std::make_unique<Restart>(*plan_, seed, run);
            if (begins) runs_[run]->begin_round(length);
            runs_[run]->work(most, experiment_.workers);
            return runs_[run]->tally();
        });
    const auto effort = static_cast<double>(sum_over(tallies_, &Tally::effort));
    cost_.effort += sum_over(tallies_, &Tally::effort);
    cost_.firings += sum_over(tallies_, &Tally::firings);
    if (std::ranges::any_of(tallies_, &Tally::has_failed)) return false;
    // The first round of the steady state is only the warm-up.
    if (!plan_->is_finite && !std::exchange(is_warm_, true)) return is_finished;

    constexpr double most_growth = 8;
    const double found = simulation::to_double(length) * main_runs / std::max(effort, 1.0);
    length_per_effort_ = is_finished ? std::min(found, most_growth * length_per_effort_) : found / 4;
    std::vector<Crossings> crossings(plan_->importance.top() + 1);
    for (const Tally& tally : tallies_) {
        for (std::size_t level = 0; level < tally.crossings.size(); ++level)
            crossings[level].add(tally.crossings[level]);
    }
    const auto of_main_runs = static_cast<double>(sum_over(tallies_, &Tally::effort_of_main_run));
    plan_->levels.learn(crossings, of_main_runs / (effort + 1));
    return is_finished;
}

bool SplitEstimator::find_levels(double allowance) {
    if (!plan_->is_finite && !make_round(0, allowance)) return false;
    const double most = static_cast<double>(cost_.effort) + allowance;
    // Two rounds at the top show what a round costs, and correct the levels that were found last.
    int rounds_at_top = 0;
    for (double wanted = effort_of_first_round; rounds_at_top < 2;) {
        const double left = most - static_cast<double>(cost_.effort);
        if (left < wanted || wanted > effort_of_longest_round || experiment_.workers.is_interrupted()) return false;
        const Level frontier = plan_->levels.frontier();
        const bool was_at_top = plan_->levels.is_complete();
        const bool is_finished = make_round(wanted, std::min(left, max_overrun_of_pilot * wanted));
        if (std::ranges::any_of(tallies_, &Tally::has_failed)) return false;
        if (was_at_top && is_finished) ++rounds_at_top;
        if (plan_->levels.frontier() == frontier && !plan_->levels.is_growing()) wanted *= 2;
    }
    return true;
}

bool SplitEstimator::measure(double wanted, double allowance) {
    if (!make_round(wanted, allowance)) {
        // A round that the user cut short was not dropped for what happened in it, so the earlier ones stand.
        if (!experiment_.workers.is_interrupted()) std::ranges::fill(rewards_, 0);
        return false;
    }
    for (std::size_t run = 0; run < main_runs; ++run) {
        rewards_[run] += tallies_[run].reward;
        exposures_[run] += tallies_[run].exposure;
    }
    measuring_effort_ += static_cast<double>(sum_over(tallies_, &Tally::effort));
    return true;
}

// The main runs' sums are skewed, and a low estimate then comes with a low variance. The first term of the Edgeworth
// expansion of Student's t says by how much the upper limit must move for that.
std::optional<statistics::Figure> SplitEstimator::estimate() const {
    const auto earning = static_cast<std::size_t>(std::ranges::count_if(rewards_, [](double sum) { return sum != 0; }));
    const double exposure = statistics::sum(exposures_);
    const double value = statistics::sum(rewards_) / exposure;
    if (4 * earning < 3 * main_runs || !std::isnormal(value)) return std::nullopt;
    constexpr auto count = static_cast<double>(main_runs);
    // As in Estimator, t has half its degrees of freedom because the runs stop when the interval looks narrow.
    const double t = statistics::student_t(1 - experiment_.options.confidence, main_runs / 2);
    // The residuals are relative, because the square of a very small probability would round to 0.
    statistics::Figure relative{{.value = 1}};
    double cubes = 0;
    for (std::size_t run = 0; run < main_runs; ++run) {
        const double residual = (rewards_[run] / value - exposures_[run]) / exposure;
        relative.influence.push_back(t * std::sqrt(count / (count - 1)) * residual);
        cubes += std::pow(relative.influence.back(), 3);
    }
    const double squares = statistics::dot(relative.influence, relative.influence);
    relative.half_width = std::sqrt(squares);
    if (squares > 0) relative.add_slack(std::max(0.0, cubes) / squares * (2 * t * t + 1) / (6 * t));
    const bool is_rate = plan_->is_per_tick && plan_->target.kind != Target::Kind::time;
    return relative.times(value * (is_rate ? plan_->tables->timebase.per_unit() : 1));
}

}  // namespace pnsim::experiment::splitting
