// Splits each `firing=hold` transition into a start, a delay and, where it can be blocked, an end.
#include "net/semantics/hold.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "net/expression/range.hpp"
#include "net/semantics/marking_rule.hpp"

namespace pnsim::net {
namespace {

/// Whether the value can change between the start of a hold and its end. That of `size` cannot.
bool changes_while_held(const Formula& weight) {
    return weight.uses(Op::tokens) || weight.uses(Op::schedule) || weight.uses(Op::waited) || weight.uses(Op::age) ||
           weight.uses(Op::draw) || weight.uses(Op::number) || weight.uses(Op::now);
}

/// Splits one hold. While a piece of work is in progress, it has one token in each of the hold's hidden holding places.
/// There is one such place for each flow that the hold takes customers from, so that the flows are not mixed.
class HoldExpansion {
public:
    HoldExpansion(CompiledNet& net, TransitionId id)
        : net_(net), id_(id), original_(std::move(net.transitions[id])), routes_(std::exchange(net.routes[id], {})) {
        max_in_use_ = original_.servers.is_constant() ? original_.servers.fixed : unlimited;
        for (const ArcEffect& effect : original_.effects) {
            const Tokens bound = net.places[effect.place].bound;
            // A capacity bounds what waits in the place, but only conservation bounds what has been taken from it.
            if (effect.pre.fixed > 0 && bound < net.places[effect.place].capacity) {
                max_in_use_ = std::min(max_in_use_, bound / effect.pre.fixed);
            }
        }
    }

    void run(const CompileOptions& options) {
        const bool may_block = original_.when_full == WhenFull::wait &&
                               std::ranges::any_of(original_.effects, [&](const ArcEffect& effect) {
                                   return !effect.post.is(0) && net_.places[effect.place].capacity < unlimited;
                               });
        Transition start = make_start();
        start.drawn_weights = std::exchange(original_.drawn_weights, {});
        if (options.open ? original_.servers.is(1) : max_in_use_ <= 1) {
            set_outputs_aside(start);
        } else {
            save_weights(start);
        }
        save_waits(start);
        add_place_outside_flows(start);
        Transition delay = part(Phase::timed);
        delay.delay = original_.delay;
        delay.speed = original_.speed;
        delay.servers =
            original_.servers.is_constant() ? Count{.fixed = unlimited} : Count{.variable = {unlimited_formula()}};
        take_from_holding(delay);
        if (!may_block) {
            limit_by_servers(start, holding_.front());
            add_outputs(delay);
            net_.transitions[id_] = std::move(delay);
        } else {
            std::vector<Route> delay_routes;
            for (std::uint32_t i = 0; i < holding_.size(); ++i) {
                holding_[i] = hidden_place(net_.flow_of(holding_[i]));
                const std::uint32_t effect = add_effect(delay, {.place = holding_[i], .post = {1}});
                if (const FlowId flow = net_.outermost_flow(holding_[i]); flow != none) {
                    delay_routes.push_back({Route::Kind::move, flow, {i}, {effect}});
                }
            }
            if (saves_) delay.saved_to = holding_.back();
            Transition end = part(Phase::end_of_hold);
            take_from_holding(end);
            const PlaceId in_use = hidden_place(none);
            add_effect(start, {.place = in_use, .post = {1}});
            add_effect(end, {.place = in_use, .pre = {1}});
            limit_by_servers(start, in_use);
            add_outputs(end);
            net_.transitions[id_] = std::move(end);
            net_.transitions.push_back(std::move(delay));
            net_.routes.push_back(std::move(delay_routes));
        }
        net_.transitions.push_back(std::move(start));
        net_.routes.push_back(std::move(start_routes_));
    }

private:
    /// An unlimited number of servers, written as a formula so that a report knows that their real number varies.
    [[nodiscard]] static Formula unlimited_formula() { return Formula(infinity); }

    [[nodiscard]] Transition part(Phase phase) const {
        return {.name = original_.name,
                .position = original_.position,
                .origin = id_,
                .phase = phase,
                .priority_class = original_.priority_class,
                .priority = original_.priority,
                .first_input = original_.first_input};
    }

    PlaceId hidden_place(FlowId flow) {
        const auto id = static_cast<PlaceId>(net_.places.size());
        net_.places.push_back({.name = original_.name, .position = original_.position, .bound = max_in_use_});
        net_.place_uses.push_back({.flow = flow});
        for (FlowId around = flow; around != none; around = net_.flows[around].parent) {
            net_.flows[around].places.push_back(id);
        }
        return id;
    }

    static std::uint32_t add_effect(Transition& transition, ArcEffect effect) {
        transition.effects.push_back(std::move(effect));
        return static_cast<std::uint32_t>(transition.effects.size() - 1);
    }

    [[nodiscard]] FlowId innermost_around(const Route& route) const {
        FlowId flow = net_.flow_of(original_.effects[route.from.front()].place);
        const auto is_inside = [&](std::uint32_t i) { return net_.holds(flow, original_.effects[i].place); };
        while (!std::ranges::all_of(route.from, is_inside)) flow = net_.flows[flow].parent;
        return flow;
    }

    [[nodiscard]] bool takes_one(const Route& route) const {
        return route.from.size() == 1 && original_.effects[route.from.front()].pre.is(1);
    }

    [[nodiscard]] Route::Kind kind_at_start(const Route& route) const {
        if (route.kind == Route::Kind::join) return route.kind;
        if (takes_one(route)) return Route::Kind::move;
        return route.kind == Route::Kind::move ? Route::Kind::pack : Route::Kind::merge;
    }

    Transition make_start() {
        Transition start = part(Phase::immediate);
        start.tests = original_.tests;
        start.variable_tests = original_.variable_tests;
        start.guard = original_.guard;
        start.weight = original_.weight;
        start.where = original_.where;
        start.customers = original_.customers;
        std::vector<std::uint32_t> renumbered(original_.effects.size());
        for (std::size_t i = 0; i < original_.effects.size(); ++i) {
            const ArcEffect& effect = original_.effects[i];
            if (!effect.takes() && !effect.reset) continue;
            renumbered[i] = add_effect(
                start, {.place = effect.place, .pre = effect.pre, .reset = effect.reset, .seen = effect.seen});
        }
        for (Route route : routes_) {
            if (route.from.empty()) continue;
            holding_.push_back(hidden_place(innermost_around(route)));
            route.kind = kind_at_start(route);
            for (std::uint32_t& i : route.from) i = renumbered[i];
            route.to = {add_effect(start, {.place = holding_.back(), .post = {1}})};
            start_routes_.push_back(std::move(route));
        }
        return start;
    }

    /// With one piece of work at a time, a hidden place can keep what an output will get. The marking then remains the
    /// whole state, as the analyses need.
    void set_outputs_aside(Transition& start) {
        for (ArcEffect& effect : original_.effects) {
            if (std::ranges::none_of(effect.post.variable, changes_while_held)) continue;
            const PlaceId aside = hidden_place(none);
            net_.places[aside].bound = max_tokens_from(effect.post.variable);
            const Formula set_aside({{.op = Op::tokens, .index = aside}}, *effect.post.variable.front().source());
            add_effect(start, {.place = aside, .post = {.variable = std::exchange(effect.post.variable, {set_aside})}});
            set_aside_.push_back(aside);
        }
    }

    [[nodiscard]] Tokens max_tokens_from(std::span<const Formula> weights) const {
        const auto up_to_bound = [&](PlaceId place) {
            const Tokens bound = net_.places[place].bound;
            return Range{0, bound == unlimited ? infinity : static_cast<double>(bound)};
        };
        double sum = 0;
        for (const Formula& weight : weights) {
            if (!follows_from_marking(weight)) return unlimited;
            sum += std::ceil(range_of(net_, weight, up_to_bound).high);
        }
        return as_tokens(sum).value_or(unlimited);
    }

    static std::vector<Instruction> save(Transition& start, SavedValue value) {
        start.saves.push_back(std::move(value));
        return {{.op = Op::saved, .index = static_cast<std::uint32_t>(start.saves.size() - 1)}};
    }

    /// With several pieces of work, which may overtake each other, each must carry its own weights.
    void save_weights(Transition& start) {
        for (ArcEffect& effect : original_.effects) {
            for (Formula& weight : effect.post.variable) {
                if (changes_while_held(weight)) weight = Formula(save(start, {weight, true}), *weight.source());
            }
        }
    }

    /// The tokens have left their places by the time that the delay or a later priority asks how long they waited.
    void save_waits(Transition& start) {
        Transition::for_each_formula_of(original_, [&](Formula& formula) {
            formula.substitute(Op::waited, [&](PlaceId place) {
                return save(start, {Formula({{.op = Op::waited, .index = place}}, *formula.source())});
            });
        });
    }

    /// Adds a holding place outside every flow, if the hold has no other or if it saves values.
    void add_place_outside_flows(Transition& start) {
        saves_ = !start.saves.empty();
        if (!holding_.empty() && !saves_) return;
        holding_.push_back(hidden_place(none));
        add_effect(start, {.place = holding_.back(), .post = {1}});
        if (saves_) start.saved_to = holding_.back();
    }

    /// The holding places become the transition's first effects, in order.
    void take_from_holding(Transition& transition) const {
        for (const PlaceId held : holding_) {
            transition.tests.push_back({.place = held, .low = 1});
            add_effect(transition, {.place = held, .pre = {1}});
        }
        if (saves_) transition.saved_from = holding_.back();
    }

    void limit_by_servers(Transition& start, PlaceId in_use) const {
        if (!original_.servers.is_constant()) {
            start.variable_tests.push_back({VariableTest::Kind::servers, in_use, original_.servers.variable.front()});
        } else if (original_.servers.fixed == 0) {
            start.guard = Formula(0);
        } else if (original_.servers.fixed < unlimited) {
            start.tests.push_back({.place = in_use, .high = original_.servers.fixed - 1});
        }
    }

    /// Gives the hold's output arcs and routes to the part that ends it.
    void add_outputs(Transition& end) {
        end.when_full = original_.when_full;
        end.assignments = original_.assignments;
        std::vector<std::uint32_t> renumbered(original_.effects.size());
        for (std::size_t i = 0; i < original_.effects.size(); ++i) {
            const ArcEffect& effect = original_.effects[i];
            if (!effect.post.is(0)) renumbered[i] = add_effect(end, {.place = effect.place, .post = effect.post});
        }
        for (const PlaceId aside : set_aside_) add_effect(end, {.place = aside, .reset = true});
        std::uint32_t held = 0;
        for (Route route : routes_) {
            if (route.kind == Route::Kind::merge || route.kind == Route::Kind::join) {
                route.kind = route.to.empty() ? Route::Kind::leave : Route::Kind::move;
            } else if (route.kind == Route::Kind::move && !takes_one(route)) {
                route.kind = Route::Kind::unpack;
            }
            if (!route.from.empty()) route.from = {held++};
            for (std::uint32_t& i : route.to) i = renumbered[i];
            net_.routes[id_].push_back(std::move(route));
        }
    }

    CompiledNet& net_;
    TransitionId id_;
    Transition original_;
    std::vector<Route> routes_;  ///< of the original
    std::vector<Route> start_routes_;
    Tokens max_in_use_ = unlimited;
    std::vector<PlaceId> holding_;
    std::vector<PlaceId> set_aside_;
    bool saves_ = false;  ///< the tokens of the last holding place carry saved values
};

}  // namespace

void expand_holds(const Net& model, const CompileOptions& options, CompiledNet& net) {
    for (TransitionId t = 0; t < model.transitions.size(); ++t) {
        if (model.transitions[t].firing == FiringRule::hold && net.transitions[t].is_timed())
            HoldExpansion(net, t).run(options);
    }
}

}  // namespace pnsim::net
