// The content of a report, before it is set as plain text or as an HTML page.
#pragma once

#include <string>
#include <vector>

#include "pnsim/report/report.hpp"
#include "report/grid.hpp"

namespace pnsim::report {

/// A report as a headline, a list of tables and a footer.
struct Document {
    /// One table, with an optional title above it and remarks below it.
    struct Section {
        std::string title;  ///< may be empty
        Grid grid;
        std::vector<std::string> remarks;
    };

    std::string headline;
    std::vector<Section> sections;
    /// The number of leading sections that a page puts above its pictures.
    std::size_t summary = 0;
    std::vector<std::string> footer;

    /// An empty grid is left out.
    void add(std::string title, Grid grid, std::vector<std::string> remarks = {});
    /// Explains the notations in the tables added so far, and the time unit. Each sentence has a space before it.
    [[nodiscard]] std::string legend(const std::string& time_unit) const;
    [[nodiscard]] std::string text() const;
};

class Labels;

/// With labels it is the document of a page, which has room for units and definitions.
[[nodiscard]] Document document_of(const Results& results, const TableOptions& options, const Labels* labels = nullptr);
[[nodiscard]] Document document_of(const SweepResults& sweep, const TableOptions& options);

/// Returns one line with the version, the hash of the model and the options.
[[nodiscard]] std::string line_of(const Provenance& provenance);

}  // namespace pnsim::report
