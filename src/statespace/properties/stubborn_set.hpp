// Valmari's stubborn sets for reachability. If a goal can be reached from a marking, some shortest way to it starts
// with a move of the set, so a search can ignore the others.
#pragma once

#include <span>
#include <vector>

#include "statespace/properties/effort.hpp"
#include "statespace/properties/plain_net.hpp"

namespace pnsim::statespace::properties {

class StubbornSet {
public:
    /// The net must be exact. All three must outlive it.
    StubbornSet(const PlainNet& net, const FormulaTable& table, Effort& effort);

    /// The enabled moves of a set for a linear goal that the marking does not meet. Those that are nearest to helping
    /// it come first. The next call overwrites them.
    std::span<const MoveId> enabled(Literal goal, const Marking& marking);
    /// One of those that are nearest to helping it, by chance. Of each disjunction in the goal it pursues one part,
    /// which is the same for the same `variant`. It is none if nothing can help that part.
    MoveId most_helpful(Literal goal, const Marking& marking, std::uint32_t variant);

private:
    /// The kinds of moves at a place that are added as a whole.
    enum class Group : std::uint8_t { raisers, lowerers, needers, inhibited };

    void start(const Marking& marking, std::optional<std::uint32_t> variant);
    [[nodiscard]] const std::vector<MoveId>& moves_of(PlaceId place, Group group) const;
    [[nodiscard]] bool has(PlaceId place, Group group) const;
    void add(PlaceId place, Group group);
    void add_helpers(Literal goal);
    /// If the move is disabled, this adds the moves that can mend one of its tests, and returns true.
    bool add_enablers(MoveId move);

    const PlainNet& net_;
    const FormulaTable& table_;
    Effort& effort_;
    const Marking* marking_ = nullptr;
    std::optional<std::uint32_t> variant_;
    std::uint64_t stamp_ = 0;  ///< marks what belongs to the present set
    std::vector<std::uint64_t> move_stamps_;
    std::vector<std::uint64_t> group_stamps_;
    std::vector<MoveId> members_;
    std::vector<MoveId> enabled_;
};

}  // namespace pnsim::statespace::properties
