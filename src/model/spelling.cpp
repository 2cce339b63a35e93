#include "model/spelling.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "model/words.hpp"

namespace pnsim {
namespace {

constexpr int atom = 9;

struct Piece {
    std::string text;
    int tightness = atom;
    std::string_view label;
};

int tightness_of(const Term& operation) {
    if (operation.operands == 1) return operation.name == "not" ? 2 : 6;
    using Binding = std::pair<std::string_view, int>;
    constexpr std::array<Binding, 7> levels{{{"or", 0}, {"and", 1}, {"+", 4}, {"-", 4}, {"*", 5}, {"/", 5}, {"^", 7}}};
    const auto* found = std::ranges::find(levels, operation.name, &Binding::first);
    return found == levels.end() ? 3 : found->second;
}

std::string at_least(int tightness, Piece&& piece) {
    return piece.tightness >= tightness ? std::move(piece.text) : "(" + piece.text + ")";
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
    const int own = tightness_of(term);
    if (operands.size() == 1) return {(own == 2 ? "not " : "-") + at_least(own + 1, std::move(operands[0])), own};
    // Appending to the left operand keeps a long sum linear.
    std::string text = at_least(own == 3 || own == 7 ? own + 1 : own, std::move(operands[0]));
    text += " " + term.name + " " + at_least(own + 1, std::move(operands[1]));
    return {std::move(text), own};
}

}  // namespace

std::string spell(Syntax tree, const Respelling& respell) {
    std::vector<std::pair<const Term*, std::optional<std::string>>> steps;  // in reverse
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

}  // namespace pnsim
