#include "experiment/replay.hpp"

#include <algorithm>
#include <memory>
#include <utility>

namespace pnsim::experiment {
namespace {

using simulation::Engine;
using simulation::Halt;
using simulation::Plan;
using simulation::SeriesId;
using statistics::Record;

/// Intervals times nodes; each has a record for every group of runs.
constexpr std::uint64_t most_cells = 100'000;
constexpr std::uint64_t most_groups = 32;
constexpr std::uint64_t fewest_groups = 8;

std::shared_ptr<const Plan> prompt_plan(const Study& study) {
    return std::make_shared<const Plan>(study.plan->net,
                                        simulation::PlanOptions{.step = study.options.step, .prompt = true});
}

std::uint64_t nodes_of(const Plan& plan) { return plan.transitions + plan.net->places.size(); }

Ticks time_ago(const Engine& engine, double duration) {
    return engine.board().origin + simulation::rounded<Ticks>(engine.board().stamp - duration);
}

/// A prompt run hands over a sojourn under its exit and, if the flow has several entrances, at once again under the
/// one that the customer came by.
class Turnstile final : public simulation::DurationSink {
public:
    Turnstile(const Engine& engine, const std::function<void(const Departure&)>& tell)
        : engine_(engine), plan_(*engine.board().plan), tell_(tell), exits_(plan_.series), entrances_(plan_.series) {
        for (const simulation::Gate& gate : plan_.exits) exits_[gate.series] = &gate;
        for (const simulation::Gate& gate : plan_.entrances) entrances_[gate.series] = &gate;
    }

    void take(SeriesId series, std::span<const double> durations) override {
        if (entrances_[series] != nullptr && last_) last_->entrance = name_of(entrances_[series]->transition);
        if (exits_[series] == nullptr) return;
        flush();
        const net::Flow& flow = plan_.net->flows[exits_[series]->flow];
        const Ticks arrived = time_ago(engine_, durations.front());
        const Ticks left = time_ago(engine_, 0);
        last_ = {.flow = flow.name,
                 .exit = name_of(exits_[series]->transition),
                 .arrived = plan_.timebase.time(arrived),
                 .left = plan_.timebase.time(left),
                 .sojourn = plan_.timebase.time(left - arrived)};
        if (flow.entrances.size() != 1) return;
        const auto starts_marked = [&](net::PlaceId place) { return plan_.net->places[place].initial > 0; };
        if (arrived > 0 || std::ranges::none_of(flow.places, starts_marked)) {
            last_->entrance = name_of(plan_.net->transitions[flow.entrances.front()].origin);
        }
    }

    void flush() {
        if (const auto departure = std::exchange(last_, std::nullopt)) tell_(*departure);
    }

private:
    [[nodiscard]] std::string_view name_of(net::TransitionId transition) const {
        return plan_.net->transitions[transition].name;
    }

    const Engine& engine_;
    const Plan& plan_;
    const std::function<void(const Departure&)>& tell_;
    std::vector<const simulation::Gate*> exits_;  ///< by series
    std::vector<const simulation::Gate*> entrances_;
    std::optional<Departure> last_;
};

/// Files each duration under the interval in which it began. An interval includes its end, as a run does.
class Sorter final : public simulation::DurationSink {
public:
    Sorter(const Engine& engine, const std::vector<Ticks>& edges, std::vector<std::vector<Record>>& records,
           std::size_t group)
        : engine_(engine), edges_(edges), records_(records), group_(group) {}

    void take(SeriesId series, std::span<const double> durations) override {
        const Ticks began = time_ago(engine_, durations.front());
        if (began <= edges_.front() && edges_.front() > 0) return;
        // Most durations are shorter than an interval.
        if (began <= edges_[last_] || began > edges_[last_ + 1]) {
            last_ =
                static_cast<std::size_t>(std::lower_bound(edges_.begin() + 1, edges_.end(), began) - edges_.begin()) -
                1;
        }
        records_[last_][group_].take(series, durations);
    }

private:
    const Engine& engine_;
    const std::vector<Ticks>& edges_;
    std::vector<std::vector<Record>>& records_;  ///< by interval and group
    std::size_t group_;
    std::size_t last_ = 0;
};

IntervalResults figures_of(const Plan& plan, statistics::Evidence evidence, double from, double to) {
    Results whole;
    statistics::Figures(plan, std::move(evidence)).report(whole);
    // Little's law does not hold for a stretch that tokens cross into and out of.
    for (PlaceResults& place : whole.places) {
        if (!place.wait || place.wait->spread) continue;
        place.wait->mean = {};
        for (WayOutResults& way : place.ways_out) way.wait = {};
    }
    return {from, to, std::move(static_cast<Breakdown&>(whole))};
}

}  // namespace

void follow_first_run(const Study& study, std::uint64_t firings) {
    const RunOptions& options = study.options;
    if (options.departure && study.plan->exits.empty()) {
        throw Error(SourcePosition::in("--customers"), "the net has no flow that customers can leave",
                    "Declare a flow: the places whose tokens are customers");
    }
    const auto engine = Engine::create(options.departure ? prompt_plan(study) : study.plan, {options.seed, 0});
    const std::function<void(net::TransitionId)> listener = [&](net::TransitionId fired) {
        options.trace(study.plan->timebase.time(engine->now()), study.plan->net->transitions[fired].name);
    };
    Turnstile turnstile(*engine, options.departure);
    study.crew.begin_stage("tracing", static_cast<double>(firings));
    study.crew.advance(*engine, {.firings = firings, .listener = options.trace ? &listener : nullptr},
                       options.departure ? &turnstile : nullptr);
    turnstile.flush();
}

std::vector<Ticks> interval_edges(const Study& study, const Course& course) {
    const Ticks length = study.plan->timebase.ticks(study.options.every.value_or(0));
    const std::uint64_t most = std::max<std::uint64_t>(2, most_cells / (nodes_of(*study.plan) + 1));
    if (length <= 0 || (course.limits.until - course.warmup - 1) / length >= most) {
        throw Error(SourcePosition::in("--every"),
                    "it makes more than " + std::to_string(most) + " intervals, the most for a net of this size",
                    "Give a longer interval, or a shorter run");
    }
    std::vector<Ticks> edges{course.warmup};
    do {
        edges.push_back(std::min(course.limits.until, edges.back() + length));
    } while (edges.back() < course.limits.until);
    return edges;
}

std::vector<IntervalResults> by_interval(const Study& study, const Course& course, const std::vector<Ticks>& edges,
                                         const Findings& findings) {
    const auto plan = prompt_plan(study);
    const std::size_t intervals = edges.size() - 1;
    const std::uint64_t groups =
        std::min(findings.runs, std::clamp(most_cells / (intervals * nodes_of(*plan) + 1), fewest_groups, most_groups));
    std::vector<std::vector<Record>> records(intervals, std::vector<Record>(groups, Record(*plan, intervals)));
    study.crew.begin_stage("dividing into intervals", static_cast<double>(findings.firings));
    study.crew.for_each(groups, [&](std::size_t group) {
        const auto engine = Engine::create(plan, {study.options.seed, group});
        Sorter sorter(*engine, edges, records, group);
        for (std::uint64_t run = group; run < findings.runs && !study.crew.is_interrupted(); run += groups) {
            engine->restart({study.options.seed, run});
            simulation::Limits limits = course.limits;
            for (std::size_t edge = edges.front() > 0 ? 0 : 1; edge < edges.size(); ++edge) {
                limits.until = edges[edge];
                const Halt halt = study.crew.advance(*engine, limits, &sorter);
                if (edge == 0) {
                    simulation::Readings dropped(*plan);
                    engine->harvest(dropped, nullptr);
                } else {
                    records[edge - 1][group].harvest(*engine);
                    records[edge - 1][group].end_run(*engine);
                }
                if (halt != Halt::until && halt != Halt::dead) break;
            }
        }
    });
    std::vector<IntervalResults> found;
    for (std::size_t i = 0; i < intervals && !study.crew.is_interrupted(); ++i) {
        if (std::ranges::all_of(records[i], [](const Record& record) { return record.runs == 0; })) break;
        statistics::Evidence evidence = findings.evidence;
        evidence.records = records[i];
        found.push_back(
            figures_of(*plan, std::move(evidence), plan->timebase.time(edges[i]), plan->timebase.time(edges[i + 1])));
    }
    return found;
}

}  // namespace pnsim::experiment
