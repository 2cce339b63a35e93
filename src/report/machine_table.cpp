// Sets state machines, their minimisation, their comparison and their runs as text tables.
#include <fmt/format.h>

#include <algorithm>

#include "pnsim/report/machine.hpp"
#include "report/grid.hpp"
#include "report/machine_words.hpp"
#include "support/unicode.hpp"
#include "support/words.hpp"

namespace pnsim {

std::string report::title_of(const Machine& machine) {
    if (machine.is_acceptor()) return "Acceptor";
    if (machine.kind == MachineKind::second_kind) return "Machine of the second kind";
    return machine.kind == MachineKind::moore ? "Moore machine" : "Mealy machine";
}

std::string report::shown(std::string_view name) { return name.empty() ? "-" : printable(name); }

std::vector<std::vector<std::uint32_t>> report::members_of(const Partition& partition, std::size_t max_classes) {
    std::vector<std::vector<std::uint32_t>> members(std::min<std::size_t>(partition.classes, max_classes));
    for (std::uint32_t z = 0; z < partition.class_of.size(); ++z) {
        if (partition.class_of[z] < members.size()) members[partition.class_of[z]].push_back(z);
    }
    return members;
}

std::string report::omitted_line(std::size_t all, std::size_t listed_here, const std::string& noun,
                                 const TableOptions& options) {
    if (all <= listed_here) return {};
    return options.spelling(
        fmt::format("  and {}; `TableOptions::most_rows` shows them.\n", counted(all - listed_here, "more " + noun)));
}

std::string report::names_of(const Machine& machine, std::span<const std::uint32_t> states, std::size_t most) {
    std::string text;
    for (const std::uint32_t z : states.first(std::min(most, states.size())))
        text += (text.empty() ? "" : ", ") + printable(machine.states[z]);
    return states.size() > most ? text + " and " + counted(states.size() - most, "other") : text;
}

namespace {

using report::counted;
using report::members_of;
using report::names_of;
using report::omitted_line;
using report::shown;
using Row = std::vector<std::string>;

constexpr std::size_t no_number_columns = SIZE_MAX;

std::string cell_text(const Machine& machine, const Move& move) {
    if (machine.kind == MachineKind::moore) return shown(machine.states[move.to]);
    if (move.to == no_state && move.output == no_output) return "-";
    return shown(machine.states[move.to]) + "/" + shown(machine.outputs[move.output]);
}

/// Returns a table with a row for each state and a column for each input. `text(state, input)` gives a cell, and
/// `lead(state)` gives the column between the state and its cells.
template <class Lead, class Text>
std::string matrix(const Machine& machine, Row headings, std::span<const std::uint32_t> states,
                   const TableOptions& options, const Lead& lead, const Text& text) {
    const auto inputs = static_cast<std::uint32_t>(std::min<std::size_t>(machine.inputs.size(), options.most_rows));
    for (std::uint32_t x = 0; x < inputs; ++x) headings.push_back(printable(machine.inputs[x]));
    report::Grid grid(headings, no_number_columns);
    for (const std::uint32_t z : states) {
        Row row{std::string(machine.states[z]), lead(z)};
        for (std::uint32_t x = 0; x < inputs; ++x) row.push_back(text(StateIndex{z}, InputIndex{x}));
        grid.add(std::move(row));
    }
    return grid.text() + omitted_line(machine.inputs.size(), inputs, "input", options);
}

std::string list_of_moves(const Machine& machine, const TableOptions& options) {
    report::Grid grid({"state", "input", "next", "output"}, no_number_columns);
    std::size_t count = 0;
    for (std::uint32_t z = 0; z < machine.states.size(); ++z) {
        for (const Move& move : machine.moves_from(StateIndex{z})) {
            if (++count > options.most_rows) continue;
            grid.add({shown(machine.states[z]), shown(machine.inputs[move.input]), shown(machine.states[move.to]),
                      shown(machine.outputs[move.output])});
        }
    }
    return grid.text() + omitted_line(count, options.most_rows, "move", options);
}

/// Returns the moves as a matrix if that fits a terminal, and else as a list.
std::string moves_of(const Machine& machine, const TableOptions& options) {
    constexpr std::size_t widest = 120;
    if (machine.is_acceptor()) return report::acceptor_moves(machine, options);
    if (machine.input_bits > 0 || machine.inputs.size() > widest / 6) return list_of_moves(machine, options);
    std::vector<std::uint32_t> states;
    while (states.size() < std::min<std::size_t>(machine.states.size(), options.most_rows))
        states.push_back(static_cast<std::uint32_t>(states.size()));
    const auto own = [&](std::uint32_t z) {
        return machine.kind == MachineKind::moore ? shown(machine.outputs[machine.output[z]]) : "";
    };
    const auto text = [&](StateIndex z, InputIndex x) {
        Move move = machine.move(z, x);
        if (machine.kind == MachineKind::second_kind) move.output = machine.output[machine.cell(z, x)];
        std::string all = cell_text(machine, move);
        auto rival = std::lower_bound(machine.rivals.begin(), machine.rivals.end(), Move{z, x, {}, {}});
        for (; rival != machine.rivals.end() && rival->from == z && rival->input == x; ++rival)
            all += " | " +
                   (machine.kind == MachineKind::mealy ? cell_text(machine, *rival) : shown(machine.states[rival->to]));
        return all;
    };
    const std::string table = matrix(machine, {"state", "output"}, states, {.most_rows = SIZE_MAX}, own, text);
    if (table.find('\n') > widest) return list_of_moves(machine, options);
    return table + omitted_line(machine.states.size(), states.size(), "state", options) +
           (machine.kind == MachineKind::second_kind
                ? "A step gives the output in the row of the state that it enters.\n"
                : "");
}

/// Lists the gaps or the conflicts of a machine, grouped by state.
std::string cells_of(const Machine& machine, const std::string& title,
                     const std::vector<MachineDescription::Cell>& cells, std::uint64_t count,
                     const TableOptions& options) {
    if (count == 0) return {};
    std::vector<std::pair<std::uint32_t, Row>> by_state;
    std::size_t taken = 0;
    for (const MachineDescription::Cell& cell : cells) {
        if (by_state.empty() || by_state.back().first != cell.state) {
            if (by_state.size() == options.most_rows) break;
            by_state.emplace_back(cell.state, Row{});
        }
        by_state.back().second.push_back(cell.input);
        ++taken;
    }
    report::Grid grid({}, no_number_columns);
    for (const auto& [state, inputs] : by_state)
        grid.add({std::string(machine.states[state]),
                  (machine.input_bits > 0 ? "for example on " : "on ") + listed(inputs)});
    return "\n" + title + "\n" + grid.text() + (count > taken ? fmt::format("  and {} more.\n", count - taken) : "");
}

/// Shows one step of partition refinement: the classes and, for each state, the classes that its moves lead to. The
/// next partition can be read off from these.
std::string refinement_step_text(const Machine& machine, const Equivalence& found, std::size_t step,
                                 const TableOptions& options) {
    const Partition& partition = found.steps[step];
    const std::size_t length = found.first_length + step;
    if (step + 1 == found.steps.size())
        return fmt::format("π{} = π{}, so no longer word splits a class.\n\n", length, length - 1);
    const auto name = [&](std::uint32_t own) {
        return fmt::format("{}{}", static_cast<char>('A' + step % 26), own + 1);
    };
    std::string text = fmt::format("π{} =", length);
    std::vector<std::uint32_t> states;
    const auto members = members_of(partition, options.most_rows);
    for (const std::vector<std::uint32_t>& class_members : members) {
        text += " {" + names_of(machine, class_members, options.most_rows) + "}";
        states.insert(states.end(), class_members.begin(), class_members.end());
    }
    text += "\n" + omitted_line(partition.classes, members.size(), "group", options);
    if (machine.input_bits > 0 || states.size() > options.most_rows || members.size() < partition.classes)
        return text + "\n";
    const auto own = [&](std::uint32_t z) { return name(partition.class_of[z]); };
    const auto target = [&](StateIndex z, InputIndex x) {
        const StateIndex next = machine.move(z, x).to;
        return next == no_state ? "-" : own(next);
    };
    return text + matrix(machine, {"state", "class"}, states, options, own, target) + "\n";
}

std::size_t widest_of(const Symbols& names) {
    constexpr std::size_t most = 40;
    std::size_t widest = std::string_view("input").size();
    for (std::uint32_t i = 0; i < names.size(); ++i) widest = std::max(widest, display_width(names[i]));
    return std::min(widest, most);
}

}  // namespace

std::string summary_of(const Machine& machine) {
    if (machine.is_acceptor()) return report::acceptor_summary(machine);
    const std::string inputs =
        machine.input_bits > 0 ? counted(machine.input_bits, "input bit") : counted(machine.inputs.size(), "input");
    return fmt::format(
        "{} with {} and {}; {}.\n", report::title_of(machine), counted(machine.states.size(), "state"), inputs,
        machine.start == no_state ? "it has no start" : "it starts in " + printable(machine.states[machine.start]));
}

std::string as_table(const Machine& machine, const TableOptions& options) {
    return summary_of(machine) + moves_of(machine, options);
}

std::string as_table(const Machine& machine, const MachineDescription& found, const TableOptions& options) {
    std::string text = summary_of(machine);
    if (machine.is_acceptor()) {
        text += report::acceptor_properties(machine, found, options) + "\n";
    } else {
        text += fmt::format("It has {}, and is {} and {}{}.\n\n", counted(found.outputs, "output"),
                            found.is_complete() ? "complete" : "partial",
                            found.is_deterministic() ? "deterministic" : "nondeterministic",
                            machine.dialect.empty() ? "" : ". It was read as " + machine.dialect);
    }
    text += moves_of(machine, options);
    if (found.unreachable && !found.unreachable->empty())
        text += "\nUnreachable: " + names_of(machine, *found.unreachable, options.most_rows) + "\n";
    if (machine.is_acceptor()) return text;
    text += cells_of(machine, "Gaps: no move", found.gaps, found.gap_count, options);
    text += cells_of(machine, "Conflicts: several moves", found.conflicts, found.conflict_count, options);
    if (found.has_open_outputs) text += "\nSome bits of the outputs are left open, as -.\n";
    return text;
}

std::string as_table(const Machine& machine, const Equivalence& found, const TableOptions& options) {
    const Partition& partition = found.partition;
    if (partition.class_of.empty()) return {};
    std::vector<std::uint32_t> unreachable;
    std::vector<std::uint32_t> sizes(partition.classes);
    for (std::uint32_t z = 0; z < partition.class_of.size(); ++z) {
        if (partition.class_of[z] == Partition::unreachable) {
            unreachable.push_back(z);
        } else {
            ++sizes[partition.class_of[z]];
        }
    }
    std::string text;
    if (!unreachable.empty())
        text += "Unreachable, and dropped: " + names_of(machine, unreachable, options.most_rows) + "\n\n";
    for (std::size_t step = 0; step < found.steps.size(); ++step)
        text += refinement_step_text(machine, found, step, options);

    // Only the classes with several states are listed, so they are renumbered and the others are dropped.
    Partition merged{partition.class_of};
    for (std::uint32_t& size : sizes) size = size > 1 ? merged.classes++ : Partition::unreachable;
    for (std::uint32_t& own : merged.class_of) own = own == Partition::unreachable ? own : sizes[own];
    if (merged.classes == 0) return text + "No two states are equivalent.\n\n";
    text += "Equivalent states\n";
    for (const auto& class_members : members_of(merged, options.most_rows))
        text += "  " + printable(machine.states[class_members.front()]) + " = {" +
                names_of(machine, class_members, options.most_rows) + "}\n";
    return text + omitted_line(merged.classes, options.most_rows, "group", options) + "\n";
}

std::string as_table(const Machine& machine, const Machine& result, const ClosedCover& found,
                     const TableOptions& options) {
    std::string text = "Classes of compatible states\n";
    for (std::uint32_t z = 0; z < std::min(found.classes.size(), options.most_rows); ++z)
        text += "  " + printable(result.states[z]) + " = " +
                report::set_text(machine, found.classes[z], options.most_rows) + "\n";
    return text + omitted_line(found.classes.size(), options.most_rows, "group", options) +
           (found.is_least() ? "No machine with fewer states does all that is specified.\n\n"
                             : "A machine that does all that is specified needs at least " +
                                   counted(found.lower_bound, "state") + ".\n\n");
}

std::string as_table(const Comparison& found, const TableOptions& options) {
    const bool is_cover = found.relation == Comparison::Relation::covers;
    if (!is_cover && found.relation != Comparison::Relation::same_outputs)
        return report::language_verdict(found, options);
    if (found.holds()) {
        return is_cover ? "The first covers the second: it does all that the second specifies.\n"
                        : "The machines are equivalent: every word gives the same outputs.\n";
    }
    if (found.fails_on_empty_word) return "The first does not cover the second: its start has another output.\n";
    const std::size_t length = found.word.size();
    const std::size_t first = length - std::min(length, options.most_rows);
    std::string text =
        fmt::format("{}. A shortest word that shows it has {}{}\n",
                    is_cover ? "The first does not cover the second" : "The machines differ", counted(length, "input"),
                    options.spelling(first > 0 ? "; `TableOptions::most_rows` shows the first ones." : ":"));
    const auto side = [](const Comparison::Step& step) {
        return step.state ? Row{*step.state, shown(step.output)} : Row{"(no move)", step.output};
    };
    report::Grid grid({"step", "input", "first: state", "output", "second: state", "output"}, no_number_columns);
    for (std::size_t i = first; i < length; ++i) {
        const Row one = side(found.first[i]);
        const Row other = side(found.second[i]);
        grid.add({std::to_string(i + 1), found.word[i], one[0], one[1], other[0], other[1]});
    }
    return text + grid.text();
}

std::string ending_of(std::uint64_t steps, std::string_view state, std::string_view output) {
    return fmt::format("After {} the state is {}, and the last output is {}.\n", counted(steps, "step"), shown(state),
                       output.empty() ? "none" : printable(output));
}

StepTable::StepTable(const Machine& machine, Style style)
    : style_(style), input_width_(widest_of(machine.inputs)), state_width_(widest_of(machine.states)) {
    add_line(header_, "step", "input", "state", "output");
    const bool has_first_output = machine.kind == MachineKind::moore && machine.start != no_state;
    add_line(header_, "0", "", machine.states[machine.start],
             has_first_output ? machine.outputs[machine.output[machine.start]] : "");
}

// The sets differ much in width, so they go in the last column.
StepTable::StepTable(const Machine& acceptor, std::span<const std::uint32_t> states, Style style)
    : style_(style), input_width_(widest_of(acceptor.inputs)), state_width_(std::string_view("accepts").size()) {
    add_line(header_, "step", "input", "accepts", "states");
    add_set(header_, "", acceptor, states);
}

void StepTable::add(std::string& text, std::string_view input, const Machine& acceptor,
                    std::span<const std::uint32_t> states) {
    ++steps_;
    add_set(text, input, acceptor, states);
}

void StepTable::add_set(std::string& text, std::string_view input, const Machine& acceptor,
                        std::span<const std::uint32_t> states) const {
    const bool accepts = std::ranges::any_of(states, [&](std::uint32_t z) { return acceptor.accepting[z]; });
    add_line(text, std::to_string(steps_), input, accepts ? "yes" : "no", report::set_text(acceptor, states, SIZE_MAX));
}

void StepTable::add(std::string& text, std::string_view input, std::string_view state, std::string_view output) {
    const fmt::format_int step(++steps_);
    add_line(text, {step.data(), step.size()}, input, state, output.empty() && style_ == Style::aligned ? "-" : output);
}

void StepTable::add_line(std::string& text, std::string_view step, std::string_view input, std::string_view state,
                         std::string_view output) const {
    if (style_ == Style::csv) {
        text.append(step).append(",").append(csv_cell(input)).append(",").append(csv_cell(state));
        text.append(",").append(csv_cell(output)).append("\n");
        return;
    }
    constexpr std::size_t step_width = 6;
    constexpr std::size_t gap = 3;
    std::size_t spare = gap;
    const auto add_cell = [&](std::string_view cell, std::size_t width) {
        text.append(spare, ' ');
        const std::string shown = printable(cell);
        text += shown;
        spare = gap + width - std::min(width, display_width(shown));
    };
    text.append(step_width - std::min(step_width, step.size()), ' ').append(step);
    add_cell(input, input_width_);
    add_cell(state, state_width_);
    if (!output.empty()) add_cell(output, 0);
    text += '\n';
}

}  // namespace pnsim
