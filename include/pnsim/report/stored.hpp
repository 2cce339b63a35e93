// A sweep's results as a file that grows by a line of JSON for each point. docs/guides/sweep.md describes it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pnsim/model/error.hpp"
#include "pnsim/results/sweep.hpp"

namespace pnsim {

/// The first line, which names the format and its version.
[[nodiscard]] std::string stored_header();
[[nodiscard]] std::string as_stored_line(const std::vector<std::string>& factors, const SweepPoint& point);

/// The points that a file of results holds.
struct StoredPoints {
    std::vector<SweepPoint> points;
    /// The length of the intact part of the file. Anything after it is a line that was cut off while it was written.
    std::size_t whole_bytes = 0;
};

/// Reads what any release up to this one wrote. Throws Error, with the line, for anything else.
[[nodiscard]] StoredPoints read_stored(std::string_view text, const SourcePosition& source);

}  // namespace pnsim
