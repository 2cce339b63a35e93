#include "experiment/sweep/selection.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "experiment/sweep/differences.hpp"
#include "experiment/sweep/evaluator.hpp"
#include "results/key_figures.hpp"
#include "support/words.hpp"

namespace pnsim::experiment {
namespace {

constexpr double coarsest_precision = 0.1;
/// Two points are left as tied once their difference is known to this share of the precision that was asked for.
constexpr double indifference = 0.25;
/// A queue at full load never settles, and so never gets an interval. Such a point is given up before it uses the whole
/// budget if it is worse than the leader by this many times the leader's value, or is this many times a bound.
constexpr double hopeless_shortfall = 10;

bool is_infeasible(const SweepPoint& point) {
    return point.results.outcome == Outcome::unstable || point.goal == GoalVerdict::missed;
}

bool has_an_interval(const SweepPoint& point, const std::string& measure) {
    const Estimate& value = point.results.measure(measure);
    return !point.results.partial && value.has_value() && value.half_width;
}

bool has_intervals_for_its_goals(const SweepPoint& point, const std::vector<Focus>& focus) {
    return std::ranges::all_of(
        focus, [&](const Focus& one) { return one.goal.empty() || has_an_interval(point, one.measure); });
}

std::vector<std::string> labels_of(const SweepResults& found, const std::function<bool(const SweepPoint&)>& holds) {
    std::vector<std::string> labels;
    for (const SweepPoint& point : found.points) {
        if (holds(point)) labels.push_back("(" + printable(found.label(point)) + ")");
    }
    return labels;
}

/// A better point may lie beyond the end of a range. No count goes below 0 or 1, so those ends are not named.
void note_ends_of_ranges(SweepResults& found) {
    const SweepPoint& best = found.points[*found.chosen];
    for (std::size_t f = 0; f < found.factors.size(); ++f) {
        std::set<double> values;
        for (const SweepPoint& point : found.points) {
            if (const auto number = as_number(point.values[f])) values.insert(*number);
        }
        const std::optional<double> own = as_number(best.values[f]);
        if (values.size() < 3 || own == 0.0 || own == 1.0 || (own != *values.begin() && own != *values.rbegin()))
            continue;
        found.notes.push_back("The best point has the " + std::string(own == *values.begin() ? "least " : "greatest ") +
                              quote(found.factors[f]) + " that was tried, so a better one may lie beyond.");
    }
}

}  // namespace

std::optional<Objective> objective_of(const SweepOptions& options) {
    const bool maximize = !options.maximize.empty();
    if (options.minimize.empty() && !maximize) {
        if (options.subject_to.empty()) return std::nullopt;
        throw Error(SourcePosition::in("`SweepOptions::subject_to`"), "there is nothing to minimise or maximise",
                    "Add `SweepOptions::minimize` or `SweepOptions::maximize`, or use `SweepOptions::goals`");
    }
    if (maximize && !options.minimize.empty()) {
        throw Error({}, "`SweepOptions::minimize` and `SweepOptions::maximize` each choose the best point",
                    "Give one, and bound the other measure with `SweepOptions::subject_to`");
    }
    if (!options.goals.empty()) {
        throw Error(SourcePosition::in("`SweepOptions::goals`"),
                    "it stops at the first point that will do, and not at the best",
                    "Give the goal with `SweepOptions::subject_to`");
    }
    return Objective{std::string(trimmed(maximize ? options.maximize : options.minimize)), maximize};
}

Selection::Selection(const SweepResults& frame, const RunOptions& run, bool exact)
    : objective_(*frame.objective),
      focus_(frame.focus),
      precision_(run.precision),
      has_one_stage_(exact || run.replications) {
    if (has_one_stage_ || !(precision_ > 0)) return;
    while (precision_ * std::pow(3.0, 1 - first_stage_) <= coarsest_precision) --first_stage_;
}

bool Selection::is_known(const SweepPoint& point) const {
    return !point.is_invalid() && has_an_interval(point, objective_.measure);
}

Estimate Selection::shortfall(const SweepPoint& point, const SweepPoint& leader) const {
    Estimate difference = paired_difference(figure_id(FigureKind::measure, objective_.measure), point.results,
                                            value_at(point), leader.results, value_at(leader));
    if (objective_.maximize) difference.value = -difference.value;
    return difference;
}

bool Selection::is_hopeless(const SweepPoint& point, const SweepPoint* leader) const {
    if (leader != nullptr) {
        const double size = std::abs(value_at(*leader).value);
        if (size > 0 && shortfall(point, *leader).value > hopeless_shortfall * size) return true;
    }
    return std::ranges::any_of(focus_, [&](const Focus& one) {
        return one.bound > 0 && !one.is_lower_bound &&
               point.results.measure(one.measure).value > hopeless_shortfall * *one.bound;
    });
}

int Selection::stage_of(const SweepPoint& point) const {
    if (has_one_stage_ || !(point.results.precision > 0)) return 0;
    return static_cast<int>(std::lround(std::log(precision_ / point.results.precision) / std::log(3.0)));
}

std::optional<int> Selection::stage_after(const SweepPoint& point) const {
    const int stage = stage_of(point);
    const Results& results = point.results;
    const bool is_at_its_limit = has_one_stage_ || stage >= max_refinements || results.exact || results.partial ||
                                 results.outcome == Outcome::imprecise;
    return stage >= 0 && is_at_its_limit ? std::nullopt : std::optional(stage + 1);
}

std::optional<std::size_t> Selection::leader_of(std::span<const std::optional<SweepPoint>> points) const {
    std::optional<std::size_t> leader;
    double best = 0;
    for (std::size_t p = 0; p < points.size(); ++p) {
        const std::optional<SweepPoint>& point = points[p];
        if (!point || !is_known(*point) || is_infeasible(*point) || point->goal == GoalVerdict::undecided) continue;
        const double value = value_at(*point).value * (objective_.maximize ? -1 : 1);
        // Of two that differ only by rounding, the first stays.
        if (leader && value >= best - 1e-12 * std::abs(best)) continue;
        leader = p;
        best = value;
    }
    return leader;
}

Selection::Verdict Selection::judge_rival(const SweepPoint& point, const SweepPoint* leader,
                                          bool& leader_goes_on) const {
    if (point.is_invalid()) return {Standing::unknown};
    if (is_infeasible(point)) return {Standing::infeasible};
    const int stage = stage_of(point);
    const bool is_compared = leader != nullptr && is_known(point);
    const Estimate behind = is_compared ? shortfall(point, *leader) : Estimate{};
    const double size = is_compared ? std::abs(value_at(*leader).value) : 0;
    const double margin = margin_in_half_widths * behind.half_width.value_or(0) + 1e-12 * size;
    if (behind.value > margin) return {Standing::worse};
    if (!is_known(point) || !has_intervals_for_its_goals(point, focus_)) {
        const bool is_given_up = stage >= 0 || (stage == -1 && is_hopeless(point, leader));
        return {Standing::unknown, is_given_up ? std::nullopt : stage_after(point)};
    }
    if (!is_compared) return {Standing::unknown, stage_after(point)};
    const bool is_open =
        behind.value != 0 && behind.value >= -margin && *behind.half_width > indifference * precision_ * size;
    // Of two that are close, the one that is known less precisely catches up first.
    leader_goes_on = leader_goes_on || (is_open && stage_of(*leader) <= stage);
    const bool goes_on = stage < 0 || point.goal == GoalVerdict::undecided || (is_open && stage <= stage_of(*leader));
    return {Standing::tied, goes_on ? stage_after(point) : std::nullopt};
}

std::vector<Selection::Verdict> Selection::judge(std::span<const std::optional<SweepPoint>> points) const {
    const std::optional<std::size_t> leader = leader_of(points);
    const SweepPoint* const leading = leader ? &*points[*leader] : nullptr;
    bool leader_goes_on = leading != nullptr && stage_of(*leading) < 0;
    std::vector<Verdict> verdicts(points.size(), {Standing::unknown, first_stage_});
    for (std::size_t p = 0; p < points.size(); ++p) {
        if (points[p] && p != leader) verdicts[p] = judge_rival(*points[p], leading, leader_goes_on);
    }
    if (leader) verdicts[*leader] = {Standing::best, leader_goes_on ? stage_after(*leading) : std::nullopt};
    // A stage that was interrupted is finished first, so that its decisions are the same as without the interruption.
    if (std::ranges::count(points, false, &std::optional<SweepPoint>::has_value) > 0) {
        for (std::size_t p = 0; p < points.size(); ++p) {
            if (points[p]) verdicts[p].next_stage.reset();
        }
    }
    return verdicts;
}

void note_choice(SweepResults& found) {
    if (found.unfinished) return;
    const std::string& measure = found.objective->measure;
    const std::vector<std::string> unknown = labels_of(found, [&](const SweepPoint& point) {
        return point.standing == Standing::unknown && !point.is_invalid() &&
               !(has_an_interval(point, measure) && has_intervals_for_its_goals(point, found.focus));
    });
    if (!unknown.empty()) {
        found.notes.push_back("The runs at " + listed(unknown) +
                              " give no interval for the objective or a goal, as those of a queue that never settles "
                              "do. Such a point cannot be chosen.");
    }
    if (found.chosen && found.row_factors == 0) note_ends_of_ranges(found);
}

}  // namespace pnsim::experiment
