#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/experiment/run.hpp"
#include "pnsim/results/sweep.hpp"

namespace pnsim {

/// Something that `set` can change, and the values to give it.
struct Factor {
    std::string name;
    std::vector<std::string> values;
};

/// `values` is "10..16", "0.1..0.9:0.1" or "1, 2, 5". Throws Error if it is none of them.
[[nodiscard]] Factor factor_of(std::string_view name, std::string_view values);

struct SweepOptions {
    static constexpr std::size_t most_points = 10'000;

    std::vector<Factor> factors;
    RunOptions run;  ///< for each point; they all have its seed, and so common random numbers
    bool exact = false;
    /// Such as "service_level >= 0.8". With any, the sweep ends at the first point that meets them all.
    std::vector<std::string> goals;
    std::string fit;  ///< a measure, or empty
    /// A last change to each point's flat net and options, such as loading its data. Any thread may call it.
    std::function<void(Net&, RunOptions&)> prepare;
};

/// Runs or solves the net for every combination of the factors' values. Throws Error for a bad model or bad options.
[[nodiscard]] SweepResults sweep(const Net& net, const SweepOptions& options);

}  // namespace pnsim
