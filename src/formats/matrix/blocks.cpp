#include "formats/matrix/blocks.hpp"

#include <algorithm>
#include <array>

#include "formats/readers.hpp"
#include "formats/text.hpp"
#include "model/words.hpp"
#include "pnsim/model/settings.hpp"

namespace pnsim::formats {
namespace {

constexpr std::array<std::string_view, 14> corners{"pre",   "post",    "incidence",  "inhibitor", "read",
                                                   "reset", "place",   "transition", "arc",       "parameter",
                                                   "flow",  "measure", "time_unit",  "net"};

/// The one that follows the first corner cell.
char delimiter_of(std::string_view text) {
    while (!text.empty()) {
        const std::string_view line = take_line(text);
        const std::size_t start = std::min(line.size(), line.find_first_not_of(",;\t \"\xc2\xa0"));
        const std::size_t end = line.find_first_of(",;\t", start);
        if (end == std::string_view::npos) continue;
        const std::string_view cell = line.substr(start, end - start);
        if (is_word_of_blocks(cell.substr(0, cell.find_last_not_of(" \"\xc2\xa0") + 1))) return line[end];
    }
    return ',';
}

/// A node may be called `read` or `place`. Its row holds values where a header holds names.
bool is_header(const Row& row, std::size_t corner, const Block* current) {
    if (!is_word_of_blocks(row[corner]) || row.cells.size() == corner + 1) return false;
    if (current == nullptr) return true;
    const std::string kind = lower_case(row[corner]);
    const std::span<const std::string> rest = std::span(row.cells).subspan(corner + 1);
    const auto is_value = [](std::string_view cell) {
        return !cell.empty() && cell.find_first_not_of("+-0123456789.,") == std::string_view::npos;
    };
    if (kind == "place" || kind == "transition") return row.after_a_gap || !std::ranges::any_of(rest, is_value);
    const bool of_settings =
        current->kind == "transition" || current->kind == "parameter" || current->kind == "measure";
    return row.after_a_gap || std::ranges::none_of(rest, [&](std::string_view cell) {
               return is_value(cell) || (of_settings && cell.find('(') != std::string_view::npos);
           });
}

}  // namespace

bool is_word_of_blocks(std::string_view word) {
    return word.size() < 11 && std::ranges::count(corners, lower_case(word)) > 0;
}

std::string name_in_cell(std::string_view cell) { return std::string(cell.substr(cell.starts_with('\'') ? 1 : 0)); }

std::vector<Block> blocks_of(const std::string& text, const SourcePosition& source) {
    std::vector<Block> blocks;
    std::size_t margin = 0;
    for (Row& row : read_rows(text, delimiter_of(text), source)) {
        const auto first =
            static_cast<std::size_t>(std::ranges::find_if_not(row.cells, &std::string::empty) - row.cells.begin());
        const bool starts = (row.after_a_gap || blocks.empty() || first <= margin) &&
                            is_header(row, first, blocks.empty() ? nullptr : &blocks.back());
        if (starts) margin = first;
        if (!starts && blocks.empty()) continue;
        row.cells.erase(row.cells.begin(), row.cells.begin() + static_cast<std::ptrdiff_t>(std::min(first, margin)));
        if (starts) {
            blocks.push_back({lower_case(row[0]), std::move(row)});
        } else {
            blocks.back().rows.push_back(std::move(row));
        }
    }
    if (blocks.empty()) {
        throw Error(
            source.at_line(1), "no row begins with pre, post, incidence, place or transition",
            "Put such a word in each block's corner cell; bare numbers are read with --pre and --post, or --incidence. "
            "For a machine, pnsim fsm info shows the layouts");
    }
    return blocks;
}

}  // namespace pnsim::formats
