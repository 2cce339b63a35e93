// The numbers of a parameter that is a table, laid out so that a subscript costs one check and one load.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

namespace pnsim::net {

/// A row is known by its offset in `cells`, where its length stands, followed by its entries. An entry is the offset of
/// another row or, at the last level, a value. The whole table is the row at offset 0.
struct LookupTable : std::enable_shared_from_this<LookupTable> {
    std::string name;
    std::vector<double> cells;
    std::vector<std::vector<std::uint32_t>> rows;  ///< by level, the offsets in rising order

    /// Both give NaN for a row that is NaN. Formulas carry that on, so it stops a run only if its value is needed.
    [[nodiscard]] double length(double row) const {
        return std::isnan(row) ? row : cells[static_cast<std::uint32_t>(row)];
    }
    /// Gives NaN also for a subscript that is out of range or is not a whole number.
    [[nodiscard]] double entry(double row, double subscript) const {
        constexpr double missing = std::numeric_limits<double>::quiet_NaN();
        if (!(subscript >= 1 && subscript <= length(row))) return missing;
        const auto whole = static_cast<std::uint32_t>(subscript);
        return whole == subscript ? cells[static_cast<std::uint32_t>(row) + whole] : missing;
    }
};

}  // namespace pnsim::net
