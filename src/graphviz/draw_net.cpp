// Draws a Petri net, optionally with the load of each node.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "graphviz/coincident_nodes.hpp"
#include "graphviz/diagram.hpp"
#include "graphviz/geometry.hpp"
#include "graphviz/load_marks.hpp"
#include "model/distribution.hpp"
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

constexpr Point place_size{32, 32};
constexpr Point timed_size{14, 32};
constexpr Point immediate_size{5, 32};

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
std::vector<std::size_t> in_flow_order(const Net& net, const net::CompiledNet& compiled) {
    const std::size_t count = net.places.size() + net.transitions.size();
    std::vector<BreadthFirstSearch::Edge> edges;
    std::vector<bool> has_input(count);
    std::vector<bool> has_output(count);
    for (const Arc& arc : net.arcs) {
        if (arc.kind != ArcKind::input && arc.kind != ArcKind::output) continue;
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
            if (only_marked && (node >= net.places.size() || compiled.places[node].initial == 0)) continue;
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
    const double room = is_timed(net) ? 100 : 75;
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

std::string tokens_text(Tokens tokens) {
    constexpr std::array dots{"", "●", "●●"};
    return tokens < std::ssize(dots) ? dots.at(tokens) : std::to_string(tokens);
}

/// The text of a setting, with line breaks at blanks and between a long distribution's name and its arguments.
std::string setting_text(const std::string& lead, const Expression& setting) {
    constexpr std::size_t widest_call = 18;
    constexpr std::size_t widest = 24;
    std::string text = printable(setting.text());
    // Observations from a file are part of a delay, and may be thousands.
    if (constexpr std::size_t longest = 100; text.size() > longest)
        text = text.substr(0, text.find_last_of(" (,", longest / 2) + 1) + "…";
    const std::size_t arguments = text.find('(');
    if (lead != "delay " || distribution_of(setting).law == Distribution::fixed) {
        text.insert(0, lead);
    } else if (text.size() > widest_call && arguments != std::string::npos) {
        text.insert(arguments, "\n");
    }
    for (std::size_t line = text.find('\n') + 1; text.size() - line > widest;) {
        std::size_t blank = text.rfind(' ', line + widest);
        if (blank == std::string::npos || blank < line + lead.size()) blank = text.find(' ', line + widest);
        if (blank == std::string::npos) break;
        text[blank] = '\n';
        line = blank + 1;
    }
    return text;
}

class NetPicture {
public:
    NetPicture(const Net& net, const net::CompiledNet& compiled, std::span<const std::size_t> shown,
               std::span<const Point> positions, double scale, const LoadMarks* loads)
        : net_(net),
          compiled_(compiled),
          loads_(loads),
          positions_(positions),
          scale_(scale),
          nodes_(net.places.size() + net.transitions.size(), Diagram::outside) {
        if (!is_drawn()) diagram.graph.insert({{"rankdir", "LR"}, {"nodesep", "0.8"}, {"ranksep", "1.2"}});
        diagram.node_defaults.insert({{"style", "filled"}, {"fixedsize", "true"}, {"penwidth", "1.3"}});
        for (const std::size_t node : shown) add_node(node);
        for (const Arc& arc : net.arcs) add_arc(arc);
        if (loads != nullptr) return;
        diagram.caption = printable(net.name);
        if (shown.size() < nodes_.size()) {
            omission = fmt::format("only the first {} of {} nodes", shown.size(), nodes_.size());
            diagram.caption += (net.name.empty() ? "" : ": ") + omission;
        }
    }

    /// Keeps the arcs and the words apart. DOT without positions is left for its reader to lay out.
    void finish(PictureFormat format) {
        if (is_drawn()) {
            graphviz::place_as_drawn(diagram, outlines_, std::move(drawing_));
        } else if (format == PictureFormat::dot) {
            graphviz::choose_effort(diagram);
        } else {
            graphviz::arrange_in_columns(diagram, outlines_);
            diagram.graph.erase("rankdir");
        }
    }

    Diagram diagram = graphviz::blank_diagram();
    std::string omission;

private:
    /// Whether the file gives its positions.
    [[nodiscard]] bool is_drawn() const { return scale_ > 0; }

    [[nodiscard]] Point size_of(std::size_t node) const {
        if (node < net_.places.size()) return place_size;
        return !is_timed_ || net_.transitions[node - net_.places.size()].delay ? timed_size : immediate_size;
    }

    [[nodiscard]] Point placed(Point point) const {
        const Point origin = positions_.front();
        return {(point.x - origin.x) * scale_, (origin.y - point.y) * scale_};
    }

    /// A node's name without that of its module, which the module's box shows. If another node has the same name, the
    /// id is added, because the tables use that.
    static std::string own_name(const std::string& shown, const Node& node) {
        const auto inside_module = [&](const std::string& name) {
            const std::string& module = node.module;
            return printable(!module.empty() && name.starts_with(module + ".") ? name.substr(module.size() + 1) : name);
        };
        if (node.name.empty() || node.name == shown) return inside_module(shown);
        return inside_module(node.name) + "\n(" + inside_module(shown) + ")";
    }

    static void add_line(std::string& label, const std::string& lead, const std::optional<Expression>& setting) {
        if (setting) label += "\n" + setting_text(lead, *setting);
    }

    void add_node(std::size_t index) {
        const Node& node = node_of(net_, index);
        const Point size = size_of(index);
        Attributes attributes{
            {"width", graphviz::in_inches(size.x)}, {"height", graphviz::in_inches(size.y)}, {"label", ""}};
        std::string label;
        if (index < net_.places.size()) {
            const net::Place& place = compiled_.places[index];
            attributes["shape"] = "circle";
            if (loads_ == nullptr) attributes["label"] = tokens_text(place.initial);
            label = own_name(place.name, node);
            add_line(label, "≤ ", net_.places[index].capacity);
        } else {
            const Transition& transition = net_.transitions[index - net_.places.size()];
            attributes.insert({{"shape", "box"}, {"fillcolor", size == immediate_size ? "#0f172a" : "#dbeafe"}});
            label = own_name(compiled_.transition_names.shown()[index - net_.places.size()], node);
            add_line(label, transition.firing == FiringRule::hold ? "hold " : "delay ", transition.delay);
            add_line(label, "servers ", transition.servers);
            add_line(label, "speed ", transition.speed);
            add_line(label, "priority ", transition.priority);
            add_line(label, "if ", transition.guard);
        }
        if (loads_ != nullptr) add_load(index, attributes, label);
        outlines_.push_back({size, index < net_.places.size(), graphviz::size_of_text(label)});
        attributes["xlabel"] = std::move(label);
        if (is_drawn()) drawing_.centres.push_back(placed(positions_[index]));
        nodes_[index] = diagram.nodes.size();
        diagram.nodes.push_back({std::move(attributes), box_for(node.module)});
    }

    /// The page's script finds the nodes by their ids and classes.
    void add_load(std::size_t index, Attributes& attributes, std::string& label) const {
        const bool is_place = index < net_.places.size();
        attributes["id"] = is_place ? fmt::format("p{}", index) : fmt::format("t{}", index - net_.places.size());
        attributes["class"] = is_place ? "place" : "transition";
        const auto& [fill, words] = loads_->nodes.at(index);
        if (!fill.empty()) attributes["fillcolor"] = fill;
        if (!words.empty()) label += "\n" + words;
        if (index != loads_->bottleneck) return;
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
                                          {"fillcolor", "#94a3b81a"}},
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
        if (arc.weight && arc.weight->text() != "1") {
            attributes[is_drawn() ? "xlabel" : "label"] = printable(arc.weight->text());
        }
        if (loads_ != nullptr && (arc.kind == ArcKind::input || arc.kind == ArcKind::output)) {
            attributes["class"] = fmt::format("{}{}", arc.kind == ArcKind::input ? "into" : "from", arc.transition);
        }
        if (is_drawn()) {
            std::vector<Point>& bends = drawing_.bends.emplace_back();
            for (const Point bend : arc.bends) bends.push_back(placed(bend));
        }
        diagram.edges.push_back({nodes_[from], nodes_[to], std::move(attributes)});
    }

    const Net& net_;
    const net::CompiledNet& compiled_;
    const LoadMarks* loads_;
    std::span<const Point> positions_;
    double scale_;
    bool is_timed_ = is_timed(net_);
    std::vector<std::size_t> nodes_;
    std::map<std::string, std::size_t> boxes_;
    std::vector<graphviz::Outline> outlines_;  ///< by the diagram's nodes
    graphviz::Drawing drawing_;
};

/// Draws part of a net: the nodes around the bottleneck if there are loads, or else the first nodes.
Picture draw_part(const Net& net, PictureFormat format, const LoadMarks* loads) {
    constexpr std::size_t max_placed = 3000;
    constexpr std::size_t max_in_layers = 1000;
    constexpr std::size_t max_on_a_page = 150;
    const net::CompiledNet compiled = net::compile(net, {.infer_flow = false});
    const std::vector<std::size_t> order = in_flow_order(net, compiled);
    const std::vector<Point> positions = positions_in(net);
    const double scale = scale_of(net, positions);
    const bool is_laid_out = format != PictureFormat::dot;
    std::size_t most = loads != nullptr ? max_on_a_page : max_in_layers;
    if (scale > 0) most = max_placed;
    const auto centre =
        loads != nullptr && loads->bottleneck ? std::ranges::find(order, *loads->bottleneck) : order.begin();
    for (std::size_t shown = is_laid_out ? std::min(most, order.size()) : order.size();; shown = shown * 7 / 8) {
        const std::size_t first =
            std::clamp<std::size_t>(centre - order.begin(), shown / 2, order.size() - shown + shown / 2) - shown / 2;
        NetPicture picture(net, compiled, std::span(order).subspan(first, shown), positions, scale, loads);
        if (scale == 0 && is_laid_out && !graphviz::is_quick_to_lay_out(picture.diagram)) continue;
        picture.finish(format);
        Picture made{graphviz::render(picture.diagram, format)};
        if (loads == nullptr) made.notes = compiled.notes;
        if (!picture.omission.empty())
            made.notes.push_back("The picture shows " + picture.omission + ". A .dot file has all.");
        if (loads != nullptr && shown < order.size()) {
            made.notes.push_back(fmt::format("The picture shows {} of {} nodes.", shown, order.size()));
        }
        return made;
    }
}

}  // namespace

Picture draw(const Net& net, PictureFormat format) { return draw_part(Flat(net).net(), format, nullptr); }

Picture draw_load(const Net& given, const Results& results) {
    const LoadMarks loads(results);
    return draw_part(Flat(given).net(), PictureFormat::svg, &loads);
}

}  // namespace pnsim
