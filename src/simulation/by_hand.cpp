// Lets a program put tokens into a Simulation and fire its transitions, and explains why a transition cannot fire.
#include <algorithm>

#include "net/semantics/marking_rule.hpp"
#include "simulation/game.hpp"
#include "support/words.hpp"

namespace pnsim {

using net::TransitionId;

namespace {

const char* why_it_goes_first(const net::MarkingRule& rule, const net::Transition& winner,
                              const net::Transition& loser) {
    if (winner.phase != loser.phase) return "because it takes no time";
    if (winner.weight.inspects_tokens() || loser.weight.inspects_tokens()) return "by priority";
    if (winner.weight.uses(net::Op::number) || loser.weight.uses(net::Op::number)) return "by priority";
    return rule.value(loser.weight) == 0 && rule.value(winner.weight) > 0 ? "because this one has the weight 0"
                                                                          : "by priority";
}

}  // namespace

/// Asks the engine, because the marking alone does not say whether a join has found its customer, for example.
std::vector<TransitionId> Simulation::Game::moves() const {
    std::vector<TransitionId> moves;
    for (TransitionId t = 0; t < net().transitions.size(); ++t) {
        if (engine->due(t) < simulation::forever) moves.push_back(t);
    }
    net::MarkingRule(net(), marking(), engine->state().schedule_values).keep_foremost(moves);
    return moves;
}

TransitionId Simulation::Game::part_that_can_fire(TransitionIndex transition) const {
    const auto id = static_cast<TransitionId>(transition);
    const net::Station& station = net().stations.at(id);
    std::vector<TransitionId> next = engine->ready();
    if (next.empty())
        return net().transitions[station.timer].is_timed() && state(station.timer).clocks > 0 ? station.timer
                                                                                              : net::none;
    for (const TransitionId own : {id, station.start}) {
        if (engine->due(own) < simulation::forever) next.push_back(own);
    }
    // Copying the marking of a large net costs more than all the rest.
    const bool needs_marking = std::ranges::any_of(next, [&](TransitionId t) {
        return !net().transitions[t].priority.is_constant() || !net().transitions[t].weight.is_constant();
    });
    net::MarkingRule(net(), needs_marking ? marking() : net::Marking{}, engine->state().schedule_values)
        .keep_foremost(next);
    const auto part = std::ranges::find(next, transition,
                                        [&](TransitionId t) { return TransitionIndex{net().transitions[t].origin}; });
    return part == next.end() ? net::none : *part;
}

void Simulation::put(PlaceIndex place, Tokens count) {
    const Tokens held = tokens(place);
    const net::Place& target = game_->net().places[static_cast<net::PlaceId>(place)];
    if (count < 0) throw Error({}, "the number of tokens to put is negative", "Take tokens by firing a transition");
    const auto schedule = [&](net::Op op, std::uint32_t index) { return game_->engine->state().variable(op, index); };
    const double scheduled = target.scheduled_capacity ? target.scheduled_capacity->evaluate(schedule) : net::infinity;
    if (count > target.capacity - held || (count > 0 && static_cast<double>(held + count) > scheduled)) {
        throw Error(target.position, quote(target.name) + " holds " + std::to_string(held) +
                                         " tokens, and has no room for " + std::to_string(count) + " more");
    }
    game_->engine->put(static_cast<net::PlaceId>(place), count);
}

bool Simulation::can_fire(TransitionIndex transition) const {
    return game_->part_that_can_fire(transition) != net::none;
}

void Simulation::fire(TransitionIndex transition) {
    const TransitionId part = game_->part_that_can_fire(transition);
    if (part == net::none) {
        std::string reasons;
        for (const std::string& obstacle : obstacles(transition)) reasons += (reasons.empty() ? ": " : "; ") + obstacle;
        throw Error({}, quote(name(transition)) + " cannot fire" + reasons);
    }
    game_->engine->fire(part);
}

void Simulation::fire(std::string_view move) {
    const net::CompiledNet& net = game_->net();
    if (!net.transition_names.find(move)) {
        for (const TransitionId part : game_->moves()) {
            if (net::transition_label(net, part) == move) return game_->engine->fire(part);
        }
    }
    fire(TransitionIndex{net.transition_names.at(move, {}, "the move")});
}

std::vector<std::string> Simulation::moves() const {
    std::vector<std::string> labels;
    for (const TransitionId t : game_->moves()) labels.push_back(net::transition_label(game_->net(), t));
    return labels;
}

std::vector<std::string> Simulation::obstacles(TransitionIndex transition) const {
    if (can_fire(transition)) return {};
    const net::CompiledNet& net = game_->net();
    const std::vector<TransitionId> next = game_->moves();
    const net::Marking marking = game_->marking();
    const net::MarkingRule rule(net, marking, game_->engine->state().schedule_values);
    std::vector<std::string> found;
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        if (TransitionIndex{net.transitions[t].origin} != transition) continue;
        // The later parts of a hold matter only while they have work.
        const auto& tests = net.transitions[t].tests;
        if (!tests.empty() && tests[0].place >= net.shown_places() && marking[tests[0].place] < tests[0].low) continue;
        if (!rule.is_enabled(t, &found)) continue;
        if (game_->engine->due(t) < simulation::forever || game_->state(t).clocks > 0) {
            found.push_back(quote(net::transition_label(net, next.front())) + " goes first, " +
                            why_it_goes_first(rule, net.transitions[next.front()], net.transitions[t]));
        } else {
            found.emplace_back("the tokens that it would take do not allow it");
        }
    }
    return found;
}

}  // namespace pnsim
