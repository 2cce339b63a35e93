// The names along the sides of a grid.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/machine/grid.hpp"

namespace pnsim::formats {

enum class Side : bool { columns, rows };

[[nodiscard]] inline Side other(Side side) { return side == Side::columns ? Side::rows : Side::columns; }

/// The headings of a grid, or its labels.
struct Axis {
    const Grid& grid;
    Side side;

    [[nodiscard]] std::size_t size() const { return side == Side::columns ? grid.columns() : grid.rows.size(); }
    [[nodiscard]] std::string_view as_written(std::size_t i) const {
        return side == Side::columns ? grid.heading(i) : grid.label(i);
    }
    [[nodiscard]] std::string_view name(std::size_t i) const { return name_in(as_written(i)); }
    [[nodiscard]] SourcePosition position(std::size_t i) const {
        return side == Side::columns ? grid.heading_position(i) : grid.label_position(i);
    }
    /// The cells that one name heads.
    [[nodiscard]] std::size_t depth() const { return Axis{grid, other(side)}.size(); }
    [[nodiscard]] std::string_view cell(std::size_t i, std::size_t across) const {
        return side == Side::columns ? grid.cell(across, i) : grid.cell(i, across);
    }
    [[nodiscard]] std::string noun() const { return side == Side::columns ? "column" : "row"; }
};

/// Finds names as they are, or else in other letter case, unless two are then the same.
class Finder {
public:
    explicit Finder(const Symbols& names) : names_(names) {}

    /// Symbols::absent if there is none such.
    std::uint32_t find(std::string_view name);

private:
    const Symbols& names_;
    Symbols folded_;
    std::vector<std::uint32_t> originals_;
};

/// Throws Error for one that is empty or repeated.
[[nodiscard]] Symbols names_on(const Axis& axis);

/// For each name on the axis, its number among the known. Throws Error unless each of those is there once.
[[nodiscard]] std::vector<std::uint32_t> matched(const Axis& axis, Finder& finder, const Symbols& known,
                                                 const std::string& what);

enum class ShortRows : bool { refused, allowed };

/// Throws Error for a cell that has no heading.
void check_widths(const Grid& grid, ShortRows short_rows);

}  // namespace pnsim::formats
