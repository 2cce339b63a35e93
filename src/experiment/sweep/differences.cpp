#include "experiment/sweep/differences.hpp"

#include <cmath>
#include <unordered_map>

#include "results/key_figures.hpp"
#include "statistics/combination.hpp"

namespace pnsim::experiment {

Estimate paired_difference(const std::string& id, const Results& point, const Estimate& own, const Results& baseline,
                           const Estimate& twin) {
    const Estimate plain{own.value - twin.value};
    if (!plain.has_value() || !own.half_width || !twin.half_width) return plain;
    statistics::Combination pair(point, id, own);
    pair.add({baseline, id, twin}, -1);
    // If no run told the two points apart, a rare run still might.
    if (pair.degrees() > 0 && std::abs(pair.value()) <= 1e-12 * std::abs(own.value)) return {0, own.half_width};
    return pair.estimate(point.confidence);
}

std::vector<Difference> differences(const Results& point, const Results& baseline) {
    std::unordered_map<std::string, const Estimate*> twins;
    for (const KeyFigure& figure : key_figures(baseline)) twins[figure.id()] = figure.value;
    std::vector<Difference> all;
    for (const KeyFigure& figure : key_figures(point)) {
        if (const auto twin = twins.find(figure.id()); twin != twins.end())
            all.push_back(
                {figure.heading(), paired_difference(twin->first, point, *figure.value, baseline, *twin->second)});
    }
    return all;
}

}  // namespace pnsim::experiment
