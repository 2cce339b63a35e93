// The sets of a listed state space that follow from the markings of its states.
#include "statespace/explicit/listed_space.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "statespace/explicit/state_bits.hpp"

namespace pnsim::statespace {
namespace {

using Total = __int128_t;

Total total_of(std::span<const Tokens> marking) { return std::accumulate(marking.begin(), marking.end(), Total{0}); }

/// Evaluates a condition. `read` is called only to name the marking in an error.
template <class Variables, class Read>
// NOLINTNEXTLINE(misc-no-recursion): see holds_in.
bool is_true(const CoreNet& net, const net::Formula& condition, const Variables& variables, const Read& read) {
    const double value = condition.evaluate(variables);
    if (std::isnan(value)) {
        const Marking marking = read();
        condition.throw_not_a_number(net::MarkingRule(net, marking).circumstances(), "Use if(...) for that marking");
    }
    return value != 0;
}

/// A final marking, by its marked places.
struct SparseMarking {
    Total total = 0;
    std::vector<std::pair<PlaceId, Tokens>> marked;

    explicit SparseMarking(const Marking& marking) : total(total_of(marking)) {
        for (PlaceId p = 0; p < marking.size(); ++p) {
            if (marking[p] != 0) marked.emplace_back(p, marking[p]);
        }
    }
};

}  // namespace

bool ListedSpace::is_dead(StateId state) const {
    if (!lacks_edges(state)) return edges().of(state).empty();
    Marking marking;
    read(state, marking);
    return net::MarkingRule(net(), marking).firable().empty();
}

// NOLINTBEGIN(misc-no-recursion): a condition may ask whether a state is final, but that of the final states may not.
bool ListedSpace::is_final(StateId state) const {
    if (finals_ == nullptr) return false;
    if (finals_->condition) return holds_in(*finals_->condition, state);
    return std::ranges::any_of(finals_->listed, [&](const Marking& listed) {
        PlaceId p = 0;
        while (p < listed.size() && listed[p] == tokens(state, p)) ++p;
        return p == listed.size();
    });
}

bool ListedSpace::holds_in(const net::Formula& condition, StateId state) const {
    const auto variables = [&](net::Op op, PlaceId place) {
        if (op == net::Op::tokens) return static_cast<double>(tokens(state, place));
        return is_dead(state) && !is_final(state) ? 1.0 : 0.0;
    };
    return is_true(net(), condition, variables, [&] {
        Marking marking;
        read(state, marking);
        return marking;
    });
}
// NOLINTEND(misc-no-recursion)

bool ListedSpace::is_final(const Marking& marking) const {
    if (finals_ == nullptr) return false;
    if (finals_->condition) return net::MarkingRule(net(), marking).value(*finals_->condition) != 0;
    return std::ranges::find(finals_->listed, marking) != finals_->listed.end();
}

std::optional<StateId> ListedSpace::next_where(const net::Formula& condition, bool value, StateId from) const {
    for (const std::size_t end = states(); from < end; ++from) {
        if (holds_in(condition, from) == value) return from;
    }
    return std::nullopt;
}

PlaceBounds ListedSpace::place_bounds() const {
    PlaceBounds bounds{.most = Marking(net().shown_places())};
    Marking marking;
    Total initial = 0;
    for (StateId state = 0, markings = 0; state < states(); ++state) {
        if (marking_number(state) < markings) continue;
        ++markings;
        read(state, marking);
        for (PlaceId p = 0; p < bounds.most.size(); ++p) bounds.most[p] = std::max(bounds.most[p], marking[p]);
        const Total total = total_of(std::span(marking).first(bounds.most.size()));
        if (state == 0) initial = total;
        if (total != initial && !bounds.first_other_total) bounds.first_other_total = state;
        bounds.max_in_all = std::max(bounds.max_in_all, static_cast<long double>(total));
    }
    return bounds;
}

std::optional<StateId> ListedSpace::first_in(const States& states) const {
    const std::vector<std::uint64_t>& words = StateBits::in(states).words;
    const auto word = std::ranges::find_if(words, [](std::uint64_t bits) { return bits != 0; });
    if (word == words.end()) return std::nullopt;
    const auto first = static_cast<StateId>((word - words.begin()) * 64 + std::countr_zero(*word));
    return first < this->states() ? std::optional(first) : std::nullopt;
}

// Only a marking with more tokens in all can strictly cover another, which spares most comparisons.
std::optional<StateId> ListedSpace::first_above_final() const {
    constexpr std::size_t max_entries = 4'000'000;
    auto effort = static_cast<std::int64_t>(100'000'000 + 20 * states());
    std::vector<SparseMarking> finals(finals_->listed.begin(), finals_->listed.end());
    Marking marking;
    std::size_t entries = 0;
    for (StateId state = 0, markings = 0; finals_->condition && state < states() && entries < max_entries; ++state) {
        if (marking_number(state) < markings) continue;
        ++markings;
        if (!is_final(state)) continue;
        read(state, marking);
        entries += 4 + finals.emplace_back(marking).marked.size();
    }
    std::ranges::sort(finals, {}, &SparseMarking::total);
    for (StateId state = 0; state < states() && !finals.empty(); ++state) {
        read(state, marking);
        const Total total = total_of(marking);
        const auto is_covered = [&](const auto& entry) { return marking[entry.first] >= entry.second; };
        for (auto below = finals.begin(); below != finals.end() && below->total < total; ++below) {
            if (std::ranges::all_of(below->marked, is_covered)) return state;
            if (--effort < 0) return none;
        }
    }
    return entries < max_entries ? std::nullopt : std::optional(none);
}

States ListedSpace::where(const net::Formula& condition) const {
    if (condition.is_constant()) {
        const States empty = StateBits(states()).shared();
        return condition.is(0) ? empty : complement(empty);
    }
    return StateBits::of(states(), [&](StateId state) { return holds_in(condition, state); });
}

States ListedSpace::dead() const {
    return StateBits::of(states(), [&](StateId state) { return is_dead(state); });
}

States ListedSpace::final_states() const {
    return StateBits::of(states(), [&](StateId state) { return is_final(state); });
}

States ListedSpace::frontier() const {
    return StateBits::of(states(), [&](StateId state) { return lacks_edges(state) && !is_dead(state); });
}

States ListedSpace::complement(const States& states) const {
    StateBits others = StateBits::in(states);
    for (std::uint64_t& word : others.words) word = ~word;
    return std::move(others).shared();
}

States ListedSpace::intersection(const States& a, const States& b) const {
    StateBits both = StateBits::in(a);
    std::ranges::transform(both.words, StateBits::in(b).words, both.words.begin(), std::bit_and{});
    return std::move(both).shared();
}

bool ListedSpace::contains(const States& states, StateId state) const { return StateBits::in(states).has(state); }

Trace ListedSpace::trace_along(const Path& path) const {
    Trace trace{.firings = path.firings};
    read(path.states.back(), trace.marking);
    for (const StateId state : path.states) trace.states.push_back(marking_number(state));
    return trace;
}

}  // namespace pnsim::statespace
