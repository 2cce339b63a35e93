// The two parts of `run`, which a sweep calls separately for each point.
#pragma once

#include "experiment/parallel/workers.hpp"
#include "statistics/figures.hpp"

namespace pnsim::experiment {

/// What the caller of `run_flat` provides besides the options.
struct RunContext {
    Workers& workers;        ///< must have been made from the same options
    bool residuals = false;  ///< fill in Results::residuals
    std::span<const statistics::PrecisionTarget> precision_targets;
};

[[nodiscard]] Provenance provenance_of(const Net& flat, const RunOptions& options);
/// Simulates a net that is already flat. The provenance of the results is left empty.
[[nodiscard]] Results run_flat(const Net& net, const RunOptions& options, const RunContext& context);

}  // namespace pnsim::experiment
