// Builds the engine's tables from a compiled net and from the analysis in needs.hpp.
#include "simulation/engine/engine_tables.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "simulation/engine/choices.hpp"
#include "simulation/engine/customer_tables.hpp"
#include "simulation/engine/needs.hpp"
#include "simulation/fast/fast_paths.hpp"
#include "simulation/fast/shared_terms.hpp"
#include "support/words.hpp"

namespace pnsim::simulation {
namespace {

using net::ArcEffect;
using net::Op;
using net::Route;
using net::Transition;

/// The shortest mean, in ticks, that an aggregated clock may have. Rounding then biases it by 1 / (24 * 16^2).
constexpr double min_aggregated_mean = 16;

std::uint32_t size_of(const auto& items) { return static_cast<std::uint32_t>(items.size()); }

Interval interval_of(const net::Test& test) { return {test.low, static_cast<std::uint64_t>(test.high - test.low)}; }

/// Fills in EngineTables in several passes over the net.
class TableBuilder {
public:
    TableBuilder(EngineTables& tables, const TableChoices& options)
        : tables_(tables), net_(*tables.net), options_(options), needs_(needs_of(net_, options)) {}

    void run() {
        tables_.source = size_of(net_.places);
        tables_.sink = tables_.source + 1;
        tables_.places.resize(net_.places.size() + 2 + net_.customer_counts.size());
        watchers_.resize(tables_.places.size());
        std::uint32_t token_queues = 0;
        for (PlaceId p = 0; p < net_.places.size(); ++p) {
            tables_.places[p].storage = needs_.places[p];
            if (needs_.places[p] == Storage::token_queue) tables_.places[p].token_queue = token_queues++;
            tables_.random |= needs_.places[p] == Storage::token_queue && net_.places[p].order == Order::random;
        }
        tables_.followed = needs_.followed;
        tables_.batches = needs_.batches;
        assign_slots();
        find_choices(tables_);
        add_gates();
        for (TransitionId t = 0; t < net_.transitions.size(); ++t) add_effects(t);
        if (needs_.records) add_customer_tables(tables_, options_);
        for (TransitionSlot slot = 0; slot < tables_.transitions; ++slot) add_transition(slot);
        mark_ties(tables_);
        if (options_.shortcuts != Shortcuts::off) share_terms(tables_);
        add_rewards();
        for (PlaceId p = 0; p < tables_.places.size(); ++p) {
            tables_.places[p].watchers.begin = size_of(tables_.watchers);
            tables_.watchers.insert(tables_.watchers.end(), watchers_[p].begin(), watchers_[p].end());
            tables_.places[p].watchers.end = size_of(tables_.watchers);
        }
        for (TransitionSlot slot = 0; slot < tables_.transitions; ++slot) mark_private_inputs(slot);
        tables_.uses_64_bit_time = options_.shortcuts >= Shortcuts::time_64_bit && fits_64_bit_time(tables_);
        if (tables_.uses_64_bit_time && options_.shortcuts >= Shortcuts::dense) make_dense(tables_, needs_);
    }

private:
    [[nodiscard]] const TransitionNeeds& needs_of_slot(TransitionSlot slot) const {
        return needs_.transitions[tables_.id_of(slot)];
    }

    void assign_slots() {
        std::array<bool, 3> varies{};
        const auto phase = [](const Transition& t) { return static_cast<std::size_t>(t.phase); };
        for (const Transition& t : net_.transitions) varies[phase(t)] |= !t.priority.is_constant();
        const auto level = [&](const Transition* t) {
            if (varies[phase(*t)]) return std::tuple(t->phase, std::int64_t{0}, 0.0);
            return std::tuple(t->phase, -std::int64_t{t->priority_class}, -t->priority.constant());
        };
        std::vector<const Transition*> order;
        order.reserve(net_.transitions.size());
        for (const Transition& t : net_.transitions) order.push_back(&t);
        // Sorting shorter names first puts t9 beside t10, which keeps the stations of a line close in memory.
        std::ranges::sort(order, {}, [&](const Transition* t) {
            return std::tuple(level(t), t->name.size(), std::string_view(t->name));
        });
        tables_.transitions = size_of(order);
        tables_.slots.resize(order.size());
        tables_.hot_data.resize(order.size());
        tables_.transition_info.resize(order.size());
        for (TransitionSlot slot = 0; slot < order.size(); ++slot) {
            if (slot == 0 || level(order[slot]) != level(order[slot - 1])) {
                tables_.levels.push_back({.varying_priority = varies[phase(*order[slot])]});
            }
            tables_.levels.back().end = slot + 1;
            if (!order[slot]->is_timed()) tables_.first_timed = slot + 1;
            tables_.slots[static_cast<std::size_t>(order[slot] - net_.transitions.data())] = slot;
            tables_.transition_info[slot].transition = order[slot];
            tables_.transition_info[slot].level = size_of(tables_.levels) - 1;
        }
    }

    Crossing& crossing(TransitionId t, FlowId flow) {
        std::vector<Crossing>& crossings = tables_.transition_info[tables_.slots[t]].crossings;
        const auto found = std::ranges::find(crossings, flow, &Crossing::flow);
        return found != crossings.end() ? *found : crossings.emplace_back(Crossing{.flow = flow});
    }

    void add_gates() {
        const auto series_if = [&](bool wanted) { return wanted && options_.observe ? tables_.series++ : no_series; };
        for (FlowId f = 0; f < net_.flows.size(); ++f) {
            const bool several = net_.flows[f].entrances.size() > 1;
            tables_.tells_entrances_apart |= several && options_.observe;
            for (const TransitionId t : net_.flows[f].entrances) {
                crossing(t, f).entrance = size_of(tables_.entrances);
                tables_.entrances.push_back({f, net_.transitions[t].origin, series_if(several)});
            }
            for (const TransitionId t : net_.flows[f].exits) {
                crossing(t, f).exit = size_of(tables_.exits);
                tables_.exits.push_back({f, net_.transitions[t].origin, series_if(true)});
            }
        }
    }

    void add_effects(TransitionId t) {
        const TransitionSlot slot = tables_.slots[t];
        TransitionInfo& info = tables_.transition_info[slot];
        for (const ArcEffect& effect : net_.transitions[t].effects) {
            PlaceInfo& place = tables_.places[effect.place];
            EffectInfo& added = info.effects.emplace_back(EffectInfo{.effect = &effect,
                                                                     .change = effect.change(),
                                                                     .index = size_of(info.effects),
                                                                     .place = effect.place,
                                                                     .storage = place.storage,
                                                                     .feeds_join = needs_.joined[effect.place],
                                                                     .flow = tables_.followed_flow(effect.place),
                                                                     .token_queue = place.token_queue,
                                                                     .capacity = net_.places[effect.place].capacity});
            added.counted_in = effect.seen == none ? effect.place : tables_.counter_of(effect.seen);
            added.crosses =
                added.flow != none && needs_.batches[added.flow] && effect.change() != 0 &&
                std::ranges::any_of(net_.routes[t], [&](const Route& route) {
                    return route.flow == net_.outermost_flow(effect.place) && route.kind < Route::Kind::move;
                });
            if (may_lose(net_, net_.transitions[t], effect)) info.losing_effect = added.index;
            if (effect.may_remove()) {
                added.outlet = size_of(tables_.outlets);
                if (needs_.observed[effect.place]) added.wait = tables_.series++;
                tables_.outlets.push_back({effect.place, net_.transitions[t].origin, t, added.wait});
            }
            if (!effect.takes()) continue;
            if (effect.pre.is_constant()) info.inputs.push_back({added.counted_in, effect.pre.fixed});
            if (place.storage == Storage::fifo && effect.may_remove() && info.fifo == none) info.fifo = effect.place;
            if (place.storage == Storage::token_queue && needs_.transitions[t].claims) {
                place.claimants.push_back(slot);
                added.claims = size_of(place.claimants);
            }
        }
    }

    [[nodiscard]] static FiringMethod firing_method_of(const TransitionInfo& info, const TransitionNeeds& needs) {
        if (needs.fires_by_general_rules) return FiringMethod::general_rules;
        const bool is_prepared = info.has_bank || !info.inputs_to_prepare.empty();
        if (info.losing_effect != none)
            return is_prepared || !info.outputs_to_finish.empty() ? FiringMethod::general_rules : FiringMethod::losing;
        if (is_prepared) return FiringMethod::prepared;
        return info.picks_token ? FiringMethod::picked : FiringMethod::front;
    }

    void add_transition(TransitionSlot slot) {
        TransitionInfo& info = tables_.transition_info[slot];
        HotData& hot = tables_.hot_data[slot];
        const Transition& transition = *info.transition;
        const TransitionNeeds& needs = needs_of_slot(slot);
        info.stream = stream_name(transition.name, static_cast<std::uint8_t>(transition.phase));
        info.servers = needs.max_clocks;
        info.routes = net_.routes_of(transition);
        info.guard = &transition.guard;
        info.speed = &transition.speed;
        info.claims = needs.claims;
        info.preempts = transition.preempts;
        info.is_redrawn = needs.timing == Timing::general && is_redrawn(net_, transition, options_);
        if (transition.speed.inspects_tokens()) add_paces(info);
        transition.for_each_formula(
            [&](const net::Formula& formula) { info.asks_about_stay |= formula.asks_about_stay(); });
        info.asks_about_stay |= transition.has_saved_values();
        info.has_guard = needs.has_guard;
        info.has_formula_tests = needs.has_formula_tests;
        info.has_room_formulas =
            transition.when_full == WhenFull::wait && std::ranges::any_of(info.effects, [](const EffectInfo& effect) {
                return effect.effect->has_varying_room() && effect.capacity < net::unlimited;
            });
        info.inspects_tokens = inspects_tokens(transition);
        info.scheduled = transition.uses(Op::schedule);
        if (info.scheduled) tables_.scheduled.push_back(slot);
        info.picks_token =
            needs.timing == Timing::non_preemptible ||
            (needs.timing == Timing::aggregated && !needs.claims && info.servers > 1 && info.fifo != none);
        info.clocks_hold_tokens =
            needs.timing == Timing::general && !needs.claims && info.servers > 1 && info.fifo != none;
        info.has_bank = needs.claims || needs.timing == Timing::general;
        if (info.has_bank) info.bank = banks_++;
        if (needs.timing == Timing::non_preemptible) info.bank = tables_.non_preemptible_count++;
        for (const Route& route : info.routes) {
            if (route.kind == Route::Kind::join) add_join(slot, route);
        }
        add_delay(info, needs.timing);
        tables_.has_exact_times |= (transition.is_timed() && info.has_atoms()) || info.inspects_tokens;

        hot.timing = needs.timing;
        for (const EffectInfo& effect : info.effects) {
            if (effect.change == 0 || (effect.token_queue == none && !effect.crosses)) continue;
            (effect.change < 0 ? info.inputs_to_prepare : info.outputs_to_finish).push_back(effect);
        }
        hot.firing_method = firing_method_of(info, needs);
        hot.finishes_outputs = !info.outputs_to_finish.empty();
        hot.has_room_tests = !transition.room.empty();
        hot.counts_as_firing = tables_.id_of(slot) == transition.origin ? 1 : 0;
        if (info.has_formula_tests || info.has_bank || !info.constant_delay) {
            hot.refresh = Refresh::general_rules;
        } else if (hot.has_room_tests || needs.timing > Timing::single || info.servers == 0) {
            hot.refresh = Refresh::simple;
        } else {
            hot.refresh = needs.timing == Timing::single ? Refresh::single : Refresh::immediate;
        }
        if (hot.firing_method != FiringMethod::general_rules) add_changes_and_moves(slot);
        if (info.leader == slot) add_watchers(slot);
    }

    /// The bank then runs at the speed 1. A customer's attributes change in its place only if it is put straight back.
    void add_paces(TransitionInfo& info) const {
        static const net::Formula full_speed(1);
        const net::Formula& speed = info.transition->speed;
        info.speed = &full_speed;
        info.has_paces = true;
        info.paces_change = speed.uses(Op::tokens) || speed.uses(Op::schedule) || speed.uses(Op::number) ||
                            info.transition->clock != ClockRule::token;
        for (const Transition& other : net_.transitions) {
            const ArcEffect* effect = other.effect_on(info.transition->first_input);
            info.paces_change |= effect != nullptr && effect->is_loop();
        }
    }

    void add_join(TransitionSlot slot, const Route& route) {
        TransitionInfo& info = tables_.transition_info[slot];
        if (std::exchange(info.join, &route) != nullptr) {
            throw Error(info.transition->position, quote(info.transition->name) + " joins in two flows at once",
                        "Give each flow a join of its own");
        }
        info.join_index = tables_.join_count++;
        for (const std::uint32_t i : route.from)
            tables_.places[info.transition->effects[i].place].joins.push_back(slot);
    }

    void add_delay(TransitionInfo& info, Timing timing) {
        const Transition& transition = *info.transition;
        const net::Delay& delay = transition.delay;
        tables_.random |= delay.law != Distribution::fixed && delay.law != Distribution::trace;
        if (is_exponential(delay.law) && !delay_inspects_tokens(transition)) {
            info.varying_rate = !delay.is_constant() || (timing == Timing::aggregated && !transition.speed.is(1));
        } else if (const net::Formula* rate = is_exponential(delay.law) ? delay.values.data() : nullptr;
                   rate != nullptr && (rate->uses(Op::tokens) || rate->uses(Op::schedule) || rate->uses(Op::number))) {
            rate->throw_error("the rate depends both on the tokens claimed and on the state of the net",
                              "Move the part that depends on the state into speed");
        }
        if (delay.law == Distribution::fixed || is_exponential(delay.law)) info.argument = delay.values.data();
        info.has_speed = info.varying_rate || !info.speed->is(1);
        info.constant_delay = delay.is_constant() && !info.varying_rate;
        if (!info.constant_delay && delay.composition) info.sampler.assign(delay.constants());
        for (const net::RandomFormula& weight : transition.drawn_weights) info.weight_samplers.emplace_back(weight);
        tables_.random |= !transition.drawn_weights.empty();
        if (!transition.is_timed() || !info.constant_delay) return;
        info.sampler.assign(delay.constants());
        if (timing == Timing::aggregated) {
            const double mean = tables_.timebase.per_unit() / info.sampler.delay().rate();
            info.max_aggregated = static_cast<Tokens>(std::min(mean / min_aggregated_mean, 0x1p62));
        }
        if (delay.law == Distribution::fixed) info.fixed_delay = tables_.timebase.ticks(delay.values[0].constant());
    }

    void add_changes_and_moves(TransitionSlot slot) {
        const TransitionInfo& info = tables_.transition_info[slot];
        const std::vector<ArcEffect>& effects = info.transition->effects;
        HotData& hot = tables_.hot_data[slot];
        hot.changes.begin = size_of(tables_.changes);
        hot.moves.begin = size_of(tables_.moves);
        std::vector<bool> moved(effects.size());
        for (const Route& route : info.routes) {
            if (route.kind != Route::Kind::move || !needs_.followed[route.flow]) continue;
            const ArcEffect& from = effects[route.from.front()];
            Move move = plain_move(info, route.from.front());
            move.to = effects[route.to.front()].place;
            tables_.moves.insert(tables_.moves.end(), static_cast<std::size_t>(-from.change()), move);
            moved[route.from.front()] = moved[route.to.front()] = true;
        }
        for (std::uint32_t i = 0; i < effects.size(); ++i) {
            const Tokens delta = effects[i].change();
            if (delta == 0) continue;
            tables_.changes.push_back({effects[i].place, delta});
            if (moved[i] || needs_.places[effects[i].place] == Storage::count) continue;
            tables_.moves.insert(tables_.moves.end(), static_cast<std::size_t>(std::abs(delta)),
                                 crossing_move(info, i));
        }
        hot.changes.end = size_of(tables_.changes);
        hot.moves.end = size_of(tables_.moves);
    }

    /// Returns a Move between the effect's place and the source or the sink.
    [[nodiscard]] Move plain_move(const TransitionInfo& info, std::uint32_t index) const {
        const ArcEffect& effect = info.transition->effects[index];
        Move move = tables_.idle_move();
        (effect.change() < 0 ? move.from : move.to) = effect.place;
        if (effect.change() < 0) move.wait = info.effects[index].wait;
        return move;
    }

    /// Returns the same Move, but counts the token into or out of the place's flow.
    [[nodiscard]] Move crossing_move(const TransitionInfo& info, std::uint32_t index) const {
        Move move = plain_move(info, index);
        const FlowId flow = info.effects[index].flow;
        if (flow == none || info.effects[index].crosses) return move;
        const Crossing& crossing = *std::ranges::find(info.crossings, flow, &Crossing::flow);
        move.flow = flow;
        if (move.to == tables_.sink) {
            move.sojourn = tables_.exits[crossing.exit].series;
            move.population_change = -1;
        } else {
            move.entrance = tables_.entrances[crossing.entrance].series;
            move.population_change = 1;
        }
        return move;
    }

    /// Adds a watcher to the place. Above `threshold` tokens, no change of the place affects that watcher.
    void watch(PlaceId place, const Watcher& watcher, Tokens threshold) {
        std::vector<Watcher>& watchers = watchers_[place];
        tables_.places[place].threshold = std::max(tables_.places[place].threshold, threshold);
        if (watcher.always && !watchers.empty() && watchers.back().slot == watcher.slot) {
            watchers.back().always = true;
        } else {
            watchers.push_back(watcher);
        }
    }

    void watch_formula(TransitionSlot slot, const net::Formula& formula) {
        for (const net::Instruction& step : formula.code()) {
            if (step.op == Op::tokens) watch(step.index, {.slot = slot, .always = true}, net::unlimited);
            if (step.op == Op::number)
                watch(tables_.counter_of(step.index), {.slot = slot, .always = true}, net::unlimited);
        }
    }

    /// Makes the transition watch every place on which its enabling or its clocks depend.
    void add_watchers(TransitionSlot slot) {
        const TransitionInfo& info = tables_.transition_info[slot];
        const Transition& transition = *info.transition;
        const auto watch_test = [&](const net::Test& test, std::uint8_t shift) {
            watch(test.place, {interval_of(test), slot, shift}, test.high < net::unlimited ? test.high + 1 : test.low);
        };
        for (const net::Test& test : needs_of_slot(slot).tests) {
            // The tokens that an input arc sees are in the place too, so only they need be watched.
            const ArcEffect* effect = transition.where.is_constant() ? nullptr : transition.effect_on(test.place);
            if (effect == nullptr || effect->seen == none || test.low > effect->pre.fixed || test.high < net::unlimited)
                watch_test(test, 0);
        }
        for (const net::Test& test : transition.room) watch_test(test, Watcher::room_shift);
        const Watcher always{.slot = slot, .always = true};
        for (const EffectInfo& effect : info.effects) {
            if (effect.counted_in == effect.place) continue;
            watch_test({effect.counted_in, effect.effect->pre.fixed}, 0);
            if (tables_.hot_data[slot].refresh == Refresh::general_rules)
                watch(effect.counted_in, always, net::unlimited);
        }
        if (tables_.hot_data[slot].refresh == Refresh::general_rules) {
            add_watchers_of_general_rules(slot);
        } else if (info.servers > 1) {
            for (const Input& input : info.inputs) {
                const bool saturates = info.servers < net::unlimited / input.weight;
                watch(input.place, always, saturates ? info.servers * input.weight : net::unlimited);
            }
        }
    }

    void add_watchers_of_general_rules(TransitionSlot slot) {
        const TransitionInfo& info = tables_.transition_info[slot];
        const Transition& transition = *info.transition;
        const Watcher always{.slot = slot, .always = true};
        const bool counts_tokens = info.servers > 1 || info.claims || info.join != nullptr;
        for (const ArcEffect& effect : transition.effects) {
            if (effect.has_varying_room() || (effect.takes() && (counts_tokens || info.has_room_formulas)))
                watch(effect.place, always, net::unlimited);
        }
        for (const net::VariableTest& test : transition.variable_tests) watch(test.place, always, net::unlimited);
        transition.for_each_formula([&](const net::Formula& formula) {
            const bool is_for_ties = &formula == &transition.priority || &formula == &transition.weight;
            if (!is_for_ties && (&formula != &transition.guard || info.has_guard)) watch_formula(slot, formula);
        });
    }

    void mark_private_inputs(TransitionSlot slot) {
        for (std::uint32_t i = tables_.hot_data[slot].changes.begin; i < tables_.hot_data[slot].changes.end; ++i) {
            Change& change = tables_.changes[i];
            const std::vector<Watcher>& watchers = watchers_[change.place];
            change.private_input = change.delta < 0 && watchers.size() == 1 && watchers[0].slot == slot &&
                                   watchers[0].interval.low > 0 &&
                                   watchers[0].interval.low == tables_.places[change.place].threshold;
        }
    }

    std::uint32_t add_reward(RateReward reward) {
        const TransitionSlot slot = size_of(tables_.hot_data);
        HotData& hot = tables_.hot_data.emplace_back();
        hot.refresh = Refresh::simple;
        hot.timing = Timing::reward;
        if (reward.watched) watch_formula(slot, *reward.formula);
        if (reward.watched && reward.formula->uses(Op::schedule)) tables_.scheduled.push_back(slot);
        tables_.rewards.push_back(std::move(reward));
        return size_of(tables_.rewards) - 1;
    }

    [[nodiscard]] RateReward reward_for(const net::Statistic& statistic) const {
        if (statistic.kind == net::Statistic::Kind::final) return {.formula = &statistic.state};
        auto linear = options_.shortcuts == Shortcuts::off ? std::nullopt : linear_form(statistic.state);
        const bool watched = !linear;
        return {.formula = &statistic.state, .watched = watched, .linear = std::move(linear)};
    }

    void add_rewards() {
        for (const net::Statistic& statistic : net_.statistics) {
            const bool wanted = options_.observe && statistic.kind <= net::Statistic::Kind::final;
            tables_.reward_of_statistic.push_back(wanted ? add_reward(reward_for(statistic)) : none);
        }
        if (net_.condition) tables_.condition_reward = add_reward({.formula = &*net_.condition, .watched = true});
    }

    EngineTables& tables_;
    const net::CompiledNet& net_;
    const TableChoices& options_;
    Needs needs_;
    std::vector<std::vector<Watcher>> watchers_;
    std::uint32_t banks_ = 0;
};

}  // namespace

EngineTables::EngineTables(std::shared_ptr<const net::CompiledNet> compiled, const TableChoices& options)
    : net(std::move(compiled)),
      timebase(*net, options.step),
      step(timebase.ticks(options.step)),
      has_exact_times(step > 0 || !net->schedules.empty()),
      observes(options.observe) {
    net::require_known_timing(*net);
    for (const net::Schedule& schedule : net->schedules) {
        period = least_common_multiple(std::max<Ticks>(period, 1), timebase.ticks(schedule.period));
    }
    TableBuilder(*this, options).run();
}

}  // namespace pnsim::simulation
