// The operations of formulas on intervals.
#include "net/expression/range.hpp"

#include <algorithm>

namespace pnsim::net {
namespace {

/// An operation that is monotone in each operand has its extremes at the ends of their intervals.
Range by_corners(Op op, Range a, Range b) {
    Range hull{infinity, -infinity};
    for (const double x : {a.low, a.high}) {
        for (const double y : {b.low, b.high}) {
            const double value = op == Op::multiply && (x == 0 || y == 0) ? 0 : apply(op, x, y);
            if (std::isnan(value)) return {};
            hull = {std::min(hull.low, value), std::max(hull.high, value)};
        }
    }
    return hull;
}

}  // namespace

Range apply(Op op, Range a) {
    if (op == Op::logical_not) return truth(a.is_zero(), a.is_never_zero());
    if (op == Op::abs && a.low < 0 && a.high > 0) return {0, std::max(-a.low, a.high)};
    const double x = apply(op, a.low);
    const double y = apply(op, a.high);
    return std::isunordered(x, y) ? Range{} : Range{std::min(x, y), std::max(x, y)};
}

Range apply(Op op, Range a, Range b) {
    const bool equal = a.is_point() && b.is_point() && a.low == b.low;
    const bool apart = a.high < b.low || b.high < a.low;
    switch (op) {
        case Op::equal: return truth(equal, apart);
        case Op::unequal: return truth(apart, equal);
        case Op::logical_and: return truth(a.is_never_zero() && b.is_never_zero(), a.is_zero() || b.is_zero());
        case Op::logical_or: return truth(a.is_never_zero() || b.is_never_zero(), a.is_zero() && b.is_zero());
        case Op::divide: {
            if (b.low == 0 && b.high > 0 && a.low > 0 && a.low < infinity) return {a.low / b.high, infinity};
            if (!b.is_never_zero()) return {};
            if (b.high != infinity || b.is_point()) return by_corners(op, a, b);
            // The divisor is never infinite, so what is above zero stays above it.
            const double least = a.low > 0 ? std::numeric_limits<double>::min() : a.low / b.low;
            return {least, std::max(0.0, a.high / b.low)};
        }
        case Op::power: return a.low >= 0 || (a.is_point() && b.is_point()) ? by_corners(op, a, b) : Range{};
        case Op::modulo:
            if (a.is_point() && b.is_point()) return by_corners(op, a, b);
            return b.low > 0 ? Range{0, b.high} : Range{};
        default: return by_corners(op, a, b);
    }
}

Range select(Range condition, Range then, Range otherwise) {
    if (condition.is_zero()) return otherwise;
    if (condition.is_never_zero()) return then;
    return {std::min(then.low, otherwise.low), std::max(then.high, otherwise.high)};
}

Range look_up(const Instruction& step, std::span<const Range> operands) {
    const LookupTable& table = *step.table;
    const std::vector<std::uint32_t>& rows = table.rows[step.index];
    Range hull{infinity, -infinity};
    const auto add = [&](double value) { hull = {std::min(hull.low, value), std::max(hull.high, value)}; };
    for (auto row = std::ranges::lower_bound(rows, operands[0].low, {},
                                             [](std::uint32_t at) { return static_cast<double>(at); });
         row != rows.end() && *row <= operands[0].high; ++row) {
        const double length = table.length(*row);
        if (step.op == Op::length) {
            add(length);
            continue;
        }
        const auto first = static_cast<std::uint32_t>(std::min(std::max(1.0, std::ceil(operands[1].low)), length + 1));
        for (std::uint32_t at = first; at <= std::min(length, operands[1].high); ++at) add(table.cells[*row + at]);
    }
    return hull.low <= hull.high ? hull : Range{};
}

Range range_of_leaf(const CoreNet& net, const Instruction& leaf) {
    switch (leaf.op) {
        case Op::constant: return {leaf.value, leaf.value};
        case Op::schedule: {
            const auto [least, most] = std::ranges::minmax(net.schedules.at(leaf.index).values);
            return {least, most};
        }
        case Op::attribute:
            if (leaf.index > 0 || net.classes.empty()) return {};
            return {1, static_cast<double>(net.classes.size())};
        case Op::tokens:
        case Op::number:
        case Op::now:
        case Op::waited:
        case Op::age:
        case Op::saved:
        case Op::draw:
        case Op::size: return {0, infinity};
        default: return {};
    }
}

Range range_of(const CoreNet& net, const Formula& formula, const std::function<Range(PlaceId)>& tokens) {
    return interpret<Range>(formula, [&](const Instruction& leaf) {
        return leaf.op == Op::tokens ? tokens(leaf.index) : range_of_leaf(net, leaf);
    });
}

}  // namespace pnsim::net
