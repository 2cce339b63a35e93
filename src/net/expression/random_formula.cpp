// Splits an expression that draws into its inputs and its composition, and bounds its values.
#include "net/expression/random_formula.hpp"

#include <algorithm>
#include <utility>

#include "net/expression/range.hpp"
#include "support/words.hpp"

namespace pnsim::net {
namespace {

/// Moves each largest part of the formula that varies but does not draw into `inputs`.
void separate_inputs(Formula& formula, std::vector<Formula>& inputs) {
    if (formula.is_constant()) return;
    const std::span<const Instruction> code = formula.code();
    std::vector<std::size_t> starts(code.size());  // of the part that ends at each instruction
    std::vector<std::size_t> draws_before(code.size() + 1);
    for (std::size_t at = 0; at < code.size(); ++at) {
        starts[at] = at;
        for (int i = 0; i < operand_count(code[at].op); ++i) starts[at] = starts[starts[at] - 1];
        draws_before[at + 1] = draws_before[at] + (code[at].op == Op::draw ? 1 : 0);
    }
    std::vector<Instruction> rest;
    for (std::size_t end = code.size(); end > 0;) {
        const std::size_t start = starts[end - 1];
        if (draws_before[end] > draws_before[start] || code[end - 1].op == Op::constant) {
            rest.push_back(code[--end]);
            continue;
        }
        rest.push_back({.op = Op::argument, .index = static_cast<std::uint32_t>(inputs.size())});
        const std::span<const Instruction> part = code.subspan(start, end - start);
        inputs.emplace_back(std::vector(part.begin(), part.end()), *formula.source());
        end = start;
    }
    formula = Formula({rest.rbegin(), rest.rend()}, *formula.source());
}

Draw compile_draw(const Expression& whole, Syntax tree, Scope& scope, const Allowed& allowed) {
    const DistributionCall call = distribution_in(whole, tree);
    Draw draw{compile_law(whole, call, scope, allowed, true)};
    if (call.law == Distribution::beta) return draw;
    if (call.min) draw.min = scope.compile(whole, *call.min, allowed);
    if (call.max) draw.max = scope.compile(whole, *call.max, allowed);
    if (call.law == Distribution::normal && !call.min) {
        // A normal law draws its negative values again wherever it stands, but with such a mean that is hardly meant.
        if (const Formula& mean = draw.law.values[0]; mean.is_constant() && mean.constant() <= 0) {
            whole.throw_error("it is unclear whether the negative draws of normal are kept",
                              "Add min=-inf to keep them, or min=0 to draw them again");
        }
        draw.min = Formula(0);
        draw.is_min_implied = true;
    }
    if (draw.min.is_constant() && draw.max.is_constant() && draw.min.constant() > draw.max.constant())
        whole.throw_error("min is above max", "Check the numbers and parameters in " + quote(whole.text()));
    return draw;
}

bool is_trace(const Draw& draw) { return draw.law.law == Distribution::trace; }

/// A trace keeps its position in the random stream of its expression, and moves on whenever that is worked out.
void check_traces(const Expression& whole, const Composition& composition) {
    const auto traces = std::ranges::count_if(composition.draws, is_trace);
    if (traces == 0 || (traces == 1 && !composition.value.uses(Op::select))) return;
    whole.throw_error("a trace stands beside another, or with an if", "Assign each trace to an attribute of its own");
}

/// The values of one law, given an interval for each of its arguments.
// NOLINTNEXTLINE(misc-no-recursion): compositions do not nest.
Range support_of_law(const Delay& law, std::span<const Range> values, Composition::Tails tails) {
    Range hull{infinity, -infinity};
    for (const Range& value : law.law == Distribution::beta ? values.subspan(2) : values)
        hull = {std::min(hull.low, value.low), std::max(hull.high, value.high)};
    Range support{0, infinity};
    switch (law.law) {
        case Distribution::fixed:
        case Distribution::uniform:
        case Distribution::triangular:
        case Distribution::pert:
        case Distribution::beta:
        case Distribution::discrete:
        case Distribution::histogram:
        case Distribution::empirical:
        case Distribution::density: return hull;
        case Distribution::trace: return {hull.low, infinity};
        case Distribution::inverse:
            return interpret<Range>(law.function, [](const Instruction& leaf) {
                return leaf.op == Op::constant ? Range::point(leaf.value) : Range{0, 1};
            });
        case Distribution::normal: support.low = -infinity; break;
        case Distribution::pareto: support.low = values[1].low; break;
        case Distribution::geometric: support.low = 1; break;
        default: break;
    }
    if (tails == Composition::Tails::cut && law.is_constant()) support.high = law.constants().longest();
    return support;
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): compositions do not nest.
Range Composition::bounds(std::span<const double> inputs, Tails tails) const {
    std::vector<Range> ranges(inputs.size());
    std::ranges::transform(inputs, ranges.begin(), Range::point);
    return bounds(ranges, tails);
}

// NOLINTNEXTLINE(misc-no-recursion): compositions do not nest.
Range Composition::bounds(std::span<const Range> inputs, Tails tails) const {
    std::vector<Range> drawn;
    const auto range = [&](const Formula& formula) {
        return interpret<Range>(formula, [&](const Instruction& leaf) {
            if (leaf.op == Op::constant) return Range::point(leaf.value);
            return leaf.op == Op::draw ? drawn[leaf.index] : inputs[leaf.index];
        });
    };
    for (const Draw& draw : draws) {
        std::vector<Range> values(draw.law.values.size());
        std::ranges::transform(draw.law.values, values.begin(), range);
        const Range support = support_of_law(draw.law, values, tails);
        drawn.push_back({std::max(support.low, range(draw.min).low), std::min(support.high, range(draw.max).high)});
    }
    return range(value);
}

// It is the value when each draw is of its usual size.
// NOLINTNEXTLINE(misc-no-recursion): compositions do not nest.
double Composition::finest_scale(std::span<const double> inputs) const {
    std::vector<double> usual;
    const auto variable = [&](Op op, std::uint32_t index) { return op == Op::draw ? usual[index] : inputs[index]; };
    double finest = infinity;
    for (const Draw& draw : draws) {
        DelayValues law{.function = draw.law.function};
        draw.law.evaluate(law, variable);
        const double scale = law.fault().empty() ? law.finest_scale() : infinity;
        usual.push_back(
            std::min(std::max(scale < infinity ? scale : 0, draw.min.evaluate(variable)), draw.max.evaluate(variable)));
        if (usual.back() > 0) finest = std::min(finest, usual.back());
    }
    const double whole = value.evaluate(variable);
    return whole > 0 && whole < infinity ? whole : finest;
}

// The draws are independent, so a sum has no atoms if one of its terms has none.
bool Composition::has_atoms() const {  // NOLINT(misc-no-recursion): compositions do not nest.
    struct Part {
        bool is_continuous = false;
        bool is_factor = false;  ///< it is a constant, and neither zero nor infinite
    };
    std::vector<Part> stack;
    for (const Instruction& step : value.code()) {
        Part part{.is_factor = step.op == Op::constant && std::isnormal(step.value)};
        if (step.op == Op::draw) {
            const Draw& draw = draws[step.index];
            part.is_continuous = draw.is_constant() && !draw.law.constants().has_atoms();
        } else if (step.op >= Op::add && step.op <= Op::divide) {
            const Part& left = stack[stack.size() - 2];
            const Part& right = stack.back();
            const bool is_sum = step.op == Op::add || step.op == Op::subtract;
            part.is_continuous = (left.is_continuous && (is_sum || right.is_factor)) ||
                                 (right.is_continuous && (is_sum || left.is_factor));
        }
        stack.resize(stack.size() - static_cast<std::size_t>(operand_count(step.op)));
        stack.push_back(part);
    }
    return !stack.back().is_continuous;
}

bool RandomFormula::has_trace() const { return draws() && std::ranges::any_of(composition->draws, is_trace); }

RandomFormula compile_random(const Expression& expression, Scope& scope, Allowed allowed) {
    auto composition = std::make_shared<Composition>();
    allowed.draw = [&](const Expression& whole, Syntax call) {
        Draw draw = compile_draw(whole, call, scope, allowed);
        composition->draws.push_back(std::move(draw));
        return static_cast<std::uint32_t>(composition->draws.size() - 1);
    };
    composition->value = scope.compile(expression, allowed);
    if (!composition->value.uses(Op::draw)) return {.inputs = {std::move(composition->value)}};
    check_traces(expression, *composition);
    std::vector<Formula> inputs;
    separate_inputs(composition->value, inputs);
    for (Draw& draw : composition->draws) {
        for (std::vector<Formula>* formulas : {&draw.law.values, &draw.law.weights}) {
            for (Formula& formula : *formulas) separate_inputs(formula, inputs);
        }
        separate_inputs(draw.min, inputs);
        separate_inputs(draw.max, inputs);
    }
    return {std::move(inputs), std::move(composition)};
}

}  // namespace pnsim::net
