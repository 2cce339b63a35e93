// A verdict is given only where a witness, a complete search or a proof stands behind it.
#include "statespace/explicit/verdicts.hpp"

#include <algorithm>

#include "statespace/coverability/omega_marking.hpp"
#include "statespace/explicit/components.hpp"

namespace pnsim::statespace {
namespace {

/// Returns the verdict on a property that one state can refute. It is false if there is a counterexample, true if it is
/// proved, and otherwise unknown.
Verdict verdict_from(const Explorer& explorer, std::optional<StateId> counterexample, bool proved) {
    if (counterexample) return {false, trace_to(explorer, *counterexample)};
    return {proved ? std::optional(true) : std::nullopt};
}

Verdict negated(Verdict verdict) {
    if (verdict.holds) verdict.holds = !*verdict.holds;
    return verdict;
}

Verdict safety(const SearchRecord& record) {
    const Explorer& explorer = record.explorer;
    std::vector<PlaceId> unsafe;
    bool proved = true;
    for (PlaceId p = 0; p < record.place_bounds.most.size(); ++p) {
        if (record.place_bounds.most[p] > 1) unsafe.push_back(p);
        proved = proved && explorer.net().places[p].bound <= 1;
    }
    for (StateId state = 0; !unsafe.empty(); ++state) {
        if (std::ranges::any_of(unsafe, [&](PlaceId p) { return explorer.tokens(state, p) > 1; })) {
            return verdict_from(explorer, state, false);
        }
    }
    if (record.pump && record.pump->grow.front() < record.place_bounds.most.size()) return {false};
    return verdict_from(explorer, std::nullopt, proved || explorer.is_complete());
}

/// Whether the net is proved free of deadlocks. It is if some transition is enabled in every marking at all, or if each
/// node of the coverability graph enables one even when its omegas stand for no tokens.
bool is_deadlock_free(const SearchRecord& record) {
    const CoreNet& net = record.explorer.net();
    const auto has_a_move = [&](const Marking& marking, const std::vector<bool>& growing) {
        const OmegaMarking omega_marking(net, marking, growing);
        for (TransitionId t = 0; t < net.transitions.size(); ++t) {
            if (omega_marking.is_enabled(t) == true) return true;
        }
        return false;
    };
    if (has_a_move(Marking(net.places.size()), std::vector<bool>(net.places.size(), true))) return true;
    return record.cover.matches_all && std::ranges::all_of(record.cover.nodes, [&](Coverability::Node node) {
               std::ranges::replace(node.marking, omega, 0);
               return has_a_move(node.marking, {});
           });
}

void decide_dead_transitions(const SearchRecord& record, Reachability::Verdicts& verdicts) {
    std::vector<bool> fired = record.explorer.fired();
    for (const StateGraph::Edge& edge : record.cover.edges) fired[edge.transition] = true;
    const CoreNet& net = record.explorer.net();
    std::vector<std::uint32_t> unseen;
    for (TransitionId t = 0; t < net.shown_transitions(); ++t) {
        const auto enables = [&](const Coverability::Node& node) {
            return *OmegaMarking(net, node.marking, {}).is_enabled(t);
        };
        if (fired[t] || (record.cover.covers_all && std::ranges::any_of(record.cover.nodes, enables))) continue;
        unseen.push_back(t);
    }
    if (!unseen.empty() && !record.explorer.is_complete() && !record.cover.covers_all) return;
    verdicts.quasi_live.holds = unseen.empty();
    verdicts.dead_transitions = std::move(unseen);
}

/// Decides liveness and reversibility from the closed classes, which are the terminal strongly connected components.
/// The net is live if every transition fires in each of them, and reversible if the initial marking lies in one.
void decide_liveness_and_reversibility(const Explorer& explorer, Reachability::Verdicts& verdicts) {
    const std::size_t transitions = explorer.net().shown_transitions();
    std::optional<StateId> no_return;
    std::optional<StateId> loses;
    Successors scratch;
    std::vector<StateId> last_class(transitions, none);
    const auto judge = [&](std::span<const StateId> members) {
        const StateId first = std::ranges::min(members);
        if (first != 0) no_return = std::min(first, no_return.value_or(none));
        if (first > loses.value_or(none) || members.size() == explorer.states()) return;
        std::size_t seen = 0;
        for (std::size_t i = 0; i < members.size() && seen < transitions; ++i) {
            for (const TransitionId t : explorer.firable(members[i], scratch)) {
                if (t < transitions && std::exchange(last_class[t], first) != first) ++seen;
            }
        }
        if (seen == transitions) return;
        loses = first;
        const auto lost = std::ranges::find_if(last_class, [&](StateId last) { return last != first; });
        verdicts.lost_transition = static_cast<std::uint32_t>(lost - last_class.begin());
    };
    if (const std::optional<StateId> deadlock = explorer.first_deadlock()) {
        judge({&*deadlock, 1});
    } else if (explorer.has_edges()) {
        for_each_closed_class(explorer, judge);
    }
    if (verdicts.quasi_live.holds == false) {
        loses = 0;
        verdicts.lost_transition = verdicts.dead_transitions->front();
    }
    verdicts.live = verdict_from(explorer, loses, explorer.is_complete());
    verdicts.reversible = verdict_from(explorer, no_return, explorer.is_complete());
}

/// Returns a state that refutes reversibility because it has gained tokens in a place that nothing takes from.
std::optional<StateId> first_lasting_gain(const SearchRecord& record) {
    const CoreNet& net = record.explorer.net();
    const auto takers = net.transitions_by_place(&net::ArcEffect::may_remove);
    for (PlaceId p = 0; p < record.place_bounds.most.size(); ++p) {
        if (!takers[p].empty() || record.place_bounds.most[p] == net.places[p].initial) continue;
        StateId state = 0;
        while (record.explorer.tokens(state, p) == net.places[p].initial) ++state;
        return state;
    }
    return std::nullopt;
}

}  // namespace

std::vector<std::optional<Tokens>> bounds_from(const SearchRecord& record) {
    std::vector<std::optional<Tokens>> bounds(record.place_bounds.most.size());
    for (PlaceId p = 0; p < bounds.size(); ++p) {
        auto most = static_cast<Word>(record.place_bounds.most[p]);
        for (const Coverability::Node& node : record.cover.nodes)
            most = std::max(most, static_cast<Word>(node.marking[p]));
        const auto seen = static_cast<Tokens>(most);
        if (record.explorer.is_complete() || record.cover.covers_all || seen == omega ||
            seen == record.explorer.net().places[p].bound) {
            bounds[p] = seen;
        }
    }
    if (!record.pump) return bounds;
    for (const PlaceId p : record.pump->grow) {
        if (p < bounds.size()) bounds[p] = omega;
    }
    return bounds;
}

Reachability::Verdicts verdicts_from(const SearchRecord& record) {
    const Explorer& explorer = record.explorer;
    Reachability::Verdicts verdicts{
        .safe = safety(record),
        .conservative = verdict_from(explorer, record.place_bounds.first_other_total, explorer.is_complete()),
        .deadlock = negated(
            verdict_from(explorer, explorer.first_deadlock(), explorer.is_complete() || is_deadlock_free(record)))};
    decide_dead_transitions(record, verdicts);
    decide_liveness_and_reversibility(explorer, verdicts);
    if (!verdicts.reversible.holds) verdicts.reversible = verdict_from(explorer, first_lasting_gain(record), false);
    return verdicts;
}

bool Query::search(const Explorer& explorer) {
    for (; next_ < explorer.states(); ++next_) {
        const double value = condition_.evaluate(
            [&](net::Op, PlaceId place) { return static_cast<double>(explorer.tokens(next_, place)); });
        if (std::isnan(value)) {
            Marking marking;
            explorer.read(next_, marking);
            std::ignore = net::MarkingRule(explorer.net(), marking).value(condition_);  // it throws, with the marking
        }
        if ((value != 0) == sought_) return true;
    }
    return false;
}

bool Query::is_ruled_out(const CoreNet& net, const Coverability& cover) const {
    const auto rules_out = [&](const Coverability::Node* node) {
        const Range values = range_of(net, condition_, [&](PlaceId place) {
            const bool is_finite = node != nullptr && node->marking[place] != omega;
            const Tokens most = is_finite ? node->marking[place] : net.places[place].bound;
            return Range{is_finite && cover.matches_all ? static_cast<double>(most) : 0, static_cast<double>(most)};
        });
        return sought_ ? values.is_zero() : values.is_never_zero();
    };
    return rules_out(nullptr) ||
           (cover.covers_all && std::ranges::all_of(cover.nodes, [&](const auto& node) { return rules_out(&node); }));
}

Verdict Query::verdict(const SearchRecord& record) {
    const Explorer& explorer = record.explorer;
    const Verdict never = search(explorer)
                              ? verdict_from(explorer, next_, false)
                              : verdict_from(explorer, std::nullopt,
                                             explorer.is_complete() || is_ruled_out(explorer.net(), record.cover));
    return sought_ ? negated(never) : never;
}

}  // namespace pnsim::statespace
