#include "formats/matrix/blocks.hpp"

#include <algorithm>
#include <array>

#include "formats/readers.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

constexpr std::array<std::string_view, 14> corners{"pre",   "post",    "incidence",  "inhibitor", "read",
                                                   "reset", "place",   "transition", "arc",       "parameter",
                                                   "flow",  "measure", "time_unit",  "net"};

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

std::vector<Block> blocks_of(const Sheet& sheet) {
    std::vector<Block> blocks;
    std::size_t margin = 0;
    for (Row& row : rows_of(sheet)) {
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
        throw Error(sheet.source().at_line(1), "no row begins with pre, post, incidence, place or transition",
                    "Put such a word in each block's corner cell; bare numbers are read with `MatrixFiles::pre` and "
                    "`MatrixFiles::post`, or `MatrixFiles::incidence`. "
                    "For a machine, pnsim fsm info shows the layouts");
    }
    return blocks;
}

}  // namespace pnsim::formats
