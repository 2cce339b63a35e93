#include "net/service.hpp"

#include <algorithm>

namespace pnsim::net {

Service service_in(const CompiledNet& net, PlaceId place, std::span<const TransitionId> takers) {
    Service service;
    bool moves_on = false;
    for (const TransitionId t : takers) {
        const Transition& taker = net.transitions[t];
        const auto leads_on = [](const Route& route) { return !route.to.empty(); };
        if (taker.is_timed()) service.servers.push_back(t);
        moves_on = moves_on || (!taker.is_timed() && std::ranges::any_of(taker.routes, leads_on));
    }
    const Place& held = net.places[place];
    if (moves_on && held.bound > 1 && held.bound >= held.capacity) return {};
    if (service.servers.size() != 1) return service;
    const Count& take = std::ranges::find(net.transitions[service.servers.front()].links, place, &Link::place)->take;
    if (take.is_constant()) service.served_per_clock = take.fixed;
    return service;
}

}  // namespace pnsim::net
