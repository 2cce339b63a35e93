// Draws conclusions from the bounds of the places and from the coverability graph.
#include "statespace/logic/proofs.hpp"

#include <algorithm>

#include "statespace/coverability/omega_marking.hpp"

namespace pnsim::statespace {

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
