// Mata's explicit form of an NFA: lines that begin with % list states or inputs, and each other is "FROM INPUT TO".
#include <algorithm>
#include <utility>

#include "formats/machine/fields.hpp"
#include "formats/machine/forms.hpp"
#include "formats/text.hpp"
#include "model/machines.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

class MataReader {
public:
    explicit MataReader(const SourcePosition& source)
        : machine_{.kind = MachineKind::acceptor, .position = source, .dialect = "Mata's text"} {}

    Machine read(std::string_view text) {
        for (std::vector<std::string> words; !text.empty(); words.clear()) {
            // A backslash at its end continues a line.
            while (split(take_line(text), words) && !text.empty()) continue;
            if (!words.empty()) read_line(words);
        }
        std::vector<InputIndex> inputs;
        for (std::uint32_t x = 0; x < labels_.size(); ++x) {
            const bool is_empty = epsilons_.find(labels_[x]) != Symbols::absent;
            inputs.push_back(is_empty ? empty_input : InputIndex{machine_.inputs.add(labels_[x])});
        }
        for (Move& move : moves_) move.input = inputs[move.input];
        // Without a start it accepts nothing, which Mata allows.
        if (starts_.empty() && has_list_of_starts_)
            starts_.push_back(StateIndex{machine_.states.add_distinct("start")});
        list_moves(machine_, std::move(moves_));
        set_starts(machine_, starts_);
        for (const StateIndex state : finals_) machine_.accepting[state] = true;
        return std::move(machine_);
    }

private:
    [[noreturn]] void fail(const std::string& cause, const std::string& hint) const {
        throw Error(machine_.position.at_line(line_), cause, hint);
    }

    /// Appends the words of the line, which may be in quotes. Returns whether the line is continued.
    bool split(std::string_view line, std::vector<std::string>& words) {
        ++line_;
        for (line = trimmed(line); !line.empty() && !line.starts_with('#'); line = trimmed(line)) {
            if (line == "\\") return true;
            if (!line.starts_with('"')) {
                words.emplace_back(take_word(line));
                continue;
            }
            const std::vector<std::string_view> halves = split_unescaped(line.substr(1), "\"", 2);
            if (halves.size() < 2 || halves[0].empty()) fail("a quote is empty or never closed", "Mend it");
            words.push_back(without_backslashes(halves[0]));
            line = halves[1];
        }
        return false;
    }

    StateIndex state(const std::string& name) {
        if (name.starts_with('!') || name == "&" || name == "|" || name.starts_with('('))
            fail(quote(name) + " is part of a formula, which pnsim does not read", "List the states");
        return StateIndex{machine_.states.add(name)};
    }

    void read_line(const std::vector<std::string>& words) {
        const std::string& first = words.front();
        if (first.starts_with('@')) {
            if (std::exchange(has_begun_, true)) fail("a second automaton begins here", "Give each a file of its own");
            if (first != "@NFA-explicit" && first != "@DFA-explicit")
                fail("this automaton is of the type " + quote(first), "Write it as @NFA-explicit");
        } else if (!has_begun_) {
            fail("the file does not begin with its type", "Write @NFA-explicit in the first line");
        } else if (first.starts_with('%')) {
            read_list(first, std::span(words).subspan(1));
        } else if (words.size() == 3) {
            moves_.push_back({state(first), InputIndex{labels_.add(words[1])}, state(words[2])});
        } else {
            fail("the line does not have three fields", "Write FROM INPUT TO");
        }
    }

    void read_list(const std::string& key, std::span<const std::string> values) {
        has_list_of_starts_ = has_list_of_starts_ || key == "%Initial";
        for (const std::string& value : values) {
            if (key == "%Initial" || key == "%Final") {
                if (value != "|") (key == "%Final" ? finals_ : starts_).push_back(state(value));
            } else if (key == "%States" || key == "%States-enum") {
                state(value);
            } else if (key == "%Alphabet" || key == "%Alphabet-enum" || key == "%Epsilon") {
                (key == "%Epsilon" ? epsilons_ : labels_).add(value);
            } else if (key == "%Name") {
                machine_.name = value;
            } else {
                fail(quote(key) + " is no list that pnsim knows",
                     suggest(key, {"%Initial", "%Final", "%States-enum", "%Alphabet-enum", "%Epsilon"}, "lists"));
            }
        }
    }

    Machine machine_;
    int line_ = 0;
    bool has_begun_ = false;
    bool has_list_of_starts_ = false;
    Symbols labels_, epsilons_;
    std::vector<Move> moves_;
    std::vector<StateIndex> starts_, finals_;
};

}  // namespace

Machine read_mata(std::string_view text, const SourcePosition& source) { return MataReader(source).read(text); }

}  // namespace pnsim::formats
