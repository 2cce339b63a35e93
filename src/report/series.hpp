// Many results side by side, a row for each: the intervals of a run, or the points of a sweep.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "pnsim/report/report.hpp"
#include "report/document.hpp"
#include "results/key_figures.hpp"

namespace pnsim::report {

struct Series {
    struct Row {
        std::vector<std::string> keys;
        const Breakdown* results = nullptr;
        const Results* origin = nullptr;  ///< which has its provenance
        std::span<const Difference> differences;
    };
    struct Column {
        std::string heading;
        std::vector<Estimate> values;  ///< by row
        FigureKind kind = FigureKind::measure;
    };

    std::vector<std::string> headings;  ///< of the keys
    std::vector<Row> rows;
    std::vector<Focus> focus;
    std::string command;  ///< with Provenance::changes; it comes before the options, which a spreadsheet would compute

    /// The measures in focus, the other measures, the figures of each flow, and those of each node.
    [[nodiscard]] std::vector<Column> figures(bool nodes) const;
    /// The same, but with sojourns before the other figures of flows, and arrival rates last: those are mostly given.
    [[nodiscard]] std::vector<Column> figures_to_chart() const;
    [[nodiscard]] std::vector<Column> differences() const;

    void add_figures(Document& document, const TableOptions& options) const;
    /// Of the rows that have some, with the first `keys` keys.
    void add_differences(Document& document, std::string title, std::size_t keys, const TableOptions& options) const;
    [[nodiscard]] std::string csv() const;
};

[[nodiscard]] Series intervals_of(const Results& results);
/// With `answers_only`, a sweep that searched each row of a plan gives only the point at which each search ended.
[[nodiscard]] Series points_of(const SweepResults& sweep, bool answers_only);
/// The point at which each row's search ended.
[[nodiscard]] std::vector<const SweepPoint*> answers_of(const SweepResults& sweep);

/// A number stays one, although it may begin with a minus.
[[nodiscard]] std::string key_cell(const std::string& key);

}  // namespace pnsim::report
