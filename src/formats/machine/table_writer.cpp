#include <algorithm>
#include <map>
#include <utility>

#include "formats/machine/forms.hpp"
#include "formats/machine/remarks.hpp"
#include "model/machines.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

bool any_holds(const Symbols& names, std::string_view letters) {
    for (std::uint32_t i = 0; i < names.size(); ++i) {
        if (names[i].find_first_of(letters) != std::string_view::npos) return true;
    }
    return false;
}

/// Appends a name. It gets an apostrophe if a spreadsheet would run it, or the reader would take it for a keyword.
void append_name(std::string& text, std::string_view name) {
    if (name.empty()) return text.push_back('-');
    const auto first = static_cast<unsigned char>(name.front());
    const bool is_odd = first < 0x80 ? std::string_view("=+-@'").find(name.front()) != std::string_view::npos
                                     : is_blank(name) || name == "ε" || name.starts_with("−") || name.starts_with("→");
    const bool is_word =
        first > '@' && name.size() > 3 &&
        word_in(trimmed(name.substr(0, std::ranges::find_first_of(name, setting_marks) - name.begin()))) != Word::none;
    if (is_odd || is_word || is_heading_of_remarks(name)) text += '\'';
    text += name;
}

std::string escaped(std::string_view name) {
    std::string text;
    for (const char c : name) text.append(c == '\\' || c == '|' || c == '/' ? 1 : 0, '\\').push_back(c);
    return text;
}

class TableWriter {
public:
    TableWriter(const Machine& machine, char delimiter)
        : machine_(machine),
          delimiter_(delimiter),
          may_need_quotes_(any_holds(machine.states, special) || any_holds(machine.inputs, special) ||
                           any_holds(machine.outputs, special)) {}

    std::string write(TableLayout layout) {
        if (machine_.kind == MachineKind::second_kind || (layout != TableLayout::table && is_moore()))
            setting("kind", name_of(machine_.kind));
        if (machine_.input_bits > 0) setting("input_bits", std::to_string(machine_.input_bits));
        // The table has no line for its start, so that goes first.
        const bool has_start = machine_.start != no_state;
        first_ = layout == TableLayout::table && has_start ? std::uint32_t{machine_.start} : 0;
        if (has_start && machine_.start != first_) setting("start", machine_.states[machine_.start]);
        if (!text_.empty()) text_ += '\n';
        if (layout == TableLayout::table) {
            if (is_moore()) own_outputs("");
            matrix("", [&](std::size_t cell) { is_moore() ? next(cell) : both(cell); });
            return std::move(text_);
        }
        layout == TableLayout::matrices ? matrix("next", [&](std::size_t cell) { next(cell); }) : connections();
        if (is_moore()) {
            header("\noutput");
            own_outputs("y");
        } else if (layout == TableLayout::matrices) {
            matrix("\noutput", [&](std::size_t cell) { append_name(text_, machine_.outputs[machine_.output[cell]]); });
        }
        return std::move(text_);
    }

    /// A row for each state, with its marks, and a column for each input.
    std::string write_acceptor() {
        std::vector<bool> is_start(machine_.states.size());
        for (const StateIndex start : machine_.starts()) is_start[start] = true;
        has_braces_ = any_holds(machine_.states, "{");
        if (std::ranges::find(machine_.accepting, true) == machine_.accepting.end()) setting("kind", "acceptor");
        std::vector<InputIndex> columns;
        for (std::uint32_t x = 0; x < machine_.inputs.size(); ++x) columns.push_back(InputIndex{x});
        if (columns.empty() || std::ranges::count(machine_.rows, empty_input, &Move::input) > 0)
            columns.push_back(empty_input);
        for (const InputIndex x : columns) {
            text_ += delimiter_;
            cell([&] { x == empty_input ? void(text_ += "ε") : acceptor_name(machine_.inputs[x]); });
        }
        auto move = machine_.rows.begin();
        for (std::uint32_t z = 0; z < machine_.states.size(); ++z) {
            text_ += '\n';
            cell([&] {
                text_.append(is_start[z] ? "→" : "").append(machine_.accepting[z] ? "*" : "");
                acceptor_name(machine_.states[z]);
            });
            for (const InputIndex x : columns) {
                const auto first = move;
                while (move != machine_.rows.end() && move->from == z && move->input == x) ++move;
                text_ += delimiter_;
                cell([&] { targets({first, move}); });
            }
        }
        return std::move(text_ += '\n');
    }

private:
    static constexpr std::string_view special = ",;\t\"\r\n";

    [[nodiscard]] bool is_moore() const { return machine_.kind == MachineKind::moore; }

    template <class Append>
    void cell(const Append& append) {
        const std::size_t start = text_.size();
        append();
        if (may_need_quotes_ && text_.find_first_of(special, start) != std::string::npos)
            text_.replace(start, text_.size() - start, in_quotes(std::string_view(text_).substr(start)));
    }

    /// Ends the row with a cell for each state.
    template <class Append>
    void cells(const Append& append) {
        for (std::uint32_t i = 0; i < machine_.states.size(); ++i) {
            text_ += delimiter_;
            cell([&] { append(i == 0 ? first_ : (i <= first_ ? i - 1 : i)); });
        }
        text_ += '\n';
    }

    void acceptor_name(std::string_view name) {
        const bool has_outer_blank = trimmed(name) != name;
        if (!has_outer_blank && !is_word_of_acceptors(name)) return append_name(text_, name);
        text_.append("'").append(name).append(name.ends_with(' ') || name.ends_with('\t') ? "'" : "");
    }

    /// In a set, a backslash quotes what would part a name. One at its start keeps it from being some state's name.
    void targets(std::span<const Move> moves) {
        if (moves.size() < 2) return acceptor_name(moves.empty() ? "" : machine_.states[moves.front().to]);
        for (const Move& move : moves) {
            text_ += &move == moves.data() ? "{" : ", ";
            bool is_quoted = has_braces_ && &move == moves.data();
            for (const char c : machine_.states[move.to]) {
                is_quoted = is_quoted || std::string_view("\\,;|{}").find(c) != std::string_view::npos;
                text_.append(std::exchange(is_quoted, false) ? "\\" : "").push_back(c);
            }
        }
        text_ += '}';
    }

    void setting(std::string_view word, std::string_view value) {
        text_.append(word).push_back(delimiter_);
        cell([&] { append_name(text_, value); });
        text_ += '\n';
    }

    void header(std::string_view corner) {
        text_ += corner;
        cells([&](std::uint32_t z) { append_name(text_, machine_.states[z]); });
    }

    void own_outputs(std::string_view label) {
        text_ += label;
        cells([&](std::uint32_t z) {
            // A row of these above the states would mark those of an acceptor.
            const std::string_view name = machine_.outputs[machine_.output[z]];
            if (name == "F" || name.starts_with('*')) text_ += '\'';
            append_name(text_, name);
        });
    }

    void next(std::size_t at) { append_name(text_, machine_.states[machine_.next[at]]); }

    void both(std::size_t at) {
        next(at);
        if (machine_.next[at] == no_state && machine_.output[at] == no_output) return;
        text_ += '/';
        append_name(text_, machine_.outputs[machine_.output[at]]);
    }

    template <class Append>
    void matrix(std::string_view corner, const Append& append) {
        header(corner);
        for (std::uint32_t x = 0; x < machine_.inputs.size(); ++x) {
            cell([&] { append_name(text_, machine_.inputs[x]); });
            cells([&](std::uint32_t z) {
                constexpr std::uint32_t batch = 64;
                for (std::uint32_t i = z; z % batch == 0 && i < std::min(z + batch, machine_.states.size()); ++i)
                    __builtin_prefetch(machine_.states[machine_.next[machine_.cell(i, x)]].data());
                append(machine_.cell(z, x));
            });
        }
    }

    void connections() {
        header("connections");
        for (std::uint32_t from = 0; from < machine_.states.size(); ++from) {
            std::map<std::uint32_t, std::string> row;
            for (const Move& move : machine_.moves_from(StateIndex{from})) {
                std::string& text = row[move.to];
                if (!text.empty()) text += " | ";
                append_name(text, escaped(machine_.inputs[move.input]));
                if (!is_moore()) append_name(text += '/', escaped(machine_.outputs[move.output]));
            }
            cell([&] { append_name(text_, machine_.states[from]); });
            cells([&](std::uint32_t to) { text_ += row.contains(to) ? row[to] : ""; });
        }
    }

    const Machine& machine_;
    char delimiter_;
    bool may_need_quotes_;
    bool has_braces_ = false;  ///< in the name of some state
    std::uint32_t first_ = 0;  ///< the state of the first column
    std::string text_;
};

/// Why the layout cannot hold the machine; empty if it can.
std::string obstacle(const Machine& machine, TableLayout layout) {
    constexpr std::uint32_t most_connected = 10'000;
    if (layout == TableLayout::connections)
        return machine.states.size() > most_connected ? "a connection matrix is for up to 10,000 states" : "";
    if (!machine.rivals.empty()) return "the machine has several moves in one cell";
    if (machine.inputs.size() == 0) return "the machine has no input";
    if (layout == TableLayout::matrices) return "";
    if (machine.kind == MachineKind::second_kind) return "the semicolon table is not for the second kind";
    return any_holds(machine.states, "/") ? "the name of a state has a /" : "";
}

Written write_in_layout(const Machine& machine, TableLayout layout, std::optional<char> delimiter) {
    if (layout == TableLayout::automatic) {
        layout = TableLayout::table;
        if (!obstacle(machine, layout).empty()) layout = TableLayout::matrices;
        if (!obstacle(machine, layout).empty()) layout = TableLayout::connections;
    }
    if (const std::string cause = obstacle(machine, layout); !cause.empty())
        throw Error(machine.position, cause, "Choose another layout, or write DOT");
    // Between commas, a bracket could join cells.
    const bool takes_commas = layout != TableLayout::table && !any_holds(machine.states, "([") &&
                              !any_holds(machine.inputs, "([") && !any_holds(machine.outputs, "([");
    Written written{TableWriter(machine, delimiter.value_or(takes_commas ? ',' : ';')).write(layout)};
    if (layout == TableLayout::connections) note_idle_entries(machine, written);
    return written;
}

}  // namespace

Written write_machine_table(const Machine& machine, TableLayout layout, std::optional<char> delimiter) {
    if (machine.is_acceptor()) {
        if (layout != TableLayout::automatic && layout != TableLayout::table)
            throw Error(machine.position, "an acceptor has only one layout of table", "Choose none");
        check_size(machine.states.size(), machine.inputs.size(), machine.position);
        return {TableWriter(machine, delimiter.value_or(';')).write_acceptor()};
    }
    if (!machine.is_listed() || layout == TableLayout::connections) return write_in_layout(machine, layout, delimiter);
    Machine spread = machine;
    fill_matrices(spread, machine.rows);
    return write_in_layout(spread, layout, delimiter);
}

}  // namespace pnsim::formats
