// Resolves and nests the flows, and derives the routes by which transitions carry customers through them.
#include "net/flows/flows.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "support/words.hpp"

namespace pnsim::net {
namespace {

constexpr std::size_t max_flow_depth = 64;

Flow resolve(const pnsim::Flow& model, CompiledNet& net) {
    const std::string subject = "the flow " + quote(model.name);
    Flow flow{.name = model.name, .position = model.position};
    std::unordered_set<PlaceId> seen;
    for (const std::string& name : model.places) {
        const PlaceId place = net.place_names.at(name, model.position, subject);
        if (net.places[place].counter) {
            net.notes.push_back(quote(name) + " only counts, so " + subject + " ends where its customers reach it.");
        } else if (seen.insert(place).second) {
            flow.places.push_back(place);
        }
    }
    if (flow.places.empty()) {
        throw Error(model.position, subject + " has no place that customers leave",
                    "List where they wait and are served");
    }
    return flow;
}

/// Arranges the flows as a forest. They are taken from the largest to the smallest, and each must lie wholly inside the
/// flow that so far owns its places.
void nest(CompiledNet& net) {
    std::vector<FlowId> order(net.flows.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](FlowId f) { return net.flows[f].places.size(); });
    std::vector<std::size_t> depths(net.flows.size());
    for (const FlowId id : order) {
        Flow& flow = net.flows[id];
        flow.parent = net.flow_of(flow.places.front());
        for (const PlaceId place : flow.places) {
            const FlowId owner = std::exchange(net.place_uses[place].flow, id);
            if (owner == flow.parent) continue;
            const bool owner_is_inner = flow.parent == none || (owner != none && depths[owner] > depths[flow.parent]);
            const Flow& other = net.flows[owner_is_inner ? owner : flow.parent];
            throw Error(flow.position, "the flows " + quote(flow.name) + " and " + quote(other.name) + " overlap",
                        "Two flows must be disjoint, or one must lie inside the other");
        }
        flow.outermost = flow.parent == none ? id : net.flows[flow.parent].outermost;
        depths[id] = flow.parent == none ? 1 : depths[flow.parent] + 1;
        if (depths[id] > max_flow_depth)
            throw Error(flow.position, "flows are nested more than 64 deep", "Remove some");
    }
}

/// Decides what one transition does with the customers of one flow.
class Router {
public:
    Router(const Transition& transition, bool holds, const Flow& flow)
        : transition_(transition), holds_(holds), flow_(flow) {}

    /// `route` must list all the effects that take from the flow or put into it. It is added to `routes` unless it
    /// moves nobody.
    void add(Route route, std::vector<Route>& routes) const {
        const bool crosses = route.from.empty() || route.to.empty();
        if (transition_.customers == Customers::one_for_one && !holds_) drop_tests(route);
        if (route.from.empty() && route.to.empty()) return;
        route.kind = kind_of(route, crosses);
        routes.push_back(std::move(route));
    }

private:
    /// A token that is taken and put straight back is only looked at.
    void drop_tests(Route& route) const {
        const auto is_test = [&](std::uint32_t i) { return transition_.effects[i].only_reads(); };
        std::erase_if(route.from, is_test);
        std::erase_if(route.to, is_test);
    }

    [[nodiscard]] Route::Kind kind_of(const Route& route, bool crosses) const {
        const Customers said = transition_.customers;
        if (crosses && route.from.empty()) return said == Customers::fork ? Route::Kind::fork : Route::Kind::enter;
        if (said == Customers::merge || said == Customers::join) return merge_or_join(route);
        if (crosses) return Route::Kind::leave;
        if (said == Customers::split) return Route::Kind::split;
        if (said == Customers::fork) return Route::Kind::fork;
        if (route.from.size() == 1 && route.to.size() == 1) {
            const Count& taken = transition_.effects[route.from.front()].pre;
            const Count& put = transition_.effects[route.to.front()].post;
            // Formulas that may or may not agree are compared at each firing.
            if (taken.is_constant() ? put.is(taken.fixed) : !put.is_constant()) return Route::Kind::move;
        }
        throw_error("does not move its tokens one for one",
                    "Say what becomes of the customers: set customers to merge, split, fork or join");
    }

    [[nodiscard]] Route::Kind merge_or_join(const Route& route) const {
        if (route.to.size() > 1 || (route.to.size() == 1 && !transition_.effects[route.to.front()].post.is(1))) {
            throw_error("gathers customers but puts several tokens", "Put one token, and split or fork it afterwards");
        }
        if (transition_.customers == Customers::merge) return Route::Kind::merge;
        if (transition_.is_timed() && !holds_) {
            throw_error("is a join with a delay", "Join with an immediate transition, and put the delay after it");
        }
        if (std::ranges::any_of(route.from, [&](auto i) { return !transition_.effects[i].pre.is_constant(); })) {
            throw_error("is a join whose input weights vary", "Give its input arcs constant weights");
        }
        return Route::Kind::join;
    }

    [[noreturn]] void throw_error(const std::string& cause, const std::string& hint) const {
        throw Error(transition_.position,
                    "in the flow " + quote(flow_.name) + ", the transition " + quote(transition_.name) + " " + cause,
                    hint);
    }

    const Transition& transition_;
    bool holds_;
    const Flow& flow_;
};

void add_routes(const Net& model, CompiledNet& net) {
    for (const Transition& transition : net.transitions) {
        std::map<FlowId, Route> routes;
        for (std::uint32_t i = 0; i < transition.effects.size(); ++i) {
            const ArcEffect& effect = transition.effects[i];
            const FlowId flow = net.outermost_flow(effect.place);
            if (flow == none) continue;
            routes[flow].flow = flow;
            if (effect.takes()) routes[flow].from.push_back(i);
            if (!effect.post.is(0)) routes[flow].to.push_back(i);
        }
        const bool holds = transition.is_timed() && model.transitions[transition.origin].firing == FiringRule::hold;
        for (auto& [flow, route] : routes)
            Router(transition, holds, net.flows[flow]).add(std::move(route), net.routes[transition.origin]);
    }
}

void check_exits_after_forks(const CompiledNet& net) {
    std::vector<bool> forks(net.flows.size());
    for (const Transition& transition : net.transitions) {
        for (const Route& route : net.routes_of(transition)) {
            if (route.kind == Route::Kind::fork) forks[route.flow] = true;
        }
    }
    for (const Transition& transition : net.transitions) {
        for (const Route& route : net.routes_of(transition)) {
            if (route.kind != Route::Kind::leave || route.from.size() < 2 || !forks[route.flow]) continue;
            throw Error(transition.position, quote(transition.name) + " takes from several places of a flow that forks",
                        "Set customers=join to wait for one customer's tokens, or customers=merge to take any");
        }
    }
}

void check_needs_of_flows(const CompiledNet& net) {
    for (const Transition& transition : net.transitions) {
        const bool needs = transition.uses(Op::age) || transition.uses(Op::size) || transition.is_join();
        if (needs && !takes_customers(net, transition)) {
            throw Error(transition.position,
                        quote(transition.name) + " uses age, size or join, but takes no tokens from a declared flow",
                        "Declare a flow that holds its input places");
        }
        if (transition.uses(Op::waited) && !transition.takes_tokens()) {
            throw Error(transition.position, quote(transition.name) + " uses waited, but takes no tokens",
                        "Give it an input arc");
        }
    }
}

void add_inferred_flow(const Net& model, CompiledNet& net) {
    std::vector<PlaceId> places = infer_flow(net);
    if (places.empty()) return;
    net.flows.push_back(
        {.name = "customers", .position = net.position, .places = std::move(places), .declared = false});
    nest(net);
    add_routes(model, net);
}

}  // namespace

bool takes_customers(const CompiledNet& net, const Transition& transition) {
    return std::ranges::any_of(transition.effects, [&](const ArcEffect& effect) {
        return effect.takes() && net.flow_of(effect.place) != none;
    });
}

void add_flows(const Net& model, const CompileOptions& options, CompiledNet& net) {
    std::unordered_set<std::string_view> names;
    for (const pnsim::Flow& flow : model.flows) {
        if (!names.insert(flow.name).second) {
            throw Error(flow.position, "the flow " + quote(flow.name) + " is declared twice", "Remove or rename one");
        }
        net.flows.push_back(resolve(flow, net));
    }
    nest(net);
    check_needs_of_flows(net);
    if (net.flows.empty() && options.infer_flow) return add_inferred_flow(model, net);
    add_routes(model, net);
    check_exits_after_forks(net);
}

void find_entrances_and_exits(CompiledNet& net) {
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        const Transition& transition = net.transitions[t];
        const auto add_once = [&](std::vector<TransitionId>& list) {
            if (list.empty() || list.back() != t) list.push_back(t);
        };
        // Customers cross the border of each flow around `side` unless all of `other` lies in that flow too. The
        // copies of a fork keep the customer inside as long as one of them is.
        const auto cross = [&](const auto& side, const auto& other, bool one_is_enough, auto list) {
            for (const std::uint32_t i : side) {
                for (FlowId f = net.flow_of(transition.effects[i].place); f != none; f = net.flows[f].parent) {
                    const auto inside = std::ranges::count_if(
                        other, [&](std::uint32_t j) { return net.holds(f, transition.effects[j].place); });
                    if (inside > 0 && (one_is_enough || inside == std::ssize(other))) break;
                    add_once(net.flows[f].*list);
                }
            }
        };
        for (const Route& route : net.routes[t]) {
            if (route.kind > Route::Kind::move) net.flows[route.flow].regrouped_by = t;
            cross(route.to, route.from, route.kind == Route::Kind::join, &Flow::entrances);
            cross(route.from, route.to, route.kind == Route::Kind::fork, &Flow::exits);
        }
        for (std::uint32_t i = 0; i < transition.effects.size(); ++i) {
            const PlaceId place = transition.effects[i].place;
            const bool loses = transition.when_full == WhenFull::lose && net.places[place].capacity < unlimited;
            for (FlowId f = net.flow_of(place); loses && f != none; f = net.flows[f].parent)
                net.flows[f].may_lose = true;
            if (transition.effects[i].reset) cross(std::array{i}, std::vector<std::uint32_t>{}, false, &Flow::exits);
        }
    }
}

}  // namespace pnsim::net
