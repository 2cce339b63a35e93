// Decides which statistics are worth splitting, and how much effort each gets.
#include "experiment/splitting/splitting.hpp"

#include <algorithm>
#include <cmath>

#include "support/words.hpp"

namespace pnsim::experiment::splitting {
namespace {

using statistics::Figure;
using statistics::Figures;

/// The plain runs first get this much effort, or an eighth of the budget, to show what they can see.
constexpr double effort_before_splitting = 1e6;
/// The rest of the budget is left to the plain runs.
constexpr double share_of_budget = 0.8;
// The effort that a method needs for an interval of ±100% says how good it is. Splitting needs about 5e4, and each unit
// of its effort takes several times as long as a plain firing.
constexpr double usual_effort_of_splitting = 5e4;
constexpr double slowness_of_splitting = 8;
/// A statistic is not rare if its target gets fewer copies than this.
constexpr double min_copies_at_top = 8;
constexpr double effort_of_first_measuring = 3e5;

bool uses(const net::Measure& measure, std::uint32_t statistic) {
    return std::ranges::any_of(measure.value.code(), [&](const net::Instruction& step) {
        return step.op == net::Op::statistic && step.index == statistic;
    });
}

double relative_half_width(const Figure& figure, bool is_complement = false) {
    return figure.half_width.value_or(net::infinity) / std::abs(is_complement ? 1 - figure.value : figure.value);
}

/// Whether the reward is 0 nearly everywhere. A mean of something common is imprecise for other reasons.
bool looks_rare(const PlainRuns& plain, const Target& target, const Figure& figure) {
    constexpr double small = 0.01;
    if (target.kind == Target::Kind::firing) {
        const net::TransitionId id = target.transitions.front();
        const auto firings = [&](const auto& record) { return record.accumulators.transitions[id].firings; };
        return sum_over(plain.dataset.records, firings) < small * plain.effort;
    }
    if (target.kind == Target::Kind::time && !plain.snapshots.empty() && net::follows_from_marking(target.state)) {
        const auto earns = [&](const statistics::RunSnapshot& run) {
            return target.state.evaluate(
                       [&](net::Op, std::uint32_t place) { return static_cast<double>(run.tokens[place]); }) != 0;
        };
        return std::ranges::count_if(plain.snapshots, earns) <= 1;
    }
    return std::abs(target.is_complement ? 1 - figure.value : figure.value) < small ||
           relative_half_width(figure, target.is_complement) > 0.5;
}

std::string measures_using(const net::CompiledNet& net, const auto& is_chosen) {
    std::vector<std::string> names;
    for (const net::Measure& measure : net.measures) {
        const auto is_used = [&](const net::Instruction& step) {
            return step.op == net::Op::statistic && is_chosen(step.index);
        };
        if (std::ranges::any_of(measure.value.code(), is_used)) names.push_back(quote(measure.name));
    }
    return names.empty() ? "" : listed(names);
}

}  // namespace

Cost Splitting::total_cost() const {
    Cost total = abandoned_;
    for (const auto& [statistic, estimator] : estimators_) total += estimator.cost();
    return total;
}

double Splitting::allowance(const PlainRuns& plain) const {
    const auto spent = static_cast<double>(total_cost().effort);
    return std::min(share_of_budget * static_cast<double>(experiment_.budget()) - spent,
                    share_of_budget * plain.effort_left - (spent - static_cast<double>(before_.effort)));
}

void Splitting::give_up(std::uint32_t statistic) {
    abandoned_ += estimators_.at(statistic).cost();
    estimators_.erase(statistic);
    estimates_.erase(statistic);
}

Cost Splitting::improve(PlainRuns plain) {
    const simulation::EngineTables& tables = *experiment_.tables;
    const double least = std::min(effort_before_splitting, static_cast<double>(experiment_.budget()) / 8);
    // Under a fixed step even an exponential clock has memory, so no copy could be given a future of its own.
    if (tables.net->measures.empty() || tables.step > 0 || plain.effort < least) return {};
    has_looked_ = true;
    before_ = total_cost();
    plain.dataset.split = {};
    start_where_it_pays(plain);
    while (make_rounds(plain)) {
    }
    const Cost after = total_cost();
    return {after.effort - before_.effort, after.firings - before_.firings};
}

// The statistic's part of a measure's half-width is what goes if the statistic is taken to be exact.
double Splitting::excess_width(const PlainRuns& plain, std::uint32_t statistic) const {
    const simulation::EngineTables& tables = *experiment_.tables;
    statistics::Dataset dataset = plain.dataset;
    dataset.split = estimates_;
    const Figures with_error(tables, dataset);
    const Figure own = with_error.statistic(statistic);
    dataset.split.replace(statistic, statistics::exactly(own.value), estimates_.is_complement(statistic));
    const Figures without_error(tables, dataset);
    double excess = 0;
    for (const net::Measure& measure : tables.net->measures) {
        if (!uses(measure, statistic)) continue;
        const Figure whole = with_error.measure(measure);
        const Figure rest = without_error.measure(measure);
        if (!whole.half_width || !rest.half_width) {
            excess = std::max(excess, relative_half_width(own) / experiment_.options.precision);
            continue;
        }
        const auto target =
            std::ranges::find(experiment_.precision_targets, measure.name, &statistics::PrecisionTarget::measure);
        const double size = target == experiment_.precision_targets.end() ? 0 : target->size;
        const double allowed = experiment_.options.precision * std::max(std::abs(whole.value), size);
        if (*whole.half_width <= allowed) continue;
        if (allowed == 0) return net::infinity;
        // Other rare statistics get a like share of the width. What the plain runs estimate is cheap to narrow.
        const auto rare = static_cast<double>(
            std::ranges::count_if(estimators_, [&](const auto& entry) { return uses(measure, entry.first); }));
        const double of_rest = *rest.half_width / allowed;
        const double left_to_rest = std::min(of_rest * of_rest, 1 - 0.9 / std::max(rare, 1.0));
        const double own_squared = std::pow(*whole.half_width / allowed, 2) - of_rest * of_rest;
        excess = std::max(excess, std::sqrt(std::max(0.0, own_squared) / (1 - left_to_rest)));
    }
    return excess;
}

void Splitting::start_where_it_pays(const PlainRuns& plain) {
    const net::CompiledNet& net = *experiment_.tables->net;
    const Figures figures(*experiment_.tables, plain.dataset);
    const double effort = plain.effort - static_cast<double>(before_.effort);
    for (std::uint32_t statistic = 0; statistic < net.statistics.size(); ++statistic) {
        const auto is_user = [&](const net::Measure& measure) { return uses(measure, statistic); };
        if (tried_.contains(statistic) || std::ranges::none_of(net.measures, is_user)) continue;
        const Figure figure = figures.statistic(statistic);
        if (!figure.has_value() || figure.half_width == 0.0) continue;
        std::optional<Target> target = target_of(net, statistic, figure.value, plain.dataset.is_finite());
        if (!target || !looks_rare(plain, *target, figure)) continue;
        const double plain_effort = effort * std::pow(relative_half_width(figure, target->is_complement), 2);
        if (plain_effort < usual_effort_of_splitting) continue;
        const double needed = effort * std::pow(excess_width(plain, statistic), 2);
        const bool is_quicker = plain_effort > slowness_of_splitting * usual_effort_of_splitting && needed > 4 * effort;
        if (is_quicker || needed > effort + plain.effort_left) start(plain, std::move(*target));
    }
}

void Splitting::start(const PlainRuns& plain, Target target) {
    const simulation::EngineTables& tables = *experiment_.tables;
    const std::uint32_t statistic = target.statistic;
    const bool is_finite = plain.dataset.is_finite();
    if (allowance(plain) < effort_of_first_measuring || experiment_.workers.is_interrupted()) return;
    tried_.insert(statistic);
    experiment_.workers.begin_stage("splitting", 0);

    const auto& records = plain.dataset.records;
    const double runs = sum_over(records, &statistics::ReplicationData::runs);
    UsualCourse usual{.is_finite = is_finite, .ends_on_condition = plain.limits.on_condition};
    for (const statistics::RunSnapshot& run : plain.snapshots) usual.markings.push_back(run.tokens);
    if (is_finite) usual.markings.push_back(tables.net->initial_marking());
    const simulation::Limits& limits = plain.limits;
    if (is_finite &&
        (limits.until < simulation::forever || std::min(limits.firings, limits.count) < simulation::countless)) {
        const double ticks = sum_over(records, &statistics::ReplicationData::end_time);
        usual.rate_of_ending = tables.timebase.per_unit() * runs / std::max(ticks, 1.0);
    }
    std::optional<Importance> importance = Importance::of(tables, target, usual, records);
    if (!importance) return;

    const bool counts_customers = target.kind == Target::Kind::lateness || target.kind == Target::Kind::loss;
    const bool is_per_run =
        target.kind == Target::Kind::end || tables.net->statistics[statistic].kind == net::Statistic::Kind::count;
    const simulation::TableChoices choices{
        .observe = counts_customers, .shortcuts = simulation::Shortcuts::time_64_bit, .for_splitting = true};
    const Levels levels(importance->top());
    Plan plan{.tables = std::make_shared<const simulation::EngineTables>(tables.net, choices),
              .target = std::move(target),
              .importance = std::move(*importance),
              .levels = levels,
              .is_finite = is_finite,
              .limits = limits,
              .warmup = plain.warmup,
              .is_per_tick = !counts_customers && !is_per_run};
    const double effort = plain.effort - static_cast<double>(before_.effort);
    const double length =
        is_finite ? runs : sum_over(plain.snapshots, [](const auto& run) { return simulation::to_double(run.now); });
    const double for_pilot = allowance(plain) / 3;
    SplitEstimator& estimator =
        estimators_.try_emplace(statistic, experiment_, std::move(plan), length / effort).first->second;
    if (!estimator.find_levels(for_pilot)) {
        failed_.insert(statistic);
        give_up(statistic);
    } else if (estimator.plan().levels.copies(estimator.plan().importance.top()) < min_copies_at_top) {
        give_up(statistic);
    }
}

bool Splitting::does_not_pay(const PlainRuns& plain, std::uint32_t statistic) const {
    const Figure figure = Figures(*experiment_.tables, plain.dataset).statistic(statistic);
    const double width = relative_half_width(figure, estimates_.is_complement(statistic));
    if (!(width < 0.5)) return false;
    const double plain_effort = (plain.effort - static_cast<double>(before_.effort)) * width * width;
    const double own_effort =
        estimators_.at(statistic).measuring_effort() * std::pow(relative_half_width(estimates_.figure(statistic)), 2);
    // Where the budget would stop the plain runs, effort counts and not time.
    const bool plain_would_finish = plain_effort < plain.effort_left * std::pow(experiment_.options.precision, 2);
    return own_effort * (plain_would_finish ? slowness_of_splitting : 0.5) > plain_effort;
}

bool Splitting::make_rounds(const PlainRuns& plain) {
    std::vector<std::pair<std::uint32_t, double>> wishes;
    for (const auto& [statistic, estimator] : estimators_) {
        const double excess = estimates_.has(statistic) ? excess_width(plain, statistic) : net::infinity;
        if (excess <= 1) continue;
        // Aim a little beyond what seems needed, since each extra chance to stop early lowers the coverage.
        const double more = std::clamp(1.1 * excess * excess - 1, 0.15, 3.0) * estimator.measuring_effort();
        wishes.emplace_back(statistic, std::max(more, effort_of_first_measuring));
    }
    // A round that is cut short is worthless, so each leaves room to cost far more than was planned.
    const double each = allowance(plain) / static_cast<double>(std::max<std::size_t>(1, wishes.size()));
    const double reserve = (1 - share_of_budget) * plain.effort_left / 2;
    bool has_worked = false;
    for (const auto& [statistic, wish] : wishes) {
        SplitEstimator& estimator = estimators_.at(statistic);
        const double wanted = std::min(wish, each / 2);
        if (wanted < estimator.measuring_effort() / 16 || wanted <= 0 || experiment_.workers.is_interrupted()) continue;
        has_worked = true;
        experiment_.workers.begin_stage("splitting", wanted);
        if (!estimator.measure(wanted, std::min(each + reserve, 8 * wanted + 4e6))) {
            if (experiment_.workers.is_interrupted()) break;
            failed_.insert(statistic);
            give_up(statistic);
        } else if (std::optional<Figure> figure = estimator.estimate()) {
            estimates_.replace(statistic, std::move(*figure), estimator.plan().target.is_complement);
            if (does_not_pay(plain, statistic)) give_up(statistic);
        }
    }
    return has_worked;
}

Notes Splitting::notes() const {
    const net::CompiledNet& net = *experiment_.tables->net;
    Notes notes;
    const std::string split = measures_using(net, [&](std::uint32_t statistic) { return estimates_.has(statistic); });
    if (!split.empty()) {
        notes.push_back("Plain runs seldom see what " + split +
                        " asks about, so that was estimated by splitting: runs that came near it were copied.");
    }
    const std::string failed = measures_using(net, [&](std::uint32_t statistic) {
        return failed_.contains(statistic) || (estimators_.contains(statistic) && !estimates_.has(statistic));
    });
    if (!failed.empty() && !experiment_.workers.is_interrupted()) {
        notes.emplace_back(
            "Plain runs seldom see what " + failed +
                " asks about, and copying those that came near it gave no estimate",
            "It may be impossible, or the net may not come back from it. Otherwise raise `RunOptions::budget`");
    }
    return notes;
}

}  // namespace pnsim::experiment::splitting
