// Finds the compatible pairs of states, and from them a lower and an upper bound on the size of a closed cover.
#include "automata/dont_care/compatibility.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace pnsim::automata {

Compatibility::Compatibility(const Specification& specification, std::span<const std::uint32_t> states)
    : specification_(specification), bits_(specification.machine().input_bits) {
    constexpr std::size_t most_states = 5'000;
    constexpr std::size_t most_rules = 40'000;
    std::vector<StateIndex> numbers(specification.machine().states.size());
    for (std::uint32_t i = 0; i < states.size(); ++i) numbers[states[i]] = StateIndex{i};
    std::size_t rules = 0;
    for (const std::uint32_t z : states) {
        for (Rule& rule : rules_.emplace_back(specification.rules_of(StateIndex{z}))) {
            if (rule.next != no_state) rule.next = numbers[rule.next];
        }
        rules += rules_.back().size();
        if (states.size() <= most_states && rules <= most_rules) continue;
        throw Error(specification.machine().position,
                    "the search among don't-cares has a limit of 5,000 reachable states and 40,000 moves",
                    "Minimise it without `minimize_with_dont_cares()`", DiagnosticCode::limit_reached);
    }
    leaving_.resize(size());
    for (std::uint32_t z = 0; z < size(); ++z) {
        for (const Rule& rule : rules_[z]) leaving_[z].push_back(link_of(z, rule));
    }
    find_incompatible_pairs(states);
}

Compatibility::Link Compatibility::link_of(std::uint32_t from, const Rule& rule) const {
    if (bits_ == 0) return {UINT64_MAX, specification_.machine().inputs.find(rule.input), from, &rule};
    Link link{.from = from, .rule = &rule};
    for (const char bit : rule.input.substr(0, 64)) {
        link.fixed = link.fixed << 1U | (bit == '-' ? 0U : 1U);
        link.values = link.values << 1U | (bit == '1' ? 1U : 0U);
    }
    return link;
}

template <class Visit>
void Compatibility::for_each_overlap(const std::vector<Link>& ones, const std::vector<Link>& others,
                                     const Visit& visit) const {
    for (const Link& one : ones) {
        for (const Link& other : others) {
            if (((one.values ^ other.values) & one.fixed & other.fixed) != 0) continue;
            if (bits_ <= 64 || overlap(one.rule->input, other.rule->input)) visit(one, other);
        }
    }
}

// A pair is incompatible if its outputs disagree for some input, or if an input leads it to an incompatible pair.
void Compatibility::find_incompatible_pairs(std::span<const std::uint32_t> states) {
    differ_.resize(std::size_t{size()} * size());
    Pairs open;
    const auto set_apart = [&](std::uint32_t one, std::uint32_t other) {
        if (!are_compatible(one, other)) return;
        differ_[std::size_t{one} * size() + other] = differ_[std::size_t{other} * size() + one] = true;
        open.emplace_back(one, other);
    };
    std::vector<std::vector<Link>> entering(size());
    for (const std::vector<Link>& links : leaving_) {
        for (const Link& link : links) {
            if (link.rule->next != no_state) entering[link.rule->next].push_back(link);
        }
    }
    const auto own_output = [&](std::uint32_t z) { return specification_.own_output(StateIndex{states[z]}); };
    for (std::uint32_t one = 0; one < size(); ++one) {
        for (std::uint32_t other = 0; other < one; ++other) {
            if (!are_compatible(one, other)) continue;
            if (!specification_.agree(own_output(one), own_output(other))) set_apart(one, other);
            for_each_overlap(leaving_[one], leaving_[other], [&](const Link& a, const Link& b) {
                if (!specification_.agree(a.rule->output, b.rule->output)) set_apart(one, other);
            });
        }
        while (!open.empty()) {
            const auto [first, second] = open.back();
            open.pop_back();
            for_each_overlap(entering[first], entering[second],
                             [&](const Link& a, const Link& b) { set_apart(a.from, b.from); });
        }
    }
}

StateIndex Compatibility::next(std::uint32_t state, std::string_view input) const {
    for (const Rule& rule : rules_[state]) {
        if (rule.next != no_state && (bits_ == 0 ? rule.input == input : overlap(rule.input, input))) return rule.next;
    }
    return no_state;
}

void Compatibility::for_each_piece_of(const Class& members, const VisitPiece& visit) const {
    std::vector<Rule> rules;
    for (const std::uint32_t z : members) rules.insert(rules.end(), rules_[z].begin(), rules_[z].end());
    for_each_piece(std::move(rules), bits_, specification_.machine().position, visit);
}

std::string Compatibility::example_of(std::string_view piece) const {
    return bits_ == 0 ? std::string(piece) : first_vector(piece);
}

// The states with the fewest compatible ones are taken first. Each of the first few is tried as the beginning.
Class Compatibility::incompatible_states() const {
    constexpr std::uint32_t most_tries = 50;
    std::vector<std::uint32_t> partners(size());
    for (std::uint32_t one = 0; one < size(); ++one) {
        for (std::uint32_t other = 0; other < size(); ++other) partners[one] += are_compatible(one, other) ? 1 : 0;
    }
    Class order(size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t z) { return partners[z]; });
    Class best;
    for (std::uint32_t first = 0; first < std::min(size(), most_tries) && best.size() < size(); ++first) {
        Class apart{order[first]};
        for (const std::uint32_t z : order) {
            const auto suits = [&](std::uint32_t taken) { return are_compatible(z, taken); };
            if (partners[z] == 1 ? z != order[first] : std::ranges::none_of(apart, suits)) apart.push_back(z);
        }
        if (apart.size() > best.size()) best = std::move(apart);
    }
    return best;
}

bool Compatibility::add_implied_pairs(const Class& one, const Class& other, Pairs& pairs) const {
    for (const std::uint32_t a : one) {
        if (!std::ranges::all_of(other, [&](std::uint32_t b) { return are_compatible(a, b); })) return false;
    }
    for (const std::uint32_t a : one) {
        for (const std::uint32_t b : other) {
            for_each_overlap(leaving_[a], leaving_[b], [&](const Link& x, const Link& y) {
                if (x.rule->next != no_state && y.rule->next != no_state)
                    pairs.emplace_back(x.rule->next, y.rule->next);
            });
        }
    }
    return true;
}

Classes Compatibility::merge_greedily(const Deadline& deadline) const {
    Classes classes(size());
    Class class_of(size());
    for (std::uint32_t z = 0; z < size(); ++z) classes[class_of[z] = z] = {z};
    const auto move_members = [&](std::uint32_t from, std::uint32_t to, std::uint32_t count) {
        for (; count > 0; --count) {
            class_of[classes[to].emplace_back(classes[from].back())] = to;
            classes[from].pop_back();
        }
    };
    // Merges the two classes and all that this implies, or else takes the merges back.
    const auto try_to_merge = [&](std::uint32_t first, std::uint32_t second) {
        std::vector<std::array<std::uint32_t, 3>> merges;
        for (Pairs open{{first, second}}; !open.empty();) {
            const std::uint32_t to = std::min(class_of[open.back().first], class_of[open.back().second]);
            const std::uint32_t from = std::max(class_of[open.back().first], class_of[open.back().second]);
            open.pop_back();
            if (from == to) continue;
            if (!add_implied_pairs(classes[to], classes[from], open)) {
                // NOLINTNEXTLINE(modernize-loop-convert): backwards.
                for (auto merge = merges.rbegin(); merge != merges.rend(); ++merge)
                    move_members((*merge)[1], (*merge)[0], (*merge)[2]);
                return;
            }
            merges.push_back({from, to, static_cast<std::uint32_t>(classes[from].size())});
            move_members(from, to, merges.back()[2]);
        }
    };
    for (std::uint32_t z = 1; z < size(); ++z) {
        for (std::uint32_t earlier = 0; earlier < z && class_of[z] == z; ++earlier) {
            if (class_of[earlier] == earlier && are_compatible(earlier, z) && !deadline.has_passed())
                try_to_merge(earlier, z);
        }
    }
    std::erase_if(classes, [](const Class& members) { return members.empty(); });
    for (Class& members : classes) std::ranges::sort(members);
    return classes;
}

ClassFinder::ClassFinder(const Classes& classes, std::uint32_t states) : classes_(classes), containing_(states) {
    for (std::uint32_t c = 0; c < classes.size(); ++c) {
        for (const std::uint32_t z : classes[c]) containing_[z].push_back(c);
    }
}

std::optional<std::uint32_t> ClassFinder::successor(std::span<const Rule> rules, std::uint32_t otherwise) const {
    const auto first = std::ranges::find_if(rules, [](const Rule& rule) { return rule.next != no_state; });
    if (first == rules.end()) return otherwise;
    for (const std::uint32_t c : containing_[first->next]) {
        const auto is_held = [&](const Rule& rule) {
            return rule.next == no_state || std::ranges::binary_search(classes_[c], std::uint32_t{rule.next});
        };
        if (std::ranges::all_of(rules, is_held)) return c;
    }
    return std::nullopt;
}

}  // namespace pnsim::automata
