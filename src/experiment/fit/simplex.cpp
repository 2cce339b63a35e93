#include "experiment/fit/simplex.hpp"

#include <algorithm>
#include <cmath>

namespace pnsim::fitting {
namespace {

using Cost = std::function<double(const Parameters&)>;

struct Corner {
    Parameters at;
    double cost = 0;
};

/// The corner on the line through two points: `from` where the share is 0, and `to` where it is 1.
Corner corner_between(const Cost& cost, Parameters from, const Parameters& to, double share) {
    for (std::size_t i = 0; i < from.size(); ++i) from[i] += share * (to[i] - from[i]);
    return {from, cost(from)};
}

/// Moves the worst corner, which is the last, through the centre of the others. If that fails, the simplex shrinks.
void improve(const Cost& cost, std::vector<Corner>& corners) {
    const std::size_t size = corners.size() - 1;
    Parameters centre(size);
    for (std::size_t c = 0; c < size; ++c) {
        for (std::size_t i = 0; i < size; ++i) centre[i] += corners[c].at[i] / static_cast<double>(size);
    }
    Corner& worst = corners.back();
    const Corner reflected = corner_between(cost, centre, worst.at, -1);
    if (reflected.cost < corners.front().cost) {
        const Corner expanded = corner_between(cost, centre, worst.at, -2);
        worst = expanded.cost < reflected.cost ? expanded : reflected;
    } else if (reflected.cost < corners[size - 1].cost) {
        worst = reflected;
    } else if (const Corner contracted =
                   corner_between(cost, centre, worst.at, reflected.cost < worst.cost ? -0.5 : 0.5);
               contracted.cost < std::min(worst.cost, reflected.cost)) {
        worst = contracted;
    } else {
        for (std::size_t c = 1; c <= size; ++c) corners[c] = corner_between(cost, corners[0].at, corners[c].at, 0.5);
    }
}

Corner descend(const Cost& cost, const Corner& start, const Parameters& steps, double tolerance) {
    std::vector<Corner> corners{start};
    for (std::size_t i = 0; i < steps.size(); ++i) {
        Parameters moved = start.at;
        moved[i] += steps[i];
        corners.push_back({moved, cost(moved)});
    }
    for (std::size_t moves_left = 60 * steps.size();; --moves_left) {
        std::ranges::stable_sort(corners, {}, &Corner::cost);
        if (moves_left == 0 || corners.back().cost - corners.front().cost < tolerance) return corners.front();
        improve(cost, corners);
    }
}

}  // namespace

// A simplex can collapse before it is at the minimum, above all against a bound. A fresh one then goes on from there.
Parameters minimize(const Cost& cost, const Parameters& start, const Parameters& steps, double tolerance) {
    constexpr int most_descents = 3;
    Corner best{start, cost(start)};
    for (int descent = 0; descent < most_descents; ++descent) {
        const double before = best.cost;
        best = descend(cost, best, steps, tolerance);
        if (before - best.cost < 100 * tolerance) break;
    }
    return best.at;
}

}  // namespace pnsim::fitting
