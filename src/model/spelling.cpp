// Prints syntax trees, with brackets only where precedence needs them.

#include "model/spelling.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "support/words.hpp"

namespace pnsim {
namespace {

constexpr int atom = 9;

// The text of a subtree, with the precedence of its outermost operator.
struct Piece {
    std::string text;
    int precedence = atom;
    std::string_view label;
};

int precedence_of(const Term& operation) {
    if (operation.operands == 1) return operation.name == "not" ? 2 : 6;
    using Binding = std::pair<std::string_view, int>;
    constexpr std::array<Binding, 7> levels{{{"or", 0}, {"and", 1}, {"+", 4}, {"-", 4}, {"*", 5}, {"/", 5}, {"^", 7}}};
    const auto* found = std::ranges::find(levels, operation.name, &Binding::first);
    return found == levels.end() ? 3 : found->second;
}

std::string bracketed_below(int precedence, Piece&& piece) {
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
        case Term::Kind::number: return {number_text(term.number)};
        case Term::Kind::duration: return {number_text(term.number) + " s"};
        case Term::Kind::marking: return {"#" + name()};
        case Term::Kind::list: return {"[" + joined(operands) + "]"};
        case Term::Kind::call: return {term.name + "(" + joined(operands) + ")"};
        case Term::Kind::loop:
            return {operands[0].text + " for " + term.name + " in " + operands[1].text + ".." + operands[2].text};
        case Term::Kind::operation: break;
        default: return {name()};
    }
    const int own = precedence_of(term);
    if (operands.size() == 1)
        return {(own == 2 ? "not " : "-") + bracketed_below(own + 1, std::move(operands[0])), own};
    // Appending to the left operand keeps a long sum linear.
    std::string text = bracketed_below(own == 3 || own == 7 ? own + 1 : own, std::move(operands[0]));
    text += " " + term.name + " " + bracketed_below(own + 1, std::move(operands[1]));
    return {std::move(text), own};
}

}  // namespace

std::string spell(Syntax tree, const Respelling& respell) {
    // The steps are collected from the root down, which is the reverse of postfix order.
    std::vector<std::pair<const Term*, std::optional<std::string>>> steps;
    for (Syntax rest = tree; !rest.empty();) {
        steps.emplace_back(&rest.back(), respell(rest.last(rest.back().size)));
        rest = rest.first(rest.size() - (steps.back().second ? rest.back().size : 1));
    }
    std::vector<Piece> stack;
    for (std::size_t i = steps.size(); i-- > 0;) {
        auto& [term, replacement] = steps[i];
        const std::size_t operands = replacement ? 0 : term->operands;
        Piece piece = replacement ? Piece{std::move(*replacement)} : piece_of(*term, std::span(stack).last(operands));
        piece.label = term->label;
        stack.resize(stack.size() - operands);
        stack.push_back(std::move(piece));
    }
    return std::move(stack.back().text);
}

std::string spell_call(Syntax call, const std::function<std::string(Syntax)>& argument) {
    std::vector<Piece> pieces;
    for (const Syntax operand : operands_of(call)) pieces.push_back({argument(operand), atom, operand.back().label});
    return piece_of(call.back(), pieces).text;
}

std::string spelt_in(const Expression& value, const std::string& time_unit) {
    const auto unit = seconds_in(time_unit);
    const auto is_time = [](const Term& term) { return term.kind == Term::Kind::duration; };
    if (!unit || std::ranges::none_of(value.syntax(), is_time)) return value.text();
    return spell(value.syntax(), [&](Syntax part) -> std::optional<std::string> {
        const Term& root = part.back();
        if ((root.label == "times" || root.label == "period") && std::ranges::any_of(part, is_time))
            return spell(part, [](Syntax) { return std::nullopt; });
        return is_time(root) ? std::optional(number_text(root.number / *unit)) : std::nullopt;
    });
}

bool mentions_outer_values(const Expression& value) {
    return std::ranges::any_of(value.syntax(), [](const Term& term) {
        if (term.kind != Term::Kind::name) return term.kind == Term::Kind::call && term.name == "waited";
        const std::string word = lower_case(term.name);
        return word != "inf" && word != "true" && word != "false" && term.name != "size";
    });
}

}  // namespace pnsim
