// Reads the .ndr format of Tina's editor. Each line is one element, and an anchor says on which side a text is drawn.
//
//     p x y name tokens anchor [label anchor]
//     t x y name [anchor] earliest latest anchor [label anchor]     a minus sign marks an open end
//     e from [angle radius] to [angle radius] weight anchor
//     n x y name 0 text
//     h name
#include <algorithm>
#include <cmath>
#include <numbers>

#include "formats/readers.hpp"
#include "formats/tina/declarations.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

class TinaDrawingReader {
public:
    TinaDrawingReader(std::string_view text, const SourcePosition& source)
        : scanner_(text, source), declared_(source, "Tina .ndr") {}

    Net read() {
        while (!scanner_.at_end()) {
            const std::string_view kind = scanner_.next_word();
            if (kind.size() != 1 || std::string_view("ptenh").find(kind) == std::string_view::npos)
                scanner_.fail("an element of Tina's .ndr format", "Begin each line with p, t, e, n or h");
            const SourcePosition position = scanner_.position();
            scanner_.accept(kind);
            if (kind == "p") read_place(position);
            if (kind == "t") read_transition(position);
            if (kind == "e") read_edge(position);
            if (kind == "h" && !scanner_.at_end_of_line()) declared_.net.name = scanner_.field("the net's name");
            while (!scanner_.at_end_of_line()) scanner_.field("a label");
        }
        // An edge may come before its nodes.
        for (const Edge& edge : edges_) add(edge);
        return declared_.finish();
    }

private:
    /// One end of an edge. A curved edge has a control point there, whose offset from the node is `handle`.
    struct End {
        std::string node;
        Point handle;
    };
    struct Edge {
        End from;
        End to;
        TinaArcLabel label;
        SourcePosition position;
    };

    /// The scanner, once it is known that the line has more.
    TinaScanner& more(const SourcePosition& position) {
        if (scanner_.at_end_of_line()) throw Error(position, "the line ends too soon", "Save the net in Tina again");
        return scanner_;
    }

    std::pair<Point, std::string> read_new_node(const SourcePosition& position) {
        const double x = more(position).number("a coordinate");
        const double y = more(position).number("a coordinate");
        std::string name = more(position).field("a name");
        if (declared_.has_place(name) || declared_.has_transition(name))
            throw Error(position, "two nodes are called " + quote(name), "Rename one");
        return {Point{x, y}, std::move(name)};
    }

    void read_place(const SourcePosition& position) {
        const auto [layout, name] = read_new_node(position);
        const std::size_t place = declared_.place(name, position);
        declared_.net.places[place].layout = layout;
        declared_.add_tokens(place, more(position).count("the number of tokens"), position);
    }

    void read_transition(const SourcePosition& position) {
        const auto [layout, name] = read_new_node(position);
        const std::size_t transition = declared_.transition(name, position);
        declared_.net.transitions[transition].layout = layout;
        const std::string_view anchor = more(position).next_word();
        if (!anchor.empty() && anchor.find_first_not_of("nsewc") == std::string_view::npos) scanner_.accept(anchor);
        FiringInterval interval{.is_open_below = more(position).accept("-")};
        interval.low = more(position).time("the earliest time");
        interval.is_open_above = more(position).accept("-");
        if (!more(position).accept("w")) interval.high = scanner_.time("the latest time, or w,");
        declared_.add_interval(transition, interval, position);
    }

    /// The angle is a fraction of a turn, against the clock.
    Point read_handle(const SourcePosition& position) {
        const double angle = 2 * std::numbers::pi * more(position).number("an angle");
        const double radius = more(position).number("a radius");
        return {radius * std::cos(angle), -radius * std::sin(angle)};
    }

    void read_edge(const SourcePosition& position) {
        // A node's name may be a number, so only the count of the fields tells a curved edge.
        constexpr int fields_of_a_curve = 7;
        int fields = 0;
        for (TinaScanner ahead = scanner_; !ahead.at_end_of_line(); ahead.field("a name")) ++fields;
        Edge edge{.position = position};
        for (End* end : {&edge.from, &edge.to}) {
            end->node = more(position).field("a name");
            if (fields >= fields_of_a_curve) end->handle = read_handle(position);
        }
        edge.label = read_arc_label(more(position), "");
        edges_.push_back(std::move(edge));
    }

    /// Three points on the edge's Bézier curve.
    static std::vector<Point> bends_of(const Edge& edge, Point from, Point to) {
        if (edge.from.handle == Point{} && edge.to.handle == Point{}) return {};
        std::vector<Point> bends;
        for (const double t : {0.25, 0.5, 0.75}) {
            const double near = 3 * (1 - t) * (1 - t) * t;
            const double far = 3 * (1 - t) * t * t;
            const auto along = [&](double Point::*axis) {
                return std::round(std::lerp(from.*axis, to.*axis, far + t * t * t) + near * edge.from.handle.*axis +
                                  far * edge.to.handle.*axis);
            };
            bends.push_back({along(&Point::x), along(&Point::y)});
        }
        const auto is_finite = [](Point point) { return std::isfinite(point.x) && std::isfinite(point.y); };
        return std::ranges::all_of(bends, is_finite) ? bends : std::vector<Point>{};
    }

    void add(const Edge& edge) {
        for (const End* end : {&edge.from, &edge.to}) {
            if (declared_.has_place(end->node) || declared_.has_transition(end->node)) continue;
            throw Error(edge.position, "an edge names " + quote(end->node) + ", which is no node",
                        "Add the node with a line that begins with p or t");
        }
        const bool is_input = declared_.has_place(edge.from.node);
        const bool is_output = declared_.has_place(edge.to.node);
        if (is_input && is_output)
            throw Error(edge.position, "an edge joins two places", "Put a transition between them");
        const std::size_t transition = declared_.transition((is_input ? edge.to : edge.from).node, edge.position);
        if (!is_input && !is_output)
            return declared_.add_priority(
                {transition, declared_.transition(edge.to.node, edge.position), edge.position});
        Arc arc{.kind = is_input ? ArcKind::input : ArcKind::output,
                .place = declared_.place((is_input ? edge.from : edge.to).node, edge.position),
                .transition = transition,
                .position = edge.position};
        const Point of_place = *declared_.net.places[arc.place].layout;
        const Point of_transition = *declared_.net.transitions[transition].layout;
        arc.bends = is_input ? bends_of(edge, of_place, of_transition) : bends_of(edge, of_transition, of_place);
        declared_.add_arc(std::move(arc), edge.label);
    }

    TinaScanner scanner_;
    TinaDeclarations declared_;
    std::vector<Edge> edges_;
};

}  // namespace

Net read_tina_drawing(std::string_view text, const SourcePosition& source) {
    return TinaDrawingReader(text, source).read();
}

}  // namespace pnsim::formats
