// What a report says, before it is set as text or as a page.
#pragma once

#include <string>
#include <vector>

#include "pnsim/report/report.hpp"
#include "report/grid.hpp"

namespace pnsim::report {

struct Document {
    struct Section {
        std::string title;  ///< may be empty
        Grid grid;
        std::vector<std::string> remarks;
    };

    std::string headline;
    std::vector<Section> sections;
    std::size_t summary = 0;  ///< how many of the first sections a page puts above its pictures
    std::vector<std::string> footer;

    /// An empty grid is left out.
    void add(std::string title, Grid grid, std::vector<std::string> remarks = {});
    /// Explains the signs that the tables so far have, and the unit. Each sentence has a blank before it.
    [[nodiscard]] std::string legend(const std::string& time_unit) const;
    [[nodiscard]] std::string text() const;
};

[[nodiscard]] Document document_of(const Results& results, const TableOptions& options);
[[nodiscard]] Document document_of(const SweepResults& sweep, const TableOptions& options);

/// "pnsim 1.0.0, model 0123456789abcdef, --seed 1".
[[nodiscard]] std::string line_of(const Provenance& provenance);

}  // namespace pnsim::report
