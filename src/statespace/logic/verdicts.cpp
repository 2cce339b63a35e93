// A verdict is given only where a witness, a complete search or a proof stands behind it.
#include "statespace/logic/verdicts.hpp"

#include <algorithm>
#include <utility>

#include "net/expression/code.hpp"
#include "statespace/coverability/omega_marking.hpp"
#include "statespace/logic/ctl.hpp"

namespace pnsim::statespace {
namespace {

/// Returns the verdict on a property that one state can refute. It is false if there is a counterexample, true if it is
/// proved, and otherwise unknown.
Verdict verdict_from(const StateSpace& space, std::optional<StateId> counterexample, bool proved) {
    if (counterexample) return {false, space.witness_of(*counterexample)};
    return {proved ? std::optional(true) : std::nullopt};
}

Verdict negated(Verdict verdict) {
    if (verdict.holds) verdict.holds = !*verdict.holds;
    return verdict;
}

/// The condition that one of the places has more than `limit` tokens.
net::Formula has_more(std::span<const PlaceId> places, Tokens limit) {
    const net::Code bound = net::code::number(static_cast<double>(limit));
    net::Code any = net::code::number(0);
    for (const PlaceId p : places) {
        any = net::code::operation(net::Op::logical_or, std::move(any),
                                   net::code::operation(net::Op::greater, net::code::tokens(p), bound));
    }
    return net::code::as_formula(std::move(any));
}

std::optional<StateId> first_with_more(const StateSpace& space, std::span<const PlaceId> places, Tokens limit) {
    return places.empty() ? std::nullopt : space.first_where(has_more(places, limit), true);
}

Verdict safety(const SearchRecord& record) {
    const StateSpace& space = record.space;
    std::vector<PlaceId> unsafe;
    bool proved = true;
    for (PlaceId p = 0; p < record.place_bounds.most.size(); ++p) {
        if (record.place_bounds.most[p] > 1) unsafe.push_back(p);
        proved = proved && space.net().places[p].bound <= 1;
    }
    const std::optional<Pump>& pump = record.proofs.pump;
    if (unsafe.empty() && pump && pump->grow.front() < record.place_bounds.most.size()) return {false};
    return verdict_from(space, first_with_more(space, unsafe, 1), proved || space.is_complete());
}

Verdict deadlock_from(const SearchRecord& record) {
    const StateSpace& space = record.space;
    std::optional<StateId> first = space.first_dead();
    if (first && record.finals != nullptr)
        first = space.first_in(space.intersection(space.dead(), space.complement(space.final_states())));
    const bool is_ruled_out = !first && (space.is_complete() || record.proofs.rule_out_dead_markings(space.net()));
    return negated(verdict_from(space, first, is_ruled_out));
}

void decide_dead_transitions(const SearchRecord& record, Reachability::Verdicts& verdicts) {
    const Coverability& cover = record.proofs.cover;
    std::vector<bool> fired = record.space.fired();
    for (const StateGraph::Edge& edge : cover.edges) fired[edge.transition] = true;
    const CoreNet& net = record.space.net();
    for (TransitionId t = 0; t < net.transitions.size() && record.proofs.live != true; ++t) {
        const TransitionId shown = net.original_of(t);
        const auto enables = [&](const Coverability::Node& node) {
            return *OmegaMarking(net, node.marking, {}).is_enabled(t);
        };
        if (shown >= net.shown_transitions() || fired[shown]) continue;
        fired[shown] = fired[t] || (cover.covers_all && std::ranges::any_of(cover.nodes, enables));
    }
    std::vector<std::uint32_t> unseen;
    for (TransitionId t = 0; t < net.shown_transitions() && record.proofs.live != true; ++t) {
        if (!fired[t]) unseen.push_back(t);
    }
    if (!unseen.empty() && !record.space.is_complete() && !cover.covers_all) return;
    verdicts.quasi_live.holds = unseen.empty();
    verdicts.dead_transitions = std::move(unseen);
}

/// The net is live if every transition fires in each closed class. A dead marking is the plainest witness that it is
/// not, unless some transition is dead from the start.
void decide_liveness(const SearchRecord& record, const Recurrence& recurrence, Reachability::Verdicts& verdicts) {
    const StateSpace& space = record.space;
    std::optional<StateId> loses = recurrence.first_loss;
    if (loses) verdicts.lost_transition = recurrence.lost_first;
    if (space.first_dead() && space.net().shown_transitions() > 0) {
        loses = space.first_dead();
        verdicts.lost_transition = 0;
    }
    if (verdicts.quasi_live.holds == false) {
        loses = 0;
        verdicts.lost_transition = verdicts.dead_transitions->front();
    }
    if (!loses && !record.proofs.fatal_siphon.empty()) {
        loses = space.first_where(has_more(record.proofs.fatal_siphon, 0), false);
        if (loses) verdicts.lost_transition = record.proofs.starved;
    }
    verdicts.live = verdict_from(space, loses, recurrence.is_whole);
    if (!verdicts.live.holds) verdicts.live.holds = record.proofs.live;
}

void decide_levels(const Recurrence& recurrence, Reachability::Verdicts& verdicts) {
    for (std::size_t t = 0; t < recurrence.lost.size(); ++t) {
        std::optional<Liveness>& level = verdicts.liveness.emplace_back();
        if (recurrence.on_a_cycle[t] == false) level = Liveness::finitely_often;
        if (recurrence.on_a_cycle[t] == true && recurrence.lost[t]) level = Liveness::for_ever;
        if (verdicts.live.holds == true || (recurrence.is_whole && !recurrence.lost[t])) level = Liveness::live;
    }
    if (!verdicts.dead_transitions) return;
    for (const std::uint32_t t : *verdicts.dead_transitions) verdicts.liveness[t] = Liveness::dead;
}

/// Returns a state that refutes reversibility because it has gained tokens in a place that nothing takes from.
std::optional<StateId> first_lasting_gain(const SearchRecord& record) {
    const CoreNet& net = record.space.net();
    const auto takers = net.transitions_by_place(&net::ArcEffect::may_remove);
    for (PlaceId p = 0; p < record.place_bounds.most.size(); ++p) {
        if (!takers[p].empty() || record.place_bounds.most[p] == net.places[p].initial) continue;
        return first_with_more(record.space, {&p, 1}, net.places[p].initial);
    }
    return std::nullopt;
}

/// The net is reversible if each closed class has the initial marking, and has a home state if there is only one.
void decide_returns(const SearchRecord& record, const Recurrence& recurrence, Reachability::Verdicts& verdicts) {
    const StateSpace& space = record.space;
    const std::optional<StateId> dead = space.first_dead();
    verdicts.reversible = verdict_from(space, dead.value_or(0) != 0 ? dead : recurrence.no_return, recurrence.is_whole);
    if (!verdicts.reversible.holds) verdicts.reversible = verdict_from(space, first_lasting_gain(record), false);
    if (verdicts.reversible.holds == true) {
        verdicts.home_state = {true, space.witness_of(0)};
    } else if (recurrence.has_separate_ends) {
        verdicts.home_state = {false};
    } else if (recurrence.is_whole && recurrence.has_one_closed_class) {
        verdicts.home_state = {true, space.witness_of(*recurrence.first_closed)};
    }
}

}  // namespace

std::optional<bool> boundedness_from(const SearchRecord& record) {
    if (record.proofs.pump) return false;
    const auto has_bound = [](const net::Place& place) { return place.bound < net::unlimited; };
    const bool proved = record.proofs.is_bounded || std::ranges::all_of(record.space.net().places, has_bound);
    return proved || record.space.is_complete() ? std::optional(true) : std::nullopt;
}

std::vector<std::optional<Tokens>> bounds_from(const SearchRecord& record) {
    const Coverability& cover = record.proofs.cover;
    std::vector<std::optional<Tokens>> bounds(record.place_bounds.most.size());
    for (PlaceId p = 0; p < bounds.size(); ++p) {
        auto most = static_cast<Word>(record.place_bounds.most[p]);
        for (const Coverability::Node& node : cover.nodes) most = std::max(most, static_cast<Word>(node.marking[p]));
        const auto seen = static_cast<Tokens>(most);
        if (record.space.is_complete() || cover.covers_all || seen == omega ||
            seen == record.space.net().places[p].bound)
            bounds[p] = seen;
    }
    if (!record.proofs.pump) return bounds;
    for (const PlaceId p : record.proofs.pump->grow) {
        if (p < bounds.size()) bounds[p] = omega;
    }
    return bounds;
}

void decide_verdicts(const SearchRecord& record, Reachability::Verdicts& verdicts) {
    const StateSpace& space = record.space;
    decide_dead_transitions(record, verdicts);
    verdicts.safe = safety(record);
    verdicts.conservative = verdict_from(space, record.place_bounds.first_other_total, space.is_complete());
    verdicts.deadlock = deadlock_from(record);
    const Recurrence recurrence = space.recurrence();
    decide_liveness(record, recurrence, verdicts);
    decide_levels(recurrence, verdicts);
    decide_returns(record, recurrence, verdicts);
}

Reachability::Soundness soundness_from(const SearchRecord& record, const Reachability::Verdicts& verdicts) {
    const StateSpace& space = record.space;
    Reachability::Soundness found{.final_markings = record.finals->description};
    found.completes = verdicts.deadlock.witness ? Verdict{false, verdicts.deadlock.witness}
                                                : check_ctl(space, option_to_complete(), record.proofs).answer;
    const std::optional<StateId> above = space.first_above_final();
    if (above != none) found.ends_cleanly = verdict_from(space, above, space.is_complete());

    found.sound.holds = true;
    for (const Verdict* condition :
         {&verdicts.quasi_live, &std::as_const(found.completes), &std::as_const(found.ends_cleanly)}) {
        if (condition->holds == false) found.sound = *condition;
        if (!condition->holds && found.sound.holds == true) found.sound.holds.reset();
    }
    if (record.proofs.pump) found.sound.holds = false;
    return found;
}

Verdict holds_somewhere(const SearchRecord& record, const net::Formula& condition) {
    const StateSpace& space = record.space;
    const std::optional<StateId> first = space.first_where(condition, true);
    const bool never = !first && (space.is_complete() || record.proofs.rule_out(space.net(), condition, true));
    return negated(verdict_from(space, first, never));
}

Verdict holds_everywhere(const SearchRecord& record, const net::Formula& condition) {
    const StateSpace& space = record.space;
    const std::optional<StateId> first = space.first_where(condition, false);
    return verdict_from(space, first,
                        !first && (space.is_complete() || record.proofs.rule_out(space.net(), condition, false)));
}

}  // namespace pnsim::statespace
