// Sets a table as HTML, for a screen on which it may scroll and for paper on which it may not.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "report/page/markup.hpp"
#include "support/unicode.hpp"

namespace pnsim::report {
namespace {

// Widths are in digits. page.css prints 103 of them across A4 in a wide font, and gives a column 2 for its margin.
constexpr std::size_t width_of_paper = 98;
constexpr std::size_t column_margin = 2;
/// A longer text may be broken at its blanks, and a longer word anywhere.
constexpr std::size_t longest_line = 16;
constexpr std::size_t longest_word = 24;
/// So much of a phone's screen may be taken by the names of the rows, which stay in view.
constexpr std::size_t room_for_names = 20;

using ColumnList = std::vector<std::size_t>;

std::size_t widest_word_in(const std::string& text) {
    std::size_t widest = 0;
    std::istringstream words(text);
    for (std::string word; words >> word;) widest = std::max(widest, display_width(word));
    return widest;
}

class HtmlTable {
public:
    explicit HtmlTable(const Grid& grid) : grid_(grid) {
        for (const std::vector<Cell>& row : grid.rows()) widths_.resize(std::max(widths_.size(), row.size()));
        for (std::size_t c = 0; c < widths_.size(); ++c) measure(c);
    }

    /// A table that is wider than the paper is there twice: whole for the screen, and in parts for print.
    [[nodiscard]] std::string markup() const {
        const std::vector<ColumnList> parts = parts_for_paper();
        if (parts.size() < 2) return element("div class=table", table(filled_));
        std::string in_parts;
        for (const ColumnList& part : parts) in_parts += table(part);
        return element("div class='table on-screen'", table(filled_)) + element("div class=on-paper", in_parts);
    }

private:
    [[nodiscard]] const Cell& cell(const std::vector<Cell>& row, std::size_t c) const {
        return c < row.size() ? row[c] : blank_;
    }
    [[nodiscard]] std::string heading(std::size_t c) const {
        return c < grid_.headings().size() ? grid_.headings()[c] : "";
    }
    [[nodiscard]] bool is_number(std::size_t c) const { return c >= grid_.first_number(); }

    void measure(std::size_t c) {
        std::size_t text = 0;
        std::size_t interval = 0;
        for (const std::vector<Cell>& row : grid_.rows()) {
            text = std::max(text, display_width(cell(row, c).text));
            interval = std::max(interval, display_width(cell(row, c).interval));
        }
        if (text + interval == 0) return;
        filled_.push_back(c);
        const std::size_t cells = is_number(c) ? text + interval : std::min(text + interval, longest_word);
        widths_[c] = std::max(cells, std::min(widest_word_in(heading(c)), longest_word) + 1) + column_margin;
    }

    /// Each part repeats the leading columns that name the rows.
    [[nodiscard]] std::vector<ColumnList> parts_for_paper() const {
        ColumnList names;
        std::size_t width_of_names = 0;
        for (const std::size_t c : filled_) {
            if (!names.empty() && (c >= grid_.name_columns || width_of_names + widths_[c] > width_of_paper / 2)) break;
            names.push_back(c);
            width_of_names += widths_[c];
        }
        std::vector<ColumnList> parts;
        std::size_t width = 0;
        for (std::size_t i = names.size(); i < filled_.size(); ++i) {
            if (parts.empty() || width + widths_[filled_[i]] > width_of_paper) {
                parts.push_back(names);
                width = width_of_names;
            }
            parts.back().push_back(filled_[i]);
            width += widths_[filled_[i]];
        }
        return parts;
    }

    /// The attributes that keep a further column of names in view beside the first, if a phone has room for it.
    [[nodiscard]] std::string position_of(std::size_t c) const {
        const std::size_t before = std::reduce(widths_.begin(), widths_.begin() + static_cast<std::ptrdiff_t>(c));
        if (c >= grid_.name_columns || grid_.name_columns == 1 || (c > 0 && before + widths_[c] > room_for_names))
            return "";
        return fmt::format(" style='position:sticky;left:{}ch;min-width:{}ch'", before,
                           std::min(widths_[c], room_for_names));
    }

    static std::string text_cell(std::string tag, const std::string& text) {
        const bool is_long = widest_word_in(text) > longest_word;
        if (display_width(text) > longest_line) tag += is_long ? " class='long unbroken'" : " class=long";
        return element(tag, escaped(text));
    }

    // A number takes two HTML cells, so that its column lines up at the ± sign.
    [[nodiscard]] std::string table(const ColumnList& columns) const {
        std::string head;
        std::vector<std::string> tags;
        for (const std::size_t c : columns) {
            const std::string position = is_number(c) ? "" : position_of(c);
            tags.push_back((c < grid_.name_columns ? "th scope=row" : "td") + position);
            head += text_cell(is_number(c) ? "th colspan=2" : "th" + position, heading(c));
        }
        std::string body;
        for (std::size_t r = 0; r < grid_.rows().size(); ++r) {
            std::string cells;
            for (std::size_t i = 0; i < columns.size(); ++i) {
                const Cell& one = cell(grid_.rows()[r], columns[i]);
                cells += is_number(columns[i])
                             ? element("td class=n", escaped(one.text)) + element("td class=h", escaped(one.interval))
                             : text_cell(tags[i], one.text + one.interval);
            }
            body += element(grid_.marked_rows.contains(r) ? "tr class=marked" : "tr", cells) + "\n";
        }
        return element(
            "table", (grid_.headings().empty() ? "" : element("thead", element("tr", head))) + element("tbody", body));
    }

    const Grid& grid_;
    Cell blank_{""};
    ColumnList filled_;  ///< the columns in which some cell is not empty
    std::vector<std::size_t> widths_;
};

}  // namespace

std::string as_html(const Grid& grid) { return HtmlTable(grid).markup(); }

}  // namespace pnsim::report
