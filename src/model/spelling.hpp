// Writes syntax trees back as text, with parts replaced.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "pnsim/model/expression.hpp"
#include "pnsim/model/net.hpp"

namespace pnsim {

/// Is offered each subtree, from the root down. The text that it returns stands for the whole subtree, without its
/// label, and must be safe as an operand.
using Respelling = std::function<std::optional<std::string>(Syntax)>;

[[nodiscard]] std::string spell(Syntax tree, const Respelling& respell);

/// `name(label=argument, ...)`, with each argument's text from `argument`.
[[nodiscard]] std::string spell_call(Syntax call, const std::function<std::string(Syntax)>& argument);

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
