// What a run hands to its observers. All times are in ticks.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

/// Receives waits and sojourns, a block at a time.
class DurationSink {
public:
    virtual void take(SeriesId series, std::span<const double> durations) = 0;
    /// A prompt sink gets each duration as it ends, by `take_one`. That is slower, but it shows when the duration
    /// began.
    [[nodiscard]] virtual bool is_prompt() const { return false; }
    /// `age` is how long the token has been in its outermost flow.
    virtual void take_one(SeriesId series, double duration, double /*age*/) { take(series, {&duration, 1}); }
    /// Tells a prompt sink of a customer who was lost after some time in the flow, and so has no sojourn.
    virtual void lose(FlowId /*flow*/, double /*age*/) {}
    /// In a large net, these are called in turn shortly before `take`, so that it need not wait for memory.
    virtual void fetch_index(SeriesId /*series*/) const {}
    virtual void fetch_data(SeriesId /*series*/) const {}

protected:
    DurationSink() = default;
    DurationSink(const DurationSink&) = default;
    DurationSink(DurationSink&&) = default;
    DurationSink& operator=(const DurationSink&) = default;
    DurationSink& operator=(DurationSink&&) = default;
    ~DurationSink() = default;
};

/// Sums over some stretches of one or more runs. An area is a quantity's integral over time.
struct Accumulators {
    struct Place {
        double area = 0;
        double added = 0;
        Tokens max = 0;
    };
    struct Transition {
        double firings = 0;
        double busy = 0;     ///< the area of its clocks
        double frozen = 0;   ///< the part of that at speed 0
        double blocked = 0;  ///< the time for which only a full place disabled it
        double lost = 0;     ///< tokens
    };
    struct Flow {
        std::vector<double> time_with;  ///< by number of customers
        double lost = 0;
    };

    Accumulators() = default;
    explicit Accumulators(const EngineTables& tables)
        : places(tables.net->places.size()),
          transitions(tables.transitions),
          flows(tables.net->flows.size()),
          removed(tables.outlets.size()),
          offered(tables.entrances.size()),
          reward_areas(tables.rewards.size()) {}

    void clear() {
        time = lateness = 0;
        std::ranges::fill(places, Place{});
        std::ranges::fill(transitions, Transition{});
        for (Flow& flow : flows) {
            flow.time_with.clear();
            flow.lost = 0;
        }
        for (std::vector<double>* sums : {&removed, &offered, &reward_areas}) std::ranges::fill(*sums, 0);
    }

    double time = 0;
    double lateness = 0;  ///< that a fixed step caused, summed over the firings
    std::vector<Place> places;
    std::vector<Transition> transitions;  ///< by TransitionId
    std::vector<Flow> flows;
    std::vector<double> removed;  ///< by outlet
    std::vector<double> offered;  ///< by entrance
    std::vector<double> reward_areas;
};

}  // namespace pnsim::simulation
