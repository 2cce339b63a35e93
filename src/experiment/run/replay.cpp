// Repeats the first run with callbacks, to trace its firings and its customers.

#include <algorithm>
#include <cmath>
#include <utility>

#include "experiment/run/cohorts.hpp"
#include "experiment/run/experiment.hpp"

namespace pnsim::experiment {
namespace {

using simulation::Engine;
using simulation::EngineTables;
using simulation::SeriesId;

/// The time at which a duration began that has just ended.
Ticks time_ago(const Engine& engine, double duration) {
    return engine.state().origin + static_cast<Ticks>(std::round(engine.state().stamp - duration));
}

/// Turns the sojourns that the engine reports into Departures. The engine reports a sojourn under its exit and, if the
/// flow has several entrances, immediately again under the entrance that the customer used.
class DepartureReporter final : public simulation::DurationSink {
public:
    DepartureReporter(const Engine& engine, const std::function<void(const Departure&)>& report)
        : engine_(engine),
          tables_(*engine.state().tables),
          report_(report),
          exits_(tables_.series),
          entrances_(tables_.series) {
        for (const simulation::Gate& gate : tables_.exits) exits_[gate.series] = &gate;
        for (const simulation::Gate& gate : tables_.entrances) entrances_[gate.series] = &gate;
    }

    [[nodiscard]] bool is_prompt() const override { return true; }

    void take(SeriesId series, std::span<const double> durations) override {
        if (entrances_[series] != nullptr && last_) last_->entrance = name_of(entrances_[series]->transition);
        if (exits_[series] == nullptr) return;
        flush();
        if (!began_by(engine_.state(), durations.front(), last_arrival_)) return;
        const net::Flow& flow = tables_.net->flows[exits_[series]->flow];
        const Ticks arrived = time_ago(engine_, durations.front());
        const Ticks left = time_ago(engine_, 0);
        last_ = {.flow = flow.name,
                 .exit = name_of(exits_[series]->transition),
                 .arrived = tables_.timebase.time(arrived),
                 .left = tables_.timebase.time(left),
                 .sojourn = tables_.timebase.time(left - arrived)};
        if (flow.entrances.size() != 1) return;
        const auto starts_marked = [&](net::PlaceId place) { return tables_.net->places[place].initial > 0; };
        if (arrived > 0 || std::ranges::none_of(flow.places, starts_marked)) {
            last_->entrance = name_of(tables_.net->transitions[flow.entrances.front()].origin);
        }
    }

    /// Leaves out the customers who arrive after `time`.
    void close_at(Ticks time) { last_arrival_ = time; }

    void flush() {
        if (const auto departure = std::exchange(last_, std::nullopt)) report_(*departure);
    }

private:
    [[nodiscard]] std::string_view name_of(net::TransitionId transition) const {
        return tables_.net->transitions[transition].name;
    }

    const Engine& engine_;
    const EngineTables& tables_;
    const std::function<void(const Departure&)>& report_;
    std::vector<const simulation::Gate*> exits_;  ///< by series
    std::vector<const simulation::Gate*> entrances_;
    std::optional<Departure> last_;
    Ticks last_arrival_ = simulation::forever;
};

}  // namespace

void follow_first_run(const Experiment& experiment, const Observations& observations) {
    const std::uint64_t firings = observations.firings_of_first_run;
    const RunOptions& options = experiment.options;
    if (options.departure && experiment.tables->exits.empty()) {
        throw Error(SourcePosition::in("`RunOptions::departure`"), "the net has no flow that customers can leave",
                    "Declare a flow: the places whose tokens are customers");
    }
    const auto engine = Engine::create(experiment.tables, {options.seed, 0});
    const simulation::Listener listener = [&](const net::Transition& fired, bool counts, double time) {
        if (counts) options.trace(time, fired.name);
    };
    DepartureReporter reporter(*engine, options.departure);
    experiment.workers.begin_stage("tracing", static_cast<double>(firings));
    experiment.workers.advance(*engine, {.firings = firings, .listener = options.trace ? &listener : nullptr},
                               options.departure ? &reporter : nullptr);
    if (options.departure && observations.effort_of_first_following > 0) {
        reporter.close_at(design_of(experiment).limits.until);
        follow_until_fault(experiment, *engine, {.effort = observations.effort_of_first_following}, reporter);
    }
    reporter.flush();
}

}  // namespace pnsim::experiment
