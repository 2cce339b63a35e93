// The interface to one run of one net: the token game on a future-event list.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "simulation/engine/accumulators.hpp"
#include "simulation/engine/engine_tables.hpp"
#include "simulation/engine/simulation_state.hpp"
#include "simulation/random/random.hpp"

namespace pnsim::simulation {

/// The value of a count that has no limit.
constexpr std::uint64_t countless = std::numeric_limits<std::uint64_t>::max();

/// Is called after each step with the transition or the part of a hold that fired, whether that counts as a firing, and
/// the model time.
using Listener = std::function<void(const net::Transition&, bool, double)>;

/// Says where Engine::advance stops. Times and counts are totals since the start of the run.
struct Limits {
    Ticks until = forever;  ///< What is due at this very time still fires. A dead net also advances to it.
    std::uint64_t firings = countless;
    std::uint64_t effort = countless;
    TransitionId counted = none;  ///< Stop when this transition has fired `count` times.
    std::uint64_t count = countless;
    bool on_condition = false;  ///< Stop when the net's condition holds.
    /// The listener may call `put`, `fire` and `interrupt`.
    const Listener* listener = nullptr;
};

/// Why Engine::advance returned.
enum class StopReason : std::uint8_t { until, firings, effort, count, condition, dead, interrupted };

/// One run of a net. Its firings are the same however the run is divided into calls of `advance`.
class Engine {
public:
    virtual ~Engine() = default;
    Engine(Engine&&) = delete;
    Engine& operator=(const Engine&) = delete;
    Engine& operator=(Engine&&) = delete;

    [[nodiscard]] static std::unique_ptr<Engine> create(std::shared_ptr<const EngineTables> tables, RunSeed seed);
    [[nodiscard]] virtual std::unique_ptr<Engine> clone() const = 0;

    /// Makes this a clone of a run with the same tables. It reuses its memory, and so is several times as fast.
    virtual void become(const Engine& original) = 0;
    /// Gives a clone a future of its own: new random streams, and new times for the running clocks, drawn on the
    /// condition that they have not yet run out. A clock keeps its time unless the delay is exponential or
    /// TransitionInfo::is_redrawn is set.
    virtual void reseed(RunSeed seed) = 0;

    /// Returns to the initial marking, for another run.
    virtual void restart(RunSeed seed) = 0;
    /// Fires until a limit is reached. Throws Error for a fault of the model, after which the run cannot go on.
    virtual StopReason advance(const Limits& limits, DurationSink* sink) = 0;
    /// Fires a transition now, out of turn. It must be ready or have a clock, and its earliest clock is cut short.
    virtual void fire(TransitionId transition, DurationSink* sink) = 0;
    void fire(TransitionId transition) { fire(transition, nullptr); }
    /// Adds tokens to a place. The tables must be built with TableChoices::open, and the tokens must fit.
    virtual void put(PlaceId place, Tokens count) = 0;
    /// Makes `advance` return, when called from a listener. `fire` and `put` do so too.
    void interrupt() { interrupted_ = true; }
    /// Adds up the control variates of that plan from now on, also after a restart, or none if it is null.
    virtual void use_controls(std::shared_ptr<const ControlPlan> plan) = 0;
    /// Adds the statistics since the previous call to `into`.
    virtual void collect(Accumulators& into, DurationSink* sink) = 0;

    [[nodiscard]] virtual const SimulationState& state() const = 0;
    [[nodiscard]] virtual Ticks now() const = 0;
    /// The time of the next firing or breakpoint, or `forever` if there is none.
    [[nodiscard]] virtual Ticks next_time() const = 0;
    /// When the transition's earliest clock runs out if nothing changes, or `forever` if it never does.
    [[nodiscard]] virtual Ticks due(TransitionId transition) const = 0;
    /// The enabled immediate transitions. Of a group with a leader (see choices.hpp), only the leader is listed.
    [[nodiscard]] virtual std::vector<TransitionId> ready() const = 0;
    /// Whether another seed could have made another run so far.
    [[nodiscard]] virtual bool is_random() const = 0;

    [[nodiscard]] std::uint64_t firings() const { return firings_; }
    /// The work done so far: the number of firings, hidden parts of holds, and breakpoints.
    [[nodiscard]] std::uint64_t effort() const { return effort_; }
    /// The time from which nothing can ever fire again, once `advance` has found that.
    [[nodiscard]] std::optional<Ticks> death() const { return death_; }

protected:
    Engine() = default;
    Engine(const Engine&) = default;

    std::uint64_t firings_ = 0;
    std::uint64_t effort_ = 0;
    std::optional<Ticks> death_;
    bool interrupted_ = false;
};

}  // namespace pnsim::simulation
