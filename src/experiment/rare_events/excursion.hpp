// One trial of a rare event: a copy of a run is made to meet the event, and is then left alone until it is back in
// its usual markings.
#pragma once

#include <cstdint>
#include <vector>

#include "experiment/rare_events/rare_events.hpp"

namespace pnsim::experiment {

/// What happened in one copy of a run, from the forced event until the copy was back.
struct Excursion {
    explicit Excursion(const simulation::EngineTables& tables) : record(tables) {}

    bool happened = false;  ///< the event could be forced
    bool returned = false;
    bool died = false;  ///< the copy reached a dead marking, or a fault of the model
    std::uint64_t effort = 0;
    std::uint64_t firings = 0;
    /// The ticks that the copy spent away from the usual markings, weighted by its relative distance from them.
    double size = 0;
    double ticks_away = 0;
    /// For a rare firing, this is a sample of the ticks between two of them. For a first choice it is 1 / probability.
    double time_between = 0;
    statistics::ReplicationData record;
    /// For a first choice, this is the change in each place's mean tokens between the two halves of the record.
    std::vector<double> trend;

    /// A rise or a fall has one step for each token between the usual level and the target.
    struct Step {
        double natural_crossings = 0;  ///< how often the returning copy took this step outwards by itself
        double ticks_before = 0;       ///< the time that the returning copy spent at the level before this step
        double remaining_time = 0;     ///< the time left on the clock that was cut short to force this step
        double time_to_undo = 0;       ///< the time until a firing that would have undone the step before
    };
    std::vector<Step> steps;
    Tokens steps_taken = 0;
};

void serialize(Archive& archive, Excursion& excursion);

/// Makes excursions from the runs as they stand. Several threads may use it at once.
class ExcursionMaker {
public:
    /// `slice` is the length of time over which the usual mean of each place is compared with a copy's.
    ExcursionMaker(const Experiment& experiment, const LongRuns& runs, const Neighbours& neighbours, Ticks slice);

    /// Makes an excursion from run `index`, with at most that much effort. The run must be on this rank.
    [[nodiscard]] Excursion make(const RareEvent& event, std::size_t index, std::uint64_t max_effort) const;

private:
    class Trial;

    /// The range in which a place's mean tokens over one slice nearly always lie.
    struct Band {
        double median = 0;
        double radius = 0;
    };

    const Experiment& experiment_;
    const LongRuns& runs_;
    const Neighbours& neighbours_;
    Ticks slice_;
    std::vector<Band> bands_;
};

}  // namespace pnsim::experiment
