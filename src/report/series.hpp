// Many results side by side, a row for each: the intervals of a run, or the points of a sweep.
#pragma once

#include <string>
#include <vector>

#include "pnsim/report/report.hpp"

namespace pnsim::report {

struct Series {
    struct Row {
        std::vector<std::string> keys;
        const Breakdown* results = nullptr;
    };

    std::vector<std::string> headings;  ///< of the keys
    std::vector<Row> rows;

    /// Its columns are the measures, then the figures of each flow, then those of each node.
    [[nodiscard]] std::string table(const TableOptions& options) const;
    [[nodiscard]] std::string csv() const;
};

[[nodiscard]] Series intervals_of(const Results& results);

}  // namespace pnsim::report
