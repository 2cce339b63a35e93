// A set starts with moves of which one must fire before the goal can hold. For a disabled member it gets the moves that
// can mend one failing test, and for an enabled member those that it can disable. The members are taken breadth first.
#include "statespace/properties/stubborn_set.hpp"

namespace pnsim::statespace::properties {

StubbornSet::StubbornSet(const PlainNet& net, const FormulaTable& table, Effort& effort)
    : net_(net),
      table_(table),
      effort_(effort),
      move_stamps_(net.moves.size()),
      group_stamps_(4 * net.initial.size()) {}

void StubbornSet::start(const Marking& marking, std::optional<std::uint32_t> variant) {
    marking_ = &marking;
    variant_ = variant;
    ++stamp_;
    members_.clear();
    enabled_.clear();
}

const std::vector<MoveId>& StubbornSet::moves_of(PlaceId place, Group group) const {
    if (group == Group::raisers) return net_.raisers[place];
    if (group == Group::lowerers) return net_.lowerers[place];
    return group == Group::needers ? net_.needers[place] : net_.inhibited[place];
}

bool StubbornSet::has(PlaceId place, Group group) const {
    return group_stamps_[4 * std::size_t{place} + static_cast<std::size_t>(group)] == stamp_;
}

void StubbornSet::add(PlaceId place, Group group) {
    if (has(place, group)) return;
    group_stamps_[4 * std::size_t{place} + static_cast<std::size_t>(group)] = stamp_;
    const auto before = std::ssize(members_);
    const std::vector<MoveId>& moves = moves_of(place, group);
    effort_.spend(1 + moves.size() / 4);
    for (const MoveId m : moves) {
        if (std::exchange(move_stamps_[m], stamp_) != stamp_) members_.push_back(m);
    }
    if (variant_) effort_.shuffle(members_.begin() + before, members_.end());
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the expression, which the parser limits.
void StubbornSet::add_helpers(Literal goal) {
    const FormulaNode& node = table_[goal];
    if (node.kind == FormulaNode::Kind::at_most) {
        for (const auto& [place, weight] : table_.sum(node.index))
            add(place, (weight > 0) == goal.is_negated() ? Group::raisers : Group::lowerers);
        return;
    }
    const std::size_t count = node.operands.size();
    const std::uint64_t mixed =
        (std::uint64_t{variant_.value_or(0)} * (2 * goal.node() + 1) * 0x9e3779b97f4a7c15U) >> 40U;
    for (std::size_t i = 0; i < count; ++i) {
        const Literal operand = node.operands[(i + mixed) % count].negated_if(goal.is_negated());
        if (!goal.is_negated()) effort_.spend(1 + table_[operand].size / 4);
        if (!goal.is_negated() && table_.holds(operand, tokens_in(*marking_))) continue;
        add_helpers(operand);
        if (!goal.is_negated() || variant_) return;
    }
}

bool StubbornSet::add_enablers(MoveId move) {
    std::optional<std::pair<PlaceId, Group>> best;
    std::size_t least_cost = SIZE_MAX;
    effort_.spend(2);
    for (const net::Test& test : net_.moves[move].tests) {
        const Tokens tokens = (*marking_)[test.place];
        if (passes(test, tokens)) continue;
        const Group group = tokens < test.low ? Group::raisers : Group::lowerers;
        if (has(test.place, group)) return true;
        const std::size_t cost = variant_ ? effort_.below(256) : moves_of(test.place, group).size();
        if (cost >= least_cost) continue;
        least_cost = cost;
        best.emplace(test.place, group);
    }
    if (best) add(best->first, best->second);
    return best.has_value();
}

std::span<const MoveId> StubbornSet::enabled(Literal goal, const Marking& marking) {
    start(marking, std::nullopt);
    add_helpers(goal);
    // The enablers all come before any rival, which puts the helpful moves first.
    for (std::size_t member = 0, done = 0; member < members_.size() || done < enabled_.size();) {
        if (member < members_.size()) {
            const MoveId m = members_[member++];
            if (!add_enablers(m)) enabled_.push_back(m);
            continue;
        }
        for (const auto& [place, change] : net_.moves[enabled_[done++]].changes)
            add(place, change < 0 ? Group::needers : Group::inhibited);
    }
    return enabled_;
}

MoveId StubbornSet::most_helpful(Literal goal, const Marking& marking, std::uint32_t variant) {
    start(marking, variant);
    add_helpers(goal);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
    for (std::size_t member = 0; member < members_.size(); ++member) {
        if (!add_enablers(members_[member])) return members_[member];
    }
    return none;
}

}  // namespace pnsim::statespace::properties
