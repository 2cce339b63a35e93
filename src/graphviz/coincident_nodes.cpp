// Spreads nodes that share a position along the direction in which tokens flow through them.
#include "graphviz/coincident_nodes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "graphviz/geometry.hpp"

namespace pnsim::graphviz {
namespace {

/// What a node's arcs say about where it belongs.
struct Surroundings {
    Point flow;        ///< the sum of the directions of its arcs to and from other points
    Point neighbours;  ///< the sum of the offsets of their other ends
    double nearest = std::numeric_limits<double>::infinity();
    bool feeds_own_point = false;
    bool is_fed_from_own_point = false;

    void add(Point along, double sign) {
        flow = {flow.x + along.x, flow.y + along.y};
        neighbours = {neighbours.x + sign * along.x, neighbours.y + sign * along.y};
        nearest = std::min(nearest, distance({}, along));
    }

    /// Tokens pass the stages 0, 1 and 2 in that order.
    [[nodiscard]] std::size_t stage() const {
        if (feeds_own_point == is_fed_from_own_point) return 1;
        return feeds_own_point ? 0 : 2;
    }
};

/// The stages follow each other along the flow, and the nodes of one stage lie side by side across it.
void spread_group(const std::vector<std::size_t>& group, const std::vector<Surroundings>& around,
                  std::vector<Point>& points) {
    constexpr double between_stages = 0.4;  // as shares of the way to the nearest neighbour
    constexpr double between_lanes = 0.7;
    Surroundings all;
    std::array<std::vector<std::size_t>, 3> stages;
    for (const std::size_t node : group) {
        all.flow = {all.flow.x + around[node].flow.x, all.flow.y + around[node].flow.y};
        all.nearest = std::min(all.nearest, around[node].nearest);
        stages.at(around[node].stage()).push_back(node);
    }
    if (!std::isfinite(all.nearest)) return;
    const bool is_level = std::abs(all.flow.x) >= std::abs(all.flow.y);
    const auto along = is_level ? &Point::x : &Point::y;
    const auto across = is_level ? &Point::y : &Point::x;
    double offset = -1;
    for (std::vector<std::size_t>& stage : stages) {
        std::ranges::stable_sort(stage, {}, [&](std::size_t node) { return around[node].neighbours.*across; });
        double lane = (1 - static_cast<double>(stage.size())) / 2;
        for (const std::size_t node : stage) {
            points[node].*along += offset * std::copysign(between_stages * all.nearest, all.flow.*along);
            points[node].*across += lane++ * between_lanes * all.nearest;
        }
        ++offset;
    }
}

}  // namespace

std::vector<Point> spread_coincident(const std::vector<Point>& points,
                                     std::span<const std::pair<std::size_t, std::size_t>> arcs) {
    constexpr std::size_t largest_group = 16;  // more than that were never placed at all
    std::vector<Surroundings> around(points.size());
    for (const auto& [from, to] : arcs) {
        if (points[from] == points[to]) {
            around[from].feeds_own_point = true;
            around[to].is_fed_from_own_point = true;
            continue;
        }
        const Point along{points[to].x - points[from].x, points[to].y - points[from].y};
        around[from].add(along, 1);
        around[to].add(along, -1);
    }
    std::map<std::pair<double, double>, std::vector<std::size_t>> groups;
    for (std::size_t node = 0; node < points.size(); ++node) groups[{points[node].x, points[node].y}].push_back(node);
    std::vector<Point> spread = points;
    for (const auto& [point, group] : groups) {
        if (group.size() > 1 && group.size() <= largest_group) spread_group(group, around, spread);
    }
    return spread;
}

}  // namespace pnsim::graphviz
