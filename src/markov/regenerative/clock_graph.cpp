// Explores the markings together with the general clocks, which each firing may start, keep or drop.
#include "markov/regenerative/clock_graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "markov/clock_rules.hpp"
#include "markov/regenerative/jumps.hpp"
#include "markov/regenerative/survival.hpp"
#include "statespace/untimed.hpp"
#include "support/words.hpp"

namespace pnsim::markov {

// NOLINTNEXTLINE(modernize-pass-by-value): callers keep their scope.
ClockGraph::ClockGraph(const MarkovNet& markov, const Scope& scope, Resources& resources)
    : overflows(markov.net.places.size()), markov_(markov), net_(markov.net), scope_(scope) {
    keys_.add(key_of(net_.initial_marking(), {}));
    explore(resources);
}

// NOLINTNEXTLINE(modernize-pass-by-value): callers keep their scope.
ClockGraph::ClockGraph(const ClockGraph& other, std::span<const StateId> starts, const Scope& scope,
                       Resources& resources)
    : laws(other.laws),
      overflows(other.overflows.size()),
      markov_(other.markov_),
      net_(other.net_),
      scope_(scope),
      law_numbers_(other.law_numbers_) {
    for (const StateId start : starts) keys_.add(key_of(other.marking(start), other.clocks_in(start)));
    explore(resources);
}

Marking ClockGraph::marking(StateId state) const {
    return {keys_[state].begin(), keys_[state].begin() + std::ssize(net_.places)};
}

ClockGraph::Clocks ClockGraph::clocks_in(StateId state) const {
    const std::span<const Tokens> numbers = std::span(keys_[state]).subspan(net_.places.size());
    Clocks clocks{.aged = static_cast<std::uint32_t>(numbers.front())};
    for (const Tokens law : numbers.subspan(1)) clocks.laws.push_back(static_cast<std::uint32_t>(law));
    return clocks;
}

/// It is none while the delay is infinite, since a clock is then drawn again as soon as the delay changes.
std::uint32_t ClockGraph::law_drawn_in(const Marking& marking, TransitionId transition) {
    const net::Transition& own = net_.transitions[transition];
    if (const auto known = law_numbers_.find({transition, {}}); known != law_numbers_.end()) return known->second;
    net::DelayValues delay{.function = own.delay.function};
    own.delay.evaluate(delay, [&](Op, std::uint32_t place) { return static_cast<double>(marking[place]); });
    if (delay.is_never()) return none;
    std::vector<double> arguments;
    if (!own.delay.is_constant()) {
        if (const std::string fault = delay.fault(); !fault.empty()) {
            throw Error(
                own.position,
                "in the delay of " + quote(own.name) + ", " + fault + net::MarkingRule(net_, marking).circumstances(),
                "Use if(...) for that marking");
        }
        arguments = delay.values;
        arguments.insert(arguments.end(), delay.weights.begin(), delay.weights.end());
    }
    if (const std::string why = why_not_integrable(delay); !why.empty()) refuse_to_solve(own, "has " + why);
    const auto [entry, is_new] =
        law_numbers_.try_emplace({transition, std::move(arguments)}, static_cast<std::uint32_t>(laws.size()));
    if (is_new) laws.push_back({transition, std::move(delay)});
    return entry->second;
}

/// A delay of 0 is over at once, even at a speed of 0.
double ClockGraph::speed_of_clock(const Law& law, const net::MarkingRule& rule) const {
    const net::Transition& own = net_.transitions[law.transition];
    const double speed = speed_of(own, rule);
    if (speed > 0 || !law.delay.has_atoms()) return speed;
    if (law.delay.law == Distribution::fixed) return law.delay.values[0] == 0 ? 1 : 0;
    if (law.delay.values.empty() || std::ranges::min(law.delay.values) == 0)
        refuse_to_solve(own, "has a delay that may be 0 while its speed is 0");
    return 0;
}

/// The state of a marking that a firing has led to. Each general transition that has no clock in `kept` starts one if
/// it can.
Marking ClockGraph::key_of(Marking marking, const Clocks& kept) {
    for (const PlaceId place : scope_.held) marking[place] = scope_.level;
    const net::MarkingRule rule(net_, marking);
    std::vector<Tokens> numbers{none};
    for (const TransitionId t : markov_.general) {
        if (markov_.stops_in(marking) || !rule.is_allowed(t) || rule.clocks(t) == 0) continue;
        const auto old = std::ranges::find_if(kept.laws, [&](std::uint32_t law) { return laws[law].transition == t; });
        const std::uint32_t law = old != kept.laws.end() ? *old : law_drawn_in(marking, t);
        if (law != none) numbers.push_back(law);
        if (law != none && law == kept.aged) numbers.front() = law;
    }
    // A state in which a clock runs is the same whether the clock is new or aged. The move into it tells them apart.
    const auto is_immediate = [&](TransitionId t) { return !net_.transitions[t].is_timed() && rule.is_enabled(t); };
    if (numbers.size() > 1 && speed_of_clock(laws[numbers[1]], rule) != 0) {
        TransitionId t = 0;
        while (t < net_.transitions.size() && !is_immediate(t)) ++t;
        if (t == net_.transitions.size()) numbers.front() = numbers[1];
    }
    marking.insert(marking.end(), numbers.begin(), numbers.end());
    return marking;
}

void ClockGraph::require_one_clock(const Marking& marking, const Clocks& clocks) const {
    const net::MarkingRule rule(net_, marking);
    const TransitionId id = laws[clocks.laws.front()].transition;
    if (clocks.laws.size() > 1) {
        const net::Transition& other = net_.transitions[laws[clocks.laws[1]].transition];
        refuse_to_solve(net_.transitions[id],
                        "and " + quote(other.name) +
                            " have delays that are not exponential, and their clocks run at once" +
                            rule.circumstances());
    }
    if (rule.clocks(id) > 1) {
        refuse_to_solve(net_.transitions[id],
                        "has a delay that is not exponential, and more than one server runs such a clock at once" +
                            rule.circumstances());
    }
}

void ClockGraph::aim(StateId state, Move move, bool is_expiry, Marking marking, const Clocks& kept) {
    for (const PlaceId place : markov_.open) {
        greatest_gain = std::max(greatest_gain, marking[place] - tokens(state, place));
        if (marking[place] > scope_.limits[place] && std::ranges::count(scope_.held, place) == 0)
            overflows[place] = move.is_cut = true;
    }
    move.keeps_clock = kept.aged != none;
    Marking key = key_of(std::move(marking), kept);
    if (move.is_cut) {
        pending_.push_back({state, is_expiry ? SIZE_MAX : states[state].moves.size(), std::move(key)});
    } else {
        move.target = keys_.add(key);
    }
    (is_expiry ? states[state].expiry : states[state].moves.emplace_back()) = move;
}

/// Adds the moves of one firing. There are two if it may or may not take the token that the clock has claimed.
void ClockGraph::add_moves(StateId state, const Marking& from, const Clocks& clocks, TransitionId fired, double rate) {
    Marking to;
    net::MarkingRule(net_, from).fire(fired, to);
    const bool is_expiry = markov_.is_general(fired);
    Clocks sure;
    Clocks lucky;
    double luck = 1;
    for (const std::uint32_t law : clocks.laws) {
        if (is_expiry || markov_.stops_in(to)) break;
        const double chance = survival_of_clock(net_, laws[law].transition, law == clocks.aged, {fired, from, to});
        for (Clocks* kept : {&sure, &lucky}) {
            if (kept == &sure ? chance < 1 : chance == 0) continue;
            kept->laws.push_back(law);
            if (law == clocks.aged) kept->aged = law;
        }
        if (chance > 0) luck *= chance;
    }
    aim(state, {fired, 0, rate * luck}, is_expiry, to, lucky);
    if (luck < 1) aim(state, {fired, 0, rate * (1 - luck)}, is_expiry, to, sure);
}

void ClockGraph::expand(StateId state) {
    const Marking from = marking(state);
    const Clocks clocks = clocks_in(state);
    const net::MarkingRule rule(net_, from);
    states.push_back({.kind = StateKind::stopped, .law = clocks.aged});
    if (markov_.stops_in(from)) return;
    std::vector<TransitionId> enabled;
    for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
        if (!markov_.is_general(t) && rule.is_enabled(t)) enabled.push_back(t);
    }
    if (!rule.keep_foremost(enabled)) statespace::refuse_open_order(net_, from, enabled);
    const bool is_vanishing = !enabled.empty() && !net_.transitions[enabled.front()].is_timed();
    // A second clock that lasts no time can be left out, unless it might outlive the first and differ from a new one.
    for (const std::uint32_t law : clocks.laws) {
        const net::Transition& own = net_.transitions[laws[law].transition];
        if (is_vanishing && (!own.delay.is_constant() || own.clock != ClockRule::token))
            require_one_clock(from, Clocks{{law}});
    }
    if (!is_vanishing && !clocks.laws.empty()) {
        require_one_clock(from, clocks);
        const TransitionId timed = laws[clocks.laws.front()].transition;
        states[state].speed = speed_of_clock(laws[clocks.laws.front()], rule);
        if (states[state].runs()) add_moves(state, from, clocks, timed, 1);
    }
    states[state].kind = is_vanishing ? StateKind::vanishing : StateKind::tangible;
    if (enabled.empty() && !states[state].runs()) states[state] = {.kind = StateKind::dead};
    double total = 0;
    for (const TransitionId t : enabled) total += rate_or_weight_of(net_, t, from);
    for (const TransitionId t : enabled)
        add_moves(state, from, clocks, t, rate_or_weight_of(net_, t, from) / (is_vanishing ? total : 1));
}

/// A move across a limit is sent to the nearest state below it that the net can really reach. Any other state might
/// break a law of conservation, and so change the long run however seldom the limit is met.
void ClockGraph::redirect(const Overflow& overflow) {
    State& source = states[overflow.source];
    Move& move = overflow.move == SIZE_MAX ? source.expiry : source.moves[overflow.move];
    Marking key = overflow.key;
    std::vector<PlaceId> full = markov_.open;
    std::erase_if(full, [&](PlaceId place) {
        return key[place] <= scope_.limits[place] || std::ranges::count(scope_.held, place) > 0;
    });
    for (Tokens lost = 1; lost <= 64 + 2 * greatest_gain; ++lost) {
        for (const PlaceId place : full) --key[place];
        if (const std::optional<StateId> found = keys_.find(key)) {
            move.target = *found;
            return;
        }
    }
    move.target = overflow.source;
    move.keeps_clock = source.law != none && overflow.move != SIZE_MAX;
    if (source.kind == StateKind::vanishing) {
        throw CutShort(fmt::format("The chain cannot be cut off at {} tokens in {}.", scope_.limits[full.front()],
                                   listed_places(net_, full)),
                       "Give it a capacity, or simulate the net with pnsim run");
    }
}

void ClockGraph::explore(Resources& resources) {
    seeds = size();
    std::uint64_t bytes = 0;
    for (StateId state = 0; state < size(); ++state) {
        expand(state);
        bytes += 500 + 8 * net_.places.size() + 100 * states.back().moves.size();
        resources.check(size(), bytes);
        if (size() > scope_.max_states) {
            throw CutShort(fmt::format("The net has a general delay, and over {} markings.", scope_.max_states),
                           "Simulate it with pnsim run");
        }
    }
    for (const Overflow& overflow : std::exchange(pending_, {})) redirect(overflow);
}

}  // namespace pnsim::markov
