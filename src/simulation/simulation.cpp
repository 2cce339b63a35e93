#include "pnsim/simulation/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/words.hpp"
#include "net/marking_rule.hpp"
#include "simulation/engine.hpp"

namespace pnsim {

using simulation::Engine;

struct Simulation::Game {
    std::unique_ptr<Engine> engine;

    [[nodiscard]] const simulation::Plan& plan() const { return *engine->board().plan; }
    [[nodiscard]] const net::CompiledNet& net() const { return *plan().net; }

    /// Throws std::out_of_range for an index that the net does not have.
    [[nodiscard]] const simulation::TransitionState& state(TransitionIndex index, bool of_timer) const {
        const auto id = static_cast<net::TransitionId>(index);
        const net::Station& station = net().stations.at(id);
        return engine->board().transitions[plan().ranks[of_timer ? station.timer : id]];
    }

    [[nodiscard]] net::Marking marking() const {
        net::Marking marking(net().places.size());
        for (std::size_t p = 0; p < marking.size(); ++p) marking[p] = engine->board().places[p].tokens;
        return marking;
    }

    /// The engine knows what the marking does not say, such as whether a join has found its customer.
    [[nodiscard]] std::vector<net::TransitionId> moves() const {
        std::vector<net::TransitionId> moves;
        for (net::TransitionId t = 0; t < net().transitions.size(); ++t) {
            if (engine->due(t) < simulation::forever) moves.push_back(t);
        }
        net::MarkingRule(net(), marking(), engine->board().schedule_values).keep_foremost(moves);
        return moves;
    }

    void advance(simulation::Limits limits, const Listener& listener) const {
        const std::function<void(net::TransitionId)> tell = [&](net::TransitionId fired) {
            listener({plan().timebase.time(engine->now()), TransitionIndex{fired}});
        };
        if (listener) limits.listener = &tell;
        engine->advance(limits, nullptr);
    }
};

Simulation::Simulation(const Net& net, const SimulationOptions& options) {
    if (!std::isfinite(options.step) || options.step < 0) throw Error({}, "the step is negative or not finite");
    auto compiled = std::make_shared<const net::CompiledNet>(net::compile(net));
    simulation::PlanOptions planning{.observe = false, .step = options.step};
    if (options.by_hand) planning.shortcuts = simulation::Shortcuts::off;
    auto plan = std::make_shared<const simulation::Plan>(std::move(compiled), planning);
    game_ = std::make_unique<Game>(Game{Engine::create(std::move(plan), {options.seed, options.run})});
}

Simulation::Simulation(const Simulation& other) : game_(std::make_unique<Game>(Game{other.game_->engine->clone()})) {}

Simulation::Simulation(Simulation&& other) noexcept = default;

Simulation& Simulation::operator=(const Simulation& other) { return *this = Simulation(other); }

Simulation& Simulation::operator=(Simulation&& other) noexcept = default;

Simulation::~Simulation() = default;

std::optional<Firing> Simulation::step() {
    std::optional<Firing> made;
    run_for(1, [&](const Firing& firing) { made = firing; });
    return made;
}

std::uint64_t Simulation::run_for(std::uint64_t firings, const Listener& listener) {
    const std::uint64_t before = this->firings();
    game_->advance({.firings = before + std::min(firings, simulation::countless - before)}, listener);
    return this->firings() - before;
}

void Simulation::run_until(double time, const Listener& listener) {
    if (std::isnan(time)) throw Error({}, "the time to run until is not a number");
    if (time >= now()) game_->advance({.until = game_->plan().timebase.ticks(time)}, listener);
}

std::vector<std::string> Simulation::moves() const {
    std::vector<std::string> labels;
    for (const net::TransitionId t : game_->moves()) labels.push_back(net::transition_label(game_->net(), t));
    return labels;
}

std::vector<std::string> Simulation::obstacles(TransitionIndex transition) const {
    std::ignore = name(transition);
    const net::CompiledNet& net = game_->net();
    const auto is_part = [&](net::TransitionId t) { return TransitionIndex{net.transitions[t].origin} == transition; };
    const std::vector<net::TransitionId> next = game_->moves();
    if (std::ranges::any_of(next, is_part)) return {};
    const net::Marking marking = game_->marking();
    const net::MarkingRule rule(net, marking, game_->engine->board().schedule_values);
    std::vector<std::string> found;
    for (net::TransitionId t = 0; t < net.transitions.size(); ++t) {
        if (!is_part(t)) continue;
        // The later parts of a hold matter only while they have work.
        const auto& tests = net.transitions[t].tests;
        if (!tests.empty() && tests[0].place >= net.shown_places() && marking[tests[0].place] < tests[0].low) continue;
        if (!rule.is_enabled(t, &found)) continue;
        if (game_->engine->due(t) < simulation::forever) {
            const net::Transition& rival = net.transitions[next.front()];
            found.push_back(quote(net::transition_label(net, next.front())) + " goes first, " +
                            (rival.phase == net.transitions[t].phase ? "by priority" : "because it takes no time"));
        } else {
            found.emplace_back("the tokens that it would take do not allow it, or its clock never runs out");
        }
    }
    return found;
}

void Simulation::fire(std::string_view move) {
    const net::CompiledNet& net = game_->net();
    const std::vector<net::TransitionId> next = game_->moves();
    auto chosen = std::ranges::find(next, move, [&](net::TransitionId t) { return net::transition_label(net, t); });
    if (chosen == next.end()) {
        const TransitionIndex whole{net.transition_names.at(move, {}, "the move")};
        chosen = std::ranges::find(next, whole,
                                   [&](net::TransitionId t) { return TransitionIndex{net.transitions[t].origin}; });
        if (chosen == next.end()) throw Error({}, quote(move) + " cannot fire: " + listed(obstacles(whole)));
    }
    if (!game_->engine->fire(*chosen))
        throw Error({}, "the simulation is not played by hand", "Set SimulationOptions::by_hand");
}

double Simulation::now() const { return game_->plan().timebase.time(game_->engine->now()); }

double Simulation::next_time() const { return game_->plan().timebase.time(game_->engine->next_time()); }

std::vector<Firing> Simulation::future_events() const {
    const net::CompiledNet& net = game_->net();
    std::vector<Firing> events;
    for (net::TransitionId t = 0; t < net.stations.size(); ++t) {
        const simulation::Ticks due = std::min(game_->engine->due(t), game_->engine->due(net.stations[t].timer));
        if (due < simulation::forever) events.push_back({game_->plan().timebase.time(due), TransitionIndex{t}});
    }
    std::ranges::stable_sort(events, {}, &Firing::time);
    return events;
}

Tokens Simulation::tokens(PlaceIndex place) const {
    std::ignore = name(place);
    return game_->engine->board().places[static_cast<std::size_t>(place)].tokens;
}

std::vector<Tokens> Simulation::marking() const {
    std::vector<Tokens> marking = game_->marking();
    marking.resize(game_->net().shown_places());
    return marking;
}

Tokens Simulation::running_clocks(TransitionIndex transition) const {
    const simulation::TransitionState& timer = game_->state(transition, true);
    return timer.action.timing == simulation::Timing::immediate ? 0 : timer.clocks;
}

std::uint64_t Simulation::firings() const { return game_->engine->firings(); }

std::uint64_t Simulation::firings(TransitionIndex transition) const { return game_->state(transition, false).firings; }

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
