// Starts, stops and advances the clocks, and fires.
#include "markov/periodic/timed_game.hpp"

#include <algorithm>
#include <tuple>

#include "markov/clock_rules.hpp"
#include "markov/durations/passages.hpp"
#include "statespace/untimed.hpp"
#include "support/words.hpp"

namespace pnsim::markov {
namespace {

constexpr Tokens max_clocks_or_tokens = 1'000'000;

/// A clock with nothing left is due even at a speed of 0.
bool is_due(const TimedState::Clock& clock) { return clock.runs && clock.left == 0; }

Tokens running_of(const std::vector<TimedState::Clock>& clocks) {
    return std::ranges::count_if(clocks, &TimedState::Clock::runs);
}

}  // namespace

TimedGame::TimedGame(const CompiledNet& net, const MarkovNet& markov, bool follows_customers, Tick& tick,
                     WorkBudget& budget)
    : net_(net),
      markov_(markov),
      follows_customers_(follows_customers),
      tick_(tick),
      budget_(budget),
      tracks_(net.places.size()),
      readers_(net.places.size()) {
    const auto removers = net.transitions_by_place(&net::ArcEffect::may_remove);
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        for (const PlaceId place : places_read_by(net, net.transitions[t])) {
            if (readers_[place].empty() || readers_[place].back() != t) readers_[place].push_back(t);
        }
        // Which token a clock has claimed matters only if another transition may take it.
        for (const net::ArcEffect& effect : net.transitions[t].effects) {
            const bool has_rival = removers[effect.place].size() > (effect.may_remove() ? 1U : 0U);
            if (markov.is_general(t) && effect.takes() && has_rival) tracks_[effect.place] = true;
        }
    }
    for (PlaceId p = 0; follows_customers && p < net.places.size(); ++p) {
        if (net.flow_of(p) != none || is_named_by_a_measure(net, {.place = p})) tracks_[p] = true;
    }
}

void TimedGame::spend(std::size_t units) {
    if (!budget_.spend(static_cast<double>(units))) {
        throw CutShort(
            "The net has no chance in it, but it did not repeat itself or end in the time that it was followed.",
            "Simulate it with pnsim run");
    }
}

TimedState TimedGame::initial_state() {
    TimedState state{.marking = net_.initial_marking(),
                     .clocks = std::vector<std::vector<Clock>>(net_.transitions.size()),
                     .is_ready = std::vector<bool>(net_.transitions.size()),
                     .tokens = std::vector<std::deque<Token>>(net_.places.size())};
    for (PlaceId p = 0; p < net_.places.size(); ++p) {
        if (tracks_[p] && state.marking[p] > max_clocks_or_tokens) spend(SIZE_MAX);
        for (Tokens n = 0; tracks_[p] && n < state.marking[p]; ++n) put(state, p, none, {});
    }
    for (TransitionId t = 0; t < net_.transitions.size(); ++t) refresh(state, t);
    return state;
}

double TimedGame::speed_in(const TimedState& state, TransitionId id) const {
    const net::Transition& transition = net_.transitions[id];
    return transition.speed.is(1) ? 1 : speed_of(transition, net::MarkingRule(net_, state.marking));
}

Tokens TimedGame::clocks_wanted(const TimedState& state, TransitionId id) const {
    const net::MarkingRule rule(net_, state.marking);
    return rule.is_allowed(id) ? rule.clocks(id) : 0;
}

Ticks TimedGame::delay_in(const TimedState& state, TransitionId id) {
    const net::Formula& formula = net_.transitions[id].delay.values[0];
    const net::MarkingRule rule(net_, state.marking);
    const double delay = rule.value(formula);
    if (delay < 0) formula.throw_error("the delay is negative" + rule.circumstances(), "Use max(0, ...)");
    return tick_.ticks(delay);
}

void TimedGame::discard(TimedState& state, TransitionId id, std::size_t clock) {
    std::vector<Clock>& clocks = state.clocks[id];
    for (const Claim& claim : clocks[clock].claims) std::erase(state.token_of(claim).claimants, id);
    clocks.erase(clocks.begin() + static_cast<std::ptrdiff_t>(clock));
}

/// Those that have lost a claim stop first, and otherwise the newest.
void TimedGame::stop_clocks(TimedState& state, TransitionId id, Tokens wanted) {
    std::vector<Clock>& clocks = state.clocks[id];
    const Memory memory = net_.transitions[id].memory;
    Tokens running = running_of(clocks);
    for (const bool only_losers : {true, false}) {
        for (std::size_t i = clocks.size(); i-- > 0 && running > wanted;) {
            if (!clocks[i].runs || (only_losers && !clocks[i].has_lost_claim)) continue;
            --running;
            clocks[i].runs = false;
            if (memory == Memory::repeat) clocks[i].left = clocks[i].length;
            if (memory == Memory::resample || clocks[i].left == never) discard(state, id, i);
        }
    }
}

void TimedGame::start_clocks(TimedState& state, TransitionId id, Tokens wanted) {
    std::vector<Clock>& clocks = state.clocks[id];
    const auto draw = [&](Clock& clock) {
        clock.left = delay_in(state, id);
        clock.length = net_.transitions[id].memory == Memory::repeat ? clock.left : 0;
    };
    Tokens running = running_of(clocks);
    for (Clock& clock : clocks) {
        if (clock.runs && clock.has_lost_claim) claim(state, id, clock);
    }
    // An infinite delay is drawn again once it has changed, and its clock then counts as the newest.
    const auto is_finite = [](const Clock& clock) { return clock.left != never; };
    if (!std::ranges::all_of(clocks, is_finite) && delay_in(state, id) != never)
        std::ranges::for_each(std::ranges::stable_partition(clocks, is_finite), draw);
    for (Clock& clock : clocks) {
        if (clock.runs || running == wanted) continue;
        ++running;
        clock.runs = true;
        if (clock.has_lost_claim) claim(state, id, clock);
    }
    spend(wanted > max_clocks_or_tokens ? SIZE_MAX : 50 * static_cast<std::size_t>(wanted - running));
    for (; running < wanted; ++running) {
        claim(state, id, clocks.emplace_back());
        draw(clocks.back());
    }
}

void TimedGame::refresh(TimedState& state, TransitionId id) {
    spend(60 + 4 * state.clocks[id].size());
    if (!net_.transitions[id].is_timed()) state.is_ready[id] = net::MarkingRule(net_, state.marking).is_enabled(id);
    if (!markov_.is_general(id)) return;
    const Tokens wanted = clocks_wanted(state, id);
    stop_clocks(state, id, wanted);
    start_clocks(state, id, wanted);
}

std::vector<TransitionId> TimedGame::foremost(const TimedState& state) {
    spend(50 + 3 * net_.transitions.size());
    const net::MarkingRule rule(net_, state.marking);
    std::vector<TransitionId> found;
    for (TransitionId t = 0; t < state.is_ready.size(); ++t) {
        if (state.is_ready[t]) found.push_back(t);
    }
    if (!rule.keep_foremost(found)) statespace::refuse_open_order(net_, state.marking, found);
    if (!found.empty()) return found;
    for (const TransitionId t : markov_.general) {
        if (std::ranges::any_of(state.clocks[t], is_due)) found.push_back(t);
    }
    if (found.size() < 2) return found;
    const auto precedence = [&](TransitionId t) {
        const net::Transition& own = net_.transitions[t];
        if (!net::follows_from_marking(own.priority))
            statespace::refuse_open_order(net_, state.marking, std::span(&t, 1));
        statespace::require_marking_decides(own.weight);
        return std::tuple(own.priority_class, rule.value(own.priority), rule.value(own.weight) > 0);
    };
    const auto best = precedence(std::ranges::max(found, {}, precedence));
    std::erase_if(found, [&](TransitionId t) { return precedence(t) < best; });
    return found;
}

void TimedGame::fire(TimedState& state, TransitionId id, std::vector<Stay>& stays) {
    spend(100 + net_.places.size());
    const net::Transition& transition = net_.transitions[id];
    std::vector<Claim> own;
    if (transition.is_timed()) {
        const auto clock = std::ranges::find_if(state.clocks[id], is_due);
        own = clock->claims;
        discard(state, id, static_cast<std::size_t>(clock - state.clocks[id].begin()));
    }
    losers_.assign(1, id);
    move_tokens(state, id, own, stays);
    before_ = state.marking;
    net::MarkingRule(net_, before_).fire(id, state.marking);
    std::vector<TransitionId> affected = losers_;
    for (const net::ArcEffect& effect : transition.effects) {
        if (markov_.dropped[effect.place]) state.marking[effect.place] = before_[effect.place];
        affected.insert(affected.end(), readers_[effect.place].begin(), readers_[effect.place].end());
    }
    std::ranges::sort(affected);
    affected.erase(std::unique(affected.begin(), affected.end()), affected.end());
    for (const TransitionId t : affected) {
        const Tokens surviving = degree_during(net_, net_.transitions[t], id, before_, state.marking);
        if (surviving < net::unlimited) stop_clocks(state, t, std::min(surviving, clocks_wanted(state, t)));
        refresh(state, t);
    }
}

Ticks TimedGame::time_to_next(const TimedState& state) {
    Ticks soonest = never;
    for (const TransitionId t : markov_.general) {
        Ticks least = never;
        for (const Clock& clock : state.clocks[t]) least = std::min(least, clock.runs ? clock.left : never);
        if (least < never) soonest = std::min(soonest, tick_.time_for(least, speed_in(state, t)));
    }
    return soonest;
}

void TimedGame::pass(TimedState& state, Ticks time) {
    std::size_t clocks = 0;
    for (const TransitionId t : markov_.general) {
        clocks += state.clocks[t].size();
        if (running_of(state.clocks[t]) == 0) continue;
        const Ticks work = tick_.work_in(time, speed_in(state, t));
        for (Clock& clock : state.clocks[t]) clock.left -= clock.runs && clock.left != never ? work : 0;
    }
    state.now += time;
    spend(state.now >= never / 2 ? SIZE_MAX : 5 * markov_.general.size() + 40 * clocks);
}

}  // namespace pnsim::markov
