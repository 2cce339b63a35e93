// The analyses of nets and data. None of them touches Python, so they run without its global lock.
#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "answer.hpp"
#include "loaded_net.hpp"
#include "options.hpp"

namespace pnsim::python {

/// `operation` is "run", "solve", "reach", "check_properties", "structure" or "invariants".
[[nodiscard]] Answer analyse(const std::string& operation, const LoadedNet& model, const Given& given, const Job& job);

/// The points of a sweep.
struct Points {
    /// Each factor has a list of values, or a text such as "10..16" that stands for one.
    std::vector<std::pair<std::string, std::variant<std::string, Texts>>> factors;
    /// The plan is in this file, or else in these rows, of which the first has the factors' names.
    std::string plan_file;
    std::vector<Texts> plan_rows;
};

[[nodiscard]] Answer sweep_points(const LoadedNet& model, const Points& points, const Given& given, const Job& job);

/// Fits the table that `content` holds, or the file if there is none. Three headings are those of a log.
[[nodiscard]] Answer fit_table(const std::string& file, const std::optional<std::string>& content,
                               const Texts& headings, const Given& given, const Job& job);

}  // namespace pnsim::python
