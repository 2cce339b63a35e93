// Sets invariants and the token game as text.
#include <fmt/format.h>

#include <algorithm>

#include "pnsim/model/expression.hpp"
#include "pnsim/report/markings.hpp"
#include "report/grid.hpp"
#include "report/lists.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using report::counted;
using report::heading;
using report::joined;
using report::marking_text;
using report::more_of;
using Texts = std::vector<std::string>;

/// Adds a row for each event, with the title in the first of them.
void add_events(report::Grid& grid, const std::string& title, const std::vector<Turn::Event>& events, bool is_timed,
                const TableOptions& options) {
    for (std::size_t i = 0; i < std::min(events.size(), options.most_rows); ++i) {
        grid.add(
            {i == 0 ? title : "", events[i].transition + (is_timed ? fmt::format(" at {:.6g}", events[i].time) : "")});
    }
    if (events.size() > options.most_rows)
        grid.add({"", fmt::format("and {} more", events.size() - options.most_rows)});
}

std::string equation(const Invariant& invariant, const Texts& names) {
    std::string text;
    for (const Invariant::Term& term : invariant.terms) {
        const bool negative = term.weight.front() == '-';
        const std::string size = term.weight.substr(negative ? 1 : 0);
        if (!text.empty()) text += negative ? " - " : " + ";
        text += (size == "1" ? "" : size + " * ") + printable(name_in_expression(names[term.node]));
    }
    return invariant.total.empty() ? text : text + " = " + invariant.total;
}

std::string section(const std::string& title, const Invariants::Family& family, const Texts& names,
                    const TableOptions& options) {
    std::string text = fmt::format("\n{}: {}{}\n", title, family.members.size(),
                                   family.complete ? "" : " so far (PARTIAL: the search was stopped)");
    for (std::size_t i = 0; i < std::min(family.members.size(), options.most_rows); ++i) {
        text += "  " + equation(family.members[i], names) + "\n";
    }
    return text + more_of(family.members.size(), options);
}

/// Says which nodes are in none of the invariants, or gives `if_all` if every node is in one.
std::string coverage(const Invariants::Family& family, const Texts& names, const std::string& if_all) {
    std::vector<bool> covered(names.size());
    for (const Invariant& invariant : family.members) {
        for (const Invariant::Term& term : invariant.terms) covered[term.node] = true;
    }
    Texts outside;
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (!covered[i]) outside.push_back(printable(names[i]));
    }
    if (family.members.empty()) return "";
    if (outside.empty()) return if_all;
    return family.complete ? "In none of these: " + listed(outside) + ".\n" : "";
}

}  // namespace

std::vector<std::string> marked_places(const std::vector<std::string>& places,
                                       const std::vector<std::int64_t>& marking) {
    // In "a, b: 2" the count would seem to be that of both.
    const bool needs_counts =
        std::ranges::any_of(marking, [](std::int64_t tokens) { return tokens != 0 && tokens != 1; });
    Texts marked;
    for (std::size_t p = 0; p < marking.size(); ++p) {
        if (marking[p] == 0) continue;
        const std::string tokens = marking[p] == omega ? "ω" : std::to_string(marking[p]);
        marked.push_back(printable(places[p]) + (needs_counts ? ": " + tokens : ""));
    }
    return marked;
}

std::string as_table(const Turn& turn, const TableOptions& options) {
    if (turn.why) {
        std::string text =
            quote(turn.why->transition) + (turn.why->obstacles.empty() ? " can fire.\n" : " cannot fire:\n");
        for (const std::string& obstacle : turn.why->obstacles) text += "  " + obstacle + "\n";
        return text;
    }
    report::Grid grid({}, 2);
    add_events(grid, "Fired", turn.fired, turn.time.has_value(), options);
    grid.add({"Marking", marking_text(turn.places, turn.marking, options)});
    for (std::size_t p = 0, rows = 0; p < turn.marking_by_class.size() && rows < options.most_rows; ++p) {
        if (turn.marking[p] == 0 || turn.marking_by_class[p].empty()) continue;
        grid.add({"  in " + printable(turn.places[p]), marking_text(turn.classes, turn.marking_by_class[p], options)});
        ++rows;
    }
    grid.add({"Can fire", turn.moves.empty() ? "nothing" : joined(turn.moves, options)});
    add_events(grid, "Future", turn.future, true, options);
    return (turn.time ? fmt::format("Time {:.6g}, after ", *turn.time) : "After ") + counted(turn.firings, "firing") +
           "\n" + grid.text();
}

std::string as_table(const Invariants& found, const TableOptions& options) {
    return heading(found.name) + counted(found.places.size(), "place") + " and " +
           counted(found.transitions.size(), "transition") + ".\n" +
           section("Place invariants", found.place_semiflows, found.places, options) +
           coverage(found.place_semiflows, found.places,
                    "Every place is in one, so the net is bounded from any marking.\n") +
           section("Transition invariants (firings that restore the marking)", found.transition_semiflows,
                   found.transitions, options) +
           coverage(found.transition_semiflows, found.transitions, "Every transition is in one.\n") +
           section("A basis of the place invariants of any sign", found.place_flows, found.places, options);
}

}  // namespace pnsim
