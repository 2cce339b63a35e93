// A search through cases. It solves the equation in rational numbers, and splits on something that the solution breaks:
// a disjunction of the condition, the wholeness of a number, or what a trap or a siphon demands. A contradiction that
// does not rest on a case's own assumption refutes its sibling cases too.
#include "statespace/properties/state_equation.hpp"

#include <algorithm>
#include <map>

#include "statespace/properties/causality.hpp"

namespace pnsim::statespace::properties {
namespace {

class CaseSearch {
public:
    CaseSearch(const PlainNet& net, const FormulaTable& table, Effort& effort, Simplex equation, std::uint64_t deadline)
        : net_(net), table_(table), effort_(effort), simplex_(std::move(equation)), deadline_(deadline) {}

    bool refutes(Literal condition) { return (assume(condition, 0) || search(0)); }

    std::vector<FiringCounts> candidates;

private:
    using Reasons = Simplex::Reasons;
    using Unknown = Simplex::Unknown;
    /// The reasons why a case is impossible. It is empty if that was not proved.
    using Contradiction = std::optional<Reasons>;

    /// A case assumes a condition and, unless `unknown` is none, bounds on that.
    struct Case {
        Literal condition = always;
        Unknown unknown = none;
        Interval allowed;
    };
    struct Disjunction {
        Literal condition;
        Reasons reasons = 0;
        bool is_split = false;
    };

    static constexpr unsigned deepest_split = 400;
    static constexpr unsigned last_bit = 63;
    static constexpr std::size_t most_candidates = 4;

    [[nodiscard]] Unknown tokens(PlaceId place) const { return static_cast<Unknown>(net_.moves.size() + place); }

    Unknown unknown_for(const Simplex::Terms& terms) {
        if (terms.size() == 1 && terms.front().second == 1) return terms.front().first;
        const auto [entry, is_new] = defined_.try_emplace(terms);
        if (is_new) entry->second = simplex_.define(terms);
        return entry->second;
    }

    Unknown unknown_for(SumId sum) {
        if (sum >= of_sums_.size()) of_sums_.resize(sum + 1, none);
        if (of_sums_[sum] != none) return of_sums_[sum];
        Simplex::Terms terms;
        for (const auto& [place, weight] : table_.sum(sum)) terms.emplace_back(tokens(place), weight);
        return of_sums_[sum] = unknown_for(terms);
    }

    [[nodiscard]] Interval allowed_by(Literal comparison) const {
        const Tokens limit = table_[comparison].limit;
        return comparison.is_negated() ? Interval{.low = limit + 1} : Interval{.high = limit};
    }

    // NOLINTBEGIN(misc-no-recursion): the parser limits the depth of a condition, and `deepest_split` that of cases.
    /// Whether the present solution meets the condition. What is not linear is taken to hold.
    bool is_met(Literal condition) {
        const FormulaNode& node = table_[condition];
        effort_.spend(1);
        if (node.kind == FormulaNode::Kind::other) return true;
        if (node.kind == FormulaNode::Kind::at_most) {
            const Interval value = simplex_.value(unknown_for(node.index));
            return condition.is_negated() ? value.low > node.limit : value.high <= node.limit;
        }
        if (condition.is_negated()) return std::ranges::any_of(node.operands, [&](Literal a) { return is_met(!a); });
        return std::ranges::all_of(node.operands, [&](Literal a) { return is_met(a); });
    }

    /// The number of cases of the condition that the bounds alone do not rule out, roughly.
    std::size_t open_cases(Literal condition) {
        const FormulaNode& node = table_[condition];
        effort_.spend(1);
        if (node.kind == FormulaNode::Kind::at_most) {
            const Interval bounds = simplex_.bounds(unknown_for(node.index));
            const Interval allowed = allowed_by(condition);
            return allowed.low <= bounds.high && allowed.high >= bounds.low ? 1 : 0;
        }
        if (node.kind != FormulaNode::Kind::conjunction) return 1;
        std::size_t count = 0;
        for (const Literal operand : node.operands) {
            const std::size_t own = open_cases(operand.negated_if(condition.is_negated()));
            if (own == 0 && !condition.is_negated()) return 0;
            count = condition.is_negated() ? count + own : std::max(count, own);
        }
        return count;
    }

    Contradiction assume(Literal condition, Reasons reasons) {
        const FormulaNode& node = table_[condition];
        if (condition == never) return reasons;
        if (node.kind == FormulaNode::Kind::at_most)
            return simplex_.restrict(unknown_for(node.index), allowed_by(condition), reasons);
        if (node.kind != FormulaNode::Kind::conjunction) return std::nullopt;
        if (condition.is_negated()) {
            disjunctions_.push_back({condition, reasons});
            return std::nullopt;
        }
        for (const Literal operand : node.operands) {
            if (const Contradiction found = assume(operand, reasons)) return found;
        }
        return std::nullopt;
    }

    /// One of the cases holds, for the given reasons. All splits from the depth `last_bit` on share one bit.
    Contradiction split(const std::vector<Case>& cases, Reasons reasons, unsigned depth) {
        const Reasons own = Reasons{1} << std::min(depth, last_bit);
        const std::size_t mark = simplex_.mark();
        const std::size_t disjunctions = disjunctions_.size();
        for (const Case& one : cases) {
            Contradiction found = assume(one.condition, own);
            if (!found && one.unknown != none) found = simplex_.restrict(one.unknown, one.allowed, own);
            if (!found) found = search(depth + 1);
            simplex_.undo(mark);
            disjunctions_.resize(disjunctions);
            if (!found || (*found & own) == 0) return found;
            reasons |= depth > last_bit ? *found : *found & ~own;
        }
        return reasons;
    }

    Contradiction split_disjunction(std::size_t index, unsigned depth) {
        const Disjunction chosen = disjunctions_[index];
        std::vector<Case> cases;
        for (const Literal operand : table_[chosen.condition].operands) cases.push_back({!operand});
        effort_.shuffle(cases.begin(), cases.end());
        disjunctions_[index].is_split = true;
        const Contradiction found = split(cases, chosen.reasons, depth);
        disjunctions_[index].is_split = false;
        return found;
    }

    Contradiction search(unsigned depth) {
        const Simplex::Outcome outcome = simplex_.solve(deadline_);
        if (outcome == Simplex::Outcome::contradictory) return simplex_.reasons();
        if (outcome == Simplex::Outcome::unfinished || depth > deepest_split) return std::nullopt;
        if (const std::optional<std::size_t> broken = broken_disjunction()) return split_disjunction(*broken, depth);
        const std::optional<std::vector<Case>> cases = cases_against_solution();
        return cases ? split(*cases, 0, depth) : std::nullopt;
    }
    // NOLINTEND(misc-no-recursion)

    /// Of the disjunctions that the solution does not meet, the one with the fewest cases.
    std::optional<std::size_t> broken_disjunction() {
        std::optional<std::size_t> best;
        std::size_t fewest = SIZE_MAX;
        for (std::size_t i = 0; i < disjunctions_.size(); ++i) {
            if (disjunctions_[i].is_split || is_met(disjunctions_[i].condition)) continue;
            const std::size_t cases = open_cases(disjunctions_[i].condition);
            if (cases < fewest) std::tie(best, fewest) = std::pair(i, cases);
        }
        return best;
    }

    /// Rounds one of the unknowns that have a fraction down and up.
    std::optional<std::vector<Case>> roundings(Unknown first, Unknown end) {
        const Unknown offset = effort_.below(end - first);
        for (Unknown i = 0; i < end - first; ++i) {
            const Unknown unknown = first + (i + offset) % (end - first);
            const Interval value = simplex_.value(unknown);
            if (value.low != value.high)
                return {{{always, unknown, {.high = value.low}}, {always, unknown, {.low = value.high}}}};
        }
        return std::nullopt;
    }

    std::vector<Case> cases_of(const Requirement& requirement) {
        std::vector<Case> cases;
        const auto add = [&](const std::vector<std::uint32_t>& members, Unknown offset, Interval allowed) {
            Simplex::Terms terms;
            for (const std::uint32_t member : members) terms.emplace_back(offset + member, 1);
            if (!terms.empty()) cases.push_back({always, unknown_for(terms), allowed});
        };
        add(requirement.one_fires, 0, {.low = 1});
        add(requirement.one_is_marked, tokens(0), {.low = 1});
        add(requirement.none_fires, 0, {.high = 0});
        return cases;
    }

    /// Cases that cover every firing sequence, but not the present solution.
    std::optional<std::vector<Case>> cases_against_solution() {
        FiringCounts counts(net_.moves.size());
        for (MoveId m = 0; m < counts.size(); ++m) counts[m] = simplex_.value(m).high;
        Marking marking(net_.initial.size());
        for (PlaceId p = 0; p < marking.size(); ++p) marking[p] = simplex_.value(tokens(p)).high;
        effort_.spend(50 + counts.size() + marking.size() + net_.arcs);
        const std::optional<Requirement> broken = broken_requirement(net_, counts, marking, effort_);
        if (candidates.size() == most_candidates) candidates.erase(candidates.begin() + 1);
        candidates.push_back(std::move(counts));
        if (broken) return cases_of(*broken);
        if (auto cases = roundings(tokens(0), tokens(static_cast<PlaceId>(marking.size())))) return cases;
        return roundings(0, tokens(0));
    }

    const PlainNet& net_;
    const FormulaTable& table_;
    Effort& effort_;
    Simplex simplex_;
    std::uint64_t deadline_;
    std::map<Simplex::Terms, Unknown> defined_;
    std::vector<Unknown> of_sums_;
    std::vector<Disjunction> disjunctions_;
};

}  // namespace

StateEquation::StateEquation(const PlainNet& net, const FormulaTable& table, Effort& effort)
    : net_(net), table_(table), effort_(effort), equation_(net.moves.size(), effort) {
    std::vector<Simplex::Terms> rows(net.initial.size());
    for (MoveId m = 0; m < net.moves.size(); ++m) {
        equation_.restrict(m, {.low = 0}, 0);
        for (const auto& [place, change] : net.moves[m].changes) rows[place].emplace_back(m, change);
    }
    for (PlaceId p = 0; p < rows.size(); ++p) {
        // A place cannot fall below the least that a move leaves there, which is more than 0 under a read arc.
        Tokens least = net.initial[p];
        for (const MoveId m : net.lowerers[p])
            least = std::min(least, net.moves[m].test_on(p).low + net.moves[m].change_in(p));
        equation_.restrict(equation_.define(rows[p], net.initial[p]), {least, std::min(net.bounds[p], no_most)}, 0);
    }
}

Refutation StateEquation::refute(Literal condition, std::uint64_t steps) const {
    effort_.spend(4 * (net_.moves.size() + net_.initial.size()));
    CaseSearch search(net_, table_, effort_, equation_, effort_.after(steps));
    try {
        if (search.refutes(condition)) return {.is_proved = true};
    } catch (const Simplex::Overflow&) {
        // The numbers have outgrown 64 bits, so nothing is proved.
        return {};
    }
    return {.candidates = std::move(search.candidates)};
}

}  // namespace pnsim::statespace::properties
