// The set of runs from which a steady state is estimated.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "experiment/run/controls.hpp"
#include "experiment/run/experiment.hpp"
#include "statistics/run_snapshot.hpp"
#include "statistics/warmup_detector.hpp"

namespace pnsim::experiment {

constexpr std::size_t slices_per_window = 16;

/// Independent runs that advance together, in slices of model time, within one budget. Each has its own record. They
/// advance by time and not by firings, so that a run in which little happens has the same weight as any other.
class LongRuns {
public:
    /// The most tokens that a place held in the measured time.
    struct Maxima {
        Tokens of_all_runs = 0;  ///< every run reached this many
        Tokens of_any_run = 0;
    };

    /// A transition whose clock has run for much of the measured time, but which has seldom fired.
    struct SlowTransition {
        net::TransitionId transition = 0;
        double time_to_fire = 0;  ///< in ticks
    };

    LongRuns(const Experiment& experiment, std::size_t count);

    /// Fires in every run until some time has passed. Returns the least time reached, or 0 if the budget ran out.
    Ticks probe(bool until_a_death);
    /// Advances each run by `slices` of that (staggered) length. Returns false if it was cut short.
    bool advance(Ticks slice, std::size_t slices);
    /// Whether a copy of the first run reaches a dead marking by the time `until`.
    [[nodiscard]] bool pilot_run(Ticks until) const;
    /// Drops all that was measured so far.
    void discard();
    /// Counts work that was done on copies of the runs against the budget.
    void charge(std::uint64_t effort, std::uint64_t firings);

    [[nodiscard]] std::size_t count() const { return engines_.size(); }
    /// The engine of a run, which must belong to this MPI rank.
    [[nodiscard]] const simulation::Engine& engine(std::size_t run) const { return *engines_[run]; }
    [[nodiscard]] std::span<const statistics::RunSnapshot> snapshots() const { return snapshots_; }
    [[nodiscard]] const std::vector<statistics::ReplicationData>& records() const { return records_; }
    [[nodiscard]] statistics::WarmupDetector& warmup_detector() { return warmup_detector_; }
    [[nodiscard]] Controls& controls() { return controls_; }
    [[nodiscard]] std::uint64_t effort() const;
    [[nodiscard]] double effort_left() const;
    /// The effort that it takes to advance all runs by one tick.
    [[nodiscard]] double effort_per_tick() const;
    [[nodiscard]] std::size_t deaths() const;
    /// The mean time at which measuring began, and how long it has lasted.
    [[nodiscard]] Ticks warmup() const { return warmup_; }
    [[nodiscard]] Ticks measured() const { return mean_time() - warmup_; }

    // These five cover the measured time of all runs together.
    [[nodiscard]] double total_time() const;
    [[nodiscard]] double total(net::TransitionId transition, double simulation::Accumulators::Transition::*meter) const;
    [[nodiscard]] double mean_tokens(net::PlaceId place) const;
    [[nodiscard]] double tokens_added(net::PlaceId place) const;
    [[nodiscard]] Maxima maxima(net::PlaceId place) const;
    /// The firings in all runs, including their warm-ups.
    [[nodiscard]] double firings_since_start(net::TransitionId transition) const;

    /// The slow transition with the longest median time until it fires, if there is one.
    [[nodiscard]] std::optional<SlowTransition> slow_transition() const;
    /// A timed transition that has fired only a few times in each run, or not yet, but will go on firing.
    [[nodiscard]] std::optional<net::TransitionId> seldom_fired_clock() const;
    /// Whether some transition fired in the warm-up and never after, as one does that makes a choice once and for all.
    [[nodiscard]] bool something_fell_silent() const;

    [[nodiscard]] statistics::Estimator::Basis basis() const;
    /// Moves the records out of this object.
    [[nodiscard]] Observations observations();

private:
    /// Applies `task` to the first `count` runs, each on its own rank, and then shares their state with all ranks.
    void for_each_run(std::size_t count, const std::function<void(std::size_t, simulation::Engine&)>& task);
    /// Advances one run by a slice, with an effort of at most `cap` in all. Returns false if it was cut short.
    bool advance_run(std::size_t run, Ticks slice, std::uint64_t cap, std::uint64_t reserve);
    [[nodiscard]] Ticks mean_time() const;
    [[nodiscard]] std::uint64_t own_effort() const;
    /// For each run in which the transition's clock is bound to run out, the ticks until it does.
    [[nodiscard]] std::vector<double> times_to_fire(net::TransitionId id) const;

    const Experiment& experiment_;
    const simulation::EngineTables& tables_;
    std::vector<std::unique_ptr<simulation::Engine>> engines_;  ///< null where another rank has the run
    std::vector<statistics::RunSnapshot> snapshots_;
    std::vector<std::uint8_t> cut_short_;  ///< by run, in the last `advance`
    std::vector<statistics::ReplicationData> records_;
    statistics::WarmupDetector warmup_detector_;
    Controls controls_;
    std::vector<std::vector<Ticks>> first_dues_;  ///< firing times when measuring began, by run and transition
    Ticks first_slice_ = 0;                       ///< the length of the first slice since measuring began
    Ticks warmup_ = 0;
    std::uint64_t warmup_effort_ = 0;
    std::uint64_t charged_effort_ = 0;
    std::uint64_t charged_firings_ = 0;
};

}  // namespace pnsim::experiment
