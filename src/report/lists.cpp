// Cuts long lists to what a table shows.
#include "report/lists.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "pnsim/report/markings.hpp"
#include "support/words.hpp"

namespace pnsim::report {

const char* yes_or_no(std::optional<bool> holds) {
    if (!holds) return "unknown";
    return *holds ? "yes" : "no";
}

std::string heading(const std::string& name) { return name.empty() ? "" : printable(name) + ": "; }

std::string more_of(std::size_t all, const TableOptions& options) {
    if (all <= options.most_rows) return {};
    return options.spelling(
        fmt::format("  and {} more; `TableOptions::most_rows` shows them.\n", all - options.most_rows));
}

std::string joined(std::vector<std::string> items, const TableOptions& options) {
    if (items.size() > options.most_rows) {
        const std::string gap = options.spelling(
            fmt::format("({} more; `TableOptions::most_rows` shows them)", items.size() - options.most_rows));
        const auto half = static_cast<std::ptrdiff_t>(options.most_rows / 2);
        items.insert(items.erase(items.begin() + half, items.end() - half), gap);
    }
    return fmt::format("{}", fmt::join(items, ", "));
}

std::string marking_text(const std::vector<std::string>& places, const std::vector<std::int64_t>& marking,
                         const TableOptions& options) {
    const std::vector<std::string> marked = marked_places(places, marking);
    return marked.empty() ? "no tokens" : joined(marked, options);
}

std::vector<std::string> names_at(const std::vector<std::uint32_t>& indices, const std::vector<std::string>& names) {
    std::vector<std::string> items;
    items.reserve(indices.size());
    for (const std::uint32_t index : indices) items.push_back(names[index]);
    return items;
}

}  // namespace pnsim::report
