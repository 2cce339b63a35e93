// What the levels of a diagram and their values stand for.
#pragma once

#include <boost/container_hash/hash.hpp>
#include <unordered_map>

#include "statespace/symbolic/encoding.hpp"
#include "statespace/symbolic/forest.hpp"

namespace pnsim::statespace::symbolic {

/// The variables of each level, from the bottom to the top. There is at least one level.
using LevelOrder = std::vector<std::vector<PlaceId>>;

/// The variables of one level that are not 0, in rising order, with their tokens.
using LocalState = std::vector<std::pair<PlaceId, Tokens>>;

/// Numbers lists in the order in which they are first seen.
template <class List>
class Numbering {
public:
    std::uint32_t number_of(const List& list, MemoryClaim& claim) {
        if (const auto known = numbers_.find(list); known != numbers_.end()) return known->second;
        constexpr std::size_t bytes_of_an_entry = 104;
        claim.take(bytes_of_an_entry + list.size() * sizeof(typename List::value_type));
        const auto entry = numbers_.emplace(list, size()).first;
        lists_.push_back(&entry->first);
        return entry->second;
    }
    /// The reference stays valid.
    const List& operator[](std::uint32_t number) const { return *lists_[number]; }
    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(lists_.size()); }

private:
    std::unordered_map<List, std::uint32_t, boost::hash<List>> numbers_;
    std::vector<const List*> lists_;
};

/// A level holds one or more variables. Its values number their local states as the search meets them, so neither a
/// bound nor a claim that some places exclude each other has to be trusted.
class Levels {
public:
    Levels(const Encoding& encoding, LevelOrder order, Budget& budget)
        : order_(std::move(order)), level_of_(encoding.initial.size()), states_(order_.size() + 1), claim_(budget) {
        for (Level level = 1; level <= height(); ++level) {
            std::ranges::sort(order_[level - 1]);
            for (const PlaceId p : variables(level)) level_of_[p] = level;
        }
    }

    [[nodiscard]] const LevelOrder& order() const { return order_; }
    [[nodiscard]] Level height() const { return static_cast<Level>(order_.size()); }
    [[nodiscard]] const std::vector<PlaceId>& variables(Level level) const { return order_[level - 1]; }
    /// It is 0 for a place that is no variable.
    [[nodiscard]] Level level_of(PlaceId place) const { return level_of_[place]; }

    [[nodiscard]] Value values(Level level) const { return states_[level].size(); }
    [[nodiscard]] const LocalState& state(Level level, Value value) const { return states_[level][value]; }
    Value value_of(Level level, const LocalState& state) { return states_[level].number_of(state, claim_); }
    Value value_in(Level level, const Marking& marking) {
        LocalState local;
        for (const PlaceId p : variables(level)) {
            if (marking[p] != 0) local.emplace_back(p, marking[p]);
        }
        return value_of(level, local);
    }

private:
    LevelOrder order_;
    std::vector<Level> level_of_;
    std::vector<Numbering<LocalState>> states_;
    MemoryClaim claim_;
};

}  // namespace pnsim::statespace::symbolic
