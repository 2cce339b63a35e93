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
    const double reach = std::max(std::abs(aim.x - centre.x) / size.x, std::abs(aim.y - centre.y) / size.y);
    return towards(centre, aim, distance(centre, aim) / std::max(2 * reach, 1e-9));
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
