// The raw statistics that a run hands out: durations one by one, and sums for everything else. All times are in ticks.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

/// Receives the waits and sojourns of a run, a block at a time.
class DurationSink {
public:
    virtual void take(SeriesId series, std::span<const double> durations) = 0;
    /// A prompt sink gets each duration as it ends, through `take_one`. That is slower, but the sink can then tell when
    /// the duration began.
    [[nodiscard]] virtual bool is_prompt() const { return false; }
    /// `age` is how long the token has been in its outermost flow.
    virtual void take_one(SeriesId series, double duration, double /*age*/) { take(series, {&duration, 1}); }
    /// Tells a prompt sink of a customer who was lost after some time in the flow, and so has no sojourn.
    virtual void lose(FlowId /*flow*/, double /*age*/) {}
    /// Tells a prompt sink that a token with a record gets a new clock, after it has waited that long in its place.
    /// The class counts from 0, and is `none` in a net without classes.
    virtual void begin_service(PlaceId /*place*/, double /*wait*/, double /*age*/, std::uint32_t /*of_class*/) {}
    /// In a large net, Lookahead calls these two in turn shortly before `take`, so that the sink can prefetch its data.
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

/// Sums over some periods of one or more runs. An area is the integral of a quantity over time.
struct Accumulators {
    struct Place {
        double area = 0;
        double added = 0;
        Tokens max = 0;
    };
    struct Transition {
        double firings = 0;
        double busy = 0;     ///< The area of its number of clocks.
        double frozen = 0;   ///< The part of `busy` that passed at speed 0.
        double blocked = 0;  ///< The time for which only a full place disabled it.
        double lost = 0;     ///< The tokens that it lost to full places.
    };
    struct Flow {
        std::vector<double> time_with;  ///< The time spent with each number of customers.
        double lost = 0;
    };

    /// What MarkingSampler saw.
    struct Markings {
        std::vector<std::vector<double>>
            time_with;  ///< By place, and by its tokens. It is empty before the first look.
        double looks = 0;
    };

    Accumulators() = default;
    explicit Accumulators(const EngineTables& tables)
        : places(tables.net->places.size()),
          transitions(tables.transitions),
          flows(tables.net->flows.size()),
          removed(tables.outlets.size()),
          offered(tables.entrances.size()),
          reward_areas(tables.rewards.size()),
          tallies(tables.tallies) {}

    void clear() {
        time = lateness = markings.looks = 0;
        markings.time_with.clear();
        controls.clear();
        std::ranges::fill(places, Place{});
        std::ranges::fill(transitions, Transition{});
        for (Flow& flow : flows) {
            flow.time_with.clear();
            flow.lost = 0;
        }
        for (std::vector<double>* sums : {&removed, &offered, &reward_areas, &tallies}) std::ranges::fill(*sums, 0);
    }

    double time = 0;
    double lateness = 0;  ///< The delay that a fixed step caused, summed over the firings.
    std::vector<Place> places;
    std::vector<Transition> transitions;  ///< Indexed by TransitionId.
    std::vector<Flow> flows;
    std::vector<double> removed;  ///< For each outlet, the tokens that left by it.
    std::vector<double> offered;  ///< For each entrance, the customers who came to it.
    std::vector<double> reward_areas;
    Markings markings;
    std::vector<double> tallies;   ///< The counts, sums and areas that CustomerTables describes.
    std::vector<double> controls;  ///< Those of a ControlPlan. It is empty without one.
};

}  // namespace pnsim::simulation
