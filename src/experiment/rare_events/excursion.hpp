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
    bool died = false;  ///< or stopped with a fault of the model
    std::uint64_t effort = 0;
    std::uint64_t firings = 0;
    /// The ticks that it spent away from the usual markings, weighted by how far away it was, as a share of the mean.
    double size = 0;
    double ticks_away = 0;
    /// Of a firing: a sample of the ticks between two such events or, for a first choice, one over its probability.
    double time_between = 0;
    statistics::ReplicationData record;
    /// Of a first choice: by place, the mean tokens in the second half of the record less those in the first.
    std::vector<double> trend;

    /// Of a rise or a fall: one for each step from the usual level to the target.
    struct Step {
        double natural_crossings = 0;  ///< outwards, on the way back
        double ticks_before = 0;       ///< spent on the way back at the level from which this step is taken
        double remaining_time = 0;     ///< of the clock that was cut short to take it
        double time_to_undo = 0;       ///< that the copy had left at the level before it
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

    /// From run `index`, with at most that much effort. The run must be on this rank.
    [[nodiscard]] Excursion make(const RareEvent& event, std::size_t index, std::uint64_t max_effort) const;

private:
    class Trial;

    /// Where the mean tokens of a place over one slice nearly always lie.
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
