// Reads the table of an acceptor. docs/guides/acceptors.md shows the layouts.
#include "formats/machine/acceptor_table.hpp"

#include <algorithm>
#include <utility>

#include "formats/machine/axis.hpp"
#include "formats/machine/fields.hpp"
#include "formats/machine/remarks.hpp"
#include "formats/machine/two_tables.hpp"
#include "formats/readers.hpp"
#include "model/machines.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

enum class Setting : std::uint8_t { none, kind, starts, finals };

Setting setting_called(std::string_view word) {
    if (word.size() < 4 || word.size() > 16) return Setting::none;
    std::string plain = lower_case(trimmed(word));
    if (plain.ends_with('s')) plain.pop_back();
    if (plain.ends_with(" state")) plain.resize(plain.size() - 6);
    if (plain == "kind") return Setting::kind;
    if (plain == "start" || plain == "initial") return Setting::starts;
    return plain == "final" || plain == "accepting" ? Setting::finals : Setting::none;
}

/// The marks of a cell that has nothing else, as in a row or a column of marks.
std::optional<Marked> lone_marks(std::string_view cell) {
    Marked marks = marks_in(cell);
    marks.accepts = marks.accepts || marks.name == "F";
    return marks.name.empty() || marks.name == "F" ? std::optional(marks) : std::nullopt;
}

/// The name in a cell. A second apostrophe keeps a blank at its end.
std::string_view acceptor_name_in(std::string_view cell) {
    const bool is_closed = cell.starts_with('\'') && (cell.ends_with(" '") || cell.ends_with("\t'"));
    return is_closed ? cell.substr(1, cell.size() - 2) : name_in(cell);
}

std::string without_blanks(std::string_view name) {
    std::string compact(name);
    std::erase(compact, ' ');
    return compact;
}

/// Splits at each of the marks that is neither quoted by a backslash nor inside braces.
std::vector<std::string_view> members_in(std::string_view list, std::string_view marks) {
    std::vector<std::string_view> members;
    int depth = 0;
    for (std::size_t begin = 0, at = 0; at <= list.size(); ++at) {
        if (at == list.size() || (depth == 0 && marks.find(list[at]) != std::string_view::npos)) {
            if (const std::string_view member = trimmed(list.substr(begin, at - begin)); !member.empty())
                members.push_back(member);
            begin = at + 1;
        } else if (list[at] == '\\') {
            at += at + 1 < list.size() ? 1 : 0;
        } else {
            depth += list[at] == '{' ? 1 : (list[at] == '}' ? -1 : 0);
        }
    }
    return members;
}

/// Finds the states that a cell names. A state's own name may look like a set, and then goes first.
class CellReader {
public:
    explicit CellReader(const Symbols& states) : finder_(states) {
        for (std::uint32_t z = 0; z < states.size(); ++z) {
            if (states[z].find(',') != std::string_view::npos &&
                compact_.add(without_blanks(states[z])) == listed_.size())
                listed_.push_back(z);
        }
    }

    /// Appends the states. Returns the first name that is no state's, if there is one.
    std::optional<std::string> read(std::string_view cell, std::vector<StateIndex>& states) {
        if (is_blank(cell) || add(acceptor_name_in(cell), states)) return std::nullopt;
        if (cell.starts_with('{') && cell.ends_with('}')) cell = trimmed(cell.substr(1, cell.size() - 2));
        if (cell == "∅" || cell == "Ø" || cell == "ø" || cell == "⌀" || cell == "φ" || cell == "ϕ" || cell == "Φ")
            return std::nullopt;
        for (const std::string_view member : members_in(cell, ",;|")) {
            if (add(without_backslashes(member), states)) continue;
            for (const std::string_view word : members_in(member, " \t")) {
                if (!add(without_backslashes(word), states)) return without_backslashes(word);
            }
        }
        return std::nullopt;
    }

private:
    bool add(std::string_view name, std::vector<StateIndex>& states) {
        std::uint32_t state = finder_.find(name);
        if (state == Symbols::absent && !listed_.empty()) {
            if (const std::uint32_t found = compact_.find(without_blanks(name)); found != Symbols::absent)
                state = listed_[found];
        }
        if (state != Symbols::absent) states.push_back(StateIndex{state});
        return state != Symbols::absent;
    }

    Finder finder_;
    Symbols compact_;  ///< the names that have commas, without their blanks
    std::vector<std::uint32_t> listed_;
};

class AcceptorTable {
public:
    explicit AcceptorTable(const Sheet& sheet) : sheet_(sheet), grid_{&sheet} {
        std::size_t first = 0;
        std::size_t end = sheet.size();
        for (; first < end && (is_setting(first) || is_title(first)); ++first) take_setting(first);
        while (end > first && (is_setting(end - 1) || is_footer(end - 1))) --end;
        if (first < end && first + 2 < sheet.size() && is_row_of_marks(first)) marks_row_ = first++;
        if (first + 1 >= sheet.size()) return;
        end = std::max(end, first + 2);
        find_grid(first, end);
        find_marks();
        take_last_rows(end);
    }

    /// Whether the sheet says that it is an acceptor, or has an acceptor's marks and mostly cells that name states.
    [[nodiscard]] bool is_acceptor() const {
        if (kind_) return find_machine_kind(*kind_) == MachineKind::acceptor;
        const bool names_finals = has_stars_ || marks_row_ || !finals_.empty();
        if (grid_.rows.empty() || (!names_finals && (!has_arrows_ || two_tables_in(sheet_)))) return false;
        const bool begins_with_outputs =
            hangs(sheet_, grid_.header + 2) && sheet_.indent(grid_.header) == sheet_.indent(grid_.header + 1);
        if (begins_with_outputs && !marks_column_) return false;
        const std::string_view corner = sheet_.cell(grid_.header, grid_.margin);
        if (is_word_of_blocks(corner) || word_in(corner) == Word::connections) return false;
        for (std::size_t r = 0; r < grid_.rows.size(); ++r) {
            if (word_in(corner) == Word::next && word_in(grid_.label(r)) == Word::output) return false;
        }
        return side_ ? fit_of(*side_) >= 0 : std::max(fit_of(Side::rows), fit_of(Side::columns)) >= 0;
    }

    Machine read() {
        if (grid_.rows.empty())
            throw Error(sheet_.source(), "the acceptor has no table",
                        "Add a header of inputs, and a row for each state");
        Machine acceptor{.kind = MachineKind::acceptor, .position = sheet_.source(), .dialect = "a table"};
        Layout layout{.next = grid_};
        drop_remarks(layout);
        grid_ = std::move(*layout.next);
        acceptor.notes = std::move(layout.notes);
        check_widths(grid_, ShortRows::allowed);
        const Axis states{grid_, side_ ? *side_ : likelier_side(acceptor.notes)};
        acceptor.states = names_on(states, [&](std::size_t i) { return state_name(states, i); });
        CellReader reader(acceptor.states);
        const auto states_in = [&](std::size_t row, std::size_t column, std::string_view cell) {
            std::vector<StateIndex> found;
            if (const auto unknown = reader.read(cell, found)) {
                throw Error(sheet_.position(row, column), quote(*unknown) + " is not a state",
                            unknown->starts_with('{') ? "Put a set in quotes if it holds the delimiter"
                                                      : suggest_among(*unknown, acceptor.states, "states"));
            }
            return found;
        };
        const std::vector<InputIndex> inputs = read_inputs({grid_, other(states.side)}, acceptor.inputs);
        std::vector<Move> moves;
        for (std::size_t r = 0; r < grid_.rows.size(); ++r) {
            for (std::size_t c = 0; c < grid_.columns(); ++c) {
                const auto [z, x] = states.side == Side::rows ? std::pair(r, c) : std::pair(c, r);
                for (const StateIndex to : states_in(grid_.rows[r], grid_.in_sheet(c), grid_.cell(r, c)))
                    moves.push_back({static_cast<StateIndex>(z), inputs[x], to});
            }
        }
        list_moves(acceptor, std::move(moves));
        std::vector<StateIndex> starts = read_marks(states, acceptor);
        for (const Value& value : starts_)
            std::ranges::copy(states_in(value.row, value.column, value.text), std::back_inserter(starts));
        for (const Value& value : finals_) {
            for (const StateIndex z : states_in(value.row, value.column, value.text)) acceptor.accepting[z] = true;
        }
        set_starts(acceptor, starts.empty() ? std::vector{StateIndex{0}} : starts);
        note_short_row(acceptor.notes);
        return acceptor;
    }

private:
    /// A cell of a setting, or what follows the word in the first.
    struct Value {
        std::string_view text;
        std::size_t row = 0, column = 0;
    };

    [[nodiscard]] std::string_view first_cell(std::size_t row) const { return sheet_.cell(row, sheet_.indent(row)); }
    [[nodiscard]] std::size_t cells_in(std::size_t row) const { return sheet_.line(row).width - sheet_.indent(row); }

    [[nodiscard]] Setting setting_of(std::size_t row) const {
        const std::string_view cell = first_cell(row);
        return setting_called(cell.substr(0, cell.find_first_of(setting_marks)));
    }

    /// A header whose corner is empty may begin with a state or an input called `start`.
    [[nodiscard]] bool is_setting(std::size_t row) const {
        return setting_of(row) != Setting::none && !hangs(sheet_, row + 1);
    }

    /// A lone cell that does not stand over the cells of the rows below, or two that stand apart from a wider header.
    [[nodiscard]] bool is_title(std::size_t row) const {
        if (cells_in(row) > 2 || row + 1 == sheet_.size()) return false;
        if (cells_in(row) == 2 &&
            !(sheet_.line(row + 1).after_a_gap && sheet_.line(row + 1).width > sheet_.line(row).width))
            return false;
        const std::size_t margin =
            std::min(sheet_.indent(row + 1), sheet_.indent(std::min(row + 2, sheet_.size() - 1)));
        return sheet_.indent(row) <= margin;
    }

    [[nodiscard]] bool is_footer(std::size_t row) const {
        const Marked marked = marks_in(first_cell(row));
        return cells_in(row) == 1 && sheet_.line(row).after_a_gap && !marked.is_start && !marked.accepts &&
               (row < 2 || !sheet_.line(row - 1).after_a_gap);
    }

    /// Only a header may follow it, so the labels below have no marks.
    [[nodiscard]] bool is_row_of_marks(std::size_t row) const {
        if (sheet_.indent(row) <= sheet_.indent(row + 2)) return false;
        for (std::size_t c = 0; c < sheet_.line(row).width; ++c) {
            if (!lone_marks(sheet_.cell(row, c))) return false;
        }
        const Marked corner = marks_in(first_cell(row + 1));
        return hangs(sheet_, row + 2) ||
               (!corner.is_start && !corner.accepts && follows_states(sheet_, row + 2, row + 1));
    }

    void take_setting(std::size_t row) {
        const Setting setting = setting_of(row);
        const std::string_view first = first_cell(row);
        const std::size_t mark = first.find_first_of(setting_marks);
        std::vector<Value> values{
            {mark == std::string_view::npos ? "" : trimmed(first.substr(mark + 1)), row, sheet_.indent(row)}};
        for (std::size_t c = sheet_.indent(row) + 1; c < sheet_.line(row).width; ++c)
            values.push_back({sheet_.cell(row, c), row, c});
        if (setting == Setting::kind && values.size() <= 2 && !values.back().text.empty()) kind_ = values.back().text;
        if (setting != Setting::starts && setting != Setting::finals) return;
        // The commas of a set may have split it into cells.
        const auto opening = std::ranges::find_if(values, [](const Value& value) { return !value.text.empty(); });
        if (opening != values.end() && opening->text.starts_with('{') && !opening->text.ends_with('}') &&
            values.back().text.ends_with('}')) {
            opening->text.remove_prefix(1);
            values.back().text.remove_suffix(1);
        }
        std::ranges::copy(values, std::back_inserter(setting == Setting::starts ? starts_ : finals_));
    }

    void find_grid(std::size_t header, std::size_t end) {
        grid_.header = header;
        grid_.margin = sheet_.indent(header + 1);
        bool has_column_of_marks = false;
        for (std::size_t row = header + 1; row < end; ++row) {
            grid_.rows.push_back(static_cast<std::uint32_t>(row));
            grid_.margin = std::min(grid_.margin, sheet_.indent(row));
        }
        for (const std::uint32_t row : grid_.rows) {
            const std::optional<Marked> marks = lone_marks(sheet_.cell(row, grid_.margin));
            has_column_of_marks = marks && (has_column_of_marks || marks->is_start ||
                                            (marks->accepts && sheet_.indent(header) > grid_.margin + 1));
            if (!marks) break;
        }
        if (has_column_of_marks) marks_column_ = grid_.margin++;
        if (sheet_.line(header).width <= grid_.margin) grid_.rows.clear();
    }

    /// The marks of the state with that number, wherever they are.
    [[nodiscard]] Marked marks_of(const Axis& axis, std::size_t i) const {
        Marked marked = marks_in(axis.as_written(i));
        if (marked.name.empty()) marked = {axis.as_written(i)};
        std::string_view apart;
        if (axis.side == Side::rows && marks_column_) apart = sheet_.cell(grid_.rows[i], *marks_column_);
        if (axis.side == Side::columns && marks_row_) apart = sheet_.cell(*marks_row_, grid_.in_sheet(i));
        if (apart.empty()) return marked;
        const Marked more = lone_marks(apart).value();
        return {marked.name, marked.is_start || more.is_start, marked.accepts || more.accepts};
    }

    [[nodiscard]] std::string_view state_name(const Axis& axis, std::size_t i) const {
        return acceptor_name_in(marks_of(axis, i).name);
    }

    void find_marks() {
        for (const Side side : {Side::rows, Side::columns}) {
            const Axis axis{grid_, side};
            for (std::size_t i = 0; i < axis.size() && !grid_.rows.empty(); ++i) {
                const Marked marked = marks_of(axis, i);
                has_arrows_ = has_arrows_ || marked.is_start;
                has_stars_ = has_stars_ || marked.accepts;
                if (marked.is_start || marked.accepts) side_ = side;
            }
            if (side_) return;
        }
    }

    /// Settings may also follow the table. But there `start` or `final` can be a state or an input, if the row is a
    /// whole one that is joined to the table.
    void take_last_rows(std::size_t end) {
        const bool lacks_finals = !has_stars_ && finals_.empty();
        bool is_below_table = false;
        for (std::size_t row = end; row < sheet_.size(); ++row) {
            const Sheet::Line& line = sheet_.line(row);
            const bool is_whole = line.written == sheet_.line(grid_.header).written && !line.after_a_gap;
            const bool has_value_inside = first_cell(row).find_first_of(setting_marks) != std::string_view::npos;
            const bool gives_the_start = setting_of(row) == Setting::starts && !has_arrows_ && starts_.empty() &&
                                         (side_ == Side::rows || (cells_in(row) == 2 && line.written > line.width));
            is_below_table = is_below_table || !is_whole || has_value_inside ||
                             ((lacks_finals || gives_the_start) && !is_entered(first_cell(row)));
            if (is_below_table) {
                take_setting(row);
            } else if (!grid_.rows.empty()) {
                grid_.rows.push_back(static_cast<std::uint32_t>(row));
            }
        }
    }

    [[nodiscard]] bool is_entered(std::string_view name) const {
        for (std::size_t r = 0; r < grid_.rows.size(); ++r) {
            for (std::size_t c = 0; c < grid_.columns(); ++c) {
                if (grid_.cell(r, c) == name) return true;
            }
        }
        return false;
    }

    /// How many more of the first cells and of the settings name states of that side than do not.
    [[nodiscard]] int fit_of(Side side) const {
        constexpr int most_looks = 1000;
        const Axis axis{grid_, side};
        Symbols names;
        for (std::size_t i = 0; i < axis.size(); ++i) names.add(state_name(axis, i));
        CellReader reader(names);
        int looks = 0;
        int fit = 0;
        const auto look_at = [&](std::string_view cell) {
            std::vector<StateIndex> found;
            const bool fails = reader.read(cell, found).has_value();
            looks += fails || !found.empty() ? 1 : 0;
            fit += fails ? -1 : (found.empty() ? 0 : 1);
        };
        for (std::size_t r = 0; r < grid_.rows.size() && looks < most_looks; ++r) {
            for (std::size_t c = 0; c < grid_.columns() && looks < most_looks; ++c) look_at(grid_.cell(r, c));
        }
        for (const std::vector<Value>* values : {&starts_, &finals_}) {
            for (const Value& value : *values) look_at(value.text);
        }
        return fit;
    }

    Side likelier_side(Notes& notes) const {
        const int lead = fit_of(Side::rows) - fit_of(Side::columns);
        if (lead != 0) return lead > 0 ? Side::rows : Side::columns;
        const std::string corner = lower_case(sheet_.cell(grid_.header, grid_.margin));
        if (corner.starts_with("state") || corner == "q") return Side::rows;
        notes.emplace_back(
            "The rows and the columns could both be the states, and the columns are taken. Mark the start with -> to "
            "choose.");
        return Side::columns;
    }

    static std::vector<InputIndex> read_inputs(const Axis& axis, Symbols& names) {
        const auto is_empty_move = [&](std::size_t i) { return means_empty_move(axis.as_written(i)); };
        // No input has a line break alone for its name, so that stands for ε in the check for repeats.
        const Symbols all = names_on(
            axis, [&](std::size_t i) { return is_empty_move(i) ? "\n" : acceptor_name_in(axis.as_written(i)); });
        std::vector<InputIndex> inputs;
        for (std::uint32_t i = 0; i < all.size(); ++i)
            inputs.push_back(is_empty_move(i) ? empty_input : InputIndex{names.add(all[i])});
        return inputs;
    }

    /// Sets the accepting states, and returns the starts.
    std::vector<StateIndex> read_marks(const Axis& states, Machine& acceptor) const {
        if (marks_row_ && sheet_.line(*marks_row_).width > sheet_.line(grid_.header).width) {
            throw Error(sheet_.position(*marks_row_, sheet_.line(*marks_row_).width - 1),
                        "this mark stands above no state", "Move it, or remove it");
        }
        std::vector<StateIndex> starts;
        for (std::uint32_t z = 0; z < states.size(); ++z) {
            const Marked marked = marks_of(states, z);
            acceptor.accepting[z] = marked.accepts;
            if (marked.is_start) starts.push_back(StateIndex{z});
        }
        return starts;
    }

    void note_short_row(Notes& notes) const {
        const auto is_short = [&](std::uint32_t row) {
            return sheet_.line(row).written < sheet_.line(grid_.header).width;
        };
        if (const auto row = std::ranges::find_if(grid_.rows, is_short); row != grid_.rows.end()) {
            notes.push_back("Line " + std::to_string(sheet_.line(*row).number) +
                            " has fewer cells than the header. Those that it lacks are taken as empty.");
        }
    }

    const Sheet& sheet_;
    Grid grid_;
    std::optional<std::size_t> marks_row_, marks_column_;
    std::optional<std::string_view> kind_;
    std::vector<Value> starts_, finals_;
    std::optional<Side> side_;  ///< of the states, if marks show it
    bool has_arrows_ = false;
    bool has_stars_ = false;
};

}  // namespace

Marked marks_in(std::string_view cell) {
    Marked marked{cell};
    const auto take = [&](std::string_view mark, bool& flag) {
        if (flag || !marked.name.starts_with(mark)) return false;
        marked.name = trimmed(marked.name.substr(mark.size()));
        return flag = true;
    };
    // This is asked of millions of names, and nearly all begin with a letter or a digit.
    while (!marked.name.empty() && static_cast<signed char>(marked.name.front()) < '0') {
        if (!take("*", marked.accepts) && !take("∗", marked.accepts) && !take("->", marked.is_start) &&
            !take("-->", marked.is_start) && !take("→", marked.is_start))
            break;
    }
    return marked;
}

bool is_word_of_acceptors(std::string_view name) {
    return name == "F" || means_empty_move(name) || marks_in(name).name != name ||
           setting_called(name.substr(0, name.find_first_of(setting_marks))) != Setting::none;
}

bool looks_like_acceptor(const Sheet& sheet) { return AcceptorTable(sheet).is_acceptor(); }

std::optional<Machine> read_acceptor_table(const Sheet& sheet) {
    AcceptorTable table(sheet);
    return table.is_acceptor() ? std::optional(table.read()) : std::nullopt;
}

}  // namespace pnsim::formats
