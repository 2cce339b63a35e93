#include "experiment/replay.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "experiment/cohorts.hpp"

namespace pnsim::experiment {
namespace {

using simulation::Engine;
using simulation::Plan;
using simulation::SeriesId;

/// When a duration began that has just ended.
Ticks time_ago(const Engine& engine, double duration) {
    return engine.board().origin + static_cast<Ticks>(std::round(engine.board().stamp - duration));
}

/// A run hands over a sojourn under its exit and, if the flow has several entrances, at once again under the
/// one that the customer came by.
class Turnstile final : public simulation::DurationSink {
public:
    Turnstile(const Engine& engine, const std::function<void(const Departure&)>& tell)
        : engine_(engine), plan_(*engine.board().plan), tell_(tell), exits_(plan_.series), entrances_(plan_.series) {
        for (const simulation::Gate& gate : plan_.exits) exits_[gate.series] = &gate;
        for (const simulation::Gate& gate : plan_.entrances) entrances_[gate.series] = &gate;
    }

    [[nodiscard]] bool is_prompt() const override { return true; }

    void take(SeriesId series, std::span<const double> durations) override {
        if (entrances_[series] != nullptr && last_) last_->entrance = name_of(entrances_[series]->transition);
        if (exits_[series] == nullptr) return;
        flush();
        if (!began_by(engine_.board(), durations.front(), last_arrival_)) return;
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

    /// Those who arrive later are left out.
    void close_at(Ticks time) { last_arrival_ = time; }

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
    Ticks last_arrival_ = simulation::forever;
};

}  // namespace

void follow_first_run(const Study& study, const Findings& findings) {
    const std::uint64_t firings = findings.firings_of_first_run;
    const RunOptions& options = study.options;
    if (options.departure && study.plan->exits.empty()) {
        throw Error(SourcePosition::in("--customers"), "the net has no flow that customers can leave",
                    "Declare a flow: the places whose tokens are customers");
    }
    const auto engine = Engine::create(study.plan, {options.seed, 0});
    const simulation::Listener listener = [&](const net::Transition& fired, bool counts, double time) {
        if (counts) options.trace(time, fired.name);
    };
    Turnstile turnstile(*engine, options.departure);
    study.crew.begin_stage("tracing", static_cast<double>(firings));
    study.crew.advance(*engine, {.firings = firings, .listener = options.trace ? &listener : nullptr},
                       options.departure ? &turnstile : nullptr);
    if (options.departure && findings.effort_of_first_following > 0) {
        turnstile.close_at(course_of(study).limits.until);
        follow_until_fault(study, *engine, {.effort = findings.effort_of_first_following}, turnstile);
    }
    turnstile.flush();
}

}  // namespace pnsim::experiment
