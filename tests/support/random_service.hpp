#pragma once

#include <string>

namespace pnsim::test {

/// A line of two to five random stages, as `.pn` text: impatience, priorities, breakdowns, shifts, batches, forks,
/// inner flows and every order. `customers` enter the flow `all`, and sooner or later each has left it or been lost at
/// the door. The flows inside it are only observed, so `inner_flows` changes nothing else in the text.
[[nodiscard]] std::string random_service(unsigned seed, int customers, bool inner_flows = true);

}  // namespace pnsim::test
