// Selects and names the key figures of a set of results.
#include "results/key_figures.hpp"

#include <array>

namespace pnsim {

std::string figure_id(FigureKind kind, std::string_view owner) {
    constexpr std::array names{"measure ", "arrival_rate ", "loss ",       "population ", "sojourn ",
                               "tokens ",  "wait ",         "throughput ", "busy "};
    return names.at(static_cast<std::size_t>(kind)) + std::string(owner);
}

std::string KeyFigure::heading() const {
    constexpr std::array suffixes{"", " λ", " lost", " L", " W", " tokens", " wait", " throughput", " busy"};
    return std::string(owner) + suffixes.at(static_cast<std::size_t>(kind));
}

std::vector<KeyFigure> key_figures(const Breakdown& results, bool nodes) {
    using enum FigureKind;
    std::vector<KeyFigure> all;
    for (const MeasureResults& one : results.measures) all.push_back({measure, one.name, &one.value});
    for (const FlowResults& flow : results.flows) {
        all.push_back({arrival_rate, flow.name, &flow.arrival_rate});
        if (flow.loss.value != 0 || flow.loss.half_width != 0.0) all.push_back({loss, flow.name, &flow.loss});
        all.push_back({population, flow.name, &flow.population});
        all.push_back({sojourn, flow.name, &flow.sojourn.mean});
    }
    if (!nodes && !results.flows.empty()) return all;
    for (const PlaceResults& place : results.places) {
        all.push_back({tokens, place.name, &place.tokens});
        if (place.wait) all.push_back({wait, place.name, &place.wait->mean});
    }
    for (const TransitionResults& transition : results.transitions) {
        all.push_back({throughput, transition.name, &transition.throughput});
        if (transition.timed) all.push_back({busy, transition.name, &transition.busy});
    }
    return all;
}

}  // namespace pnsim
