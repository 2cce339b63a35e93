// Draws conclusions from the bounds of the places, from the coverability graph and from the net's structure.
#include "statespace/logic/proofs.hpp"

#include <algorithm>

#include "statespace/coverability/omega_marking.hpp"
#include "statespace/theorems.hpp"

namespace pnsim::statespace {

void Proofs::apply_theorems(const CoreNet& net, const std::stop_token& stop) {
    constexpr std::uint64_t most_work = 30'000'000;
    const net::OrdinaryArcs arcs(net);
    const Structure found = structure_of(net, arcs, departures_from_plain_rule(net), Traps::skipped, {most_work, stop});
    is_bounded = found.bounded.holds == true;
    has_no_dead_marking = found.deadlock_free.holds == true;
    live = found.live.holds;
    if (live) reasons.emplace_back(found.live.reason);
    if (has_no_dead_marking && live != true) reasons.emplace_back(found.deadlock_free.reason);
    const Structure::PlaceSet* siphon = siphon_without_marked_trap(arcs, found);
    if (siphon == nullptr || !found.voided_by.empty()) return;
    fatal_siphon = siphon->places;
    starved = arcs.places.postsets[fatal_siphon.front()].front();
}

bool Proofs::rule_out(const CoreNet& net, const net::Formula& condition, bool value) const {
    const Range deadlock = net::truth(false, condition.uses(net::Op::argument) && rule_out_dead_markings(net));
    const auto rules_out = [&](const Coverability::Node* node) {
        const auto values = net::interpret<Range>(condition, [&](const net::Instruction& leaf) {
            if (leaf.op != net::Op::tokens) return leaf.op == net::Op::argument ? deadlock : range_of_leaf(net, leaf);
            const bool is_finite = node != nullptr && node->marking[leaf.index] != omega;
            const Tokens most = is_finite ? node->marking[leaf.index] : net.places[leaf.index].bound;
            return Range{is_finite && cover.matches_all ? static_cast<double>(most) : 0, static_cast<double>(most)};
        });
        return value ? values.is_zero() : values.is_never_zero();
    };
    return rules_out(nullptr) ||
           (cover.covers_all && std::ranges::all_of(cover.nodes, [&](const auto& node) { return rules_out(&node); }));
}

// It is enough that some transition is enabled in every marking at all, or that each node of the coverability graph
// enables one even when its omegas stand for no tokens.
bool Proofs::rule_out_dead_markings(const CoreNet& net) const {
    if (may_stall) return false;
    const auto has_a_move = [&](const Marking& marking, const std::vector<bool>& growing) {
        const OmegaMarking omega_marking(net, marking, growing);
        for (TransitionId t = 0; t < net.transitions.size(); ++t) {
            if (omega_marking.is_enabled(t) == true) return true;
        }
        return false;
    };
    if (has_no_dead_marking || has_a_move(Marking(net.places.size()), std::vector<bool>(net.places.size(), true)))
        return true;
    return cover.matches_all && std::ranges::all_of(cover.nodes, [&](Coverability::Node node) {
               std::ranges::replace(node.marking, omega, 0);
               return has_a_move(node.marking, {});
           });
}

}  // namespace pnsim::statespace
