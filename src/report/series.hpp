// Sets many results side by side, one in each row: the intervals of a run, or the points of a sweep.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "pnsim/report/report.hpp"
#include "report/document.hpp"
#include "results/key_figures.hpp"

namespace pnsim::report {

/// A list of results to be compared, from which tables, CSV and charts are made.
struct Series {
    /// One interval or point. Its keys are the leading cells that identify it, such as the values of the factors.
    struct Row {
        std::vector<std::string> keys;
        const Breakdown* results = nullptr;
        /// The results that the figures belong to, which give the outcome and the provenance.
        const Results* origin = nullptr;
        std::span<const Difference> differences;
    };
    /// One figure, with its estimate in each row.
    struct Column {
        std::string heading;
        std::vector<Estimate> values;
        FigureKind kind = FigureKind::measure;
    };

    std::vector<std::string> headings;  ///< There is one for each key of a row.
    std::vector<Row> rows;
    std::vector<Focus> focus;
    /// The subcommand and Provenance::changes. In CSV it precedes the options, since a spreadsheet would take a cell
    /// that starts with "--" for a formula.
    std::string command;

    /// Returns the columns of `key_figures`, with the measures in focus first.
    [[nodiscard]] std::vector<Column> figures(bool nodes) const;
    /// Returns the columns in order of interest: measures, sojourn times, the rest, and last the arrival rates, which
    /// are mostly inputs of the model.
    [[nodiscard]] std::vector<Column> figures_to_chart() const;
    [[nodiscard]] std::vector<Column> differences() const;

    void add_figures(Document& document, const TableOptions& options) const;
    /// Adds a table of the rows that have differences from a baseline, with only their first `keys` keys.
    void add_differences(Document& document, std::string title, std::size_t keys, const TableOptions& options) const;
    [[nodiscard]] std::string csv() const;
};

[[nodiscard]] Series intervals_of(const Results& results);
/// With `answers_only`, a sweep that searched each row of a plan gives only the point at which each search ended.
[[nodiscard]] Series points_of(const SweepResults& sweep, bool answers_only);
/// Returns the point at which the search of each row of a plan ended: the chosen one, or else the last.
[[nodiscard]] std::vector<const SweepPoint*> answers_of(const SweepResults& sweep);

/// The command that gave the results, as Series::command has it.
[[nodiscard]] std::string command_of(const Results& results);
constexpr std::string_view provenance_headings = "pnsim version,model hash,options,seed";
/// Returns the CSV cells that stand under those headings.
[[nodiscard]] std::string provenance_cells(const std::string& command, const Results& origin);

/// Returns a key as a CSV cell. A negative number is kept as it is, and not escaped like a formula.
[[nodiscard]] std::string key_cell(const std::string& key);

}  // namespace pnsim::report
