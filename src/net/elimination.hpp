// Finds the weightings of a sparse matrix's rows that make every column sum to zero.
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

#include "net/compiled_net.hpp"

namespace pnsim::net {

template <class Number>
struct Entry {
    std::uint32_t index = 0;
    Number weight = 0;

    bool operator==(const Entry&) const = default;
};

/// In rising order of index, without zeros.
template <class Number>
using Sparse = std::vector<Entry<Number>>;

enum class Weightings : std::uint8_t {
    some_positive,     ///< no negative weights; quick, but some may be sums of others
    minimal_positive,  ///< no negative weights, and none whose rows include another's
    basis,             ///< any signs; every weighting is one combination of these
};

/// Farkas's elimination, or Gauss's for a basis. The column that adds the least work goes first, which merges short
/// rows before long ones and keeps a line of n stations at n log n. Number is Tokens, or an integer of any size.
template <class Number>
class Elimination {
public:
    using Vector = Sparse<Number>;

    /// `allowance` is in entries written or read. Without it, or on overflow, weightings go missing, but those found
    /// stay true.
    Elimination(Weightings wanted, std::size_t rows, std::size_t columns, std::int64_t allowance,
                std::stop_token stop = {})
        : wanted_(wanted),
          rows_of_(columns),
          beginning_with_(wanted == Weightings::minimal_positive ? rows : 0),
          marks_(beginning_with_.size()),
          sides_(columns),
          allowance_(allowance),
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
                absorb_followers(column);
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
    struct Row {
        Vector weights;  ///< empty once it is eliminated
        Vector sums;     ///< of the columns that are left

        [[nodiscard]] std::int64_t size() const { return std::ssize(weights) + std::ssize(sums); }
    };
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
        if (wanted_ == Weightings::basis) return gains.size + losses.size;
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
        if (!beginning_with_.empty()) beginning_with_[row.weights.front().index].push_back(rows_.size());
        count(row, +1);
        rows_.push_back(std::move(row));
    }

    bool afford(std::int64_t work) {
        const bool can = work <= allowance_ && !stop_.stop_requested();
        if (can) allowance_ -= work;
        complete_ = complete_ && can;
        return can;
    }

    /// The rows that are alone with the hub in some column, and so must have that whole multiple of its weight.
    std::map<std::size_t, Number> followers_of(std::size_t hub) const {
        std::map<std::size_t, Number> followers;
        for (const auto& [column, weight] : rows_[hub].sums) {
            if (sides_[column].first.rows + sides_[column].second.rows != 2) continue;
            const std::size_t other = *std::ranges::find_if(
                rows_of_[column], [&](std::size_t row) { return row != hub && !rows_[row].sums.empty(); });
            const Number& theirs = entry_in(rows_[other], column);
            const bool can_cancel = wanted_ == Weightings::basis || (weight > 0) != (theirs > 0);
            if (can_cancel && weight % theirs == 0) followers.emplace(other, -weight / theirs);
        }
        return followers;
    }

    /// A pool that n stations share would be copied for each of them. So a long row takes in all its followers at once,
    /// and they are added in pairs.
    void absorb_followers(std::uint32_t column) {
        constexpr std::size_t long_row = 16;
        if (sides_[column].first.rows + sides_[column].second.rows != 2) return;
        const std::size_t hub =
            std::ranges::max(rows_of_[column], {}, [&](std::size_t row) { return rows_[row].sums.size(); });
        if (rows_[hub].sums.size() < long_row || !afford(rows_[hub].size())) return;
        std::map<std::size_t, Number> multiples = followers_of(hub);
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
            const bool is_lost = a.weights.empty() || b.weights.empty() || !afford(a.size() + b.size());
            parts.push_back(is_lost ? Row{} : combine(1, a, 1, b).value_or(Row{}));
        }
        const bool is_kept =
            !parts.back().weights.empty() && (wanted_ != Weightings::minimal_positive || is_minimal(summed));
        for (const std::size_t row : summed) count(std::exchange(rows_[row], {}), -1);
        if (is_kept) add(reduced(std::move(parts.back())));
    }

    void eliminate(std::uint32_t column) {
        Involved gains;
        Involved losses;
        for (const std::size_t index : std::exchange(rows_of_[column], {})) {
            if (rows_[index].sums.empty()) continue;
            const Number& weight = entry_in(rows_[index], column);
            (weight > 0 || wanted_ == Weightings::basis ? gains : losses).emplace_back(weight, index);
        }
        if (wanted_ == Weightings::basis && !gains.empty()) {
            const auto pivot =
                std::ranges::min_element(gains, {}, [&](const auto& row) { return rows_[row.second].size(); });
            losses.push_back(*pivot);
            gains.erase(pivot);
        }
        std::vector<Row> made;
        if (afford(cost(column))) made = cancel(gains, losses);
        for (const Involved* side : {&gains, &losses}) {
            for (const auto& row : *side) count(std::exchange(rows_[row.second], {}), -1);
        }
        for (Row& row : made) add(std::move(row));
    }

    std::vector<Row> cancel(const Involved& gains, const Involved& losses) {
        std::vector<Row> made;
        for (const auto& [gain, a] : gains) {
            for (const auto& [loss, b] : losses) {
                if (wanted_ == Weightings::minimal_positive && !is_minimal(std::array{std::min(a, b), std::max(a, b)}))
                    continue;
                // Rows that are kept take memory, which is dearer than the time to look at them.
                constexpr std::int64_t price_of_keeping = 40;
                const std::int64_t size = rows_[a].size() + rows_[b].size();
                if (wanted_ != Weightings::some_positive && !afford(price_of_keeping * size)) return made;
                const Number common = boost::integer::gcd(gain, loss);
                if (auto row = combine(-loss / common, rows_[a], gain / common, rows_[b]))
                    made.push_back(reduced(std::move(*row)));
            }
        }
        return made;
    }

    /// In lowest terms, and with the first weight above zero.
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

    /// The sum of some rows is minimal unless another has weights only where they have. They come in rising order.
    bool is_minimal(std::span<const std::size_t> summed) {
        if (!afford(1)) return false;
        ++mark_;
        for (const std::size_t row : summed) {
            for (const Entry<Number>& entry : rows_[row].weights) marks_[entry.index] = mark_;
        }
        const auto is_inside = [&](std::size_t other) {
            const auto is_marked = [&](const Entry<Number>& entry) {
                --allowance_;
                return marks_[entry.index] == mark_;
            };
            return std::ranges::all_of(rows_[other].weights, is_marked) && !std::ranges::binary_search(summed, other);
        };
        for (const std::size_t row : summed) {
            for (const Entry<Number>& entry : rows_[row].weights) {
                std::vector<std::size_t>& others = beginning_with_[entry.index];
                std::erase_if(others, [&](std::size_t other) { return rows_[other].weights.empty(); });
                if (std::ranges::any_of(others, is_inside)) return false;
            }
        }
        return true;
    }

    Weightings wanted_;
    std::vector<Row> rows_;
    std::vector<std::vector<std::size_t>> rows_of_;
    std::vector<std::vector<std::size_t>> beginning_with_;
    std::vector<std::uint64_t> marks_;
    std::uint64_t mark_ = 0;
    std::vector<std::pair<Side, Side>> sides_;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue_;
    std::int64_t allowance_;
    std::stop_token stop_;
    bool complete_ = true;
    bool overflowed_ = false;
};

}  // namespace pnsim::net
