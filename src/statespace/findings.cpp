// Gathers what the verdicts and formulas say of a search, whichever kind it was.
#include "statespace/findings.hpp"

#include <algorithm>

#include "statespace/explicit/state_graph.hpp"
#include "statespace/explicit/state_tables.hpp"
#include "statespace/logic/ctl.hpp"

namespace pnsim::statespace {

Reachability bounds_of(const SearchRecord& record) {
    const CoreNet& net = record.space.net();
    Reachability found{.name = net.name, .notes = net.notes};
    for (PlaceId p = 0; p < net.places.size(); ++p) found.places.push_back(net::place_label(net, p));
    for (TransitionId t = 0; t < net.transitions.size(); ++t)
        found.transitions.push_back(net::transition_label(net, t));
    found.has_delays = std::ranges::any_of(net.transitions, &net::Transition::is_timed);
    for (const Tokens most : record.place_bounds.most) found.max_in_place = std::max(found.max_in_place, most);
    found.max_per_marking = record.place_bounds.max_in_all;
    found.pump = record.proofs.pump;
    found.bounded = boundedness_from(record);
    found.bounds = bounds_from(record);
    return found;
}

void add_answers(const SearchRecord& record, const Questions& questions, const ReachOptions& options,
                 Reachability& found) {
    if (questions.find)
        found.find = Reachability::Question{options.find->text(), holds_somewhere(record, *questions.find)};
    if (questions.assertion)
        found.assertion =
            Reachability::Question{options.assertion->text(), holds_everywhere(record, *questions.assertion)};
    for (const CtlFormula& formula : questions.formulas)
        found.formulas.push_back(check_ctl(record.space, formula, record.proofs));
}

void add_verdicts(const SearchRecord& record, Reachability& found) {
    decide_verdicts(record, found.verdicts.emplace());
    if (record.finals != nullptr) found.soundness = soundness_from(record, *found.verdicts);
}

Reachability findings_of(const ListedSpace& space, const Questions& questions, const ReachOptions& options,
                         const Proofs& proofs) {
    const SearchRecord record{space, proofs, space.place_bounds(), questions.final_markings()};
    Reachability found = bounds_of(record);
    add_answers(record, questions, options, found);
    if (!options.count_only) add_verdicts(record, found);
    if (options.states_to_draw > 0) found.graph = graph_near_start(space, found, options.states_to_draw);
    if (options.write_states) write_state_table(space, options.write_states);
    if (options.write_edges) write_edge_table(space, options.write_edges);
    if ((options.write_states || options.write_edges) && !space.is_complete())
        found.notes.emplace_back("The states and edges that were written are only those that were seen.");
    if (found.pump && !std::ranges::all_of(found.bounds, &std::optional<Tokens>::has_value))
        found.notes.emplace_back("The places whose bound is unknown may be unbounded too.");
    return found;
}

}  // namespace pnsim::statespace
