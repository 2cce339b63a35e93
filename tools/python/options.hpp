// The keyword arguments of the module's operations. Each has one row in options.cpp, from which Python gets its name,
// its type, its default, its line of help and its place in the type stubs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/analysis/invariants.hpp"
#include "pnsim/analysis/properties.hpp"
#include "pnsim/analysis/solve.hpp"
#include "pnsim/analysis/structure.hpp"
#include "pnsim/experiment/fit.hpp"
#include "pnsim/experiment/sweep.hpp"
#include "pnsim/formats/observations.hpp"
#include "pnsim/graphviz/draw.hpp"

namespace pnsim::python {

using Texts = std::vector<std::string>;

/// The values of the options that the caller gave, by name. Python has checked their types and written them as text,
/// so any thread may read them.
using Given = std::map<std::string, Texts>;

/// A keyword argument, bound to the member of an options struct that it fills in.
struct Option {
    std::string name;
    std::string type;    ///< as Python annotates it; pnsim/options.py knows how to write each type as text
    std::string preset;  ///< the default, as a literal of Python
    std::string help;
    /// A time is an expression over the parameters of the net.
    std::function<void(const Texts& value, const Net& net)> assign;
};

/// What `run` is asked for.
struct RunRequest {
    RunOptions options;
    bool check = false;
    Texts goals;
};

/// What `solve` is asked for.
struct SolveRequest {
    SolveOptions options;
    Texts goals;
};

/// What `sweep` is asked for, apart from the options of each point's run.
struct SweepRequest {
    SweepOptions options;
    Texts labels;
    std::optional<double> factorial;
    std::optional<std::uint64_t> latin;
};

/// What `fit_log` is asked for.
struct LogRequest {
    ColumnOptions columns;
    LoadOptions loading;
    FitOptions options;
};

[[nodiscard]] std::vector<Option> options_of(LogRequest& request);
[[nodiscard]] std::vector<Option> options_of(RunOptions& options);
[[nodiscard]] std::vector<Option> options_of(RunRequest& request);
[[nodiscard]] std::vector<Option> options_of(SolveRequest& request);
[[nodiscard]] std::vector<Option> options_of(ReachOptions& options);
[[nodiscard]] std::vector<Option> options_of(PropertyOptions& options);
[[nodiscard]] std::vector<Option> options_of(SweepRequest& request);
[[nodiscard]] std::vector<Option> options_of(StructureOptions& options);
[[nodiscard]] std::vector<Option> options_of(InvariantOptions& options);
[[nodiscard]] std::vector<Option> options_of(DrawOptions& options);

/// The options of each operation, by its name in Python. They only describe, and have no `assign`.
[[nodiscard]] std::map<std::string, std::vector<Option>> options_by_operation();

/// The defaults, changed by those of the given options that belong to this struct.
template <class Options>
Options filled_in(const Given& given, const Net& net = {}) {
    Options options;
    for (const Option& option : options_of(options)) {
        if (const auto value = given.find(option.name); value != given.end()) option.assign(value->second, net);
    }
    return options;
}

}  // namespace pnsim::python
