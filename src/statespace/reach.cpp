// Implements `reach`: compiles the net and the questions, and hands them to the search that suits the net.
#include "pnsim/analysis/reach.hpp"

#include "net/semantics/attributes.hpp"
#include "net/semantics/compiled_net.hpp"
#include "pnsim/net/flatten.hpp"
#include "statespace/findings.hpp"
#include "statespace/properties/open_questions.hpp"
#include "statespace/reach_by_class.hpp"
#include "statespace/timed/timed_reach.hpp"
#include "statespace/untimed.hpp"

namespace pnsim {
using namespace statespace;

Reachability reach(const Net& net, const ReachOptions& options) {
    const Flat flat(net);
    const auto of_plain_net = [&](const CoreNet& core) {
        require_marking_is_state(core);
        const Questions questions = compile_questions(flat.net(), core, options);
        Reachability searched = timed::is_in_time(core, options)
                                    ? timed::reach_in_time(core, questions, options, timed::Clocks::exact)
                                    : reach_untimed(core, questions, options);
        properties::settle_open_questions(core, questions, searched);
        return searched;
    };
    const auto of_model = [&](const net::CompiledNet& compiled) {
        return net::tells_customers_apart(compiled) ? reach_by_class(flat.net(), compiled, options)
                                                    : of_plain_net(compiled);
    };
    Reachability found = options.plain ? of_plain_net(compile_plain(flat.net())) : of_model(net::compile(flat.net()));
    if (found.has_delays && !found.in_time) {
        found.notes.emplace_back(
            "Durations were ignored: any enabled timed transition may be next, once no immediate one is. The "
            "delays may rule out some of these markings.");
    }
    return found;
}

}  // namespace pnsim
