// Gives Python the token game. Places and transitions go by their indices, and the payloads of events stay in Python.
#include "pnsim/simulation/simulation.hpp"

#include <algorithm>
#include <utility>

#include "bindings.hpp"
#include "loaded_net.hpp"
#include "options.hpp"
#include "waiting.hpp"

namespace pnsim::python {
namespace {

/// Gives a flag a value until the end of the scope.
class FlagScope {
public:
    FlagScope(bool& flag, bool value) : flag_(&flag), before_(std::exchange(flag, value)) {}
    FlagScope(const FlagScope&) = delete;
    FlagScope(FlagScope&&) = delete;
    FlagScope& operator=(const FlagScope&) = delete;
    FlagScope& operator=(FlagScope&&) = delete;
    ~FlagScope() { *flag_ = before_; }

private:
    bool* flag_;
    bool before_;
};

/// A Simulation that advances without Python's global lock, and so must keep other threads away meanwhile. The flags
/// are read and written only under that lock, or by the one thread that advances.
class Game {
public:
    Game(const Net& flat, const SimulationOptions& options) : simulation_(flat, options) {
        for (std::uint32_t p = 0; p < flat.places.size(); ++p) places.push_back(simulation_.name(PlaceIndex{p}));
        for (std::uint32_t t = 0; t < flat.transitions.size(); ++t)
            transitions.push_back(simulation_.name(TransitionIndex{t}));
    }

    Simulation& simulation() {
        if (is_unlocked_) throw Error({}, "another thread is advancing this simulation", "Give each thread a copy");
        return simulation_;
    }

    Game copy() {
        std::ignore = simulation();
        Game other = *this;
        other.is_advancing_ = false;
        return other;
    }

    void stop() {
        simulation().stop();
        is_stopped_ = true;
    }

    /// Returns the number of firings. Each listener is a function of Python, or None.
    std::uint64_t advance(std::optional<double> until, std::uint64_t firings, const py::object& on_firing,
                          const py::object& on_marking, const py::object& on_event) {
        const Callbacks callbacks = begin(on_firing, on_marking, on_event);
        const FlagScope advancing(is_advancing_, true);
        std::uint64_t left = firings;
        while (advance_briefly(until, left, callbacks)) check_signals();
        return firings - left;
    }

    /// One firing is too short to be worth giving up the lock.
    py::object step(const py::object& on_firing, const py::object& on_marking, const py::object& on_event) {
        const Callbacks callbacks = begin(on_firing, on_marking, on_event);
        const FlagScope advancing(is_advancing_, true);
        const std::optional<Firing> made = simulation_.step(callbacks);
        if (!made) return py::none();
        return py::make_tuple(made->time, static_cast<std::uint32_t>(made->transition));
    }

    Texts places;
    Texts transitions;

private:
    template <class... Values>
    void call(const py::object& listener, Values... values) {
        const py::gil_scoped_acquire locked;
        const FlagScope open(is_unlocked_, false);
        listener(values...);
    }

    Callbacks begin(const py::object& on_firing, const py::object& on_marking, const py::object& on_event) {
        if (is_advancing_)
            throw Error({}, "this simulation is being advanced already", "Schedule an event, or advance a copy");
        is_stopped_ = false;
        Callbacks callbacks;
        if (!on_firing.is_none()) {
            callbacks.on_firing = [this, &on_firing](const Firing& firing) {
                call(on_firing, firing.time, static_cast<std::uint32_t>(firing.transition));
            };
        }
        if (!on_marking.is_none()) {
            callbacks.on_marking = [this, &on_marking](PlaceIndex place, Tokens tokens) {
                call(on_marking, static_cast<std::uint32_t>(place), tokens);
            };
        }
        if (!on_event.is_none()) {
            callbacks.on_event = [this, &on_event](const Event& event) {
                call(on_event, event.time, static_cast<std::uint64_t>(event.id));
            };
        }
        return callbacks;
    }

    /// Advances until it is time to check for signals, and returns whether there is more to do.
    bool advance_briefly(std::optional<double> until, std::uint64_t& left, const Callbacks& callbacks) {
        constexpr std::uint64_t firings_between_looks_at_the_clock = 16'384;
        const FlagScope unlocked(is_unlocked_, true);
        const py::gil_scoped_release released;
        const auto end = std::chrono::steady_clock::now() + time_between_signal_checks;
        while (std::chrono::steady_clock::now() < end) {
            const std::uint64_t wanted = std::min(left, firings_between_looks_at_the_clock);
            const std::uint64_t made =
                until ? simulation_.run_until(*until, wanted, callbacks) : simulation_.run_for(wanted, callbacks);
            left -= std::min(left, made);
            if (made < wanted || left == 0 || is_stopped_) return false;
        }
        return true;
    }

    Simulation simulation_;
    bool is_advancing_ = false;
    bool is_unlocked_ = false;
    bool is_stopped_ = false;
};

Game start(const LoadedNet& model, std::uint64_t seed, std::uint64_t run_number, double step) {
    return {model.expanded(), {seed, run_number, step}};
}

py::list future_firings(Game& game) {
    py::list firings;
    for (const Firing& firing : game.simulation().future_events())
        firings.append(py::make_tuple(firing.time, static_cast<std::uint32_t>(firing.transition)));
    return firings;
}

py::dict tokens_by_class(Game& game, const std::string& place) {
    const Simulation& simulation = game.simulation();
    const std::vector<Tokens> tokens = simulation.tokens_by_class(simulation.place(place));
    py::dict by_class;
    for (std::size_t c = 0; c < tokens.size(); ++c) by_class[py::str(simulation.classes()[c])] = tokens[c];
    return by_class;
}

}  // namespace

void bind_simulation(py::module_& core) {
    using Name = const std::string&;
    const auto place = [](Game& game, Name name) { return game.simulation().place(name); };
    const auto transition = [](Game& game, Name name) { return game.simulation().transition(name); };
    core.def("start_simulation", start, WithoutGil());
    py::class_<Game>(core, "Simulation")
        .def_readonly("places", &Game::places)
        .def_readonly("transitions", &Game::transitions)
        .def("copy", &Game::copy)
        .def("advance", &Game::advance)
        .def("step", &Game::step)
        .def("stop", &Game::stop)
        .def("put", [=](Game& game, Name name, Tokens count) { game.simulation().put(place(game, name), count); })
        .def("fire", [](Game& game, Name name) { game.simulation().fire(name); })
        .def("can_fire", [=](Game& game, Name name) { return game.simulation().can_fire(transition(game, name)); })
        .def("obstacles", [=](Game& game, Name name) { return game.simulation().obstacles(transition(game, name)); })
        .def("moves", [](Game& game) { return game.simulation().moves(); })
        .def("schedule",
             [](Game& game, double time, int priority) {
                 return static_cast<std::uint64_t>(game.simulation().schedule({time, priority}));
             })
        .def("cancel", [](Game& game, std::uint64_t event) { return game.simulation().cancel(EventId{event}); })
        .def("now", [](Game& game) { return game.simulation().now(); })
        .def("next_time", [](Game& game) { return game.simulation().next_time(); })
        .def("future_firings", future_firings)
        .def("marking", [](Game& game) { return game.simulation().marking(); })
        .def("tokens", [=](Game& game, Name name) { return game.simulation().tokens(place(game, name)); })
        .def("tokens_by_class", tokens_by_class)
        .def("firings", [](Game& game) { return game.simulation().firings(); })
        .def("firings_of", [=](Game& game, Name name) { return game.simulation().firings(transition(game, name)); });
}

}  // namespace pnsim::python
