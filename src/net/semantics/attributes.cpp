// Compiles the attributes of customers and the settings that read them, and checks that each has a customer.
#include "net/semantics/attributes.hpp"

#include <algorithm>
#include <cmath>

#include "net/expression/code.hpp"
#include "net/flows/flows.hpp"
#include "net/flows/full_load.hpp"
#include "support/words.hpp"

namespace pnsim::net {
namespace {

constexpr const char* hint_to_declare_flow = "Declare a flow that holds the places of the customers";

bool is_switched_on(const std::optional<Expression>& setting, Scope& scope) {
    return setting && scope.constant(*setting, setting->syntax()) != 0;
}

void declare_attributes(const Net& model, Scope& scope, CoreNet& net) {
    for (const Mention& one : model.classes) net.classes.push_back(one.name);
    if (!net.classes.empty()) net.attributes.push_back(Attribute{.name = "class", .initial = 1});
    for (const Definition& attribute : model.attributes) {
        const double initial = scope.constant(attribute.value, attribute.value.syntax());
        net.attributes.push_back(Attribute{.name = attribute.name, .initial = initial});
    }
}

void compile_order(const pnsim::Place& model, PlaceId id, Scope& scope, CompiledNet& net) {
    Place& place = net.places[id];
    if (net.flow_of(id) == none && (model.order_by || !place.initial_by_class.empty())) {
        throw Error(model.position,
                    quote(place.name) + (model.order_by ? " is ordered by a key" : " starts with classes") +
                        ", but its tokens are not customers",
                    hint_to_declare_flow);
    }
    if (!model.order_by) return;
    place.order = Order::fifo;
    const Syntax key = model.order_by->syntax();
    place.by_remaining = key.size() == 1 && key.back().name == "remaining" && !scope.has_name("remaining");
    if (place.by_remaining) return;
    place.key = scope.compile(*model.order_by, {.state = true, .tokens = true});
    if (place.key->uses(Op::number))
        model.order_by->throw_error("a key cannot count customers",
                                    "Assign the number to an attribute, and order by that");
    if (place.key->uses(Op::waited)) {
        model.order_by->throw_error("waited is always 0, because a key is worked out when its token enters",
                                    "Write order fifo or order lifo");
    }
}

/// Compiles and checks the settings of one transition.
class CustomerSettings {
public:
    CustomerSettings(const pnsim::Transition& model, Transition& transition, Scope& scope, CompiledNet& net)
        : model_(model), transition_(transition), scope_(scope), net_(net) {}

    void compile() {
        for (const pnsim::Assignment& assignment : model_.assignments) add_assignment(assignment);
        if (model_.where) add_where(*model_.where);
        const bool shares = is_switched_on(model_.sharing, scope_) && transition_.is_timed();
        transition_.preempts = is_switched_on(model_.preempt, scope_) && transition_.is_timed();
        if (shares) add_sharing();
        if (transition_.preempts) check_preemption();
        check_readings();
        // A merge and a join begin with the customers of their first input.
        for (Route& route : net_.routes[transition_.origin]) {
            std::ranges::stable_partition(
                route.from, [&](std::uint32_t i) { return transition_.effects[i].place == transition_.first_input; });
        }
    }

private:
    [[noreturn]] void fail(const std::string& cause, const std::string& hint) const {
        throw Error(transition_.position, quote(transition_.name) + " " + cause, hint);
    }

    void add_assignment(const pnsim::Assignment& assignment) {
        const auto found = std::ranges::find(net_.attributes, assignment.attribute, &Attribute::name);
        if (found == net_.attributes.end()) {
            std::vector<std::string> known;
            for (const Attribute& attribute : net_.attributes) known.push_back(attribute.name);
            std::string hint = "Declare it with: attribute " + printable(assignment.attribute);
            if (!known.empty()) hint = suggest(assignment.attribute, known, "attributes");
            if (assignment.attribute == "class") hint = "Declare the classes: class urgent, routine";
            throw Error(
                assignment.value.position(),
                quote(transition_.name) + " assigns to " + quote(assignment.attribute) + ", which is not an attribute",
                hint);
        }
        const auto has_customers = [&](const ArcEffect& effect) {
            return net_.flow_of(effect.place) != none && (effect.takes() || !effect.post.is(0));
        };
        if (std::ranges::none_of(transition_.effects, has_customers))
            fail("assigns to " + quote(assignment.attribute) + ", but moves no customer", hint_to_declare_flow);
        RandomFormula value = compile_random(assignment.value, scope_, {.state = true, .tokens = true});
        transition_.assignments.push_back(
            {static_cast<std::uint32_t>(found - net_.attributes.begin()), std::move(value)});
    }

    void add_where(const Expression& where) {
        if (transition_.first_input == none) fail("has a where, but takes no customer", hint_to_declare_flow);
        if (transition_.is_join()) fail("has a where, but is a join", "Choose the customers in a step before or after");
        Formula condition = scope_.compile(where, {.state = true, .attributes = true});
        if (condition.uses(Op::tokens) || condition.uses(Op::schedule) || condition.uses(Op::number))
            where.throw_error("only attributes and constants may be named", "Put the rest into a guard");
        if (condition.is(0)) transition_.guard = Formula(0);
        if (condition.is_constant()) return;
        for (ArcEffect& effect : transition_.effects) {
            if (!effect.takes() || net_.flow_of(effect.place) == none) continue;
            effect.seen = static_cast<std::uint32_t>(scope_.customer_counts().size());
            scope_.customer_counts().push_back({.condition = condition, .places = {effect.place}, .of_tokens = true});
        }
        transition_.where = std::move(condition);
    }

    /// Each token gets a clock, which runs at the speed min(1, servers / tokens).
    void add_sharing() {
        if (transition_.preempts || model_.firing == FiringRule::hold) {
            fail(std::string("has both sharing and ") + (transition_.preempts ? "preempt" : "firing=hold"),
                 "Remove one");
        }
        const auto input = std::ranges::find_if(transition_.effects, &ArcEffect::takes);
        if (std::ranges::count_if(transition_.effects, &ArcEffect::takes) != 1 || !input->pre.is(1)) {
            fail("shares its servers, so it must take one token from one place",
                 "Say what else it needs with a read arc or a guard");
        }
        const Count servers = std::exchange(transition_.servers, Count{.fixed = unlimited});
        if (servers.is(unlimited)) return;
        if (servers.is_constant() && transition_.speed.is_constant()) transition_.shared_servers = servers.fixed;
        const Code sharers =
            input->seen == none ? code::tokens(input->place) : Code{{.op = Op::number, .index = input->seen}};
        const Code available = servers.is_constant() ? code::number(static_cast<double>(servers.fixed))
                                                     : code::of(servers.variable.front());
        Code share = code::operation(Op::divide, available, sharers);
        if (!servers.is(1)) share = code::operation(Op::min, code::number(1), share);
        Code speed = code::operation(Op::multiply, code::of(transition_.speed), share);
        transition_.speed = Formula(std::move(speed), model_.speed.value_or(model_.servers.value_or(*model_.sharing)));
    }

    void check_preemption() const {
        if (model_.firing == FiringRule::hold) fail("has preempt, but a hold is never stopped", "Remove one");
        if (transition_.first_input == none) fail("has preempt, but takes no customer", hint_to_declare_flow);
        const auto is_other_customer = [&](const ArcEffect& effect) {
            return effect.takes() && net_.flow_of(effect.place) != none &&
                   (effect.place != transition_.first_input || !effect.pre.is(1));
        };
        if (std::ranges::any_of(transition_.effects, is_other_customer))
            fail("has preempt, so it must take one customer's token from one place", "Merge a batch in a step before");
        if (net_.places[transition_.first_input].order == Order::random)
            fail("has preempt, but nobody is first in a random order", "Assign a random key, and order by that");
        if (transition_.clock != ClockRule::token)
            fail("has preempt, so its clocks stay with their customers", "Remove its setting clock");
    }

    /// An assignment reads the customer that it is for, who may be new. All else reads one that is taken.
    void check_readings() const {
        if (transition_.first_input != none) return;
        Transition without_assignments = transition_;
        without_assignments.assignments.clear();
        without_assignments.for_each_formula([&](const Formula& formula) {
            if (!formula.uses(Op::attribute)) return;
            formula.throw_error("an attribute is read, but " + quote(transition_.name) + " takes no customer",
                                net_.flows.empty() ? hint_to_declare_flow : "Read it where the customer is taken");
        });
    }

    const pnsim::Transition& model_;
    Transition& transition_;
    Scope& scope_;
    CompiledNet& net_;
};

void find_first_inputs(const Net& model, CompiledNet& net) {
    for (const Arc& arc : model.arcs) {
        Transition& transition = net.transitions[arc.transition];
        const auto place = static_cast<PlaceId>(arc.place);
        if (arc.kind != ArcKind::input || transition.first_input != none || net.flow_of(place) == none) continue;
        const ArcEffect* effect = transition.effect_on(place);
        if (effect != nullptr && effect->takes()) transition.first_input = place;
    }
}

void check_order_by_remaining(PlaceId id, const CompiledNet& net) {
    const Place& place = net.places[id];
    const auto fail = [&](const std::string& cause, const std::string& hint) {
        throw Error(place.position, quote(place.name) + " is ordered by remaining, " + cause, hint);
    };
    int servers = 0;
    for (const Transition& transition : net.transitions) {
        const ArcEffect* effect = transition.effect_on(id);
        if (effect == nullptr || !effect->takes()) continue;
        if (!effect->post.is(0)) fail("but " + quote(transition.name) + " puts its tokens back", "Use another place");
        if (transition.preempts && transition.memory == Memory::resume) {
            ++servers;
            for (const Formula& formula : transition.delay.values) {
                const auto varies = [&](Op op) { return formula.uses(op); };
                if (std::ranges::any_of(std::array{Op::tokens, Op::schedule, Op::number, Op::waited, Op::age, Op::now},
                                        varies))
                    fail("so the delay of " + quote(transition.name) + " may name only attributes and constants",
                         "Assign the work to an attribute first");
            }
        } else if (!transition.is_timed() || !transition.servers.is(unlimited)) {
            fail("which " + quote(transition.name) + " does not follow",
                 "Give it preempt true and memory resume, or, if it is a patience, servers inf");
        }
    }
    if (servers != 1) fail("so one transition must serve it", "Give one of them preempt true and memory resume");
}

/// Guesses the sizes of the attributes from what is assigned to them, with each class in turn.
void estimate_attributes(CompiledNet& net) {
    std::vector<double> least(net.attributes.size(), infinity);
    const auto note = [&](std::uint32_t a, double value) {
        if (value > 0 && value < least[a]) net.attributes[a].typical = least[a] = value;
    };
    for (std::uint32_t a = 0; a < least.size(); ++a) {
        note(a, net.attributes[a].initial);
        net.attributes[a].may_be_infinite = std::isinf(net.attributes[a].initial);
    }
    const auto examine = [&](const Assignment& assignment, std::size_t of_class) {
        const auto variable = [&](Op op, std::uint32_t index) {
            return op == Op::attribute ? net.typical_value(index, of_class) : 1;
        };
        std::vector<double> inputs;
        for (const Formula& input : assignment.value.inputs) {
            net.attributes[assignment.attribute].may_be_infinite |=
                range_in_any_run(net, code::of(input)).high == infinity;
            // A difference may be as small as a rounding error.
            inputs.push_back(input.uses(Op::subtract) ? not_a_number : input.evaluate(variable));
        }
        if (std::ranges::any_of(inputs, [](double input) { return std::isnan(input); })) return;
        note(assignment.attribute,
             assignment.value.draws() ? assignment.value.composition->finest_scale(inputs) : inputs.front());
    };
    for (int pass = 0; pass < 2; ++pass) {
        for (const Transition& transition : net.transitions) {
            for (const Assignment& assignment : transition.assignments) {
                for (std::size_t c = 0; c < std::max<std::size_t>(1, net.classes.size()); ++c) examine(assignment, c);
            }
        }
    }
}

std::vector<PlaceId> places_counted(const CustomerCount& count, const Expression& source, const CompiledNet& net) {
    const auto flow = std::ranges::find(net.flows, count.subject, &Flow::name);
    if (const auto place = net.place_names.find(count.subject)) {
        if (net.flow_of(*place) == none)
            source.throw_error("the tokens in " + quote(count.subject) + " are not customers", hint_to_declare_flow);
        if (flow != net.flows.end() && flow->declared && flow->places != std::vector{*place})
            source.throw_error(quote(count.subject) + " is both a place and a flow", "Rename one of them");
        return {*place};
    }
    if (flow == net.flows.end()) {
        std::vector<std::string> known = net.place_names.shown();
        for (const Flow& other : net.flows) known.push_back(other.name);
        source.throw_error(quote(count.subject) + " is not a place or a flow",
                           suggest(count.subject, known, "places and flows"));
    }
    if (has_forks(net, flow->outermost)) {
        source.throw_error(
            "a customer of " + quote(count.subject) + " may have several tokens, whose attributes differ",
            "Count in single places");
    }
    return flow->places;
}

}  // namespace

void add_attributes(const Net& model, Scope& scope, CompiledNet& net) {
    declare_attributes(model, scope, net);
    find_first_inputs(model, net);
    for (PlaceId p = 0; p < model.places.size(); ++p) compile_order(model.places[p], p, scope, net);
    const bool has_attributes = pnsim::tells_customers_apart(model);
    for (TransitionId t = 0; t < model.transitions.size(); ++t) {
        if (has_attributes || model.transitions[t].sharing)
            CustomerSettings(model.transitions[t], net.transitions[t], scope, net).compile();
    }
    for (PlaceId p = 0; p < model.places.size(); ++p) {
        if (net.places[p].by_remaining) check_order_by_remaining(p, net);
    }
}

void add_customer_counts(Scope& scope, CompiledNet& net) {
    net.customer_counts = scope.customer_counts();
    for (CustomerCount& count : net.customer_counts) {
        if (count.source) count.places = places_counted(count, *count.source, net);
    }
    estimate_attributes(net);
}

bool tells_customers_apart(const CoreNet& net) {
    const auto chooses = [](const Transition& transition) {
        return transition.preempts || !transition.where.is_constant() || transition.uses(Op::number) ||
               transition.speed.inspects_tokens() || transition.weight.inspects_tokens();
    };
    return !net.attributes.empty() || std::ranges::any_of(net.places, &Place::has_keys) ||
           std::ranges::any_of(net.transitions, chooses) || (net.condition && net.condition->uses(Op::number));
}

bool measures_customers(const CompiledNet& net) {
    return !net.customer_counts.empty() || std::ranges::any_of(net.statistics, &Statistic::asks_about_customers);
}

void require_alike_customers(const CoreNet& net) {
    if (!tells_customers_apart(net)) return;
    const auto holds_customers = [](const Transition& transition) { return transition.first_input != none; };
    const auto taker = std::ranges::find_if(net.transitions, holds_customers);
    const std::string where = taker == net.transitions.end() ? "" : " in " + quote(net.places[taker->first_input].name);
    throw Error(net.position,
                "the customers" + where +
                    " differ by class or attribute, or in their order, so the marking is not the net's whole state",
                "Simulate the net with pnsim run", DiagnosticCode::needs_simulation);
}

bool assigns_class(const CoreNet& net, const Transition& transition) {
    return !net.classes.empty() && std::ranges::count(transition.assignments, 0U, &Assignment::attribute) > 0;
}

bool class_may_change_in(const CompiledNet& net, FlowId flow) {
    return std::ranges::any_of(net.transitions, [&](const Transition& transition) {
        if (!assigns_class(net, transition)) return false;
        const auto inside = [&](const ArcEffect& effect) { return net.holds(flow, effect.place); };
        const auto takes = [&](const ArcEffect& effect) { return effect.takes() && inside(effect); };
        const auto puts = [&](const ArcEffect& effect) { return !effect.post.is(0) && inside(effect); };
        return std::ranges::any_of(transition.effects, takes) &&
               (std::ranges::any_of(transition.effects, puts) || has_forks(net, flow));
    });
}

bool has_forks(const CompiledNet& net, FlowId flow) {
    const auto forks = [&](const Route& route) {
        return route.kind == Route::Kind::fork && route.flow == net.flows[flow].outermost;
    };
    return std::ranges::any_of(net.routes, [&](const auto& routes) { return std::ranges::any_of(routes, forks); });
}

}  // namespace pnsim::net
