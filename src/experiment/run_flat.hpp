// `run` in its two parts, for a sweep.
#pragma once

#include "experiment/crew.hpp"
#include "statistics/figures.hpp"

namespace pnsim::experiment {

struct Service {
    Crew& crew;            ///< made of the same options
    bool scatter = false;  ///< fill in Results::scatter
    std::span<const statistics::Yardstick> yardsticks;
};

[[nodiscard]] Provenance provenance_of(const Net& flat, const RunOptions& options);
/// It leaves the provenance empty.
[[nodiscard]] Results run_flat(const Net& net, const RunOptions& options, const Service& service);

}  // namespace pnsim::experiment
