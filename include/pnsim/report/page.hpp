// Results as one HTML page that needs no other file and no network, and as a chart alone. docs/guides/page.md describes
// both.
#pragma once

#include <string>

#include "pnsim/report/report.hpp"
#include "pnsim/results/illustrations.hpp"
#include "pnsim/results/sweep.hpp"

namespace pnsim {

/// The title of a page and the length of its tables.
struct PageOptions {
    std::string title = "Net";              ///< for a net that has no name
    TableOptions tables{.most_rows = 200};  ///< a page has more room than a terminal
};

[[nodiscard]] std::string as_html(const Results& results, const Illustrations& shown, const PageOptions& options = {});
/// `shown` must illustrate the point that `featured_point` returns.
[[nodiscard]] std::string as_html(const SweepResults& sweep, const Illustrations& shown,
                                  const PageOptions& options = {});

/// Returns the point that a page shows in full. That is the one with the most customers among those that were chosen,
/// or else a baseline, or else the last that is neither unstable nor imprecise. It is null if no point is valid.
[[nodiscard]] const SweepPoint* featured_point(const SweepResults& sweep);

/// Returns the first chart of the page as an SVG file.
[[nodiscard]] std::string as_svg(const Results& results, const Illustrations& shown);
/// The axes of a sweep's chart take their units from the captions in `shown`.
[[nodiscard]] std::string as_svg(const SweepResults& sweep, const Illustrations& shown = {});

/// Returns the verdict on each of the goals in `shown`, in the words of the page.
[[nodiscard]] Notes goal_notes(const Results& results, const Illustrations& shown);

}  // namespace pnsim
