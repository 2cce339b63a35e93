// Builds the tuples that are priorities, and ranks them.
#include "net/expression/priority.hpp"

#include <algorithm>
#include <utility>

#include "model/syntax.hpp"
#include "pnsim/model/settings.hpp"

namespace pnsim::net {
namespace {

/// Zeros at the end are dropped, so that equal classes have equal vectors.
std::vector<double> leading_numbers(const pnsim::Transition& transition) {
    if (!transition.priority || !has_priority_tuple(transition)) return {};
    const Syntax tuple = transition.priority->syntax();
    std::vector<double> numbers;
    for (std::size_t i = 0; i + 1 < tuple.back().operands && tuple[i].kind == Term::Kind::number; ++i)
        numbers.push_back(tuple[i].number);
    // Each leading item is one term only if the last item and the root make up the rest.
    if (numbers.empty() || numbers.size() + last_criterion(*transition.priority).size() + 1 != tuple.size()) {
        transition.priority->throw_error("a list must be plain numbers, 0 or more, followed by one priority",
                                         "Write it as [2, 1] or [2, waited]");
    }
    while (!numbers.empty() && numbers.back() == 0) numbers.pop_back();
    return numbers;
}

}  // namespace

bool has_priority_tuple(const pnsim::Transition& transition) {
    return transition.priority && transition.priority->syntax().back().kind == Term::Kind::list;
}

void prefix_priority(pnsim::Transition& transition, std::size_t number) {
    Terms rest = transition.priority ? terms_of(*transition.priority) : literal(1);
    if (has_priority_tuple(transition)) rest.pop_back();
    // The fingerprint tells a priority of 1 that was written from the default.
    if (transition.priority && transition.priority->text() == "1") rest = bracketed(std::move(rest));
    Terms items = literal(static_cast<double>(number));
    append(items, std::move(rest));
    const Expression tuple(compound({.kind = Term::Kind::list}, std::move(items)), transition.position, "");
    set(transition, setting_of("priority", tuple));
}

Syntax last_criterion(const Expression& priority) {
    const Syntax tree = priority.syntax();
    return tree.back().kind == Term::Kind::list && tree.size() > 1 ? operands_of(tree).back() : tree;
}

std::vector<std::uint32_t> priority_classes(const Net& flat) {
    std::vector<std::pair<std::vector<double>, std::size_t>> sorted;
    for (std::size_t t = 0; t < flat.transitions.size(); ++t) {
        if (auto numbers = leading_numbers(flat.transitions[t]); !numbers.empty())
            sorted.emplace_back(std::move(numbers), t);
    }
    std::ranges::sort(sorted);
    std::vector<std::uint32_t> classes(flat.transitions.size());
    for (std::uint32_t i = 0, rank = 0; i < sorted.size(); ++i) {
        if (i == 0 || sorted[i].first != sorted[i - 1].first) ++rank;
        classes[sorted[i].second] = rank;
    }
    return classes;
}

}  // namespace pnsim::net
