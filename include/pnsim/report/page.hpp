// Results as one HTML page that needs no other file and no network, and as a chart alone. docs/page.md describes both.
#pragma once

#include <string>

#include "pnsim/report/report.hpp"
#include "pnsim/results/illustrations.hpp"
#include "pnsim/results/sweep.hpp"

namespace pnsim {

struct PageOptions {
    std::string title = "Net";              ///< for a net that has no name
    TableOptions tables{.most_rows = 200};  ///< a page has more room than a terminal
};

[[nodiscard]] std::string as_html(const Results& results, const Illustrations& shown, const PageOptions& options = {});
/// `shown` is of the featured point.
[[nodiscard]] std::string as_html(const SweepResults& sweep, const Illustrations& shown,
                                  const PageOptions& options = {});

/// The point that a page shows in full: the fullest of the chosen ones, a baseline, or else the last that settled. Null
/// if there is no point.
[[nodiscard]] const SweepPoint* featured_point(const SweepResults& sweep);

/// The first chart of the page.
[[nodiscard]] std::string as_svg(const Results& results, const Illustrations& shown);
[[nodiscard]] std::string as_svg(const SweepResults& sweep);

}  // namespace pnsim
