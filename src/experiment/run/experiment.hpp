// The types that terminating and steady-state simulations share.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "experiment/parallel/workers.hpp"
#include "pnsim/experiment/run.hpp"
#include "statistics/figures.hpp"

namespace pnsim::experiment {

using simulation::Ticks;

/// Adds up, in order, what `part` gives for each item. `part` is a function or a pointer to a member.
template <class Items, class Part>
[[nodiscard]] auto sum_over(const Items& items, const Part& part) {
    std::remove_cvref_t<decltype(std::invoke(part, *items.begin()))> sum = 0;
    for (const auto& item : items) sum += std::invoke(part, item);
    return sum;
}

/// All that one call of `run` works with: the engine's tables, the options and the workers.
struct Experiment {
    std::shared_ptr<const simulation::EngineTables> tables;
    const RunOptions& options;
    Workers& workers;
    std::span<const statistics::PrecisionTarget> precision_targets;

    [[nodiscard]] std::uint64_t budget() const { return options.budget.value_or(RunOptions::default_budget); }
    /// The factor by which a large net gets fewer runs and records, to save memory and warm-up time.
    [[nodiscard]] std::size_t reduction_for_size() const {
        const std::size_t nodes = tables->transitions + tables->places.size();
        if (nodes <= 150) return 1;
        return nodes <= 1500 ? 2 : 4;
    }

    /// Makes `length` up to 10% longer, differently for each run, or rounds it up to whole periods of the schedules.
    /// The runs of a deterministic net are identical, so only this shows how a figure depends on the stopping time.
    [[nodiscard]] Ticks staggered(Ticks length, std::uint64_t run) const;
};

/// What an experiment observed, and how it ended. The report is estimated from this.
struct Observations {
    std::vector<statistics::ReplicationData> records;
    statistics::Dataset dataset;  ///< its `records` are left empty; `figures` fills them in
    Outcome outcome = Outcome::steady;
    bool partial = false;
    std::uint64_t firings = 0;
    std::uint64_t firings_of_first_run = 0;
    std::uint64_t effort_of_first_following = 0;  ///< the effort at which the first run's follow-up ended, or 0
    std::uint64_t runs = 0;
    Ticks warmup = 0;
    std::vector<net::PlaceId> unstable;
    Notes notes;
    std::vector<IntervalResults> intervals;

    [[nodiscard]] statistics::Figures figures(const simulation::EngineTables& tables) const {
        statistics::Dataset whole = dataset;
        whole.records = records;
        return {tables, std::move(whole)};
    }
};

/// The design of an experiment of independent replications: how long each is, and how many there are.
struct RunDesign {
    simulation::Limits limits;
    Ticks warmup = 0;
    /// The runs sample the steady state from `warmup` to `limits.until`. Both times are staggered.
    bool steady = false;
    /// Only a dead marking ends a run. If one of the first runs does not reach one, `replicate` returns nothing.
    bool must_die = false;
    std::optional<std::uint64_t> runs;
    std::uint64_t budget = 0;
    std::vector<statistics::Excursions> excursions;  ///< the rare events that the intervals must allow for
    double min_runs = 0;  ///< to make, if the budget allows, before the precision is looked at
};

/// The design that the options ask for. Throws Error for a limit that is not valid for the net.
[[nodiscard]] RunDesign design_of(const Experiment& experiment);

[[nodiscard]] std::optional<Observations> replicate(const Experiment& experiment, const RunDesign& design);

/// Simulates a net whose runs have no limit: in its steady state or, if it reaches a dead marking, to that end.
[[nodiscard]] Observations run_without_limit(const Experiment& experiment);

/// Repeats the first run, and reports it to RunOptions::trace and RunOptions::departure. A run is determined by its
/// seed, so the runs behind the report pay nothing for tracing.
void follow_first_run(const Experiment& experiment, const Observations& observations);

/// What the caller of `run_flat` provides besides the options.
struct RunContext {
    Workers& workers;        ///< must have been made from the same options
    bool residuals = false;  ///< fill in Results::residuals
    std::span<const statistics::PrecisionTarget> precision_targets;
};

// These are the two parts of `run`, which a sweep calls separately for each point.
[[nodiscard]] Provenance provenance_of(const Net& flat, const RunOptions& options);
/// Simulates a net that is already flat. The provenance of the results is left empty.
[[nodiscard]] Results run_flat(const Net& net, const RunOptions& options, const RunContext& context);

}  // namespace pnsim::experiment
