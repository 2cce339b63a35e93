// Indexes nodes by the part of their names before the colours.
#include "model/copies.hpp"

#include <algorithm>

namespace pnsim {
namespace {

std::size_t start_of_colours(std::string_view name) {
    return name.ends_with(']') ? name.rfind('[') : std::string_view::npos;
}

std::string without_blanks_in_colours(std::string_view name) {
    std::string text(name);
    const auto colours = text.begin() + static_cast<std::ptrdiff_t>(std::min(start_of_colours(name), name.size()));
    text.erase(std::remove(colours, text.end(), ' '), text.end());
    return text;
}

}  // namespace

bool is_unfolded(const Net& net) { return net.dialect.find(symmetric_dialect) != std::string::npos; }

Copies::Copies(std::span<const std::string> names) {
    for (std::uint32_t node = 0; node < names.size(); ++node) {
        const std::string& name = names[node];
        nodes_[without_blanks_in_colours(name)].push_back(node);
        if (const std::size_t start = start_of_colours(name); start != std::string::npos)
            nodes_[name.substr(0, start)].push_back(node);
    }
}

std::vector<std::uint32_t> Copies::find(std::string_view name) const {
    auto found = nodes_.find(without_blanks_in_colours(name));
    if (found == nodes_.end()) found = nodes_.find(std::string(name));
    return found == nodes_.end() ? std::vector<std::uint32_t>{} : found->second;
}

}  // namespace pnsim
