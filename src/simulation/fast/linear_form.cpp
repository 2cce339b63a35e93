// Evaluates a formula symbolically, to find out whether it is linear in the marking.
#include "simulation/fast/linear_form.hpp"

#include <cmath>

namespace pnsim::simulation {
namespace {

using net::Op;

/// Multiplies the form by `factor`, and returns whether that factor is finite.
bool scale(LinearForm& form, double factor) {
    form.constant *= factor;
    for (auto& [place, coefficient] : form.terms) coefficient *= factor;
    return std::isfinite(factor);
}

/// Applies an arithmetic operator, and leaves the result in `left`. Returns false if the result is not linear.
bool combine(Op op, LinearForm& left, LinearForm right) {
    if (op == Op::divide) return right.terms.empty() && scale(left, 1 / right.constant);
    if (op == Op::subtract) scale(right, -1);
    if (left.terms.size() < right.terms.size()) std::swap(left, right);
    if (op == Op::multiply) return right.terms.empty() && scale(left, right.constant);
    left.constant += right.constant;
    left.terms.insert(left.terms.end(), right.terms.begin(), right.terms.end());
    return true;
}

}  // namespace

std::optional<LinearForm> linear_form(const net::Formula& formula) {
    std::vector<LinearForm> stack;
    for (const net::Instruction& step : formula.code()) {
        if (step.op == Op::constant && std::isfinite(step.value)) {
            stack.push_back({.constant = step.value});
        } else if (step.op == Op::tokens) {
            stack.push_back({.terms = {{step.index, 1}}});
        } else if (step.op >= Op::add && step.op <= Op::divide) {
            LinearForm right = std::move(stack.back());
            stack.pop_back();
            if (!combine(step.op, stack.back(), std::move(right))) return std::nullopt;
        } else {
            return std::nullopt;
        }
    }
    if (stack.empty()) return std::nullopt;
    return std::move(stack.back());
}

}  // namespace pnsim::simulation
