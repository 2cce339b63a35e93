// Tells queues from service stations by the transitions that take customers out of a place.
#include "net/flows/service.hpp"

#include <algorithm>

#include "net/flows/full_load.hpp"
#include "net/flows/workload.hpp"
#include "support/words.hpp"

namespace pnsim::net {
namespace {

const Count& taken_from(const Transition& transition, PlaceId place) { return transition.effect_on(place)->pre; }

/// Whether no number of servers limits the customers in the place: it is unbounded, or bounded only by its capacity.
bool is_open_queue(const Place& place) { return place.bound > 1 && place.bound >= place.capacity; }

/// Whether a condition other than its input arc asks how many tokens the place has.
bool looks_at(const Transition& transition, PlaceId place) {
    const auto is_it = [&](PlaceId other) { return other == place; };
    const auto is_more_than_input = [&](const Test& test) {
        const ArcEffect* effect = transition.effect_on(place);
        const Tokens taken = effect == nullptr ? 0 : effect->pre.fixed;
        return test.place == place && (test.high < unlimited || test.low > taken);
    };
    return code::mentions(transition.guard.code(), is_it) ||
           std::ranges::any_of(transition.tests, is_more_than_input) ||
           std::ranges::count(transition.variable_tests, place, &VariableTest::place) > 0;
}

bool moves_customers_on(const CompiledNet& net, const Transition& transition) {
    return std::ranges::any_of(net.routes_of(transition), [](const Route& route) { return !route.to.empty(); });
}

/// Whether the immediate transition lets customers in to be served: it takes a server from a pool or a hold, or leads
/// to where fewer fit.
bool admits(const CompiledNet& net, const Transition& transition, const Place& from) {
    for (const Route& route : net.routes_of(transition)) {
        for (const std::uint32_t i : route.to) {
            const PlaceId to = transition.effects[i].place;
            if (to >= net.shown_places() || net.places[to].bound < from.bound) return true;
            if (seizes_server(net, transition) || (is_open_queue(from) && looks_at(transition, to))) return true;
        }
    }
    return false;
}

/// Whether the delay is 0, in every marking, for a customer who has been there long enough, as max(0, limit - age) is.
bool is_deadline(const CompiledNet& net, const Transition& transition) {
    const Delay& delay = transition.delay;
    if (delay.law != Distribution::fixed && delay.law != Distribution::composed) return false;
    const auto counts_time = [](const Formula& value) {
        return value.uses(Op::age) || value.uses(Op::waited) || value.uses(Op::now);
    };
    if (std::ranges::none_of(delay.values, counts_time)) return false;
    constexpr Range longer_than_any_run{1e60, std::numeric_limits<double>::max()};
    std::vector<Range> in_the_end;
    for (const Formula& value : delay.values) {
        in_the_end.push_back(interpret<Range>(value, [&](const Instruction& leaf) {
            if (leaf.op == Op::now) return Range{1e100, longer_than_any_run.high};
            return leaf.op == Op::age || leaf.op == Op::waited ? longer_than_any_run : range_in_any_run(net, {leaf});
        }));
    }
    return (delay.composition ? delay.composition->bounds(in_the_end, Composition::Tails::cut) : in_the_end.front())
               .high <= 0;
}

/// Whether the transition runs a clock for each token in the place, in every marking.
bool times_every_token(const CompiledNet& net, const Transition& transition, PlaceId place) {
    const auto wants_one = [&](const Test& test) {
        return test.place == place && test.low == 1 && test.high == unlimited;
    };
    const Count& servers = transition.servers;
    const bool has_enough =
        servers.is_constant() ? servers.fixed >= net.places[place].bound : servers.variable.front().is(infinity);
    return taken_from(transition, place).is(1) && has_enough && transition.guard.is(1) && transition.where.is(1) &&
           transition.room.empty() && transition.variable_tests.empty() &&
           std::ranges::all_of(transition.tests, wants_one) && transition.has_constant_arcs();
}

/// Whether the transition's clocks never stand still.
bool keeps_running(const CompiledNet& net, const Transition& transition) {
    const Station& station = net.stations[transition.origin];
    if (station.workload.running != none) return false;
    if (transition.speed.is_constant()) return !transition.speed.is(0);
    // A clock runs only while its places have tokens, so 1 / #cpu is never 0.
    const auto speed = interpret<Range>(transition.speed, [&](const Instruction& leaf) {
        Range range = range_in_any_run(net, {leaf});
        for (const ArcEffect& effect : transition.effects) {
            if (leaf.op == Op::tokens && leaf.index == effect.place) range.low = static_cast<double>(effect.pre.fixed);
        }
        return range;
    });
    return speed.is_never_zero();
}

/// Whether the delay may be the customers' patience, for which each has an independent clock. Clocks that slow each
/// other down are processor sharing instead.
bool may_be_patience(const Transition& timer) { return timer.servers.is(unlimited) && !pace_follows_queue(timer); }

Service unclear(std::vector<TransitionId> servers, std::string why) {
    return {.kind = Service::Kind::unclear, .servers = std::move(servers), .why_unclear = std::move(why)};
}

std::string how_to_declare(const Place& place) {
    return " If all in " + quote(place.name) + " wait, give it role=queue; if all are served, role=service.";
}

}  // namespace

bool seizes_server(const CompiledNet& net, const Transition& transition) {
    return std::ranges::any_of(transition.effects, [&](const ArcEffect& effect) {
        return effect.may_remove() && net.place_uses[effect.place].pool > 0;
    });
}

std::optional<Waiting> who_waits(const CompiledNet& net, const ServiceAnalysis& services, FlowId flow) {
    if (net.flows[net.flows[flow].outermost].regrouped_by != none) return std::nullopt;
    Waiting waiting;
    bool has_service = false;
    for (const PlaceId place : net.flows[flow].places) {
        const Service service = services.in(place);
        if (service.kind == Service::Kind::unclear) return std::nullopt;
        has_service =
            has_service || service.kind != Service::Kind::all_wait || net.place_uses[place].role == Role::queue;
        if (service.kind == Service::Kind::by_clocks) {
            const Transition& server = net.transitions[service.servers.front()];
            const bool takes_it_first = server.first_input == place || place >= net.shown_places();
            if (service.per_clock != 1 || !takes_it_first || !keeps_running(net, server)) return std::nullopt;
            waiting.servers.push_back(service.servers.front());
        }
        if (service.kind == Service::Kind::by_clocks || service.kind == Service::Kind::all_wait)
            waiting.places.push_back(place);
    }
    return has_service ? std::optional(waiting) : std::nullopt;
}

ServiceAnalysis::ServiceAnalysis(const CompiledNet& net)
    : net_(net),
      takers_(net.transitions_by_place(&ArcEffect::may_remove)),
      steps_in_(net.places.size()),
      steps_out_(net.places.size()),
      routes_by_state_(net.places.size()),
      is_read_(net.places.size()),
      fed_by_timer_(net.places.size()) {
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        const Transition& transition = net.transitions[t];
        for (const ArcEffect& effect : transition.effects) {
            if (effect.may_add() && transition.is_timed() && net.routes[t].empty()) fed_by_timer_[effect.place] = true;
        }
        for (const Test& test : transition.tests) {
            if (test.low > 0 && !transition.may_remove_from(test.place)) is_read_[test.place] = true;
        }
        for (const Instruction& step : transition.guard.code()) {
            if (step.op == Op::tokens) is_read_[step.index] = true;
        }
        add_steps_of(t);
    }
    for (PlaceId p = 0; p < net.places.size(); ++p) routes_by_state_[p] = choose_by_state(steps_out_[p]);
}

void ServiceAnalysis::add_steps_of(TransitionId t) {
    const Transition& transition = net_.transitions[t];
    for (const Route& route : net_.routes[t]) {
        if (route.to.size() != 1 || route.from.size() > 1) continue;
        const PlaceId from = route.from.empty() ? none : transition.effects[route.from.front()].place;
        const PlaceId to = transition.effects[route.to.front()].place;
        steps_in_[to].push_back({t, from});
        if (from != none && !transition.is_timed()) steps_out_[from].push_back({t, to});
    }
}

bool ServiceAnalysis::choose_by_state(const std::vector<Step>& steps) const {
    const auto leads_elsewhere = [&](const Step& step) { return step.place != steps.front().place; };
    const auto asks_state = [&](const Step& step) {
        const Transition& choice = net_.transitions[step.transition];
        return choice.tests.size() > 1 || !choice.room.empty() || !choice.variable_tests.empty() ||
               !choice.guard.is_constant() || !choice.weight.is_constant();
    };
    return std::ranges::any_of(steps, leads_elsewhere) && std::ranges::any_of(steps, asks_state);
}

Service ServiceAnalysis::in(PlaceId place) const {
    const auto ends_hold = [&](TransitionId t) { return net_.transitions[t].phase == Phase::end_of_hold; };
    if (std::ranges::any_of(takers_[place], ends_hold)) return {Service::Kind::blocked};
    const PlaceId named = place_behind(place);
    const Role role = net_.place_uses[named].role;
    if (role == Role::queue) return {};
    if (role == Role::service || role == Role::station) {
        std::vector<TransitionId> timed = takers_[place];
        std::erase_if(timed, [&](TransitionId t) { return !net_.transitions[t].is_timed(); });
        const std::vector<TransitionId> servers = servers_among(std::move(timed), place);
        if (role == Role::service) return {Service::Kind::all_served, servers};
        if (servers.size() == 1 && taken_from(net_.transitions[servers.front()], place).is_constant()) {
            return {Service::Kind::by_clocks, servers, taken_from(net_.transitions[servers.front()], place).fixed};
        }
        return by_ways_out(place);
    }
    Service service = by_ways_out(place);
    const auto orbit = std::ranges::find_if(service.servers, [&](TransitionId t) { return may_be_orbit(named, t); });
    if (orbit == service.servers.end()) return service;
    return unclear({}, "Those in " + quote(net_.places[named].name) +
                           " may be waiting to try again, rather than being served by " +
                           quote(net_.transitions[*orbit].name) +
                           ". If they wait, give the place role=queue; if not, role=station.");
}

// A hold with a server for everyone takes each token at once, so what the model says of the place is meant of the hold.
PlaceId ServiceAnalysis::place_behind(PlaceId place) const {
    if (place < net_.shown_places() || steps_in_[place].size() != 1) return place;
    const auto& [start, from] = steps_in_[place].front();
    const Transition& transition = net_.transitions[start];
    const bool takes_at_once = from != none && !transition.is_timed() && transition.tests.size() == 1 &&
                               transition.variable_tests.empty() && transition.guard.is(1) && transition.where.is(1);
    return takes_at_once ? from : place;
}

Service ServiceAnalysis::by_ways_out(PlaceId place) const {
    const Place& model = net_.places[place];
    std::vector<TransitionId> timed;
    std::vector<const Transition*> movers;
    std::vector<const Transition*> exits;
    for (const TransitionId t : takers_[place]) {
        const Transition& taker = net_.transitions[t];
        if (taker.is_timed()) {
            timed.push_back(t);
        } else if (!taken_from(taker, place).is(0)) {
            (moves_customers_on(net_, taker) ? movers : exits).push_back(&taker);
        }
    }
    if (timed.empty()) return {};
    const bool all_are_patience = std::ranges::all_of(timed, [&](TransitionId t) {
        const Transition& taker = net_.transitions[t];
        return may_be_patience(taker) || taken_from(taker, place).is(0) || is_deadline(net_, taker);
    });
    const Transition* diversion = nullptr;
    for (const Transition* mover : movers) {
        const bool is_admission = admits(net_, *mover, model);
        // A timer that chooses its customers may serve those whom this transition does not choose.
        const bool divides = !mover->where.is(1) && !is_admission && std::ranges::any_of(timed, [&](TransitionId t) {
            return !net_.transitions[t].where.is(1);
        });
        if (divides) {
            diversion = mover;
            continue;
        }
        if (!is_admission && !is_open_queue(model)) continue;  // it interrupts a service
        if (all_are_patience || (is_admission && !looks_at(*mover, place))) return {};
        diversion = mover;
    }
    // The flow may end where the service begins. An exit that only trims the place is no such start.
    for (const Transition* exit : exits) {
        if (!all_are_patience || !is_open_queue(model) || looks_at(*exit, place)) continue;
        if (seizes_server(net_, *exit)) return {};
        diversion = exit;
    }
    const std::vector<TransitionId> servers = servers_among(std::move(timed), place);
    const std::string& first = net_.transitions[servers.front()].name;
    if (diversion != nullptr) {
        return unclear(servers, "Those in " + quote(model.name) + " may be served there by " + quote(first) +
                                    ", or only wait for " + quote(diversion->name) +
                                    ". Give the place role=station in the first case, and role=queue in the second.");
    }
    if (servers.size() == 1) return by_only_server(place, servers.front());
    const auto serves_all = [&](TransitionId t) {
        return times_every_token(net_, net_.transitions[t], place) && keeps_running(net_, net_.transitions[t]);
    };
    if (std::ranges::all_of(servers, serves_all)) return {Service::Kind::all_served, servers};
    return unclear(servers, quote(first) + " and " + quote(net_.transitions[servers[1]].name) +
                                " both time the customers in " + quote(model.name) +
                                ", so it is unclear how many are served." + how_to_declare(model));
}

Service ServiceAnalysis::by_only_server(PlaceId place, TransitionId server) const {
    const Place& model = net_.places[place];
    const Transition& timer = net_.transitions[server];
    const Count& taken = taken_from(timer, place);
    const auto because = [&](const std::string& cause, const std::string& hint) {
        return unclear({server}, quote(timer.name) + " " + cause + "." + hint);
    };
    if (!taken.is_constant()) return because("takes batches of varying size", how_to_declare(model));
    if (is_deadline(net_, timer)) return because("only waits for a deadline", how_to_declare(model));
    if (may_stall(net_, timer))
        return because("has a delay that may be infinite", " Stop it with a speed of 0 instead.");
    if (timer.servers.is(1) && model.bound > taken.fixed && pace_follows_queue(timer)) {
        return because(
            "has one clock whose pace changes with " + quote(model.name) + ", and may stand for several servers",
            " Give their number as servers=N and the delay of one; or, if it is one server, give the place "
            "role=station.");
    }
    if (is_last_stage(timer, place)) {
        return because(
            "may be only the last stage of the service of those in " + quote(model.name),
            " Move the customers through the stages; or, if it is the whole service, give the place role=station.");
    }
    if (times_every_token(net_, timer, place) && keeps_running(net_, timer))
        return {Service::Kind::all_served, {server}};
    return {Service::Kind::by_clocks, {server}, taken.fixed};
}

// Finds the servers among the timed transitions that take from a place. A reset, a deadline and, in a queue, a patience
// with `servers=inf` count as servers only if there is no other.
std::vector<TransitionId> ServiceAnalysis::servers_among(std::vector<TransitionId> timed, PlaceId place) const {
    const auto rule_out = [&](const auto& is_no_server) {
        const auto is_out = [&](TransitionId t) { return is_no_server(net_.transitions[t]); };
        if (!std::ranges::all_of(timed, is_out)) std::erase_if(timed, is_out);
    };
    rule_out([&](const Transition& t) { return taken_from(t, place).is(0); });
    rule_out([&](const Transition& t) { return is_deadline(net_, t); });
    // Transitions that each choose their own customers may all be servers, whether or not they have one for everyone.
    const bool all_choose =
        std::ranges::none_of(timed, [&](TransitionId t) { return net_.transitions[t].where.is(1); });
    if (!all_choose && (is_open_queue(net_.places[place]) || net_.place_uses[place].role == Role::station)) {
        rule_out(may_be_patience);
    }
    return timed;
}

// Earlier stages may work on a customer who stays in the place, and hand the server a token when they are done.
bool ServiceAnalysis::is_last_stage(const Transition& server, PlaceId place) const {
    return is_read_[place] && std::ranges::any_of(server.effects, [&](const ArcEffect& effect) {
               return effect.may_remove() && net_.flow_of(effect.place) == none && fed_by_timer_[effect.place];
           });
}

}  // namespace pnsim::net
