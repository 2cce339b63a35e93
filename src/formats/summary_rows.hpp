// Detects totals, averages and other summary rows that a spreadsheet's author added to the observations.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "formats/table.hpp"

namespace pnsim::formats {

/// Whether the cell is "Total", "Sum:" or the like, in one of several languages.
[[nodiscard]] bool is_word_for_total(std::string_view cell);
/// Whether it is "Average", "Max" or the like.
[[nodiscard]] bool is_word_for_statistic(std::string_view cell);

/// For each row, whether it sums up others. `values` are the numbers in `column`, and NaN where there is none. Throws
/// Error for a row that may be either a summary or an observation.
[[nodiscard]] std::vector<bool> find_summary_rows(std::span<const Row> rows, std::size_t column,
                                                  std::span<const double> values);

}  // namespace pnsim::formats
