// Finds traps and siphons of the whole net, or of the part that a solution of the state equation fires. Each is grown
// from one place, because a small set makes a strong requirement.
#include "statespace/properties/causality.hpp"

#include <algorithm>
#include <set>

namespace pnsim::statespace::properties {
namespace {

/// The places that surely hold a token after the move has fired.
std::vector<PlaceId> places_left_marked(const Move& move) {
    std::vector<PlaceId> places;
    for (const auto& [place, change] : move.changes) {
        if (change > 0) places.push_back(place);
    }
    for (const net::Test& test : move.tests) {
        const Tokens change = move.change_in(test.place);
        if (change <= 0 && test.low + change > 0) places.push_back(test.place);
    }
    return places;
}

bool leaves_marked(const Move& move, PlaceId place) { return move.test_on(place).low + move.change_in(place) > 0; }

/// The largest set of places that are empty in `last`, and that no move with a count empties.
std::vector<bool> largest_empty_trap(const PlainNet& net, const std::vector<Tokens>& counts, const Marking& last) {
    std::vector<bool> inside(last.size(), true);
    std::vector<std::size_t> outputs_inside(counts.size());
    std::vector<PlaceId> leaving;
    const auto remove_inputs = [&](MoveId m) {
        for (const auto& [place, change] : net.moves[m].changes) {
            if (change < 0) leaving.push_back(place);
        }
    };
    for (PlaceId p = 0; p < last.size(); ++p) {
        if (last[p] != 0) leaving.push_back(p);
    }
    for (MoveId m = 0; m < counts.size(); ++m) {
        if (counts[m] == 0) continue;
        outputs_inside[m] = places_left_marked(net.moves[m]).size();
        if (outputs_inside[m] == 0) remove_inputs(m);
    }
    while (!leaving.empty()) {
        const PlaceId p = leaving.back();
        leaving.pop_back();
        if (!inside[p]) continue;
        inside[p] = false;
        for (const MoveId m : net.raisers[p]) {
            if (counts[m] != 0 && --outputs_inside[m] == 0) remove_inputs(m);
        }
        for (const MoveId m : net.needers[p]) {
            const Move& move = net.moves[m];
            if (counts[m] != 0 && move.change_in(p) <= 0 && leaves_marked(move, p) && --outputs_inside[m] == 0)
                remove_inputs(m);
        }
    }
    return inside;
}

/// Grows a set of places from `seed`. For each move with a count in `moves_at` a member, the set gets one of
/// `choices(move)`, unless it has one already.
template <class Choices>
std::set<PlaceId> grown_from(PlaceId seed, const PlainNet::Lists& moves_at, const std::vector<Tokens>& counts,
                             const Choices& choices, Effort& effort) {
    std::set<PlaceId> members{seed};
    for (std::vector<PlaceId> open{seed}; !open.empty();) {
        const PlaceId p = open.back();
        open.pop_back();
        for (const MoveId m : moves_at[p]) {
            if (counts[m] == 0) continue;
            const std::vector<PlaceId> places = choices(m);
            effort.spend(8);
            if (std::ranges::any_of(places, [&](PlaceId q) { return members.contains(q); })) continue;
            open.push_back(places.at(effort.below(places.size())));
            members.insert(open.back());
        }
    }
    return members;
}

/// A set of places that is marked at some time is still marked at the end, unless a move takes from it and leaves
/// nothing there. `fired` has the counts of the sequence, and `counts` those for which the set is to be a trap.
std::optional<Requirement> broken_trap(const PlainNet& net, const std::vector<Tokens>& counts,
                                       const std::vector<Tokens>& fired, const Marking& last, Effort& effort) {
    const std::vector<bool> inside = largest_empty_trap(net, counts, last);
    std::vector<PlaceId> seeds;
    for (PlaceId p = 0; p < last.size(); ++p) {
        if (inside[p] && net.initial[p] > 0) seeds.push_back(p);
    }
    const bool starts_marked = !seeds.empty();
    for (PlaceId p = 0; p < last.size() && !starts_marked; ++p) {
        if (inside[p] && std::ranges::any_of(net.raisers[p], [&](MoveId m) { return fired[m] != 0; }))
            seeds.push_back(p);
    }
    if (seeds.empty()) return std::nullopt;
    const auto outputs_inside = [&](MoveId m) {
        std::vector<PlaceId> places = places_left_marked(net.moves[m]);
        std::erase_if(places, [&](PlaceId p) { return !inside[p]; });
        return places;
    };
    const std::set<PlaceId> trap =
        grown_from(seeds[effort.below(seeds.size())], net.lowerers, counts, outputs_inside, effort);
    std::set<MoveId> emptying;
    std::set<MoveId> filling;
    for (const PlaceId p : trap) {
        for (const MoveId m : net.lowerers[p]) {
            if (counts[m] == 0 && std::ranges::none_of(outputs_inside(m), [&](PlaceId q) { return trap.contains(q); }))
                emptying.insert(m);
        }
        if (!starts_marked) filling.insert(net.raisers[p].begin(), net.raisers[p].end());
    }
    return Requirement{
        {trap.begin(), trap.end()}, {emptying.begin(), emptying.end()}, {filling.begin(), filling.end()}};
}

/// Before a move can need more tokens in a set of places than were there at first, one that does not must add some.
std::optional<Requirement> broken_siphon(const PlainNet& net, const std::vector<Tokens>& counts, Effort& effort) {
    Outlook outlook(net);
    outlook.start_at(net.initial, &counts);
    const auto lacking = [&](MoveId m) {
        std::vector<PlaceId> places;
        for (const net::Test& test : net.moves[m].tests) {
            if (test.low > net.initial[test.place] && !outlook.may_rise(test.place)) places.push_back(test.place);
        }
        return places;
    };
    std::vector<PlaceId> seeds;
    for (MoveId m = 0; m < counts.size(); ++m) {
        if (counts[m] != 0) std::ranges::copy(lacking(m), std::back_inserter(seeds));
    }
    if (seeds.empty()) return std::nullopt;
    const std::set<PlaceId> siphon =
        grown_from(seeds[effort.below(seeds.size())], net.raisers, counts, lacking, effort);
    std::set<MoveId> needing;
    std::set<MoveId> feeding;
    for (const PlaceId p : siphon) {
        for (const MoveId m : net.needers[p]) {
            if (net.moves[m].test_on(p).low > net.initial[p]) needing.insert(m);
        }
        feeding.insert(net.raisers[p].begin(), net.raisers[p].end());
    }
    std::erase_if(feeding, [&](MoveId m) { return needing.contains(m); });
    return Requirement{.one_fires = {feeding.begin(), feeding.end()}, .none_fires = {needing.begin(), needing.end()}};
}

}  // namespace

std::optional<Requirement> broken_requirement(const PlainNet& net, const std::vector<Tokens>& counts,
                                              const Marking& last, Effort& effort) {
    // A trap of the whole net comes first, because it leaves the fewest cases.
    std::optional<Requirement> found = broken_trap(net, std::vector<Tokens>(counts.size(), 1), counts, last, effort);
    if (!found) found = broken_siphon(net, counts, effort);
    if (!found) found = broken_trap(net, counts, counts, last, effort);
    return found;
}

void Outlook::start_at(const Marking& marking, const std::vector<Tokens>* counts) {
    marking_ = &marking;
    directions_.assign(marking.size(), 0);
    failing_tests_.assign(net_.moves.size(), 0);
    for (MoveId m = 0; m < net_.moves.size(); ++m) {
        if (counts != nullptr && (*counts)[m] == 0) failing_tests_[m] = none / 2;
        // With counts, a move waits only for tokens to come, as a siphon has it.
        for (const net::Test& test : net_.moves[m].tests) {
            const Tokens tokens = marking[test.place];
            failing_tests_[m] += tokens < test.low || (counts == nullptr && tokens > test.high) ? 1 : 0;
        }
        if (failing_tests_[m] == 0) open_.push_back(m);
    }
    while (!open_.empty()) {
        const MoveId m = open_.back();
        open_.pop_back();
        for (const auto& [place, change] : net_.moves[m].changes) {
            const std::uint8_t direction = change > 0 ? rises : falls;
            if ((directions_[place] & direction) != 0) continue;
            directions_[place] |= direction;
            if (change > 0 || counts == nullptr) free_waiting_moves(place, change > 0);
        }
    }
}

void Outlook::free_waiting_moves(PlaceId place, bool has_risen) {
    const Tokens tokens = (*marking_)[place];
    for (const MoveId m : (has_risen ? net_.needers : net_.inhibited)[place]) {
        const bool has_waited = has_risen ? tokens == 0 || tokens < net_.moves[m].test_on(place).low
                                          : tokens > net_.moves[m].test_on(place).high;
        if (has_waited && --failing_tests_[m] == 0) open_.push_back(m);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the expression, which the parser limits.
std::optional<bool> Outlook::lasting_value(Literal formula, const FormulaTable& table) const {
    using Kind = FormulaNode::Kind;
    const FormulaNode& node = table[formula];
    std::optional<bool> value;
    if (node.kind == Kind::at_most) {
        const Interval values = interval_of(table.sum(node.index), [&](PlaceId p) {
            return Interval{may_fall(p) ? 0 : (*marking_)[p], may_rise(p) ? net_.bounds[p] : (*marking_)[p]};
        });
        if (values.high <= node.limit || values.low > node.limit) value = values.high <= node.limit;
    } else if (node.kind == Kind::truth || node.kind == Kind::conjunction) {
        value = true;
        for (auto operand = node.operands.begin(); operand != node.operands.end() && value != false; ++operand) {
            if (const std::optional<bool> own = lasting_value(*operand, table); own != true) value = own;
        }
    } else if (node.kind == Kind::next) {
        if (lasting_value(node.operands[0], table) == false) value = false;
    } else if (node.kind != Kind::other) {
        value = lasting_value(node.operands[1], table);
        if (node.kind == Kind::weak_until && value != true) {
            const std::optional<bool> through = lasting_value(node.operands[0], table);
            if (through != false) value = through;
        }
    }
    return value ? std::optional(*value != formula.is_negated()) : std::nullopt;
}

}  // namespace pnsim::statespace::properties
