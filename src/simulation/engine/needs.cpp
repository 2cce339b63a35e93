// The static analysis that finds what each place and transition needs.
#include "simulation/engine/needs.hpp"

#include <algorithm>
#include <utility>

#include "net/semantics/attributes.hpp"
#include "simulation/fast/guard_tests.hpp"

namespace pnsim::simulation {
namespace {

using net::ArcEffect;
using net::Op;
using net::Route;
using net::Transition;

/// Starts from the cheapest representation of everything, and upgrades it until a fixed point is reached: a transition
/// that claims needs token queues, and a token queue may force its other transitions to claim.
class NeedsAnalysis {
public:
    NeedsAnalysis(const net::CompiledNet& net, const TableChoices& options)
        : net_(net),
          options_(options),
          users_(net.places.size()),
          takers_(net.places.size()),
          removers_(net.places.size()),
          loops_(net.places.size()),
          interrupts_(net.places.size()) {
        needs_.transitions.resize(net.transitions.size());
        needs_.places.resize(net.places.size(), Storage::count);
        for (TransitionId t = 0; t < net.transitions.size(); ++t) {
            find_tests(net.transitions[t], needs_.transitions[t]);
            for (const ArcEffect& effect : net.transitions[t].effects) {
                users_[effect.place].push_back(t);
                if (effect.takes()) ++takers_[effect.place];
                if (effect.may_remove()) ++removers_[effect.place];
                if (effect.is_loop()) ++loops_[effect.place];
            }
        }
    }

    Needs run() {
        find_what_is_followed();
        for (PlaceId p = 0; p < net_.places.size(); ++p) {
            const FlowId flow = net_.flow_of(p);
            if (needs_.observed[p] || (flow != none && needs_.followed[flow])) tell_tokens_apart(p);
            if (has_records(p)) use_token_queue(p);
        }
        for (const Transition& transition : net_.transitions) {
            add_needs_of_formulas_and_joins(transition);
            if (!is_interruptible(transition)) continue;
            for (const PlaceId place : transition.needed_places()) interrupts_[place] = true;
        }
        for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
            const Transition& transition = net_.transitions[t];
            const Timing timing = needs_.transitions[t].timing = timing_of(transition);
            if (options_.shortcuts == Shortcuts::off || needs_customer(transition) ||
                !can_do_without_claims(transition, timing))
                require_claims(t);
            if (options_.shortcuts == Shortcuts::off || !has_plain_moves(transition))
                needs_.transitions[t].fires_by_general_rules = true;
        }
        while (!worklist_.empty()) {
            const PlaceId place = worklist_.back();
            worklist_.pop_back();
            for (const TransitionId t : users_[place]) make_user_of_token_queue(t, place);
        }
        return std::move(needs_);
    }

private:
    [[nodiscard]] const TransitionNeeds& of(const Transition& transition) const {
        return needs_.transitions[static_cast<std::size_t>(&transition - net_.transitions.data())];
    }

    [[nodiscard]] Tokens bound(PlaceId p) const {
        return options_.open ? net_.places[p].capacity : net_.places[p].bound;
    }

    [[nodiscard]] bool has_records(PlaceId p) const { return needs_.records && net_.flow_of(p) != none; }

    /// Whether each of its clocks must know whose it is.
    [[nodiscard]] bool needs_customer(const Transition& transition) const {
        return std::ranges::any_of(
            transition.effects, [&](const ArcEffect& effect) { return effect.takes() && has_records(effect.place); });
    }

    void find_tests(const Transition& transition, TransitionNeeds& needs) const {
        needs.max_clocks = options_.open ? max_clocks_in_any_marking(transition) : transition.max_clocks;
        needs.tests = transition.tests;
        const auto of_guard = options_.shortcuts == Shortcuts::off ? std::nullopt : guard_tests(transition.guard);
        if (of_guard) needs.tests.insert(needs.tests.end(), of_guard->begin(), of_guard->end());
        needs.has_guard = !of_guard;
        needs.has_formula_tests = needs.has_guard || transition.is_join() || !transition.variable_tests.empty() ||
                                  !transition.servers.is_constant() ||
                                  std::ranges::any_of(transition.effects, &ArcEffect::has_varying_room);
    }

    void find_what_is_followed() {
        needs_.observed.resize(net_.places.size());
        needs_.joined.resize(net_.places.size());
        needs_.followed.resize(net_.flows.size());
        const bool differ = net::tells_customers_apart(net_);
        needs_.records = differ || options_.log_customers || (options_.observe && net::measures_customers(net_));
        in_model_.resize(net_.flows.size(), differ);
        needs_.batches.resize(net_.flows.size());
        for (const net::Flow& flow : net_.flows) {
            if (flow.parent != none || flow.regrouped_by != none) needs_.batches[flow.outermost] = true;
        }
        for (const Transition& transition : net_.transitions) {
            const bool is_of_the_model = transition.uses(Op::age) || transition.uses(Op::size) || transition.is_join();
            for (const ArcEffect& effect : transition.effects) {
                const FlowId flow = net_.outermost_flow(effect.place);
                if (is_of_the_model && flow != none && effect.takes()) in_model_[flow] = true;
            }
        }
        for (FlowId f = 0; f < net_.flows.size(); ++f) {
            const FlowId outermost = net_.flows[f].outermost;
            needs_.followed[f] = options_.observe || needs_.records || in_model_[outermost];
            needs_.batches[f] = needs_.batches[outermost] && needs_.followed[f];
        }
        if (!options_.observe) return;
        for (PlaceId p = 0; p < net_.shown_places(); ++p) needs_.observed[p] = net_.flow_of(p) != none;
        for (const net::Statistic& statistic : net_.statistics) {
            if (statistic.place != none) needs_.observed[statistic.place] = true;
        }
    }

    void tell_tokens_apart(PlaceId p) {
        if (needs_.places[p] == Storage::count) needs_.places[p] = Storage::fifo;
        if (net_.places[p].order != Order::fifo && bound(p) > 1) use_token_queue(p);
    }

    void add_needs_of_formulas_and_joins(const Transition& transition) {
        transition.for_each_formula([&](const net::Formula& formula) {
            for (const net::Instruction& step : formula.code()) {
                if (step.op == Op::waited) tell_tokens_apart(step.index);
            }
        });
        if (transition.saved_from != none) tell_tokens_apart(transition.saved_from);
        for (const Route& route : net_.routes_of(transition)) {
            if (route.kind != Route::Kind::join) continue;
            for (const std::uint32_t i : route.from) {
                needs_.joined[transition.effects[i].place] = true;
                use_token_queue(transition.effects[i].place);
            }
        }
    }

    /// Whether a firing can remove a token there that its own clock did not claim.
    [[nodiscard]] bool is_shared(const ArcEffect& effect) const {
        return effect.reset || !effect.pre.is_constant() || removers_[effect.place] > (effect.may_remove() ? 1U : 0U);
    }

    /// Whether a claimed token can be taken while the transition stays enabled.
    [[nodiscard]] bool can_lose_claim_while_enabled(const Transition& transition) const {
        return std::ranges::any_of(transition.effects, [&](const ArcEffect& effect) {
            return effect.takes() && is_shared(effect) && !effect.pre.is(bound(effect.place));
        });
    }

    /// Whether a firing that takes tokens and puts them back can restart its clocks, so that the run changes.
    [[nodiscard]] bool is_interruptible(const Transition& transition) const {
        if (transition.clock != ClockRule::intermediate || !transition.is_timed() || is_memoryless(transition))
            return false;
        return std::ranges::any_of(transition.needed_places(), [&](PlaceId place) {
            const ArcEffect* own = transition.effect_on(place);
            // Its own firing ends its only clock anyway.
            const bool own_is_harmless = own != nullptr && own->is_loop() && of(transition).max_clocks <= 1;
            return loops_[place] > (own_is_harmless ? 1U : 0U);
        });
    }

    /// Whether a clock of the transition, once started, always runs to its end.
    [[nodiscard]] bool never_stops(const Transition& transition) const {
        const auto is_input = [&](const net::Test& test) {
            const ArcEffect* effect = transition.effect_on(test.place);
            return test.high == net::unlimited && effect != nullptr && effect->pre.is(test.low) && !is_shared(*effect);
        };
        const TransitionNeeds& needs = of(transition);
        return !needs.has_formula_tests && transition.room.empty() && std::ranges::all_of(needs.tests, is_input) &&
               !is_interruptible(transition);
    }

    [[nodiscard]] bool is_memoryless(const Transition& transition) const {
        // A fixed step lets several clocks fall due before any fires, so they cannot be aggregated.
        return is_exponential(transition.delay.law) && transition.memory != Memory::repeat && options_.step == 0 &&
               !delay_inspects_tokens(transition) && !transition.preempts && !transition.speed.inspects_tokens() &&
               !(transition.delay.is_constant() && transition.delay.constants().has_atoms());
    }

    [[nodiscard]] Timing timing_of(const Transition& transition) const {
        if (!transition.is_timed()) return Timing::immediate;
        const bool constant = transition.delay.is_constant();
        if (is_memoryless(transition)) {
            return constant && transition.speed.is(1) && of(transition).max_clocks <= 1 ? Timing::single
                                                                                        : Timing::aggregated;
        }
        const bool follows_rate =
            !constant && is_exponential(transition.delay.law) && !delay_inspects_tokens(transition);
        if (follows_rate || is_redrawn(net_, transition, options_) || transition.preempts || !transition.speed.is(1) ||
            transition.uses(Op::schedule) || is_interruptible(transition))
            return Timing::general;
        if (of(transition).max_clocks > 1)
            return constant && never_stops(transition) ? Timing::non_preemptible : Timing::general;
        return transition.memory != Memory::resample || must_notice_lost_claims(transition) ? Timing::general
                                                                                            : Timing::single;
    }

    /// Whether the loss of a claimed token must discard its only clock, which would otherwise run on or be suspended.
    [[nodiscard]] bool must_notice_lost_claims(const Transition& transition) const {
        if (transition.clock != ClockRule::token) return false;
        if (transition.memory == Memory::resample) return can_lose_claim_while_enabled(transition);
        return std::ranges::any_of(transition.effects,
                                   [&](const ArcEffect& effect) { return effect.takes() && is_shared(effect); });
    }

    /// Whether the tokens that its clocks would claim can be found without claims. A single clock takes the first ones.
    [[nodiscard]] bool can_do_without_claims(const Transition& transition, Timing timing) const {
        if (!transition.is_timed()) return true;
        if (of(transition).max_clocks <= 1) return timing != Timing::general || !must_notice_lost_claims(transition);
        if (inspects_tokens(transition) || (timing == Timing::general && !never_stops(transition))) return false;
        int fifos = 0;
        for (const ArcEffect& effect : transition.effects) {
            if (!effect.takes() || needs_.places[effect.place] == Storage::count) continue;
            if (!effect.pre.is(1) || !effect.post.is(0) || takers_[effect.place] > 1 || ++fifos > 1) return false;
            // If formulas read the customers, observing a place must not change which of them is picked.
            const FlowId flow = net_.outermost_flow(effect.place);
            if (timing == Timing::aggregated && (!never_stops(transition) || (flow != none && in_model_[flow])))
                return false;
        }
        return true;
    }

    /// Whether it can lose only the one token of that effect, at a constant capacity, and that is no batch.
    [[nodiscard]] bool loses_plainly(const Transition& transition, const ArcEffect& effect) const {
        const FlowId flow = net_.flow_of(effect.place);
        const auto loses = [&](const ArcEffect& any) { return may_lose(net_, transition, any); };
        return !effect.takes() && effect.post.is(1) && !effect.capacity && (flow == none || !needs_.batches[flow]) &&
               std::ranges::count_if(transition.effects, loses) == 1;
    }

    /// Whether constant Changes and Moves can express its firing.
    [[nodiscard]] bool has_plain_moves(const Transition& transition) const {
        const auto is_plain = [&](const ArcEffect& effect) {
            if (has_records(effect.place) || !effect.is_constant()) return false;
            if (may_lose(net_, transition, effect) && !loses_plainly(transition, effect)) return false;
            if (effect.is_loop() && interrupts_[effect.place]) return false;
            if (needs_.places[effect.place] == Storage::count || effect.change() == 0) return true;
            return std::abs(effect.change()) <= EngineTables::max_moves_per_arc &&
                   (!effect.takes() || effect.post.is(0));
        };
        // A Move may carry a batch along only if it crosses no border of an inner flow.
        const auto keeps_batches = [&](const Route& route) {
            const auto flow_of = [&](std::uint32_t i) { return net_.flow_of(transition.effects[i].place); };
            return !needs_.batches[route.flow] || route.kind < Route::Kind::move ||
                   (route.kind == Route::Kind::move && flow_of(route.from.front()) == flow_of(route.to.front()));
        };
        return !transition.has_saved_values() && std::ranges::all_of(transition.effects, is_plain) &&
               std::ranges::all_of(net_.routes_of(transition), keeps_batches);
    }

    void use_token_queue(PlaceId place) {
        if (needs_.places[place] == Storage::token_queue) return;
        needs_.places[place] = Storage::token_queue;
        worklist_.push_back(place);
    }

    void require_claims(TransitionId t) {
        const Transition& transition = net_.transitions[t];
        TransitionNeeds& needs = needs_.transitions[t];
        if (!transition.is_timed() || std::exchange(needs.claims, true)) return;
        needs.timing = is_memoryless(transition) ? Timing::aggregated : Timing::general;
        for (const ArcEffect& effect : transition.effects) {
            if (effect.takes() && (is_shared(effect) || needs_.places[effect.place] != Storage::count))
                use_token_queue(effect.place);
        }
    }

    void make_user_of_token_queue(TransitionId t, PlaceId place) {
        const Transition& transition = net_.transitions[t];
        if (transition.effect_on(place)->takes() &&
            (of(transition).max_clocks > 1 || net_.places[place].order != Order::fifo))
            require_claims(t);
        if (!has_plain_moves(transition)) needs_.transitions[t].fires_by_general_rules = true;
    }

    const net::CompiledNet& net_;
    const TableChoices& options_;
    std::vector<std::vector<TransitionId>> users_;  ///< By place: the transitions that have an effect on it.
    /// By place: how many transitions take from it, even if they put the tokens back.
    std::vector<std::uint32_t> takers_;
    std::vector<std::uint32_t> removers_;
    std::vector<std::uint32_t> loops_;
    std::vector<bool> interrupts_;   ///< By place: taking its tokens for a moment can restart a clock.
    std::vector<bool> in_model_;     ///< By flow: firings depend on its customers.
    std::vector<PlaceId> worklist_;  ///< The new token queues whose transitions are still to be checked.
    Needs needs_;
};

}  // namespace

Needs needs_of(const net::CompiledNet& net, const TableChoices& options) { return NeedsAnalysis(net, options).run(); }

Tokens max_clocks_in_any_marking(const Transition& transition) {
    if (!transition.takes_tokens()) return transition.max_clocks;
    return transition.servers.is_constant() ? transition.servers.fixed : net::unlimited;
}

// A delay can be drawn anew only if nothing has depended on its length so far.
bool is_redrawn(const net::CompiledNet& net, const Transition& transition, const TableChoices& options) {
    const Distribution law = transition.delay.law;
    if (!options.for_splitting || !transition.is_timed() || law == Distribution::fixed || law == Distribution::trace)
        return false;
    const auto is_ordered_by_remaining = [&](const ArcEffect& effect) { return net.places[effect.place].by_remaining; };
    return transition.delay.is_constant() && transition.memory != Memory::repeat &&
           !transition.speed.inspects_tokens() && std::ranges::none_of(transition.effects, is_ordered_by_remaining);
}

bool may_lose(const net::CompiledNet& net, const Transition& transition, const ArcEffect& effect) {
    return transition.when_full == WhenFull::lose && net.places[effect.place].capacity < net::unlimited &&
           effect.may_add();
}

bool inspects_tokens(const Transition& transition) {
    return transition.has_saved_values() || transition.uses(Op::waited) || transition.uses(Op::age) ||
           transition.uses(Op::size) || transition.uses(Op::attribute) || transition.uses(Op::now);
}

bool delay_inspects_tokens(const Transition& transition) {
    return std::ranges::any_of(transition.delay.values, &net::Formula::inspects_tokens) ||
           std::ranges::any_of(transition.delay.weights, &net::Formula::inspects_tokens);
}

}  // namespace pnsim::simulation
