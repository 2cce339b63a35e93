// Unknowns outside the basis always have whole values within their bounds. A row whose basic unknown is out of its
// bounds is pivoted on one that can mend it. If it has none, the row and the bounds contradict each other.
#include "statespace/properties/simplex.hpp"

#include <algorithm>
#include <numeric>

namespace pnsim::statespace::properties {
namespace {

/// a · b + c · d.
Tokens checked_products(Tokens a, Tokens b, Tokens c = 0, Tokens d = 0) {
    const __int128_t sum = __int128_t{a} * b + __int128_t{c} * d;
    if (sum <= no_least || sum >= no_most) throw Simplex::Overflow();
    return static_cast<Tokens>(sum);
}

template <class Terms>
auto term_of(Terms& terms, Simplex::Unknown unknown) {
    const auto found = std::ranges::lower_bound(terms, unknown, {}, &Simplex::Terms::value_type::first);
    return found != terms.end() && found->first == unknown ? found : terms.end();
}

}  // namespace

Simplex::Unknown Simplex::define(const Terms& terms, Tokens constant) {
    const auto index = static_cast<std::uint32_t>(rows_.size());
    const auto defined = static_cast<Unknown>(unknowns_.size());
    unknowns_.push_back({.row = index});
    Row& row = rows_.emplace_back(Row{.basic = defined, .value = constant, .terms = terms});
    std::ranges::sort(row.terms);
    for (const auto& [unknown, weight] : terms) {
        if (unknowns_[unknown].row != none) continue;
        row.value = checked_products(row.value, 1, weight, unknowns_[unknown].value);
        unknowns_[unknown].rows.push_back(index);
    }
    for (const auto& term : terms) {
        if (unknowns_[term.first].row != none) substitute(index, rows_[unknowns_[term.first].row]);
    }
    effort_->spend(10 + terms.size());
    return defined;
}

const std::vector<std::uint32_t>& Simplex::rows_with(Unknown unknown) {
    std::vector<std::uint32_t>& rows = unknowns_[unknown].rows;
    effort_->spend(3 * rows.size());
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
    std::erase_if(rows, [&](std::uint32_t r) { return term_of(rows_[r].terms, unknown) == rows_[r].terms.end(); });
    return rows;
}

std::optional<Simplex::Reasons> Simplex::restrict(Unknown unknown, Interval allowed, Reasons reasons) {
    State& state = unknowns_[unknown];
    if (allowed.low > state.bounds.high) return reasons | state.for_high;
    if (allowed.high < state.bounds.low) return reasons | state.for_low;
    trail_.push_back({unknown, state.bounds, state.for_low, state.for_high});
    if (allowed.low > state.bounds.low) std::tie(state.bounds.low, state.for_low) = std::pair(allowed.low, reasons);
    if (allowed.high < state.bounds.high)
        std::tie(state.bounds.high, state.for_high) = std::pair(allowed.high, reasons);
    const Tokens within = std::clamp(state.value, state.bounds.low, state.bounds.high);
    if (state.row != none || within == state.value) return std::nullopt;
    for (const std::uint32_t r : rows_with(unknown)) {
        Row& row = rows_[r];
        row.value = checked_products(row.value, 1, term_of(row.terms, unknown)->second, within - state.value);
    }
    state.value = within;
    return std::nullopt;
}

void Simplex::undo(std::size_t mark) {
    for (; trail_.size() > mark; trail_.pop_back()) {
        const EarlierBounds& earlier = trail_.back();
        State& state = unknowns_[earlier.unknown];
        state.bounds = earlier.bounds;
        state.for_low = earlier.for_low;
        state.for_high = earlier.for_high;
    }
}

Interval Simplex::value(Unknown unknown) const {
    const State& state = unknowns_[unknown];
    if (state.row == none) return {state.value, state.value};
    const Row& row = rows_[state.row];
    if (row.divisor == 1) return {row.value, row.value};
    const Tokens rest = row.value % row.divisor;
    const Tokens down = row.value / row.divisor - (rest < 0 ? 1 : 0);
    return {down, down + (rest != 0 ? 1 : 0)};
}

int Simplex::direction(const Row& row) const {
    const Interval allowed = unknowns_[row.basic].bounds;
    if (row.value < __int128_t{allowed.low} * row.divisor) return 1;
    return row.value > __int128_t{allowed.high} * row.divisor ? -1 : 0;
}

std::optional<std::uint32_t> Simplex::row_to_mend(bool by_bland) const {
    std::optional<std::uint32_t> best;
    const auto rank = [&](const Row& row) { return by_bland ? row.basic : row.terms.size(); };
    for (std::uint32_t r = 0; r < rows_.size(); ++r) {
        if (direction(rows_[r]) != 0 && (!best || rank(rows_[r]) < rank(rows_[*best]))) best = r;
    }
    return best;
}

std::optional<Simplex::Unknown> Simplex::mending_unknown(const Row& row, bool by_bland) {
    const bool must_rise = direction(row) > 0;
    reasons_ = must_rise ? unknowns_[row.basic].for_low : unknowns_[row.basic].for_high;
    std::optional<Unknown> best;
    std::size_t least_cost = SIZE_MAX;
    for (const auto& [unknown, weight] : row.terms) {
        const State& state = unknowns_[unknown];
        const bool rises = (weight > 0) == must_rise;
        if (state.value == (rises ? state.bounds.high : state.bounds.low)) {
            reasons_ |= rises ? state.for_high : state.for_low;
            continue;
        }
        if (by_bland) return unknown;
        // Chance breaks the ties, so that another attempt finds another solution.
        const std::size_t cost = state.rows.size() + effort_->below(3);
        if (cost < least_cost) std::tie(best, least_cost) = std::pair(unknown, cost);
    }
    return best;
}

// Short rows and columns go first, which keeps the rows sparse but may cycle. Bland's rule, which follows, cannot.
Simplex::Outcome Simplex::solve(std::uint64_t deadline) {
    for (std::size_t pivots = 0;; ++pivots) {
        effort_->spend(5 + rows_.size() / 4);
        if (effort_->is_past(deadline)) return Outcome::unfinished;
        const bool by_bland = pivots > 2 * unknowns_.size();
        const std::optional<std::uint32_t> index = row_to_mend(by_bland);
        if (!index) return Outcome::solved;
        const std::optional<Unknown> entering = mending_unknown(rows_[*index], by_bland);
        if (!entering) return Outcome::contradictory;
        pivot(*index, *entering);
    }
}

/// Sets the basic unknown of the row to the bound that it breaks, and solves the row for `entering`.
void Simplex::pivot(std::uint32_t index, Unknown entering) {
    const std::vector<std::uint32_t> others = rows_with(entering);
    Row& row = rows_[index];
    State& leaving = unknowns_[row.basic];
    State& basic = unknowns_[entering];
    leaving.value = direction(row) > 0 ? leaving.bounds.low : leaving.bounds.high;
    leaving.row = none;
    leaving.rows = {index};
    const auto term = term_of(row.terms, entering);
    const Tokens weight = term->second;
    row.terms.erase(term);
    const Terms::value_type left{row.basic, -row.divisor};
    row.terms.insert(std::ranges::lower_bound(row.terms, left), left);
    // Now 0 = excess + weight · (entering - its old value) + the terms.
    const Tokens excess = checked_products(row.value, 1, -row.divisor, leaving.value);
    const Tokens sign = weight > 0 ? -1 : 1;
    for (auto& other : row.terms) other.second *= sign;
    row.basic = entering;
    row.divisor = std::abs(weight);
    row.value = checked_products(sign, excess, row.divisor, basic.value);
    basic.row = index;
    basic.rows.clear();
    for (const std::uint32_t r : others) {
        if (r == index) continue;
        // `substitute` wants a term for the unknown itself, and not for its change.
        Row& other = rows_[r];
        other.value = checked_products(other.value, 1, -term_of(other.terms, entering)->second, basic.value);
        substitute(r, row);
    }
}

/// Replaces the term of the solved row's basic unknown in another row.
void Simplex::substitute(std::uint32_t index, const Row& solved) {
    Row& row = rows_[index];
    const auto replaced = term_of(row.terms, solved.basic);
    const Tokens common = std::gcd(replaced->second, solved.divisor);
    const Tokens factor = replaced->second / common;
    const Tokens scale = solved.divisor / common;
    row.terms.erase(replaced);
    scratch_.clear();
    auto own = row.terms.begin();
    const auto keep_below = [&](Unknown end) {
        for (; own != row.terms.end() && own->first < end; ++own)
            scratch_.emplace_back(own->first, checked_products(own->second, scale));
    };
    for (const auto& [unknown, weight] : solved.terms) {
        keep_below(unknown);
        const bool has_own = own != row.terms.end() && own->first == unknown;
        const Tokens sum = checked_products(weight, factor, has_own ? (own++)->second : 0, scale);
        if (!has_own) unknowns_[unknown].rows.push_back(index);
        if (sum != 0) scratch_.emplace_back(unknown, sum);
    }
    keep_below(none);
    row.terms.swap(scratch_);
    row.value = checked_products(row.value, scale, solved.value, factor);
    row.divisor = checked_products(row.divisor, scale);
    effort_->spend(5 + (row.terms.size() + solved.terms.size()) / 2);
    Tokens divisor = std::gcd(row.divisor, row.value);
    for (auto term = row.terms.begin(); divisor > 1 && term != row.terms.end(); ++term)
        divisor = std::gcd(divisor, term->second);
    if (divisor <= 1) return;
    effort_->spend(row.terms.size());
    row.divisor /= divisor;
    row.value /= divisor;
    for (auto& term : row.terms) term.second /= divisor;
}

}  // namespace pnsim::statespace::properties
