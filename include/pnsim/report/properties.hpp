// The answers to properties as text.
#pragma once

#include <string>

#include "pnsim/report/report.hpp"
#include "pnsim/results/properties.hpp"

namespace pnsim {

[[nodiscard]] std::string as_table(const PropertyAnswers& found, const TableOptions& options = {});
[[nodiscard]] std::string as_json(const PropertyAnswers& found);

}  // namespace pnsim
