#include "formats/table.hpp"

#include <csv.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "support/words.hpp"

namespace pnsim::formats {
namespace {

/// Trims a cell, also of the no-break spaces that spreadsheets and word processors put in.
std::string_view without_blanks(std::string_view cell) {
    for (constexpr std::string_view hard_blank = "\xc2\xa0"; true;) {
        cell = trimmed(cell);
        if (cell.starts_with(hard_blank)) {
            cell.remove_prefix(hard_blank.size());
        } else if (cell.ends_with(hard_blank)) {
            cell.remove_suffix(hard_blank.size());
        } else {
            return cell;
        }
    }
}

std::ptrdiff_t open_brackets(std::string_view text) {
    return std::ranges::count_if(text, [](char c) { return c == '(' || c == '['; }) -
           std::ranges::count_if(text, [](char c) { return c == ')' || c == ']'; });
}

/// Joins the cells that were split at a comma inside brackets. A bracket that never closes, or that ends its cell, is
/// part of a name.
void rejoin(std::vector<std::string>& cells) {
    std::vector<std::string> joined;
    std::size_t start = 0;
    std::ptrdiff_t open = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        if (open > 0 || !(cells[i].ends_with('(') || cells[i].ends_with('['))) open += open_brackets(cells[i]);
        if (open > 0) continue;
        joined.push_back(std::move(cells[start]));
        while (++start <= i) joined.back() += ", " + cells[start];
        open = 0;
    }
    std::move(cells.begin() + static_cast<std::ptrdiff_t>(start), cells.end(), std::back_inserter(joined));
    cells = std::move(joined);
}

}  // namespace

Sheet::Sheet(std::string_view text, Columns columns, SourcePosition source)
    : source_(std::move(source)), delimiter_(delimiter_of(text, columns)) {
    csv_parser parser{};
    csv_init(&parser, CSV_REPALL_NL);
    const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
    csv_set_delim(&parser, static_cast<unsigned char>(delimiter_));
    if (delimiter_ == '\t') csv_set_space_func(&parser, [](unsigned char c) { return static_cast<int>(c == ' '); });
    csv_set_blk_size(&parser, std::max<std::size_t>(4096, text.size() / 16));  // libcsv grows by this much each time.
    letters_.reserve(text.size());
    bounds_.reserve(text.size() / 4);
    const auto on_cell = [](void* letters, std::size_t size, void* self) {
        static_cast<Sheet*>(self)->add_cell({static_cast<const char*>(letters), size});
    };
    const auto on_row = [](int /*terminator*/, void* self) { static_cast<Sheet*>(self)->end_row(); };
    if (csv_parse(&parser, text.data(), text.size(), on_cell, on_row, this) != text.size()) throw std::bad_alloc();
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser, on_cell, on_row, this) != 0) {
        throw Error(source_.at_line(open_.number), "a quote that opens in this row is never closed",
                    "Close it, or remove it");
    }
}

void Sheet::add_cell(std::string_view raw) {
    const auto is_plain = [](unsigned char c) { return c > ' ' && c < 0x80; };
    if (!raw.empty() && !(is_plain(raw.front()) && is_plain(raw.back()))) {
        const std::string_view inner = without_blanks(raw);
        line_ends_ += static_cast<int>(std::ranges::count(raw, '\n') - std::ranges::count(inner, '\n'));
        constexpr std::string_view minus = "\xe2\x88\x92";
        if (inner.starts_with(minus)) letters_ += '-';
        raw = inner.substr(inner.starts_with(minus) ? minus.size() : 0);
    }
    letters_ += raw;
    bounds_.push_back(static_cast<std::uint32_t>(letters_.size()));
}

void Sheet::end_row() {
    const std::string_view all = std::string_view(letters_).substr(bounds_[open_.first]);
    const int next_number =
        open_.number + 1 + std::exchange(line_ends_, 0) + static_cast<int>(std::ranges::count(all, '\n'));
    if (delimiter_ == ',' && (all.find('(') != std::string_view::npos || all.find('[') != std::string_view::npos)) {
        std::vector<std::string> cells;
        for (std::size_t i = open_.first; i + 1 < bounds_.size(); ++i) cells.emplace_back(cell(i));
        rejoin(cells);
        bounds_.resize(open_.first + 1);
        letters_.resize(bounds_.back());
        for (const std::string& joined : cells) add_cell(joined);
    }
    open_.written = static_cast<std::uint32_t>(bounds_.size() - 1 - open_.first);
    while (bounds_.size() > open_.first + 1 && cell(bounds_.size() - 2).empty()) bounds_.pop_back();
    open_.width = static_cast<std::uint32_t>(bounds_.size() - 1 - open_.first);
    if (open_.width > 0) lines_.push_back(open_);
    open_ = {.first = open_.first + open_.width, .number = next_number, .after_a_gap = open_.width == 0};
}

std::size_t Sheet::indent(std::size_t row) const {
    std::size_t column = 0;
    while (cell(row, column).empty()) ++column;
    return column;
}

Row row_of(const Sheet& sheet, std::size_t row) {
    const Sheet::Line& line = sheet.line(row);
    Row found{{}, sheet.source().at_line(line.number), line.after_a_gap, line.written};
    found.cells.reserve(line.width);
    for (std::size_t c = 0; c < line.width; ++c) found.cells.emplace_back(sheet.cell(row, c));
    return found;
}

std::vector<Row> rows_of(const Sheet& sheet) {
    std::vector<Row> rows;
    rows.reserve(sheet.size());
    for (std::size_t r = 0; r < sheet.size(); ++r) rows.push_back(row_of(sheet, r));
    return rows;
}

bool would_be_joined(std::vector<std::string> cells) {
    const std::size_t count = cells.size();
    rejoin(cells);
    return cells.size() < count;
}

NumberStyle number_style_of(const Sheet& sheet) {
    if (sheet.delimiter() == ',') return NumberStyle();
    NumberStyle all;
    for (std::size_t r = 0; r < sheet.size() && !all.saw_decimal_point(); ++r) {
        for (std::size_t c = 0; c < sheet.line(r).width; ++c) all.learn_from(sheet.cell(r, c));
    }
    return NumberStyle(!all.saw_decimal_point() && (sheet.delimiter() == ';' || all.saw_decimal_comma()));
}

NumberStyle number_style_of(std::span<const Row> rows, std::size_t column, NumberStyle style) {
    for (const Row& row : rows) style.learn_from(row[column]);
    return style;
}

}  // namespace pnsim::formats
