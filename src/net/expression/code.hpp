// Builds formulas out of others, as postfix code.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "net/expression/formula.hpp"

namespace pnsim::net {

/// A formula under construction, as instructions in postfix order.
using Code = std::vector<Instruction>;

namespace code {

[[nodiscard]] inline Code number(double value) { return {{.value = value}}; }
[[nodiscard]] inline Code tokens(PlaceId place) { return {{.op = Op::tokens, .index = place}}; }
[[nodiscard]] Code of(const Formula& formula);
[[nodiscard]] Formula as_formula(Code code);

[[nodiscard]] inline bool is_number(const Code& code) { return code.size() == 1 && code.front().op == Op::constant; }
[[nodiscard]] inline bool is(const Code& code, double value) { return is_number(code) && code.front().value == value; }
[[nodiscard]] bool same(const Code& one, const Code& other);

/// These fold constants, and leave out operations that change nothing, such as `* 1`.
[[nodiscard]] Code operation(Op op, Code left, const Code& right);
[[nodiscard]] Code operation(Op op, Code operand);
[[nodiscard]] Code choice(Code condition, const Code& then, const Code& otherwise);
/// Applies an Op::entry, or an Op::length, which has no subscript.
[[nodiscard]] Code look_up(const Instruction& step, Code row, const Code& subscript = {});

/// The operands of the last operation.
[[nodiscard]] std::vector<Code> operands(const Code& code);
/// The a, b and c of `a and b and c`.
[[nodiscard]] std::vector<Code> conjuncts(const Code& code);
/// Puts a number in place of each variable for which `value_of` gives one.
[[nodiscard]] Code substituted(const Code& code,
                               const std::function<std::optional<double>(const Instruction&)>& value_of);

/// Whether the code counts the tokens of some place for which `chosen(place)` holds.
template <class Chosen>
[[nodiscard]] bool mentions(std::span<const Instruction> code, const Chosen& chosen) {
    return std::ranges::any_of(code,
                               [&](const Instruction& step) { return step.op == Op::tokens && chosen(step.index); });
}

}  // namespace code
}  // namespace pnsim::net
