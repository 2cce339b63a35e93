#include "net/work_station.hpp"

#include <algorithm>

namespace pnsim::net {

bool can_be_blocked(const CompiledNet& net, const Transition& transition) {
    return transition.when_full == WhenFull::wait && std::ranges::any_of(transition.links, [&](const Link& link) {
               return link.may_add() && net.places[link.place].capacity < unlimited;
           });
}

bool is_work_station(const CompiledNet& net, TransitionId id) {
    const Station& station = net.stations[id];
    const Transition& machine = net.transitions[id];
    const auto is_of_an_input = [&](const Test& test) {
        return test.high == unlimited && std::ranges::any_of(machine.links, [&](const Link& link) {
                   return link.place == test.place && link.may_remove();
               });
    };
    return station.timer == id && machine.is_timed() && station.servers == 1 && machine.guard.is_constant() &&
           machine.variable_tests.empty() && !machine.tests.empty() &&
           std::ranges::all_of(machine.tests, is_of_an_input) &&
           (can_be_blocked(net, machine) || !machine.speed.is_constant());
}

}  // namespace pnsim::net
