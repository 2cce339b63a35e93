// Builds and takes apart postfix code, folding constants on the way.
#include "net/expression/code.hpp"

#include <utility>

namespace pnsim::net::code {

Code of(const Formula& formula) {
    return formula.is_constant() ? number(formula.constant()) : Code(formula.code().begin(), formula.code().end());
}

Formula as_formula(Code code) { return {std::move(code), Expression("derived")}; }

bool same(const Code& one, const Code& other) {
    return std::ranges::equal(one, other, [](const Instruction& a, const Instruction& b) {
        return a.op == b.op && a.index == b.index && a.value == b.value && a.table == b.table;
    });
}

Code operation(Op op, Code left, const Code& right) {
    if (is_number(left) && is_number(right)) return number(net::apply(op, left.front().value, right.front().value));
    if ((op == Op::multiply && is(left, 1)) || (op == Op::min && is(left, infinity))) return right;
    const bool scales = op == Op::multiply || op == Op::divide;
    if ((scales && is(right, 1)) || (op == Op::min && is(right, infinity))) return left;
    left.insert(left.end(), right.begin(), right.end());
    left.push_back({.op = op});
    return left;
}

Code operation(Op op, Code operand) {
    if (is_number(operand)) return number(net::apply(op, operand.front().value));
    operand.push_back({.op = op});
    return operand;
}

Code choice(Code condition, const Code& then, const Code& otherwise) {
    if (is_number(condition) && !std::isnan(condition.front().value)) return is(condition, 0) ? otherwise : then;
    condition.insert(condition.end(), then.begin(), then.end());
    condition.insert(condition.end(), otherwise.begin(), otherwise.end());
    condition.push_back({.op = Op::select});
    return condition;
}

Code look_up(const Instruction& step, Code row, const Code& subscript) {
    if (is_number(row) && step.op == Op::length) return number(step.table->length(row.front().value));
    if (is_number(row) && is_number(subscript))
        return number(step.table->entry(row.front().value, subscript.front().value));
    row.insert(row.end(), subscript.begin(), subscript.end());
    row.push_back(step);
    return row;
}

std::vector<Code> operands(const Code& code) {
    std::vector<Code> found(static_cast<std::size_t>(operand_count(code.back().op)));
    auto end = code.end() - 1;
    for (std::size_t i = found.size(); i-- > 0;) {
        auto begin = end;
        for (int wanted = 1; wanted > 0;) wanted += operand_count((--begin)->op) - 1;
        found[i].assign(begin, end);
        end = begin;
    }
    return found;
}

std::vector<Code> conjuncts(const Code& code) {
    std::vector<Code> found;
    for (std::vector<Code> open{code}; !open.empty();) {
        Code next = std::move(open.back());
        open.pop_back();
        if (next.back().op == Op::logical_and) {
            std::ranges::move(operands(next), std::back_inserter(open));
        } else {
            found.push_back(std::move(next));
        }
    }
    return found;
}

Code substituted(const Code& code, const std::function<std::optional<double>(const Instruction&)>& value_of) {
    std::vector<Code> stack;
    for (const Instruction& step : code) {
        const auto count = static_cast<std::size_t>(operand_count(step.op));
        const std::span<Code> top = std::span(stack).last(count);
        Code result{step};
        if (count == 0 && step.op != Op::constant) {
            if (const std::optional<double> value = value_of(step)) result = number(*value);
        }
        if (step.table != nullptr) {
            result = look_up(step, std::move(top[0]), count == 2 ? top[1] : Code{});
        } else if (count == 1) {
            result = operation(step.op, std::move(top[0]));
        } else if (count == 2) {
            result = operation(step.op, std::move(top[0]), top[1]);
        }
        if (count == 3) result = choice(std::move(top[0]), top[1], top[2]);
        stack.resize(stack.size() - count);
        stack.push_back(std::move(result));
    }
    return stack.back();
}

}  // namespace pnsim::net::code
