// Recognises pools of servers from the place invariants, and finds where their servers are off duty.
#include "net/flows/pools.hpp"

#include <map>
#include <set>

#include "net/flows/flows.hpp"

namespace pnsim::net {
namespace {

/// The weights of some of the places in a place invariant.
using LawWeights = std::map<PlaceId, Tokens>;

/// The weight of the place in the invariant, which is 0 if it is not a part of it.
Tokens weight_in(const ConservationLaw& law, PlaceId place) {
    const auto term = std::ranges::lower_bound(law.places, place, {}, &Weighted::index);
    return term != law.places.end() && term->index == place ? term->weight : 0;
}

/// By place: whether customers take its tokens when their service starts, and give them back when it ends.
std::vector<bool> places_lent_to_customers(const Net& model, const CompiledNet& net) {
    std::vector<bool> taken(net.places.size());
    std::vector<bool> lent(net.places.size());
    for (const Transition& transition : net.transitions) {
        if (!takes_customers(net, transition)) continue;
        const bool holds = transition.is_timed() && model.transitions[transition.origin].firing == FiringRule::hold;
        const bool starts =
            !transition.is_timed() &&
            std::ranges::any_of(net.routes_of(transition), [](const Route& route) { return !route.to.empty(); });
        for (const ArcEffect& effect : transition.effects) {
            if (holds ? effect.takes() : starts && effect.may_remove()) taken[effect.place] = true;
            if (holds ? !effect.post.is(0) : effect.may_add()) lent[effect.place] = true;
        }
    }
    for (PlaceId p = 0; p < lent.size(); ++p) lent[p] = lent[p] && taken[p];
    return lent;
}

/// Follows the tokens of one pool, to see which of the places that they pass through are off duty.
class StaffingSearch {
public:
    StaffingSearch(const CompiledNet& net, const Environment& environment)
        : net_(net), environment_(environment), takers_(net.places.size()) {
        for (TransitionId t = 0; t < net.stations.size(); ++t) {
            for (const ArcEffect& effect : start_of(t).effects) {
                if (effect.may_remove()) takers_[effect.place].push_back(t);
            }
        }
    }

    [[nodiscard]] std::optional<Staffing> of(const Pool& pool) const {
        std::vector<TransitionId> starters;
        std::vector<TransitionId> rests;  // these fill the time of a server that has no work
        std::vector<TransitionId> leaves;
        for (const TransitionId t : takers_[pool.place]) {
            if (moves_customers(pool, t)) {
                starters.push_back(t);
            } else {
                (waits_on_customers(pool, t) ? rests : leaves).push_back(t);
            }
        }
        if (starters.empty()) return std::nullopt;
        const LawWeights working = reached(pool, starters);
        LawWeights resting = reached(pool, rests);
        LawWeights away = reached(pool, leaves);
        for (const auto& [place, weight] : pool.law->places) {
            if (place != pool.place && !working.contains(place) && !resting.contains(place)) away[place] = weight;
        }
        const auto has_customers = [&](const auto& term) { return net_.flow_of(term.first) != none; };
        std::erase_if(away, has_customers);
        std::erase_if(resting, [&](const auto& term) { return has_customers(term) || away.contains(term.first); });
        if (net_.flows.empty()) std::erase_if(resting, [&](const auto& term) { return working.contains(term.first); });
        const Code duty = duty_of(starters);
        if (away.empty() && resting.empty() && code::is(duty, 1)) return std::nullopt;

        const auto unit = static_cast<double>(weight_in(*pool.law, pool.place));
        const auto without = [&](Code servers, const LawWeights& places) {
            for (const auto& [place, weight] : places) {
                const Code there = code::operation(Op::multiply, code::tokens(place),
                                                   code::number(static_cast<double>(weight) / unit));
                servers = code::operation(Op::subtract, std::move(servers), there);
            }
            return servers;
        };
        const Code present = without(code::number(static_cast<double>(pool.law->total) / unit), away);
        Staffing found{.pool = pool.place,
                       .at_work = code::operation(Op::subtract, without(present, resting), code::tokens(pool.place)),
                       .on_duty = code::operation(Op::multiply, present, duty)};
        for (const auto& [place, weight] : pool.law->places) {
            if (!away.contains(place)) found.servers_per_token.emplace_back(place, static_cast<double>(weight) / unit);
        }
        return found;
    }

private:
    [[nodiscard]] const Transition& start_of(TransitionId t) const { return net_.transitions[net_.stations[t].start]; }

    /// A net without a flow may still have customers. They are taken to be in any place outside the pool's invariant
    /// that can hold several tokens and is no counter.
    [[nodiscard]] bool is_of_customers(const Pool& pool, PlaceId place) const {
        const Place& own = net_.places[place];
        if (!net_.flows.empty()) return net_.flow_of(place) != none;
        return place < net_.shown_places() && own.bound > 1 && !own.counter && weight_in(*pool.law, place) == 0;
    }

    [[nodiscard]] bool moves_customers(const Pool& pool, TransitionId t) const {
        const auto moves = [&](const ArcEffect& effect) {
            return is_of_customers(pool, effect.place) && !effect.reset;
        };
        return std::ranges::any_of(start_of(t).effects, moves) ||
               std::ranges::any_of(net_.transitions[t].effects, moves);
    }

    [[nodiscard]] bool waits_on_customers(const Pool& pool, TransitionId t) const {
        return std::ranges::any_of(conditions_of(start_of(t)), [&](const Code& condition) {
            return code::mentions(condition, [&](PlaceId place) { return is_of_customers(pool, place); });
        });
    }

    /// The places, with their weights in the law, where those transitions send the tokens until they are back in the
    /// pool.
    [[nodiscard]] LawWeights reached(const Pool& pool, std::vector<TransitionId> open) const {
        LawWeights places;
        std::set<TransitionId> seen(open.begin(), open.end());
        while (!open.empty()) {
            const TransitionId t = open.back();
            open.pop_back();
            if (const Station& station = net_.stations[t]; station.start != t) {
                Tokens& held = places[net_.transitions[station.timer].effects.front().place];
                for (const ArcEffect& effect : start_of(t).effects)
                    held += effect.pre.fixed * weight_in(*pool.law, effect.place);
            }
            for (const ArcEffect& effect : net_.transitions[t].effects) {
                const Tokens weight = weight_in(*pool.law, effect.place);
                if (weight == 0 || !effect.may_add() || effect.place == pool.place) continue;
                if (!places.emplace(effect.place, weight).second) continue;
                for (const TransitionId next : takers_[effect.place]) {
                    if (seen.insert(next).second) open.push_back(next);
                }
            }
        }
        return places;
    }

    /// The servers are on duty while any of these transitions may put them to work.
    [[nodiscard]] Code duty_of(const std::vector<TransitionId>& starters) const {
        Code any;
        for (const TransitionId t : starters) {
            const std::optional<Code> duty = environment_.duty(start_of(t), conditions_of(start_of(t)));
            if (!duty || code::is(*duty, 1)) return code::number(1);
            any = any.empty() || code::same(any, *duty) ? *duty : code::operation(Op::max, any, *duty);
        }
        return any;
    }

    const CompiledNet& net_;
    const Environment& environment_;
    std::vector<std::vector<TransitionId>> takers_;  ///< by place: the model's transitions
};

}  // namespace

// The pool of a law is the one place outside the flows that customers borrow from or, failing that, the one that
// starts with tokens: `idle` in idle + busy = 3.
std::vector<Pool> mark_pools(const Net& model, const std::vector<ConservationLaw>& laws, CompiledNet& net) {
    const std::vector<bool> lent = places_lent_to_customers(model, net);
    std::vector<Pool> pools;
    for (const ConservationLaw& law : laws) {
        const auto only = [&](const auto& fits) {
            const auto is_one = [&](const Weighted& term) {
                return net.flow_of(term.index) == none && fits(term.index);
            };
            const bool is_alone = std::ranges::count_if(law.places, is_one) == 1;
            return is_alone ? std::ranges::find_if(law.places, is_one)->index : none;
        };
        const auto is_counter = [&](const Weighted& term) { return net.places[term.index].counter; };
        if (std::ranges::any_of(law.places, is_counter)) continue;  // a supply that is used up
        PlaceId id = only([&](PlaceId place) { return lent[place]; });
        if (id == none) id = only([&](PlaceId place) { return net.places[place].initial > 0; });
        if (id == none || !net.places[id].fed) continue;
        const Tokens servers = net.places[id].bound;
        const bool is_new = std::exchange(net.place_uses[id].pool, servers) == 0;
        if (is_new && servers > 0) pools.push_back({id, &law});
    }
    return pools;
}

std::vector<Staffing> staffing_of(const std::vector<Pool>& pools, const CompiledNet& net,
                                  const Environment& environment) {
    std::vector<Staffing> all;
    if (pools.empty()) return all;
    const StaffingSearch search(net, environment);
    for (const Pool& pool : pools) {
        if (std::optional<Staffing> staffing = search.of(pool)) all.push_back(std::move(*staffing));
    }
    return all;
}

}  // namespace pnsim::net
