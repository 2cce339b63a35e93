// Draws a Petri net, optionally with the load of each node.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "graphviz/coincident_nodes.hpp"
#include "graphviz/diagram.hpp"
#include "graphviz/flow_columns.hpp"
#include "graphviz/geometry.hpp"
#include "graphviz/load_marks.hpp"
#include "graphviz/net_labels.hpp"
#include "net/semantics/compiled_net.hpp"
#include "pnsim/net/flatten.hpp"
#include "support/graph_search.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using graphviz::Attributes;
using graphviz::Diagram;
using graphviz::distance;
using graphviz::LoadMarks;
using graphviz::TransitionKind;

constexpr Point place_size{32, 32};

/// The size and the fill of a node.
struct Look {
    Point size;
    const char* fill = "";
};

bool moves_tokens(const Arc& arc) { return arc.kind == ArcKind::input || arc.kind == ArcKind::output; }

/// Nodes are numbered with the places first.
const Node& node_of(const Net& net, std::size_t index) {
    if (index < net.places.size()) return net.places[index];
    return net.transitions[index - net.places.size()];
}

std::pair<std::size_t, std::size_t> ends_of(const Net& net, const Arc& arc) {
    const std::size_t transition = net.places.size() + arc.transition;
    return arc.kind == ArcKind::output ? std::pair(transition, arc.place) : std::pair(arc.place, transition);
}

/// Lists the nodes in the order in which tokens would first reach them, from the sources or else from the marked
/// places.
std::vector<std::size_t> in_flow_order(const Net& net, const graphviz::NetLabels& labels) {
    const std::size_t count = net.places.size() + net.transitions.size();
    std::vector<BreadthFirstSearch::Edge> edges;
    std::vector<bool> has_input(count);
    std::vector<bool> has_output(count);
    for (const Arc& arc : net.arcs) {
        if (!moves_tokens(arc)) continue;
        const auto [from, to] = edges.emplace_back(ends_of(net, arc));
        has_output[from] = true;
        has_input[to] = true;
    }
    std::vector<std::size_t> sources;
    for (std::size_t node = 0; node < count; ++node) {
        if (!has_input[node] && has_output[node]) sources.push_back(node);
    }
    BreadthFirstSearch search(count, edges);
    std::vector<std::size_t> order = search.from(sources);
    for (const bool only_marked : {true, false}) {
        for (std::size_t node = 0; node < count; ++node) {
            if (only_marked && labels.nodes[node].tokens == 0) continue;
            for (const std::size_t reached : search.from({node})) order.push_back(reached);
        }
    }
    return order;
}

/// Where the file draws each node; empty unless it places them all.
std::vector<Point> positions_in(const Net& net) {
    std::vector<Point> points;
    for (std::size_t i = 0; i < net.places.size() + net.transitions.size(); ++i) {
        const Node& node = node_of(net, i);
        if (!node.layout || !node.module.empty()) return {};  // the instances of a module would lie on each other
        points.push_back(*node.layout);
    }
    std::vector<std::pair<std::size_t, std::size_t>> arcs;
    arcs.reserve(net.arcs.size());
    for (const Arc& arc : net.arcs) arcs.push_back(ends_of(net, arc));
    return graphviz::spread_coincident(points, arcs);
}

/// The factor that gives neighbours in the file's own drawing room for their names; 0 if it has no usable one.
double scale_of(const Net& net, const std::vector<Point>& points) {
    const double room = is_timed(net) ? 80 : 66;
    constexpr double largest = 100'000;
    constexpr std::size_t samples = 200;
    const std::size_t count = points.size();
    if (count < 2) return 0;
    double farthest = 0;
    for (const Point point : points) farthest = std::max(farthest, distance(points.front(), point));
    std::vector<double> gaps;
    for (std::size_t i = 0; i < count; i += count / samples + 1) {
        double gap = net::infinity;
        for (std::size_t j = 0; j < count; ++j) gap = j == i ? gap : std::min(gap, distance(points[i], points[j]));
        gaps.push_back(gap);
    }
    std::ranges::sort(gaps);
    const double scale = room / gaps[gaps.size() / 4];
    return scale * farthest < largest ? scale : 0;
}

std::string tokens_text(const std::string& tokens) {
    constexpr std::array dots{"", "●", "●●", "●\n●●", "●●\n●●"};
    const bool is_few = tokens.size() == 1 && tokens >= "0" && tokens <= "4";
    return is_few ? dots.at(tokens.front() - '0') : tokens;
}

/// Fills as in the literature on stochastic nets: in black and white, an exponential transition is white, one with a
/// fixed delay black, and one with another distribution grey.
Look look_of(TransitionKind kind) {
    constexpr Point box{14, 32};
    switch (kind) {
        case TransitionKind::immediate: return {{5, 32}, "#0f172a"};
        case TransitionKind::silent: return {{16, 16}, "#0f172a"};
        case TransitionKind::fixed: return {box, "#1e3a8a"};
        case TransitionKind::general: return {box, "#94a3b8"};
        case TransitionKind::untimed:
        case TransitionKind::exponential: break;
    }
    return {box, "#dbeafe"};
}

/// The arcs of a chain matter most, then those where the flow forks or joins, and then those to a side exit.
const char* need_to_be_level(const graphviz::FlowColumn& from, const graphviz::FlowColumn& to) {
    if (from.is_beside || to.is_beside || to.index < from.index) return "1";
    if (from.outputs == 1 && to.inputs == 1) return "30";
    return to.outputs == 0 && from.outputs > 1 ? "5" : "12";
}

/// What all the attempts at a picture of one net share.
struct NetToDraw {
    const Net& net;
    graphviz::NetLabels labels;
    const LoadMarks* loads = nullptr;
    std::vector<Point> positions;
    double scale = 0;  ///< 0 unless the positions are used
};

class NetPicture {
public:
    NetPicture(const NetToDraw& source, std::vector<std::size_t> shown, PictureFormat format)
        : source_(source),
          net_(source.net),
          has_columns_(!is_drawn() && format != PictureFormat::dot),
          nodes_(net_.places.size() + net_.transitions.size(), Diagram::outside) {
        if (!is_drawn()) diagram.graph.insert({{"rankdir", "LR"}, {"nodesep", "0.8"}, {"ranksep", "1.2"}});
        diagram.node_defaults.insert({{"style", "filled"}, {"fixedsize", "true"}, {"penwidth", "1.3"}});
        if (has_columns_) put_in_columns(shown);
        for (const std::size_t node : shown) add_node(node);
        for (const Arc& arc : net_.arcs) add_arc(arc);
        diagram.legend = source.labels.legend;
        if (source.loads != nullptr) return;
        if (net_.name != "noID") diagram.caption = printable(net_.name);  // WoPeD calls every net that
        if (shown.size() < nodes_.size()) {
            omission = fmt::format("only the first {} of {} nodes", shown.size(), nodes_.size());
            diagram.explain(omission);
        }
    }

    [[nodiscard]] bool is_quick_to_finish() const { return !has_columns_ || graphviz::is_quick_to_lay_out(diagram); }

    /// Keeps the arcs and the words apart. DOT without positions is left for its reader to lay out.
    void finish() {
        if (is_drawn()) {
            graphviz::tidy(drawing_, diagram, outlines_);
            graphviz::place_as_drawn(diagram, outlines_, std::move(drawing_), 2.1);
        } else if (has_columns_) {
            graphviz::arrange_in_columns(diagram, outlines_);
            diagram.graph.erase("rankdir");
        } else {
            graphviz::choose_effort(diagram);
        }
    }

    Diagram diagram = graphviz::blank_diagram();
    std::string omission;

private:
    /// Whether the file gives its positions.
    [[nodiscard]] bool is_drawn() const { return source_.scale > 0; }

    [[nodiscard]] Point placed(Point point) const {
        const Point origin = source_.positions.front();
        return {(point.x - origin.x) * source_.scale, (origin.y - point.y) * source_.scale};
    }

    /// Sorts the nodes by their columns. Graphviz keeps the order within one unless arcs would cross, so pools come
    /// to lie above the flow, the ways back below it, and repeated parts in the order of the model.
    void put_in_columns(std::vector<std::size_t>& shown) {
        std::ranges::sort(shown);
        std::vector<graphviz::FlowNode> nodes;
        std::vector<std::size_t> index_of(nodes_.size(), Diagram::outside);
        const Names places(net_.places);
        std::vector<bool> has_customers(nodes_.size());
        for (const Flow& flow : net_.flows) {
            for (const std::string& name : flow.places) {
                if (const auto place = places.find(name)) has_customers[*place] = true;
            }
        }
        for (const std::size_t node : shown) {
            index_of[node] = nodes.size();
            nodes.push_back({node < net_.places.size(), source_.labels.nodes[node].tokens, has_customers[node]});
        }
        std::vector<graphviz::FlowArc> arcs;
        for (const Arc& arc : net_.arcs) {
            const auto [from, to] = ends_of(net_, arc);
            if (index_of[from] != Diagram::outside && index_of[to] != Diagram::outside)
                arcs.push_back({index_of[from], index_of[to], moves_tokens(arc)});
        }
        const std::vector<graphviz::FlowColumn> found = graphviz::flow_columns(nodes, arcs);
        columns_.resize(nodes_.size());
        for (std::size_t i = 0; i < shown.size(); ++i) columns_[shown[i]] = found[i];
        std::ranges::stable_sort(shown, {}, [&](std::size_t n) {
            const int side = n < net_.places.size() ? -1 : 1;
            return std::pair(columns_[n].index, columns_[n].is_beside ? side : 0);
        });
    }

    void add_node(std::size_t index) {
        const graphviz::NodeLabel& given = source_.labels.nodes[index];
        const bool is_place = index < net_.places.size();
        const Look look = is_place ? Look{place_size, "white"} : look_of(given.kind);
        Attributes attributes{{"shape", is_place ? "circle" : "box"},
                              {"width", graphviz::in_inches(look.size.x)},
                              {"height", graphviz::in_inches(look.size.y)},
                              {"fillcolor", look.fill},
                              {"label", ""}};
        std::string label = given.text;
        if (source_.loads != nullptr) {
            add_load(index, attributes, label);
        } else if (is_place) {
            add_tokens(given.marking, attributes, label);
        }
        outlines_.push_back({look.size, is_place, graphviz::size_of_text(label)});
        attributes["xlabel"] = std::move(label);
        if (is_drawn()) drawing_.centres.push_back(placed(source_.positions[index]));
        nodes_[index] = diagram.nodes.size();
        diagram.nodes.push_back({std::move(attributes), box_for(node_of(net_, index).module)});
    }

    static void add_tokens(const std::string& marking, Attributes& attributes, std::string& label) {
        constexpr std::size_t widest = 4;
        if (marking.size() > widest) {
            label += "\n" + marking + " tokens";
            return;
        }
        attributes["label"] = tokens_text(marking);
    }

    /// The page's script finds the nodes by their ids and classes. There a fill means a load, and not a kind of delay.
    void add_load(std::size_t index, Attributes& attributes, std::string& label) const {
        const bool is_place = index < net_.places.size();
        attributes["id"] = is_place ? fmt::format("p{}", index) : fmt::format("t{}", index - net_.places.size());
        attributes["class"] = is_place ? "place" : "transition";
        const auto& [fill, words] = source_.loads->nodes.at(index);
        if (!is_place && net_.transitions[index - net_.places.size()].delay) attributes["fillcolor"] = "#dbeafe";
        if (!fill.empty()) attributes["fillcolor"] = fill;
        if (!words.empty()) label += "\n" + words;
        if (index != source_.loads->bottleneck) return;
        attributes["class"] += " bottleneck";
        attributes.insert({{"color", "#991b1b"}, {"fontcolor", "#991b1b"}, {"penwidth", "3"}});
    }

    std::size_t box_for(const std::string& module) {
        std::size_t box = Diagram::outside;
        for (std::size_t begin = 0; begin < module.size();) {
            const std::size_t end = std::min(module.find('.', begin), module.size());
            const auto [entry, is_new] = boxes_.emplace(module.substr(0, end), diagram.boxes.size());
            if (is_new) {
                diagram.boxes.push_back({{{"label", printable(module.substr(begin, end - begin))},
                                          {"labelloc", "t"},
                                          {"labeljust", "l"},
                                          {"fontsize", "12"},
                                          {"style", "rounded,filled"},
                                          {"color", "#94a3b8"},
                                          {"fillcolor", "#f4f6f8"}},
                                         box});
            }
            box = entry->second;
            begin = end + 1;
        }
        return box;
    }

    void add_arc(const Arc& arc) {
        constexpr std::array heads{"normal", "normal", "odot", "none", "normalnormal"};
        const auto [from, to] = ends_of(net_, arc);
        if (nodes_[from] == Diagram::outside || nodes_[to] == Diagram::outside) return;
        Attributes attributes{{"arrowhead", heads.at(static_cast<std::size_t>(arc.kind))}};
        if (arc.kind == ArcKind::inhibitor) attributes.insert({{"color", "#b91c1c"}, {"arrowsize", "1"}});
        if (arc.kind == ArcKind::reset) attributes["style"] = "dashed";
        if (const std::string& weight = source_.labels.arcs[&arc - net_.arcs.data()]; !weight.empty())
            attributes["label"] = weight;
        if (source_.loads != nullptr && moves_tokens(arc))
            attributes["class"] = fmt::format("{}{}", arc.kind == ArcKind::input ? "into" : "from", arc.transition);
        if (is_drawn()) {
            std::vector<Point>& bends = drawing_.bends.emplace_back();
            for (const Point bend : arc.bends) bends.push_back(placed(bend));
        } else if (has_columns_) {
            // Graphviz makes each edge as short as it may be, and the heavy ones level.
            const int length = columns_[to].index - columns_[from].index;
            if (columns_[from].block != columns_[to].block && !attributes.contains("label"))
                attributes["constraint"] = "false";
            attributes["minlen"] = std::to_string(std::abs(length));
            attributes["weight"] = moves_tokens(arc) ? need_to_be_level(columns_[from], columns_[to]) : "1";
        }
        diagram.edges.push_back({nodes_[from], nodes_[to], std::move(attributes)});
    }

    const NetToDraw& source_;
    const Net& net_;
    bool has_columns_;
    std::vector<std::size_t> nodes_;
    std::vector<graphviz::FlowColumn> columns_;
    std::map<std::string, std::size_t> boxes_;
    std::vector<graphviz::Outline> outlines_;  ///< by the diagram's nodes
    graphviz::Drawing drawing_;
};

/// Compiles the net for its errors and notes. A net with an open parameter cannot be compiled, but can be drawn.
Notes checked(const Net& net) {
    const auto is_open = [](const Definition& parameter) { return parameter.value.syntax().back().name == "unknown"; };
    if (std::ranges::any_of(net.parameters, is_open)) return net.notes;
    return net::compile(net, {.infer_flow = false}).notes;
}

/// Draws part of a net: the nodes around the bottleneck if there are loads, or else the first nodes.
Picture draw_part(const Net& net, PictureFormat format, const DrawOptions& options, const LoadMarks* loads) {
    constexpr std::size_t max_placed = 3000;
    constexpr std::size_t max_in_layers = 1000;
    constexpr std::size_t max_on_a_page = 150;
    const Notes notes = loads == nullptr ? checked(net) : Notes{};
    NetToDraw source{net, graphviz::labels_of(net, options.whole_labels), loads};
    if (!options.arrange) source.positions = positions_in(net);
    source.scale = scale_of(net, source.positions);
    const std::vector<std::size_t> order = in_flow_order(net, source.labels);
    std::size_t most = loads != nullptr ? max_on_a_page : max_in_layers;
    if (source.scale > 0) most = max_placed;
    if (format == PictureFormat::dot) most = order.size();
    const auto centre =
        loads != nullptr && loads->bottleneck ? std::ranges::find(order, *loads->bottleneck) : order.begin();
    for (std::size_t shown = std::min(most, order.size());; shown = shown * 7 / 8) {
        const std::size_t first =
            std::clamp<std::size_t>(centre - order.begin(), shown / 2, order.size() - shown + shown / 2) - shown / 2;
        const auto part = std::span(order).subspan(first, shown);
        NetPicture picture(source, {part.begin(), part.end()}, format);
        if (!picture.is_quick_to_finish()) continue;
        picture.finish();
        Picture made = graphviz::render(std::move(picture.diagram), format, options);
        made.notes.insert(made.notes.begin(), notes.begin(), notes.end());
        if (!picture.omission.empty())
            made.notes.push_back("The picture shows " + picture.omission + ". A .dot file has all.");
        if (loads != nullptr && shown < order.size()) {
            made.notes.push_back(fmt::format("The picture shows {} of {} nodes.", shown, order.size()));
        }
        return made;
    }
}

}  // namespace

Picture draw(const Net& net, PictureFormat format, const DrawOptions& options) {
    return draw_part(Flat(net).net(), format, options, nullptr);
}

Picture draw_load(const Net& given, const Results& results) {
    const LoadMarks loads(results);
    return draw_part(Flat(given).net(), PictureFormat::svg, {}, &loads);
}

}  // namespace pnsim
