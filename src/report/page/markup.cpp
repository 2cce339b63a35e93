// Escapes text and builds elements for HTML and SVG.
#include "report/page/markup.hpp"

#include <fmt/format.h>
#include <tinyxml2.h>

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

}  // namespace pnsim::report
