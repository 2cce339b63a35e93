// Builds the chain of a net with some places held at a fixed level, and computes the drift of those places.
#include "markov/saturated_chain.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>

#include "markov/classes.hpp"
#include "markov/stationary.hpp"

namespace pnsim::markov {

SaturatedChain::SaturatedChain(const MarkovNet& markov, std::span<const PlaceId> held, Tokens level,
                               std::span<const Marking> seeds, const Marking& limits, std::size_t most_states)
    : held_count_(held.size()), overflows_(limits.size()) {
    std::map<Marking, StateId> numbers;
    const auto move_to = [&](Marking marking, double rate) {
        Move move{.rate = rate};
        for (const PlaceId place : held) move.changes.push_back(std::exchange(marking[place], level) - level);
        for (const PlaceId place : markov.open) {
            if (marking[place] <= limits[place] || std::ranges::find(held, place) != held.end()) continue;
            marking[place] = limits[place];
            move.loses = true;
            overflows_[place] = true;
        }
        const auto [entry, is_new] = numbers.try_emplace(marking, size());
        if (is_new) markings_.push_back(std::move(marking));
        move.target = entry->second;
        return move;
    };
    for (const Marking& seed : seeds) {
        Move entry = move_to(seed, 0);
        starts_.push_back({entry.target, std::move(entry.changes)});
    }
    for (StateId state = 0; state < size(); ++state) {
        if (size() > most_states) throw CutShort("The rest of the net has too many markings to find the drift.");
        const Marking from = markings_[state];
        const net::MarkingRule rule(markov.net, from);
        const std::vector<TransitionId> firable = markov.stops_in(from) ? std::vector<TransitionId>{} : rule.firable();
        takes_time_.push_back(firable.empty() || markov.net.transitions[firable.front()].is_timed());
        std::vector<Move> moves;
        double total = 0;
        for (const TransitionId t : firable) {
            Marking next;
            rule.fire(t, next);
            moves.push_back(move_to(std::move(next), rate_or_weight_of(markov.net, t, from)));
            total += moves.back().rate;
        }
        for (Move& move : moves) move.rate /= takes_time_.back() ? 1 : total;
        moves_.push_back(std::move(moves));
    }
    std::vector<StateId> all(size());
    std::iota(all.begin(), all.end(), 0);
    matrix_ = matrix_of(all);
}

/// Returns the rate matrix of some states, which must be sorted and have no move to any other state.
RateMatrix SaturatedChain::matrix_of(std::span<const StateId> members) const {
    RateMatrix::Incoming into(members.size());
    for (StateId source = 0; source < members.size(); ++source) {
        for (const Move& move : moves_[members[source]]) {
            const auto target = static_cast<StateId>(std::ranges::lower_bound(members, move.target) - members.begin());
            if (target != source) into[target].emplace_back(source, move.rate);
        }
    }
    return RateMatrix::from(into);
}

std::vector<SaturatedChain::ClosedClass> SaturatedChain::solve(std::uint64_t spare_bytes, ThreadPool& pool,
                                                               const std::stop_token& stop) const {
    std::vector<ClosedClass> classes;
    for (const std::vector<StateId>& members : closed_classes_of(matrix_)) {
        ClosedClass closed{members, std::vector<Drift>(held_count_), moves_[members.front()].empty()};
        const StationaryDistribution solved = closed.members.size() == 1
                                                  ? StationaryDistribution{.shares = {1}}
                                                  : stationary(matrix_of(closed.members), spare_bytes, pool, stop);
        const std::vector<double>& rough = solved.rough.empty() ? solved.shares : solved.rough;
        double time = 0;
        double firings = 0;
        for (std::size_t m = 0; m < closed.members.size(); ++m) {
            const double share = solved.shares[m];
            if (takes_time_[closed.members[m]]) time += share;
            for (const Move& move : moves_[closed.members[m]]) {
                firings += share * move.rate;
                if (move.loses) closed.loss += share * move.rate;
                for (std::size_t i = 0; i < held_count_; ++i) {
                    const double flow = move.rate * static_cast<double>(move.changes[i]);
                    closed.drifts[i].mean += share * flow;
                    closed.drifts[i].turnover += share * std::abs(flow);
                    closed.drifts[i].error += (solved.error * share + std::abs(share - rough[m])) * std::abs(flow);
                }
            }
        }
        if (firings > 0) closed.loss /= firings;
        for (Drift& drift : closed.drifts) {
            if (time > 0) drift = {drift.mean / time, drift.error / time, drift.turnover / time};
        }
        classes.push_back(std::move(closed));
    }
    return classes;
}

/// The method of Bellman and Ford finds the greatest surplus with which each state can be reached. A state that is
/// reached again from itself with more lies on a cycle that can be repeated for ever.
bool SaturatedChain::has_gaining_cycle(std::span<const Start> starts, const std::vector<bool>& allowed,
                                       std::size_t i) const {
    std::vector<Tokens> surplus(size(), -1);
    std::vector<StateId> parent(size(), none);
    std::deque<StateId> pending;
    for (const Start& start : starts) {
        if (start.surplus[i] <= surplus[start.state]) continue;
        surplus[start.state] = start.surplus[i];
        pending.push_back(start.state);
    }
    const auto descends_from = [&](StateId state, StateId ancestor) {
        while (state != none && state != ancestor) state = parent[state];
        return state == ancestor;
    };
    for (; !pending.empty(); pending.pop_front()) {
        const StateId state = pending.front();
        for (const Move& move : moves_[state]) {
            const Tokens reached = surplus[state] + move.changes[i];
            if (!allowed[move.target] || reached <= surplus[move.target]) continue;
            if (surplus[move.target] >= 0 && descends_from(state, move.target)) return true;
            surplus[move.target] = reached;
            parent[move.target] = state;
            pending.push_back(move.target);
        }
    }
    return false;
}

bool SaturatedChain::can_grow_on_the_way_to(const ClosedClass& closed, std::size_t i) const {
    std::vector<bool> leads_there(size());
    mark_backward(matrix_, closed.members.front(), leads_there);
    return has_gaining_cycle(starts_, leads_there, i);
}

bool SaturatedChain::can_grow_within(const ClosedClass& closed, std::size_t i) const {
    const Start rich{closed.members.front(), std::vector<Tokens>(held_count_, net::unlimited / 2)};
    return has_gaining_cycle({&rich, 1}, std::vector<bool>(size(), true), i);
}

}  // namespace pnsim::markov
