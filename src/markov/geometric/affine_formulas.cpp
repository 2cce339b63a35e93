// Evaluates formulas in an arithmetic that keeps a value's interval and its degree as a polynomial.
#include "markov/geometric/affine_formulas.hpp"

#include <algorithm>

#include "net/expression/range.hpp"
#include "net/semantics/formula_rule.hpp"

namespace pnsim::markov {
namespace {

/// How a value depends on the level.
struct Shape {
    static constexpr int not_affine = 2;

    Shape() = default;
    Shape(net::Range values, int greatest_degree)
        : range(values), degree(values.is_point() ? 0 : std::min(greatest_degree, not_affine)) {}

    net::Range range;
    int degree = not_affine;
};

Shape apply(Op op, const Shape& a) {
    return {net::apply(op, a.range), op == Op::negate ? a.degree : Shape::not_affine * a.degree};
}

Shape apply(Op op, const Shape& a, const Shape& b) {
    const net::Range range = net::apply(op, a.range, b.range);
    if (op == Op::add || op == Op::subtract) return {range, std::max(a.degree, b.degree)};
    if (op == Op::multiply || (op == Op::divide && b.degree == 0)) return {range, a.degree + b.degree};
    if (op == Op::min || op == Op::max) {
        if (a.range.high <= b.range.low) return op == Op::min ? a : b;
        if (b.range.high <= a.range.low) return op == Op::min ? b : a;
    }
    return {range, Shape::not_affine * (a.degree + b.degree)};
}

Shape select(const Shape& condition, const Shape& then, const Shape& otherwise) {
    if (condition.range.is_never_zero()) return then;
    if (condition.range.is_zero()) return otherwise;
    return {net::select(condition.range, then.range, otherwise.range), Shape::not_affine};
}

[[maybe_unused]] Shape look_up(const net::Instruction& /*step*/, std::span<const Shape> operands) {
    return {{}, Shape::not_affine * std::ranges::max(operands, {}, &Shape::degree).degree};
}

}  // namespace

AffineFormulas::AffineFormulas(const CompiledNet& net, const Levels& levels) : net_(net), levels_(levels) {
    const auto add = [&](net::Code code) {
        if (net::code::mentions(code, [&](PlaceId place) { return place == levels.place; }))
            formulas_.push_back(net::code::as_formula(std::move(code)));
    };
    for (const net::Statistic& statistic : net.statistics) add(net::code::of(statistic.state));
    // Under processor sharing the rate of work is constant, but the clocks are not.
    for (const net::Transition& transition : net.transitions) {
        if (!transition.is_timed()) continue;
        add(net::code::operation(Op::equal, net::code::of(transition.speed), net::code::number(0)));
        if (std::optional<net::Code> clocks = net::clocks_formula(transition)) {
            add(std::move(*clocks));
        } else if (transition.max_clocks > 1 || !transition.servers.is_constant()) {
            are_all_known_ = false;
        }
    }
}

bool AffineFormulas::are_affine(Tokens from, Tokens to) const {
    const auto is_affine = [&](const net::Formula& formula, const Marking& marking) {
        const auto leaf = [&](const net::Instruction& step) -> Shape {
            if (step.op != Op::tokens) return {net::range_of_leaf(net_, step), Shape::not_affine};
            const Tokens per_level = step.index == levels_.place ? levels_.width : 0;
            const auto at = [&](Tokens level) { return static_cast<double>(marking[step.index] + level * per_level); };
            return {{at(from), at(to)}, 1};
        };
        return net::interpret<Shape>(formula, leaf).degree < Shape::not_affine;
    };
    return are_all_known_ && std::ranges::all_of(formulas_, [&](const net::Formula& formula) {
               return std::ranges::all_of(levels_.phases,
                                          [&](StateId phase) { return is_affine(formula, levels_.states[phase]); });
           });
}

}  // namespace pnsim::markov
