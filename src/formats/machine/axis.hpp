// Reads the names along the sides of a grid.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "formats/machine/acceptor_table.hpp"
#include "formats/machine/grid.hpp"

namespace pnsim::formats {

enum class Side : bool { columns, rows };

[[nodiscard]] inline Side other(Side side) { return side == Side::columns ? Side::rows : Side::columns; }

/// One side of a grid: either its column headings or its row labels.
struct Axis {
    const Grid& grid;
    Side side;

    [[nodiscard]] std::size_t size() const { return side == Side::columns ? grid.columns() : grid.rows.size(); }
    [[nodiscard]] std::string_view as_written(std::size_t i) const {
        return side == Side::columns ? grid.heading(i) : grid.label(i);
    }
    [[nodiscard]] std::string_view name(std::size_t i) const {
        const std::string_view text = as_written(i);
        return name_in(grid.with_arrow.empty() || text != grid.with_arrow ? text : marks_in(text).name);
    }
    [[nodiscard]] SourcePosition position(std::size_t i) const {
        return side == Side::columns ? grid.heading_position(i) : grid.label_position(i);
    }
    /// The number of cells under, or beside, each name.
    [[nodiscard]] std::size_t depth() const { return Axis{grid, other(side)}.size(); }
    [[nodiscard]] std::string_view cell(std::size_t i, std::size_t across) const {
        return side == Side::columns ? grid.cell(across, i) : grid.cell(i, across);
    }
    [[nodiscard]] std::string noun() const { return side == Side::columns ? "column" : "row"; }
};

/// Looks up names exactly or else ignoring letter case, unless that is ambiguous.
class Finder {
public:
    explicit Finder(const Symbols& names) : names_(names) {}

    /// The index of the name, or Symbols::absent.
    std::uint32_t find(std::string_view name);

private:
    const Symbols& names_;
    Symbols folded_;
    std::vector<std::uint32_t> originals_;
};

/// The names on the axis. Throws Error if one is empty or repeated.
[[nodiscard]] Symbols names_on(const Axis& axis);
/// The same, where `name_at` finds the name in each heading.
[[nodiscard]] Symbols names_on(const Axis& axis, const std::function<std::string_view(std::size_t)>& name_at);

/// For each name on the axis, its index in `known`. Throws Error unless each known name occurs exactly once.
[[nodiscard]] std::vector<std::uint32_t> matched(const Axis& axis, Finder& finder, const Symbols& known,
                                                 const std::string& what);

/// Whether a row may have fewer cells than the header.
enum class ShortRows : bool { refused, allowed };

/// Throws Error for a cell that has no heading.
void check_widths(const Grid& grid, ShortRows short_rows);

}  // namespace pnsim::formats
