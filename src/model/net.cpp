// Simple queries on a net.

#include "pnsim/model/net.hpp"

#include <algorithm>

namespace pnsim {

bool is_timed(const Net& net) {
    return std::ranges::any_of(net.transitions, [](const Transition& t) { return t.delay.has_value(); });
}

bool tells_customers_apart(const Net& net) {
    const auto chooses = [](const Transition& t) { return t.where || t.preempt || !t.assignments.empty(); };
    return !net.classes.empty() || !net.attributes.empty() || std::ranges::any_of(net.transitions, chooses) ||
           std::ranges::any_of(net.places, [](const Place& place) { return place.order_by.has_value(); });
}

}  // namespace pnsim
