// Builds a Graphviz graph from a Diagram, and has Graphviz lay it out and render it.
#include "graphviz/diagram.hpp"

#include <fmt/format.h>
#include <gvc.h>

#include <cstdlib>
#include <memory>
#include <span>

#include "graphviz/cgraph.hpp"
#include "support/words.hpp"

namespace pnsim {

PictureFormat picture_format(const std::filesystem::path& file) {
    const std::string extension = lower_case(file.extension().string());
    if (extension == ".svg") return PictureFormat::svg;
    if (extension == ".png") return PictureFormat::png;
    if (extension == ".pdf") return PictureFormat::pdf;
    if (extension == ".dot" || extension == ".gv") return PictureFormat::dot;
    throw Error(SourcePosition::in(file.string()), "the name does not say what kind of picture to make",
                "End it in .svg, .png, .pdf or .dot");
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
    std::string cells;
    for (const Diagram::Key& key : diagram.legend) {
        const std::string words = escaped(key.text, true);
        cells += key.fill.empty() ? fmt::format(R"(<td><font color="{}">{}</font></td>)", key.line, words)
                                  : fmt::format(R"(<td border="1" bgcolor="{}" color="{}" style="{}">{}</td>)",
                                                key.fill, key.line, key.dashed ? "dashed" : "solid", words);
    }
    const std::string keys =
        R"(<tr><td><table border="0" cellspacing="6" cellpadding="3"><tr>)" + cells + "</tr></table></td></tr>";
    return fmt::format(
        R"(<table border="0"><tr><td height="10"></td></tr><tr><td><font point-size="13">{} </font></td></tr>{}</table>)",
        escaped(diagram.caption, true), cells.empty() ? "" : keys);
}

void set(void* object, const Attributes& attributes) {
    for (const auto& [name, value] : attributes) {
        agsafeset(object, text(name), text(name.ends_with("label") ? escaped(value, false) : value), text(""));
    }
}

/// An edge that leads back is turned round and drawn with its ends swapped. That makes the layout about a hundred times
/// faster, and the layers mean something.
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
        const bool turn = turns_edges && edge.to < edge.from;
        edges.push_back(
            agedge(graph.get(), nodes[turn ? edge.to : edge.from], nodes[turn ? edge.from : edge.to], nullptr, 1));
        set(edges.back(), turn ? turned(edge.attributes) : edge.attributes);
    }
    // The legend is added last, because a later label with the same text would become markup too.
    if (!diagram.caption.empty()) {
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

}  // namespace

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
    const Built built = build(diagram, true);
    if (gvLayout(engine, built.graph.get(), "dot") != 0) fail("lay the picture out");
    Placement found;
    for (Agnode_t* node : built.nodes) found.nodes.push_back(point_of(ND_coord(node)));
    for (Agedge_t* edge : built.edges) {
        Placement::Edge& placed = found.edges.emplace_back(Placement::Edge{.label = centre_of(ED_label(edge))});
        if (ED_spl(edge) == nullptr || ED_spl(edge)->size == 0) continue;
        const bezier& curve = *ED_spl(edge)->list;
        for (const pointf point : std::span(curve.list, curve.size)) placed.curve.push_back(point_of(point));
    }
    for (Agraph_t* box : built.boxes)
        found.boxes.push_back({point_of(GD_bb(box).LL), point_of(GD_bb(box).UR), centre_of(GD_label(box))});
    gvFreeLayout(engine, built.graph.get());
    return found;
}
// NOLINTEND(*-cstyle-cast)

std::string render(const Diagram& diagram, PictureFormat format) {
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

std::string wrapped(const std::vector<std::string>& phrases, std::size_t width) {
    std::string text;
    std::size_t line_start = 0;
    for (const std::string& phrase : phrases) {
        const bool breaks = text.size() - line_start + phrase.size() > width;
        if (!text.empty()) text += breaks ? "\n" : ", ";
        if (breaks) line_start = text.size();
        text += phrase;
    }
    return text;
}

}  // namespace graphviz
}  // namespace pnsim
