// Writes estimates for the top of a page: with few digits, shares as percentages, and times in a unit that suits them.
#pragma once

#include <string>

#include "report/labels.hpp"

namespace pnsim::report {

/// Three significant digits, or as many as tell a share from 1. The interval is given if it shows in those digits.
[[nodiscard]] std::string plain_number(const Estimate& estimate);
/// "25.4%", "7.09 ± 0.05 min" or "0.746 per min".
[[nodiscard]] std::string plain_number(const Estimate& estimate, Quantity quantity, const Labels& labels);
[[nodiscard]] Estimate scaled(const Estimate& estimate, double factor);

}  // namespace pnsim::report
