// KISS2, the state tables of logic synthesis. Comments of the form "#name input 01 TEXT" give names to the codes.
#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "formats/machine/fields.hpp"
#include "formats/machine/forms.hpp"
#include "formats/text.hpp"
#include "model/machines.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

class Kiss2Reader {
public:
    Kiss2Reader(std::string_view text, const SourcePosition& source)
        : machine_{.position = source, .dialect = "KISS2"} {
        for (bool ended = false; !text.empty();) {
            whole_ = take_line(text);
            ++line_;
            std::string_view rest = whole_;
            const std::string_view first = take_word(rest);
            if (first == "#name") read_name(rest);
            if (first.empty() || first.starts_with('#')) continue;
            rest = rest.substr(0, std::min(rest.find(" #"), rest.find("\t#")));
            if (first.starts_with('.')) {
                ended = ended || first == ".e" || first == ".end" || first == ".end_kiss";
                if (!ended) read_directive(first, take_word(rest));
            } else if (ended) {
                throw Error(position(first), "this row comes after the end", "Move .e below it, or remove it");
            } else {
                read_row(first, rest);
            }
        }
    }

    Machine finish() {
        if (machine_.states.size() == 0)
            throw Error(machine_.position, "the file has no row that names a state",
                        "Write rows as INPUT FROM TO OUTPUT");
        machine_.start = StateIndex{start_.empty() ? 0 : machine_.states.find(start_)};
        if (machine_.start == no_state) {
            throw Error(start_position_, "the start " + quote(start_) + " is in no row",
                        suggest_among(start_, machine_.states, "states"));
        }
        note_count("rows", said_rows_, moves_.size() + everywhere_.size());
        note_count("states", said_states_, machine_.states.size());
        check_size(machine_.states.size(), everywhere_.size(), machine_.position);
        for (Move move : everywhere_) {
            for (std::uint32_t z = 0; z < machine_.states.size(); ++z) {
                move.from = StateIndex{z};
                moves_.push_back(move);
            }
        }
        apply_names();
        set_moves(machine_, moves_);
        return std::move(machine_);
    }

private:
    using Names = std::map<std::string_view, std::string_view>;

    [[nodiscard]] SourcePosition position(std::string_view word) const {
        return {machine_.position.source, line_, static_cast<int>(word.data() - whole_.data()) + 1};
    }

    void read_name(std::string_view rest) {
        Names& names = names_[take_word(rest)];
        const std::string_view code = take_word(rest);
        names[code] = trimmed(rest);
    }

    void read_directive(std::string_view word, std::string_view value) {
        if (value.empty() && (word == ".i" || word == ".o" || word == ".r"))
            throw Error(position(word), std::string(word) + " has no value", "Write one after it, or remove the line");
        if (word == ".i" || word == ".o") {
            std::uint32_t& bits = word == ".i" ? machine_.input_bits : output_bits_;
            if (bits > 0) throw Error(position(word), std::string(word) + " is given twice", "Remove one");
            bits = bit_count(value, position(value));
        } else if (word == ".r") {
            start_ = value;
            start_position_ = position(value);
        } else if (word == ".p" || word == ".s") {
            (word == ".p" ? said_rows_ : said_states_) = as_number(value);
        } else if (word == ".model") {
            machine_.name = value;
        } else if (word != ".start_kiss" && machine_.notes.size() < 10) {
            machine_.notes.push_back("Line " + std::to_string(line_) + ", " + quote(word) + ", is ignored.");
        }
    }

    void read_row(std::string_view input, std::string_view rest) {
        if (machine_.input_bits == 0 || output_bits_ == 0)
            throw Error(position(input), "a row comes before .i and .o",
                        "Begin with the numbers of bits: .i 2 and .o 1");
        const std::string_view from = take_word(rest);
        const std::string_view to = take_word(rest);
        const std::string_view output = take_word(rest);
        if (output.empty() || !trimmed(rest).empty())
            throw Error(position(input), "the row does not have four fields", "Write INPUT FROM TO OUTPUT");
        for (const auto& [cube, bits] : {std::pair(input, machine_.input_bits), std::pair(output, output_bits_)}) {
            if (is_cube(cube, bits)) continue;
            throw Error(position(cube), quote(cube) + " is not " + std::to_string(bits) + " bits, each 0, 1 or -",
                        "Mend it, or .i and .o");
        }
        const auto state = [&](std::string_view name) {
            return name == "*" || name == "-" ? no_state : StateIndex{machine_.states.add(name)};
        };
        const Move move{state(from), InputIndex{machine_.inputs.add(input)}, state(to),
                        add_output(machine_.outputs, output)};
        (move.from == no_state ? everywhere_ : moves_).push_back(move);
    }

    void note_count(const std::string& what, std::optional<double> said, std::size_t found) {
        if (!said || *said == static_cast<double>(found)) return;
        machine_.notes.push_back("The file announces " + number_text(*said) + " " + what + ", and has " +
                                 std::to_string(found) + ". Check that it is whole.");
    }

    /// The new number of each code; nothing if some code has no name, as when rows were edited since.
    static std::optional<std::vector<std::uint32_t>> rename(Symbols& codes, const Names& names, bool may_be_empty) {
        Symbols renamed;
        std::vector<std::uint32_t> numbers;
        for (std::uint32_t i = 0; i < codes.size(); ++i) {
            const auto found = names.find(codes[i]);
            if (found == names.end() || (found->second.empty() && !may_be_empty)) return std::nullopt;
            numbers.push_back(add_output(renamed, found->second));
        }
        if (!may_be_empty && renamed.size() < codes.size()) return std::nullopt;
        codes = std::move(renamed);
        return numbers;
    }

    void apply_names() {
        for (const auto& [what, names] : names_) {
            if (what == "state" && rename(machine_.states, names, false)) continue;
            if (what == "input" && rename(machine_.inputs, names, false)) {
                machine_.input_bits = 0;
            } else if (const auto numbers = what == "output" ? rename(machine_.outputs, names, true) : std::nullopt) {
                for (Move& move : moves_) move.output = OutputIndex{(*numbers)[move.output]};
            } else {
                machine_.notes.push_back("The #name comments for " + quote(what) +
                                         " do not fit the rows, and are ignored.");
            }
        }
    }

    Machine machine_;
    std::string_view whole_;
    int line_ = 0;
    std::uint32_t output_bits_ = 0;
    std::string_view start_;
    SourcePosition start_position_;
    std::optional<double> said_rows_, said_states_;
    std::vector<Move> moves_;
    std::vector<Move> everywhere_;  ///< from the state *
    std::map<std::string_view, Names> names_;
};

/// The words that stand for names in the rows.
struct Codes {
    std::vector<std::string> words;
    std::string comments;

    /// The names themselves if all fit, else what `code` makes of each one's number.
    template <class Fits, class Code>
    Codes(const std::string& what, std::vector<std::string> names, const Fits& fits, const Code& code)
        : words(std::move(names)) {
        if (std::ranges::all_of(words, fits)) return;
        for (std::size_t i = 0; i < words.size(); ++i) {
            if (words[i].find_first_of("\r\n") != std::string::npos)
                throw Error({}, "KISS2 cannot hold the line break in " + quote(words[i]), "Write CSV or DOT");
            comments += "#name " + what + " " + code(i) + " " + words[i] + "\n";
            words[i] = code(i);
        }
    }
};

template <class Fits>
Codes binary_codes(const std::string& what, const std::vector<std::string>& names, const Fits& fits) {
    const std::size_t width = std::bit_width(std::max<std::size_t>(2, names.size()) - 1);
    const auto fits_all = [&](const std::string& name) { return !name.empty() && fits(name, names.front().size()); };
    return {what, names, fits_all, [&](std::size_t number) {
                std::string bits;
                for (std::size_t bit = width; bit-- > 0;) bits += ((number >> bit) & 1U) == 0 ? '0' : '1';
                return bits;
            }};
}

}  // namespace

Machine read_kiss2(std::string_view text, const SourcePosition& source) { return Kiss2Reader(text, source).finish(); }

Written write_kiss2(const Machine& machine) {
    std::vector<Move> moves;
    std::vector<bool> is_named(std::size_t{machine.states.size()} + 1);
    for (std::uint32_t z = 0; z < machine.states.size(); ++z) {
        for (const Move& move : machine.moves_from(StateIndex{z})) {
            moves.push_back(move);
            is_named[z + 1] = is_named[move.to + 1] = true;
        }
    }
    if (moves.empty() || (machine.start != no_state && !is_named[machine.start + 1]))
        throw Error(machine.position, "KISS2 knows a state only by its moves, and the start has none",
                    "Write CSV or DOT");
    std::vector<std::string> output_names = machine.outputs.all();
    if (std::ranges::count(moves, no_output, &Move::output) > 0) output_names.emplace_back();
    const Codes inputs = binary_codes("input", machine.inputs.all(), machine.input_bits > 0 ? is_cube : is_vector);
    const Codes outputs = binary_codes("output", output_names, machine.input_bits > 0 ? is_cube : is_vector);
    const auto is_word = [](const std::string& name) {
        return name != "*" && name != "-" && !name.starts_with('#') && printable(name).find(' ') == std::string::npos;
    };
    const Codes states("state", machine.states.all(), is_word, [](std::size_t z) { return "s" + std::to_string(z); });

    Written written{states.comments + inputs.comments + outputs.comments};
    if (!written.text.empty())
        written.notes.emplace_back(
            "The names that KISS2 cannot hold are numbered. Comments at the top give them back.");
    if (machine.kind != MachineKind::mealy)
        written.notes.emplace_back("KISS2 holds Mealy machines, so this is written as the equivalent one.");
    const auto named = static_cast<std::size_t>(std::count(is_named.begin() + 1, is_named.end(), true));
    if (named < machine.states.size())
        written.notes.emplace_back("The states that no move enters or leaves are left out.");
    std::string& text = written.text;
    text += ".i " + std::to_string(inputs.words.front().size()) + "\n.o " +
            std::to_string(outputs.words.front().size()) + "\n.p " + std::to_string(moves.size()) + "\n.s " +
            std::to_string(named) + "\n";
    if (machine.start != no_state) text += ".r " + states.words[machine.start] + "\n";
    for (const Move& move : moves) {
        text.append(inputs.words[move.input]).append(" ").append(states.words[move.from]).append(" ");
        text.append(move.to == no_state ? "*" : states.words[move.to]).append(" ");
        text.append(move.output == no_output ? outputs.words.back() : outputs.words[move.output]).append("\n");
    }
    text += ".e\n";
    return written;
}

}  // namespace pnsim::formats
