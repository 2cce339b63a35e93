// `run` in its two parts, for a sweep.
#pragma once

#include "experiment/parallel/workers.hpp"
#include "statistics/figures.hpp"

namespace pnsim::experiment {

struct RunContext {
    Workers& workers;        ///< made of the same options
    bool residuals = false;  ///< fill in Results::residuals
    std::span<const statistics::PrecisionTarget> precision_targets;
};

[[nodiscard]] Provenance provenance_of(const Net& flat, const RunOptions& options);
/// It leaves the provenance empty.
[[nodiscard]] Results run_flat(const Net& net, const RunOptions& options, const RunContext& context);

}  // namespace pnsim::experiment
