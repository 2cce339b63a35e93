// Advances a Simulation, calls the program's callbacks, and answers its queries.
#include "pnsim/simulation/simulation.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "simulation/engine/customer_tables.hpp"
#include "simulation/game.hpp"

namespace pnsim {
namespace {

using simulation::Engine;
using simulation::forever;
using simulation::StopReason;
using simulation::Ticks;

void report_marking(const simulation::SimulationState& run_state, const net::Transition& fired,
                    const Callbacks& callbacks) {
    for (const net::ArcEffect& effect : fired.effects) {
        if (effect.place >= run_state.tables->net->shown_places() || effect.only_reads()) continue;
        callbacks.on_marking(PlaceIndex{effect.place}, run_state.places[effect.place].tokens);
    }
}

Ticks ticks_of(const simulation::EngineTables& tables, double time) {
    if (std::isnan(time)) throw Error({}, "the time to run until is not a number");
    return time < 0 ? -1 : tables.timebase.ticks(time);
}

}  // namespace

std::vector<Tokens> Simulation::Game::marking() const {
    std::vector<Tokens> marking(net().places.size());
    for (std::size_t p = 0; p < marking.size(); ++p) marking[p] = engine->state().places[p].tokens;
    return marking;
}

bool Simulation::Game::advance(Ticks until, std::uint64_t firings, const Callbacks& callbacks) {
    if (advancing) throw Error({}, "a callback advances its own simulation", "Schedule an event, or advance a copy");
    const auto clear = [](bool* flag) { *flag = false; };
    const std::unique_ptr<bool, decltype(clear)> at_exit(&(advancing = true), clear);
    stopping = false;

    const simulation::SimulationState& run_state = engine->state();
    const simulation::Listener listener = [&](const net::Transition& part, bool counts, double time) {
        if (callbacks.on_marking) report_marking(run_state, part, callbacks);
        if (counts && callbacks.on_firing) callbacks.on_firing({time, TransitionIndex{part.origin}});
    };
    const bool listens = callbacks.on_firing || callbacks.on_marking;
    while (!stopping) {
        const Ticks event = user_events.next_time();
        const StopReason stop_reason = engine->advance(
            {.until = std::min(until, event), .firings = firings, .listener = listens ? &listener : nullptr}, nullptr);
        if (stop_reason == StopReason::interrupted) continue;
        if (stop_reason == StopReason::firings || event > until || event == forever) break;
        if (!callbacks.on_event)
            throw Error({}, "an event is due, but nothing receives it", "Pass Callbacks::on_event");
        callbacks.on_event(user_events.pop());
    }
    return !stopping;
}

Simulation::Simulation(const Net& net, const SimulationOptions& options) {
    if (!std::isfinite(options.step) || options.step < 0) throw Error({}, "the step is negative or not finite");
    auto compiled = std::make_shared<const net::CompiledNet>(net::compile(net, {.open = true}));
    auto tables = std::make_shared<const simulation::EngineTables>(
        std::move(compiled), simulation::TableChoices{.observe = false, .step = options.step, .open = true});
    game_ = std::make_unique<Game>(Game{Engine::create(std::move(tables), {options.seed, options.run})});
}

Simulation::Simulation(const Simulation& other)
    : game_(std::make_unique<Game>(Game{other.game_->engine->clone(), other.game_->user_events})) {}

Simulation::Simulation(Simulation&& other) noexcept = default;

Simulation& Simulation::operator=(const Simulation& other) { return *this = Simulation(other); }

Simulation& Simulation::operator=(Simulation&& other) noexcept = default;

Simulation::~Simulation() = default;

std::optional<Firing> Simulation::step(const Callbacks& callbacks) {
    std::optional<Firing> made;
    Callbacks recording{.on_marking = callbacks.on_marking, .on_event = callbacks.on_event};
    recording.on_firing = [&](const Firing& firing) {
        made = firing;
        if (callbacks.on_firing) callbacks.on_firing(firing);
    };
    // A firing that a callback makes by hand does not count as the step.
    for (bool goes_on = true; goes_on && !made;) {
        const std::uint64_t before = firings();
        goes_on = game_->advance(forever, before + 1, recording) && firings() > before;
    }
    return made;
}

std::uint64_t Simulation::run_for(std::uint64_t firings, const Callbacks& callbacks) {
    const std::uint64_t before = this->firings();
    game_->advance(forever, before + std::min(firings, simulation::countless - before), callbacks);
    return this->firings() - before;
}

void Simulation::run_until(double time, const Callbacks& callbacks) {
    game_->advance(ticks_of(game_->tables(), time), simulation::countless, callbacks);
}

std::uint64_t Simulation::run_until(double time, std::uint64_t most_firings, const Callbacks& callbacks) {
    const std::uint64_t before = firings();
    game_->advance(ticks_of(game_->tables(), time), before + std::min(most_firings, simulation::countless - before),
                   callbacks);
    return firings() - before;
}

void Simulation::run_paced(double time, double seconds_per_unit, const Callbacks& callbacks,
                           const std::stop_token& token) {
    using Seconds = std::chrono::duration<double>;
    constexpr Seconds longest_sleep{3600};  // This keeps a far time from overflowing the type of the wall clock.
    if (!(seconds_per_unit > 0) || std::isinf(seconds_per_unit)) throw Error({}, "the pace is not a positive number");
    const Ticks until = ticks_of(game_->tables(), time);
    const auto began = std::chrono::steady_clock::now();
    const double from = now();
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    while (!token.stop_requested()) {
        const Ticks next = std::min({until, game_->engine->next_time(), game_->user_events.next_time()});
        if (next >= forever) return;
        const Seconds due((game_->tables().timebase.time(next) - from) * seconds_per_unit);
        if (const Seconds left = due - (std::chrono::steady_clock::now() - began); left.count() > 0) {
            alarm.wait_for(lock, token, std::min(left, longest_sleep), [] { return false; });
        } else if (!game_->advance(next, simulation::countless, callbacks) || next == until) {
            return;
        }
    }
}

void Simulation::stop() {
    game_->stopping = true;
    game_->engine->interrupt();
}

EventId Simulation::schedule(Event event) {
    const simulation::EngineTables& tables = game_->tables();
    Ticks time = std::isfinite(event.time) ? ticks_of(tables, event.time) : forever;
    if (time >= simulation::farthest / 2) throw Error({}, "the time of the event is not finite, or too far away");
    if (event.time < now() && time < game_->engine->now()) throw Error({}, "the time of the event is past");
    time = tables.up_to_grid(std::max(time, game_->engine->now()));
    game_->engine->interrupt();
    return game_->user_events.add(time, std::move(event));
}

bool Simulation::cancel(EventId event) {
    game_->engine->interrupt();
    return game_->user_events.cancel(event);
}

double Simulation::now() const { return game_->tables().timebase.time(game_->engine->now()); }

double Simulation::next_time() const {
    return game_->tables().timebase.time(std::min(game_->engine->next_time(), game_->user_events.next_time()));
}

std::vector<Firing> Simulation::future_events() const {
    const net::CompiledNet& net = game_->net();
    std::vector<Firing> events;
    for (net::TransitionId t = 0; t < net.stations.size(); ++t) {
        const simulation::Ticks due = std::min(game_->engine->due(t), game_->engine->due(net.stations[t].timer));
        if (due < simulation::forever) events.push_back({game_->tables().timebase.time(due), TransitionIndex{t}});
    }
    std::ranges::stable_sort(events, {}, &Firing::time);
    return events;
}

Tokens Simulation::tokens(PlaceIndex place) const {
    std::ignore = name(place);
    return game_->engine->state().places[static_cast<std::size_t>(place)].tokens;
}

const std::vector<std::string>& Simulation::classes() const { return game_->net().classes; }

std::vector<Tokens> Simulation::tokens_by_class(PlaceIndex place) const {
    std::ignore = name(place);
    if (classes().empty()) return {};
    const std::uint32_t first = game_->tables().customers->places[static_cast<std::size_t>(place)].tally;
    std::vector<Tokens> counts;
    for (std::size_t c = 0; first != net::none && c < classes().size(); ++c)
        counts.push_back(static_cast<Tokens>(game_->engine->state().tallies[first + c].level));
    return counts;
}

std::vector<Tokens> Simulation::marking() const {
    std::vector<Tokens> marking = game_->marking();
    marking.resize(game_->net().shown_places());
    return marking;
}

Tokens Simulation::running_clocks(TransitionIndex transition) const {
    const simulation::TransitionState& timer =
        game_->state(game_->net().stations.at(static_cast<net::TransitionId>(transition)).timer);
    return timer.hot.timing == simulation::Timing::immediate ? 0 : timer.clocks;
}

std::uint64_t Simulation::firings() const { return game_->engine->firings(); }

std::uint64_t Simulation::firings(TransitionIndex transition) const {
    std::ignore = name(transition);
    return game_->state(static_cast<net::TransitionId>(transition)).firings;
}

PlaceIndex Simulation::place(std::string_view name) const {
    return PlaceIndex{game_->net().place_names.at(name, {}, "the program")};
}

TransitionIndex Simulation::transition(std::string_view name) const {
    return TransitionIndex{game_->net().transition_names.at(name, {}, "the program")};
}

const std::string& Simulation::name(PlaceIndex place) const {
    return game_->net().place_names.shown().at(static_cast<std::size_t>(place));
}

const std::string& Simulation::name(TransitionIndex transition) const {
    return game_->net().transition_names.shown().at(static_cast<std::size_t>(transition));
}

}  // namespace pnsim
