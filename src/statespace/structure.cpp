// Implements `structure`: gathers the classes, the linear properties, the siphons and the traps of a net.
#include "pnsim/analysis/structure.hpp"

#include <algorithm>

#include "net/semantics/compiled_net.hpp"
#include "net/structure/minimal_siphons.hpp"
#include "net/structure/net_classes.hpp"
#include "net/structure/positive_solution.hpp"
#include "pnsim/net/flatten.hpp"
#include "statespace/theorems.hpp"
#include "statespace/untimed.hpp"

namespace pnsim {
namespace {

Structure::Classes classes_of_net(const net::OrdinaryArcs& arcs) {
    const bool ordinary = is_ordinary(arcs);
    return {.ordinary = ordinary,
            .pure = is_pure(arcs),
            .connected = is_connected(arcs),
            .strongly_connected = is_strongly_connected(arcs),
            .state_machine = ordinary && has_one_arc_in_and_out(arcs.transitions),
            .marked_graph = ordinary && has_one_arc_in_and_out(arcs.places),
            .free_choice = ordinary && is_free_choice(arcs),
            .extended_free_choice = ordinary && is_extended_free_choice(arcs),
            .asymmetric_choice = ordinary && is_asymmetric_choice(arcs),
            .workflow = workflow_ends(arcs).has_value()};
}

/// If y·C ≤ 0 and C·x ≥ 0 for positive y and x, then y·C·x is 0, so both are equations. That spares some systems.
void decide_linear_properties(const net::OrdinaryArcs& arcs, const net::WorkLimit& limit, Structure& found) {
    std::vector<net::Sparse<Tokens>> by_transition(arcs.transitions.size());
    std::vector<net::Sparse<Tokens>> by_place(arcs.places.size());
    for (net::TransitionId t = 0; t < arcs.transitions.size(); ++t) {
        for (const auto& [place, pre, change] : arcs.weights[t]) {
            const auto taken = static_cast<std::uint64_t>(pre);
            found.entries.push_back({place, t, taken, taken + static_cast<std::uint64_t>(change)});
            if (change == 0) continue;
            by_transition[t].push_back({place, change});
            by_place[place].push_back({t, change});
        }
    }
    const auto solve = [&](const auto& rows, std::size_t unknowns, net::RowSum wanted) {
        net::PositiveSolution solution = net::positive_solution(rows, unknowns, wanted, limit);
        return Structure::LinearProperty{solution.exists, std::move(solution.values)};
    };
    found.conservative = found.structurally_bounded = solve(by_transition, arcs.places.size(), net::RowSum::zero);
    found.consistent = found.repetitive = solve(by_place, arcs.transitions.size(), net::RowSum::zero);
    if (found.conservative.holds != true && (found.consistent.holds != true || !found.conservative.holds))
        found.structurally_bounded = solve(by_transition, arcs.places.size(), net::RowSum::at_most_zero);
    if (found.consistent.holds != true && (found.structurally_bounded.holds != true || !found.consistent.holds))
        found.repetitive = solve(by_place, arcs.transitions.size(), net::RowSum::at_least_zero);
    if (found.structurally_bounded.holds == false) found.conservative.holds = false;
    if (found.repetitive.holds == false) found.consistent.holds = false;
    found.complete = found.structurally_bounded.holds && found.conservative.holds && found.consistent.holds &&
                     found.repetitive.holds;
}

/// The marked trap in a siphon need not be minimal, so it is the largest trap that is tested.
Structure::PlaceSets minimal_sets(const net::CoreNet& net, const net::OrdinaryArcs& arcs, net::SetKind kind,
                                  const net::WorkLimit& limit) {
    Structure::PlaceSets sets;
    net::LargestSiphon trap(arcs, net::SetKind::trap);
    sets.complete = for_each_minimal(arcs, kind, limit, [&](std::span<const net::PlaceId> places) {
        trap.assign(places);
        const bool is_marked =
            std::ranges::any_of(trap.members(), [&](net::PlaceId p) { return net.places[p].initial > 0; });
        sets.members.push_back({{places.begin(), places.end()}, is_marked});
    });
    std::ranges::sort(sets.members, {}, &Structure::PlaceSet::places);
    return sets;
}

/// Whether a delay may keep an enabled transition from being the next to fire.
bool may_rule_out_firings(const net::Transition& transition) {
    return transition.is_timed() && (!is_exponential(transition.delay.law) || transition.uses(net::Op::schedule) ||
                                     transition.uses(net::Op::unknown));
}

bool is_marking_the_state(const net::CoreNet& net) {
    try {
        statespace::require_marking_is_state(net);
    } catch (const Error&) {
        return false;
    }
    return true;
}

}  // namespace

Structure statespace::structure_of(const net::CoreNet& net, const net::OrdinaryArcs& arcs,
                                   std::vector<std::string> voided_by, Traps traps, const StructureOptions& options) {
    const net::WorkLimit limit(options.most_work, options.stop);
    Structure found{
        .name = net.name, .classes = classes_of_net(arcs), .voided_by = std::move(voided_by), .notes = net.notes};
    std::vector<net::PlaceId> unmarked;
    for (net::PlaceId p = 0; p < net.places.size(); ++p) {
        found.places.push_back(net::place_label(net, p));
        if (net.places[p].initial == 0) unmarked.push_back(p);
    }
    for (net::TransitionId t = 0; t < net.transitions.size(); ++t)
        found.transitions.push_back(net::transition_label(net, t));
    if (!arcs.has_varying_weights) decide_linear_properties(arcs, limit, found);
    found.siphons = minimal_sets(net, arcs, net::SetKind::siphon, limit);
    if (traps == Traps::listed) found.traps = minimal_sets(net, arcs, net::SetKind::trap, limit);
    found.complete = found.complete && found.siphons.complete && found.traps.complete;

    net::LargestSiphon empty(arcs, net::SetKind::siphon);
    empty.assign(unmarked);
    if (empty.size() > 0 || !std::ranges::all_of(found.siphons.members, &Structure::PlaceSet::has_marked_trap)) {
        found.siphon_trap_property = false;
    } else if (found.siphons.complete || found.classes.marked_graph) {
        found.siphon_trap_property = true;  // The minimal siphons of a marked graph are traps, and none is empty.
    }
    draw_conclusions(arcs, empty.members(), found);
    return found;
}

Structure structure(const Net& net, const StructureOptions& options) {
    const Flat flat(net);
    const net::CoreNet whole = net::compile_core(flat.net(), {.infer_flow = false});
    std::vector<std::string> voided_by = statespace::departures_from_plain_rule(whole);
    if (std::ranges::any_of(whole.transitions, may_rule_out_firings)) voided_by.emplace_back("delays");
    if (voided_by.empty() && !is_marking_the_state(whole)) voided_by.emplace_back("rules on time or on single tokens");
    const net::CoreNet plain = statespace::compile_plain(flat.net());
    const net::OrdinaryArcs arcs(plain);
    Structure found = statespace::structure_of(plain, arcs, std::move(voided_by), statespace::Traps::listed, options);
    if (arcs.has_varying_weights)
        found.notes.emplace_back(
            "Some weights of arcs vary, so the net has no incidence matrix, and no linear properties.");
    if (!found.complete)
        found.notes.push_back(Note("A search was stopped", "A higher `StructureOptions::most_work` looks for longer"));
    return found;
}

}  // namespace pnsim
