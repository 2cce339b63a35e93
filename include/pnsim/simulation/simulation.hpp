// Runs a net step by step inside another program.
#pragma once

#include <any>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim {

/// Indices into Net::places and Net::transitions of the flat net.
enum class PlaceIndex : std::uint32_t {};
enum class TransitionIndex : std::uint32_t {};
/// Identifies a scheduled Event. A simulation never uses the same id twice.
enum class EventId : std::uint64_t {};

/// The seed of a Simulation, and how its time advances.
struct SimulationOptions {
    std::uint64_t seed = 1;
    std::uint64_t run = 0;  ///< Runs with one seed are independent. pnsim::run numbers its own from 0.
    double step = 0;        ///< A fixed step of time, or 0 to move from event to event.
};

/// Which transition fired, or will fire, and when.
struct Firing {
    double time = 0;
    TransitionIndex transition{};

    bool operator==(const Firing&) const = default;
};

/// One of the program's own events. At its instant it comes after all the firings that are due.
struct Event {
    double time = 0;
    /// Of the events at one instant, the highest priority goes first, and then the first that was scheduled.
    int priority = 0;
    std::any payload;
    EventId id{};  ///< It is set by Simulation::schedule.
};

/// What a simulation calls while it advances. It does not keep them.
///
/// A callback is called when its firing is complete. It may look at the simulation, copy it, and call `put`, `fire`,
/// `schedule`, `cancel` and `stop`, which take effect before the next firing and call no callback. It may throw, and
/// the simulation can then go on. It must not assign to the simulation or destroy it; advancing it throws Error.
struct Callbacks {
    std::function<void(const Firing&)> on_firing;
    /// Is called before `on_firing`, for each place whose tokens the firing moves, and also at the start of a hold.
    std::function<void(PlaceIndex place, Tokens tokens)> on_marking;
    /// Without it, an event that falls due throws Error and stays scheduled.
    std::function<void(const Event&)> on_event;
};

/// The token game on one future-event list. To share the list and the clock among several nets and machines, make them
/// modules of one net (pnsim/net/attach.hpp).
///
///     pnsim::Simulation game(pnsim::load_net("queue.pnml"));
///     game.run_until(100);
///     pnsim::Simulation saved = game;  // a snapshot, with its clocks, random streams and events
///     std::cout << game.tokens(game.place("queue"));
///
/// One long call or many short ones give the same firings. A fault of the model, such as a negative rate or endless
/// firing in zero time, throws Error; the simulation can then be looked at but not continued. Separate simulations,
/// copies included, may run on separate threads. Times are rounded to the net's tick, which is less than 10^-7 of its
/// shortest mean delay.
class Simulation {
public:
    using Listener = std::function<void(const Firing&)>;

    explicit Simulation(const Net& net, const SimulationOptions& options = {});
    Simulation(const Simulation& other);
    Simulation(Simulation&& other) noexcept;
    Simulation& operator=(const Simulation& other);
    Simulation& operator=(Simulation&& other) noexcept;
    ~Simulation();

    /// Handles the events before the next firing, and makes that firing. Returns nothing if there will never be one, or
    /// if a callback stops the simulation first.
    std::optional<Firing> step(const Callbacks& callbacks = {});
    /// Makes the next `firings`, or all that there are, and returns how many that was.
    std::uint64_t run_for(std::uint64_t firings, const Callbacks& callbacks = {});
    /// Does all that is due up to and including `time`, and moves the clock there.
    void run_until(double time, const Callbacks& callbacks = {});
    /// Does the same, unless `most_firings` are made first; the clock then stays at the last of them. Returns how many
    /// were made. So a program can look up now and then from a run whose length it does not know.
    std::uint64_t run_until(double time, std::uint64_t most_firings, const Callbacks& callbacks);
    /// Runs until `time`, but a unit of model time lasts `seconds_per_unit` on the wall clock. If it falls behind, it
    /// catches up. Another thread can end it through `token`.
    void run_paced(double time, double seconds_per_unit, const Callbacks& callbacks = {},
                   const std::stop_token& token = {});

    /// These two take a function that serves as Callbacks::on_firing.
    template <std::convertible_to<Listener> OnFiring>
    std::uint64_t run_for(std::uint64_t firings, const OnFiring& listener) {
        return run_for(firings, only(listener));
    }
    template <std::convertible_to<Listener> OnFiring>
    void run_until(double time, const OnFiring& listener) {
        run_until(time, only(listener));
    }

    /// When a callback calls this, the call that is advancing returns after the current firing or event.
    void stop();

    /// Adds tokens now, as new customers. Throws Error, and changes nothing, if they do not fit the place.
    void put(PlaceIndex place, Tokens count = 1);
    /// Whether it is enabled, and no immediate transition goes before it.
    [[nodiscard]] bool can_fire(TransitionIndex transition) const;
    /// Fires the transition now. Of a hold, it fires the last part that can. A timed transition has its earliest clock
    /// cut short, so one with `delay=inf` fires only on this call. Throws Error, and changes nothing, unless it
    /// `can_fire`.
    void fire(TransitionIndex transition);
    /// Fires the transition with that name, or one of the `moves`.
    void fire(std::string_view move);
    /// The transitions that can be next if durations are left out. The hidden parts of a hold are "serve (start)" and
    /// "serve (delay)".
    [[nodiscard]] std::vector<std::string> moves() const;
    /// Returns a phrase for each thing that keeps the transition from being next, and none if it can be.
    [[nodiscard]] std::vector<std::string> obstacles(TransitionIndex transition) const;

    /// Schedules an event of the program. Throws Error for a time that is past or not finite.
    EventId schedule(Event event);
    /// Returns false if the event has happened, or has been cancelled before.
    bool cancel(EventId event);

    [[nodiscard]] double now() const;
    /// When something is next due, be it a firing, an event or a schedule's breakpoint; infinity if nothing is.
    [[nodiscard]] double next_time() const;
    /// The next firing of each transition that can fire at once or has a clock that will run out, earliest first.
    [[nodiscard]] std::vector<Firing> future_events() const;
    [[nodiscard]] Tokens tokens(PlaceIndex place) const;
    /// The names of the classes, and a place's tokens of each. A place without customers has no such numbers, and a
    /// batch counts under the class of its first member.
    [[nodiscard]] const std::vector<std::string>& classes() const;
    [[nodiscard]] std::vector<Tokens> tokens_by_class(PlaceIndex place) const;
    [[nodiscard]] std::vector<Tokens> marking() const;
    [[nodiscard]] Tokens running_clocks(TransitionIndex transition) const;
    [[nodiscard]] std::uint64_t firings() const;
    [[nodiscard]] std::uint64_t firings(TransitionIndex transition) const;

    /// These two look up a name or an id, and throw Error if the net does not have it.
    [[nodiscard]] PlaceIndex place(std::string_view name) const;
    [[nodiscard]] TransitionIndex transition(std::string_view name) const;
    [[nodiscard]] const std::string& name(PlaceIndex place) const;
    [[nodiscard]] const std::string& name(TransitionIndex transition) const;

private:
    /// Wraps a function as Callbacks. A Listener is not copied, so that changes to its own state are not lost.
    template <class OnFiring>
    static Callbacks only(const OnFiring& listener) {
        if constexpr (std::same_as<OnFiring, Listener>) {
            if (listener) return {.on_firing = [&listener](const Firing& firing) { listener(firing); }};
        }
        return {.on_firing = listener};
    }

    struct Game;
    std::unique_ptr<Game> game_;
};

}  // namespace pnsim
