// The figures by interval as a page shows them: in order of interest, and with the worst interval marked.
#pragma once

#include <optional>
#include <vector>

#include "report/labels.hpp"

namespace pnsim::report {

/// The row in which a figure is at its highest or its lowest.
struct Extreme {
    std::size_t row = 0;
    /// The number of other rows whose confidence intervals overlap its own.
    std::size_t rivals = 0;
};

/// Returns nothing if the values are all the same, or missing.
[[nodiscard]] std::optional<Extreme> extreme_of(const std::vector<Estimate>& values, bool highest);

/// The worst interval of a run, by the first figure that is known to be better when it is high or when it is low.
struct WorstInterval {
    Labels::Figure figure;
    Estimate value;
    Extreme extreme;
};

/// The columns that have a value in some interval. Those with a goal come first.
[[nodiscard]] std::vector<Series::Column> figures_by_interval(const Results& results, const Labels& labels);
[[nodiscard]] std::optional<WorstInterval> worst_interval(const Results& results, const Labels& labels);
void add_interval_table(Document& document, const Results& results, const TableOptions& options, const Labels& labels);

}  // namespace pnsim::report
