// The arithmetic of power laws. Where a result has no such form, it falls back to a plain interval.
#include "net/expression/power_law.hpp"

#include <algorithm>

namespace pnsim::net {
namespace {

PlaceId either_cause(const PowerLaw& a, const PowerLaw& b) { return a.varies() ? a.cause : b.cause; }

bool share_a_base(const PowerLaw& a, const PowerLaw& b) { return a.base == b.base || a.base == none || b.base == none; }

/// The factor that the value has if it is written with the base and power of `form`.
Range factor_in(const PowerLaw& form, const PowerLaw& value) {
    const double excess = value.power - form.power;
    return apply(Op::multiply, value.factor, apply(Op::power, form.base_tokens, Range{excess, excess}));
}

/// Narrows the range to what the factor and the power allow, and drops a power of 0.
PowerLaw normalized(PowerLaw value) {
    const Range allowed = factor_in(PowerLaw{.base_tokens = value.base_tokens}, value);
    const Range both{std::max(value.range.low, allowed.low), std::min(value.range.high, allowed.high)};
    // Rounding can make two narrow ranges miss each other.
    if (both.low <= both.high) value.range = both;
    if (value.power != 0 && !value.range.is_point()) return value;
    return PowerLaw::within(value.range, value.factor_varies ? value.cause : none);
}

/// The base and power in which both can be written with bounded factors.
PowerLaw common_form(const PowerLaw& a, const PowerLaw& b) {
    PowerLaw form = a.base != none ? a : b;
    form.power = std::max(a.power, b.power);
    form.cause = either_cause(a, b);
    form.factor_varies = a.factor_varies || b.factor_varies || a.power != b.power;
    return form;
}

/// The operand that alone gives the result, if there is one.
const PowerLaw* deciding_operand(Op op, const PowerLaw& a, const PowerLaw& b) {
    if ((op == Op::add || op == Op::subtract) && b.range.is_zero()) return &a;
    if (op == Op::add && a.range.is_zero()) return &b;
    if (op != Op::min && op != Op::max) return nullptr;
    if (a.range.high <= b.range.low) return op == Op::min ? &a : &b;
    if (b.range.high <= a.range.low) return op == Op::min ? &b : &a;
    return nullptr;
}

PowerLaw raised(const PowerLaw& a, double exponent, Range range) {
    if (a.factor.low < 0 || !std::isfinite(exponent)) return PowerLaw::within(range, a.cause);
    PowerLaw result = a;
    result.range = range;
    result.power *= exponent;
    result.factor = apply(Op::power, a.factor, Range{exponent, exponent});
    return normalized(result);
}

}  // namespace

PowerLaw PowerLaw::within(Range range, PlaceId cause) {
    if (range.is_point()) cause = none;
    return {.range = range, .cause = cause, .factor = range, .factor_varies = cause != none};
}

PowerLaw PowerLaw::tokens_of(PlaceId place, Range tokens) {
    if (tokens.low <= 0) return within(tokens, place);
    return {.range = tokens, .cause = place, .base = place, .base_tokens = tokens, .power = 1, .factor = {1, 1}};
}

PowerLaw apply(Op op, const PowerLaw& a) {
    const Range range = apply(op, a.range);
    if (a.base == none) return PowerLaw::within(range, a.cause);
    if (op == Op::sqrt) return raised(a, 0.5, range);
    PowerLaw result = a;
    result.range = range;
    if (op == Op::negate || op == Op::abs) {
        result.factor = apply(op, a.factor);
    } else if ((op == Op::floor || op == Op::ceil) && a.power > 0) {
        const PowerLaw rounding = PowerLaw::within(op == Op::floor ? Range{-1, 0} : Range{0, 1});
        result.factor = apply(Op::add, a.factor, factor_in(a, rounding));
        result.factor_varies = true;
    } else {
        return PowerLaw::within(range, a.cause);
    }
    return normalized(result);
}

PowerLaw apply(Op op, const PowerLaw& a, const PowerLaw& b) {
    if (const PowerLaw* decider = deciding_operand(op, a, b)) return *decider;
    const PowerLaw plain = PowerLaw::within(apply(op, a.range, b.range), either_cause(a, b));
    if (!plain.varies() || !share_a_base(a, b) || (a.base == none && b.base == none)) return plain;
    PowerLaw result = common_form(a, b);
    result.range = plain.range;
    switch (op) {
        case Op::multiply:
        case Op::divide:
            result.power = op == Op::multiply ? a.power + b.power : a.power - b.power;
            result.factor = apply(op, a.factor, b.factor);
            result.factor_varies = a.factor_varies || b.factor_varies;
            return normalized(result);
        case Op::add:
        case Op::subtract:
        case Op::min:
        case Op::max: result.factor = apply(op, factor_in(result, a), factor_in(result, b)); return normalized(result);
        case Op::power: return b.range.is_point() ? raised(a, b.range.low, plain.range) : plain;
        case Op::modulo:
        case Op::logical_and:
        case Op::logical_or: return plain;
        // A comparison gives the same if both sides are divided by a positive number.
        default: return PowerLaw::within(apply(op, factor_in(result, a), factor_in(result, b)), plain.cause);
    }
}

PowerLaw look_up(const Instruction& step, std::span<const PowerLaw> operands) {
    const std::array ranges{operands.front().range, operands.back().range};
    return PowerLaw::within(look_up(step, ranges), either_cause(operands.front(), operands.back()));
}

PowerLaw select(const PowerLaw& condition, const PowerLaw& then, const PowerLaw& otherwise) {
    if (condition.range.is_zero()) return otherwise;
    if (condition.range.is_never_zero()) return then;
    const Range range = select(condition.range, then.range, otherwise.range);
    const PlaceId cause = condition.varies() ? condition.cause : either_cause(then, otherwise);
    if (!share_a_base(then, otherwise)) return PowerLaw::within(range, cause);
    PowerLaw result = common_form(then, otherwise);
    // Zero is a multiple of every power.
    if (then.range.is_zero()) result = otherwise;
    if (otherwise.range.is_zero()) result = then;
    result.range = range;
    result.cause = cause;
    result.factor = select(condition.range, factor_in(result, then), factor_in(result, otherwise));
    result.factor_varies = result.factor_varies || condition.varies();
    return normalized(result);
}

}  // namespace pnsim::net
