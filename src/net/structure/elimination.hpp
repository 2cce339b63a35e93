// Finds the flows and semiflows of a sparse matrix: the weights for its rows that make every column sum to zero.
#pragma once

#include <algorithm>
#include <array>
#include <boost/integer/common_factor_rt.hpp>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <queue>
#include <span>
#include <stop_token>
#include <type_traits>
#include <utility>
#include <vector>

#include "net/semantics/core_net.hpp"
#include "net/structure/set_trie.hpp"

namespace pnsim::net {

/// One entry of a sparse vector.
template <class Number>
struct Entry {
    std::uint32_t index = 0;
    Number weight = 0;

    bool operator==(const Entry&) const = default;
};

/// A sparse vector, sorted by index and without zeros.
template <class Number>
using Sparse = std::vector<Entry<Number>>;

/// Which solutions an elimination looks for.
enum class Semiflows : std::uint8_t {
    some_positive,     ///< no negative weights; quick, but some may be sums of others
    minimal_positive,  ///< no negative weights, and none whose rows include another's
    basis,             ///< any signs; every weighting is one combination of these
};

/// The Farkas algorithm for semiflows, or Gaussian elimination for a basis of the flows. The column that adds the least
/// work goes first, which merges short rows before long ones and keeps a line of n stations at n log n. Number is
/// Tokens, or an integer type of any size.
template <class Number>
class Elimination {
public:
    using Vector = Sparse<Number>;

    /// `budget` limits the entries that are written or read. If it runs out, or a weight overflows, some solutions are
    /// missing, but those that are found are true.
    Elimination(Semiflows wanted, std::size_t rows, std::size_t columns, std::int64_t budget, std::stop_token stop = {})
        : wanted_(wanted),
          rows_of_(columns),
          supports_(wanted == Semiflows::minimal_positive ? rows : 0),
          sides_(columns),
          budget_(budget),
          stop_(std::move(stop)) {}

    void add_row(std::uint32_t index, Vector entries) { add({{{index, 1}}, std::move(entries)}); }

    std::vector<Vector> run() {
        for (std::uint32_t column = 0; column < sides_.size(); ++column) queue_.emplace(cost(column), column);
        while (!queue_.empty()) {
            const auto [queued_cost, column] = queue_.top();
            queue_.pop();
            if (cost(column) > queued_cost) {
                queue_.emplace(cost(column), column);
            } else {
                merge_tied_rows(column);
                eliminate(column);
            }
        }
        std::vector<Vector> found;
        for (Row& row : rows_) {
            if (!row.weights.empty()) found.push_back(std::move(row.weights));
        }
        return found;
    }

    [[nodiscard]] bool is_complete() const { return complete_ && !overflowed_; }
    [[nodiscard]] bool has_overflowed() const { return overflowed_; }

private:
    /// A linear combination of the matrix's rows.
    struct Row {
        Vector weights;  ///< empty once it is eliminated
        Vector sums;     ///< of the columns that are left

        [[nodiscard]] std::int64_t size() const { return std::ssize(weights) + std::ssize(sums); }
    };
    /// The number and total size of the rows whose entry in one column has one sign.
    struct Side {
        std::int64_t rows = 0;
        std::int64_t size = 0;
    };
    using Involved = std::vector<std::pair<Number, std::size_t>>;
    using Candidate = std::pair<std::int64_t, std::uint32_t>;

    /// x * a + y * b, or nothing on overflow.
    static std::optional<Vector> combine(const Number& x, const Vector& a, const Number& y, const Vector& b) {
        using Wide = std::conditional_t<std::is_integral_v<Number>, __int128_t, Number>;
        Vector sum;
        sum.reserve(a.size() + b.size());
        auto i = a.begin();
        auto j = b.begin();
        while (i != a.end() || j != b.end()) {
            const std::uint32_t index = std::min(i == a.end() ? none : i->index, j == b.end() ? none : j->index);
            Wide weight = 0;
            if (i != a.end() && i->index == index) weight += Wide{x} * (i++)->weight;
            if (j != b.end() && j->index == index) weight += Wide{y} * (j++)->weight;
            if (std::is_integral_v<Number> && (weight > unlimited || weight < -unlimited)) return std::nullopt;
            if (weight != 0) sum.push_back({index, static_cast<Number>(std::move(weight))});
        }
        return sum;
    }

    std::optional<Row> combine(const Number& x, const Row& a, const Number& y, const Row& b) {
        auto weights = combine(x, a.weights, y, b.weights);
        auto sums = combine(x, a.sums, y, b.sums);
        if (weights && sums) return Row{std::move(*weights), std::move(*sums)};
        overflowed_ = true;
        return std::nullopt;
    }

    static const Number& entry_in(const Row& row, std::uint32_t column) {
        return std::ranges::lower_bound(row.sums, column, {}, &Entry<Number>::index)->weight;
    }

    [[nodiscard]] std::int64_t cost(std::uint32_t column) const {
        const auto& [gains, losses] = sides_[column];
        if (wanted_ == Semiflows::basis) return gains.size + losses.size;
        return gains.rows * losses.size + losses.rows * gains.size;
    }

    void count(const Row& row, int sign) {
        for (const Entry<Number>& sum : row.sums) {
            Side& side = sum.weight > 0 ? sides_[sum.index].first : sides_[sum.index].second;
            side.rows += sign;
            side.size += sign * row.size();
        }
    }

    void add(Row row) {
        for (const Entry<Number>& sum : row.sums) rows_of_[sum.index].push_back(rows_.size());
        count(row, +1);
        rows_.push_back(std::move(row));
        if (wanted_ == Semiflows::minimal_positive) supports_.add(support_of(std::array{rows_.size() - 1}));
    }

    void remove(std::size_t index) {
        if (wanted_ == Semiflows::minimal_positive) supports_.remove(support_of({&index, 1}));
        count(std::exchange(rows_[index], {}), -1);
    }

    /// Returns the support of the rows: the indices at which they have weights. It is valid until the next call.
    SetTrie::Set support_of(std::span<const std::size_t> rows) {
        support_.clear();
        for (const std::size_t row : rows) {
            for (const Entry<Number>& entry : rows_[row].weights) support_.push_back(entry.index);
        }
        return support_;
    }

    /// Takes the work from the budget. Returns false, and marks the result incomplete, if too little is left.
    bool try_spend(std::int64_t work) {
        const bool can = work <= budget_ && !stop_.stop_requested();
        if (can) budget_ -= work;
        complete_ = complete_ && can;
        return can;
    }

    /// Finds each row that shares some column with the row `hub` alone. To cancel that column, its weight must be a
    /// fixed multiple of the hub's. Returns those rows for which the multiple is whole, with that multiple.
    [[nodiscard]] std::map<std::size_t, Number> rows_tied_to(std::size_t hub) const {
        std::map<std::size_t, Number> tied;
        for (const auto& [column, weight] : rows_[hub].sums) {
            if (sides_[column].first.rows + sides_[column].second.rows != 2) continue;
            const std::size_t other = *std::ranges::find_if(
                rows_of_[column], [&](std::size_t row) { return row != hub && !rows_[row].sums.empty(); });
            const Number& theirs = entry_in(rows_[other], column);
            const bool can_cancel = wanted_ == Semiflows::basis || (weight > 0) != (theirs > 0);
            if (can_cancel && weight % theirs == 0) tied.emplace(other, -weight / theirs);
        }
        return tied;
    }

    /// The long row of a pool that n stations share would be copied once for each station. To avoid that, all the rows
    /// that are tied to it are added to it at once, in a balanced tree of sums.
    void merge_tied_rows(std::uint32_t column) {
        constexpr std::size_t long_row = 16;
        if (sides_[column].first.rows + sides_[column].second.rows != 2) return;
        const std::size_t hub =
            std::ranges::max(rows_of_[column], {}, [&](std::size_t row) { return rows_[row].sums.size(); });
        if (rows_[hub].sums.size() < long_row || !try_spend(rows_[hub].size())) return;
        std::map<std::size_t, Number> multiples = rows_tied_to(hub);
        if (multiples.empty()) return;
        multiples.emplace(hub, 1);
        std::vector<std::size_t> summed;
        std::vector<Row> parts;
        for (const auto& [row, multiple] : multiples) {
            summed.push_back(row);
            parts.push_back(combine(multiple, rows_[row], 0, Row{}).value_or(Row{}));
        }
        for (std::size_t first = 0; first + 1 < parts.size(); first += 2) {
            const Row a = std::move(parts[first]);
            const Row b = std::move(parts[first + 1]);
            const bool is_lost = a.weights.empty() || b.weights.empty() || !try_spend(a.size() + b.size());
            parts.push_back(is_lost ? Row{} : combine(1, a, 1, b).value_or(Row{}));
        }
        const bool is_kept = !parts.back().weights.empty() &&
                             (wanted_ != Semiflows::minimal_positive || (complete_ && is_minimal(summed)));
        for (const std::size_t row : summed) remove(row);
        if (is_kept) add(reduced(std::move(parts.back())));
    }

    void eliminate(std::uint32_t column) {
        Involved gains;
        Involved losses;
        for (const std::size_t index : std::exchange(rows_of_[column], {})) {
            if (rows_[index].sums.empty()) continue;
            const Number& weight = entry_in(rows_[index], column);
            (weight > 0 || wanted_ == Semiflows::basis ? gains : losses).emplace_back(weight, index);
        }
        if (wanted_ == Semiflows::basis && !gains.empty()) {
            const auto pivot =
                std::ranges::min_element(gains, {}, [&](const auto& row) { return rows_[row.second].size(); });
            losses.push_back(*pivot);
            gains.erase(pivot);
        }
        std::vector<Row> made;
        // Most sums are not minimal and are never made, so the search for minimal semiflows is charged sum by sum.
        if (wanted_ == Semiflows::minimal_positive || try_spend(cost(column))) made = cancel(gains, losses);
        for (const Involved* side : {&gains, &losses}) {
            for (const auto& row : *side) remove(row.second);
        }
        for (Row& row : made) add(std::move(row));
    }

    /// Combines each row of `gains` with each row of `losses`, so that the column's entry becomes zero.
    std::vector<Row> cancel(const Involved& gains, const Involved& losses) {
        std::vector<Row> made;
        for (const auto& [gain, a] : gains) {
            for (const auto& [loss, b] : losses) {
                if (wanted_ == Semiflows::minimal_positive) {
                    if (!complete_ || !try_spend(1 + supports_.take_work())) return made;
                    if (!is_minimal(std::array{a, b})) continue;
                }
                // Rows that are kept take memory, which is dearer than the time to look at them.
                constexpr std::int64_t price_of_keeping = 60;
                const std::int64_t size = rows_[a].size() + rows_[b].size();
                if (wanted_ != Semiflows::some_positive && !try_spend(price_of_keeping * size)) return made;
                const Number common = boost::integer::gcd(gain, loss);
                if (auto row = combine(-loss / common, rows_[a], gain / common, rows_[b]))
                    made.push_back(reduced(std::move(*row)));
            }
        }
        return made;
    }

    /// Returns the row in lowest terms, with its first weight positive.
    static Row reduced(Row row) {
        Number common = 0;
        for (auto entry = row.weights.begin(); entry != row.weights.end() && common != 1; ++entry) {
            common = boost::integer::gcd(common, entry->weight);
        }
        if (row.weights.front().weight < 0) common = -common;
        if (common == 1) return row;
        for (Vector* part : {&row.weights, &row.sums}) {
            for (Entry<Number>& entry : *part) entry.weight /= common;
        }
        return row;
    }

    /// The sum of some rows has minimal support unless the support of another row lies within it. The test is right
    /// only while no row is missing.
    bool is_minimal(std::span<const std::size_t> summed) {
        return !supports_.has_more_inside(support_of(summed), summed.size());
    }

    Semiflows wanted_;
    std::vector<Row> rows_;
    std::vector<std::vector<std::size_t>> rows_of_;
    SetTrie supports_;  ///< of the rows, where only minimal ones are wanted
    std::vector<std::uint32_t> support_;
    std::vector<std::pair<Side, Side>> sides_;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue_;
    std::int64_t budget_;
    std::stop_token stop_;
    bool complete_ = true;
    bool overflowed_ = false;
};

}  // namespace pnsim::net
