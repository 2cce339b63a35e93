// States the firing rule of a transition as formulas over the marking.
#pragma once

#include <optional>
#include <vector>

#include "net/expression/code.hpp"
#include "net/semantics/core_net.hpp"

namespace pnsim::net {

/// A formula that is not 0 in the markings in which the transition has concession.
[[nodiscard]] Code concession_formula(const CoreNet& net, const Transition& transition);

/// The conditions of a transition's guard, read arcs, inhibitor arcs and constant input arcs. Each holds if it is not
/// 0. That of an arc is `#place >= n` or `#place < n`.
[[nodiscard]] std::vector<Code> conditions_of(const Transition& transition);

/// The number of a transition's clocks, which is 0 while it has no concession. There is none if its arcs vary.
[[nodiscard]] std::optional<Code> clocks_formula(const Transition& transition);

/// A count as a formula, in which `unlimited` is infinite.
[[nodiscard]] Code count_code(Tokens count);
/// How many times `each` goes into `amount`.
[[nodiscard]] Code whole_quotient(Code amount, double each);
/// How many of the tokens that a firing offers to the place fit there.
[[nodiscard]] Code accepted_formula(const CoreNet& net, const ArcEffect& effect);

}  // namespace pnsim::net
