// Claims, chooses and moves single tokens, and reports the waits and sojourns that end.
#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "markov/durations/passages.hpp"
#include "markov/periodic/timed_game.hpp"

namespace pnsim::markov {

template <class IsFree>
void TimedGame::take_in_order(const TimedState& state, PlaceId place, std::size_t count, const IsFree& is_free,
                              std::vector<Claim>& claims) {
    const std::deque<Token>& queue = state.tokens[place];
    const Order order = net_.places[place].order;
    if (claims.size() < count && order != Order::fifo && order != Order::lifo && queue.size() > 1) throw NeedsChance{};
    std::size_t i = 0;
    for (; i < queue.size() && claims.size() < count; ++i) {
        const Token& token = queue[order == Order::lifo ? queue.size() - 1 - i : i];
        if (is_free(token)) claims.push_back({place, token.id});
    }
    spend(10 + 5 * i);
}

void TimedGame::claim(TimedState& state, TransitionId id, Clock& clock) {
    const auto is_unclaimed = [&](const Token& token) { return std::ranges::count(token.claimants, id) == 0; };
    for (const net::ArcEffect& effect : net_.transitions[id].effects) {
        if (!tracks_[effect.place]) continue;
        const Tokens lacking = net::MarkingRule(net_, state.marking).count(effect.pre) -
                               std::ranges::count(clock.claims, effect.place, &Claim::place);
        const std::size_t held = clock.claims.size();
        take_in_order(state, effect.place, held + static_cast<std::size_t>(std::max<Tokens>(0, lacking)), is_unclaimed,
                      clock.claims);
        for (const Claim& one : std::span(clock.claims).subspan(held)) state.token_of(one).claimants.push_back(id);
    }
    clock.has_lost_claim = false;
}

/// A firing takes the tokens that its clock claimed, then those that its other clocks have not, and then any.
std::vector<TimedState::Claim> TimedGame::choose(const TimedState& state, TransitionId id, PlaceId place, Tokens count,
                                                 const std::vector<Claim>& own) {
    const auto wanted = static_cast<std::size_t>(count);
    std::vector<Claim> chosen;
    for (const Claim& one : own) {
        if (one.place == place && chosen.size() < wanted) chosen.push_back(one);
    }
    const std::vector<Claim> claimed = chosen;
    const auto is_claimed = [&](const Token& token) { return std::ranges::count(token.claimants, id) > 0; };
    spend(claimed.size() < wanted ? claimed.size() * wanted : 0);
    const auto is_free = [&](const Token& token) {
        return !is_claimed(token) && std::ranges::count(claimed, token.id, &Claim::token) == 0;
    };
    take_in_order(state, place, wanted, is_free, chosen);
    take_in_order(state, place, wanted, is_claimed, chosen);
    return chosen;
}

/// The clocks that have claimed the token are dropped or, unless they belong to their tokens, must claim another.
TimedState::Token TimedGame::remove(TimedState& state, const Claim& claim) {
    for (const TransitionId owner : std::exchange(state.token_of(claim).claimants, {})) {
        std::vector<Clock>& clocks = state.clocks[owner];
        const auto clock =
            std::ranges::find_if(clocks, [&](const Clock& one) { return std::ranges::count(one.claims, claim) > 0; });
        std::erase(clock->claims, claim);
        clock->has_lost_claim = true;
        if (net_.transitions[owner].clock == ClockRule::token)
            discard(state, owner, static_cast<std::size_t>(clock - clocks.begin()));
        losers_.push_back(owner);
    }
    std::deque<Token>& queue = state.tokens[claim.place];
    const auto position = queue.begin() + static_cast<std::ptrdiff_t>(state.position_of(claim));
    Token token = std::move(*position);
    queue.erase(position);
    return token;
}

/// The token has the visits that go on. `by` is none for a token of the initial marking.
void TimedGame::put(TimedState& state, PlaceId place, TransitionId by, Token token) {
    spend(200);
    token.id = state.next_id++;
    token.since = state.now;
    for (FlowId f = follows_customers_ ? net_.flow_of(place) : none; f != none; f = net_.flows[f].parent) {
        const bool is_counted =
            net_.flows[net_.flows[f].outermost].regrouped_by == none && !net_.flows[f].exits.empty();
        if (is_counted && std::ranges::count(token.visits, f, &TimedState::Visit::flow) == 0)
            token.visits.push_back({f, way_of(net_.flows[f].entrances, by), state.now, token.id});
    }
    state.tokens[place].push_back(std::move(token));
}

void TimedGame::move_tokens(TimedState& state, TransitionId id, const std::vector<Claim>& own,
                            std::vector<Stay>& stays) {
    const net::MarkingRule rule(net_, state.marking);
    const net::Transition& transition = net_.transitions[id];
    std::map<PlaceId, std::vector<Token>> arriving;
    for (const net::ArcEffect& effect : transition.effects) {
        if (!tracks_[effect.place] || !effect.may_remove()) continue;
        const net::Transfer<Tokens> moved = rule.transfer(id, effect);
        const std::vector<Claim> chosen =
            choose(state, id, effect.place, state.marking[effect.place] - moved.left, own);
        // A token that is put straight back never left. In a flow it might come back as another customer.
        const Tokens staying = std::min<Tokens>(std::ssize(chosen), moved.accepted);
        if (staying > 0 && follows_customers_ && net_.flow_of(effect.place) != none) throw NeedsChance{};
        const PlaceId destination = follows_customers_ ? destination_of(net_, id, effect.place) : none;
        const Tokens carried = destination == none ? 0 : rule.count(effect.pre);
        const Tokens fitting = destination == none ? 0 : rule.transfer(id, *transition.effect_on(destination)).accepted;
        for (Tokens rank = staying; rank < std::ssize(chosen); ++rank) {
            Token token = remove(state, chosen[rank]);
            if (follows_customers_)
                stays.push_back({Subject{.place = effect.place}, none, id, state.now - token.since});
            if (rank >= fitting && rank < carried) continue;  // It is lost, and has no sojourn.
            const auto ends = [&](const TimedState::Visit& visit) {
                return rank >= carried || !net_.holds(visit.flow, destination);
            };
            for (const TimedState::Visit& visit : token.visits | std::views::filter(ends))
                stays.push_back({Subject{.flow = visit.flow}, visit.entrance, id, state.now - visit.since});
            std::erase_if(token.visits, ends);
            if (rank < carried) arriving[destination].push_back(std::move(token));
        }
    }
    for (const net::ArcEffect& effect : transition.effects) {
        if (!tracks_[effect.place] || !effect.may_add()) continue;
        const net::Transfer<Tokens> moved = rule.transfer(id, effect);
        std::vector<Token>& added = arriving[effect.place];
        added.resize(std::max<Tokens>(0, moved.left + moved.accepted - state.marking[effect.place]));
        for (Token& token : added) put(state, effect.place, id, std::move(token));
    }
}

}  // namespace pnsim::markov
