// Plane geometry for laying out pictures, and estimates of the size of text.
#include "graphviz/geometry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/words.hpp"

namespace pnsim::graphviz {
namespace {

double width_of(char c) {
    constexpr unsigned char first_of_three_bytes = 0xe0;
    if (is_inside_character(c)) return 0;
    if (static_cast<unsigned char>(c) >= first_of_three_bytes) return 11;
    if (std::string_view(" ijlt.,()[]").find(c) != std::string_view::npos) return 4;
    return c >= '0' && c != 'm' && c != 'w' && (c <= '9' || c > 'Z') ? 6.6 : 8.5;
}

}  // namespace

Point Outline::rim(Point centre, Point aim) const {
    if (is_round) return towards(centre, aim, size.x / 2);
    // The arcs of a bar spread along its long sides, or their heads would all meet in its middle.
    constexpr double spread = 0.4;
    const Point way = towards({}, {aim.x - centre.x, aim.y - centre.y}, 1);
    if (size.x < size.y && std::abs(way.x) > spread)
        return {centre.x + std::copysign(size.x / 2, way.x), centre.y + spread * size.y * way.y};
    if (size.y < size.x && std::abs(way.y) > spread)
        return {centre.x + spread * size.x * way.x, centre.y + std::copysign(size.y / 2, way.y)};
    const double reach = std::max(std::abs(aim.x - centre.x) / size.x, std::abs(aim.y - centre.y) / size.y);
    return towards(centre, aim, distance(centre, aim) / std::max(2 * reach, 1e-9));
}

bool Patch::overlaps(const Patch& other) const {
    return 2 * std::abs(centre.x - other.centre.x) < size.x + other.size.x &&
           2 * std::abs(centre.y - other.centre.y) < size.y + other.size.y;
}

// The separating axis test: the line crosses the patch unless an axis or the line itself separates them.
bool Patch::is_crossed_by(Point from, Point to) const {
    const Point run{to.x - from.x, to.y - from.y};
    return overlaps({{(from.x + to.x) / 2, (from.y + to.y) / 2}, {std::abs(run.x), std::abs(run.y)}}) &&
           2 * std::abs(run.x * (centre.y - from.y) - run.y * (centre.x - from.x)) <
               std::abs(run.x) * size.y + std::abs(run.y) * size.x;
}

std::optional<std::size_t> node_in_the_way(const Diagram::Edge& edge, Point from, Point to,
                                           std::span<const Point> centres, std::span<const Outline> outlines,
                                           double margin) {
    for (std::size_t n = 0; n < centres.size(); ++n) {
        const Point size = outlines[n].size;
        const Patch covered{centres[n], {size.x + 2 * margin, size.y + 2 * margin}};
        if (n == edge.from || n == edge.to || !covered.is_crossed_by(from, to)) continue;
        if (!outlines[n].is_round || std::abs(offset_from_line(centres[n], from, to)) < size.x / 2 + margin) return n;
    }
    return std::nullopt;
}

double offset_from_line(Point point, Point from, Point to) {
    return ((to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x)) /
           std::max(distance(from, to), 1e-9);
}

double distance(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

Point towards(Point from, Point to, double length) {
    const double share = length / std::max(distance(from, to), 1e-9);
    return {from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

Point size_of_text(std::string_view text) {
    constexpr double line = 13;
    constexpr double widest = 15'000;  // a longer label is cut
    Point size{0, line};
    double width = 0;
    for (const char c : text) {
        width = c == '\n' ? 0 : width + width_of(c);
        size = {std::clamp(width, size.x, widest), size.y + (c == '\n' ? line : 0)};
    }
    return size;
}

bool has_head(const Diagram::Edge& edge) { return edge.attributes.at("arrowhead") != "none"; }

std::string text_of(Point point) { return fmt::format("{:.1f},{:.1f}", point.x, point.y); }

std::string in_inches(double points) { return fmt::format("{:.3f}", points / points_per_inch); }

}  // namespace pnsim::graphviz
