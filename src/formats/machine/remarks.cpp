#include "formats/machine/remarks.hpp"

#include <algorithm>
#include <array>

#include "support/words.hpp"

namespace pnsim::formats {
namespace {

/// If one side of a table has more headings like "Remarks" than this, they are names of states or inputs.
constexpr std::size_t max_remarks = 8;

Symbols lower_names(const Grid& grid, std::initializer_list<Side> sides) {
    Symbols names;
    for (const Side side : sides) {
        const Axis axis{grid, side};
        for (std::size_t i = 0; i < axis.size(); ++i) names.add(lower_case(axis.name(i)));
    }
    return names;
}

bool is_among(const Symbols& names, std::string_view name) { return names.find(lower_case(name)) != Symbols::absent; }

/// Whether a cell under another heading names this line as its next state.
bool is_entered(const Axis& axis, std::size_t line) {
    const std::string name = lower_case(axis.name(line));
    for (std::size_t i = 0; i < axis.size(); ++i) {
        for (std::size_t k = 0; k < axis.depth() && i != line; ++k) {
            if (lower_case(next_state_in(axis.cell(i, k))) == name) return true;
        }
    }
    return false;
}

std::string called(const Axis& axis, std::size_t line) {
    return "The " + axis.noun() + " " + quote(axis.name(line)) + " on line " + std::to_string(axis.position(line).line);
}

/// Whether a line of the next block is a state's or an input's.
bool holds_moves(const Axis& axis, std::size_t line, Layout& layout) {
    if ((layout.start && layout.start->value == axis.name(line)) || is_entered(axis, line)) return true;
    const Symbols names = lower_names(axis.grid, {Side::columns, Side::rows});
    std::size_t moves = 0;
    std::size_t others = 0;
    for (std::size_t k = 0; k < axis.depth(); ++k) {
        const std::string_view cell = axis.cell(line, k);
        if (!is_blank(cell))
            ++(is_among(names, next_state_in(cell)) || is_among(names, name_in(cell)) ? moves : others);
    }
    if (moves == 0 || moves < others) return false;
    if (moves < axis.depth())
        layout.notes.push_back(called(axis, line) + " holds moves, so it is not taken as remarks.");
    return true;
}

template <class IsName>
void drop_unless(Grid& grid, Layout& layout, const IsName& is_name) {
    for (const Side side : {Side::columns, Side::rows}) {
        const Axis axis{grid, side};
        std::vector<std::size_t> lines;
        for (std::size_t i = 0; i < axis.size(); ++i) {
            if (is_heading_of_remarks(axis.as_written(i))) lines.push_back(i);
        }
        if (lines.size() > max_remarks) continue;
        std::erase_if(lines, [&](std::size_t line) { return is_name(axis, line); });
        if (lines.size() == axis.size()) continue;
        for (const std::size_t line : lines) layout.notes.push_back(called(axis, line) + " is taken as remarks.");
        std::ranges::reverse(lines);  // so that the numbers of the others hold
        for (const std::size_t line : lines) {
            if (side == Side::columns) {
                const std::size_t column = grid.in_sheet(line);
                grid.skipped.insert(std::ranges::lower_bound(grid.skipped, column), column);
            } else {
                grid.rows.erase(grid.rows.begin() + static_cast<std::ptrdiff_t>(line));
            }
        }
    }
}

bool is_empty(const Axis& axis, std::size_t line) {
    for (std::size_t k = 0; k < axis.depth(); ++k) {
        if (!axis.cell(line, k).empty()) return false;
    }
    return true;
}

}  // namespace

bool is_heading_of_remarks(std::string_view cell) {
    constexpr std::array<std::string_view, 5> words{"note", "remark", "comment", "description", "explanation"};
    // This is asked of millions of names, and nearly all fail here.
    if (cell.size() < 4 || (cell[3] | ' ') < 'a') return false;
    std::string word = lower_case(cell.substr(0, cell.find_first_of(" :(")));
    if (word.ends_with('s')) word.pop_back();
    return std::ranges::find(words, word) != words.end();
}

void drop_remarks(Layout& layout) {
    Grid& moves = layout.next ? *layout.next : layout.connections.value();
    drop_unless(moves, layout, [&](const Axis& axis, std::size_t line) {
        return layout.next ? holds_moves(axis, line, layout)
                           : is_among(lower_names(moves, {other(axis.side)}), axis.name(line));
    });
    if (layout.own_outputs && !layout.has_corner_words) layout.own_outputs->skipped = moves.skipped;
    if (!layout.output) return;
    drop_unless(*layout.output, layout, [&](const Axis& axis, std::size_t line) {
        return is_among(lower_names(moves, {Side::columns, Side::rows}), axis.name(line));
    });
}

void note_empty_lines(const Axis& states, Machine& machine) {
    std::vector<std::uint32_t> idle;
    for (std::uint32_t z = 0; z < states.size(); ++z) {
        if (z != machine.start && is_empty(states, z)) idle.push_back(z);
    }
    std::vector<bool> entered(idle.empty() ? 0 : states.size() + 1);
    for (std::size_t cell = 0; cell < machine.next.size() && !idle.empty(); ++cell)
        entered[machine.next[cell] + 1] = true;
    std::vector<std::string> names;
    for (const std::uint32_t z : idle) {
        if (!entered[z + 1]) names.push_back("the state " + quote(machine.states[z]));
    }
    const Axis inputs{states.grid, other(states.side)};
    for (std::uint32_t x = 0; x < inputs.size(); ++x) {
        if (is_empty(inputs, x)) names.push_back("the input " + quote(machine.inputs[x]));
    }
    if (names.empty()) return;
    machine.notes.push_back("The table has only empty cells for " + listed(names) +
                            ". If they are for remarks, head them Remarks; if there is no move, write - in one.");
}

}  // namespace pnsim::formats
