// Compiles a model's places, transitions and arcs, and then runs the other passes of the compiler in order.
#include <algorithm>
#include <charconv>
#include <sstream>
#include <utility>

#include "net/expression/priority.hpp"
#include "net/flows/flows.hpp"
#include "net/flows/measures.hpp"
#include "net/flows/workload.hpp"
#include "net/semantics/attributes.hpp"
#include "net/semantics/capacity.hpp"
#include "net/semantics/compiled_net.hpp"
#include "net/semantics/firing_rule.hpp"
#include "net/semantics/hold.hpp"
#include "net/semantics/waited.hpp"
#include "net/structure/conservation.hpp"
#include "pnsim/net/flatten.hpp"
#include "support/words.hpp"

namespace pnsim::net {
namespace {

/// Whether a count may be written as `inf`.
enum class Infinite : bool { refused, allowed };

Count compile_count(const Expression& expression, Scope& scope, const Allowed& allowed, Infinite infinite) {
    // A plain integer is not evaluated as a formula, because a double would round it above 2^53.
    const std::string& text = expression.text();
    Tokens literal = 0;
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), literal);
    if (fault == std::errc{} && end == text.data() + text.size() && literal >= 0) return {.fixed = literal};

    Formula formula = scope.compile(expression, allowed);
    if (!formula.is_constant()) return {.variable = {std::move(formula)}};
    if (formula.is(infinity) && infinite == Infinite::allowed) return {.fixed = unlimited};
    if (const auto tokens = as_tokens(formula.constant())) return {.fixed = *tokens};
    expression.throw_error("the value is " + why_not_tokens(formula.constant()), "Write a whole number, 0 or more");
}

/// Reads a marking that is a list or a table, with a number for each class. Returns false for any other marking.
bool compile_marking_by_class(const Expression& marking, std::size_t classes, Scope& scope, Place& place) {
    const auto add = [&](Syntax item) {
        const double value = scope.constant(marking, item);
        const std::optional<Tokens> tokens = as_tokens(value);
        if (!tokens || __builtin_add_overflow(place.initial, *tokens, &place.initial))
            marking.throw_error("a value is " + why_not_tokens(value), "Write whole numbers, 0 or more");
        place.initial_by_class.push_back(*tokens);
    };
    if (!scope.for_each_item(marking, marking.syntax(), {}, add)) return false;
    if (place.initial_by_class.size() != classes) {
        marking.throw_error(
            "the list does not have one number for each of the " + std::to_string(classes) + " classes",
            classes == 0 ? "Declare the classes, or write one number" : "Write 0 for a class that is absent");
    }
    return true;
}

Place compile_place(const pnsim::Place& model, const std::string& name, std::size_t classes, Scope& scope) {
    Place place{.name = name, .position = model.position, .order = model.order, .unit = model.unit};
    if (model.tokens && !compile_marking_by_class(*model.tokens, classes, scope, place))
        place.initial = compile_count(*model.tokens, scope, {}, Infinite::refused).fixed;
    if (model.capacity) {
        Count capacity = compile_count(*model.capacity, scope, {.state = true}, Infinite::allowed);
        place.bound = place.capacity = capacity.fixed;
        if (!capacity.is_constant()) schedule_capacity(place, std::move(capacity.variable.front()), scope);
    }
    if (place.initial > place.capacity) {
        throw Error(model.position,
                    "the place " + quote(name) + " starts with " + std::to_string(place.initial) +
                        " tokens, more than its capacity of " + std::to_string(place.capacity),
                    "Raise the capacity or remove tokens");
    }
    return place;
}

Formula non_negative(const std::optional<Expression>& expression, Scope& scope, bool of_timing) {
    if (!expression) return Formula(1);
    Formula formula = scope.compile(*expression, {.state = true, .attributes = true, .unknown = of_timing});
    if (formula.is_constant() && (formula.constant() < 0 || formula.is(infinity))) {
        expression->throw_error("the value is negative or infinite", "Write a number, 0 or more");
    }
    return formula;
}

Transition compile_transition(const pnsim::Transition& model, const std::string& name, Scope& scope) {
    if (model.memory && model.firing == FiringRule::hold) {
        throw Error(model.position, quote(name) + " has both memory and firing=hold, but a hold is never stopped",
                    "Remove memory; a breakdown is speed=#up");
    }
    Transition transition{.name = name,
                          .position = model.position,
                          .phase = model.delay ? Phase::timed : Phase::immediate,
                          .memory = model.memory.value_or(Memory::resample),
                          .clock = model.clock,
                          .when_full = model.when_full,
                          .customers = model.customers};
    if (model.delay) transition.delay = compile_delay(*model.delay, scope);
    if (model.guard) transition.guard = scope.compile(*model.guard, {.state = true});
    if (model.priority)
        transition.priority =
            scope.compile(*model.priority, last_criterion(*model.priority), {.state = true, .tokens = true});
    transition.weight = non_negative(model.weight, scope, false);
    // Servers and speed are about clocks, so they are checked but mean nothing without a delay.
    Count servers{.fixed = 1};
    if (model.servers) servers = compile_count(*model.servers, scope, {.state = true}, Infinite::allowed);
    Formula speed = non_negative(model.speed, scope, true);
    if (model.delay) {
        transition.servers = std::move(servers);
        transition.speed = std::move(speed);
    }
    return transition;
}

void add_to(Count& sum, Count more, const Arc& arc) {
    if (__builtin_add_overflow(sum.fixed, more.fixed, &sum.fixed)) {
        throw Error(arc.position, "the weights of parallel arcs overflow 64 bits", "Use smaller weights");
    }
    std::ranges::move(more.variable, std::back_inserter(sum.variable));
}

/// The weight of an output arc that has a distribution in it.
Count compile_drawn_weight(const Expression& weight, Transition& transition, Scope& scope, const Allowed& allowed) {
    RandomFormula drawn = compile_random(weight, scope, allowed);
    if (!drawn.draws()) return compile_count(weight, scope, allowed, Infinite::refused);
    if (!drawn.composition->has_atoms())
        weight.throw_error("the draws are not whole numbers", "Round them with floor(...) or ceil(...)");
    if (drawn.has_trace() && std::ranges::any_of(transition.drawn_weights, &RandomFormula::has_trace))
        weight.throw_error("the transition has a trace in two of its weights", "Give each a transition of its own");
    const auto index = static_cast<std::uint32_t>(transition.drawn_weights.size());
    transition.drawn_weights.push_back(std::move(drawn));
    return {.variable = {Formula({{.op = Op::draw, .index = index}}, weight)}};
}

Count compile_weight(const Arc& arc, Transition& transition, Scope& scope) {
    if (!arc.weight) return {.fixed = 1};
    const bool is_output = arc.kind == ArcKind::output;
    const Allowed allowed{.state = true, .tokens = is_output};
    if (is_output && has_distribution(*arc.weight))
        return compile_drawn_weight(*arc.weight, transition, scope, allowed);
    return compile_count(*arc.weight, scope, allowed, Infinite::refused);
}

/// Compiles all the arcs between one transition and one place.
void compile_arcs(std::span<const Arc* const> arcs, Transition& transition, Scope& scope) {
    const auto id = static_cast<PlaceId>(arcs.front()->place);
    ArcEffect effect{.place = id};
    Test test{.place = id};
    for (const Arc* arc : arcs) {
        Count weight = compile_weight(*arc, transition, scope);
        if (weight.is(0)) continue;
        if (arc->kind == ArcKind::reset) {
            if (!weight.is_constant()) throw Error(arc->position, "a reset arc has a weight that varies", "Remove it");
            effect.reset = true;
        } else if (arc->kind == ArcKind::input || arc->kind == ArcKind::output) {
            add_to(arc->kind == ArcKind::input ? effect.pre : effect.post, std::move(weight), *arc);
        } else if (!weight.is_constant()) {
            const auto kind = arc->kind == ArcKind::read ? VariableTest::Kind::read : VariableTest::Kind::inhibitor;
            transition.variable_tests.push_back({kind, id, std::move(weight.variable.front())});
        } else if (arc->kind == ArcKind::read) {
            test.low = std::max(test.low, weight.fixed);
        } else {
            test.high = std::min(test.high, weight.fixed - 1);
        }
    }
    test.low = std::max(test.low, effect.pre.fixed);
    if (test.low > test.high) {
        transition.guard = Formula(0);
    } else if (test.low > 0 || test.high < unlimited) {
        transition.tests.push_back(test);
    }
    const bool touches = effect.takes() || !effect.post.is(0) || effect.reset;
    if (touches) transition.effects.push_back(std::move(effect));
}

void compile_all_arcs(const Net& model, CoreNet& net, Scope& scope) {
    std::vector<const Arc*> arcs;
    arcs.reserve(model.arcs.size());
    for (const Arc& arc : model.arcs) {
        if (arc.place >= model.places.size() || arc.transition >= model.transitions.size()) {
            throw Error(arc.position, "an arc names a node by an index that the net does not have");
        }
        arcs.push_back(&arc);
    }
    const auto ends = [](const Arc* arc) { return std::pair(arc->transition, arc->place); };
    std::ranges::stable_sort(arcs, {}, ends);
    for (auto first = arcs.begin(); first != arcs.end();) {
        const auto last = std::find_if(first, arcs.end(), [&](const Arc* arc) { return ends(arc) != ends(*first); });
        compile_arcs({first, last}, net.transitions[(*first)->transition], scope);
        first = last;
    }
}

/// Sets Place::counter and Place::fed.
void mark_counters(const Net& model, CoreNet& net) {
    for (Place& place : net.places) place.counter = place.capacity == unlimited;
    for (const Transition& transition : net.transitions) {
        const bool holds = model.transitions[transition.origin].firing == FiringRule::hold;
        for (const Test& test : transition.tests) net.places[test.place].counter = false;
        for (const VariableTest& test : transition.variable_tests) net.places[test.place].counter = false;
        for (const ArcEffect& effect : transition.effects) {
            if (effect.takes() || effect.reset) net.places[effect.place].counter = false;
            if (effect.may_add() || (!effect.post.is(0) && holds)) net.places[effect.place].fed = true;
        }
        transition.for_each_formula([&](const Formula& formula) {
            for (const Instruction& step : formula.code()) {
                if (step.op == Op::tokens) net.places[step.index].counter = false;
            }
        });
    }
}

/// Sets Transition::max_clocks from the servers and the highest possible enabling degree.
void bound_clocks(CoreNet& net) {
    for (Transition& transition : net.transitions) {
        const Tokens servers = transition.servers.is_constant() ? transition.servers.fixed : unlimited;
        transition.max_clocks = clocks_by_degree<CountArithmetic>(transition, servers, [&](const ArcEffect& effect) {
            const Tokens bound = net.places[effect.place].bound;
            return effect.pre.fixed > 0 && bound < unlimited ? bound / effect.pre.fixed : unlimited;
        });
    }
}

void describe_stations(const Net& model, CompiledNet& net) {
    net.stations.resize(model.transitions.size());
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        const Transition& part = net.transitions[t];
        // The start of a hold is the last of its parts.
        if (part.phase == Phase::immediate) net.stations[part.origin].start = t;
        if (!part.is_timed() && (t != part.origin || part.phase == Phase::end_of_hold)) continue;
        const pnsim::Transition& whole = model.transitions[part.origin];
        net.stations[part.origin] = {
            .timer = t,
            .start = t,
            .servers = part.servers.is_constant() ? part.max_clocks : unlimited,
            .default_servers = !whole.servers && !whole.sharing && whole.firing == FiringRule::race};
    }
}

}  // namespace

std::string why_not_tokens(double value) {
    if (std::isnan(value)) return "not a number";
    std::ostringstream text;
    text.precision(12);
    text << value << ", which ";
    if (value < 0) return text.str() + "is negative";
    return text.str() + (value > 0x1p53 ? "overflows the 2^53 that an expression can count" : "is not a whole number");
}

void require_known_timing(const CoreNet& net) {
    if (net.unknowns.empty()) return;
    for (const Transition& transition : net.transitions) {
        transition.for_each_formula([&](const Formula& formula) {
            const auto step = std::ranges::find(formula.code(), Op::unknown, &Instruction::op);
            if (step != formula.code().end()) net.unknowns[step->index].throw_error(transition.name + ".delay");
        });
    }
}

CompiledNet compile(const Net& given, const CompileOptions& options) {
    const Flat flat(given);
    const Net& model = flat.net();
    CompiledNet net{{.name = model.name,
                     .position = model.position,
                     .time_unit = model.time_unit,
                     .place_names = Names(model.places),
                     .transition_names = Names(model.transitions),
                     .notes = model.notes}};
    Scope scope(model, net.place_names);
    net.places.reserve(model.places.size());
    for (std::size_t p = 0; p < model.places.size(); ++p) {
        net.places.push_back(compile_place(model.places[p], net.place_names.shown()[p], model.classes.size(), scope));
        net.place_uses.push_back({.role = model.places[p].role});
    }
    net.transitions.reserve(model.transitions.size());
    const std::vector<std::uint32_t> classes = priority_classes(model);
    for (TransitionId t = 0; t < model.transitions.size(); ++t) {
        net.transitions.push_back(compile_transition(model.transitions[t], net.transition_names.shown()[t], scope));
        net.transitions.back().origin = t;
        net.transitions.back().priority_class = classes[t];
    }
    compile_all_arcs(model, net, scope);
    mark_counters(model, net);

    const std::vector<ConservationLaw> laws = conservation_laws(net);
    apply_bounds(laws, net);
    net.routes.resize(net.transitions.size());
    // The flow that attributes belong to is part of the model, whatever the caller wants reported.
    CompileOptions of_flows = options;
    of_flows.infer_flow = options.infer_flow || pnsim::tells_customers_apart(model) || !scope.customer_counts().empty();
    add_flows(model, of_flows, net);
    const std::vector<Pool> pools = mark_pools(model, laws, net);
    add_attributes(model, scope, net);
    resolve_waited(net);
    expand_holds(model, options, net);
    add_room_tests(net);
    bound_clocks(net);
    describe_stations(model, net);
    find_entrances_and_exits(net);

    add_measures(model, scope, net);
    if (options.condition) net.condition = scope.compile(*options.condition, {.state = true});
    net.schedules = scope.schedules();
    net.unknowns = scope.unknowns();
    add_customer_counts(scope, net);
    add_workloads(pools, net);
    return net;
}

CoreNet compile_core(const Net& given, const CompileOptions& options) {
    return static_cast<CoreNet&&>(compile(given, options));
}

}  // namespace pnsim::net
