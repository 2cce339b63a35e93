// Builds and rewrites syntax trees in postfix order, and prints them with the brackets that precedence needs.

#include "model/syntax.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>
#include <vector>

#include "support/words.hpp"

namespace pnsim {
namespace {

// The text of a subtree, with the precedence of its outermost operator.
struct Piece {
    std::string text;
    Level precedence = Level::atom;
    std::string_view label;
};

std::string bracketed_below(Level precedence, Piece&& piece) {
    return piece.precedence >= precedence ? std::move(piece.text) : "(" + piece.text + ")";
}

std::string joined(std::span<const Piece> pieces) {
    std::string text;
    for (const Piece& piece : pieces) {
        if (!text.empty()) text += ", ";
        if (!piece.label.empty()) text.append(piece.label).append("=");
        text += piece.text;
    }
    return text;
}

Piece piece_of(const Term& term, std::span<Piece> operands) {
    const auto name = [&] { return term.quoted ? in_quotes(term.name) : term.name; };
    switch (term.kind) {
        case Term::Kind::number: return {term.name.empty() ? number_text(term.number) : term.name};
        case Term::Kind::duration: return {number_text(term.number) + " s"};
        case Term::Kind::marking: return {"#" + name()};
        case Term::Kind::list: return {"[" + joined(operands) + "]"};
        case Term::Kind::call: return {term.name + "(" + joined(operands) + ")"};
        case Term::Kind::loop:
            return {operands[0].text + " for " + term.name + " in " + operands[1].text + ".." + operands[2].text};
        case Term::Kind::operation: break;
        default: return {name()};
    }
    if (operands.size() == 1) {
        const Level own = term.name == "not" ? Level::negation : Level::sign;
        return {(own == Level::negation ? "not " : "-") + bracketed_below(above(own), std::move(operands[0])), own};
    }
    const Level own = std::ranges::find(infixes, term.name, &Infix::name)->level;
    const bool groups_to_the_left = own != Level::comparison && own != Level::power;
    // Appending to the left operand keeps a long sum linear.
    std::string text = bracketed_below(groups_to_the_left ? own : above(own), std::move(operands[0]));
    text += " " + term.name + " " + bracketed_below(above(own), std::move(operands[1]));
    return {std::move(text), own};
}

/// Makes `root` the parent of all the trees from the index `first` on.
void add_root(Terms& terms, std::size_t first, Term root) {
    root.operands = 0;
    for (std::size_t end = terms.size(); end > first; end -= terms[end - 1].size) ++root.operands;
    root.size = static_cast<std::uint32_t>(terms.size() - first + 1);
    root.brackets = 0;
    if (root.kind == Term::Kind::number) root.name.clear();
    terms.push_back(std::move(root));
}

}  // namespace

Terms literal(double number, Term::Kind kind) {
    Terms magnitude{{.kind = kind, .number = std::abs(number)}};
    if (!std::signbit(number)) return magnitude;
    return compound({.kind = Term::Kind::operation, .name = "-"}, std::move(magnitude));
}

Terms compound(Term root, Terms operands) {
    root.label.clear();
    add_root(operands, 0, std::move(root));
    return operands;
}

Terms binary(Terms left, std::string_view operation, Terms right) {
    const std::size_t first = left.size() - left.back().size;
    append(left, std::move(right));
    add_root(left, first, {.kind = Term::Kind::operation, .name = std::string(operation)});
    return left;
}

Terms bracketed(Terms tree) {
    ++tree.back().brackets;
    return tree;
}

void append(Terms& trees, Terms more, const std::string& label) {
    if (!label.empty()) {
        std::size_t end = more.size();
        while (end > more[end - 1].size) end -= more[end - 1].size;
        more[end - 1].label = label;
    }
    if (trees.empty()) return trees.swap(more);
    std::ranges::move(more, std::back_inserter(trees));
}

Terms terms_of(const Expression& expression) {
    Terms tree(expression.syntax().begin(), expression.syntax().end());
    if (expression.text().find_first_not_of("0123456789") == std::string::npos) tree.back().name = expression.text();
    return tree;
}

Terms rewritten(Syntax tree, const Rewrite& rewrite) {
    // The steps are collected from the root down, which is the reverse of postfix order.
    std::vector<std::pair<const Term*, std::optional<Terms>>> steps;
    for (Syntax rest = tree; !rest.empty();) {
        std::optional<Terms> replacement = rewrite ? rewrite(rest.last(rest.back().size)) : std::nullopt;
        if (replacement && rest.size() == tree.size()) return std::move(*replacement);
        steps.emplace_back(&rest.back(), std::move(replacement));
        rest = rest.first(rest.size() - (steps.back().second ? rest.back().size : 1));
    }
    Terms result;
    result.reserve(tree.size());
    std::vector<std::size_t> starts;  // in `result`, of the operands that have no parent yet
    for (std::size_t i = steps.size(); i-- > 0;) {
        auto& [term, replacement] = steps[i];
        starts.push_back(result.size());
        if (replacement) {
            append(result, std::move(*replacement), term->label);
        } else {
            starts.resize(starts.size() - term->operands);
            add_root(result, starts.back(), *term);
        }
    }
    result.back().label.clear();
    return result;
}

Terms with_arguments(Syntax call, const std::function<Terms(Syntax)>& argument) {
    Terms arguments;
    for (const Syntax operand : operands_of(call)) append(arguments, argument(operand), operand.back().label);
    return compound(call.back(), std::move(arguments));
}

std::string spell(Syntax tree) {
    std::vector<Piece> stack;
    for (const Term& term : tree) {
        Piece piece = piece_of(term, std::span(stack).last(term.operands));
        for (int pair = 0; pair < term.brackets; ++pair) piece = {"(" + piece.text + ")"};
        piece.label = term.label;
        stack.resize(stack.size() - term.operands);
        stack.push_back(std::move(piece));
    }
    return std::move(stack.back().text);
}

Subscripted::Subscripted(const Mention& mention) : texts(1) {
    const std::string subject = "the subscript of " + quote(mention.name);
    std::string_view rest = mention.name;
    for (std::size_t opening = rest.find('['); opening != std::string_view::npos; opening = rest.find('[')) {
        texts.back() += rest.substr(0, opening + 1);
        rest.remove_prefix(opening + 1);
        const std::size_t length = Expression::length_in(rest, mention.position, subject);
        subscripts.emplace_back(rest.substr(0, length), mention.position, subject);
        rest.remove_prefix(length);
        if (!rest.starts_with(']'))
            subscripts.back().throw_error("something follows the number", "Write two as [i][j]");
        texts.emplace_back();
    }
    texts.back() += rest;
}

void for_each_term(const Expression& expression, const std::function<void(const Term&)>& visit) {
    for (std::vector<Expression> open{expression}; !open.empty();) {
        const Expression next = std::move(open.back());
        open.pop_back();
        for (const Term& term : next.syntax()) {
            visit(term);
            if (term.kind != Term::Kind::name || !has_subscripts_to_work_out(term.name)) continue;
            std::ranges::move(Subscripted({term.name, false, next.position()}).subscripts, std::back_inserter(open));
        }
    }
}

Syntax unscaled(Syntax tree) {
    const Term& root = tree.back();
    if (root.kind != Term::Kind::operation || (root.name != "*" && root.name != "/")) return tree;
    const Syntax left = operands_of(tree).front();
    return left.back().kind == Term::Kind::name || left.back().kind == Term::Kind::list ? left : tree;
}

void TableNames::add(const Net& module, const std::string& prefix) {
    // A parameter may refer to a table that is declared after it. Each pass follows such references one step further.
    constexpr int max_passes = 16;
    TableNames own;
    for (int pass = 0; pass < max_passes; ++pass) {
        const std::size_t known = own.names_.size();
        for (const Definition& parameter : module.parameters) own.add(parameter.name, parameter.value);
        if (own.names_.size() == known) break;
    }
    for (const std::string& name : own.names_) names_.insert(prefix + name);
}

void TableNames::add(const std::string& name, const Expression& value) {
    const Term& root = unscaled(value.syntax()).back();
    if (root.kind == Term::Kind::list || (root.kind == Term::Kind::name && begin(root.name))) names_.insert(name);
}

bool TableNames::begin(std::string_view name) const {
    for (std::size_t end = name.find('['); end != std::string_view::npos; end = name.find('[', end + 1)) {
        if (contains(name.substr(0, end))) return true;
    }
    return contains(name);
}

Expression in_time_unit(const Expression& value, const std::string& time_unit) {
    const auto is_time = [](const Term& term) { return term.kind == Term::Kind::duration; };
    const auto unit = std::ranges::any_of(value.syntax(), is_time) ? seconds_in(time_unit) : std::nullopt;
    if (!unit) return value;
    const auto without_unit = [&](Syntax part) -> std::optional<Terms> {
        const Term& root = part.back();
        if (root.label == "times" || root.label == "period") return rewritten(part);
        return is_time(root) ? std::optional(literal(root.number / *unit)) : std::nullopt;
    };
    return {rewritten(value.syntax(), without_unit), value.position(), value.subject()};
}

bool mentions_outer_values(const Expression& value) {
    return std::ranges::any_of(value.syntax(), [](const Term& term) {
        if (term.kind != Term::Kind::name) return term.kind == Term::Kind::call && term.name == "waited";
        const std::string word = lower_case(term.name);
        return word != "inf" && word != "true" && word != "false" && term.name != "size";
    });
}

}  // namespace pnsim
