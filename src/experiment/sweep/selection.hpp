// Chooses the best point of a sweep by sequential elimination.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "pnsim/experiment/sweep.hpp"

namespace pnsim::experiment {

/// The objective that the options name, if any. Throws Error if they contradict each other.
[[nodiscard]] std::optional<Objective> objective_of(const SweepOptions& options);

/// The points are run in stages, each three times as precise as the last. Stage 0 has the precision that was asked for.
/// After each stage, a point goes on only if it may still be the best. All decisions follow from the points' latest
/// results, so a sweep that is resumed goes on where it stopped.
class Selection {
public:
    struct Verdict {
        Standing standing = Standing::unknown;
        std::optional<int> next_stage;  ///< if the point is to be run again
    };

    /// `frame` has the objective, and the goals among its focus. `run` are the options of a point.
    Selection(const SweepResults& frame, const RunOptions& run, bool exact);

    /// Judges the points that compete with each other. One that has not been run is empty.
    [[nodiscard]] std::vector<Verdict> judge(std::span<const std::optional<SweepPoint>> points) const;

private:
    [[nodiscard]] const Estimate& value_at(const SweepPoint& point) const {
        return point.results.measure(objective_.measure);
    }
    [[nodiscard]] bool is_known(const SweepPoint& point) const;
    /// How much worse the point is than the leader.
    [[nodiscard]] Estimate shortfall(const SweepPoint& point, const SweepPoint& leader) const;
    [[nodiscard]] bool is_hopeless(const SweepPoint& point, const SweepPoint* leader) const;
    [[nodiscard]] int stage_of(const SweepPoint& point) const;
    [[nodiscard]] std::optional<int> stage_after(const SweepPoint& point) const;
    [[nodiscard]] std::optional<std::size_t> leader_of(std::span<const std::optional<SweepPoint>> points) const;
    /// Sets `leader_goes_on` if the leader must be run again to settle this point.
    [[nodiscard]] Verdict judge_rival(const SweepPoint& point, const SweepPoint* leader, bool& leader_goes_on) const;

    Objective objective_;
    std::vector<Focus> focus_;
    double precision_;
    bool has_one_stage_;
    int first_stage_ = 0;
};

/// Adds notes on what the choice leaves open to results whose points have their standings.
void note_choice(SweepResults& found);

}  // namespace pnsim::experiment
