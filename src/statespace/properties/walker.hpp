// Looks for markings by firing sequences that store nothing: random ones, and ones that are guided towards a goal.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "statespace/properties/goal_watch.hpp"
#include "statespace/properties/state_equation.hpp"
#include "statespace/properties/stubborn_set.hpp"

namespace pnsim::statespace::properties {

/// Is told each goal that a walk has met, with the moves of that walk.
using OnGoal = std::function<void(Literal, std::span<const MoveId>)>;

class Walker {
public:
    /// The net must be exact. The facts get each goal that a walk meets. All must outlive the walker.
    Walker(const PlainNet& net, Facts& facts, Effort& effort, OnGoal on_goal = {});

    /// Replaces the goals that the walks look out for. It leaves out those that are decided or not linear.
    void watch(std::vector<Literal> goals);
    /// Takes walks of many styles and lengths. Half of the steps go to walks that are guided to one of `targets`.
    void walk(std::span<const Literal> targets, std::uint64_t steps);
    /// Tries to fire the moves as often as the counts say, in several orders.
    void follow(const FiringCounts& counts, Literal target, std::uint64_t steps);

    [[nodiscard]] bool has_fired(MoveId move) const { return has_fired_[move] != 0; }

private:
    /// How one walk chooses among the enabled moves.
    struct Style {
        std::uint32_t draws = 1;   ///< it takes the one of highest rank among this many
        std::uint32_t repeat = 0;  ///< the chance, out of 1024, of firing the same move again if it can
        std::uint32_t newest = 0;  ///< the chance of firing the move that was enabled last
        std::uint32_t guided = 0;  ///< the chance of firing the one that helps the target most
        std::uint32_t variant = 0;
        Literal target = never;
    };
    /// A test on a place, with its move.
    struct Watcher {
        MoveId move = 0;
        Tokens low = 0;
        Tokens high = 0;
    };
    struct Position {
        Marking marking;
        std::vector<std::uint32_t> failing_tests;  ///< by move
        std::vector<MoveId> enabled;
        std::vector<std::uint32_t> index_in_enabled;  ///< by move
    };

    Style restart(Literal target);
    [[nodiscard]] MoveId choose(const Style& style, std::span<const MoveId> moves);
    [[nodiscard]] MoveId guided_choice(const Style& style);
    void go_on(const Style& style, std::uint64_t firings, std::uint64_t deadline);
    void fire(MoveId move);

    const PlainNet& net_;
    Facts& facts_;
    Effort& effort_;
    OnGoal on_goal_;
    StubbornSet stubborn_;
    std::vector<std::vector<Watcher>> watchers_;  ///< by place
    std::vector<Literal> goals_;
    std::size_t goals_met_ = 0;
    std::optional<GoalWatch> watch_;
    Position start_;
    Position now_;
    std::vector<MoveId> fired_;
    std::vector<std::uint32_t> ranks_;
    std::vector<std::uint8_t> has_fired_;
    bool has_met_target_ = false;
    Literal target_ = never;
};

}  // namespace pnsim::statespace::properties
