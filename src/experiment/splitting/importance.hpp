// The importance function of splitting, which sorts the states of a run into levels by how near they are to a target.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "experiment/splitting/guide_chain.hpp"
#include "simulation/engine/engine.hpp"

namespace pnsim::experiment::splitting {

using simulation::Ticks;

/// Levels count from 0, and the highest is the target itself.
using Level = std::uint32_t;

/// An unlikely firing that would raise the importance by many levels at once.
struct Leap {
    net::TransitionId transition = 0;
    Level to = 0;
};

/// The importance of one state.
struct Standing {
    Level level = 0;
    std::span<const Leap> leaps;
};

/// What the importance needs to know of a run besides its marking. Times are in ticks since the run began. It only
/// guides the splitting, so it does no harm if it is wrong about a clock that was suspended or a customer who was lost.
struct History {
    /// When an ageing clock started, and how often its transition had fired by then.
    struct Start {
        Ticks time = -1;  ///< it is negative while the clock does not run
        std::uint64_t firings = 0;
    };

    std::vector<double> arrivals;  ///< of the customers who may be late, oldest first
    std::vector<Start> starts;
};

/// The importance function of one target. Several threads may use it at once.
///
/// It is the logarithm of the chance of reaching the target, as a GuideChain gives it. If no chain is small enough, it
/// falls with the distance of the marking from the target. For lateness, it grows with the customers' ages.
class Importance {
public:
    /// Returns nothing if no marking leads to the target. `plain` are the records of the plain runs, whose tables are
    /// `tables`.
    [[nodiscard]] static std::optional<Importance> of(const simulation::EngineTables& tables, const Target& target,
                                                      const UsualCourse& usual,
                                                      std::span<const statistics::ReplicationData> plain);

    [[nodiscard]] Level top() const { return top_of_markings_ + levels_of_ages_; }
    /// The time at which the level may rise if nothing fires before, or `forever`.
    [[nodiscard]] Ticks next_change(const History& history, Ticks now) const;

    /// It brings the starts of `history` up to date. A marking that the chain does not know keeps the level `before`.
    /// `key` is scratch space.
    [[nodiscard]] Standing standing(const simulation::Engine& run, History& history, Level before,
                                    std::vector<Tokens>& key) const;

private:
    /// What is kept of a state of the chain. Its leaps end where those of the next state begin.
    struct Row {
        Level level = net::none;
        std::uint32_t first_leap = 0;
    };

    /// Returns false if the target is out of reach.
    bool rank_markings(const simulation::EngineTables& tables, const Target& target, const UsualCourse& usual,
                       std::span<const statistics::ReplicationData> plain);
    void adopt(const GuideChain& chain, const simulation::EngineTables& tables, bool is_finite);
    void add_phases(const simulation::Engine& run, History& history, std::vector<Tokens>& key) const;
    void use_distance(const net::CompiledNet& net, const Target& target, const UsualCourse& usual);
    [[nodiscard]] Level level_of_ages(std::span<const double> arrivals, double now) const;

    Level top_of_markings_ = 0;
    std::vector<net::PlaceId> places_;
    std::vector<Ageing> ageings_;
    double ticks_per_unit_ = 1;
    std::optional<MarkingSet> markings_;
    std::vector<Row> rows_;
    std::vector<Leap> leaps_;
    double stay_in_target_ = 0;

    std::optional<net::Formula> distance_;
    double levels_per_token_ = 1;
    Level levels_of_the_firing_ = 0;  ///< it is 1 if the top is not a marking, but the firing that earns the reward

    Level levels_of_ages_ = 0;
    double limit_ = 0;         ///< the age, in ticks, beyond which a customer is late
    double decay_ = 0;         ///< by how much the logarithm of the tail of the waits falls with each tick
    double per_customer_ = 0;  ///< by how much it rises with each customer ahead
    bool is_in_order_ = true;  ///< customers leave in the order in which they came
};

}  // namespace pnsim::experiment::splitting
