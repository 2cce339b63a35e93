// Finds the summary rows of a table from two kinds of evidence: the row's label, and whether its number is the sum or
// the mean of those above it. Neither is enough alone, since a clerk may be called Max, and 3 follows 1 and 2 by
// chance.
#include "formats/summary_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <string>

#include "formats/numerals.hpp"
#include "support/unicode.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

constexpr auto words_for_totals = std::to_array<std::string_view>(
    {"total",  "totals", "grand total", "subtotal", "sub-total", "sum",   "σ",      "∑",      "summe", "gesamt",
     "totale", "totaal", "somme",       "suma",     "soma",      "razem", "celkem", "toplam", "итого", "итог",
     "всего",  "сумма",  "разом",       "всього",   "сума",      "合計",  "合计",   "总计"});
constexpr auto words_for_statistics =
    std::to_array<std::string_view>({"average",  "avg",        "mean",    "median",  "min",
                                     "minimum",  "max",        "maximum", "count",   "n",
                                     "sd",       "std",        "stdev",   "std dev", "standard deviation",
                                     "variance", "mittelwert", "moyenne", "media",   "среднее",
                                     "середнє",  "平均"});

/// Spreadsheets show rounded numbers, so a total is seldom exactly the sum of what is shown.
constexpr double rounding_tolerance = 0.005;

std::string label_words(std::string_view cell) {
    std::string words = case_folded(cell);
    words.erase(words.find_last_not_of(":.= ") + 1);
    return words;
}

bool has_digit(std::string_view cell) { return std::ranges::any_of(cell, is_digit); }

bool has_letter(std::string_view cell) {
    return std::ranges::any_of(cell, [](unsigned char c) { return c >= 'A'; });
}

enum class Label : std::uint8_t { none, mentions_total, statistic, total };

Label label_in(std::string_view cell) {
    if (cell.empty() || is_digit(cell.front())) return Label::none;
    const std::string words = label_words(cell);
    if (std::ranges::count(words_for_totals, words) > 0) return Label::total;
    if (std::ranges::count(words_for_statistics, words) > 0) return Label::statistic;
    const std::size_t blank = words.find(' ');
    const bool mentions = blank != std::string::npos && (is_word_for_total(words.substr(0, blank)) ||
                                                         is_word_for_total(words.substr(words.rfind(' ') + 1)));
    return mentions ? Label::mentions_total : Label::none;
}

struct RunningSum {
    double sum = 0;
    std::size_t count = 0;

    void add(double value) {
        sum += value;
        ++count;
    }
    [[nodiscard]] bool sum_is(double value, double tolerance = rounding_tolerance) const {
        return count > 0 && std::abs(value - sum) <= tolerance * std::abs(sum);
    }
    [[nodiscard]] bool mean_is(double value) const { return sum_is(value * static_cast<double>(count)); }
};

class SummaryFinder {
public:
    SummaryFinder(std::span<const Row> rows, std::size_t column, std::span<const double> values)
        : rows_(rows), column_(column), values_(values), labels_(rows.size()) {
        for (std::size_t r = 0; r < rows.size(); ++r) {
            for (std::size_t c = 0; c < rows[r].cells.size(); ++c) {
                if (const Label label = label_in(rows[r][c]); label > labels_[r].kind) labels_[r] = {label, c};
            }
        }
        find_footer();
        for (std::size_t c = 0; c < column; ++c) is_key_.push_back(is_key(c));
    }

    std::vector<bool> find() {
        std::vector<bool> summaries(rows_.size());
        for (std::size_t r = 0; r < rows_.size(); ++r) {
            summaries[r] = is_summary(r, r > footer_ && summaries[r - 1]);
            if (summaries[r]) {
                section_ = {};
            } else {
                if (labels_[r].kind != Label::none) categories_.insert(rows_[r][labels_[r].column]);
                section_.add(values_[r]);
                all_.add(values_[r]);
            }
        }
        return summaries;
    }

private:
    struct LabelCell {
        Label kind = Label::none;
        std::size_t column = 0;
    };

    /// The footer is the rows at the end that have a label, or lack the number or date with which the first row begins.
    void find_footer() {
        const auto first = static_cast<std::size_t>(std::ranges::find_if_not(rows_.front().cells, &std::string::empty) -
                                                    rows_.front().cells.begin());
        const auto has_key = [&](const Row& row) { return has_digit(row[first]); };
        const auto keyed = static_cast<std::size_t>(std::ranges::find_if_not(rows_, has_key) - rows_.begin());
        const bool keys_end = first < column_ && keyed > 0 && std::ranges::none_of(rows_.subspan(keyed), has_key);
        footer_ = rows_.size();
        while (footer_ > 1 && (labels_[footer_ - 1].kind != Label::none || (keys_end && footer_ > keyed))) {
            if (labels_[--footer_].kind == Label::none) labels_[footer_].column = first;
        }
    }

    /// Whether the observations have a number or a date in that column, or it is a margin. A word is out of place
    /// there.
    [[nodiscard]] bool is_key(std::size_t column) const {
        std::size_t observations = 0;
        std::size_t with_digits = 0;
        for (std::size_t r = 0; r < footer_; ++r) {
            if (labels_[r].kind != Label::none) continue;
            ++observations;
            if (rows_[r][column].empty()) continue;
            if (!has_digit(rows_[r][column])) return false;
            ++with_digits;
        }
        return observations > 0 && (with_digits > 0 || column == 0);
    }

    [[nodiscard]] bool is_summary(std::size_t r, bool follows_a_summary) const {
        const auto [kind, label_column] = labels_[r];
        const bool stands_for_a_key = label_column < column_ && is_key_[label_column];
        if (kind >= Label::statistic && stands_for_a_key) return true;
        const bool is_sum = all_.sum_is(values_[r]) || section_.sum_is(values_[r]);
        if (kind == Label::total || kind == Label::mentions_total) {
            if (is_sum) return true;
            if (kind == Label::total && label_column != column_)
                throw_error(r, "is labelled " + quote(rows_[r][label_column]) + ", but is not the sum");
        }
        if (r >= footer_) return follows_a_summary || is_summary_in_footer(r, is_sum);
        return r + 1 == rows_.size() && is_bare_total(r);
    }

    [[nodiscard]] bool is_summary_in_footer(std::size_t r, bool is_sum) const {
        const std::string_view label = rows_[r][labels_[r].column];
        if (categories_.contains(label)) return false;
        const bool is_mean = all_.mean_is(values_[r]);
        if (all_.count > 1 && (is_sum || (is_mean && !label.empty()))) return true;
        if (label.empty() && !(is_mean && all_.count > 1)) return false;
        if (labels_[r].kind == Label::none && !label.empty() && all_.count == 1) return false;
        throw_error(r, label.empty() ? "is the mean of those above it" : "is labelled " + quote(label));
    }

    /// Whether the last row, which has no known label, is the sum of all the others.
    [[nodiscard]] bool is_bare_total(std::size_t r) const {
        if (all_.count < 2 || all_.sum == 0 || !all_.sum_is(values_[r], 1e-9)) return false;
        const Row& last = rows_[r];
        const Row& before = rows_[r - 1];
        if (last.after_a_gap && !before.after_a_gap) return true;
        for (std::size_t c = 0; c < column_; ++c) {
            if (has_digit(last[c]) && has_letter(last[c]) == has_letter(before[c])) return false;
        }
        for (std::size_t c = 0; c < before.cells.size(); ++c) {
            const auto is_filled = [&](const Row& row) { return !row[c].empty(); };
            if (!is_filled(last) && std::ranges::all_of(rows_.first(r), is_filled)) return true;
        }
        const bool may_be_chance = all_.count == 2 && std::ranges::count_if(last[column_], is_digit) < 4;
        if (!may_be_chance) throw_error(r, "is the sum of those above it");
        return false;
    }

    [[noreturn]] void throw_error(std::size_t r, const std::string& cause) const {
        throw Error(rows_[r].position, "this row may be a total or another summary, and no observation: it " + cause,
                    "Remove it. If it is an observation, number all rows in a first column, and drop any such label");
    }

    std::span<const Row> rows_;
    std::size_t column_;
    std::span<const double> values_;
    std::vector<LabelCell> labels_;
    std::vector<bool> is_key_;  ///< for each column before the values
    std::size_t footer_ = 0;
    std::set<std::string_view> categories_;  ///< labels that observations have, such as "average" beside "low"
    RunningSum all_;
    RunningSum section_;  ///< since the last summary
};

}  // namespace

bool is_word_for_total(std::string_view cell) { return std::ranges::count(words_for_totals, label_words(cell)) > 0; }

bool is_word_for_statistic(std::string_view cell) {
    return std::ranges::count(words_for_statistics, label_words(cell)) > 0;
}

std::vector<bool> find_summary_rows(std::span<const Row> rows, std::size_t column, std::span<const double> values) {
    return rows.empty() ? std::vector<bool>() : SummaryFinder(rows, column, values).find();
}

}  // namespace pnsim::formats
