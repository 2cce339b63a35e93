// Formulas of CTL over linear comparisons of tokens. Equal parts are stored once, so what is learnt about a part
// serves every formula that has it.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "statespace/logic/state_space.hpp"

namespace pnsim::statespace::properties {

/// A formula of the table, or its negation.
struct Literal {
    std::uint32_t code = 0;

    [[nodiscard]] std::uint32_t node() const { return code / 2; }
    [[nodiscard]] bool is_negated() const { return code % 2 != 0; }
    [[nodiscard]] Literal positive() const { return {code & ~1U}; }
    [[nodiscard]] Literal negated_if(bool negate) const { return {code ^ (negate ? 1U : 0U)}; }
    Literal operator!() const { return {code ^ 1U}; }
    auto operator<=>(const Literal&) const = default;
};

constexpr Literal always{0};
constexpr Literal never{1};

/// Places in rising order, each with a weight other than 0.
using LinearSum = std::vector<std::pair<PlaceId, Tokens>>;
using SumId = std::uint32_t;

/// The operators are those of CtlFormula, and have the same meanings.
struct FormulaNode {
    enum class Kind : std::uint8_t {
        truth,
        at_most,  ///< the sum `index` is at most `limit`
        other,    ///< the condition `index`, which is not linear
        conjunction,
        next,
        until,
        weak_until,
    };

    Kind kind = Kind::truth;
    std::uint32_t index = 0;
    Tokens limit = 0;
    std::vector<Literal> operands;  ///< in a conjunction, those without temporal operators come first
    bool is_temporal = false;
    bool is_linear = true;
    std::uint64_t size = 1;  ///< the terms that it has when it is written out, up to about 2^40
};

/// The functions that make a formula apply the laws that need no knowledge of the net. References to nodes and sums
/// are void once a formula has been added.
class FormulaTable {
public:
    using Kind = FormulaNode::Kind;

    FormulaTable() : nodes_(1) {}

    [[nodiscard]] const FormulaNode& operator[](Literal formula) const { return nodes_[formula.node()]; }
    [[nodiscard]] std::size_t size() const { return nodes_.size(); }
    [[nodiscard]] const LinearSum& sum(SumId id) const { return sums_[id]; }
    [[nodiscard]] std::size_t sums() const { return sums_.size(); }

    /// The terms may come in any order, and repeat a place. Returns a stored sum and the factor that makes it theirs,
    /// which is 0 if they cancel.
    std::pair<SumId, Tokens> add_sum(LinearSum terms);
    Literal at_most(LinearSum terms, Tokens limit);
    Literal at_most(SumId sum, Tokens limit) { return add({Kind::at_most, sum, limit}); }
    Literal at_least(SumId sum, Tokens limit) { return !at_most(sum, limit - 1); }
    Literal other(net::Formula condition);
    Literal all_of(const std::vector<Literal>& operands);
    Literal any_of(std::vector<Literal> operands);
    Literal next(Literal goal);
    Literal until(Literal through, Literal goal);
    Literal weak_until(Literal through, Literal goal);
    /// The formula of the same kind as the node of `like`, with other operands.
    Literal rebuilt(Literal like, const std::vector<Literal>& operands);

    /// The b of a formula EF b that is not negated.
    [[nodiscard]] std::optional<Literal> goal_of(Literal formula) const;
    /// A condition on one marking that holds wherever the formula does.
    Literal necessary_for(Literal formula);
    /// The formula and all its parts, without their negations, each once and after its own parts.
    [[nodiscard]] std::vector<Literal> parts_of(std::vector<Literal> formulas) const;
    /// The places that a linear formula counts, in rising order.
    [[nodiscard]] std::vector<PlaceId> places_of(Literal formula) const;
    /// The code of a condition on one marking.
    [[nodiscard]] net::Formula as_condition(Literal condition) const;

    template <class TokensIn>
    [[nodiscard]] __int128_t value(SumId id, const TokensIn& tokens) const {
        __int128_t total = 0;
        for (const auto& [place, weight] : sums_[id]) total += __int128_t{weight} * tokens(place);
        return total;
    }

    /// Whether a condition holds in the marking that `tokens(place)` gives.
    template <class TokensIn>
    // NOLINTNEXTLINE(misc-no-recursion): as deep as the expression, which the parser limits.
    [[nodiscard]] bool holds(Literal condition, const TokensIn& tokens) const {
        const FormulaNode& node = (*this)[condition];
        if (node.kind == Kind::at_most) return (value(node.index, tokens) <= node.limit) != condition.is_negated();
        if (node.kind == Kind::other) {
            const net::Formula& formula = others_[node.index];
            const double result = formula.evaluate([&](net::Op, PlaceId p) { return static_cast<double>(tokens(p)); });
            if (std::isnan(result)) formula.throw_not_a_number();
            return (result != 0) != condition.is_negated();
        }
        for (const Literal operand : node.operands) {
            if (!holds(operand, tokens)) return condition.is_negated();
        }
        return !condition.is_negated();
    }

private:
    Literal add(FormulaNode node);
    Literal eventually(Literal goal);
    void emit(Literal condition, std::vector<net::Instruction>& code) const;

    std::vector<FormulaNode> nodes_;
    std::map<std::tuple<Kind, std::uint32_t, Tokens, std::vector<Literal>>, Literal> known_nodes_;
    std::vector<LinearSum> sums_;
    std::map<LinearSum, SumId> known_sums_;
    std::vector<net::Formula> others_;
    std::map<Literal, Literal> necessary_;
};

/// What `FormulaTable::holds` needs in order to read a marking.
[[nodiscard]] inline auto tokens_in(const Marking& marking) {
    return [&marking](PlaceId place) { return marking[place]; };
}

}  // namespace pnsim::statespace::properties
