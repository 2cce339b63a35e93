// Runs or solves a net at many values of its parameters. docs/guides/sweep.md describes the features.

#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/experiment/run.hpp"
#include "pnsim/model/sweep_plan.hpp"
#include "pnsim/results/sweep.hpp"

namespace pnsim {

/// Something that `set` can change, and the values to give it.
struct Factor {
    std::string name;
    std::vector<std::string> values;
};

/// Parses `values`, such as "10..16", "0.1..0.9:0.1" or "1, 2, 5". Throws Error if it is no range or list.
[[nodiscard]] Factor factor_of(std::string_view name, std::string_view values);

/// A list, split at the commas that are outside brackets.
[[nodiscard]] std::vector<std::string> items_of(std::string_view list);

/// The points of a sweep, how each is evaluated, and what is derived from them.
struct SweepOptions {
    static constexpr std::size_t most_points = 10'000;
    static constexpr std::size_t most_factors = 100;

    std::vector<Factor> factors;
    RunOptions run;  ///< for each point; all share its seed, and so common random numbers
    bool exact = false;
    /// Goals such as "service_level >= 0.8". If there are any, the sweep ends at the first point that meets them all.
    /// With both a plan and factors, each row of the plan has a search of its own.
    std::vector<std::string> goals;
    std::string fit;  ///< the measure to fit a regression to, or empty
    /// A last change to each point's flat net and options, such as loading its data. Any thread may call it.
    std::function<void(Net&, RunOptions&)> prepare;

    SweepPlan plan;  ///< each of its rows is tried with every combination of `factors`
    /// Values of some factors. Each point is compared with the one that has those and is otherwise like it.
    std::vector<Setting> baseline;
    std::vector<std::string> shown;  ///< measures, by name or written out, for charts to begin with

    /// Points that an earlier sweep finished, which are not run again. One that does not belong to this sweep causes an
    /// Error at `earlier_source`.
    std::vector<SweepPoint> earlier;
    SourcePosition earlier_source;
    /// Is called for each new point as it finishes, in any order, on the calling thread of rank 0.
    std::function<void(const std::vector<std::string>& factors, const SweepPoint&)> finished;
    /// Is called likewise with a copy of all points so far, but so seldom that it takes at most 2% of the time.
    std::function<void(SweepResults&)> interim;
    /// Is applied to the notes of each new point, so that they are stored, and compared with earlier ones, in that
    /// form.
    OptionSpelling spelling;

    /// A measure, by name or written out, whose best point is to be chosen. At most one of the two may be given. With
    /// both a plan and factors, each row of the plan has a choice of its own.
    std::string minimize;
    std::string maximize;
    std::vector<std::string> subject_to;  ///< goals that the chosen point must surely meet
    /// Conditions on the factors and other parameters, such as "a + b <= 9". A point that fails one is left out.
    std::vector<std::string> where;
};

/// Runs or solves the net at each point. Ranks other than 0 get no points. Throws Error for a bad model or bad options.
[[nodiscard]] SweepResults sweep(const Net& net, const SweepOptions& options);

/// What a sweep runs at one point.
struct Trial {
    Net net;
    RunOptions options;
};

/// The net and options of a point that `sweep(net, options)` returned.
[[nodiscard]] Trial trial_of(const Net& net, const SweepOptions& options, const SweepPoint& point);

}  // namespace pnsim
