// Lays out a table as text in aligned columns.
#include "report/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "support/unicode.hpp"
#include "support/words.hpp"

namespace pnsim::report {

Grid::Grid(std::vector<std::string> headings, std::size_t first_number)
    : headings_(std::move(headings)), first_number_(first_number) {
    for (std::string& heading : headings_) heading = printable(heading);
}

void Grid::set_heading(std::size_t column, const std::string& words) { headings_.at(column) = printable(words); }

void Grid::add(std::vector<std::string> row) {
    add_cells({std::make_move_iterator(row.begin()), std::make_move_iterator(row.end())});
}

void Grid::add_cells(std::vector<Cell> row) {
    for (Cell& cell : row) cell.text = printable(cell.text);
    rows_.push_back(std::move(row));
}

std::string Grid::text() const {
    const Cell blank("");
    std::size_t columns = 0;
    for (const auto& row : rows_) columns = std::max(columns, row.size());
    const std::size_t first_row = headings_.empty() ? 0 : 1;
    std::vector<std::string> lines(first_row + rows_.size());
    for (std::size_t c = 0; c < columns; ++c) {
        const auto cell = [&](std::size_t r) -> const Cell& { return c < rows_[r].size() ? rows_[r][c] : blank; };
        // The widths to the left and to the right of the point at which the column lines up.
        const auto widths = [&](std::size_t r) {
            const std::size_t text = display_width(cell(r).text);
            const std::size_t interval = display_width(cell(r).interval);
            return c < first_number_ ? std::pair(std::size_t{0}, text + interval) : std::pair(text, interval);
        };
        std::size_t left = 0;
        std::size_t right = 0;
        for (std::size_t r = 0; r < rows_.size(); ++r) {
            left = std::max(left, widths(r).first);
            right = std::max(right, widths(r).second);
        }
        if (left + right == 0) continue;
        const std::string gap(c == 0 ? 2 : 3, ' ');
        if (c < headings_.size()) {
            const std::size_t heading = display_width(headings_[c]);
            (c < first_number_ ? right : left) += heading - std::min(heading, left + right);
            const std::size_t spare = left + right - heading;
            const std::size_t before = c < first_number_ ? 0 : (right > 0 ? spare / 2 : spare);
            lines[0] += gap + std::string(before, ' ') + headings_[c] + std::string(spare - before, ' ');
        }
        for (std::size_t r = 0; r < rows_.size(); ++r) {
            lines[first_row + r] += gap + std::string(left - widths(r).first, ' ') + cell(r).text + cell(r).interval +
                                    std::string(right - widths(r).second, ' ');
        }
    }
    std::string text;
    for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
    return text;
}

std::string counted(long double count, const std::string& noun) { return counted(fmt::format("{:.0f}", count), noun); }

std::string counted(std::string digits, const std::string& noun) {
    for (std::size_t at = digits.size(); at > 3;) digits.insert(at -= 3, ",");
    return digits + " " + noun + (digits == "1" ? "" : "s");
}

}  // namespace pnsim::report
