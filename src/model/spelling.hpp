// Writes syntax trees back as text, with parts replaced.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "pnsim/model/expression.hpp"
#include "pnsim/model/net.hpp"

namespace pnsim {

/// A callback that is offered each subtree, from the root down. If it returns text, that replaces the whole subtree
/// except for its label, and must be safe to use as an operand.
using Respelling = std::function<std::optional<std::string>(Syntax)>;

[[nodiscard]] std::string spell(Syntax tree, const Respelling& respell);

/// Writes a call as `name(label=argument, ...)`, and takes the text of each argument from `argument`.
[[nodiscard]] std::string spell_call(Syntax call, const std::function<std::string(Syntax)>& argument);

/// The text of `value` with each time, such as `3 min`, as a number of `time_unit`. The times at which a schedule
/// changes are left as they are, because those are always in the unit of the net.
[[nodiscard]] std::string spelt_in(const Expression& value, const std::string& time_unit);

/// Whether `value` uses a parameter or a wait. Those are in the unit of the net that gave the value.
[[nodiscard]] bool mentions_outer_values(const Expression& value);

/// Visits every expression of the nodes, arcs, parameters and measures.
template <class SomeNet, class Visit>
void for_each_expression(SomeNet& net, const Visit& visit) {
    const auto each = [&](auto&... expressions) { ((expressions ? visit(*expressions) : void()), ...); };
    for (auto& place : net.places) each(place.tokens, place.capacity);
    for (auto& t : net.transitions) each(t.delay, t.servers, t.speed, t.priority, t.weight, t.guard);
    for (auto& arc : net.arcs) each(arc.weight);
    for (auto& parameter : net.parameters) visit(parameter.value);
    for (auto& measure : net.measures) visit(measure.value);
}

}  // namespace pnsim
