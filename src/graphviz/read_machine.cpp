// Reads an automaton from the labels of a DOT graph.
#include <algorithm>
#include <optional>
#include <utility>

#include "graphviz/dot_file.hpp"
#include "graphviz/label_text.hpp"
#include "model/machines.hpp"
#include "pnsim/graphviz/machine.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using graphviz::DotFile;
using graphviz::shown_text;

constexpr std::size_t npos = std::string_view::npos;

struct Pair {
    std::string input;
    std::string output;
};

/// The lines of a label that are not empty. People write one line for each of several moves along an edge.
std::vector<std::string_view> lines_of(std::string_view label) {
    std::vector<std::string_view> lines = split_unescaped(label, "\n");
    std::erase_if(lines, [](std::string_view line) { return trimmed(line).empty(); });
    return lines;
}

bool has_slash_in_each_line(const DotFile::Edge& edge) {
    return std::ranges::all_of(lines_of(edge.label), [](std::string_view line) { return line.find('/') != npos; });
}

/// The pairs of input and output in a label. It is empty unless the label has the form of a Mealy machine's.
std::vector<Pair> pairs_in(const DotFile::Edge& edge) {
    std::vector<Pair> pairs;
    const std::string_view label = edge.label;
    if (const std::size_t line_end = edge.is_markup ? label.find('\n') : npos; line_end != npos) {
        for (const std::string_view input : split_unescaped(label.substr(0, line_end), " | "))
            pairs.push_back({shown_text(input), shown_text(label.substr(line_end))});
        return pairs;
    }
    for (const std::string_view line : has_slash_in_each_line(edge) ? lines_of(label) : std::vector{label}) {
        if (const std::size_t slash = line.find('/'); slash != npos)
            pairs.push_back({shown_text(line.substr(0, slash)), shown_text(line.substr(slash + 1))});
    }
    return pairs;
}

/// The label of a Moore machine's edge has no outputs.
std::vector<Pair> inputs_in(const DotFile::Edge& edge) {
    std::vector<Pair> inputs;
    for (const std::string_view line : lines_of(edge.label)) inputs.push_back({shown_text(line)});
    return inputs;
}

/// The inputs in an acceptor's label, which commas part unless they are in brackets. ε is the empty string.
std::optional<std::vector<std::string>> letters_in(const DotFile::Edge& edge) {
    if (const std::string one = shown_text(edge.input); one.size() > 2) return {{one.substr(1, one.size() - 2)}};
    std::vector<std::string> letters;
    for (const std::string_view line : lines_of(edge.label)) {
        const std::string text = shown_text(line);
        const bool has_brackets =
            text.find("(,") == npos && text.find(", )") == npos && text.find(",)") == npos && text.find(')') != npos;
        int depth = 0;
        for (std::size_t begin = 0, at = 0; at <= text.size(); ++at) {
            if (at < text.size() && has_brackets)
                depth += text[at] == '(' ? 1 : (text[at] == ')' && depth > 0 ? -1 : 0);
            const std::string_view letter = trimmed(std::string_view(text).substr(begin, at - begin));
            // A comma with nothing before it is an input itself.
            if (at < text.size() && (text[at] != ',' || depth > 0 || letter.empty())) continue;
            if (!letter.empty()) letters.emplace_back(means_empty_move(letter) ? "" : letter);
            begin = at + 1;
        }
    }
    return letters.empty() ? std::nullopt : std::optional(letters);
}

bool has_double_outline(const DotFile::Node& node) {
    return node.peripheries.empty() ? node.shape.starts_with("double") : as_number(node.peripheries) >= 2;
}

/// The second part of "s0|1", "{ A | init }" or "0 / a".
std::optional<std::string> output_in(std::string_view label) {
    label = trimmed(label);
    if (label.starts_with('{') && label.ends_with('}')) label = label.substr(1, label.size() - 2);
    for (const std::string_view mark : {"|", "/", "\n"}) {
        const std::vector<std::string_view> parts = split_unescaped(label, mark);
        if (parts.size() > 1) return shown_text(label.substr(parts.front().size() + mark.size()));
    }
    return std::nullopt;
}

class DotReader {
public:
    DotReader(DotFile file, SourcePosition source) : file_(std::move(file)), source_(std::move(source)) {
        std::vector<bool> is_entered(file_.nodes.size());
        std::vector<bool> has_exit(file_.nodes.size());
        std::vector<bool> has_labelled_exit(file_.nodes.size());
        for (const DotFile::Edge& edge : file_.edges) {
            is_entered[edge.to] = has_exit[edge.from] = true;
            if (!trimmed(edge.label).empty() || !edge.input.empty()) has_labelled_exit[edge.from] = true;
        }
        for (std::size_t n = 0; n < file_.nodes.size(); ++n) {
            const DotFile::Node& node = file_.nodes[n];
            const bool is_unseen = node.shape == "none" || node.shape.starts_with("plain") || node.style == "invis";
            const bool looks_like_one =
                node.shape == "point" || ((is_unseen || node.id.empty()) && !has_labelled_exit[n]);
            const bool is_blank_start =
                !has_labelled_exit[n] && has_exit[n] && (node.id == "start" || node.id == "init");
            is_marker_.push_back(!is_entered[n] &&
                                 (node.id.starts_with("__start") || looks_like_one || is_blank_start));
            names_.push_back(node.state.empty() ? node.id : shown_text(node.state));
        }
        for (const DotFile::Edge& edge : file_.edges) {
            if (is_marker_[edge.from]) starts_.push_back(edge);
        }
        std::erase_if(file_.edges, [&](const DotFile::Edge& edge) { return is_marker_[edge.from]; });
        // LearnLib's markup has the inputs in its first line and the output in the second. But where every line of
        // every label has a slash, the lines are moves, as in a plain label.
        if (std::ranges::all_of(file_.edges, has_slash_in_each_line)) {
            for (DotFile::Edge& edge : file_.edges) edge.is_markup = false;
        }
    }

    Machine read() {
        const MachineKind kind = file_.kind.empty() ? guess_kind() : machine_kind(file_.kind, source_);
        MachineBuilder builder(kind);
        if (!file_.input_bits.empty()) builder.input_bits(bit_count(file_.input_bits, source_));
        for (std::size_t n = 0; n < file_.nodes.size(); ++n) {
            if (is_marker_[n]) continue;
            builder.at(source_.at_line(file_.nodes[n].line))
                .state(names_[n], kind == MachineKind::moore ? output_in(file_.nodes[n].label).value_or("") : "");
            if (kind == MachineKind::acceptor && has_double_outline(file_.nodes[n])) builder.accept(names_[n]);
        }
        for (const DotFile::Edge& edge : file_.edges) {
            if (kind == MachineKind::acceptor) {
                add_letters(builder.at(source_.at_line(edge.line)), edge);
                continue;
            }
            const std::vector<Pair> pairs = kind == MachineKind::moore ? inputs_in(edge) : pairs_in(edge);
            if (pairs.empty() || std::ranges::count(pairs, "", &Pair::input) > 0) refuse_label(edge, kind);
            builder.at(source_.at_line(edge.line));
            for (const Pair& pair : pairs) builder.move(names_[edge.from], pair.input, names_[edge.to], pair.output);
        }
        Notes notes;
        if (kind == MachineKind::acceptor && !starts_.empty()) {
            for (const DotFile::Edge& start : starts_) builder.add_start(names_[start.to]);
        } else if (const auto start = find_start(notes)) {
            builder.start(names_[*start]);
        }
        Machine machine = builder.at(source_).build();
        if (machine.states.size() != std::ranges::count(is_marker_, false))
            throw Error(source_, "two nodes have one name, but for blanks around it", "Rename one");
        if (file_.is_strict) notes.emplace_back("The graph is strict, so only the last edge between two nodes counts.");
        machine.dialect = "DOT";
        machine.notes = std::move(notes);
        return machine;
    }

private:
    void add_letters(MachineBuilder& builder, const DotFile::Edge& edge) const {
        const auto letters = letters_in(edge);
        if (!letters) refuse_label(edge, MachineKind::acceptor);
        for (const std::string& letter : *letters) {
            if (letter.empty()) {
                builder.empty_move(names_[edge.from], names_[edge.to]);
            } else {
                builder.move(names_[edge.from], letter, names_[edge.to]);
            }
        }
    }

    [[noreturn]] void refuse_label(const DotFile::Edge& edge, MachineKind kind) const {
        throw Error(source_.at_line(edge.line),
                    "the edge from " + quote(names_[edge.from]) + " to " + quote(names_[edge.to]) + " has the label " +
                        quote(edge.label) + ", which is not " +
                        (kind == MachineKind::acceptor ? "an input or ε"
                                                       : (kind == MachineKind::moore ? "an input" : "input/output")),
                    "Label it so");
    }

    [[nodiscard]] MachineKind guess_kind() const {
        const auto pairs = std::ranges::count_if(file_.edges, [](const auto& edge) { return !pairs_in(edge).empty(); });
        if (pairs > 0 && pairs == std::ssize(file_.edges)) return MachineKind::mealy;
        if (std::ranges::any_of(file_.nodes, [](const auto& node) { return output_in(node.label).has_value(); }))
            return MachineKind::moore;
        // In an acceptor, a slash alone is an input.
        const auto has_output = [](const DotFile::Edge& edge) {
            return std::ranges::any_of(
                pairs_in(edge), [](const Pair& pair) { return !pair.input.empty() && !pair.input.ends_with(','); });
        };
        if (std::ranges::any_of(file_.nodes, has_double_outline) && std::ranges::none_of(file_.edges, has_output))
            return MachineKind::acceptor;
        if (pairs > 0 || file_.edges.empty()) return MachineKind::mealy;
        throw Error(source_.at_line(file_.edges.front().line),
                    "no label has an output, and no state is marked as an acceptor's accepting one",
                    R"(Give those shape=doublecircle, or the graph kind=acceptor; or label each edge "input/output", )"
                    R"(or each node "state|output")");
    }

    std::optional<std::size_t> find_start(Notes& notes) const {
        for (const DotFile::Edge& start : starts_) {
            if (start.to == starts_.front().to) continue;
            throw Error(source_.at_line(start.line), "more than one state is marked as the start",
                        "Keep one edge from __start0");
        }
        if (!starts_.empty()) return starts_.front().to;
        const auto is_red = [](const DotFile::Node& node) { return node.color == "red"; };
        const auto reds = std::ranges::count_if(file_.nodes, is_red);
        if (reds == 0 && file_.edges.empty()) return std::nullopt;
        const std::size_t start =
            reds > 0 ? std::ranges::find_if(file_.nodes, is_red) - file_.nodes.begin() : file_.edges.front().from;
        if (reds != 1) {
            notes.emplace_back("No one start is marked, so it is taken to be " + quote(names_[start]) +
                                   (reds > 0 ? ", the first red node" : ", which the first edge leaves") +
                                   "; `Machine::start` names another.",
                               "", DiagnosticCode::assumed_start, names_[start]);
        }
        return start;
    }

    DotFile file_;
    SourcePosition source_;
    std::vector<bool> is_marker_;  ///< the node only points at the start
    std::vector<std::string> names_;
    std::vector<DotFile::Edge> starts_;  ///< from the markers
};

}  // namespace

Machine read_dot(const std::string& text, const SourcePosition& source) {
    return DotReader(graphviz::parse_dot(text, source), source).read();
}

}  // namespace pnsim
