// Recognises a single machine by its servers, its arcs and its speed.
#include "net/flows/work_station.hpp"

#include <algorithm>

namespace pnsim::net {

bool can_be_blocked(const CompiledNet& net, const Transition& transition) {
    return transition.when_full == WhenFull::wait &&
           std::ranges::any_of(transition.effects, [&](const ArcEffect& effect) {
               return effect.may_add() && net.places[effect.place].capacity < unlimited;
           });
}

bool is_work_station(const CompiledNet& net, TransitionId id) {
    const Station& station = net.stations[id];
    const Transition& timer = net.transitions[station.timer];
    const Transition& start = net.transitions[station.start];
    const auto asks_for_work_or_the_server = [&](const Test& test) {
        const auto removes = [&](const ArcEffect& effect) { return effect.place == test.place && effect.may_remove(); };
        return test.place >= net.shown_places() ||
               (test.high == unlimited && std::ranges::any_of(start.effects, removes));
    };
    return timer.is_timed() && station.servers == 1 && start.guard.is_constant() && start.variable_tests.empty() &&
           std::ranges::any_of(start.effects, &ArcEffect::may_remove) && !start.tests.empty() &&
           std::ranges::all_of(start.tests, asks_for_work_or_the_server) &&
           (can_be_blocked(net, net.transitions[id]) || !timer.speed.is_constant());
}

}  // namespace pnsim::net
