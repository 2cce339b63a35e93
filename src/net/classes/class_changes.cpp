// Follows the classes through assignments, and from the initial marking to every place that they can come to.
#include "net/classes/class_changes.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "support/words.hpp"

namespace pnsim::net {
namespace {

ClassId class_with_number(const CoreNet& net, double number) {
    const bool is_class =
        number >= 1 && number <= static_cast<double>(net.classes.size()) && number == std::floor(number);
    return is_class ? static_cast<ClassId>(number) - 1 : none;
}

std::vector<NewClass> drawn_classes(const CoreNet& net, const Transition& transition, const RandomFormula& value,
                                    ClassId before) {
    const Draw& draw = value.composition->draws.front();
    const bool is_plain = value.composition->draws.size() == 1 && value.composition->value.code().size() == 1 &&
                          draw.law.law == Distribution::discrete && draw.min.is(-infinity) && draw.max.is(infinity);
    const auto varies = [&](const Formula& input) { return !for_class(input, before).is_constant(); };
    if (!is_plain || std::ranges::any_of(value.inputs, varies)) {
        refuse_to_count(transition, "draws the class in a way whose chances are not known",
                        "Write discrete(values=[...], weights=[...]) with constant weights");
    }
    DelayValues law;
    draw.law.evaluate(law, [&](Op, std::uint32_t i) { return for_class(value.inputs[i], before).constant(); });
    if (!law.fault().empty()) return {{.of_class = none}};
    const double total = std::accumulate(law.weights.begin(), law.weights.end(), 0.0);
    std::vector<NewClass> found;
    for (std::size_t i = 0; i < law.values.size(); ++i) {
        if (law.weights[i] > 0) found.push_back({class_with_number(net, law.values[i]), law.weights[i] / total});
    }
    return found;
}

std::vector<NewClass> assigned_classes(const CoreNet& net, const Transition& transition, const RandomFormula& value,
                                       ClassId before) {
    if (value.draws()) return drawn_classes(net, transition, value, before);
    const Formula formula = for_class(value.inputs.front(), before);
    if (formula.is_constant()) return {{.of_class = class_with_number(net, formula.constant())}};
    if (formula.inspects_tokens() || formula.uses(Op::schedule))
        refuse_to_count(transition, "assigns a class that depends on time");
    std::vector<NewClass> found;
    Code is_class = code::number(0);
    for (ClassId c = 0; c < net.classes.size(); ++c) {
        found.push_back({c, 1, code::operation(Op::equal, code::of(formula), code::number(c + 1))});
        is_class = code::operation(Op::logical_or, std::move(is_class), found.back().condition);
    }
    found.push_back({none, 1, code::operation(Op::logical_not, std::move(is_class))});
    return found;
}

std::vector<std::set<ClassId>> initial_classes(const CompiledNet& net) {
    std::vector<std::set<ClassId>> found(net.places.size());
    for (PlaceId p = 0; p < net.places.size(); ++p) {
        const Place& place = net.places[p];
        if (net.flow_of(p) != none && place.initial_by_class.empty() && place.initial > 0) found[p].insert(0);
        for (ClassId c = 0; c < place.initial_by_class.size(); ++c) {
            if (place.initial_by_class[c] > 0) found[p].insert(c);
        }
    }
    return found;
}

}  // namespace

Formula for_class(const Formula& formula, ClassId of_class) {
    if (!formula.uses(Op::attribute)) return formula;
    const auto number = [&](const Instruction& step) {
        return step.op == Op::attribute ? std::optional<double>(of_class + 1) : std::nullopt;
    };
    return {code::substituted(code::of(formula), number), *formula.source()};
}

void refuse_to_count(const Transition& transition, const std::string& deed, const std::string& mend) {
    throw Error(transition.position,
                quote(transition.name) + " " + deed + ", so the numbers of each class are not the net's whole state",
                mend.empty() ? "Simulate the net with pnsim run" : mend + ", or simulate the net with pnsim run",
                DiagnosticCode::needs_simulation, transition.name);
}

bool chooses(const Transition& transition, ClassId of_class) {
    const Formula condition = for_class(transition.where, of_class);
    if (!condition.is_constant()) refuse_to_count(transition, "chooses its customers by more than their class");
    if (std::isnan(condition.constant())) transition.where.throw_not_a_number();
    return condition.constant() != 0;
}

std::vector<NewClass> new_classes(const CoreNet& net, const Transition& transition, ClassId before) {
    constexpr std::size_t max_cases = 10'000;
    std::vector<NewClass> found{{.of_class = before}};
    for (const Assignment& assignment : transition.assignments) {
        for (const NewClass& earlier : std::exchange(found, {})) {
            if (earlier.of_class == none) {
                found.push_back(earlier);
                continue;
            }
            for (NewClass& next : assigned_classes(net, transition, assignment.value, earlier.of_class)) {
                next.chance *= earlier.chance;
                if (!code::is(earlier.condition, 1))
                    next.condition = code::operation(Op::logical_and, earlier.condition, next.condition);
                found.push_back(std::move(next));
            }
            if (found.size() > max_cases) refuse_to_count(transition, "assigns the class too many times over");
        }
    }
    return found;
}

PlaceId source_of(const CompiledNet& net, const Transition& transition, std::uint32_t output) {
    for (const Route& route : net.routes_of(transition)) {
        if (std::ranges::count(route.to, output) > 0)
            return route.from.empty() ? none : transition.effects[route.from.front()].place;
    }
    return transition.effects[output].place;  // It is put straight back.
}

std::vector<std::vector<ClassId>> possible_classes(const CompiledNet& net) {
    std::vector<std::set<ClassId>> possible = initial_classes(net);
    const auto takers = net.transitions_by_place(&ArcEffect::takes);
    std::set<TransitionId> open;
    for (TransitionId t = 0; t < net.transitions.size(); ++t) open.insert(open.end(), t);
    const auto follow = [&](const Transition& transition, ClassId before, PlaceId to) {
        for (const NewClass& after : new_classes(net, transition, before)) {
            if (after.of_class != none && possible[to].insert(after.of_class).second)
                open.insert(takers[to].begin(), takers[to].end());
        }
    };
    while (!open.empty()) {
        const Transition& transition = net.transitions[open.extract(open.begin()).value()];
        for (std::uint32_t i = 0; i < transition.effects.size(); ++i) {
            const PlaceId to = transition.effects[i].place;
            if (net.flow_of(to) == none || transition.effects[i].post.is(0)) continue;
            const PlaceId from = source_of(net, transition, i);
            for (const ClassId before : from == none ? std::set<ClassId>{0} : possible[from]) {
                if (from == none || chooses(transition, before)) follow(transition, before, to);
            }
        }
    }
    std::vector<std::vector<ClassId>> lists;
    lists.reserve(possible.size());
    for (const std::set<ClassId>& classes : possible) lists.emplace_back(classes.begin(), classes.end());
    return lists;
}

}  // namespace pnsim::net
