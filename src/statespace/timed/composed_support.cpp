// The draws of an expression are independent, and each is used once. So a continuous operation maps two intervals onto
// the very interval that interval arithmetic gives, and the support is found piece by piece.
#include <algorithm>

#include "statespace/timed/delay_support.hpp"

namespace pnsim::statespace::timed {
namespace {

/// Whether the operation has no jump while its last operand stays in the piece.
bool is_continuous(net::Op op, const DelaySupport::Piece& last) {
    using net::Op;
    switch (op) {
        case Op::negate:
        case Op::abs:
        case Op::exp:
        case Op::add:
        case Op::subtract:
        case Op::multiply:
        case Op::min:
        case Op::max: return true;
        case Op::sqrt:
        case Op::log: return last.low >= 0;
        case Op::divide: return last.low == last.high && last.low != 0;
        default: return false;
    }
}

/// An operation with one operand is given it twice.
DelaySupport combined(const net::Instruction& step, const DelaySupport& left, const DelaySupport& right) {
    const bool is_unary = operand_count(step.op) == 1;
    std::vector<DelaySupport::Piece> pieces;
    bool is_partial = left.is_partial || right.is_partial;
    for (const DelaySupport::Piece& b : right.pieces) {
        for (const DelaySupport::Piece& a : is_unary ? std::span(&b, 1) : std::span(left.pieces)) {
            net::Range value;
            if (a.low == a.high && b.low == b.high) {
                value = net::Range::point(is_unary ? apply(step.op, a.low, step.table)
                                                   : apply(step.op, a.low, b.low, step.table));
            } else if (is_continuous(step.op, b) && a.low < net::infinity && b.low < net::infinity) {
                const net::Range first{a.low, a.high};
                value = is_unary ? apply(step.op, first) : apply(step.op, first, net::Range{b.low, b.high});
            } else {
                value.low = net::not_a_number;
            }
            if (value.low <= value.high) pieces.push_back({value.low, value.high});
            is_partial = is_partial || !(value.low <= value.high);
        }
    }
    return union_of(std::move(pieces), is_partial);
}

/// Keeps what lies between the bounds. An interval that only touches them is never drawn from.
DelaySupport truncated(const DelaySupport& support, double min, double max) {
    std::vector<DelaySupport::Piece> pieces;
    for (const DelaySupport::Piece& piece : support.pieces) {
        const DelaySupport::Piece part{std::max(piece.low, min), std::min(piece.high, max)};
        if (part.low < part.high || (part.low == part.high && (piece.low == piece.high || min == max)))
            pieces.push_back(part);
    }
    return union_of(std::move(pieces), support.is_partial);
}

DelaySupport support_of_draw(const net::Draw& draw, std::span<const double> inputs) {
    // An argument that is drawn itself comes out as NaN, which gives no support.
    const auto input = [&](net::Op op, std::uint32_t index) {
        return op == net::Op::argument ? inputs[index] : net::not_a_number;
    };
    net::DelayValues arguments{.function = draw.law.function};
    draw.law.evaluate(arguments, input);
    const double min = draw.min.evaluate(input);
    const double max = draw.max.evaluate(input);
    if (!(min <= max) || draw.law.law == Distribution::trace || draw.law.open_ends != net::OpenEnds{}) return {};
    return truncated(support_of_law(draw.law, arguments), min, max);
}

}  // namespace

DelaySupport support_of_composition(const net::Composition& composition, std::span<const double> inputs) {
    std::vector<DelaySupport> stack;
    for (const net::Instruction& step : composition.value.code()) {
        const auto count = static_cast<std::size_t>(operand_count(step.op));
        DelaySupport value;
        if (step.op == net::Op::draw) {
            value = support_of_draw(composition.draws[step.index], inputs);
        } else if (count == 0) {
            const double number = step.op == net::Op::constant ? step.value : inputs[step.index];
            if (!std::isnan(number)) value.pieces.push_back({number, number});
        } else if (count < 3) {
            value = combined(step, stack[stack.size() - count], stack.back());
        } else if (const DelaySupport& condition = stack[stack.size() - 3];
                   condition.pieces.size() == 1 && !condition.is_partial &&
                   condition.pieces[0].low == condition.pieces[0].high) {
            value = stack[stack.size() - (condition.pieces[0].low != 0 ? 2 : 1)];
        }
        stack.resize(stack.size() - count);
        stack.push_back(std::move(value));
    }
    // A negative delay is a fault of the model, after which no run goes on.
    return truncated(stack.back(), 0, net::infinity);
}

}  // namespace pnsim::statespace::timed
