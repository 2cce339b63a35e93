// Compiled expressions, whose names are resolved, and the stack machine that evaluates them.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "net/expression/lookup_table.hpp"
#include "pnsim/model/expression.hpp"

namespace pnsim::net {

using PlaceId = std::uint32_t;
using TransitionId = std::uint32_t;
using FlowId = std::uint32_t;

/// Stands for "no such index".
constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// The operations of the stack machine. They are ordered by their number of operands, which the code relies on.
enum class Op : std::uint8_t {
    // no operand
    constant,
    tokens,
    schedule,
    number,  ///< number(x, where=...): indexes the counts of customers
    waited,  ///< the wait in the indexed place, which is `none` until resolve_waited has found it
    age,
    size,
    attribute,  ///< of the customer at hand
    now,
    saved,      ///< a value that the start of a hold saved for this piece of work
    argument,   ///< the x of a density, the u of a quantile function
    statistic,  ///< mean(...), rate(...) and so on, in a measure
    unknown,    ///< what the file left open; only timing may use it
    shared,     ///< a term that the simulator evaluates once for many formulas
    draw,       ///< a value that is drawn at random; see random_formula.hpp
    // one operand
    negate,
    logical_not,
    floor,
    ceil,
    abs,
    sqrt,
    exp,
    log,
    length,  ///< of a row of a table
    // two operands
    add,
    subtract,
    multiply,
    divide,
    power,
    modulo,
    min,
    max,
    less,
    less_or_equal,
    greater,
    greater_or_equal,
    equal,
    unequal,
    logical_and,
    logical_or,
    entry,  ///< of a row of a table, at a subscript
    // three operands
    select,
};

/// One step of postfix code. A variable uses `index`, and a constant uses `value`.
struct Instruction {
    Op op = Op::constant;
    std::uint32_t index = 0;
    double value = 0;
    /// For Op::length and Op::entry, whose `index` is the level of the row. A Formula keeps its tables alive.
    const LookupTable* table = nullptr;
};

[[nodiscard]] inline double apply(Op op, double a, const LookupTable* table = nullptr) {
    switch (op) {
        case Op::negate: return -a;
        case Op::logical_not: return std::isnan(a) ? a : static_cast<double>(a == 0);
        case Op::floor: return std::floor(a);
        case Op::ceil: return std::ceil(a);
        case Op::abs: return std::abs(a);
        case Op::sqrt: return std::sqrt(a);
        case Op::exp: return std::exp(a);
        case Op::length: return table == nullptr ? not_a_number : table->length(a);
        default: return std::log(a);
    }
}

/// A NaN spreads through comparisons too, so that it is reported and not taken for "false". Only an operand that
/// cannot matter hides it: `#p > 0 and #q / #p > 2` is false in an empty net.
[[nodiscard]] inline double apply(Op op, double a, double b, const LookupTable* table = nullptr) {
    const auto unless_nan = [&](auto result) {
        return std::isunordered(a, b) ? not_a_number : static_cast<double>(result);
    };
    switch (op) {
        case Op::add: return a + b;
        case Op::subtract: return a - b;
        case Op::multiply: return a * b;
        case Op::divide: return a / b;
        case Op::power: return std::pow(a, b);
        case Op::modulo: return a - b * std::floor(a / b);
        case Op::min: return unless_nan(a < b ? a : b);
        case Op::max: return unless_nan(a > b ? a : b);
        case Op::less: return unless_nan(a < b);
        case Op::less_or_equal: return unless_nan(a <= b);
        case Op::greater: return unless_nan(a > b);
        case Op::greater_or_equal: return unless_nan(a >= b);
        case Op::equal: return unless_nan(a == b);
        case Op::unequal: return unless_nan(a != b);
        case Op::logical_and: return a == 0 || b == 0 ? 0 : unless_nan(1);
        case Op::entry: return table == nullptr ? not_a_number : table->entry(a, b);
        default: return std::abs(a) > 0 || std::abs(b) > 0 ? 1 : unless_nan(0);
    }
}

/// A constant, or postfix code for a stack machine.
class Formula {
public:
    Formula() = default;
    explicit Formula(double constant) : constant_(constant) {}
    Formula(std::vector<Instruction> code, Expression source);

    [[nodiscard]] bool is_constant() const { return code_.empty(); }
    [[nodiscard]] bool is(double value) const { return is_constant() && constant_ == value; }
    [[nodiscard]] double constant() const { return constant_; }
    [[nodiscard]] std::span<const Instruction> code() const { return code_; }
    [[nodiscard]] bool uses(Op op) const { return ((used_ >> static_cast<unsigned>(op)) & 1U) != 0; }
    /// Whether it asks about particular tokens or the time, and not only how many tokens there are.
    [[nodiscard]] bool inspects_tokens() const { return asks_about_stay() || uses(Op::attribute) || uses(Op::now); }
    /// Whether it asks what the simulator must work out from all the tokens that are taken.
    [[nodiscard]] bool asks_about_stay() const {
        return uses(Op::waited) || uses(Op::age) || uses(Op::size) || uses(Op::saved);
    }
    [[nodiscard]] const std::optional<Expression>& source() const { return source_; }
    /// Replaces each instruction with that operation, which has no operand, by the code that `replacement` gives.
    void substitute(Op op, const std::function<std::vector<Instruction>(std::uint32_t index)>& replacement);
    /// Throws an Error that points at the expression that it was compiled from.
    [[noreturn]] void throw_error(const std::string& cause, const std::string& hint = {},
                                  DiagnosticCode code = {}) const;
    /// The same for a value of NaN. If that can only come from one error("..."), its text is the cause. If it can come
    /// from a subscript, the table is named.
    [[noreturn]] void throw_not_a_number(const std::string& circumstances = {}, const std::string& hint = {}) const;
    /// For a measure, which otherwise just has no value if it is NaN: throws if that can come from a subscript.
    void require_subscripts_in_range(double value) const {
        if (std::isnan(value) && uses(Op::entry)) throw_not_a_number();
    }

    /// `variable(op, index)` gives the value of an instruction that has no operand and is not a constant.
    template <class Variables>
    [[nodiscard]] double evaluate(const Variables& variable) const {  // NOLINT(misc-no-recursion): as its caller.
        if (is_constant()) return constant_;
        if (depth_ > small_stack) {
            std::vector<double> stack(depth_);
            return run(stack.data(), variable);
        }
        std::array<double, small_stack> stack;  // NOLINT(*-member-init): written before it is read
        return run(stack.data(), variable);
    }

private:
    static constexpr std::uint32_t small_stack = 32;

    // NOLINTBEGIN(clang-analyzer-core.*): the analyser cannot know that the code is well-formed.
    template <class Variables>
    double run(double* below, const Variables& variable) const {  // NOLINT(misc-no-recursion): as its caller.
        const auto value_of = [&](const Instruction& leaf) {      // NOLINT(misc-no-recursion): as its caller.
            return leaf.op == Op::constant ? leaf.value : variable(leaf.op, leaf.index);
        };
        const Instruction* step = code_.data();
        const Instruction* const end = step + code_.size();
        double top = value_of(*step);
        while (++step != end) {
            double left = top;
            if (step->op < Op::negate) {
                top = value_of(*step);
                // Most leaves are the right operand of what comes next, and then need no stack.
                if (step[1].op < Op::add || step[1].op == Op::select) {
                    *below++ = left;
                    continue;
                }
                ++step;
            } else if (step->op < Op::add) {
                top = apply(step->op, top, step->table);
                continue;
            } else if (step->op < Op::select) {
                left = *--below;
            } else {
                below -= 2;
                if (below[0] != 0) top = std::isnan(below[0]) ? not_a_number : below[1];
                continue;
            }
            top = apply(step->op, left, top, step->table);
        }
        return top;
    }
    // NOLINTEND(clang-analyzer-core.*)

    std::vector<Instruction> code_;
    double constant_ = 0;
    std::uint64_t used_ = 0;
    std::uint32_t depth_ = 0;
    std::optional<Expression> source_;
    std::vector<std::shared_ptr<const LookupTable>> tables_;
};

/// The source for a formula that is NaN where an analysis must give up. Formula::throw_not_a_number then throws this
/// cause and hint, with the code `needs_simulation`.
[[nodiscard]] Expression refusal_at(const SourcePosition& position, const std::string& cause, const std::string& hint);
[[nodiscard]] bool is_refusal(const Formula& formula);

[[nodiscard]] constexpr int operand_count(Op op) {
    return static_cast<int>(op >= Op::negate) + static_cast<int>(op >= Op::add) + static_cast<int>(op >= Op::select);
}

}  // namespace pnsim::net
