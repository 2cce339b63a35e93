// Results as one HTML page that needs no other file and no network, and as a chart alone. docs/page.md describes both.
#pragma once

#include <string>

#include "pnsim/results/illustrations.hpp"
#include "pnsim/results/sweep.hpp"

namespace pnsim {

/// `title` is for a net that has no name.
[[nodiscard]] std::string as_html(const Results& results, const Illustrations& shown, const std::string& title = "Net");
/// `shown` is of the featured point.
[[nodiscard]] std::string as_html(const SweepResults& sweep, const Illustrations& shown,
                                  const std::string& title = "Net");

/// The point that a page shows in full: the chosen one, the baseline, or else the last that is stable. Null if there
/// is no point.
[[nodiscard]] const SweepPoint* featured_point(const SweepResults& sweep);

/// The first chart of the page.
[[nodiscard]] std::string as_svg(const Results& results, const Illustrations& shown);
[[nodiscard]] std::string as_svg(const SweepResults& sweep);

}  // namespace pnsim
