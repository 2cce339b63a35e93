// The firings of a net, in the form in which an operation follows them down a diagram.
#pragma once

#include <map>
#include <span>

#include "statespace/symbolic/levels.hpp"

namespace pnsim::statespace::symbolic {

/// What remains, from some level down, of a set of events and of the rivals that would precede them.
using Relation = std::uint32_t;
/// The touches of an event on one level. Step 0 has none.
using StepId = std::uint32_t;

/// One way in which a relation goes on from a value of its level.
struct Move {
    Value to = 0;
    Relation next = 0;
    StepId step = 0;  ///< it is 0 unless the level has a sum of places, whose count depends on the step
};

/// A set of events, sorted by the highest level that each depends on.
struct Rule {
    std::uint32_t id = 0;
    std::vector<std::vector<Relation>> starting_at;
    Level lowest = 0;  ///< none starts below this level
};

/// Builds relations as they are needed, one value at a time. Events with the same steps below some level share their
/// relation there, and so their cached results. Events that do the same above some level are followed together.
class Relations {
public:
    /// A run of moves, which stays valid while others are added.
    struct Moves {
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
    };

    Relations(const Encoding& encoding, Levels& levels, Budget& budget);

    /// The `rivals` keep the events of lower rank from firing.
    Rule rule_of(std::span<const Event> events, std::span<const Event> rivals = {});
    /// A relation for each event of the encoding alone. It is `none` if a rival is enabled in every marking.
    std::vector<Relation> single_events();

    /// The highest level on which the relation does anything. It is 0 if its events have all fired.
    [[nodiscard]] Level level(Relation relation) const { return relations_[relation].level; }
    [[nodiscard]] std::size_t events(Relation relation) const { return lists_[relations_[relation].events].size(); }
    /// The level must be at least the relation's own. Throws Error if a formula has no meaning for that value.
    template <class Visit>
    void for_each_move(Relation relation, Level at, Value value, const Visit& visit) {  // NOLINT(misc-no-recursion)
        if (level(relation) < at) return visit(Move{value, relation});
        const std::vector<Moves>& table = relations_[relation].moves;
        const Moves run = value < table.size() && table[value].begin != 0 ? table[value] : find_moves(relation, value);
        for (std::uint32_t i = run.begin; i < run.end; ++i) visit(Move(moves_[i]));
    }
    [[nodiscard]] std::span<const Touch> touches(StepId step) const { return steps_[step].touches; }
    [[nodiscard]] bool has_sums(Level at) const { return has_sums_[at]; }

private:
    struct Step {
        std::vector<Touch> touches;
        TransitionId transition = none;  ///< if a touch is by rule

        auto operator<=>(const Step&) const = default;
    };
    /// The steps of an event from some level down. Chain 0 has none.
    struct Chain {
        Level level = 0;
        StepId step = 0;
        std::uint32_t rest = 0;
    };
    /// Chains by falling level. A chain is repeated for each event that has it.
    using ChainList = std::vector<std::uint32_t>;
    struct Entry {
        Level level = 0;
        std::uint32_t events = 0;
        std::uint32_t rivals = 0;
        std::uint32_t later_events = none;  ///< those that skip the level
        std::vector<Moves> moves;
    };

    std::uint32_t chain_of(const Event& event);
    std::uint32_t list_of(ChainList chains);
    std::optional<std::uint32_t> rivals_above(std::uint32_t rank, std::span<const Event> rivals);
    Relation relation_of(std::uint32_t events, std::uint32_t rivals);
    Moves find_moves(Relation relation, Value value);
    std::optional<std::uint32_t> rivals_after(std::uint32_t rivals, Level at);
    void load(const LocalState& state);
    bool allows(const Step& step, Level at);
    LocalState after(const Step& step);

    const Encoding& encoding_;
    Levels& levels_;
    Budget& budget_;
    MemoryClaim claim_;
    std::vector<bool> has_sums_;
    std::vector<Step> steps_{1};
    std::map<Step, StepId> step_ids_;
    std::vector<Chain> chains_{1};
    std::unordered_map<std::uint64_t, std::uint32_t> chain_ids_;
    Numbering<ChainList> lists_;
    std::vector<Entry> relations_;
    std::unordered_map<std::uint64_t, Relation> relation_ids_;
    std::vector<Move> moves_{1};
    std::uint32_t rules_ = 0;

    LocalState loaded_;
    Marking tokens_;    ///< 0 but for the local state that is loaded
    Marking for_rule_;  ///< a marking in which the other levels allow the transition at hand
};

}  // namespace pnsim::statespace::symbolic
