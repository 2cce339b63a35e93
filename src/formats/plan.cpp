#include "pnsim/formats/plan.hpp"

#include <algorithm>
#include <cctype>

#include "formats/table.hpp"
#include "formats/text.hpp"
#include "model/words.hpp"

namespace pnsim {
namespace {

using formats::Row;

/// The last row is data, whatever titles stand above. Commas that all lie between digits are those of one column.
char delimiter_of(std::string_view text) {
    text = text.substr(0, text.find_last_not_of(" \n") + 1);
    const std::string_view last = text.substr(text.rfind('\n') + 1);
    if (last.find('\t') != std::string_view::npos) return '\t';
    if (last.find(';') != std::string_view::npos || last.find(',') == std::string_view::npos) {
        const bool has_commas = last.find(';') == std::string_view::npos && text.find(',') != std::string_view::npos;
        if (!has_commas) return text.find('\t') != std::string_view::npos ? '\t' : ';';
    }
    const auto is_digit = [&](std::size_t at) {
        return at < text.size() && std::isdigit(static_cast<unsigned char>(text[at])) != 0;
    };
    for (std::size_t at = text.find(','); at != std::string_view::npos; at = text.find(',', at + 1)) {
        if (!is_digit(at - 1) || !is_digit(at + 1)) return ',';
    }
    return ';';
}

bool has_a_number(const Row& row) {
    return std::ranges::any_of(row.cells, [](std::string cell) {
        std::ranges::replace(cell, ',', '.');
        return as_number(cell).has_value();
    });
}

std::size_t filled_cells(const Row& row) {
    return row.cells.size() - static_cast<std::size_t>(std::ranges::count(row.cells, ""));
}

/// Past the titles, which have one cell each.
std::size_t header_of(const std::vector<Row>& rows) {
    std::size_t first = 0;
    while (first < rows.size() && filled_cells(rows[first]) == 1 && !has_a_number(rows[first])) ++first;
    if (first == rows.size()) return 0;
    return first > 0 && has_a_number(rows[first]) ? first - 1 : first;
}

/// Those that have a heading.
std::vector<std::size_t> read_header(const Row& header, SweepPlan& plan) {
    if (has_a_number(header)) {
        throw Error(header.position, "this row has numbers where the factors' names belong",
                    "Put a row such as lambda,servers above the points");
    }
    std::vector<std::size_t> columns;
    for (std::size_t c = 0; c < header.cells.size(); ++c) {
        if (header[c].empty()) continue;
        if (std::ranges::count(plan.factors, header[c]) > 0) {
            throw Error(header.position, "two columns are headed " + quote(header[c]), "Remove one");
        }
        plan.factors.emplace_back(header[c]);
        columns.push_back(c);
    }
    for (const std::string& label : plan.labels) {
        if (std::ranges::count(plan.factors, label) > 0) continue;
        throw Error(header.position, "the plan has no column " + quote(label),
                    suggest(label, plan.factors, "headings"));
    }
    return columns;
}

SweepPlan::Row read_point(const Row& row, const std::vector<std::size_t>& columns, const SweepPlan& plan) {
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
        point.values.push_back(is_label ? std::string(cell) : formats::with_decimal_points(cell, row.position));
    }
    return point;
}

}  // namespace

SweepPlan load_plan(const std::filesystem::path& file, const std::vector<std::string>& labels,
                    const LoadOptions& options) {
    const SourcePosition source = SourcePosition::in(file.string());
    const std::string text = formats::decode(formats::read_file(file), options.encoding, source);
    const std::vector<Row> rows = formats::read_rows(text, delimiter_of(text), source);
    SweepPlan plan{.name = "plan from a file", .labels = labels};
    const std::size_t header = header_of(rows);
    if (header < rows.size()) {
        const std::vector<std::size_t> columns = read_header(rows[header], plan);
        for (std::size_t r = header + 1; r < rows.size(); ++r) {
            if (rows[r].cells != rows[header].cells) plan.rows.push_back(read_point(rows[r], columns, plan));
        }
    }
    if (plan.rows.empty()) {
        throw Error(source, "the plan has no points", "Write the factors' names in one row, and a point in each below");
    }
    return plan;
}

}  // namespace pnsim
