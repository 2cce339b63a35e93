// Each term is read with the sort that its context wants, where that is known. This tells whether an element of a
// partition stands for itself or for its members.
#include "formats/coloured/term_reader.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "support/words.hpp"

namespace pnsim::formats::coloured {
namespace {

using TermKind = ColourTerm::Kind;

constexpr int deepest_term = 250;
constexpr std::size_t most_terms_in_label = 1'000'000;

ColourTerm compound_term(TermKind kind, Sort sort, std::vector<ColourTerm> operands, std::int64_t value = 0) {
    const bool is_multiset =
        kind >= TermKind::all || (kind == TermKind::tuple && std::ranges::any_of(operands, &ColourTerm::is_multiset));
    return {kind, std::move(sort), value, std::move(operands), is_multiset};
}

template <class... Terms>
std::vector<ColourTerm> term_list(Terms... terms) {
    std::vector<ColourTerm> list;
    (list.push_back(std::move(terms)), ...);
    return list;
}

bool is_range_sort(const Sort& sort) { return sort.components.size() == 1 && sort.components.front()->is_range(); }

bool is_whole_number(const Sort& sort) { return sort.components.empty() || is_range_sort(sort); }

std::int64_t first_value(const Sort& sort) { return is_range_sort(sort) ? sort.components.front()->start : 0; }

/// The operands of a term, which must number from `least` to `most`.
std::vector<Element> subterms(const Element& term, std::size_t least, std::size_t most = SIZE_MAX) {
    std::vector<Element> found;
    for (const Element& child : term.children()) {
        if (child.name() == "subterm") std::ranges::copy(child.children(), std::back_inserter(found));
    }
    if (found.size() < least || found.size() > most) {
        term.throw_error(
            "this <" + printable(term.name()) + "> of a coloured net has " + std::to_string(found.size()) + " subterms",
            "Give it " + std::string(least == most ? "" : "at least ") + std::to_string(least));
    }
    return found;
}

Element only_child(const Element& element) {
    const std::vector<Element> children = element.children();
    if (children.size() != 1)
        element.throw_error("this <" + printable(element.name()) + "> of a coloured net does not hold one element");
    return children.front();
}

// NOLINTBEGIN(misc-no-recursion): terms nest at most `deepest_term` deep.
class TermReader {
public:
    explicit TermReader(Declarations& declarations) : declarations_(declarations) {}

    ColourTerm of_sort(const Element& element, const Sort& sort) {
        ColourTerm term = read(element, &sort);
        require_sort(element, term, sort);
        return term;
    }

    ColourTerm single(const Element& element, const Sort* sort) {
        ColourTerm term = sort != nullptr ? of_sort(element, *sort) : read(element, nullptr);
        if (term.is_multiset) element.throw_error("a multiset stands where one colour should be", "Write one colour");
        return term;
    }

private:
    /// The terms that stand for the parameters of a named operator.
    using Arguments = std::map<std::string, std::pair<ColourTerm, std::size_t>, std::less<>>;

    static void require_sort(const Element& element, const ColourTerm& term, const Sort& sort) {
        if (term.sort == sort) return;
        element.throw_error("this term has the sort " + quote(term.sort.name()) + ", where the colours of " +
                                quote(sort.name()) + " should be",
                            "Give both the same sort");
    }

    void count_terms(const Element& element, std::size_t more) {
        terms_ += more;
        if (terms_ > most_terms_in_label)
            element.throw_error("a label of this coloured net has over a million terms", "Simplify it");
    }

    ColourTerm read(const Element& element, const Sort* wanted) {
        count_terms(element, 1);
        if (++depth_ > deepest_term)
            element.throw_error("a term of this coloured net is nested over 250 deep, or calls itself", "Nest less");
        std::optional<ColourTerm> term = colour(element, wanted);
        if (!term) term = multiset(element, wanted);
        if (!term) term = condition(element);
        if (!term) refuse_high_level(element);
        --depth_;
        return std::move(*term);
    }

    std::optional<ColourTerm> colour(const Element& element, const Sort* wanted) {
        const std::string_view name = element.name();
        if (name == "dotconstant") return ColourTerm{.sort = declarations_.dot()};
        if (name == "variable") return variable(element);
        if (name == "useroperator") return user_operator(element, wanted);
        if (name == "finiteintrangeconstant") return range_constant(element, wanted);
        if (name == "tuple") return tuple(element, wanted);
        if (name == "numberconstant") {
            const std::int64_t value = whole_attribute(element, "value");
            if (value < 0) element.throw_error("a number of coloured tokens is negative", "Write 0 or more");
            return ColourTerm{.value = value};
        }
        if (name == "successor" || name == "predecessor") {
            ColourTerm operand = single(subterms(element, 1, 1).front(), nullptr);
            const Sort sort = operand.sort;
            if (sort.components.size() != 1)
                element.throw_error("only a colour of an enumeration or a range has a " + std::string(name));
            return compound_term(TermKind::shift, sort, term_list(std::move(operand)), name == "successor" ? 1 : -1);
        }
        if (name != "partitionelementof") return std::nullopt;
        const Sort partition = declarations_.sort_named_by(element, "refpartition");
        const BasicSort& elements = *partition.components.front();
        if (elements.divided == nullptr || partition.components.size() > 1 ||
            std::ranges::count(elements.element_of, -1) > 0)
            element.throw_error(quote(partition.name()) + " is no partition of all the colours of a sort");
        const Sort divided{{elements.divided}};
        return compound_term(TermKind::element_of, partition,
                             term_list(single(subterms(element, 1, 1).front(), &divided)));
    }

    ColourTerm variable(const Element& element) {
        if (const auto given = arguments_.find(element.required("refvariable")); given != arguments_.end()) {
            count_terms(element, given->second.second);
            return given->second.first;
        }
        const std::size_t index = declarations_.variable_named_by(element);
        return {TermKind::variable, declarations_.variables()[index].sort, static_cast<std::int64_t>(index)};
    }

    ColourTerm range_constant(const Element& element, const Sort* wanted) {
        const std::int64_t value = whole_attribute(element, "value");
        const Sort sort =
            wanted != nullptr && is_range_sort(*wanted) ? *wanted : declarations_.sort_of(only_child(element));
        const Colour position = value - first_value(sort);
        if (!is_range_sort(sort) || position < 0 || position >= sort.size())
            element.throw_error(std::to_string(value) + " is no colour of " + quote(sort.name()), "Write one that is");
        return {.sort = sort, .value = position};
    }

    /// An element of a partition becomes the multiset of its members if the sort that it divides is wanted.
    static ColourTerm as_wanted(ColourTerm term, const Sort* wanted) {
        const bool is_element = term.kind == TermKind::constant && term.sort.components.size() == 1;
        if (!is_element || wanted == nullptr || *wanted != Sort{{term.sort.components.front()->divided}}) return term;
        const Colour element = term.value;
        return compound_term(TermKind::members, *wanted, term_list(std::move(term)), element);
    }

    ColourTerm user_operator(const Element& element, const Sort* wanted) {
        const std::string_view id = element.required("declaration");
        if (const auto constant = declarations_.constant(id))
            return as_wanted({.sort = {{constant->sort}}, .value = constant->colour}, wanted);
        const std::optional<Element> named = declarations_.named_operator(id);
        const std::optional<Element> body = named ? named->child("def") : std::nullopt;
        if (!body)
            element.throw_error("the coloured net defines no constant or operator with the id " + quote(id),
                                "Declare it");
        const std::optional<Element> list = named->child("parameter");
        const std::vector<Element> parameters = list ? list->children() : std::vector<Element>{};
        const std::vector<Element> given = subterms(element, parameters.size(), parameters.size());
        Arguments arguments;
        for (std::size_t i = 0; i < given.size(); ++i) {
            const std::size_t before = terms_;
            ColourTerm argument = of_sort(given[i], declarations_.sort_of(only_child(parameters[i])));
            arguments.emplace(parameters[i].required("id"), std::pair(std::move(argument), terms_ - before));
        }
        arguments_.swap(arguments);
        ColourTerm term = read(only_child(*body), wanted);
        arguments_.swap(arguments);
        return term;
    }

    ColourTerm tuple(const Element& element, const Sort* wanted) {
        const std::vector<Element> parts = subterms(element, 1);
        if (parts.size() == 1) return read(parts.front(), wanted);
        std::vector<ColourTerm> operands;
        std::vector<Sort> sorts;
        std::size_t done = 0;
        for (const Element& part : parts) {
            // A part may itself be a tuple, so only the first of its components is known in advance.
            const bool is_known = wanted != nullptr && done < wanted->components.size();
            const Sort next = is_known ? Sort{{wanted->components[done]}} : Sort{};
            operands.push_back(read(part, is_known ? &next : nullptr));
            sorts.push_back(operands.back().sort);
            if (sorts.back().components.empty()) part.throw_error("a number stands where a colour should be");
            done += sorts.back().components.size();
        }
        return compound_term(TermKind::tuple, Declarations::product(sorts, element), std::move(operands));
    }

    /// A sum or a difference of terms, which must all have one sort.
    ColourTerm combination(TermKind kind, std::span<const Element> parts, const Sort* wanted) {
        std::vector<ColourTerm> operands = term_list(read(parts.front(), wanted));
        const Sort sort = operands.front().sort;
        if (sort.components.empty()) parts.front().throw_error("a number stands where a colour should be");
        for (const Element& part : parts.subspan(1)) operands.push_back(of_sort(part, sort));
        return operands.size() == 1 ? std::move(operands.front()) : compound_term(kind, sort, std::move(operands));
    }

    std::optional<ColourTerm> multiset(const Element& element, const Sort* wanted) {
        const std::string_view name = element.name();
        if (name == "all" || name == "empty")
            return compound_term(name == "all" ? TermKind::all : TermKind::sum,
                                 declarations_.sort_of(only_child(element)), {});
        if (name == "add") return combination(TermKind::sum, subterms(element, 1), wanted);
        if (name == "subtract") return combination(TermKind::difference, subterms(element, 1), wanted);
        if (name == "cardinality")
            return compound_term(TermKind::cardinality, {},
                                 term_list(combination(TermKind::sum, subterms(element, 1, 1), nullptr)));
        if (name == "cardinalityof") {
            const std::vector<Element> parts = subterms(element, 2, 2);
            ColourTerm whole = read(parts[0], nullptr);
            ColourTerm one = single(parts[1], &whole.sort);
            return compound_term(TermKind::count_of, {}, term_list(std::move(whole), std::move(one)));
        }
        if (name != "numberof" && name != "scalarproduct") return std::nullopt;
        const std::vector<Element> parts = subterms(element, 1);
        // Some tools leave out a count of 1.
        if (parts.size() == 1) return combination(TermKind::sum, parts, wanted);
        const Sort number;
        ColourTerm times = single(parts.front(), &number);
        ColourTerm counted = combination(TermKind::sum, std::span(parts).subspan(1), wanted);
        if (times == ColourTerm{.value = 1}) return counted;
        const Sort sort = counted.sort;
        return compound_term(TermKind::multiple, sort, term_list(std::move(times), std::move(counted)));
    }

    [[nodiscard]] ColourTerm negated(ColourTerm term) const {
        return compound_term(TermKind::negation, declarations_.truth(), term_list(std::move(term)));
    }

    /// Compares the two operands, or with `is_reversed` the second with the first. Numbers and the colours of ranges
    /// compare by their values, and all other colours in the order of their declaration.
    ColourTerm comparison(TermKind kind, const Element& element, bool is_reversed) {
        const std::vector<Element> parts = subterms(element, 2, 2);
        ColourTerm left = read(parts[is_reversed ? 1 : 0], nullptr);
        ColourTerm right = as_wanted(read(parts[is_reversed ? 0 : 1], nullptr), &left.sort);
        left = as_wanted(std::move(left), &right.sort);
        const bool has_multiset = left.is_multiset || right.is_multiset;
        if (has_multiset || kind == TermKind::contains || !is_whole_number(left.sort) || !is_whole_number(right.sort))
            require_sort(element, right, left.sort);
        if (has_multiset && kind == TermKind::less) element.throw_error("multisets of colours have no order");
        // A colour equals an element of a partition if it is one of its members.
        if (kind == TermKind::equal && right.kind == TermKind::members && !left.is_multiset) std::swap(left, right);
        if (kind == TermKind::equal && left.kind == TermKind::members && !right.is_multiset) kind = TermKind::contains;
        const std::int64_t offset = first_value(left.sort) - first_value(right.sort);
        return compound_term(kind, declarations_.truth(), term_list(std::move(left), std::move(right)), offset);
    }

    ColourTerm connective(const Element& element) {
        const std::string_view name = element.name();
        const Sort truth = declarations_.truth();
        const std::size_t least = name == "imply" ? 2 : 1;
        std::vector<ColourTerm> operands;
        for (const Element& part : subterms(element, least, name == "and" || name == "or" ? SIZE_MAX : least))
            operands.push_back(single(part, &truth));
        if (name == "not" || name == "imply") operands.front() = negated(std::move(operands.front()));
        if (operands.size() == 1) return std::move(operands.front());
        return compound_term(name == "and" ? TermKind::conjunction : TermKind::disjunction, truth, std::move(operands));
    }

    std::optional<ColourTerm> condition(const Element& element) {
        const std::string_view name = element.name();
        if (name == "booleanconstant") {
            const std::string_view value = trimmed(element.required("value"));
            if (value != "true" && value != "false" && value != "1" && value != "0")
                element.throw_error(quote(value) + " is no truth value", "Write true or false");
            return ColourTerm{.sort = declarations_.truth(), .value = value == "true" || value == "1" ? 1 : 0};
        }
        if (name == "and" || name == "or" || name == "not" || name == "imply") return connective(element);
        if (name == "equality") return comparison(TermKind::equal, element, false);
        if (name == "inequality") return negated(comparison(TermKind::equal, element, false));
        if (name == "contains") return comparison(TermKind::contains, element, false);
        if (name == "lessthan" || name == "ltp" || name == "lt") return comparison(TermKind::less, element, false);
        if (name == "greaterthan" || name == "gtp" || name == "gt") return comparison(TermKind::less, element, true);
        if (name == "lessthanorequal" || name == "leq") return negated(comparison(TermKind::less, element, true));
        if (name == "greaterthanorequal" || name == "geq") return negated(comparison(TermKind::less, element, false));
        return std::nullopt;
    }

    Declarations& declarations_;
    Arguments arguments_;
    int depth_ = 0;
    std::size_t terms_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

ColourTerm read_multiset(const Element& label, const Sort& sort, Declarations& declarations) {
    return TermReader(declarations).of_sort(structure_of(label), sort);
}

ColourTerm read_condition(const Element& label, Declarations& declarations) {
    const Sort truth = declarations.truth();
    return TermReader(declarations).single(structure_of(label), &truth);
}

}  // namespace pnsim::formats::coloured
