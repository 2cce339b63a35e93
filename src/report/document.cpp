// Assembles a report's sections, legend and footer, and sets them as plain text.
#include "report/document.hpp"

#include <fmt/format.h>

#include "support/words.hpp"

namespace pnsim::report {

void Document::add(std::string title, Grid grid, std::vector<std::string> remarks) {
    if (!grid.empty()) sections.push_back({std::move(title), std::move(grid), std::move(remarks)});
}

std::string Document::legend(const std::string& time_unit) const {
    bool lacks_an_interval = false;
    bool has_a_bound = false;
    for (const Section& section : sections) {
        for (const std::vector<Cell>& row : section.grid.rows()) {
            for (const Cell& cell : row) {
                lacks_an_interval = lacks_an_interval || cell.notation == Cell::Notation::unknown_interval;
                has_a_bound = has_a_bound || cell.notation == Cell::Notation::upper_bound;
            }
        }
    }
    std::string words;
    if (lacks_an_interval) words += " ± ? has too little data for one.";
    if (has_a_bound) words += " < bounds what was never seen.";
    if (!time_unit.empty()) words += fmt::format(" Times are in {0}, and rates per {0}.", printable(time_unit));
    return words;
}

std::string Document::text() const {
    std::string all = headline + "\n";
    for (const auto& [title, grid, remarks] : sections) {
        all += "\n" + (title.empty() ? "" : title + "\n") + grid.text();
        for (const std::string& remark : remarks) all += "  " + remark + "\n";
    }
    if (!footer.empty()) all += "\n";
    for (const std::string& line : footer) all += line + "\n";
    return all;
}

std::string line_of(const Provenance& provenance) {
    const std::string options(trimmed(provenance.changes + " " + provenance.options));
    return printable("pnsim " + provenance.version + ", model " + provenance.model +
                     (options.empty() ? "" : ", " + options));
}

}  // namespace pnsim::report
