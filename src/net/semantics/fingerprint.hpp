// A hash of a net, by which stored results are matched with their model.
#pragma once

#include <string>

#include "pnsim/model/net.hpp"

namespace pnsim::net {

/// Sixteen hexadecimal digits that change with anything that a flat net means. Stored results hold them, so the same
/// net must give the same digits in every release.
[[nodiscard]] std::string fingerprint(const Net& net);

}  // namespace pnsim::net
