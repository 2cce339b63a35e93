// The closed-form figures of a queue as a table and as JSON.
#pragma once

#include "pnsim/report/report.hpp"
#include "pnsim/results/queue_figures.hpp"

namespace pnsim {

[[nodiscard]] std::string as_table(const QueueFigures& figures, const TableOptions& options = {});
[[nodiscard]] std::string as_json(const QueueFigures& figures);

}  // namespace pnsim
