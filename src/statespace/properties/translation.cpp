// Runs the postfix code of a condition on linear expressions in place of numbers. Only small whole coefficients are
// taken, so that the result has just the value that the code would have in floating point.
#include "statespace/properties/translation.hpp"

#include <algorithm>
#include <cmath>

namespace pnsim::statespace::properties {
namespace {

using net::Op;

/// The most that the sizes of the weights in a sum may add up to. See PlainNet::most_tokens.
constexpr double heaviest_sum = 0x1p20;
constexpr double largest_constant = 0x1p52;

/// A linear expression or, if `joint` is `and` or `or`, the truth value of that operation on `parts`.
struct Operand {
    LinearSum terms;
    double constant = 0;
    double weight = 0;  ///< the sizes of the weights in all
    Op joint = Op::add;
    std::vector<Literal> parts;

    [[nodiscard]] bool is_truth() const { return joint != Op::add; }
    [[nodiscard]] bool is_exact() const { return weight <= heaviest_sum && std::abs(constant) <= largest_constant; }
};

class Linearizer {
public:
    Linearizer(FormulaTable& table, std::optional<Literal> deadlock) : table_(table), deadlock_(deadlock) {}

    std::optional<Literal> run(const net::Formula& condition) {
        for (const net::Instruction& step : condition.code()) {
            if (!apply(step) || !stack_.back().is_exact()) return std::nullopt;
        }
        return truth_of(stack_.back());
    }

private:
    static Operand truth(Literal value) { return {.joint = Op::logical_and, .parts = {value}}; }

    static void scale(Operand& operand, double factor) {
        operand.constant *= factor;
        operand.weight *= std::abs(factor);
        if (!operand.is_exact()) return;
        for (auto& term : operand.terms) term.second *= static_cast<Tokens>(factor);
    }

    Literal at_most(const Operand& operand, Tokens limit) {
        return table_.at_most(operand.terms, limit - static_cast<Tokens>(operand.constant));
    }

    Literal truth_of(const Operand& operand) {
        if (operand.is_truth())
            return operand.joint == Op::logical_and ? table_.all_of(operand.parts) : table_.any_of(operand.parts);
        return table_.any_of({at_most(operand, -1), !at_most(operand, 0)});
    }

    bool apply(const net::Instruction& step) {
        if (step.op == Op::constant) {
            stack_.push_back({.constant = step.value});
            return step.value == std::floor(step.value);
        }
        if (step.op == Op::tokens) {
            stack_.push_back({.terms = {{step.index, 1}}, .weight = 1});
        } else if (step.op == Op::argument && deadlock_) {
            stack_.push_back(truth(*deadlock_));
        } else if (step.op == Op::logical_not) {
            stack_.back() = truth(!truth_of(stack_.back()));
        } else if (step.op == Op::negate && !stack_.back().is_truth()) {
            scale(stack_.back(), -1);
        } else if (net::operand_count(step.op) == 2) {
            Operand right = std::move(stack_.back());
            stack_.pop_back();
            return combine(step.op, stack_.back(), std::move(right));
        } else {
            return false;
        }
        return true;
    }

    bool combine(Op op, Operand& left, Operand right) {
        if (op == Op::logical_and || op == Op::logical_or) {
            if (left.joint != op) left = {.joint = op, .parts = {truth_of(left)}};
            left.parts.push_back(truth_of(right));
            return true;
        }
        // `enabled(t)` ends in `!= 0`.
        if (left.is_truth() || right.is_truth())
            return op == Op::unequal && !right.is_truth() && right.terms.empty() && right.constant == 0;
        if (op == Op::multiply) {
            if (left.terms.empty()) std::swap(left, right);
            scale(left, right.constant);
            return right.terms.empty();
        }
        if (op != Op::add) scale(right, -1);
        left.terms.insert(left.terms.end(), right.terms.begin(), right.terms.end());
        left.constant += right.constant;
        left.weight += right.weight;
        if (!left.is_exact()) return false;
        switch (op) {
            case Op::add:
            case Op::subtract: break;
            case Op::less: left = truth(at_most(left, -1)); break;
            case Op::less_or_equal: left = truth(at_most(left, 0)); break;
            case Op::greater: left = truth(!at_most(left, 0)); break;
            case Op::greater_or_equal: left = truth(!at_most(left, -1)); break;
            case Op::equal: left = truth(!truth_of(left)); break;
            case Op::unequal: left = truth(truth_of(left)); break;
            default: return false;
        }
        return true;
    }

    FormulaTable& table_;
    std::optional<Literal> deadlock_;
    std::vector<Operand> stack_;
};

}  // namespace

std::optional<Literal> translate(const net::Formula& condition, FormulaTable& table, std::optional<Literal> deadlock) {
    if (condition.is_constant()) return always.negated_if(condition.is(0));
    if (const std::optional<Literal> linear = Linearizer(table, deadlock).run(condition)) return linear;
    if (condition.uses(Op::argument)) return std::nullopt;
    return table.other(condition);
}

std::optional<Literal> translate(const CtlFormula& formula, FormulaTable& table, std::optional<Literal> deadlock) {
    using Kind = CtlFormula::Kind;
    std::vector<Literal> parts;
    for (const CtlFormula::Part& part : formula.parts) {
        std::optional<Literal> own;
        switch (part.kind) {
            case Kind::condition: own = translate(part.condition, table, deadlock); break;
            case Kind::final_marking: break;
            case Kind::negation: own = !parts[part.left]; break;
            case Kind::conjunction: own = table.all_of({parts[part.left], parts[part.right]}); break;
            case Kind::next: own = table.next(parts[part.left]); break;
            case Kind::until: own = table.until(parts[part.left], parts[part.right]); break;
            case Kind::weak_until: own = table.weak_until(parts[part.left], parts[part.right]); break;
        }
        if (!own) return std::nullopt;
        parts.push_back(*own);
    }
    return parts[formula.root];
}

LinearSum places_added_by(const net::Formula& formula) {
    LinearSum terms;
    for (const net::Instruction& step : formula.code()) {
        if (step.op == Op::tokens) terms.emplace_back(step.index, 1);
        if (step.op != Op::tokens && step.op != Op::add) return {};
    }
    return terms;
}

}  // namespace pnsim::statespace::properties
