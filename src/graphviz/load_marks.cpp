// Turns the figures of a run into a colour and a line of text for each node.
#include "graphviz/load_marks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "pnsim/results/illustrations.hpp"

namespace pnsim::graphviz {
namespace {

/// From white through orange to red, as the page's legend has it.
std::string shade(double load) {
    constexpr std::array<std::array<double, 3>, 3> stops{{{255, 255, 255}, {253, 186, 116}, {239, 68, 68}}};
    const double position = 2 * std::clamp(load, 0.0, 1.0);
    const std::size_t from = position < 1 ? 0 : 1;
    std::string colour = "#";
    for (std::size_t c = 0; c < 3; ++c) {
        const double part = std::lerp(stops[from][c], stops[from + 1][c], position - static_cast<double>(from));
        colour += fmt::format("{:02x}", std::lround(part));
    }
    return colour;
}

LoadMarks::Mark mark(double share, const char* word) {
    return {shade(share), fmt::format("{:.0f}% {}", 100 * share, word)};
}

}  // namespace

LoadMarks::LoadMarks(const Results& results) {
    for (const PlaceResults& place : results.places) {
        if (place.utilization && place.utilization->has_value()) {
            nodes.push_back(mark(place.utilization->value, "taken"));
        } else {
            nodes.push_back({"", place.tokens.has_value() ? fmt::format("mean {:.3g}", place.tokens.value) : ""});
        }
    }
    const std::vector<std::size_t> queues = queues_of(results);
    double longest = 1;  // a queue that is mostly empty is not loaded, although it may be the longest
    for (const std::size_t p : queues) longest = std::max(longest, results.places[p].tokens.value);
    for (const std::size_t p : queues) {
        const PlaceResults& place = results.places[p];
        if (place.tokens.has_value() && nodes[p].fill.empty()) nodes[p].fill = shade(place.tokens.value / longest);
        if (std::ranges::count(results.unstable, place.name) > 0) nodes[p] = {shade(1), "unstable"};
    }
    for (const std::optional<Estimate>& load : loads_of(results))
        nodes.push_back(load ? mark(load->value, "busy") : Mark{});
    if (const std::optional<Bottleneck> found = bottleneck_of(results)) {
        bottleneck = found->place ? *found->place : results.places.size() + *found->transition;
        std::string& words = nodes[*bottleneck].words;
        words += words.empty() ? "BOTTLENECK" : "\nBOTTLENECK";
    }
}

}  // namespace pnsim::graphviz
