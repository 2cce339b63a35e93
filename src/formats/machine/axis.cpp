#include "formats/machine/axis.hpp"

#include <algorithm>

#include "model/machines.hpp"
#include "support/words.hpp"

namespace pnsim::formats {

constexpr std::uint32_t absent = Symbols::absent;

std::uint32_t Finder::find(std::string_view name) {
    if (const std::uint32_t exact = names_.find(name); exact != absent || name.empty()) return exact;
    for (std::uint32_t i = 0, count = originals_.empty() ? names_.size() : 0; i < count; ++i) {
        const std::uint32_t folded = folded_.add(lower_case(names_[i]));
        if (folded < originals_.size()) {
            originals_[folded] = absent;
        } else {
            originals_.push_back(i);
        }
    }
    const std::uint32_t folded = folded_.find(lower_case(name));
    return folded == absent ? absent : originals_[folded];
}

Symbols names_on(const Axis& axis) {
    return names_on(axis, [&](std::size_t i) { return axis.name(i); });
}

Symbols names_on(const Axis& axis, const std::function<std::string_view(std::size_t)>& name_at) {
    Symbols names;
    names.reserve(axis.size());
    for (std::size_t i = 0; i < axis.size(); ++i) {
        if (constexpr std::size_t ahead = 16; i + ahead < axis.size()) names.prefetch(axis.name(i + ahead));
        const std::string_view name = name_at(i);
        if (name.empty()) {
            throw Error(
                axis.position(i), "this " + axis.noun() + " has no name",
                axis.side == Side::rows ? "Name it; a second table needs a file of its own" : "Name it, or remove it");
        }
        if (names.add(name) != i)
            throw Error(axis.position(i), quote(axis.name(i)) + " heads a second " + axis.noun(),
                        axis.side == Side::rows
                            ? "Rename or remove one; if a block of outputs begins above it, write output in that corner"
                            : "Rename or remove one");
    }
    return names;
}

std::vector<std::uint32_t> matched(const Axis& axis, Finder& finder, const Symbols& known, const std::string& what) {
    std::vector<std::uint32_t> numbers;
    std::vector<bool> seen(known.size());
    for (std::size_t i = 0; i < axis.size(); ++i) {
        const std::uint32_t number = numbers.emplace_back(finder.find(axis.name(i)));
        if (number == absent) {
            throw Error(axis.position(i), quote(axis.name(i)) + " is not one of the " + what,
                        suggest_among(axis.name(i), known, what));
        }
        if (seen[number])
            throw Error(axis.position(i), quote(axis.name(i)) + " heads a second " + axis.noun(), "Remove one");
        seen[number] = true;
    }
    if (numbers.size() == known.size()) return numbers;
    const auto missing = static_cast<std::uint32_t>(std::find(seen.begin(), seen.end(), false) - seen.begin());
    throw Error(axis.grid.corner(), "this block has no " + axis.noun() + " for " + quote(known[missing]),
                "Add one, with - where it has nothing");
}

void check_widths(const Grid& grid, ShortRows short_rows) {
    const std::size_t width = grid.sheet->line(grid.header).width;
    const std::size_t last = grid.columns() == 0 ? grid.margin : grid.in_sheet(grid.columns() - 1);
    for (const std::uint32_t row : grid.rows) {
        const Sheet::Line& line = grid.sheet->line(row);
        if (line.width > width && grid.end == SIZE_MAX) {
            throw Error(grid.sheet->position(row, line.width - 1),
                        quote(grid.sheet->cell(row, line.width - 1)) + " stands in a column that has no heading",
                        "Add one, or remove the cell. Put a name in quotes if it holds the delimiter");
        }
        if (line.written > last || short_rows == ShortRows::allowed) continue;
        throw Error(grid.sheet->position(row, line.written),
                    "the row ends after " + std::to_string(line.written - grid.margin - 1) + " of its " +
                        std::to_string(grid.columns()) + " cells",
                    "Fill it up, with - where there is no move or no output");
    }
}

}  // namespace pnsim::formats
