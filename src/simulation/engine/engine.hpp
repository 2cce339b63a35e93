// One run of one net: the token game on a future-event list.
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

constexpr std::uint64_t countless = std::numeric_limits<std::uint64_t>::max();

/// Told of a transition or a part of a hold that has fired, whether that counts as a firing, and the model time.
using Listener = std::function<void(const net::Transition&, bool, double)>;

/// Where to stop. Times and counts are totals since the start of the run.
struct Limits {
    Ticks until = forever;  ///< what is due at that very time still fires; a dead net waits for it too
    std::uint64_t firings = countless;
    std::uint64_t effort = countless;
    TransitionId counted = none;  ///< stop when it has fired `count` times
    std::uint64_t count = countless;
    bool on_condition = false;  ///< stop when the net's condition holds
    /// It may `put`, `fire` and `interrupt`.
    const Listener* listener = nullptr;
};

enum class StopReason : std::uint8_t { until, firings, effort, count, condition, dead, interrupted };

/// How a run is cut into calls of `advance` changes no firing.
class Engine {
public:
    virtual ~Engine() = default;
    Engine(Engine&&) = delete;
    Engine& operator=(const Engine&) = delete;
    Engine& operator=(Engine&&) = delete;

    [[nodiscard]] static std::unique_ptr<Engine> create(std::shared_ptr<const EngineTables> tables, RunSeed seed);
    [[nodiscard]] virtual std::unique_ptr<Engine> clone() const = 0;

    /// Back to the initial marking, for another run.
    virtual void restart(RunSeed seed) = 0;
    /// Throws Error for a fault of the model, after which the run cannot go on.
    virtual StopReason advance(const Limits& limits, DurationSink* sink) = 0;
    /// Fires one that is ready or has a clock now, whoever was to be next; the earliest clock is cut short.
    virtual void fire(TransitionId transition, DurationSink* sink) = 0;
    void fire(TransitionId transition) { fire(transition, nullptr); }
    /// The plan must be open, and the tokens must fit.
    virtual void put(PlaceId place, Tokens count) = 0;
    /// From a listener: makes `advance` return. `fire` and `put` do so too.
    void interrupt() { interrupted_ = true; }
    /// Adds what was metered since the last harvest.
    virtual void collect(Accumulators& into, DurationSink* sink) = 0;

    [[nodiscard]] virtual const SimulationState& state() const = 0;
    [[nodiscard]] virtual Ticks now() const = 0;
    /// Of the next firing or breakpoint; `forever` if there is none.
    [[nodiscard]] virtual Ticks next_time() const = 0;
    /// When the transition's earliest clock runs out as things stand; `forever` if never.
    [[nodiscard]] virtual Ticks due(TransitionId transition) const = 0;
    /// The enabled immediate transitions; of a choice, only its leader.
    [[nodiscard]] virtual std::vector<TransitionId> ready() const = 0;
    /// Whether another seed could have made another run so far.
    [[nodiscard]] virtual bool is_random() const = 0;

    [[nodiscard]] std::uint64_t firings() const { return firings_; }
    /// Firings, the hidden parts of holds, and breakpoints.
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
