// Estimates differences between two points as paired samples, since they use common random numbers.

#include "experiment/sweep/differences.hpp"

#include <unordered_map>

#include "results/key_figures.hpp"
#include "statistics/combination.hpp"

namespace pnsim::experiment {

std::vector<Difference> differences(const Results& point, const Results& baseline) {
    std::unordered_map<std::string, const Estimate*> twins;
    for (const KeyFigure& figure : key_figures(baseline)) twins[figure.id()] = figure.value;
    std::vector<Difference> all;
    for (const KeyFigure& figure : key_figures(point)) {
        const auto twin = twins.find(figure.id());
        if (twin == twins.end()) continue;
        const Estimate& own = *figure.value;
        Estimate difference{own.value - twin->second->value};
        if (difference.has_value() && own.half_width && twin->second->half_width) {
            statistics::Combination pair(point, twin->first, own);
            pair.add({baseline, twin->first, *twin->second}, -1);
            difference = pair.estimate(point.confidence);
            // If no run told the two points apart, a rare run still might.
            if (pair.degrees() > 0 && std::abs(pair.value()) <= 1e-12 * std::abs(own.value))
                difference = {0, own.half_width};
        }
        all.push_back({figure.heading(), difference});
    }
    return all;
}

}  // namespace pnsim::experiment
