#include "formats/table.hpp"

#include <csv.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "model/words.hpp"

namespace pnsim::formats {
namespace {

constexpr std::string_view digits = "0123456789";

/// Spreadsheets and word processors put in blanks that do not break, and typographic minus signs.
std::string cleaned(std::string_view cell) {
    for (constexpr std::string_view hard_blank = "\xc2\xa0"; true;) {
        cell = trimmed(cell);
        if (cell.starts_with(hard_blank)) {
            cell.remove_prefix(hard_blank.size());
        } else if (cell.ends_with(hard_blank)) {
            cell.remove_suffix(hard_blank.size());
        } else {
            constexpr std::string_view minus = "\xe2\x88\x92";
            return cell.starts_with(minus) ? "-" + std::string(cell.substr(minus.size())) : std::string(cell);
        }
    }
}

std::ptrdiff_t open_brackets(std::string_view text) {
    return std::ranges::count_if(text, [](char c) { return c == '(' || c == '['; }) -
           std::ranges::count_if(text, [](char c) { return c == ')' || c == ']'; });
}

/// A bracket that never closes is part of a name.
void rejoin(std::vector<std::string>& cells) {
    std::vector<std::string> joined;
    std::size_t start = 0;
    std::ptrdiff_t open = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        open += open_brackets(cells[i]);
        if (open > 0) continue;
        joined.push_back(std::move(cells[start]));
        while (++start <= i) joined.back() += ", " + cells[start];
        open = 0;
    }
    std::move(cells.begin() + static_cast<std::ptrdiff_t>(start), cells.end(), std::back_inserter(joined));
    cells = std::move(joined);
}

struct Collector {
    SourcePosition position;
    char delimiter = ',';
    std::vector<Row> rows;
    std::vector<std::string> cells;
    int line_ends = 0;  ///< inside quoted cells
    bool gap = true;

    static void cell(void* text, std::size_t size, void* context) {
        auto& self = *static_cast<Collector*>(context);
        const std::string_view raw = size == 0 ? "" : std::string_view(static_cast<const char*>(text), size);
        self.line_ends += static_cast<int>(std::ranges::count(raw, '\n'));
        self.cells.push_back(cleaned(raw));
    }

    static void row(int /*terminator*/, void* context) {
        auto& self = *static_cast<Collector*>(context);
        while (!self.cells.empty() && self.cells.back().empty()) self.cells.pop_back();
        const bool empty = self.cells.empty();
        if (self.delimiter == ',') rejoin(self.cells);
        if (!empty) self.rows.push_back({std::exchange(self.cells, {}), self.position, self.gap});
        self.gap = empty;
        self.position.line += 1 + std::exchange(self.line_ends, 0);
    }
};

}  // namespace

std::vector<Row> read_rows(const std::string& text, char delimiter, const SourcePosition& source) {
    csv_parser parser{};
    csv_init(&parser, CSV_REPALL_NL);
    const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
    csv_set_delim(&parser, static_cast<unsigned char>(delimiter));
    csv_set_space_func(&parser, [](unsigned char c) { return static_cast<int>(c == ' '); });
    csv_set_blk_size(&parser, std::max<std::size_t>(4096, text.size() / 16));  // it grows by this much, not by doubling
    Collector collector{source.at_line(1), delimiter};
    if (csv_parse(&parser, text.data(), text.size(), Collector::cell, Collector::row, &collector) != text.size())
        throw std::bad_alloc();
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser, Collector::cell, Collector::row, &collector) != 0) {
        throw Error(collector.position, "a quote that opens in this row is never closed", "Close it, or remove it");
    }
    return std::move(collector.rows);
}

bool would_be_joined(std::vector<std::string> cells) {
    const std::size_t count = cells.size();
    rejoin(cells);
    return cells.size() < count;
}

// Inside an expression a comma also parts arguments, so it is decimal only in a number that follows an = directly, or
// that stands outside all brackets.
std::string with_decimal_points(std::string_view cell, const SourcePosition& position) {
    std::string text(cell);
    int open = 0;
    for (std::size_t at = 1; at + 1 < text.size(); ++at) {
        open += static_cast<int>(text[at - 1] == '(' || text[at - 1] == '[') -
                static_cast<int>(text[at - 1] == ')' || text[at - 1] == ']');
        const auto is_digit = [&](std::size_t i) { return digits.find(text[i]) != std::string_view::npos; };
        if (text[at] != ',' || !is_digit(at - 1) || !is_digit(at + 1)) continue;
        const std::size_t start = text.find_last_not_of(digits, at - 1) + 1;
        const std::string_view before = trimmed(std::string_view(text).substr(0, start));
        const bool is_named =
            before.ends_with('=') && before.find_last_of("<>=!", before.size() - 2) != before.size() - 2;
        if (open > 0 && !is_named) continue;
        const std::size_t end = std::min(text.size(), text.find_first_not_of(digits, at + 1));
        if (end - at == 4 && at - start <= 3 && text[start] != '0') {
            throw Error(position,
                        "the comma in " + quote(text.substr(start, end - start)) + " could mark decimals or thousands",
                        "Write decimals with a point, and thousands without a mark");
        }
        text[at] = '.';
    }
    return text;
}

}  // namespace pnsim::formats
