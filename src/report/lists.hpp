// Lists of names and markings, as the reports on a net's behaviour and structure show them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/report/report.hpp"

namespace pnsim::report {

/// "yes", "no" or "unknown".
[[nodiscard]] const char* yes_or_no(std::optional<bool> holds);
/// "name: ", or nothing for a net without a name.
[[nodiscard]] std::string heading(const std::string& name);
/// The line that ends a list of `all` rows if the table does not show them all.
[[nodiscard]] std::string more_of(std::size_t all, const TableOptions& options);
/// Joins the items with commas, and leaves out the middle ones if there are too many.
[[nodiscard]] std::string joined(std::vector<std::string> items, const TableOptions& options);
[[nodiscard]] std::string marking_text(const std::vector<std::string>& places, const std::vector<std::int64_t>& marking,
                                       const TableOptions& options);
[[nodiscard]] std::vector<std::string> names_at(const std::vector<std::uint32_t>& indices,
                                                const std::vector<std::string>& names);

}  // namespace pnsim::report
