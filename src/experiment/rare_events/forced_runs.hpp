// Finite runs differ only by what happened in them. For a transition that could have fired but seldom did, some runs
// are made again with one firing of it forced, and they show how far it could move each figure.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "experiment/rare_events/forcing.hpp"
#include "experiment/run/cohorts.hpp"
#include "experiment/run/time_windows.hpp"

namespace pnsim::experiment {

/// Finds the rare firings of one experiment of finite runs, and makes the runs in which they are forced.
class ForcedRuns {
public:
    /// `period_ends` are as for Cohorts, or empty. `windows` may be null.
    ForcedRuns(const Experiment& experiment, const RunDesign& design, const Subsystems& subsystems,
               std::span<const Ticks> period_ends, TimeWindows* windows);

    /// Forces the rare firings that are new in these observations, and adds what follows them to their data and
    /// intervals. `cost` is the mean effort of a run.
    void examine(Observations& observations, double cost);
    /// The quoted names of the transitions that were forced.
    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

private:
    using Records = std::span<const statistics::ReplicationData>;

    /// A firing to force, and the number of such firings that the runs so far should have had, at most.
    struct Chance {
        PlannedFiring firing;
        double expected = 0;
    };
    /// The outcome of one forced run.
    struct Sample {
        bool happened = false;
        bool ended = false;
        double expected = 0;                               ///< as in Chance
        std::vector<statistics::ReplicationData> records;  ///< of the whole run, and then of each interval
    };

    [[nodiscard]] Sample blank_sample() const;
    void make(Sample& sample, net::TransitionId id, std::uint64_t run, std::uint64_t most_effort,
              Records records) const;
    void add_excursions(net::TransitionId id, std::span<Sample> samples, Observations& observations);
    /// Returns the transitions whose firing is left to chance, and that few of the runs fired. The least fired come
    /// first, and none is returned twice.
    [[nodiscard]] std::vector<TransitionId> take_new(Records records, std::size_t most);
    [[nodiscard]] bool is_left_to_chance(TransitionId id, Records records) const;
    /// Repeats that run, and finds a point where the transition could have fired. Several threads may call it.
    [[nodiscard]] std::optional<Chance> find_chance(TransitionId id, std::uint64_t run, std::uint64_t most_effort,
                                                    Records records) const;
    [[nodiscard]] double expected_firings(const ForcedFiring& forced, Records records) const;

    const Experiment& experiment_;
    const RunDesign& design_;
    const Subsystems& subsystems_;
    std::span<const Ticks> period_ends_;
    TimeWindows* windows_;
    const net::CompiledNet& net_;
    Neighbours neighbours_;
    std::vector<bool> taken_;  ///< by transition: whether `take_new` has returned it
    std::vector<std::string> names_;
};

}  // namespace pnsim::experiment
