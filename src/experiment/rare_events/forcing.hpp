// Steers a copy of a run towards a firing or a marking that chance would seldom lead to.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "simulation/engine/engine.hpp"

namespace pnsim::experiment {

using net::PlaceId;
using net::TransitionId;

/// For each place, the transitions that may add to its tokens and those that may take from them.
struct Neighbours {
    explicit Neighbours(const net::CompiledNet& compiled);

    /// The transitions that are in conflict with `id` for an input place, and are immediate or timed as it is.
    [[nodiscard]] std::vector<TransitionId> rivals_of(TransitionId id) const;
    /// The transitions whose firing may disable `id`.
    [[nodiscard]] std::vector<TransitionId> disablers_of(TransitionId id) const;

    const net::CompiledNet& net;
    std::vector<std::vector<TransitionId>> producers;
    std::vector<std::vector<TransitionId>> consumers;
};

/// Whether their arcs, capacities and priorities let the two transitions be enabled in one marking.
[[nodiscard]] bool can_meet(const net::Transition& one, const net::Transition& other);

/// A firing that was forced, and how unlikely it was.
struct ForcedFiring {
    TransitionId transition = 0;
    double probability = 1;     ///< the chance that an immediate transition had among its rivals
    double remaining_time = 0;  ///< the ticks that a timed transition's clock still had to run
    double time_to_undo = 0;    ///< the ticks until the first of the opponents was due; infinite if none was
};

/// Forces only what could have happened by chance, so the markings that it reaches are reachable in the timed net.
class Forcer {
public:
    /// The forcer tries to fire one of the `goals` before any of the `opponents` undoes the progress. If
    /// `goal_is_a_clock`, a goal's clock is cut short even where nothing races with it, since it would then run out in
    /// the end.
    Forcer(const Neighbours& neighbours, std::vector<TransitionId> goals, std::vector<TransitionId> opponents,
           bool goal_is_a_clock);

    /// Fires a goal, or else a transition that brings a goal nearer to being enabled. If there is none to fire now, it
    /// returns nothing and leaves the run as it was.
    std::optional<ForcedFiring> step(simulation::Engine& run);

private:
    /// Searches breadth first from `starts`, back along the arcs that hold each transition up, and calls `visit` for
    /// each until that returns true.
    template <class Visit>
    void search_upstream(const simulation::Engine& run, std::span<const TransitionId> starts, const Visit& visit) const;
    [[nodiscard]] std::optional<ForcedFiring> as_immediate(const simulation::Engine& run, TransitionId id,
                                                           std::vector<TransitionId> ready) const;
    [[nodiscard]] bool can_run_out_first(const simulation::Engine& run, TransitionId id) const;

    const Neighbours& neighbours_;
    const net::CompiledNet& net_;
    std::vector<TransitionId> goals_;
    std::vector<TransitionId> opponents_;  ///< sorted
    bool goal_is_a_clock_;
};

}  // namespace pnsim::experiment
