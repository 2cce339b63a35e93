// Translates the syntax tree of a question into the existential operators of CTL.
#include "statespace/logic/ctl_formula.hpp"

#include <algorithm>
#include <array>

#include "support/words.hpp"

namespace pnsim::statespace {
namespace {

bool is_temporal_operator(const Term& term) {
    constexpr std::array<std::string_view, 8> names{"EX", "EF", "EG", "EU", "AX", "AF", "AG", "AU"};
    return term.kind == Term::Kind::call && std::ranges::find(names, term.name) != names.end();
}

/// Adds parts to a formula. Each function returns the index of the part that it made.
class CtlBuilder {
public:
    using Kind = CtlFormula::Kind;
    using Index = std::uint32_t;

    Index add(CtlFormula::Part part) {
        formula_.parts.push_back(std::move(part));
        return static_cast<Index>(formula_.parts.size() - 1);
    }
    Index constant(double value) { return add({.condition = net::Formula(value)}); }
    Index negated(Index a) {
        return formula_.parts[a].kind == Kind::negation ? formula_.parts[a].left : add({Kind::negation, a, a});
    }

    Index unary(std::string_view name, Index a) {
        if (name == "not") return negated(a);
        const bool is_universal = name.front() == 'A';
        if (is_universal) a = negated(a);
        Index existential = 0;
        if (name.back() == 'X') {
            existential = add({Kind::next, a, a});
        } else if (name == "EF" || name == "AG") {
            existential = add({Kind::until, constant(1), a});
        } else {
            existential = add({Kind::weak_until, a, constant(0)});
        }
        return is_universal ? negated(existential) : existential;
    }

    Index binary(std::string_view name, Index a, Index b) {
        if (name == "and") return add({Kind::conjunction, a, b});
        if (name == "EU") return add({Kind::until, a, b});
        const Index not_b = negated(b);
        const Index neither = add({Kind::conjunction, negated(a), not_b});
        return negated(name == "or" ? neither : add({Kind::weak_until, not_b, neither}));
    }

    CtlFormula done(std::string text, Index root) && {
        formula_.text = std::move(text);
        formula_.root = root;
        return std::move(formula_);
    }

private:
    CtlFormula formula_;
};

}  // namespace

bool is_temporal(Syntax tree) { return std::ranges::any_of(tree, is_temporal_operator); }

CtlFormula compile_ctl(const Expression& question, const std::function<net::Formula(Syntax)>& condition) {
    /// A finished operand. It is compiled only once it turns out to be a largest tree without temporal operators.
    struct Operand {
        Syntax tree;
        std::optional<CtlBuilder::Index> part;
    };
    CtlBuilder builder;
    const auto part_of = [&](const Operand& operand) {
        return operand.part ? *operand.part : builder.add({.condition = condition(operand.tree)});
    };
    const Syntax terms = question.syntax();
    std::vector<Operand> stack;
    for (std::size_t i = 0; i < terms.size(); ++i) {
        const Term& term = terms[i];
        const std::span<const Operand> operands = std::span(stack).last(term.operands);
        Operand result{.tree = terms.first(i + 1).last(term.size)};
        if (is_temporal_operator(term) ||
            std::ranges::any_of(operands, [](const Operand& a) { return a.part.has_value(); })) {
            const bool is_logical =
                term.kind == Term::Kind::operation && (term.name == "not" || term.name == "and" || term.name == "or");
            if (!is_logical && !is_temporal_operator(term)) {
                question.throw_error("a temporal formula is an operand of " + quote(term.name),
                                     "Join temporal formulas only with not, and, or and ->");
            }
            const CtlBuilder::Index first = part_of(operands[0]);
            result.part = operands.size() == 1 ? builder.unary(term.name, first)
                                               : builder.binary(term.name, first, part_of(operands[1]));
        }
        stack.resize(stack.size() - term.operands);
        stack.push_back(result);
    }
    const CtlBuilder::Index root = part_of(stack.back());
    return std::move(builder).done(question.text(), root);
}

CtlFormula option_to_complete() {
    CtlBuilder builder;
    const CtlBuilder::Index root =
        builder.unary("AG", builder.unary("EF", builder.add({CtlFormula::Kind::final_marking})));
    return std::move(builder).done("", root);
}

}  // namespace pnsim::statespace
