// Interval arithmetic on formulas.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "net/semantics/core_net.hpp"

namespace pnsim::net {

/// A closed interval that contains a value. By default it contains every number.
struct Range {
    double low = -infinity;
    double high = infinity;

    [[nodiscard]] static Range point(double value) { return {value, value}; }

    [[nodiscard]] bool is_point() const { return low == high; }
    [[nodiscard]] bool is_zero() const { return low == 0 && high == 0; }
    [[nodiscard]] bool is_never_zero() const { return low > 0 || high < 0; }
};

/// The range of a truth value: {1, 1} if it is true, {0, 0} if it is false, and {0, 1} if that is not known.
[[nodiscard]] inline Range truth(bool surely, bool surely_not) { return {surely ? 1.0 : 0.0, surely_not ? 0.0 : 1.0}; }
[[nodiscard]] Range apply(Op op, Range a);
[[nodiscard]] Range apply(Op op, Range a, Range b);
[[nodiscard]] Range select(Range condition, Range then, Range otherwise);
/// The result of an instruction that reads a table. Subscripts that are out of range stop a run, so they add no value.
[[nodiscard]] Range look_up(const Instruction& step, std::span<const Range> operands);

/// The values that an instruction without operands can have, whatever the marking.
[[nodiscard]] Range range_of_leaf(const CoreNet& net, const Instruction& leaf);

/// Evaluates a formula in an arithmetic of sets of numbers, for which `apply`, `select` and `look_up` are overloaded.
/// `leaf` gives the value of an instruction without operands.
template <class Value, class Leaf>
// NOLINTNEXTLINE(misc-no-recursion): a leaf may stand for another formula.
[[nodiscard]] Value interpret(const Formula& formula, const Leaf& leaf) {
    if (formula.is_constant()) return leaf(Instruction{.value = formula.constant()});
    std::vector<Value> stack;
    for (const Instruction& step : formula.code()) {
        const auto count = static_cast<std::size_t>(operand_count(step.op));
        const std::span<const Value> operands = std::span(stack).last(count);
        const Value result = count == 0              ? leaf(step)
                             : step.table != nullptr ? look_up(step, operands)
                             : count == 1            ? apply(step.op, operands[0])
                             : count == 2            ? apply(step.op, operands[0], operands[1])
                                                     : select(operands[0], operands[1], operands[2]);
        stack.resize(stack.size() - count);
        stack.push_back(result);
    }
    return stack.back();
}

/// An interval that contains every value that the formula can have while each place stays in its range.
[[nodiscard]] Range range_of(const CoreNet& net, const Formula& formula, const std::function<Range(PlaceId)>& tokens);

}  // namespace pnsim::net
