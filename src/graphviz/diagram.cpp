// Builds a Graphviz graph from a Diagram, and has Graphviz lay it out and render it.
#include "graphviz/diagram.hpp"

#include <fmt/format.h>
#include <gvc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <span>

#include "graphviz/cgraph.hpp"
#include "graphviz/geometry.hpp"
#include "support/unicode.hpp"
#include "support/words.hpp"

namespace pnsim {

PictureFormat picture_format(const std::filesystem::path& file) {
    const std::string extension = lower_case(file.extension().string());
    if (extension == ".svg") return PictureFormat::svg;
    if (extension == ".png") return PictureFormat::png;
    if (extension == ".pdf") return PictureFormat::pdf;
    if (extension == ".dot" || extension == ".gv") return PictureFormat::dot;
    if (extension == ".tikz") return PictureFormat::tikz;
    if (extension == ".tex") return PictureFormat::latex;
    throw Error(SourcePosition::in(file.string()), "the name does not say what kind of picture to make",
                "End it in .svg, .png, .pdf, .dot, .tikz or .tex");
}

namespace graphviz {
namespace {

/// Escapes a label, because Graphviz reads escapes and entities in any label, and tags in a legend. It also cuts very
/// long labels, which Graphviz refuses.
std::string escaped(std::string_view text, bool in_markup) {
    constexpr std::size_t longest = 2000;
    std::string safe;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (safe.size() > longest && !is_inside_character(c)) return safe + "…";
        if (c == '\\') {
            safe += "\\\\";
        } else if (c == '&') {
            safe += "&amp;";
        } else if (c == '\n') {
            safe += in_markup ? " " : "\\n";
        } else if (in_markup && std::string_view("<>\"[]").find(c) != std::string_view::npos) {
            safe += fmt::format("&#{};", int{byte});
        } else {
            safe += byte < ' ' ? ' ' : c;
        }
    }
    return safe;
}

std::string legend_markup(const Diagram& diagram) {
    std::string rows;
    const auto add_row = [&](const std::string& words, int size) {
        rows += fmt::format(R"(<tr><td><font point-size="{}">{} </font></td></tr>)", size, escaped(words, true));
    };
    for (const std::string& line : diagram.legend) add_row(line, 10);
    if (!diagram.caption.empty()) add_row(diagram.caption, 13);
    return R"(<table border="0" cellpadding="0" cellspacing="3"><tr><td height="8"></td></tr>)" + rows + "</table>";
}

/// Pale fills become white and dark ones black. The others are the grey that is as light as they are.
std::string without_colour(const std::string& fill) {
    if (!fill.starts_with('#')) return fill;
    const auto part = [&](std::size_t at) { return std::stoi(fill.substr(at, 2), nullptr, 16); };
    const int lightness = (30 * part(1) + 59 * part(3) + 11 * part(5)) / 100;
    if (lightness > 225) return "white";
    return lightness < 80 ? "black" : fmt::format("#{0:02x}{0:02x}{0:02x}", lightness);
}

void remove_colours(Diagram& diagram) {
    const auto remove = [](Attributes& attributes) {
        for (auto& [name, value] : attributes) {
            if (name == "color" || name == "fontcolor") value = "black";
            if (name == "fillcolor") value = without_colour(value);
        }
    };
    remove(diagram.node_defaults);
    remove(diagram.edge_defaults);
    for (Diagram::Box& box : diagram.boxes) remove(box.attributes);
    for (Diagram::Node& node : diagram.nodes) remove(node.attributes);
    for (Diagram::Edge& edge : diagram.edges) remove(edge.attributes);
}

void set(void* object, const Attributes& attributes) {
    for (const auto& [name, value] : attributes) {
        agsafeset(object, text(name), text(name.ends_with("label") ? escaped(value, false) : value), text(""));
    }
}

/// An edge that leads back is turned round, unless it states its `dir`. That makes the layout about a hundred times
/// faster, and the layers mean something.
bool is_turned(const Diagram::Edge& edge) { return edge.to < edge.from && !edge.attributes.contains("dir"); }

/// A turned edge is drawn with its ends swapped.
Attributes turned(Attributes attributes) {
    attributes["dir"] = "back";
    if (attributes.contains("class")) attributes["class"] += " turned";
    if (auto head = attributes.extract("arrowhead")) attributes["arrowtail"] = head.mapped();
    return attributes;
}

/// Zero, in the type in which `gvRenderData` returns a length: unsigned before Graphviz 13, and size_t since.
template <class Length>
Length zero_length_for(int (* /*render*/)(GVC_t*, graph_t*, const char*, char**, Length*)) {
    return 0;
}

struct Built {
    Graph graph;
    std::vector<Agraph_t*> boxes;
    std::vector<Agnode_t*> nodes;
    std::vector<Agedge_t*> edges;
};

Built build(const Diagram& diagram, bool turns_edges) {
    Graph graph(agopen(text("pnsim"), Agdirected, nullptr), agclose);
    for (const auto& [name, value] : diagram.node_defaults) agattr(graph.get(), AGNODE, text(name), text(value));
    for (const auto& [name, value] : diagram.edge_defaults) agattr(graph.get(), AGEDGE, text(name), text(value));
    set(graph.get(), diagram.graph);
    std::vector<Agraph_t*> boxes;
    const auto box = [&](std::size_t index) { return index == Diagram::outside ? graph.get() : boxes[index]; };
    for (const Diagram::Box& made : diagram.boxes) {
        boxes.push_back(agsubg(box(made.parent), text(fmt::format("cluster{}", boxes.size())), 1));
        set(boxes.back(), made.attributes);
    }
    std::vector<Agnode_t*> nodes;
    for (const Diagram::Node& node : diagram.nodes) {
        nodes.push_back(agnode(box(node.box), text(fmt::format("n{}", nodes.size())), 1));
        set(nodes.back(), node.attributes);
    }
    std::vector<Agedge_t*> edges;
    for (const Diagram::Edge& edge : diagram.edges) {
        const bool turn = turns_edges && is_turned(edge);
        edges.push_back(
            agedge(graph.get(), nodes[turn ? edge.to : edge.from], nodes[turn ? edge.from : edge.to], nullptr, 1));
        set(edges.back(), turn ? turned(edge.attributes) : edge.attributes);
    }
    // The legend is added last, because a later label with the same text would become markup too.
    if (!diagram.caption.empty() || !diagram.legend.empty()) {
        char* const markup = agstrdup_html(graph.get(), text(legend_markup(diagram)));
        agsafeset(graph.get(), text("label"), markup, text(""));
        free_html_string(graph.get(), markup);
    }
    return {std::move(graph), std::move(boxes), std::move(nodes), std::move(edges)};
}

[[noreturn]] void fail(const std::string& what) {
    const std::string reason = last_error();
    throw Error({}, "Graphviz could not " + what + (reason.empty() ? "" : ": " + reason), "Write a .dot file instead");
}

std::string as_dot(Agraph_t* graph) {
    char* buffer = nullptr;
    std::size_t size = 0;
    FILE* const stream = open_memstream(&buffer, &size);
    if (stream == nullptr) throw std::bad_alloc();
    const bool written = agwrite(graph, stream) == 0;
    const bool closed = std::fclose(stream) == 0;
    const std::unique_ptr<char, decltype(&std::free)> owner(buffer, std::free);
    if (!written || !closed) throw std::bad_alloc();
    return {buffer, size};
}

GVC_t* context() {
    static GVC_t* const shared = gvContext();  // each new one would leak
    agseterr(AGMAX);
    return shared;
}

Point point_of(pointf point) { return {point.x, point.y}; }

Point centre_of(const textlabel_t* label) { return label == nullptr ? Point{} : point_of(label->pos); }

// NOLINTBEGIN(*-cstyle-cast): Graphviz's accessors are macros.
Placement::Edge placement_of(Agedge_t* edge, bool was_turned) {
    Placement::Edge placed{.label = centre_of(ED_label(edge) != nullptr ? ED_label(edge) : ED_xlabel(edge))};
    if (ED_spl(edge) == nullptr || ED_spl(edge)->size == 0) return placed;
    const bezier& curve = *ED_spl(edge)->list;
    for (const pointf point : std::span(curve.list, curve.size)) placed.curve.push_back(point_of(point));
    if (was_turned) std::ranges::reverse(placed.curve);
    if ((was_turned ? curve.sflag : curve.eflag) != 0) placed.tip = point_of(was_turned ? curve.sp : curve.ep);
    return placed;
}
// NOLINTEND(*-cstyle-cast)

std::string rendered(const Diagram& diagram, PictureFormat format) {
    const std::scoped_lock lock(graphviz_mutex());
    GVC_t* const engine = context();
    const Graph graph = build(diagram, !diagram.is_placed && format != PictureFormat::dot).graph;
    if (format == PictureFormat::dot) return as_dot(graph.get());
    // A bitmap's side is limited, and its memory grows with the area.
    if (format == PictureFormat::png) set(graph.get(), {{"dpi", "144"}, {"size", "40,40"}});
    if (gvLayout(engine, graph.get(), diagram.is_placed ? "nop2" : "dot") != 0) fail("lay the picture out");
    const char* const bitmap_or_page = format == PictureFormat::png ? "png" : "pdf";
    char* data = nullptr;
    auto size = zero_length_for(gvRenderData);
    const int status =
        gvRenderData(engine, graph.get(), format == PictureFormat::svg ? "svg" : bitmap_or_page, &data, &size);
    std::string bytes = status == 0 ? std::string(data, size) : "";
    gvFreeRenderData(data);
    gvFreeLayout(engine, graph.get());
    if (bytes.empty()) fail("render the picture");
    return bytes;
}

}  // namespace

void Diagram::explain(const std::string& line) {
    if (std::ranges::find(legend, line) == legend.end()) legend.push_back(line);
}

void Diagram::mark_as_cut(Attributes& node) {
    node["fillcolor"] = "#d1d5db";
    explain("grey: has successors that are not shown");
}

Diagram blank_diagram() {
    const std::string font = "Helvetica,Arial,sans-serif";
    return {.graph = {{"fontname", font}, {"fontsize", "10"}, {"pad", "0.2"}, {"labelloc", "b"}},
            .node_defaults = {{"fontname", font}, {"fontsize", "11"}, {"color", "#334155"}, {"fillcolor", "white"}},
            .edge_defaults = {{"fontname", font},
                              {"fontsize", "10"},
                              {"color", "#64748b"},
                              {"fontcolor", "#334155"},
                              {"arrowsize", "0.7"}}};
}

// NOLINTBEGIN(*-cstyle-cast): Graphviz's accessors are macros.
Placement lay_out(const Diagram& diagram) {
    const std::scoped_lock lock(graphviz_mutex());
    GVC_t* const engine = context();
    const Built built = build(diagram, !diagram.is_placed);
    if (gvLayout(engine, built.graph.get(), diagram.is_placed ? "nop2" : "dot") != 0) fail("lay the picture out");
    Placement found{.low = point_of(GD_bb(built.graph.get()).LL), .high = point_of(GD_bb(built.graph.get()).UR)};
    for (Agnode_t* node : built.nodes) {
        const Point size{ND_width(node) * points_per_inch, ND_height(node) * points_per_inch};
        found.nodes.push_back({point_of(ND_coord(node)), size, centre_of(ND_xlabel(node))});
    }
    for (std::size_t e = 0; e < built.edges.size(); ++e) {
        found.edges.push_back(placement_of(built.edges[e], !diagram.is_placed && is_turned(diagram.edges[e])));
    }
    for (Agraph_t* box : built.boxes)
        found.boxes.push_back({point_of(GD_bb(box).LL), point_of(GD_bb(box).UR), centre_of(GD_label(box))});
    gvFreeLayout(engine, built.graph.get());
    return found;
}
// NOLINTEND(*-cstyle-cast)

Picture render(Diagram diagram, PictureFormat format, const DrawOptions& options) {
    if (!options.caption) diagram.caption.clear();
    if (options.black_and_white) remove_colours(diagram);
    if (format != PictureFormat::tikz && format != PictureFormat::latex) return {rendered(diagram, format)};
    Diagram bare = diagram;
    bare.caption.clear();
    bare.legend.clear();
    return as_tikz(diagram, lay_out(bare), format);
}

std::string wrapped(const std::vector<std::string>& phrases, std::size_t width, std::string_view joint) {
    std::string text;
    std::size_t filled = 0;
    for (const std::string& phrase : phrases) {
        const bool breaks = filled + display_width(phrase) > width;
        if (!text.empty()) text += breaks ? std::string(joint.substr(0, joint.size() - 1)) + "\n" : std::string(joint);
        filled = (breaks ? 0 : filled) + display_width(phrase) + joint.size();
        text += phrase;
    }
    return text;
}

std::string in_short_lines(std::string_view text, std::size_t width) {
    std::string lines;
    while (text.size() > width) {
        std::size_t end = text.find_last_of(' ', width);
        if (end == std::string_view::npos || end < width / 2) end = text.find_last_of(" ,;|&+", width);
        if (end == std::string_view::npos || end < width / 3) end = text.find_first_of(" ,;|&+", width);
        if (end >= text.size() - 1) break;
        lines.append(trimmed(text.substr(0, end + 1))).append("\n");
        text.remove_prefix(end + 1);
    }
    return lines.append(text);
}

}  // namespace graphviz
}  // namespace pnsim
