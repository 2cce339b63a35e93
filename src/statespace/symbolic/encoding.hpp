// Restates a net as events on variables, which is all that the decision diagrams and their orders need of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "statespace/logic/state_space.hpp"

namespace pnsim::statespace::symbolic {

/// What an event asks of one variable, and what it adds to it. A variable is named by its place.
struct Touch {
    PlaceId place = 0;
    Tokens low = 0;
    Tokens high = net::unlimited;
    Tokens change = 0;
    bool by_rule = false;  ///< the firing rule must be asked too, and then gives the new value in place of `change`

    auto operator<=>(const Touch&) const = default;
};

/// A transition that may fire, or a condition on a marking.
struct Event {
    std::vector<Touch> touches;  ///< at most one for each variable
    TransitionId transition = none;
    std::uint32_t rank = 0;        ///< it fires only if no event of a higher rank is enabled
    bool has_formulas = false;     ///< its touches by rule must then all be on one level
    bool shows_liveliness = true;  ///< a marking is dead just if it enables no event that has this
};

/// How much of the reachability graph the diagrams must hold.
enum class Keeps : bool { counts, graph };

struct Encoding {
    const CoreNet* net = nullptr;
    /// The places that have a variable. The others are constant, or their tokens are counted in another's variable.
    std::vector<PlaceId> variables;
    std::vector<PlaceId> variable_of;    ///< for each place; none if it is constant
    std::vector<std::uint32_t> members;  ///< for each variable, the number of places whose sum it is
    Marking initial;                     ///< of the variables, and of the constant places
    std::vector<Event> events;
};

/// The reason, if the diagrams cannot follow the net. It must have passed `require_marking_is_state`.
[[nodiscard]] std::optional<std::string> why_not_encodable(const CoreNet& net);

/// The net must be encodable, and outlive the result.
[[nodiscard]] Encoding encode(const CoreNet& net, Keeps keeps);

}  // namespace pnsim::statespace::symbolic
