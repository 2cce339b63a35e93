// Compiles what makes customers differ: classes, attributes, assignments, `order by`, `where`, `preempt` and `sharing`.
#pragma once

#include "net/semantics/compiled_net.hpp"

namespace pnsim::net {

/// Compiles the declarations and the settings, and binds them to the customers. Call it once the flows are known, and
/// before holds are split. Throws Error for a setting that has no customer to be about.
void add_attributes(const Net& model, Scope& scope, CompiledNet& net);

/// Finds the places of each number(...) that the scope has compiled, and hands the counts to the net.
void add_customer_counts(Scope& scope, CompiledNet& net);

/// Whether any firing may depend on an attribute, a key or a count of customers, or any clock is preempted.
[[nodiscard]] bool tells_customers_apart(const CoreNet& net);
/// Whether a measure needs to know each customer.
[[nodiscard]] bool measures_customers(const CompiledNet& net);

/// Throws Error with the code needs_simulation if the net tells customers apart, since a marking does not.
void require_alike_customers(const CoreNet& net);

/// Whether the transition sets the class of the customers that it moves or creates.
[[nodiscard]] bool assigns_class(const CoreNet& net, const Transition& transition);
/// Whether a customer's class may change while it is in the flow.
[[nodiscard]] bool class_may_change_in(const CompiledNet& net, FlowId flow);
/// Whether a customer of the flow may have several tokens at once.
[[nodiscard]] bool has_forks(const CompiledNet& net, FlowId flow);

}  // namespace pnsim::net
