// Evaluates the terms of a symmetric net.
#include "formats/coloured/colour_term.hpp"

#include <algorithm>
#include <limits>
#include <span>

namespace pnsim::formats::coloured {

Colour Sort::size() const {
    Colour size = 1;
    for (const BasicSort* component : components) size *= component->size;
    return size;
}

std::string Sort::name() const {
    std::string text;
    for (const BasicSort* component : components) text += (text.empty() ? "" : " * ") + component->name;
    return components.empty() ? "number" : text;
}

std::string Sort::label(Colour colour) const {
    std::string text;
    Colour rest = size();
    for (const BasicSort* component : components) {
        rest /= component->size;
        const Colour own = colour / rest % component->size;
        if (!text.empty()) text += ", ";
        text += component->is_range() ? std::to_string(component->start + own)
                                      : component->labels[static_cast<std::size_t>(own)];
    }
    return text;
}

Tokens count_in(const Multiset& multiset, Colour colour) {
    const auto found = std::ranges::lower_bound(multiset, colour, {}, &Multiset::value_type::first);
    return found != multiset.end() && found->first == colour ? found->second : 0;
}

void Evaluator::spend(std::int64_t steps) {
    steps_ += steps;
    if (steps_ > most_steps)
        throw Error(position_, "unfolding this coloured net takes more than 200 million steps", hint_to_shrink);
}

void Evaluator::make_room(Colour colours) {
    if (colours > largest_multiset)
        throw Error(position_, "a multiset here has more than a million colours", hint_to_shrink);
    spend(colours);
}

Tokens Evaluator::checked(__int128_t count) const {
    if (count > std::numeric_limits<Tokens>::max())
        throw Error(position_, "a number of coloured tokens overflows 64 bits", "Use smaller numbers");
    return static_cast<Tokens>(count);
}

// NOLINTBEGIN(misc-no-recursion): the reader limits the depth of a term.
void add_variables(const ColourTerm& term, std::vector<std::size_t>& variables) {
    for (const ColourTerm& operand : term.operands) add_variables(operand, variables);
    if (term.kind != ColourTerm::Kind::variable) return;
    const auto index = static_cast<std::size_t>(term.value);
    const auto at = std::ranges::lower_bound(variables, index);
    if (at == variables.end() || *at != index) variables.insert(at, index);
}

Colour Evaluator::colour(const ColourTerm& term, const Binding& binding) {
    using Kind = ColourTerm::Kind;
    spend(1);
    const auto operand = [&](std::size_t i) { return colour(term.operands[i], binding); };
    const auto bag = [&](std::size_t i) { return multiset(term.operands[i], binding); };
    const auto holds = [&](const ColourTerm& part) { return colour(part, binding) != 0; };
    switch (term.kind) {
        case Kind::variable: return binding[static_cast<std::size_t>(term.value)];
        case Kind::shift: return (operand(0) + term.sort.size() + term.value) % term.sort.size();
        case Kind::tuple: {
            Colour whole = 0;
            for (const ColourTerm& part : term.operands) whole = whole * part.sort.size() + colour(part, binding);
            return whole;
        }
        case Kind::element_of: return term.sort.components.front()->element_of[static_cast<std::size_t>(operand(0))];
        case Kind::negation: return 1 - operand(0);
        case Kind::conjunction: return static_cast<Colour>(std::ranges::all_of(term.operands, holds));
        case Kind::disjunction: return static_cast<Colour>(std::ranges::any_of(term.operands, holds));
        case Kind::equal:
            if (term.operands[0].is_multiset || term.operands[1].is_multiset)
                return static_cast<Colour>(bag(0) == bag(1));
            return static_cast<Colour>(operand(0) + term.value == operand(1));
        case Kind::less: return static_cast<Colour>(operand(0) + term.value < operand(1));
        case Kind::contains: {
            const Multiset whole = bag(0);
            const auto fits = [&](const auto& part) { return part.second <= count_in(whole, part.first); };
            return static_cast<Colour>(std::ranges::all_of(bag(1), fits));
        }
        case Kind::cardinality: {
            __int128_t total = 0;
            for (const auto& part : bag(0)) total += part.second;
            return checked(total);
        }
        case Kind::count_of: return count_in(bag(0), operand(1));
        default: return term.value;
    }
}

Multiset Evaluator::product(const ColourTerm& tuple, const Binding& binding) {
    Multiset whole{{0, 1}};
    for (const ColourTerm& component : tuple.operands) {
        const Multiset part = multiset(component, binding);
        make_room(std::ssize(whole) * std::ssize(part));
        const Colour size = component.sort.size();
        Multiset longer;
        for (const auto& [start, count] : whole) {
            for (const auto& [end, times] : part)
                longer.emplace_back(start * size + end, checked(__int128_t{count} * times));
        }
        whole = std::move(longer);
    }
    return whole;
}

Multiset Evaluator::sum(const ColourTerm& term, const Binding& binding) {
    Multiset parts;
    for (const ColourTerm& operand : term.operands) {
        const Multiset more = multiset(operand, binding);
        spend(std::ssize(more));
        parts.insert(parts.end(), more.begin(), more.end());
        if (std::ssize(parts) > 4 * largest_multiset) make_room(std::ssize(parts));
    }
    std::ranges::sort(parts);
    Multiset whole;
    for (const auto& [one, count] : parts) {
        if (whole.empty() || whole.back().first != one) whole.emplace_back(one, 0);
        whole.back().second = checked(__int128_t{whole.back().second} + count);
    }
    return whole;
}

Multiset Evaluator::multiset(const ColourTerm& term, const Binding& binding) {
    using Kind = ColourTerm::Kind;
    if (!term.is_multiset) return {{colour(term, binding), 1}};
    spend(1);
    if (term.kind == Kind::tuple) return product(term, binding);
    if (term.kind == Kind::sum) return sum(term, binding);
    Multiset found;
    if (term.kind == Kind::all || term.kind == Kind::members) {
        const Colour size = term.sort.size();
        make_room(size);
        const BasicSort* partition = term.kind == Kind::all ? nullptr : term.operands[0].sort.components.front();
        for (Colour one = 0; one < size; ++one) {
            if (partition == nullptr || partition->element_of[static_cast<std::size_t>(one)] == term.value)
                found.emplace_back(one, 1);
        }
    } else if (term.kind == Kind::multiple) {
        const Tokens times = colour(term.operands[0], binding);
        found = multiset(term.operands[1], binding);
        for (auto& part : found) part.second = checked(__int128_t{part.second} * times);
    } else {
        found = multiset(term.operands[0], binding);
        for (const ColourTerm& operand : std::span(term.operands).subspan(1)) {
            const Multiset taken = multiset(operand, binding);
            spend(std::ssize(found));
            for (auto& part : found) part.second -= std::min(part.second, count_in(taken, part.first));
        }
    }
    std::erase_if(found, [](const auto& part) { return part.second == 0; });
    return found;
}
// NOLINTEND(misc-no-recursion)

}  // namespace pnsim::formats::coloured
