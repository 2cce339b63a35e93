#include "pnsim/formats/plan.hpp"

#include <algorithm>

#include "formats/data_units.hpp"
#include "formats/summary_rows.hpp"
#include "formats/table.hpp"
#include "formats/text.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using formats::Row;

constexpr std::size_t max_columns = 1000;

bool has_a_number(const Row& row) { return std::ranges::any_of(row.cells, formats::is_numeral); }

std::size_t filled_cells(const Row& row) {
    return row.cells.size() - static_cast<std::size_t>(std::ranges::count(row.cells, ""));
}

/// The parameter or label that a heading means, if any.
const std::string* meaning_of(const std::string& heading, const std::vector<std::string>& known) {
    auto found = std::ranges::find(known, heading);
    if (found == known.end()) found = std::ranges::find(known, lower_case(heading), lower_case);
    return found == known.end() ? nullptr : &*found;
}

/// The first row that has a known name or, failing that, the first after the titles, which have one cell each.
std::size_t header_of(const std::vector<Row>& rows, const std::vector<std::string>& known) {
    const auto is_known = [&](const std::string& cell) { return meaning_of(cell, known) != nullptr; };
    std::size_t data = 0;
    for (; data < rows.size() && !has_a_number(rows[data]); ++data) {
        if (std::ranges::any_of(rows[data].cells, is_known)) return data;
    }
    std::size_t first = 0;
    while (first < data && filled_cells(rows[first]) == 1) ++first;
    if (first == rows.size()) return 0;
    return first > 0 && first == data ? first - 1 : first;
}

/// Adds the headings to the plan's factors, and returns the indices of the columns that have one.
std::vector<std::size_t> read_header(const Row& header, const std::vector<std::string>& known, SweepPlan& plan) {
    if (has_a_number(header)) {
        throw Error(header.position, "this row has numbers where the factors' names belong",
                    "Put a row such as lambda,servers above the points");
    }
    if (header.cells.size() > max_columns) {
        throw Error(header.position, "this row has over " + std::to_string(max_columns) + " columns",
                    "Give each factor a column, and each point a row");
    }
    std::vector<std::size_t> columns;
    for (std::size_t c = 0; c < header.cells.size(); ++c) {
        if (header[c].empty()) continue;
        const std::string* const meaning = meaning_of(header.cells[c], known);
        const std::string& name = meaning != nullptr ? *meaning : header.cells[c];
        if (std::ranges::count(plan.factors, name) > 0) {
            throw Error(header.position, "two columns are headed " + quote(header[c]), "Remove one");
        }
        plan.factors.push_back(name);
        columns.push_back(c);
    }
    for (const std::string& label : plan.labels) {
        if (std::ranges::count(plan.factors, label) > 0) continue;
        throw Error(header.position, "the plan has no column " + quote(label),
                    suggest(label, plan.factors, "headings"));
    }
    return columns;
}

void refuse_units(const Row& row, const std::vector<std::string>& known) {
    const auto is_unit = [&](const std::string& cell) {
        return formats::unit_in_cell(cell) && meaning_of(cell, known) == nullptr;
    };
    if (has_a_number(row) || std::ranges::none_of(row.cells, is_unit)) return;
    throw Error(row.position, "this row has units, and is no point",
                "Remove it, and write a time with its unit, as in 90 s");
}

SweepPlan::Row read_point(const Row& row, const std::vector<std::size_t>& columns,
                          const std::vector<formats::NumberStyle>& styles, const SweepPlan& plan) {
    for (std::size_t c = 0; c < row.cells.size(); ++c) {
        if (row[c].empty() || std::ranges::binary_search(columns, c)) continue;
        throw Error(row.position, quote(row[c]) + " stands in a column that has no heading",
                    "Name the column, or remove it. If commas part the cells, write decimals with a point");
    }
    SweepPlan::Row point{.position = row.position};
    for (std::size_t f = 0; f < columns.size(); ++f) {
        const std::string_view cell = row[columns[f]];
        const bool is_label = std::ranges::count(plan.labels, plan.factors[f]) > 0;
        if (cell.empty() && !is_label) {
            throw Error(row.position, "this row has no value for " + quote(plan.factors[f]),
                        "Fill it in, or remove the row");
        }
        if (is_label && formats::is_word_for_total(cell)) {
            throw Error(row.position, "the row " + quote(cell) + " looks like a sum, and not like a point",
                        "Remove it, or give it another name");
        }
        point.values.push_back(is_label ? std::string(cell)
                                        : formats::with_decimal_points(cell, row.position, styles[f]));
    }
    return point;
}

}  // namespace

SweepPlan load_plan(const std::filesystem::path& file, const Net& net, const std::vector<std::string>& labels,
                    const LoadOptions& options) {
    const SourcePosition source = SourcePosition::in(file.string());
    const formats::Sheet sheet(formats::load_text(file, options), formats::Columns::one_or_more, source);
    const std::vector<Row> rows = formats::rows_of(sheet);
    SweepPlan plan{.name = "plan from a file", .labels = labels};
    std::vector<std::string> known = labels;
    for (const Definition& parameter : net.parameters) known.push_back(parameter.name);
    const std::size_t header = header_of(rows, known);
    if (header < rows.size()) {
        const std::vector<std::size_t> columns = read_header(rows[header], known, plan);
        const formats::NumberStyle style = formats::number_style_of(sheet);
        std::vector<formats::NumberStyle> styles;
        styles.reserve(columns.size());
        for (const std::size_t column : columns) styles.push_back(formats::number_style_of(rows, column, style));
        if (header + 1 < rows.size() && std::ranges::count(plan.factors, "time_unit") == 0 && labels.empty())
            refuse_units(rows[header + 1], known);
        for (std::size_t r = header + 1; r < rows.size(); ++r) {
            if (rows[r].cells != rows[header].cells) plan.rows.push_back(read_point(rows[r], columns, styles, plan));
        }
    }
    if (plan.rows.empty()) {
        throw Error(source, "the plan has no points", "Write the factors' names in one row, and a point in each below");
    }
    return plan;
}

}  // namespace pnsim
