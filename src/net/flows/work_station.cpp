// Recognises a single machine by its servers, its arcs and its speed.
#include "net/flows/work_station.hpp"

#include <algorithm>

namespace pnsim::net {

bool is_work_station(const CompiledNet& net, TransitionId id) {
    const Station& station = net.stations[id];
    const Transition& timer = net.transitions[station.timer];
    const Transition& start = net.transitions[station.start];
    const auto asks_for_work_or_the_server = [&](const Test& test) {
        return test.place >= net.shown_places() || (test.high == unlimited && start.may_remove_from(test.place));
    };
    return timer.is_timed() && station.servers == 1 && start.guard.is_constant() && start.where.is_constant() &&
           start.variable_tests.empty() && std::ranges::any_of(start.effects, &ArcEffect::may_remove) &&
           !start.tests.empty() && std::ranges::all_of(start.tests, asks_for_work_or_the_server) &&
           (can_be_blocked(net, net.transitions[id]) || !timer.speed.is_constant());
}

}  // namespace pnsim::net
