// The text form of acceptors that OpenFst and foma took from AT&T: a line "FROM TO INPUT" for each move, and a line
// "STATE" for each accepting state. The state that the first line begins with is the start.
#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <utility>

#include "formats/machine/fields.hpp"
#include "formats/machine/forms.hpp"
#include "formats/text.hpp"
#include "model/machines.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

constexpr std::string_view blank_in_att = "@_SPACE_@";

/// The number, if the whole word is one that can be a state's.
std::optional<std::uint32_t> whole_number(std::string_view word) {
    std::uint32_t number = 0;
    const auto [end, fault] = std::from_chars(word.data(), word.data() + word.size(), number);
    const bool is_whole = fault == std::errc{} && end == word.data() + word.size() && number != no_state;
    return is_whole ? std::optional(number) : std::nullopt;
}

bool is_name_of_epsilon(std::string_view label) {
    return label == "@0@" || label == "<eps>" || label == "<epsilon>" || label == "@_EPSILON_SYMBOL_@";
}

/// Until the end, the moves hold the numbers of the file in place of indices of states.
class AttReader {
public:
    AttReader(std::string_view text, const SourcePosition& source)
        : machine_{.kind = MachineKind::acceptor, .position = source, .dialect = "OpenFst's text"} {
        moves_.reserve(static_cast<std::size_t>(std::ranges::count(text, '\n')) + 1);
        while (!text.empty()) {
            ++line_;
            read_line(take_line(text));
        }
    }

    Machine finish() {
        const std::vector<InputIndex> inputs = name_inputs();
        name_states();
        for (Move& move : moves_) move = {index_of(move.from), inputs[move.input], index_of(move.to)};
        list_moves(machine_, std::move(moves_));
        for (const auto [state, accepts] : endings_) machine_.accepting[index_of(state)] = accepts;
        machine_.start = index_of(machine_.start);
        return std::move(machine_);
    }

private:
    struct Ending {
        StateIndex state;
        bool accepts;
    };

    [[noreturn]] void fail(const std::string& cause, const std::string& hint) const {
        throw Error(machine_.position.at_line(line_), cause, hint);
    }

    StateIndex state_in(std::string_view word) {
        const std::optional<std::uint32_t> number = whole_number(word);
        if (!number) fail(quote(word) + " is not the number of a state", "Write FROM TO INPUT, or an accepting STATE");
        highest_ = std::max(highest_, *number);
        return StateIndex{*number};
    }

    void require_no_weight(std::string_view weight) const {
        if (!weight.empty() && as_number(weight) != 0)
            fail("the line has the weight " + quote(weight) + ", and an acceptor has none", "Remove the weights");
    }

    void read_line(std::string_view rest) {
        const std::string_view first = take_word(rest);
        if (first.empty() || first.starts_with('#')) return;
        const StateIndex from = state_in(first);
        if (machine_.start == no_state) machine_.start = from;
        const std::string_view second = take_word(rest);
        const std::string_view input = take_word(rest);
        if (input.empty()) {
            // OpenFst gives an infinite weight to a state that it must list, but that does not accept.
            if (second != "Infinity") require_no_weight(second);
            return endings_.push_back({from, second != "Infinity"});
        }
        if (const std::string_view output = take_word(rest); !output.empty()) {
            if (output != input) {
                fail("the move has an output or a weight, " + quote(output) + ", which an acceptor's has not",
                     "Write FROM TO INPUT, or the input twice");
            }
            require_no_weight(trimmed(rest));
            has_four_columns_ = true;
        }
        if (input.starts_with("@_") && (input == "@_IDENTITY_SYMBOL_@" || input == "@_UNKNOWN_SYMBOL_@"))
            fail(quote(input) + " stands for inputs that the file does not name", "Write a move for each");
        moves_.push_back({from, InputIndex{labels_.add(input)}, state_in(second)});
    }

    /// Returns the input of each label. Numbers are put in order, which keeps the moves of a sorted file sorted.
    std::vector<InputIndex> name_inputs() {
        const std::vector<std::string> labels = labels_.all();
        const bool are_numbers =
            std::ranges::all_of(labels, [](const auto& word) { return whole_number(word).has_value(); });
        // In a file of names, as foma writes it, a 0 is the digit.
        const bool zero_is_empty =
            are_numbers || (!has_four_columns_ && std::ranges::none_of(labels, is_name_of_epsilon));
        if (zero_is_empty && has_four_columns_ && labels_.find("0") != Symbols::absent)
            machine_.notes.emplace_back("The label 0 is taken as ε, as in OpenFst, and not as a digit, as in foma.");
        std::vector<std::uint32_t> order(labels.size());
        std::iota(order.begin(), order.end(), 0);
        if (are_numbers) std::ranges::sort(order, {}, [&](std::uint32_t x) { return whole_number(labels[x]); });
        std::vector<InputIndex> inputs(labels.size(), empty_input);
        for (const std::uint32_t x : order) {
            if (is_name_of_epsilon(labels[x]) || (zero_is_empty && whole_number(labels[x]) == 0U)) continue;
            inputs[x] = InputIndex{machine_.inputs.add(labels[x] == blank_in_att ? " " : labels[x])};
        }
        return inputs;
    }

    /// The states are the numbers that occur, in order. They are marked in a table, unless they lie far apart.
    void name_states() {
        const auto for_each_mention = [&](const auto& visit) {
            for (const Move& move : moves_) {
                visit(move.from);
                visit(move.to);
            }
            for (const Ending ending : endings_) visit(ending.state);
        };
        if (highest_ / 4 > moves_.size() + endings_.size()) {
            for_each_mention([&](std::uint32_t number) { numbers_.push_back(number); });
            std::ranges::sort(numbers_);
            numbers_.erase(std::unique(numbers_.begin(), numbers_.end()), numbers_.end());
        } else {
            indices_.assign(std::size_t{highest_} + 1, no_state);
            for_each_mention([&](std::uint32_t number) { indices_[number] = StateIndex{0}; });
            numbers_.reserve(indices_.size());
            for (std::uint32_t number = 0; number <= highest_; ++number) {
                if (indices_[number] == no_state) continue;
                indices_[number] = static_cast<StateIndex>(numbers_.size());
                numbers_.push_back(number);
            }
        }
        if (numbers_.empty()) throw Error(machine_.position, "the file names no state", "Write lines as FROM TO INPUT");
        machine_.states = numbered_names("", numbers_);
    }

    [[nodiscard]] StateIndex index_of(std::uint32_t number) const {
        if (!indices_.empty()) return indices_[number];
        return static_cast<StateIndex>(std::ranges::lower_bound(numbers_, number) - numbers_.begin());
    }

    Machine machine_;
    int line_ = 0;
    std::vector<Move> moves_;
    std::vector<Ending> endings_;
    Symbols labels_;
    bool has_four_columns_ = false;
    std::uint32_t highest_ = 0;
    std::vector<std::uint32_t> numbers_;
    std::vector<StateIndex> indices_;  ///< by number
};

/// The label of each input, after a first for ε.
std::vector<std::string> att_labels(const Machine& acceptor, Notes& notes) {
    std::vector<std::string> labels{"0"};
    bool are_numbers = true;
    for (const std::string& name : acceptor.inputs.all()) {
        if (whole_number(name) == 0U || is_name_of_epsilon(name))
            throw Error(acceptor.position, "in .att the input " + quote(name) + " would mean ε", "Write CSV or DOT");
        if (name != " " && (printable(name).find(' ') != std::string::npos || name.starts_with("@_")))
            throw Error(acceptor.position, ".att cannot hold the input " + quote(name), "Write CSV or DOT");
        labels.push_back(name == " " ? std::string(blank_in_att) : name);
        are_numbers = are_numbers && whole_number(name);
    }
    if (!are_numbers)
        notes.emplace_back("The inputs are not all numbers, so OpenFst needs a table of symbols for them.");
    return labels;
}

/// The states' own numbers if they all have one, and else their indices.
std::vector<std::uint32_t> att_numbers(const Symbols& states) {
    std::vector<std::uint32_t> numbers;
    for (std::uint32_t z = 0; z < states.size(); ++z) {
        const std::optional<std::uint32_t> number = whole_number(states[z]);
        if (number && (states[z].size() == 1 || !states[z].starts_with('0'))) {
            numbers.push_back(*number);
            continue;
        }
        numbers.resize(states.size());
        std::iota(numbers.begin(), numbers.end(), 0);
        break;
    }
    return numbers;
}

Written write_with_one_start(const Machine& acceptor) {
    Written written;
    const std::vector<std::string> labels = att_labels(acceptor, written.notes);
    const std::vector<std::uint32_t> numbers = att_numbers(acceptor.states);
    std::string& text = written.text;
    text.reserve(20 * acceptor.rows.size() + 8 * numbers.size());
    const auto append_state = [&](std::uint32_t z, char after) {
        std::array<char, 12> digits{};
        char* const end = std::to_chars(digits.data(), &digits.back(), numbers[z]).ptr;
        *end = after;
        text.append(digits.data(), end + 1 - digits.data());
    };
    const auto append_move = [&](const Move& move) {
        append_state(move.from, '\t');
        append_state(move.to, '\t');
        text.append(labels[move.input + 1]).push_back('\n');  // Adding 1 wraps empty_input round to 0.
    };
    const StateIndex start = acceptor.start == no_state ? StateIndex{0} : acceptor.start;
    const std::vector<Move> first_moves = acceptor.moves_from(start);
    std::ranges::for_each(first_moves, append_move);
    if (first_moves.empty()) {
        append_state(start, acceptor.accepting[start] ? '\n' : '\t');
        if (!acceptor.accepting[start]) text += "Infinity\n";
    }
    for (const Move& move : acceptor.rows) {
        if (move.from != start) append_move(move);
    }
    for (std::uint32_t z = 0; z < numbers.size(); ++z) {
        if (acceptor.accepting[z] && (z != start || !first_moves.empty())) append_state(z, '\n');
    }
    note_idle_entries(acceptor, written);
    return written;
}

}  // namespace

Machine read_att(std::string_view text, const SourcePosition& source) { return AttReader(text, source).finish(); }

Written write_att(const Machine& acceptor) {
    return acceptor.other_starts.empty() ? write_with_one_start(acceptor)
                                         : write_with_one_start(with_one_start(acceptor));
}

}  // namespace pnsim::formats
