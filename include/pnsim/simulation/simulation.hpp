#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim {

/// Indices into Net::places and Net::transitions.
enum class PlaceIndex : std::uint32_t {};
enum class TransitionIndex : std::uint32_t {};

struct SimulationOptions {
    std::uint64_t seed = 1;
    std::uint64_t run = 0;  ///< runs with one seed are independent; pnsim::run numbers its own from 0
    double step = 0;        ///< a fixed step of time, or 0 to move from event to event
    bool by_hand = false;   ///< allows Simulation::fire; the firings are the same, but slower
};

struct Firing {
    double time = 0;
    TransitionIndex transition{};

    bool operator==(const Firing&) const = default;
};

/// The token game of one net, on one future-event list.
///
///     pnsim::Simulation game(pnsim::load_net("queue.pnml"));
///     game.run_until(100);
///     pnsim::Simulation saved = game;  // a snapshot, with its clocks and random streams
///     std::cout << game.tokens(game.place("queue"));
///
/// One long call or many short ones give the same firings. A fault of the model, such as a negative rate or endless
/// firing in zero time, throws Error; the simulation can then be looked at but not continued. Separate simulations,
/// copies included, may run on separate threads.
class Simulation {
public:
    /// Called after a firing. It may look at the simulation, but must not advance or copy it.
    using Listener = std::function<void(const Firing&)>;

    explicit Simulation(const Net& net, const SimulationOptions& options = {});
    Simulation(const Simulation& other);
    Simulation(Simulation&& other) noexcept;
    Simulation& operator=(const Simulation& other);
    Simulation& operator=(Simulation&& other) noexcept;
    ~Simulation();

    /// Makes the next firing; nothing if there never will be one.
    std::optional<Firing> step();
    /// Makes the next `firings`, or all that there are, and returns how many that was.
    std::uint64_t run_for(std::uint64_t firings, const Listener& listener = {});
    /// Makes all firings up to and including `time`, and moves the clock there.
    void run_until(double time, const Listener& listener = {});

    /// What `fire` would take: the transitions that can be next if durations are left out. The hidden parts of a hold
    /// are "serve (start)" and "serve (delay)".
    [[nodiscard]] std::vector<std::string> moves() const;
    /// A phrase for each thing that keeps the transition from being next; none if it can be.
    [[nodiscard]] std::vector<std::string> obstacles(TransitionIndex transition) const;
    /// Fires one of the moves now, or whichever part of a hold is one. A timed transition has its earliest clock cut
    /// short. Throws Error, and changes nothing, if it cannot be next. It needs SimulationOptions::by_hand.
    void fire(std::string_view move);

    [[nodiscard]] double now() const;
    /// When something is next due, be it a firing or a schedule's breakpoint; infinity if nothing is.
    [[nodiscard]] double next_time() const;
    /// For each transition with a clock that will run out, or that can fire at once, when that is. Earliest first.
    [[nodiscard]] std::vector<Firing> future_events() const;
    [[nodiscard]] Tokens tokens(PlaceIndex place) const;
    [[nodiscard]] std::vector<Tokens> marking() const;
    [[nodiscard]] Tokens running_clocks(TransitionIndex transition) const;
    [[nodiscard]] std::uint64_t firings() const;
    [[nodiscard]] std::uint64_t firings(TransitionIndex transition) const;

    /// By name or id. Both throw Error if there is none such.
    [[nodiscard]] PlaceIndex place(std::string_view name) const;
    [[nodiscard]] TransitionIndex transition(std::string_view name) const;
    [[nodiscard]] const std::string& name(PlaceIndex place) const;
    [[nodiscard]] const std::string& name(TransitionIndex transition) const;

private:
    struct Game;
    std::unique_ptr<Game> game_;
};

}  // namespace pnsim
