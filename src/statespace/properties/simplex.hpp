// Decides in exact arithmetic whether linear equations have a rational solution within bounds that come and go.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <vector>

#include "statespace/properties/effort.hpp"
#include "statespace/properties/facts.hpp"

namespace pnsim::statespace::properties {

/// The simplex method of Dutertre and de Moura (CAV 2006), on sparse rows of 64-bit integers. Bounds can be tightened
/// and taken back without a new start, which is what a search through cases needs.
class Simplex {
public:
    using Unknown = std::uint32_t;
    using Terms = std::vector<std::pair<Unknown, Tokens>>;
    /// A bit for each assumption that a bound or a contradiction rests on.
    using Reasons = std::uint64_t;

    /// Any operation may throw this, after which the object is of no more use.
    struct Overflow : std::exception {};

    /// The unknowns start at 0, and have no bounds.
    Simplex(std::size_t unknowns, Effort& effort) : unknowns_(unknowns), effort_(&effort) {}

    /// Adds an unknown that equals the constant plus the terms.
    Unknown define(const Terms& terms, Tokens constant = 0);

    /// Tightens the bounds. Returns the reasons of a contradiction, if that leaves the unknown no value.
    std::optional<Reasons> restrict(Unknown unknown, Interval allowed, Reasons reasons);
    [[nodiscard]] Interval bounds(Unknown unknown) const { return unknowns_[unknown].bounds; }
    /// `undo` takes back the bounds that came after `mark`.
    [[nodiscard]] std::size_t mark() const { return trail_.size(); }
    void undo(std::size_t mark);

    enum class Outcome : std::uint8_t { solved, contradictory, unfinished };
    [[nodiscard]] Outcome solve(std::uint64_t deadline);
    /// Of the latest contradiction that `solve` found.
    [[nodiscard]] Reasons reasons() const { return reasons_; }
    /// The present value, rounded down and up.
    [[nodiscard]] Interval value(Unknown unknown) const;

private:
    struct State {
        Interval bounds;
        Reasons for_low = 0;
        Reasons for_high = 0;
        std::uint32_t row = none;         ///< if it is basic
        Tokens value = 0;                 ///< if it is not
        std::vector<std::uint32_t> rows;  ///< that have it or once had it
    };
    /// divisor · basic = value + the terms, in which each unknown stands for its change from its present value.
    struct Row {
        Unknown basic = 0;
        Tokens divisor = 1;
        Tokens value = 0;
        Terms terms;
    };
    struct EarlierBounds {
        Unknown unknown = 0;
        Interval bounds;
        Reasons for_low = 0;
        Reasons for_high = 0;
    };

    /// 1 if the basic unknown must rise, -1 if it must fall, and 0 if it is within its bounds.
    [[nodiscard]] int direction(const Row& row) const;
    [[nodiscard]] std::optional<std::uint32_t> row_to_mend(bool by_bland) const;
    [[nodiscard]] std::optional<Unknown> mending_unknown(const Row& row, bool by_bland);
    const std::vector<std::uint32_t>& rows_with(Unknown unknown);
    void pivot(std::uint32_t index, Unknown entering);
    void substitute(std::uint32_t index, const Row& solved);

    std::vector<State> unknowns_;
    std::vector<Row> rows_;
    std::vector<EarlierBounds> trail_;
    Terms scratch_;
    Reasons reasons_ = 0;
    Effort* effort_;
};

}  // namespace pnsim::statespace::properties
