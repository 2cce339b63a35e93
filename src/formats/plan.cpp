#include "pnsim/formats/plan.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "formats/table.hpp"
#include "formats/text.hpp"
#include "model/words.hpp"

namespace pnsim {
namespace {

using formats::Row;

constexpr std::size_t most_columns = 1000;
constexpr std::array<std::string_view, 5> words_of_totals{"total", "total:", "totals", "grand total", "sum"};

/// A tab or a semicolon parts the cells if half the lines have one. Commas that all lie between digits, with no point
/// about, are the decimal ones of a single column.
char delimiter_of(std::string_view text) {
    for (const char delimiter : {'\t', ';'}) {
        int votes = 0;
        for (std::string_view rest = text; !rest.empty();) {
            const std::string_view line = trimmed(formats::take_line(rest));
            if (!line.empty()) votes += line.find(delimiter) == std::string_view::npos ? -1 : 1;
        }
        if (votes >= 0) return delimiter;
    }
    const auto is_digit = [&](std::size_t at) {
        return at < text.size() && std::isdigit(static_cast<unsigned char>(text[at])) != 0;
    };
    for (std::size_t at = text.find_first_of(",."); at != std::string_view::npos;
         at = text.find_first_of(",.", at + 1)) {
        if ((is_digit(at - 1) && is_digit(at + 1)) == (text[at] == '.')) return ',';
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

/// Those that have a heading.
std::vector<std::size_t> read_header(const Row& header, const std::vector<std::string>& known, SweepPlan& plan) {
    if (has_a_number(header)) {
        throw Error(header.position, "this row has numbers where the factors' names belong",
                    "Put a row such as lambda,servers above the points");
    }
    if (header.cells.size() > most_columns) {
        throw Error(header.position, "this row has over " + std::to_string(most_columns) + " columns",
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
        if (is_label && std::ranges::count(words_of_totals, lower_case(cell)) > 0) {
            throw Error(row.position, "the row " + quote(cell) + " looks like a sum, and not like a point",
                        "Remove it, or give it another name");
        }
        point.values.push_back(is_label ? std::string(cell) : formats::with_decimal_points(cell, row.position));
    }
    return point;
}

}  // namespace

SweepPlan load_plan(const std::filesystem::path& file, const Net& net, const std::vector<std::string>& labels,
                    const LoadOptions& options) {
    const SourcePosition source = SourcePosition::in(file.string());
    const std::string text = formats::load_text(file, options.encoding);
    const std::vector<Row> rows = formats::read_rows(text, delimiter_of(text), source);
    SweepPlan plan{.name = "plan from a file", .labels = labels};
    std::vector<std::string> known = labels;
    for (const Definition& parameter : net.parameters) known.push_back(parameter.name);
    const std::size_t header = header_of(rows, known);
    if (header < rows.size()) {
        const std::vector<std::size_t> columns = read_header(rows[header], known, plan);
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
