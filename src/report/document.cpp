#include "report/document.hpp"

#include "model/words.hpp"

namespace pnsim::report {

void Document::add(std::string title, Grid grid, std::vector<std::string> remarks) {
    if (!grid.empty()) sections.push_back({std::move(title), std::move(grid), std::move(remarks)});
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
