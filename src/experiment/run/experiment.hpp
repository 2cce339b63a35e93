// What the two ways of running a net, to its end or to its steady state, have in common.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "experiment/parallel/workers.hpp"
#include "pnsim/experiment/run.hpp"
#include "statistics/figures.hpp"

namespace pnsim::experiment {

using simulation::Ticks;

struct Experiment {
    std::shared_ptr<const simulation::EngineTables> tables;
    const RunOptions& options;
    Workers& workers;
    std::span<const statistics::PrecisionTarget> precision_targets;

    [[nodiscard]] std::uint64_t budget() const { return options.budget.value_or(RunOptions::default_budget); }
    /// By how much a large net cuts its runs and records, to save memory and warm-ups.
    [[nodiscard]] std::size_t reduction_for_size() const {
        const std::size_t nodes = tables->transitions + tables->places.size();
        if (nodes <= 150) return 1;
        return nodes <= 1500 ? 2 : 4;
    }

    /// A little longer for each run, or else whole periods. In a net without chance all runs are the same, and only
    /// so do they show how much a figure depends on where it is cut off.
    [[nodiscard]] Ticks staggered(Ticks length, std::uint64_t run) const;
};

struct Observations {
    std::vector<statistics::ReplicationData> records;
    statistics::Dataset dataset;  ///< but for its records
    Outcome outcome = Outcome::steady;
    bool partial = false;
    std::uint64_t firings = 0;
    std::uint64_t firings_of_first_run = 0;
    std::uint64_t effort_of_first_following = 0;  ///< up to which the first run went on after its end; else 0
    std::uint64_t runs = 0;
    Ticks warmup = 0;
    std::vector<net::PlaceId> unstable;
    std::vector<std::string> notes;
    std::vector<IntervalResults> intervals;

    [[nodiscard]] statistics::Figures figures(const simulation::EngineTables& tables) const {
        statistics::Dataset whole = dataset;
        whole.records = records;
        return {tables, std::move(whole)};
    }
};

/// How each of many independent runs goes.
struct RunDesign {
    simulation::Limits limits;
    Ticks warmup = 0;
    /// The runs are samples of the steady state, from `warmup` to `limits.until`, both staggered.
    bool steady = false;
    /// Nothing ends a run but the death of the net. If one of the first runs lives on, there are no findings.
    bool must_die = false;
    std::optional<std::uint64_t> runs;
    std::uint64_t budget = 0;
    std::vector<statistics::Excursions> excursions;  ///< that the intervals must allow for
};

/// As the options say. Throws Error for a limit that the net cannot have.
[[nodiscard]] RunDesign design_of(const Experiment& experiment);

[[nodiscard]] std::optional<Observations> replicate(const Experiment& experiment, const RunDesign& design);

/// For a net with no limit on its runs: its steady state or, if it dies by itself, its finite runs.
[[nodiscard]] Observations run_without_limit(const Experiment& experiment);

}  // namespace pnsim::experiment
