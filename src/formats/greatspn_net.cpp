// GreatSPN's older pair of files. NAME.net has a line of counts and then a line for each object, in which others are
// named by their numbers. NAME.def has the formulas that those lines cannot hold.
#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <map>
#include <set>

#include "formats/greatspn_expression.hpp"
#include "formats/readers.hpp"
#include "formats/text.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

// Numbers that the format uses as codes.
constexpr double code_of_formula = -510;    // as a rate: see the .def file
constexpr double code_of_template = -7134;  // as the value of a parameter: it has none
constexpr std::int64_t first_weight_parameter = 20'000;
constexpr std::int64_t group_of_general_delays = 127;

constexpr const char* save_again = "Save the net in GreatSPN again";

/// The fields of one line, to be taken in their order.
class NetRecord {
public:
    NetRecord(std::string_view line, SourcePosition where, std::string what)
        : position(std::move(where)), rest_(trimmed(line)), what_(std::move(what)) {}

    SourcePosition position;

    [[nodiscard]] std::string_view rest() const { return rest_; }

    std::string_view word() {
        if (rest_.empty()) throw Error(position, "this line is too short for " + what_, save_again);
        const std::string_view taken = rest_.substr(0, rest_.find_first_of(" \t"));
        rest_ = trimmed(rest_.substr(taken.size()));
        return taken;
    }

    double number() {
        const std::string_view text = word();
        if (const auto value = as_number(text)) return *value;
        throw Error(position, quote(text) + " is not the number that " + what_ + " has here", save_again);
    }

    std::int64_t whole(std::int64_t least, std::int64_t most = INT32_MAX) { return checked(number(), least, most); }

    [[nodiscard]] std::int64_t checked(double value, std::int64_t least, std::int64_t most) const {
        if (value != std::floor(value) || value < static_cast<double>(least) || value > static_cast<double>(most))
            throw Error(position, number_text(value) + " is out of range for " + what_, save_again);
        return static_cast<std::int64_t>(value);
    }

    /// The file measures in inches, which the editor shows as 120 points.
    Point point() {
        const double x = number();
        return {std::round(x * 1200) / 10, std::round(number() * 1200) / 10};
    }

    /// Skips the list of layers, which ends with 0. The rest is empty, or is a position and a colour or a formula.
    std::string_view inscription() {
        for (std::int64_t layer = 1; layer != 0 && !rest_.empty();) layer = whole(0);
        if (!rest_.empty()) point();
        return rest_;
    }

private:
    std::string_view rest_;
    std::string what_;
};

/// Rewrites the operators of these files as those of GreatSPN's projects, for the one translator.
std::string in_project_syntax(std::string_view text) {
    static const std::map<std::string_view, std::string_view> spellings{
        {"=", "=="},   {"/=", "!="}, {"<>", "!="},     {"~", "!"},        {"not", "!"}, {"&", "&&"},
        {"and", "&&"}, {"o", "||"},  {"or", "||"},     {"==", "=="},      {"!=", "!="}, {"<=", "<="},
        {">=", ">="},  {"&&", "&&"}, {"true", "True"}, {"false", "False"}};
    text = trimmed(text);
    if (text.starts_with("ever ") && text.ends_with(';')) text = text.substr(5, text.size() - 6);
    const auto is_in_word = [](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '#';
    };
    std::string written;
    while (!text.empty()) {
        auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, is_in_word) - text.begin());
        if (length == 0) length = spellings.contains(text.substr(0, 2)) ? 2 : 1;
        const std::string_view token = text.substr(0, length);
        written += spellings.contains(token) ? spellings.at(token) : token;
        text.remove_prefix(token.size());
    }
    return written;
}

class NetDefReader {
public:
    NetDefReader(std::string_view text, const std::filesystem::path& file, const LoadOptions& options)
        : rest_(text),
          definitions_file_(
              std::filesystem::path(file).replace_extension(file.extension() == ".NET" ? ".DEF" : ".def")),
          net_{.name = file.stem().string(), .position = SourcePosition::in(file.string()), .dialect = "GreatSPN net"} {
        std::error_code unknown;
        if (std::filesystem::is_regular_file(definitions_file_, unknown))
            read_definitions(load_text(definitions_file_, options));
        if (std::filesystem::is_regular_file(std::filesystem::path(file).replace_extension(".dis"), unknown)) {
            net_.notes.emplace_back(
                "The distributions in the .dis file, which only GreatSPN's simulator uses, are not read.");
        }
    }

    Net read() {
        if (record("the first line").rest() != "|0|") {
            throw Error(net_.position.at_line(line_), "this is the .def file of a GreatSPN net",
                        "Open the .net file beside it");
        }
        for (bool is_comment = true; is_comment;)
            is_comment = record("the line with | that ends the comment").rest() != "|";
        NetRecord counts = record("the counts");
        counts.word();
        std::array<std::int64_t, 5> count{};
        for (std::int64_t& objects : count) objects = counts.whole(0);
        const auto [marking_parameters, places, rate_parameters, transitions, groups] = count;
        for (std::int64_t i = 0; i < marking_parameters; ++i) read_parameter(integers_);
        translator_.integer_names.insert(integers_.begin(), integers_.end());
        for (std::int64_t i = 0; i < places; ++i) read_place();
        for (std::int64_t i = 0; i < rate_parameters; ++i) read_parameter(reals_);
        for (std::int64_t i = 0; i < groups; ++i) read_group();
        for (std::int64_t i = 0; i < transitions; ++i) read_transition();
        // Only lists that change no firing, such as the names of layers, may follow, and the further counts announce
        // them.
        if (!trimmed(rest_).empty() && counts.rest().find_first_not_of("0 \t") == std::string_view::npos)
            throw Error(record("").position, "there is more in the file than its counts say", save_again);
        net_.notes.insert(net_.notes.end(), translator_.notes.begin(), translator_.notes.end());
        return std::move(net_);
    }

private:
    using Expected = GreatSpnTranslator::Expected;

    /// The next line that is not empty.
    NetRecord record(const std::string& what) {
        while (!rest_.empty()) {
            ++line_;
            if (const std::string_view line = take_line(rest_); !trimmed(line).empty())
                return {line, net_.position.at_line(line_), what};
        }
        throw Error(net_.position.at_line(line_), "the file ends before " + what, save_again);
    }

    /// The formula of the n-th transition follows a line |n. After |256 come the results that GreatSPN is to compute.
    void read_definitions(const std::string& text) {
        const SourcePosition source = SourcePosition::in(definitions_file_.string());
        std::vector<std::string_view> lines;
        for (std::string_view rest = text; !rest.empty();) lines.push_back(trimmed(take_line(rest)));
        // A net may have a transition 256 as well, whose formula comes before.
        const auto results = std::find(lines.rbegin(), lines.rend(), "|256");
        const auto end = static_cast<std::size_t>(lines.rend() - results) - (results == lines.rend() ? 0 : 1);
        Setting* formula = nullptr;
        for (std::size_t i = 0; i < (results == lines.rend() ? lines.size() : end); ++i) {
            if (const auto number = lines[i].starts_with('|') ? as_number(lines[i].substr(1)) : std::nullopt) {
                formula = &(formulas_[*number] = {.position = source.at_line(static_cast<int>(i + 2))});
            } else if (formula != nullptr) {
                formula->value.append(lines[i]).append(" ");
            }
        }
        const auto is_result = [](std::string_view line) { return line.find_first_of('{') != std::string_view::npos; };
        const auto last = std::find(results.base(), lines.end(), "|");
        if (results != lines.rend() && std::any_of(results.base(), last, is_result))
            net_.notes.push_back(Note("The results that the .def file defines are not read", "Write them as measures"));
    }

    /// A name may have the tags for composition after it, each behind a bar.
    static Node node_named(std::string_view word, const NetRecord& line, std::set<std::string>& taken) {
        const std::string name(word.substr(0, word.find('|', 1)));
        if (!taken.insert(name).second)
            throw Error(line.position, "the name " + quote(name) + " is used twice", "Rename one");
        return {.id = name, .position = line.position};
    }

    void read_parameter(std::vector<std::string>& names) {
        NetRecord line = record("a parameter");
        names.push_back(node_named(identifier_from(line.word()), line, parameter_names_).id);
        const double value = line.number();
        const std::string text =
            value == code_of_template ? "unknown(\"it is a template parameter\")" : number_text(value);
        net_.parameters.push_back(
            {names.back(), Expression(text, line.position, "the parameter " + quote(names.back()))});
    }

    /// A negative number is that of a parameter.
    static std::string value_or_parameter(double value, const std::vector<std::string>& names, const NetRecord& line) {
        return value < 0 ? names[-line.checked(value, -std::ssize(names), -1) - 1] : number_text(value);
    }

    void read_place() {
        NetRecord line = record("a place");
        Place place{node_named(line.word(), line, place_names_)};
        const double tokens = line.number();
        place.layout = line.point();
        line.point();
        if (!line.inscription().empty()) {
            throw Error(line.position,
                        "the place " + quote(place.id) + " has colours, and pnsim does not read GreatSPN's",
                        "Unfold the net in GreatSPN, and open the result");
        }
        if (tokens != 0) set(place, "tokens", value_or_parameter(tokens, integers_, line), line.position);
        net_.places.push_back(std::move(place));
    }

    void read_group() {
        NetRecord line = record("a priority group");
        line.word();
        line.point();
        priorities_.push_back(line.whole(0));
    }

    /// Translates the formula that the .def file has for the transition that is being read.
    std::string from_definitions(const NetRecord& line, Expected expected) {
        const auto found = formulas_.find(static_cast<double>(net_.transitions.size() + 1));
        if (found == formulas_.end()) {
            throw Error(line.position, "this transition's formula should be in " + quote(definitions_file_.string()),
                        "Put the net's own .def file beside it");
        }
        return translator_.translate(in_project_syntax(found->second.value), expected, found->second.position);
    }

    /// `servers` is 0 for infinite servers, and -n if a table of n rates follows.
    static void set_timing(Transition& transition, std::string value, std::int64_t servers, bool is_general,
                           bool is_formula) {
        const auto left_open = [](const std::string& why) {
            return "unknown(" + in_quotes("pnsim does not read " + why) + ")";
        };
        if (servers < 0) {
            value = left_open("a table of load-dependent rates");
        } else if (is_general ? servers > 1 : is_formula && servers != 1) {
            value = left_open("this delay with several servers, on which GreatSPN's tools differ");
        } else if (!is_general) {
            value = "exponential(rate=" + value + ")";
        }
        set(transition, "delay", value, transition.position);
        const bool is_infinite = servers == 0 && !is_general;
        set(transition, "servers", is_infinite ? "inf" : std::to_string(std::max<std::int64_t>(servers, 1)),
            transition.position);
        transition.clock = ClockRule::enabling;
    }

    void read_transition() {
        NetRecord line = record("a transition");
        Transition transition{node_named(line.word(), line, transition_names_)};
        const bool has_formula_below = line.rest().starts_with('*');
        const double code = has_formula_below ? static_cast<double>(line.word().size()) : line.number();
        const std::int64_t servers = line.whole(INT32_MIN);
        const std::int64_t group = line.whole(0);
        const std::int64_t inputs = line.whole(0);
        line.number();  // its orientation, which a picture takes from its arcs
        transition.layout = line.point();
        line.point();
        line.point();
        if (std::string_view guard = line.inscription(); !guard.empty()) {
            if (guard.starts_with('[') && guard.ends_with(']')) guard = guard.substr(1, guard.size() - 2);
            set(transition, "guard", translator_.translate(in_project_syntax(guard), Expected::real, line.position),
                line.position);
        }
        // A net may have so many groups that 127 is one of them, but an immediate transition has one server.
        const bool is_general = group == group_of_general_delays && (servers != 1 || std::ssize(priorities_) < group);
        const Expected expected = is_general ? Expected::density : Expected::real;
        std::string value;
        if (has_formula_below) {
            const NetRecord below = record("the formula of a transition");
            value = translator_.translate(in_project_syntax(below.rest()), expected, below.position);
        } else {
            value = code == code_of_formula ? from_definitions(line, expected) : value_or_parameter(code, reals_, line);
        }
        if (group == 0 || is_general) {
            set_timing(transition, value, servers, is_general, code == code_of_formula);
        } else {
            const std::int64_t priority =
                priorities_[line.checked(static_cast<double>(group), 1, std::ssize(priorities_)) - 1];
            set(transition, "weight", value, line.position);
            set(transition, "priority", std::to_string(priority), line.position);
        }
        for (std::int64_t rate = 1; rate < -servers; ++rate) record("a load-dependent rate").number();
        read_arcs(ArcKind::input, inputs);
        for (const ArcKind kind : {ArcKind::output, ArcKind::inhibitor}) read_arcs(kind, read_count());
        net_.transitions.push_back(std::move(transition));
    }

    std::int64_t read_count() {
        NetRecord line = record("the number of arcs");
        const std::int64_t count = line.whole(0);
        if (!line.rest().empty()) throw Error(line.position, "the number of arcs should stand alone here", save_again);
        return count;
    }

    /// A minus sign before a weight only says that the editor draws the arc broken. Bends are listed from the
    /// transition.
    void read_arcs(ArcKind kind, std::int64_t count) {
        for (std::int64_t i = 0; i < count; ++i) {
            NetRecord line = record("an arc");
            const std::int64_t code = std::abs(line.whole(-INT32_MAX));
            const auto place = static_cast<std::size_t>(line.whole(1, std::ssize(net_.places)) - 1);
            const std::int64_t bends = line.whole(0);
            const std::int64_t parameter = code - first_weight_parameter;
            std::string weight =
                parameter >= 0 && parameter < std::ssize(integers_) ? integers_[parameter] : std::to_string(code);
            if (const std::string_view formula = line.inscription(); !formula.empty())
                weight = translator_.translate(in_project_syntax(formula), Expected::integer, line.position);
            Arc arc{.kind = kind, .place = place, .transition = net_.transitions.size(), .position = line.position};
            if (weight != "1") arc.weight.emplace(weight, line.position, "the weight of this arc");
            for (std::int64_t b = 0; b < bends; ++b) arc.bends.push_back(record("a bend of an arc").point());
            if (kind != ArcKind::output) std::ranges::reverse(arc.bends);
            net_.arcs.push_back(std::move(arc));
        }
    }

    std::string_view rest_;
    int line_ = 0;
    std::filesystem::path definitions_file_;
    Net net_;
    GreatSpnTranslator translator_;
    std::map<double, Setting> formulas_;  ///< by the number of the transition
    std::vector<std::string> integers_;   ///< the marking parameters
    std::vector<std::string> reals_;      ///< the rate parameters
    std::vector<std::int64_t> priorities_;
    std::set<std::string> parameter_names_;
    std::set<std::string> place_names_;
    std::set<std::string> transition_names_;
};

}  // namespace

bool looks_like_greatspn(std::string_view text) {
    text = trimmed(text);
    const std::string_view first = trimmed(take_line(text));
    return first == "|0|" || (first.starts_with('|') && as_number(first.substr(1)).has_value());
}

Net read_greatspn_net(std::string_view text, const std::filesystem::path& file, const LoadOptions& options) {
    return NetDefReader(text, file, options).read();
}

}  // namespace pnsim::formats
