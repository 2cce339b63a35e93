// The rows are handed over in pieces, so a table of millions of states takes no memory of its own.
#include "statespace/explicit/state_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/words.hpp"

namespace pnsim::statespace {
namespace {

void end_row(std::string& text, const TextSink& sink) {
    constexpr std::size_t piece = 1U << 16U;
    text += '\n';
    if (text.size() < piece) return;
    sink(text);
    text.clear();
}

void append_number(std::string& text, std::string_view before, std::int64_t number) {
    const fmt::format_int digits(number);
    text.append(before).append(digits.data(), digits.size());
}

}  // namespace

void write_state_table(const ListedSpace& space, const TextSink& sink) {
    std::string text = "state";
    for (PlaceId p = 0; p < space.net().places.size(); ++p) text += "," + csv_cell(net::place_label(space.net(), p));
    end_row(text, sink);
    Marking marking;
    for (StateId state = 0, markings = 0; state < space.states(); ++state) {
        if (space.marking_number(state) < markings) continue;
        append_number(text, "M", markings++);
        space.read(state, marking);
        for (const Tokens tokens : marking) append_number(text, ",", tokens);
        end_row(text, sink);
    }
    sink(text);
}

void write_edge_table(const ListedSpace& space, const TextSink& sink) {
    std::vector<std::string> cells;
    for (TransitionId t = 0; t < space.net().transitions.size(); ++t)
        cells.push_back("," + csv_cell(net::transition_label(space.net(), t)));
    std::string text = "from,transition,to\n";
    using Row = std::array<std::uint32_t, 3>;
    std::vector<Row> rows;
    const auto write_rows = [&] {
        std::ranges::sort(rows);
        rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
        for (const auto& [from, t, to] : rows) {
            append_number(text, "M", from);
            append_number(text += cells[t], ",M", to);
            end_row(text, sink);
        }
        rows.clear();
    };
    const EdgeTable edges = space.edges();
    for (StateId state = 0; state < edges.sources; ++state) {
        const std::span<const StateId> targets = edges.of(state);
        const std::span<const TransitionId> fired = space.firings(state);
        for (std::size_t i = 0; i < targets.size(); ++i)
            rows.push_back({space.marking_number(state), fired[i], space.marking_number(targets[i])});
        // The state classes of one marking may lie far apart, so their rows wait until the end.
        if (space.preserves_branching()) write_rows();
    }
    write_rows();
    sink(text);
}

}  // namespace pnsim::statespace
