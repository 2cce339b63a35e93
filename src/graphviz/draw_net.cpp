#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "graphviz/layers.hpp"
#include "model/words.hpp"
#include "net/compiled_net.hpp"

namespace pnsim {
namespace {

using graphviz::Attributes;
using graphviz::Diagram;

constexpr double points_per_inch = 72;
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

/// In the order in which tokens would first come to them: from the sources, else from the marked places.
std::vector<std::size_t> in_flow_order(const Net& net, const net::CompiledNet& compiled) {
    const std::size_t count = net.places.size() + net.transitions.size();
    std::vector<std::vector<std::size_t>> next(count);
    std::vector<bool> fed(count);
    for (const Arc& arc : net.arcs) {
        if (arc.kind != ArcKind::input && arc.kind != ArcKind::output) continue;
        const auto [from, to] = ends_of(net, arc);
        next[from].push_back(to);
        fed[to] = true;
    }
    std::vector<std::size_t> order;
    std::vector<bool> seen(count);
    std::size_t followed = 0;
    const auto add = [&](std::size_t node) {
        if (!seen[node]) order.push_back(node);
        seen[node] = true;
    };
    const auto follow = [&] {
        while (followed < order.size()) std::ranges::for_each(next[order[followed++]], add);
    };
    for (std::size_t node = 0; node < count; ++node) {
        if (!fed[node] && !next[node].empty()) add(node);
    }
    follow();
    for (const bool only_marked : {true, false}) {
        for (std::size_t node = 0; node < count; ++node) {
            if (!only_marked || (node < net.places.size() && compiled.places[node].initial > 0)) add(node);
            follow();
        }
    }
    return order;
}

double distance(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

Point towards(Point from, Point to, double length) {
    const double share = length / std::max(distance(from, to), 1e-9);
    return {from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

/// The factor that gives neighbours in the file's own drawing room for their names; 0 if it has no usable one.
double scale_of(const Net& net) {
    constexpr double room = 80;
    constexpr double largest = 100'000;
    constexpr std::size_t samples = 200;
    const std::size_t count = net.places.size() + net.transitions.size();
    std::vector<Point> points;
    double farthest = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const Node& node = node_of(net, i);
        if (!node.layout || !node.module.empty()) return 0;  // the instances of a module would lie on each other
        points.push_back(*node.layout);
        farthest = std::max(farthest, distance(points.front(), points.back()));
    }
    if (count < 2) return 0;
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
    constexpr std::array dots{"", "●", "●●", "●\n●●", "●●\n●●"};
    return tokens < std::ssize(dots) ? dots.at(tokens) : std::to_string(tokens);
}

class NetPicture {
public:
    NetPicture(const Net& net, const net::CompiledNet& compiled, std::span<const std::size_t> shown, double scale)
        : net_(net), compiled_(compiled), scale_(scale), nodes_(net.places.size() + net.transitions.size(), Diagram::outside) {
        constexpr std::size_t most_arcs_routed = 300;
        diagram.is_placed = scale > 0;
        diagram.graph.insert({{"rankdir", "LR"}, {"nodesep", "0.45"}, {"ranksep", "0.55"}});
        if (diagram.is_placed) diagram.graph["splines"] = net.arcs.size() <= most_arcs_routed ? "true" : "line";
        diagram.node_defaults.insert({{"style", "filled"}, {"fixedsize", "true"}, {"label", ""}, {"penwidth", "1.3"}});
        for (const std::size_t node : shown) add_node(node);
        for (const Arc& arc : net.arcs) add_arc(arc);
        diagram.caption = printable(net.name);
        if (shown.size() < nodes_.size()) {
            omission = fmt::format("only the first {} of {} nodes", shown.size(), nodes_.size());
            diagram.caption += (net.name.empty() ? "" : ": ") + omission;
        }
    }

    Diagram diagram = graphviz::blank_diagram();
    std::string omission;

private:
    [[nodiscard]] Point size_of(std::size_t node) const {
        if (node < net_.places.size()) return place_size;
        return !is_timed_ || net_.transitions[node - net_.places.size()].delay ? timed_size : immediate_size;
    }

    [[nodiscard]] Point placed(Point point) const {
        const Point origin = *node_of(net_, 0).layout;
        return {(point.x - origin.x) * scale_, (origin.y - point.y) * scale_};
    }

    /// Without the name of the module, which its box shows.
    static std::string own_name(const std::string& name, const std::string& module) {
        return printable(!module.empty() && name.starts_with(module + ".") ? name.substr(module.size() + 1) : name);
    }

    static void add_line(std::string& label, const std::string& lead, const std::optional<Expression>& setting) {
        if (setting) label += "\n" + lead + printable(setting->text());
    }

    void add_node(std::size_t index) {
        const Node& node = node_of(net_, index);
        const Point size = size_of(index);
        Attributes attributes{{"width", fmt::format("{:.3f}", size.x / points_per_inch)},
                              {"height", fmt::format("{:.3f}", size.y / points_per_inch)}};
        std::string& label = attributes["xlabel"];
        if (index < net_.places.size()) {
            const net::Place& place = compiled_.places[index];
            attributes.insert({{"shape", "circle"}, {"label", tokens_text(place.initial)}});
            label = own_name(place.name, node.module);
            add_line(label, "≤ ", net_.places[index].capacity);
        } else {
            const Transition& transition = net_.transitions[index - net_.places.size()];
            attributes.insert({{"shape", "box"}, {"fillcolor", size == immediate_size ? "#0f172a" : "#dbeafe"}});
            label = own_name(compiled_.transition_names.shown()[index - net_.places.size()], node.module);
            add_line(label, transition.firing == FiringRule::hold ? "hold " : "", transition.delay);
            add_line(label, "servers ", transition.servers);
            add_line(label, "priority ", transition.priority);
            add_line(label, "if ", transition.guard);
        }
        if (diagram.is_placed) attributes["pos"] = text_of(placed(*node.layout));
        nodes_[index] = diagram.nodes.size();
        diagram.nodes.push_back({std::move(attributes), box_for(node.module)});
    }

    std::size_t box_for(const std::string& module) {
        std::size_t box = Diagram::outside;
        for (std::size_t begin = 0; begin < module.size();) {
            const std::size_t end = std::min(module.find('.', begin), module.size());
            const auto [entry, is_new] = boxes_.emplace(module.substr(0, end), diagram.boxes.size());
            if (is_new) {
                diagram.boxes.push_back({{{"label", printable(module.substr(begin, end - begin))}, {"labelloc", "t"},
                                          {"labeljust", "l"}, {"fontsize", "12"}, {"margin", "22"}, {"style", "rounded,filled"},
                                          {"color", "#94a3b8"}, {"fillcolor", "#94a3b81a"}},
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
            attributes[diagram.is_placed ? "xlabel" : "label"] = printable(arc.weight->text());
        }
        if (diagram.is_placed) add_bends(arc, attributes);
        diagram.edges.push_back({nodes_[from], nodes_[to], std::move(attributes)});
    }

    static std::string text_of(Point point) { return fmt::format("{:.1f},{:.1f}", point.x, point.y); }

    /// Where a line from the node's centre leaves it.
    [[nodiscard]] Point rim(std::size_t node, Point aim) const {
        const Point centre = placed(*node_of(net_, node).layout);
        const Point size = size_of(node);
        if (node < net_.places.size()) return towards(centre, aim, size.x / 2);
        const double reach = std::max(std::abs(aim.x - centre.x) / size.x, std::abs(aim.y - centre.y) / size.y);
        return towards(centre, aim, distance(centre, aim) / (2 * reach));
    }

    /// As the curves that Graphviz wants: each straight piece has its ends for control points.
    void add_bends(const Arc& arc, Attributes& attributes) const {
        constexpr double arrow = 8;
        constexpr double farthest = 200'000;
        const auto [from, to] = ends_of(net_, arc);
        std::vector<Point> line;
        for (const Point bend : arc.bends) {
            const auto [nearer, farther] = std::minmax({distance(placed(bend), placed(*node_of(net_, from).layout)),
                                                        distance(placed(bend), placed(*node_of(net_, to).layout))});
            if (nearer > place_size.x && farther < farthest) line.push_back(placed(bend));  // some tools list the ends too
        }
        if (line.empty()) return;
        const Point tip = rim(to, line.back());
        const bool has_head = arc.kind != ArcKind::read;
        line.push_back(has_head ? towards(tip, line.back(), arrow) : tip);
        Point last = rim(from, line.front());
        std::string& curve = attributes["pos"] = (has_head ? "e," + text_of(tip) + " " : "") + text_of(last);
        for (const Point point : line) {
            curve += fmt::format(" {0} {1} {1}", text_of(std::exchange(last, point)), text_of(point));
        }
    }

    const Net& net_;
    const net::CompiledNet& compiled_;
    double scale_;
    bool is_timed_ = is_timed(net_);
    std::vector<std::size_t> nodes_;
    std::map<std::string, std::size_t> boxes_;
};

}  // namespace

Picture draw(const Net& net, PictureFormat format) {
    constexpr std::size_t most_placed = 3000;
    constexpr std::size_t most_in_layers = 1000;
    const net::CompiledNet compiled = net::compile(net, {.infer_flow = false});
    const std::vector<std::size_t> order = in_flow_order(net, compiled);
    const double scale = scale_of(net);
    const bool is_laid_out = format != PictureFormat::dot;
    const std::size_t most = scale > 0 ? most_placed : most_in_layers;
    for (std::size_t shown = is_laid_out ? std::min(most, order.size()) : order.size();; shown = shown * 7 / 8) {
        NetPicture picture(net, compiled, std::span(order).first(shown), scale);
        if (scale == 0 && is_laid_out && !graphviz::is_quick_to_lay_out(picture.diagram)) continue;
        if (scale == 0) graphviz::choose_effort(picture.diagram);
        Picture made{graphviz::render(picture.diagram, format), compiled.notes};
        if (!picture.omission.empty()) made.notes.push_back("The picture shows " + picture.omission + ". A .dot file has all.");
        return made;
    }
}

}  // namespace pnsim
