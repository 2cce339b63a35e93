// Tells the conditions that put a server on or off duty, such as a shift or a breakdown, from those that are part of
// its work, such as a queue that must be long enough or a customer who goes first.
#pragma once

#include <optional>
#include <vector>

#include "net/semantics/compiled_net.hpp"
#include "net/semantics/formula_rule.hpp"

namespace pnsim::net {

/// Finds each transition's environment: the places that neither the customers nor the transition's own work influence.
class Environment {
public:
    explicit Environment(const CompiledNet& net);

    /// Outside the flows, a place is known to hold customers only if nothing bounds it.
    [[nodiscard]] bool holds_customers(PlaceId place) const;
    /// Whether the place, or some place in the formula, is outside the transition's environment.
    [[nodiscard]] bool follows_work(PlaceId place, const Transition& transition) const;
    [[nodiscard]] bool follows_work(const Code& formula, const Transition& transition) const;

    /// A formula that is 1 while the environment lets the transition work, and 0 otherwise. There is none if a
    /// condition mixes the environment with other places.
    [[nodiscard]] std::optional<Code> duty(const Transition& transition, const std::vector<Code>& conditions) const;

private:
    [[nodiscard]] bool reacts_to_customers(const Transition& transition) const;
    [[nodiscard]] Code indicator(const Code& condition) const;

    const CompiledNet& net_;
    std::vector<PlaceId> subnet_;  ///< by place: it is the same for places between which tokens move
    std::vector<bool> reacts_;     ///< by subnet: the customers move its tokens, or their number steers them
};

}  // namespace pnsim::net
