// Gives the library's version, and removes folders from the file names that results quote.
#include "pnsim/results/provenance.hpp"

namespace pnsim {

std::string_view version() { return PNSIM_VERSION; }

std::string without_folders(std::string_view text) {
    std::string kept;
    for (std::size_t key = text.find("file"); key != std::string_view::npos; key = text.find("file")) {
        const std::size_t equals = text.find_first_not_of(' ', key + 4);
        const bool is_argument = equals != std::string_view::npos && text[equals] == '=';
        const std::size_t opening = is_argument ? text.find_first_not_of(' ', equals + 1) : std::string_view::npos;
        const bool is_path = opening != std::string_view::npos && text[opening] == '"';
        const std::size_t passed = is_path ? opening + 1 : key + 4;
        kept += text.substr(0, passed);
        text.remove_prefix(passed);
        if (is_path) text.remove_prefix(text.substr(0, text.find('"')).find_last_of("/\\") + 1);
    }
    return kept + std::string(text);
}

}  // namespace pnsim
