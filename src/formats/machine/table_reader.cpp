// A machine from the blocks of a sheet. docs/guides/automata.md shows the layouts.
#include <algorithm>
#include <array>
#include <utility>

#include "formats/machine/axis.hpp"
#include "formats/machine/forms.hpp"
#include "formats/machine/remarks.hpp"
#include "model/machines.hpp"
#include "support/look_alikes.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::uint32_t absent = Symbols::absent;

std::string unescaped(std::string_view text) {
    std::string plain;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\\' && at + 1 < text.size() && std::string_view("\\|/").find(text[at + 1]) != npos) ++at;
        plain += text[at];
    }
    return plain;
}

class TableReader {
public:
    explicit TableReader(const Sheet& sheet) : sheet_(sheet), layout_(layout_of(sheet)) {
        machine_.position = sheet.source();
        drop_remarks(layout_);
        machine_.notes = layout_.notes;
        if (layout_.kind) stated_kind_ = machine_kind(layout_.kind->value, layout_.kind->position);
        if (stated_kind_ == MachineKind::acceptor)
            throw Error(layout_.kind->position, "an acceptor is one table, without outputs", "Move this line above it");
        if (layout_.input_bits)
            machine_.input_bits = bit_count(layout_.input_bits->value, layout_.input_bits->position);
    }

    Machine read() {
        layout_.next ? read_next(*layout_.next) : read_connections(*layout_.connections);
        machine_.start = layout_.start ? state_called(layout_.start->value, layout_.start->position) : marked_start_;
        for (const std::size_t row : layout_.titles) check_title(row);
        if (layout_.next) note_empty_lines({*layout_.next, side_}, machine_);
        note_look_alikes(machine_.inputs, "inputs");
        note_look_alikes(machine_.outputs, "outputs");
        return std::move(machine_);
    }

private:
    static constexpr std::size_t batch = 256;

    /// Outputs, and the inputs of a connections block, are in no header that a cell could be checked against.
    void note_look_alikes(const Symbols& names, const std::string& plural) {
        auto pairs = look_alikes(names, Likeness::but_for_case_and_accents);
        // Those that look the same in print are dealt with after loading, as in every form of file.
        std::erase_if(pairs, [&](auto pair) { return look_alike_in_print(names[pair.first], names[pair.second]); });
        if (pairs.empty()) return;
        machine_.notes.push_back("The " + plural + " " + quote(names[pairs[0].first]) + " and " +
                                 quote(names[pairs[0].second]) +
                                 " differ only in the form of their letters, but count as two.");
    }

    /// Refuses a title whose second cell names a state or a kind of machine, since it is then a misspelt setting.
    void check_title(std::size_t row) {
        const std::size_t column = sheet_.indent(row);
        const std::string_view value = sheet_.cell(row, column + 1);
        const bool is_kind = nearest(value, {"mealy", "moore", "second-kind"}).has_value();
        if (!is_kind && (states_.find(value) == absent ||
                         (as_number(value) && !nearest(sheet_.cell(row, column), {"start", "initial"}))))
            return;
        throw Error(sheet_.position(row, column), quote(sheet_.cell(row, column)) + " is no setting of a machine",
                    std::string("Write ") + (is_kind ? "kind" : "start") + ", or remove the row");
    }

    StateIndex state_called(std::string_view name, const SourcePosition& position) {
        if (const StateIndex found{states_.find(name)}; found != no_state) return found;
        throw Error(position, quote(name) + " is not a state", suggest_among(name, machine_.states, "states"));
    }

    OutputIndex output_in(std::string_view cell) {
        const std::string_view name = name_in(cell);
        return is_blank(name) && !trimmed(cell).starts_with('\'') ? no_output : add_output(machine_.outputs, name);
    }

    /// The first cell that names a heading or a label, and not both, decides.
    static Side side_of_states(const Grid& grid, const Symbols& headings, const Symbols& labels) {
        for (std::size_t r = 0; r < grid.rows.size(); ++r) {
            for (std::size_t c = 0; c < grid.columns(); ++c) {
                const std::string_view cell = grid.cell(r, c);
                if (is_blank(trimmed(halves_of(cell).next))) continue;
                const auto is_among = [&](const Symbols& names) {
                    return names.find(name_in(cell)) != absent || names.find(next_state_in(cell)) != absent;
                };
                if (is_among(headings) != is_among(labels)) return is_among(headings) ? Side::columns : Side::rows;
            }
        }
        return Side::columns;
    }

    /// Whether the first move is written next/output or next,output.
    bool has_joint_cells(const Grid& grid) {
        for (std::size_t r = 0; r < grid.rows.size(); ++r) {
            for (std::size_t c = 0; c < grid.columns(); ++c) {
                const std::string_view cell = grid.cell(r, c);
                if (is_blank(cell)) continue;
                const bool may_be_joint = cell.find('/') != npos || (!layout_.own_outputs && halves_of(cell).output);
                return may_be_joint && states_.find(name_in(cell)) == absent;
            }
        }
        return !layout_.own_outputs && !layout_.output;
    }

    /// Takes the arrow off the start's name, unless the cells show that it belongs to the name.
    void find_marked_start(Grid& grid) {
        const Axis states{grid, side_};
        for (std::uint32_t z = 0; z < states.size(); ++z) {
            const Marked marked = marks_in(states.as_written(z));
            if (!marked.is_start || marked.accepts || marked.name.empty() || is_entered(grid, states.name(z))) continue;
            if (!grid.with_arrow.empty()) throw Error(states.position(z), "this is a second start", "Mark only one");
            grid.with_arrow = states.as_written(z);
            marked_start_ = StateIndex{z};
        }
        if (grid.with_arrow.empty()) return;
        if (layout_.output) layout_.output->with_arrow = grid.with_arrow;
        machine_.states = names_on(states);
    }

    static bool is_entered(const Grid& grid, std::string_view state) {
        for (std::size_t r = 0; r < grid.rows.size(); ++r) {
            for (std::size_t c = 0; c < grid.columns(); ++c) {
                if (next_state_in(grid.cell(r, c)) == state) return true;
            }
        }
        return false;
    }

    void read_next(Grid& grid) {
        machine_.dialect = layout_.has_corner_words ? "matrices" : "a semicolon table";
        if (grid.rows.empty())
            throw Error(grid.corner(), "this block has a header and no rows", "Add the moves below it");
        check_widths(grid, ShortRows::refused);
        machine_.states = names_on({grid, Side::columns});
        machine_.inputs = names_on({grid, Side::rows});
        const bool is_moore_table = layout_.own_outputs && !layout_.has_corner_words;
        side_ = side_of_states(grid, machine_.states, machine_.inputs);
        if (side_ == Side::rows) std::swap(machine_.states, machine_.inputs);
        find_marked_start(grid);
        refuse_silent_moves({grid, other(side_)});
        const bool joint = !layout_.output && has_joint_cells(grid);
        if (joint && is_moore_table) layout_.own_outputs.reset();  // it was a title
        if (!joint && !layout_.output && !layout_.own_outputs) {
            throw Error(grid.position(0, 0), "the table has no outputs",
                        "Write each cell as next/output; or add an output block; or for a Moore machine, a row of "
                        "outputs above the states; or for an acceptor, put * before each accepting state");
        }
        choose_kind(layout_.own_outputs || (layout_.output && is_list_of_states(*layout_.output)), grid);
        make_room(machine_);
        for (std::size_t r = 0; r < grid.rows.size(); ++r) read_moves(grid, r, joint);
        read_outputs();
    }

    static void refuse_silent_moves(const Axis& inputs) {
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            if (inputs.as_written(i) != "ε") continue;
            throw Error(
                inputs.position(i), "moves on ε belong to an acceptor (an NFA), not to a Mealy or Moore machine",
                "Mark its accepting states with *, and give it no outputs; for an input of that name, write 'ε");
        }
    }

    void choose_kind(bool states_have_outputs, const Grid& grid) {
        machine_.kind = stated_kind_.value_or(states_have_outputs ? MachineKind::moore : MachineKind::mealy);
        if ((machine_.kind == MachineKind::moore) == states_have_outputs) return;
        throw Error(layout_.kind ? layout_.kind->position : grid.corner(),
                    "a " + std::string(name_of(machine_.kind)) + " machine has an output for each state" +
                        (states_have_outputs ? " and input" : "") + ", which does not fit this file",
                    "Change the kind, or the outputs");
    }

    void read_moves(const Grid& grid, std::size_t r, bool joint) {
        const std::size_t columns = grid.columns();
        for (std::size_t first = 0; first < columns; first += batch) {
            const std::size_t count = std::min(batch, columns - first);
            const auto cell_of = [&](std::size_t i) {
                const auto [row, column] =
                    std::pair(static_cast<std::uint32_t>(r), static_cast<std::uint32_t>(first + i));
                return side_ == Side::columns ? machine_.cell(column, row) : machine_.cell(row, column);
            };
            for (std::size_t i = 0; i < count; ++i) {
                std::string_view cell = grid.cell(r, first + i);
                if (joint && !is_blank(cell)) {
                    const Halves halves = halves_of(cell);
                    if (!halves.output) refuse_lone_state(cell, grid.position(r, first + i));
                    machine_.output[cell_of(i)] = output_in(*halves.output);
                    cell = halves.next;
                }
                names_[i] =
                    is_blank(cell) || is_blank(cell.substr(0, cell.find_last_not_of(' ') + 1)) ? "" : name_in(cell);
            }
            machine_.states.find(std::span(names_).first(count), std::span(found_).first(count));
            for (std::size_t i = 0; i < count; ++i) {
                if (found_[i] == absent && !names_[i].empty()) found_[i] = odd_state(names_[i], grid, r, first + i);
                machine_.next[cell_of(i)] = StateIndex{found_[i]};
            }
        }
    }

    [[noreturn]] static void refuse_lone_state(std::string_view cell, const SourcePosition& position) {
        throw Error(position, quote(cell) + " is not next/output, as the other cells are",
                    "Add its output; write /- for none. In an acceptor, put * before each accepting state");
    }

    StateIndex odd_state(std::string_view name, const Grid& grid, std::size_t r, std::size_t c) {
        if (const StateIndex found{states_.find(name)}; found != no_state) return found;
        const std::string_view cell = grid.cell(r, c);
        const Halves halves = halves_of(cell);
        if (halves.output && states_.find(name_in(halves.next)) == absent &&
            states_.find(name_in(*halves.output)) != absent) {
            throw Error(grid.position(r, c),
                        quote(cell) + " seems to be output/next, since only its second half is a state",
                        "Write each cell as next/output");
        }
        if (const std::size_t comma = name.find_first_of(",|");
            states_.find(name_in(name.substr(0, comma))) != absent) {
            throw Error(
                grid.position(r, c), quote(cell) + " names several next states, as an acceptor (an NFA) does",
                "Keep one. An acceptor has * before each accepting state, and no outputs; another nondeterministic "
                "machine can be written as a connections block");
        }
        return state_called(name, grid.position(r, c));
    }

    /// Which side of an output block names more of the states.
    Side side_in(const Grid& grid) {
        const auto is_all_states = [&](Side side) {
            const Axis axis{grid, side};
            std::size_t known = 0;
            for (std::size_t i = 0; i < axis.size(); ++i) known += states_.find(axis.name(i)) != absent ? 1 : 0;
            return std::pair(known, axis.size() == machine_.states.size());
        };
        return is_all_states(other(side_)) > is_all_states(side_) ? other(side_) : side_;
    }

    /// Whether an output block has one line, which is not that of the machine's only input.
    bool is_list_of_states(const Grid& grid) {
        const Axis across{grid, other(side_in(grid))};
        if (across.size() > 1 || (across.size() == 0 && across.side == Side::rows)) return false;
        if (stated_kind_) return stated_kind_ == MachineKind::moore;
        return across.size() == 0 || inputs_.find(across.name(0)) == absent;
    }

    void read_outputs() {
        if (layout_.own_outputs) return read_row_of_outputs(*layout_.own_outputs);
        if (!layout_.output) return;
        const Grid& grid = *layout_.output;
        const Side side = side_in(grid);
        const bool is_moore = machine_.kind == MachineKind::moore;
        if (grid.columns() > 0) check_widths(grid, ShortRows::refused);
        const std::vector<std::uint32_t> states = matched({grid, side}, states_, machine_.states, "states");
        const std::vector<std::uint32_t> inputs =
            is_moore ? std::vector<std::uint32_t>{0} : matched({grid, other(side)}, inputs_, machine_.inputs, "inputs");
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            for (std::size_t z = 0; z < states.size(); ++z) {
                machine_.output[is_moore ? states[z] : machine_.cell(states[z], inputs[i])] =
                    output_in(Axis{grid, side}.cell(z, i));
            }
        }
    }

    void read_row_of_outputs(const Grid& row) {
        std::size_t written = 0;
        while (row.in_sheet(written) < row.sheet->line(row.header).written) ++written;
        if (row.columns() > machine_.states.size() || written < machine_.states.size()) {
            throw Error(row.heading_position(std::min<std::size_t>(written, machine_.states.size())),
                        "the row has " + std::to_string(row.columns()) + " outputs for " +
                            std::to_string(machine_.states.size()) + " states",
                        "Give each state one, or - for none");
        }
        bool repeats_states = layout_.has_corner_words;
        for (std::uint32_t z = 0; z < machine_.states.size(); ++z) {
            machine_.output[z] = output_in(row.heading(z));
            repeats_states = repeats_states && states_.find(name_in(row.heading(z))) != absent;
        }
        if (repeats_states)
            throw Error(row.corner(), "this block has a header and no rows", "Add the outputs below it");
    }

    /// Rows are the states that moves leave.
    void read_connections(const Grid& grid) {
        machine_.dialect = "a connection matrix";
        check_widths(grid, ShortRows::allowed);
        machine_.states = names_on({grid, Side::columns});
        const std::vector<std::uint32_t> sources = matched({grid, Side::rows}, states_, machine_.states, "states");
        const bool is_moore = layout_.output || layout_.own_outputs;
        if (layout_.output && !is_list_of_states(*layout_.output)) {
            throw Error(layout_.output->corner(), "beside a connections block, an output block has one row",
                        "Write the outputs of a Mealy machine in the cells, as input/output");
        }
        choose_kind(is_moore, grid);
        machine_.output.assign(machine_.states.size(), no_output);
        read_outputs();
        MachineBuilder builder(machine_.kind);
        for (std::uint32_t z = 0; z < machine_.states.size(); ++z)
            builder.state(machine_.states[z], machine_.outputs[machine_.output[z]]);
        for (std::size_t r = 0; r < grid.rows.size(); ++r) {
            for (std::uint32_t c = 0; grid.in_sheet(c) < grid.sheet->line(grid.rows[r]).width; ++c) {
                if (is_blank(grid.cell(r, c))) continue;
                add_connections(builder.at(grid.position(r, c)), grid.cell(r, c), sources[r], c, grid.position(r, c));
            }
        }
        Machine built = builder.input_bits(machine_.input_bits).build();
        built.dialect = machine_.dialect;
        built.notes = machine_.notes;
        machine_ = std::move(built);
    }

    void add_connections(MachineBuilder& builder, std::string_view cell, std::uint32_t from, std::uint32_t to,
                         const SourcePosition& position) const {
        const bool is_moore = machine_.kind == MachineKind::moore;
        if (cell == "0" && !is_moore) return;
        for (const std::string_view move : split_unescaped(cell, "|")) {
            const std::vector<std::string_view> halves = split_unescaped(move, "/", 2);
            if (halves.size() < 2 && !is_moore) {
                throw Error(position, quote(trimmed(move)) + " is not input/output",
                            "Write a cell as x1/y2 | x2/y1; or for a Moore machine, add an output block");
            }
            const bool is_silent = halves.size() < 2 || is_blank(trimmed(halves[1]));
            builder.move(machine_.states[from], unescaped(name_in(halves[0])), machine_.states[to],
                         is_silent ? "" : unescaped(name_in(halves[1])));
        }
    }

    const Sheet& sheet_;
    Layout layout_;
    Machine machine_;
    std::optional<MachineKind> stated_kind_;
    StateIndex marked_start_{0};
    Side side_ = Side::columns;  ///< of the states
    Finder states_{machine_.states};
    Finder inputs_{machine_.inputs};
    /// The next states in a row are looked up in batches, so that their cache misses overlap.
    std::array<std::string_view, batch> names_;
    std::array<std::uint32_t, batch> found_{};
};

}  // namespace

Machine read_machine_table(const Sheet& sheet) {
    std::optional<Machine> acceptor = read_acceptor_table(sheet);
    return acceptor ? std::move(*acceptor) : TableReader(sheet).read();
}

}  // namespace pnsim::formats
