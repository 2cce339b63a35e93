// Results as text for people and for programs. docs/reference/report.md describes both.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "pnsim/results/description.hpp"
#include "pnsim/results/results.hpp"
#include "pnsim/results/sweep.hpp"

namespace pnsim {

/// How much a text table shows.
struct TableOptions {
    /// A longer table shows only this many rows. Tables of results keep the fullest places and the busiest transitions,
    /// and other tables keep their first rows.
    std::size_t most_rows = 40;
    OptionSpelling spelling;  ///< for the options that a table or a page names, as in "and 5 more; ... shows them"
};

/// The notes are left to the caller: a program prints them apart from the results.
[[nodiscard]] std::string as_table(const Results& results, const TableOptions& options = {});
[[nodiscard]] std::string as_table(const SweepResults& sweep, const TableOptions& options = {});
[[nodiscard]] std::string as_table(const Description& description, const TableOptions& options = {});

[[nodiscard]] std::string as_json(const Results& results);
[[nodiscard]] std::string as_json(const SweepResults& sweep);
[[nodiscard]] std::string as_json(const Description& description);

/// A long table with a row for each figure: kind, name, figure, value and half_width, and then the provenance.
[[nodiscard]] std::string as_csv(const Results& results);
/// A row for each of Results::intervals, and two columns for each figure: its value and its half-width.
[[nodiscard]] std::string intervals_as_csv(const Results& results);
/// Returns a row for each point, with two columns for each figure.
[[nodiscard]] std::string as_csv(const SweepResults& sweep);
/// Returns a plan with the factor values that each search chose. If a search met no goal, its searched factors are left
/// empty.
[[nodiscard]] std::string chosen_as_csv(const SweepResults& sweep);
/// "c=2: steady, jobs L 3.33 ± 0.03": one point in brief.
[[nodiscard]] std::string as_line(const std::vector<std::string>& factors, const SweepPoint& point);

/// "3.33 ± 0.03": no more digits than the interval justifies.
[[nodiscard]] std::string as_text(const Estimate& estimate);

/// A name as one cell of a CSV file. One that a spreadsheet would run as a formula gets an apostrophe before it.
[[nodiscard]] std::string as_csv_cell(std::string_view text);

}  // namespace pnsim
