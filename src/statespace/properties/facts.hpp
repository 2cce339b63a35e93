// What the methods have found out so far, and the formulas that are left once that is put in.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "statespace/properties/formula_table.hpp"

namespace pnsim::statespace::properties {

/// Stand for no limit. They leave room to add and to halve.
constexpr Tokens no_least = -(Tokens{1} << 62U);
constexpr Tokens no_most = Tokens{1} << 62U;

struct Interval {
    Tokens low = no_least;
    Tokens high = no_most;
};

/// The values of a sum when each place has some number of tokens in `interval(place)`.
template <class IntervalOf>
[[nodiscard]] Interval interval_of(const LinearSum& sum, const IntervalOf& interval) {
    __int128_t low = 0;
    __int128_t high = 0;
    bool has_low = true;
    bool has_high = true;
    for (const auto& [place, weight] : sum) {
        const Interval own = interval(place);
        if (own.high >= no_most) (weight > 0 ? has_high : has_low) = false;
        low += __int128_t{weight} * (weight > 0 ? own.low : own.high);
        high += __int128_t{weight} * (weight > 0 ? own.high : own.low);
    }
    return {has_low && low > no_least && low < no_most ? static_cast<Tokens>(low) : no_least,
            has_high && high < no_most && high > no_least ? static_cast<Tokens>(high) : no_most};
}

/// Facts about the reachable markings of one net. Each is proved, and none is ever taken back.
class Facts {
public:
    /// Both must outlive it.
    Facts(const CoreNet& net, FormulaTable& table) : table_(table), net_(net), initial_(net.initial_marking()) {}

    [[nodiscard]] FormulaTable& table() const { return table_; }
    /// Rises with each new fact.
    [[nodiscard]] std::uint64_t version() const { return version_; }

    /// Whether the formula holds in some reachable marking.
    [[nodiscard]] std::optional<bool> can_hold(Literal formula);
    void learn_can_hold(Literal formula, bool value);
    /// Records whether a temporal formula holds in the initial marking.
    void learn_at_start(Literal formula, bool value);

    /// Some reachable marking has `low` or less, and some has `high` or more.
    [[nodiscard]] Interval seen(SumId sum) { return range(sum).seen; }
    /// Every reachable marking has a value in this.
    [[nodiscard]] Interval proved(SumId sum) { return range(sum).proved; }
    void learn_unbounded(PlaceId place);
    /// The greatest value of a sum without negative weights, or omega.
    [[nodiscard]] std::optional<Tokens> bound(SumId sum);
    /// Conditions that would each narrow that down, be they reachable or not. It is empty if the bound is known, or
    /// too large for a double.
    [[nodiscard]] std::vector<Literal> goals_for_bound(SumId sum);

    /// A formula that has the same value in every reachable marking, and is often shorter.
    [[nodiscard]] Literal simplified(Literal formula);
    /// The same for the initial marking alone. All that is left of it are temporal formulas, joined by `and` and `not`.
    [[nodiscard]] Literal at_start(Literal formula);

private:
    struct SumRange {
        Interval seen;
        Interval proved;
    };

    SumRange& range(SumId sum);
    void note_change();
    [[nodiscard]] Literal decided_or_same(Literal formula);
    [[nodiscard]] Literal temporal_at_start(Literal formula);

    FormulaTable& table_;
    const CoreNet& net_;
    Marking initial_;
    std::vector<SumRange> ranges_;
    std::map<Literal, bool> can_hold_;
    std::map<Literal, bool> at_start_;  ///< by formulas that are not negated
    std::set<PlaceId> unbounded_;
    std::map<Literal, Literal> simplified_;  ///< since the last new fact
    std::map<Literal, Literal> simplified_at_start_;
    std::uint64_t version_ = 0;
};

}  // namespace pnsim::statespace::properties
