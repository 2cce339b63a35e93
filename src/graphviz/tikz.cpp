// Writes a diagram as TikZ. Graphviz has placed everything, so TeX only draws it, in the document's own fonts.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "graphviz/diagram.hpp"
#include "graphviz/geometry.hpp"
#include "support/unicode.hpp"
#include "support/words.hpp"

namespace pnsim::graphviz {
namespace {

/// The characters that TeX would take for commands or print as others, and the symbols that it has only in formulas.
const std::map<char32_t, std::string_view>& tex_spellings() {
    static const std::map<char32_t, std::string_view> spellings{{U'\\', R"(\textbackslash{})"},
                                                                {U'{', R"(\{)"},
                                                                {U'}', R"(\})"},
                                                                {U'$', R"({\char36})"},
                                                                {U'&', R"(\&)"},
                                                                {U'#', R"(\#)"},
                                                                {U'%', R"(\%)"},
                                                                {U'_', R"(\_)"},
                                                                {U'^', R"(\textasciicircum{})"},
                                                                {U'~', R"(\textasciitilde{})"},
                                                                {U'<', R"(\textless{})"},
                                                                {U'>', R"(\textgreater{})"},
                                                                {U'|', R"(\textbar{})"},
                                                                {U'"', R"(\texttt{\char34})"},
                                                                {U'`', R"(\`{})"},
                                                                {U'\'', "{'}"},
                                                                {U'-', "{-}"},
                                                                {U'“', "``"},
                                                                {U'”', "''"},
                                                                {U'…', R"(\ldots{})"},
                                                                {U'●', R"($\bullet$)"},
                                                                {U'·', R"($\cdot$)"},
                                                                {U'×', R"($\times$)"},
                                                                {U'≤', R"($\le$)"},
                                                                {U'≥', R"($\ge$)"},
                                                                {U'≠', R"($\ne$)"},
                                                                {U'∞', R"($\infty$)"},
                                                                {U'→', R"($\to$)"},
                                                                {U'∅', R"($\emptyset$)"},
                                                                {U'−', "$-$"},
                                                                {U'–', "--"},
                                                                {U'—', "---"},
                                                                {U'α', R"($\alpha$)"},
                                                                {U'β', R"($\beta$)"},
                                                                {U'γ', R"($\gamma$)"},
                                                                {U'δ', R"($\delta$)"},
                                                                {U'ε', R"($\varepsilon$)"},
                                                                {U'λ', R"($\lambda$)"},
                                                                {U'μ', R"($\mu$)"},
                                                                {U'π', R"($\pi$)"},
                                                                {U'ρ', R"($\rho$)"},
                                                                {U'σ', R"($\sigma$)"},
                                                                {U'τ', R"($\tau$)"},
                                                                {U'ω', R"($\omega$)"}};
    return spellings;
}

/// The name of a colour. Those that TeX does not know are defined at the top, where a user can change them.
std::string tex_colour(const std::string& colour) { return colour.starts_with('#') ? "c" + colour.substr(1) : colour; }

std::string colour_definitions(const Diagram& diagram) {
    std::set<std::string> colours;
    const auto collect = [&](const Attributes& attributes) {
        for (const auto& [name, value] : attributes) {
            if (name.ends_with("color") && value.starts_with('#')) colours.insert(value);
        }
    };
    collect(diagram.node_defaults);
    collect(diagram.edge_defaults);
    for (const Diagram::Box& box : diagram.boxes) collect(box.attributes);
    for (const Diagram::Node& node : diagram.nodes) collect(node.attributes);
    for (const Diagram::Edge& edge : diagram.edges) collect(edge.attributes);
    std::string text;
    for (const std::string& colour : colours) {
        text += fmt::format("  \\definecolor{{{}}}{{HTML}}{{{:06X}}}\n", tex_colour(colour),
                            std::stoi(colour.substr(1, 6), nullptr, 16));
    }
    return text;
}

/// The attributes of a node or an edge, with the diagram's defaults behind them.
struct Style {
    const Attributes& own;
    const Attributes& defaults;

    [[nodiscard]] std::string operator()(const std::string& name, const std::string& otherwise = "") const {
        if (own.contains(name)) return own.at(name);
        return defaults.contains(name) ? defaults.at(name) : otherwise;
    }
    [[nodiscard]] bool is(std::string_view style) const { return (*this)("style").find(style) != std::string::npos; }
    [[nodiscard]] std::string pen() const {
        const double width = 0.7 * as_number((*this)("penwidth")).value_or(1);
        return fmt::format("draw={}, line width={:.1f}bp{}", tex_colour((*this)("color", "black")), width,
                           is("dashed") ? ", dashed" : "");
    }
};

class TikzWriter {
public:
    TikzWriter(const Diagram& diagram, const Placement& placement) : diagram_(diagram), placement_(placement) {}

    Picture run() {
        text_ = "\\begin{tikzpicture}[x=1bp, y=1bp, every node/.style={inner sep=0, align=center}]\n";
        text_ += colour_definitions(diagram_);
        for (std::size_t b = 0; b < diagram_.boxes.size(); ++b) add_box(b);
        for (std::size_t e = 0; e < diagram_.edges.size(); ++e) add_edge(e);
        for (std::size_t n = 0; n < diagram_.nodes.size(); ++n) add_node(n);
        Point at{(placement_.low.x + placement_.high.x) / 2, placement_.low.y - 18};
        for (const std::string& line : diagram_.legend) {
            add_words(line, at, {{{"fontsize", "10"}}, {}});
            at.y -= 14;
        }
        add_words(diagram_.caption, {at.x, at.y - 4}, {{{"fontsize", "12"}}, {}});
        Picture made{text_ + "\\end{tikzpicture}\n"};
        if (has_other_letters_) {
            made.notes.push_back(Note("Some names have letters that pdfLaTeX may not know",
                                      "Use LuaLaTeX or XeLaTeX, with a font that has them"));
        }
        return made;
    }

private:
    /// Each line is in braces, so that TeX does not take its beginning for an argument of the line break.
    std::string escaped_for_tex(std::string_view words) {
        constexpr char32_t first_beyond_latin = 0x180;
        std::string tex = "{";
        while (!words.empty()) {
            const char32_t character = take_character(words);
            if (const auto known = tex_spellings().find(character); known != tex_spellings().end()) {
                tex += known->second;
            } else if (character == '\n') {
                tex += "}\\\\{";
            } else {
                has_other_letters_ = has_other_letters_ || character >= first_beyond_latin;
                append_character(tex, is_control(character) ? U' ' : character);
            }
        }
        return tex + "}";
    }

    void add_words(std::string_view words, Point at, const Style& style) {
        if (trimmed(words).empty()) return;
        const bool are_tokens = words.starts_with("●");
        const double size = are_tokens ? 14.4 : as_number(style("fontsize")).value_or(11);
        // The standard fonts have 10.95 points, and not 11.
        text_ += fmt::format("  \\node[text={}, font=\\sffamily\\fontsize{{{}}}{{{}}}\\selectfont] at ({}) {{{}}};\n",
                             tex_colour(style("fontcolor", "black")), size == 11 ? 10.95 : size,
                             are_tokens ? 8 : size + 2, text_of(at), escaped_for_tex(trimmed(words)));
    }

    void add_box(std::size_t index) {
        const Style style{diagram_.boxes[index].attributes, diagram_.graph};
        const auto& [low, high, label] = placement_.boxes[index];
        text_ += fmt::format("  \\path[{}, fill={}, rounded corners=6bp] ({}) rectangle ({});\n", style.pen(),
                             tex_colour(style("fillcolor", "white")), text_of(low), text_of(high));
        add_words(style("label"), label, style);
    }

    void add_edge(std::size_t index) {
        static const std::map<std::string, std::string_view> heads{
            {"odot", ", -{Circle[open, length=7bp]}"}, {"normalnormal", ", -{Latex[length=6bp]Latex[length=6bp]}"}};
        const Style style{diagram_.edges[index].attributes, diagram_.edge_defaults};
        const auto& [curve, tip, label] = placement_.edges[index];
        if (curve.empty() || style.is("invis")) return;
        const auto head = heads.find(style("arrowhead"));
        const std::string_view arrow = head == heads.end() ? ", -{Latex[length=7bp]}" : head->second;
        text_ += fmt::format("  \\path[{}{}] ({})", style.pen(), tip ? arrow : "", text_of(curve.front()));
        bool ends_straight = false;
        for (std::size_t i = 1; i + 2 < curve.size(); i += 3) {
            const bool is_straight = curve[i] == curve[i - 1] && curve[i + 1] == curve[i + 2];
            // The head needs the room of the last straight piece, if it is longer than the gap that was left for it.
            ends_straight = is_straight && tip && i + 3 == curve.size();
            text_ += is_straight
                         ? " --"
                         : fmt::format(" .. controls ({}) and ({}) ..", text_of(curve[i]), text_of(curve[i + 1]));
            text_ += " (" + text_of(ends_straight ? *tip : curve[i + 2]) + ")";
        }
        text_ += tip && !ends_straight ? " -- (" + text_of(*tip) + ");\n" : ";\n";
        add_words(style("label", style("xlabel")), label, style);
    }

    void add_node(std::size_t index) {
        const Style style{diagram_.nodes[index].attributes, diagram_.node_defaults};
        if (style.is("invis")) return;
        const auto& [centre, size, xlabel] = placement_.nodes[index];
        const std::string shape = style("shape", "ellipse");
        const int outlines = shape == "doublecircle" || style("peripheries") == "2" ? 2 : 1;
        for (int i = 0; i < outlines && shape != "plaintext" && shape != "none"; ++i) {
            const Point half{size.x / 2 - 4 * i, size.y / 2 - 4 * i};
            const std::string outline =
                shape == "box"
                    ? fmt::format("({}) rectangle ({})", text_of({centre.x - half.x, centre.y - half.y}),
                                  text_of({centre.x + half.x, centre.y + half.y}))
                    : fmt::format("({}) ellipse[x radius={:.1f}, y radius={:.1f}]", text_of(centre), half.x, half.y);
            text_ += fmt::format("  \\path[{}, fill={}{}] {};\n", style.pen(), tex_colour(style("fillcolor", "white")),
                                 style.is("rounded") ? ", rounded corners=6bp" : "", outline);
        }
        add_words(style("label"), centre, style);
        add_words(style("xlabel"), xlabel, style);
    }

    const Diagram& diagram_;
    const Placement& placement_;
    std::string text_;
    bool has_other_letters_ = false;
};

}  // namespace

Picture as_tikz(const Diagram& diagram, const Placement& placement, PictureFormat format) {
    constexpr double largest = 16'000;  // TeX has no length above 16,383 points
    if (std::max(placement.high.x - placement.low.x, placement.high.y - placement.low.y) > largest)
        throw Error({}, "the picture is larger than TeX can draw, which is 5.6 metres", "Write a .pdf file instead");
    Picture made = TikzWriter(diagram, placement).run();
    const std::string needs = "\\usepackage{tikz}\n\\usetikzlibrary{arrows.meta}\n";
    if (format == PictureFormat::tikz) {
        made.bytes.insert(0, "% The preamble needs \\usepackage{tikz} and \\usetikzlibrary{arrows.meta}.\n");
    } else {
        made.bytes = "\\documentclass[border=4bp]{standalone}\n" + needs + "\\begin{document}\n" + made.bytes +
                     "\\end{document}\n";
    }
    return made;
}

}  // namespace pnsim::graphviz
