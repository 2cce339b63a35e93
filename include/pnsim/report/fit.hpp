// Fitted distributions and queues as text for people and for programs, and as charts.
#pragma once

#include <string>

#include "pnsim/report/report.hpp"
#include "pnsim/results/fit.hpp"

namespace pnsim {

[[nodiscard]] std::string as_table(const DurationFit& fit, const TableOptions& options = {});
[[nodiscard]] std::string as_table(const LogFit& fit, const TableOptions& options = {});

[[nodiscard]] std::string as_json(const DurationFit& fit);
[[nodiscard]] std::string as_json(const LogFit& fit);

/// The histogram of the observations, under the best laws.
[[nodiscard]] std::string as_svg(const DurationFit& fit);
/// The same for the service and the arrivals, and the schedule if there is one.
[[nodiscard]] std::string as_svg(const LogFit& fit);

}  // namespace pnsim
