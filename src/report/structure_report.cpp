// Writes the structure of a net as a table and as JSON.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "pnsim/model/expression.hpp"
#include "pnsim/report/markings.hpp"
#include "report/grid.hpp"
#include "report/json_object.hpp"
#include "report/lists.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

struct ClassRow {
    bool Structure::Classes::*member;
    const char* key;
    const char* title;
};

constexpr std::array<ClassRow, 10> class_rows{{
    {&Structure::Classes::ordinary, "ordinary", "Ordinary"},
    {&Structure::Classes::pure, "pure", "Pure"},
    {&Structure::Classes::connected, "connected", "Connected"},
    {&Structure::Classes::strongly_connected, "strongly_connected", "Strongly connected"},
    {&Structure::Classes::state_machine, "state_machine", "State machine"},
    {&Structure::Classes::marked_graph, "marked_graph", "Marked graph"},
    {&Structure::Classes::free_choice, "free_choice", "Free choice"},
    {&Structure::Classes::extended_free_choice, "extended_free_choice", "Extended free choice"},
    {&Structure::Classes::asymmetric_choice, "asymmetric_choice", "Asymmetric choice"},
    {&Structure::Classes::workflow, "workflow", "Workflow net"},
}};

struct LinearRow {
    Structure::LinearProperty Structure::*member;
    std::vector<std::string> Structure::*nodes;
    const char* key;
    const char* title;
    const char* system;
};

constexpr std::array<LinearRow, 4> linear_rows{{
    {&Structure::structurally_bounded, &Structure::places, "structurally_bounded", "Structurally bounded",
     "y·C ≤ 0 for y"},
    {&Structure::conservative, &Structure::places, "conservative", "Conservative", "y·C = 0 for y"},
    {&Structure::consistent, &Structure::transitions, "consistent", "Consistent", "C·x = 0 for x"},
    {&Structure::repetitive, &Structure::transitions, "repetitive", "Repetitive", "C·x ≥ 0 for x"},
}};

/// Pre, Post and C, with a row for each place, if they fit on a screen or everything is to be shown.
std::string matrices_text(const Structure& found, const TableOptions& options) {
    constexpr std::size_t widest = 110;
    constexpr std::size_t most_cells = 1'000'000;
    std::size_t width = 0;
    for (const std::string& name : found.transitions) width += 2 + name.size();
    const bool fits = found.places.size() <= options.most_rows && (width <= widest || options.most_rows > most_cells);
    if (found.entries.empty() || !fits || found.places.size() * found.transitions.size() > most_cells) return "";
    const auto matrix = [&](const char* title, const auto& value_of) {
        std::vector<std::vector<std::string>> cells(found.places.size(),
                                                    std::vector<std::string>(found.transitions.size() + 1, "0"));
        for (const Structure::Entry& entry : found.entries)
            cells[entry.place][entry.transition + 1] = std::to_string(value_of(entry));
        std::vector<std::string> headings{title};
        for (const std::string& name : found.transitions) headings.push_back(printable(name));
        report::Grid grid(std::move(headings));
        for (std::size_t p = 0; p < cells.size(); ++p) {
            cells[p].front() = found.places[p];
            grid.add(std::move(cells[p]));
        }
        return "\n" + grid.text();
    };
    return matrix("Pre", [](const Structure::Entry& entry) { return entry.pre; }) +
           matrix("Post", [](const Structure::Entry& entry) { return entry.post; }) +
           matrix("C", [](const Structure::Entry& entry) { return static_cast<std::int64_t>(entry.post - entry.pre); });
}

std::string properties_text(const Structure& found, const TableOptions& options) {
    report::Grid grid({}, 3);
    for (const ClassRow& row : class_rows) grid.add({row.title, report::yes_or_no(found.classes.*row.member), ""});
    for (const LinearRow& row : linear_rows) {
        const Structure::LinearProperty& property = found.*row.member;
        const std::string proof = fmt::format("{} = ({})", row.system, report::joined(property.vector, options));
        grid.add({row.title, report::yes_or_no(property.holds), property.vector.empty() ? "" : proof});
    }
    grid.add({"Siphon-trap property", report::yes_or_no(found.siphon_trap_property), ""});
    return "\n" + grid.text();
}

std::string sets_text(const Structure& found, const Structure::PlaceSets& sets, const char* title,
                      const char* if_unmarked, const TableOptions& options) {
    std::string text = fmt::format("\n{}: {}{}\n", title, sets.members.size(),
                                   sets.complete ? "" : " so far (PARTIAL: the search was stopped)");
    for (std::size_t i = 0; i < std::min(sets.members.size(), options.most_rows); ++i) {
        const Structure::PlaceSet& set = sets.members[i];
        text +=
            fmt::format("  {{{}}}{}\n", printable(report::joined(report::names_at(set.places, found.places), options)),
                        set.has_marked_trap ? "" : if_unmarked);
    }
    return text + report::more_of(sets.members.size(), options);
}

std::string conclusions_text(const Structure& found) {
    std::string text;
    const auto add = [&](const std::string& sentence) { text += sentence.empty() ? "" : "  " + sentence + "\n"; };
    add(found.live.reason);
    if (found.live.holds != true) add(found.deadlock_free.reason);
    add(found.bounded.reason);
    if (!found.voided_by.empty()) {
        add("The theorems on siphons and traps do not apply, because it has " + listed(found.voided_by) + ".");
    } else if (!found.classes.ordinary) {
        add("The theorems on siphons and traps do not apply, because it is not ordinary.");
    }
    if (!found.live.holds) add("No theorem here decides whether it is live; pnsim reach may.");
    return "\nWhat follows\n" + text;
}

}  // namespace

std::string as_table(const Structure& found, const TableOptions& options) {
    return report::heading(found.name) + report::counted(found.places.size(), "place") + " and " +
           report::counted(found.transitions.size(), "transition") + ".\n" + matrices_text(found, options) +
           properties_text(found, options) +
           sets_text(found, found.siphons, "Minimal siphons", " holds no marked trap", options) +
           sets_text(found, found.traps, "Minimal traps", " starts empty", options) + conclusions_text(found);
}

std::string as_json(const Structure& found) {
    using report::JsonObject;
    JsonObject classes;
    for (const ClassRow& row : class_rows) classes.add(row.key, found.classes.*row.member);
    JsonObject json;
    json.add("name", found.name).add("complete", found.complete).add("classes", classes);
    for (const LinearRow& row : linear_rows) {
        const Structure::LinearProperty& property = found.*row.member;
        JsonObject weights;
        for (std::size_t i = 0; i < property.vector.size(); ++i)
            weights.add((found.*row.nodes)[i], report::RawJson{property.vector[i]});
        json.add(row.key, property.holds)
            .add(std::string(row.key) + "_vector", report::json_if(property.holds == true, [&] { return weights; }));
    }
    const auto names = [&](const Structure::PlaceSet& set) { return report::names_at(set.places, found.places); };
    const auto& deadlock_free = found.deadlock_free.holds;
    return json.add("siphons", found.siphons.members, names)
        .add("traps", found.traps.members, names)
        .add("siphon_trap_property", found.siphon_trap_property)
        .add("bounded", found.bounded.holds)
        .add("live", found.live.holds)
        .add("deadlock", report::json_if(deadlock_free.has_value(), [&] { return !*deadlock_free; }))
        .add("voided_by", found.voided_by)
        .add("notes", found.notes)
        .line();
}

}  // namespace pnsim
