// The unfolding keeps the model's places as totals, and marks the copies of a transition as such. So the verdicts and
// the bounds are about the model's own nodes, while a witness also names the classes.
#include "statespace/reach_by_class.hpp"

#include "net/classes/unfolding.hpp"
#include "net/semantics/attributes.hpp"
#include "statespace/findings.hpp"
#include "statespace/timed/timed_reach.hpp"
#include "statespace/untimed.hpp"

namespace pnsim::statespace {

Reachability reach_by_class(const Net& model, const net::CompiledNet& net, const ReachOptions& options) {
    net::CompiledNet behaviour = net;
    behaviour.statistics.clear();
    const net::Unfolding unfolding = net::unfold(behaviour, net::UnfoldFor::reachability);
    require_marking_is_state(unfolding.net);
    const auto count_by_class = [&](net::Formula& formula, net::Scope& scope) {
        net::add_customer_counts(scope, behaviour);
        unfolding.count_by_places(formula, behaviour.customer_counts);
    };
    const Questions questions = compile_questions(model, unfolding.net, options, count_by_class);
    if (!timed::is_in_time(unfolding.net, options)) return reach_untimed(unfolding.net, questions, options);
    return timed::reach_in_time(unfolding.net, questions, options, timed::Clocks::of_copies);
}

}  // namespace pnsim::statespace
