// Sets acceptors, the subset construction and the comparison of languages as text.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "pnsim/report/machine.hpp"
#include "report/grid.hpp"
#include "report/machine_words.hpp"
#include "support/unicode.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

/// The inputs in a row, with blanks between them unless each is one character.
std::string word_text(const std::vector<std::string>& word, const TableOptions& options) {
    if (word.empty()) return "the empty word";
    const std::size_t most = std::min(word.size(), std::max<std::size_t>(options.most_rows, 200));
    const bool are_letters = std::ranges::all_of(word, [](std::string_view input) {
        take_character(input);
        return input.empty();
    });
    std::string text;
    for (std::size_t i = 0; i < most; ++i) text.append(i == 0 || are_letters ? "" : " ").append(printable(word[i]));
    if (most == word.size()) return "'" + text + "'";
    return options.spelling(fmt::format("one of {}, which `TableOptions::most_rows` shows whole: '",
                                        report::counted(word.size(), "input"))) +
           text + "...'";
}

std::string state_marks(bool is_start, bool accepts) { return std::string(is_start ? "→" : "") + (accepts ? "*" : ""); }

}  // namespace

std::string report::shown_input(const Machine& machine, InputIndex input) {
    if (input == empty_input) return "ε";
    const std::string name = printable(machine.inputs[input]);
    return (name == "ε" || name == "," || name == " ") && machine.is_acceptor() ? "'" + name + "'" : name;
}

std::string report::set_text(const Machine& acceptor, std::span<const std::uint32_t> states, std::size_t most) {
    return states.empty() ? "∅" : "{" + names_of(acceptor, states, most) + "}";
}

std::string report::acceptor_summary(const Machine& acceptor) {
    const std::vector<StateIndex> starts = acceptor.starts();
    const std::vector<std::uint32_t> numbers(starts.begin(), starts.end());
    return fmt::format("Acceptor with {} ({} accepting) and {}; {}.\n", counted(acceptor.states.size(), "state"),
                       std::count(acceptor.accepting.begin(), acceptor.accepting.end(), true),
                       counted(acceptor.inputs.size(), "input"),
                       starts.empty() ? "it has no start" : "it starts in " + names_of(acceptor, numbers, 12));
}

// With many inputs a row for each state would be too wide, and mostly empty. Each cell then gets a row of its own.
std::string report::acceptor_moves(const Machine& acceptor, const TableOptions& options) {
    constexpr std::size_t most_columns = 12;
    const bool is_matrix = acceptor.inputs.size() <= most_columns;
    std::vector<InputIndex> columns;
    for (std::uint32_t x = 0; x < acceptor.inputs.size() && is_matrix; ++x) columns.push_back(InputIndex{x});
    if (is_matrix && std::ranges::count(acceptor.rows, empty_input, &Move::input) > 0) columns.push_back(empty_input);
    std::vector<std::string> headings{"", "state"};
    for (const InputIndex x : columns) headings.push_back(shown_input(acceptor, x));
    if (!is_matrix) headings.insert(headings.end(), {"inputs", "next"});
    Grid grid(headings, SIZE_MAX);
    std::vector<bool> is_start(acceptor.states.size());
    for (const StateIndex start : acceptor.starts()) is_start[start] = true;
    const std::size_t shown_states = std::min<std::size_t>(acceptor.states.size(), options.most_rows);
    for (std::uint32_t z = 0; z < shown_states; ++z) {
        std::map<InputIndex, std::vector<std::uint32_t>> cells;
        for (const Move& move : acceptor.moves_from(StateIndex{z})) cells[move.input].push_back(move.to);
        const auto text_of = [&](const std::vector<std::uint32_t>& targets) {
            if (targets.size() > 1) return set_text(acceptor, targets, options.most_rows);
            return targets.empty() ? "-" : printable(acceptor.states[targets.front()]);
        };
        std::vector<std::string> row{state_marks(is_start[z], acceptor.accepting[z]), printable(acceptor.states[z])};
        for (const InputIndex x : columns) row.push_back(text_of(cells[x]));
        if (is_matrix || cells.empty()) {
            row.resize(headings.size(), "-");
            grid.add(std::move(row));
            continue;
        }
        std::map<std::vector<std::uint32_t>, std::string> inputs;
        for (const auto& [input, targets] : cells) inputs[targets] += " " + shown_input(acceptor, input);
        for (const auto& [targets, names] : inputs) {
            row.insert(row.end(), {names.substr(1), text_of(targets)});
            grid.add(std::exchange(row, {"", ""}));
        }
    }
    return grid.text() + omitted_line(acceptor.states.size(), shown_states, "state", options);
}

std::string report::acceptor_properties(const Machine& acceptor, const MachineDescription& found,
                                        const TableOptions& options) {
    std::vector<std::string> causes;
    if (found.has_several_starts) causes.emplace_back("several starts");
    if (found.empty_moves > 0) causes.push_back(counted(found.empty_moves, "empty move"));
    if (found.conflict_count > 0) causes.push_back(counted(found.conflict_count, "cell") + " of several moves");
    std::string text = causes.empty()
                           ? fmt::format("It is deterministic and {}.", found.is_complete() ? "complete" : "partial")
                           : "It is nondeterministic, with " + listed(causes) + ".";
    text += acceptor.dialect.empty() ? "\n" : " It was read as " + acceptor.dialect + ".\n";
    if (!found.language) return text;
    if (found.language->is_empty()) return text + "It accepts no word.\n";
    return text + fmt::format("It accepts {} many words, and a shortest is {}.\n",
                              found.language->is_finite ? "finitely" : "infinitely",
                              word_text(*found.language->shortest_word, options));
}

std::string report::language_verdict(const Comparison& found, const TableOptions& options) {
    const bool is_inclusion = found.relation == Comparison::Relation::includes;
    if (found.holds()) {
        return is_inclusion ? "The first accepts every word that the second does.\n"
                            : "The acceptors are equivalent: they accept the same words.\n";
    }
    return fmt::format("{}. A shortest word that shows it is {}, which only the {} accepts.\n",
                       is_inclusion ? "The first does not include the second" : "The acceptors differ",
                       word_text(found.word, options), found.first_accepts ? "first" : "second");
}

std::string as_table(const Machine& acceptor, const SubsetSteps& found, const TableOptions& options) {
    const auto set = [&](const SubsetSteps::States& states) {
        return report::set_text(acceptor, states, options.most_rows);
    };
    const bool has_closures = !found.closures.empty();
    std::string text;
    if (has_closures) {
        report::Grid closures({"state", "ε-closure"}, SIZE_MAX);
        const std::size_t count = std::min(found.closures.size(), options.most_rows);
        for (std::uint32_t z = 0; z < count; ++z) closures.add({printable(acceptor.states[z]), set(found.closures[z])});
        text = closures.text() + report::omitted_line(found.closures.size(), count, "state", options) + "\n";
    }
    if (found.subsets.empty()) return text;
    text += fmt::format("The start is {}{}.\n", set(found.subsets.front()),
                        has_closures ? ", the ε-closure of the given start" : "");
    report::Grid grid({"from", "input", "moves to", "ε-closure", ""}, SIZE_MAX);
    std::uint32_t known = 1;
    for (const SubsetSteps::Step& step : found.steps) {
        if (step.from >= options.most_rows) break;
        const bool is_new = step.to == known;
        known += is_new ? 1 : 0;
        grid.add({step.input == 0 ? set(found.subsets[step.from]) : "",
                  report::shown_input(acceptor, InputIndex{step.input}), set(step.targets),
                  has_closures ? (step.to ? set(found.subsets[*step.to]) : "∅") : "", is_new ? "new" : ""});
    }
    return text + (grid.empty() ? "" : grid.text()) +
           report::omitted_line(found.subsets.size(), options.most_rows, "subset", options) +
           "A subset accepts if one of its members does.\n\n";
}

std::string ending_of(std::uint64_t steps, const Machine& acceptor, std::span<const std::uint32_t> states) {
    const bool accepts = std::ranges::any_of(states, [&](std::uint32_t z) { return acceptor.accepting[z]; });
    return fmt::format("After {} the set of states is {}, so the word is {}.\n", report::counted(steps, "step"),
                       report::set_text(acceptor, states, TableOptions{}.most_rows), accepts ? "accepted" : "rejected");
}

}  // namespace pnsim
