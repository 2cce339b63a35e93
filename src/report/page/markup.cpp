// Escapes text and builds elements and tables for HTML and SVG.
#include "report/page/markup.hpp"

#include <fmt/format.h>
#include <tinyxml2.h>

#include <algorithm>

#include "pnsim/results/provenance.hpp"
#include "support/words.hpp"

namespace pnsim::report {

std::string escaped(std::string_view text) {
    tinyxml2::XMLPrinter printer;
    printer.PushText(printable(without_folders(text)).c_str());
    return printer.CStr();
}

std::string element(std::string_view tag, std::string_view markup) {
    return fmt::format("<{}>{}</{}>", tag, markup, tag.substr(0, tag.find(' ')));
}

// A number takes two HTML cells, so that its column lines up at the ± sign.
std::string as_html(const Grid& grid) {
    std::vector<bool> filled;
    for (const std::vector<Cell>& row : grid.rows()) {
        filled.resize(std::max(filled.size(), row.size()));
        for (std::size_t c = 0; c < row.size(); ++c) filled[c] = filled[c] || !row[c].empty();
    }
    std::string head;
    for (std::size_t c = 0; c < std::min(filled.size(), grid.headings().size()); ++c) {
        if (filled[c]) head += element(c < grid.first_number() ? "th" : "th colspan=2", escaped(grid.headings()[c]));
    }
    const Cell blank("");
    std::string body;
    for (const std::vector<Cell>& row : grid.rows()) {
        body += "<tr>";
        for (std::size_t c = 0; c < filled.size(); ++c) {
            if (!filled[c]) continue;
            const Cell& cell = c < row.size() ? row[c] : blank;
            body += c < grid.first_number()
                        ? element("td", escaped(cell.text + cell.interval))
                        : element("td class=n", escaped(cell.text)) + element("td class=h", escaped(cell.interval));
        }
        body += "</tr>\n";
    }
    return element("div class=table", element("table", (head.empty() ? "" : element("thead", element("tr", head))) +
                                                           element("tbody", body)));
}

}  // namespace pnsim::report
