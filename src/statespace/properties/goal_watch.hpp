// Follows many conditions along a firing sequence. A firing costs only the comparisons whose sums it changes.
#pragma once

#include <span>
#include <vector>

#include "statespace/properties/effort.hpp"
#include "statespace/properties/facts.hpp"
#include "statespace/properties/plain_net.hpp"

namespace pnsim::statespace::properties {

class GoalWatch {
public:
    /// The goals are linear conditions that the initial marking does not meet.
    GoalWatch(const PlainNet& net, const FormulaTable& table, std::span<const Literal> goals, Effort& effort);

    /// Goes back to the initial marking.
    void restart();
    /// Returns the goals that the firing meets for the first time.
    std::span<const Literal> fire(MoveId move);
    /// Tells the facts the least and the greatest value that each sum has had.
    void report_extremes(Facts& facts) const;

private:
    /// A comparison or a conjunction, which holds while `failing` is 0.
    struct Gate {
        Literal formula;
        Tokens limit = 0;
        std::vector<std::pair<std::uint32_t, bool>> users;  ///< each with whether it negates this
        bool is_goal = false;
        bool is_negated_goal = false;
    };
    struct Sum {
        SumId id = 0;
        std::vector<std::uint32_t> comparisons;
        Interval extremes;
    };

    void add_effects(const PlainNet& net, const FormulaTable& table);
    void flip(std::uint32_t gate);

    Effort* effort_;
    std::vector<Gate> gates_;
    std::vector<Sum> sums_;
    std::vector<std::vector<std::pair<std::uint32_t, Tokens>>> effects_;  ///< by move, on the sums
    std::vector<std::int32_t> failing_;
    std::vector<std::int32_t> failing_at_start_;
    std::vector<Tokens> values_;
    std::vector<Tokens> values_at_start_;
    std::vector<std::uint32_t> flipped_goals_;
    std::vector<Literal> met_;
};

}  // namespace pnsim::statespace::properties
