// Simple queries on a net.

#include "pnsim/model/net.hpp"

#include <algorithm>

namespace pnsim {

bool is_timed(const Net& net) {
    return std::ranges::any_of(net.transitions, [](const Transition& t) { return t.delay.has_value(); });
}

}  // namespace pnsim
