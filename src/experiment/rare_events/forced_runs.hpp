// Finite runs differ only by what happened in them. For a transition that could have fired but seldom did, some runs
// are made again with one firing of it forced, and they show how far it could move each figure.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "experiment/rare_events/rare_firings.hpp"
#include "experiment/run/subsystems.hpp"
#include "experiment/run/time_windows.hpp"

namespace pnsim::experiment {

class ForcedRuns {
public:
    /// `period_ends` are as for Cohorts, or empty. `intervals` may be null.
    ForcedRuns(const Experiment& experiment, const RunDesign& design, const Subsystems& subsystems,
               std::span<const Ticks> period_ends, TimeWindows* intervals);

    /// Forces the rare firings that are new in these observations, and adds what follows them to their data and
    /// intervals. `cost` is the mean effort of a run.
    void examine(Observations& observations, double cost);
    /// Of the transitions that were forced, quoted.
    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

private:
    struct Sample {
        bool happened = false;
        bool ended = false;
        double expected = 0;                               ///< see RareFirings::Chance
        std::vector<statistics::ReplicationData> records;  ///< of the whole run, and then of each interval
    };

    [[nodiscard]] Sample blank_sample() const;
    void make(Sample& sample, net::TransitionId id, std::uint64_t run, std::uint64_t most_effort,
              std::span<const statistics::ReplicationData> records) const;
    void add_excursions(net::TransitionId id, std::span<Sample> samples, Observations& observations);

    const Experiment& experiment_;
    const RunDesign& design_;
    const Subsystems& subsystems_;
    std::span<const Ticks> period_ends_;
    TimeWindows* windows_;
    RareFirings rare_;
    std::vector<std::string> names_;
};

}  // namespace pnsim::experiment
