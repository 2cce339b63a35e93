#include "net/service.hpp"

#include <algorithm>

namespace pnsim::net {
namespace {

const Count& taken_from(const Transition& transition, PlaceId place) {
    return std::ranges::find(transition.links, place, &Link::place)->take;
}

/// Whether no count of servers limits its customers: it has no bound, or only its capacity.
bool is_open_queue(const Place& place) { return place.bound > 1 && place.bound >= place.capacity; }

/// Whether the immediate transition lets customers in to be served, as against interrupting their service. Where the
/// place does not tell, the transition does: it takes a server from a pool or a hold, or leads to where fewer fit.
bool starts_service(const CompiledNet& net, const Transition& transition, const Place& from) {
    const auto seizes = [&](const Link& link) { return link.may_remove() && net.places[link.place].pool > 0; };
    for (const Route& route : transition.routes) {
        for (const std::uint32_t i : route.to) {
            const PlaceId to = transition.links[i].place;
            if (is_open_queue(from) || to >= net.shown_places() || net.places[to].bound < from.bound) return true;
            if (std::ranges::any_of(transition.links, seizes)) return true;
        }
    }
    return false;
}

/// Whether it leaves no time to a customer who has been there long enough, as max(0, limit - age) does.
bool is_deadline(const Transition& transition) {
    if (transition.delay.law != Law::fixed) return false;
    const Formula& delay = transition.delay.values.front();
    const auto at_long_last = [](Op op, std::uint32_t) { return op == Op::age || op == Op::waited ? 1e100 : 1.0; };
    return (delay.uses(Op::age) || delay.uses(Op::waited)) && delay.evaluate(at_long_last) <= 0;
}

/// Whether each token in the place has one of its clocks, in every marking.
bool times_every_token(const CompiledNet& net, const Transition& transition, PlaceId place) {
    const auto wants_one = [&](const Test& test) {
        return test.place == place && test.low == 1 && test.high == unlimited;
    };
    return taken_from(transition, place).is(1) && transition.servers.fixed >= net.places[place].bound &&
           transition.guard.is(1) && transition.room.empty() && transition.variable_tests.empty() &&
           std::ranges::all_of(transition.tests, wants_one) &&
           std::ranges::all_of(transition.links, &Link::is_constant);
}

}  // namespace

Service service_in(const CompiledNet& net, PlaceId place, std::span<const TransitionId> takers) {
    std::vector<TransitionId> servers;
    for (const TransitionId t : takers) {
        const Transition& taker = net.transitions[t];
        if (taker.is_timed()) {
            servers.push_back(t);
        } else if (starts_service(net, taker, net.places[place])) {
            return {};
        }
    }
    const auto all = [&](const auto& holds) {
        return std::ranges::all_of(servers, [&](TransitionId t) { return holds(net.transitions[t]); });
    };
    const auto rule_out = [&](const auto& is_no_server) {
        if (!all(is_no_server))
            std::erase_if(servers, [&](TransitionId t) { return is_no_server(net.transitions[t]); });
    };
    rule_out([&](const Transition& t) { return taken_from(t, place).is(0); });
    rule_out(is_deadline);
    if (is_open_queue(net.places[place])) rule_out([](const Transition& t) { return t.servers.is(unlimited); });

    if (servers.size() == 1) {
        const Count& take = taken_from(net.transitions[servers.front()], place);
        return {servers, take.is_constant() ? std::optional(take.fixed) : std::nullopt};
    }
    const bool nobody_waits = all([&](const Transition& t) { return times_every_token(net, t, place); });
    return {servers, nobody_waits ? std::optional<Tokens>(1) : std::nullopt};
}

}  // namespace pnsim::net
