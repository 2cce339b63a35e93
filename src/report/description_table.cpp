// Sets the description of a net as text.
#include <fmt/format.h>

#include "pnsim/report/report.hpp"
#include "report/grid.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using report::counted;

template <class Item, class ToRow>
std::string section(const char* title, const std::vector<Item>& items, const TableOptions& options,
                    const ToRow& to_row) {
    if (items.empty()) return {};
    report::Grid grid({}, 3);
    for (std::size_t i = 0; i < std::min(items.size(), options.most_rows); ++i) grid.add(to_row(items[i]));
    std::string text = fmt::format("\n{}\n{}", title, grid.text());
    if (items.size() > options.most_rows)
        text += options.spelling(
            fmt::format("  and {} more; `TableOptions::most_rows` shows them.\n", items.size() - options.most_rows));
    return text;
}

}  // namespace

std::string as_table(const Description& description, const TableOptions& options) {
    using Row = std::vector<std::string>;
    std::string text =
        fmt::format("{}{} net, read as {}.\n", description.name.empty() ? "" : printable(description.name) + ": ",
                    description.timed_transitions > 0 ? "a timed" : "an untimed", description.dialect);
    text +=
        fmt::format("{} with {}; {} ({} timed); {} ({} inhibitor).\n", counted(description.places.size(), "place"),
                    counted(description.initial_tokens, "token"), counted(description.transitions.size(), "transition"),
                    description.timed_transitions, counted(description.arcs, "arc"), description.inhibitor_arcs);
    if (!description.time_unit.empty()) text += "Times are in " + printable(description.time_unit) + ".\n";
    const auto definition = [](const Description::Definition& d) { return Row{d.name, d.expression}; };
    const auto node = [](const Description::Node& n) { return Row{n.name, n.arcs, n.settings}; };
    const auto flow = [](const Description::Flow& f) {
        return Row{f.name, listed(f.places), f.inferred ? "(inferred)" : ""};
    };
    const auto numbered = [&](const std::string& name) {
        return Row{name, std::to_string(&name - description.classes.data() + 1)};
    };
    return text + section("Parameters", description.parameters, options, definition) +
           section("Classes of customers", description.classes, options, numbered) +
           section("Attributes of customers", description.attributes, options, definition) +
           section("Places", description.places, options, node) +
           section("Transitions", description.transitions, options, node) +
           section("Flows", description.flows, options, flow) +
           section("Measures", description.measures, options, definition);
}

}  // namespace pnsim
