// Chooses a page's words for figures, units and moments.
#include "report/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pnsim/model/expression.hpp"

namespace pnsim::report {
namespace {

constexpr double seconds_in_a_day = 86'400;

}  // namespace

std::string clock_text(double seconds, bool with_day) {
    // Rounding to a millisecond undoes the error of converting the time to the model's unit and back.
    const double exact = std::round(seconds * 1000) / 1000;
    const double days = with_day ? std::floor(exact / seconds_in_a_day) : 0;
    const double minutes = std::floor((exact - days * seconds_in_a_day) / 60);
    const double rest = std::fmod(exact, 60);
    return (with_day ? fmt::format("day {:.0f}, ", days + 1) : "") +
           fmt::format("{:02.0f}:{:02.0f}", std::floor(minutes / 60), std::fmod(minutes, 60)) +
           (rest == 0 ? "" : fmt::format(":{}{:.5g}", rest < 10 ? "0" : "", rest));
}

Labels::Labels(const Captions& captions, std::string time_unit)
    : captions_(&captions), time_unit_(std::move(time_unit)) {
    if (captions.has_clock_times) clock_seconds_ = seconds_in(time_unit_).value_or(0);
}

Labels::Labels(const Results& results, const Illustrations& shown) : Labels(shown.captions, results.time_unit) {
    has_several_days_ =
        !results.intervals.empty() && results.intervals.back().to * clock_seconds_ > seconds_in_a_day + 1e-3;
    for (const GoalResults& one : shown.goals) goals_.push_back({one.goal, one.measure, one.bound, one.is_lower_bound});
}

Labels::Labels(const SweepResults& sweep, const Illustrations& shown)
    : Labels(shown.captions, sweep.first_valid() == nullptr ? "" : sweep.first_valid()->time_unit) {
    objective_ = sweep.objective;
    for (const Focus& one : sweep.focus) {
        if (!one.goal.empty()) goals_.push_back({one.goal, one.measure, one.bound, one.is_lower_bound});
    }
}

std::vector<double> Labels::bounds_on(const std::string& measure) const {
    std::vector<double> bounds;
    for (const Goal& goal : goals_) {
        if (goal.measure == measure && goal.bound) bounds.push_back(*goal.bound);
    }
    return bounds;
}

std::string Labels::unit(Quantity quantity) const {
    switch (quantity) {
        case Quantity::share: return "share";
        case Quantity::time: return time_unit_.empty() ? "time units" : time_unit_;
        case Quantity::rate: return "per " + (time_unit_.empty() ? "time unit" : time_unit_);
        case Quantity::unknown: break;
    }
    return {};
}

std::string Labels::with_unit(const std::string& words, Quantity quantity) const {
    return quantity == Quantity::unknown ? words : words + " (" + unit(quantity) + ")";
}

Labels::Figure Labels::measure(const std::string& name) const {
    Figure found{name};
    if (const auto known = captions_->measures.find(name); known != captions_->measures.end())
        found = {name, known->second.quantity, known->second.better};
    for (const Goal& goal : goals_) {
        if (goal.measure == name) found.better = goal.is_lower_bound ? Better::higher : Better::lower;
    }
    if (objective_ && objective_->measure == name) found.better = objective_->maximize ? Better::higher : Better::lower;
    return found;
}

std::string Labels::definition(const std::string& name) const {
    const auto known = captions_->measures.find(name);
    if (known == captions_->measures.end()) return {};
    const Captions::Measure& measure = known->second;
    if (measure.definition == name) return measure.meaning.empty() ? "" : name + ": " + measure.meaning;
    return name + " = " + measure.definition + (measure.meaning.empty() ? "" : ". " + measure.meaning);
}

Labels::Figure Labels::figure(const Series::Column& column) const {
    const std::size_t suffix = KeyFigure{column.kind}.heading().size();
    const std::string owner = column.heading.substr(0, column.heading.size() - suffix);
    switch (column.kind) {
        case FigureKind::measure: break;
        case FigureKind::arrival_rate: return {owner + ": arrivals", Quantity::rate};
        case FigureKind::loss: return {owner + ": lost", Quantity::share, Better::lower};
        case FigureKind::population: return {owner + ": number inside"};
        case FigureKind::sojourn: return {owner + ": time inside", Quantity::time, Better::lower};
        case FigureKind::tokens:
            return {owner + (captions_->places_of_batches.contains(owner) ? ": mean batches" : ": mean tokens")};
        case FigureKind::wait: return {owner + ": mean stay", Quantity::time};
        case FigureKind::throughput:
            return {owner + ": " + (batches_of(owner).empty() ? "firings" : batches_of(owner)), Quantity::rate};
        case FigureKind::busy: return {owner + ": busy servers"};
    }
    return measure(column.heading);
}

Labels::Figure Labels::factor(const std::string& name) const {
    if (const auto known = captions_->parameters.find(name); known != captions_->parameters.end())
        return {name, known->second};
    return {name, name.ends_with(".delay") ? Quantity::time : Quantity::unknown};
}

std::map<std::string, Labels::Figure> Labels::figures_in(const Series& series) const {
    std::map<std::string, Figure> figures;
    for (const Series::Column& column : series.figures(true)) {
        const Figure own = figure(column);
        figures.emplace(column.heading, own);
        figures.emplace("Δ " + column.heading, Figure{"Δ " + own.name, own.quantity, own.better});
    }
    return figures;
}

std::string Labels::batches_of(const std::string& transition) const {
    const auto size = captions_->batch_sizes.find(transition);
    if (size == captions_->batch_sizes.end()) return {};
    return size->second == 0 ? "batches" : "batches of " + std::to_string(size->second);
}

std::string Labels::time_title() const {
    return clock_seconds_ > 0 ? "time (hh:mm)" : with_unit("time", Quantity::time);
}

std::string Labels::span(const IntervalResults& interval) const {
    if (clock_seconds_ == 0) return fmt::format("{:.9g}–{:.9g}", interval.from, interval.to);
    const double from = interval.from * clock_seconds_;
    const double to = interval.to * clock_seconds_;
    const double midnight = has_several_days_ ? std::floor(from / seconds_in_a_day + 1e-9) * seconds_in_a_day : 0;
    const bool ends_that_day = to - midnight <= seconds_in_a_day + 1e-3;
    return clock_text(from, has_several_days_) + "–" +
           (ends_that_day ? clock_text(to - midnight, false) : clock_text(to, true));
}

std::string Labels::span_with_unit(const IntervalResults& interval) const {
    return span(interval) + (clock_seconds_ > 0 || time_unit_.empty() ? "" : " " + time_unit_);
}

void relabel(Grid& grid, const std::map<std::string, Labels::Figure>& figures, const Labels& labels) {
    for (std::size_t c = 0; c < grid.headings().size(); ++c) {
        const auto known = figures.find(grid.headings()[c]);
        if (known != figures.end()) grid.set_heading(c, labels.with_unit(known->second));
    }
}

}  // namespace pnsim::report
