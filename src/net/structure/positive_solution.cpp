// The simplex method without an objective, on sparse rows of whole numbers. A solution can be scaled, so each unknown
// is written as 1 + z with z ≥ 0. Each row has a slack variable, which must be 0 or at least 0. A row whose basic
// variable breaks that is pivoted on an unknown that can mend it, and if it has none, there is no solution.
#include "net/structure/positive_solution.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <set>
#include <stdexcept>

namespace pnsim::net {
namespace {

using Whole = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

class Tableau {
public:
    Tableau(const std::vector<Sparse<Tokens>>& rows, std::size_t unknowns, RowSum wanted, WorkLimit& limit)
        : unknowns_(unknowns),
          slacks_are_zero_(wanted == RowSum::zero),
          rows_of_(unknowns + rows.size()),
          limit_(limit) {
        for (const Sparse<Tokens>& given : rows) {
            const auto index = static_cast<std::uint32_t>(rows_.size());
            Row& row = rows_.emplace_back(Row{.basic = static_cast<std::uint32_t>(unknowns + index)});
            for (const auto& [unknown, weight] : given) {
                row.terms.push_back({unknown, wanted == RowSum::at_most_zero ? -Whole(weight) : Whole(weight)});
                row.constant += row.terms.back().weight;
                rows_of_[unknown].push_back(index);
            }
            file(index);
        }
    }

    /// Short rows and columns go first, which keeps the tableau sparse but may cycle. So after a while it turns to
    /// Bland's rule, the least index first, which cannot.
    std::optional<bool> solve() {
        for (std::size_t pivots = 0; !broken_.empty(); ++pivots) {
            if (limit_.is_reached()) return std::nullopt;
            const bool by_bland = pivots > 4 * rows_of_.size();
            std::uint32_t index = broken_.begin()->second;
            if (by_bland) {
                limit_.spend(broken_.size());
                index =
                    std::ranges::min(broken_, {}, [&](const auto& entry) { return rows_[entry.second].basic; }).second;
            }
            const std::optional<std::uint32_t> entering = mending_variable(rows_[index], by_bland);
            if (!entering) return false;
            if (!pivot(index, *entering)) return std::nullopt;
        }
        return true;
    }

    [[nodiscard]] std::vector<Whole> solution() const {
        Whole scale = 1;
        for (const Row& row : rows_) {
            if (row.basic < unknowns_) scale = lcm(scale, row.divisor / gcd(row.divisor, row.constant));
        }
        std::vector<Whole> values(unknowns_, scale);
        for (const Row& row : rows_) {
            if (row.basic < unknowns_) values[row.basic] += row.constant * scale / row.divisor;
        }
        Whole common = 0;
        for (const Whole& value : values) common = gcd(common, value);
        for (Whole& value : values) value /= common;
        return values;
    }

private:
    /// divisor · basic = constant + terms. The variables of the terms are 0, and the divisor is above 0.
    struct Row {
        std::uint32_t basic = 0;
        Whole divisor = 1;
        Whole constant = 0;
        Sparse<Whole> terms;
    };

    [[nodiscard]] bool must_be_zero(std::uint32_t variable) const { return slacks_are_zero_ && variable >= unknowns_; }

    void file(std::uint32_t index) {
        const Row& row = rows_[index];
        if (row.constant < 0 || (row.constant > 0 && must_be_zero(row.basic))) broken_.emplace(row.terms.size(), index);
    }
    void unfile(std::uint32_t index) { broken_.erase({rows_[index].terms.size(), index}); }

    [[nodiscard]] std::optional<std::uint32_t> mending_variable(const Row& row, bool by_bland) const {
        std::optional<std::uint32_t> best;
        for (const auto& [variable, weight] : row.terms) {
            if (weight.sign() == row.constant.sign()) continue;
            if (!best || (!by_bland && rows_of_[variable].size() < rows_of_[*best].size())) best = variable;
        }
        return best;
    }

    static Sparse<Whole>::iterator position_of(Row& row, std::uint32_t variable) {
        return std::ranges::lower_bound(row.terms, variable, {}, &Entry<Whole>::index);
    }

    /// Removes the variable from the row, and returns its coefficient.
    static Whole take_term(Row& row, std::uint32_t variable) {
        const auto term = position_of(row, variable);
        if (term == row.terms.end() || term->index != variable) return 0;
        Whole weight = std::move(term->weight);
        row.terms.erase(term);
        return weight;
    }

    /// Solves the row for `entering`, and puts that into the other rows. Returns false if the limit stopped it.
    bool pivot(std::uint32_t index, std::uint32_t entering) {
        Row& row = rows_[index];
        unfile(index);
        const Whole weight = take_term(row, entering);
        // A slack that must be 0 stays 0 from now on, so it needs no column.
        if (!must_be_zero(row.basic)) {
            row.terms.insert(position_of(row, row.basic), {row.basic, -row.divisor});
            rows_of_[row.basic].push_back(index);
        }
        row.basic = entering;
        row.divisor = abs(weight);
        if (weight > 0) {
            row.constant = -row.constant;
            for (Entry<Whole>& term : row.terms) term.weight = -term.weight;
        }
        limit_.spend(steps_per_term * (1 + row.terms.size()));
        // NOLINTNEXTLINE(readability-use-anyofallof): the loop changes the rows.
        for (const std::uint32_t other : std::exchange(rows_of_[entering], {})) {
            if (limit_.is_reached()) return false;
            if (other == index) continue;
            unfile(other);
            if (const Whole factor = take_term(rows_[other], entering); factor != 0) substitute(row, factor, other);
            file(other);
        }
        return true;
    }

    /// Adds `factor` times the solved row's basic variable to another row.
    void substitute(const Row& solved, const Whole& factor, std::uint32_t index) {
        Row& row = rows_[index];
        Sparse<Whole> sum;
        sum.reserve(row.terms.size() + solved.terms.size());
        auto own = row.terms.begin();
        const auto keep_own_below = [&](std::uint32_t end) {
            for (; own != row.terms.end() && own->index < end; ++own)
                sum.push_back({own->index, own->weight * solved.divisor});
        };
        for (const auto& [variable, weight] : solved.terms) {
            keep_own_below(variable);
            Whole added = weight * factor;
            if (own != row.terms.end() && own->index == variable) {
                added += (own++)->weight * solved.divisor;
            } else {
                rows_of_[variable].push_back(index);
            }
            if (added != 0) sum.push_back({variable, std::move(added)});
        }
        keep_own_below(none);
        row.constant = row.constant * solved.divisor + solved.constant * factor;
        row.divisor *= solved.divisor;
        const std::uint64_t words = std::max(row.divisor.backend().size(), row.constant.backend().size());
        limit_.spend(steps_per_term * (4 + row.terms.size() + solved.terms.size()) * words * (1 + words / 4));
        row.terms = std::move(sum);
        reduce(row);
    }

    static void reduce(Row& row) {
        Whole common = row.divisor == 1 ? row.divisor : gcd(row.divisor, row.constant);
        for (auto term = row.terms.begin(); term != row.terms.end() && common != 1; ++term)
            common = gcd(common, term->weight);
        if (common == 1) return;
        row.divisor /= common;
        row.constant /= common;
        for (Entry<Whole>& term : row.terms) term.weight /= common;
    }

    /// A term costs about as much time as this many steps of a search of the graph, and this also bounds the memory.
    static constexpr std::uint64_t steps_per_term = 32;

    std::size_t unknowns_;
    bool slacks_are_zero_;
    std::vector<Row> rows_;
    std::vector<std::vector<std::uint32_t>> rows_of_;  ///< for each variable, the rows that have it or once had it
    std::set<std::pair<std::size_t, std::uint32_t>> broken_;  ///< the length and index of each row to be mended
    WorkLimit& limit_;
};

bool solves(const std::vector<Whole>& values, const std::vector<Sparse<Tokens>>& rows, RowSum wanted) {
    const auto is_met = [&](const Sparse<Tokens>& row) {
        Whole sum = 0;
        for (const auto& [unknown, weight] : row) sum += values[unknown] * weight;
        return sum == 0 || wanted == (sum > 0 ? RowSum::at_least_zero : RowSum::at_most_zero);
    };
    return std::ranges::all_of(values, [](const Whole& value) { return value > 0; }) &&
           std::ranges::all_of(rows, is_met);
}

}  // namespace

PositiveSolution positive_solution(const std::vector<Sparse<Tokens>>& rows, std::size_t unknowns, RowSum wanted,
                                   WorkLimit limit) {
    Tableau tableau(rows, unknowns, wanted, limit);
    PositiveSolution found{.exists = tableau.solve()};
    if (found.exists != true) return found;
    const std::vector<Whole> values = tableau.solution();
    if (!solves(values, rows, wanted)) throw std::logic_error("the simplex method gave a vector that is no solution");
    for (const Whole& value : values) found.values.push_back(value.str());
    return found;
}

}  // namespace pnsim::net
