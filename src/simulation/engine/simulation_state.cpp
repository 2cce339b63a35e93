// Sets up, resets and reads out a SimulationState, and handles the rare cases of a firing.
#include "simulation/engine/simulation_state.hpp"

#include <bit>
#include <sstream>
#include <utility>

#include "support/words.hpp"

namespace pnsim::simulation {
namespace {

std::uint32_t block_for(const EngineTables& tables) { return block_size(tables.series, 256); }

/// Each `drain` hands over what has been accumulated so far, and starts again from zero.
double drain(TimeWeighted& average, double stamp) {
    average.set(average.level, stamp);
    return std::exchange(average.area, 0);
}

double drain(double& area, Tokens level, double stamp) {
    const double offset = static_cast<double>(level) * stamp;
    return std::max(0.0, std::exchange(area, -offset) + offset);
}

void drain(std::vector<double>& from, std::vector<double>& into) {
    if (into.size() < from.size()) into.resize(from.size());
    for (std::size_t i = 0; i < from.size(); ++i) into[i] += std::exchange(from[i], 0);
}

}  // namespace

SimulationState::SimulationState(std::shared_ptr<const EngineTables> shared_tables)
    : tables(std::move(shared_tables)),
      places(tables->places.size()),
      transitions(tables->hot_data.size()),
      schedule_values(tables->net->schedules.size()),
      rewards(tables->rewards.size()),
      blocked(tables->transitions),
      frozen(tables->transitions),
      populations(tables->net->flows.size() + 1),
      counted(*tables),
      tallies(tables->tallies),
      dirty(tables->watchers.size() + 1),
      watchers_(tables->watchers.data()),
      durations_(std::size_t{tables->series} * block_for(*tables)),
      blocks_(tables->series),
      collected_firings_(tables->transitions),
      known_terms_(tables->shared_terms.size()) {
    for (PlaceId p = 0; p < places.size(); ++p) {
        places[p].threshold = tables->places[p].threshold;
        places[p].watchers = tables->places[p].watchers;
        if (tables->places[p].storage == Storage::token_queue)
            places[p].fifo.reserve(EngineTables::max_moves_per_arc, buffer_pool_);
    }
    places[tables->source].fifo.reserve(1, buffer_pool_);
    places[tables->sink].fifo.reserve(1, buffer_pool_);
    resolve_pointers();
}

void SimulationState::release_buffers() {
    for (PlaceState& place : places) place.fifo.release(buffer_pool_);
}

void SimulationState::detach_from_original() {
    for (PlaceState& place : places) place.fifo.take_own_slots(buffer_pool_);
    resolve_pointers();
}

void SimulationState::resolve_blocks() {
    const std::uint32_t size = block_for(*tables);
    for (SeriesId series = 0; series < blocks_.size(); ++series) {
        blocks_[series] = {&durations_[std::size_t{series} * size], blocks_[series].count,
                           static_cast<std::uint16_t>(series != no_series),
                           static_cast<std::uint16_t>(prompt_ ? 1 : size)};
    }
}

void SimulationState::send_durations_to(DurationSink* next) {
    sink = next;
    if (next == nullptr || next->is_prompt() == prompt_) return;
    for (DurationBlock& block : blocks_) flush(block, stamp);
    prompt_ = !prompt_;
    resolve_blocks();
}

void SimulationState::resolve_pointers() {
    resolve_blocks();
    changes.clear();
    changes.reserve(tables->changes.size());
    for (const Change& change : tables->changes) {
        std::int64_t* private_unmet =
            change.private_input ? &transitions[watchers_of(places[change.place])[0].slot].unmet : nullptr;
        changes.push_back({&places[change.place], change.delta, static_cast<double>(change.delta), private_unmet});
    }
    moves.clear();
    moves.reserve(tables->moves.size());
    for (const Move& move : tables->moves) {
        moves.push_back({&places[move.from].fifo, &places[move.to].fifo, &blocks_[move.wait], &blocks_[move.sojourn],
                         &populations[move.flow], move.population_change > 0 ? 1.0 : 0.0, move.population_change,
                         move.entrance});
    }
}

void SimulationState::reset() {
    const net::CompiledNet& net = *tables->net;
    stamp = collected_at_ = 0;
    origin = 0;
    dirty_count = 0;
    forget_shared_terms();
    for (TransitionSlot slot = 0; slot < transitions.size(); ++slot)
        transitions[slot] = {.hot = tables->hot_data[slot]};
    for (TransitionSlot slot = 0; slot < tables->transitions; ++slot) {
        if (tables->transition_info[slot].leader != slot)
            transitions[slot].unmet = 1;  // It is never enabled, since its leader stands for it.
    }
    for (auto* averages : {&rewards, &blocked, &frozen}) std::ranges::fill(*averages, TimeWeighted{});
    std::ranges::fill(collected_firings_, 0);
    counted.clear();  // The previous run may have gone on after its last `collect`.
    controls.clear();
    for (DurationBlock& block : blocks_) block.count = 0;
    for (Population& population : populations) {
        population.time_with.assign(1, 0);
        population.customers = population.max_customers = 0;
        population.since = 0;
    }
    std::ranges::fill(tallies, Tally{});
    log.clear();
    for (PlaceId p = 0; p < places.size(); ++p) {
        if (p == tables->source || p == tables->sink) continue;
        const Tokens initial = p < tables->source ? net.places[p].initial : 0;
        PlaceState& place = places[p];
        place.fifo.clear();
        place.area = 0;
        place.tokens = 0;
        reach_new_max(place, initial);
        place.tokens = initial;
        for (const Watcher& watcher : watchers_of(place)) {
            if (!watcher.interval.holds(place.tokens))
                transitions[watcher.slot].unmet += std::int64_t{1} << watcher.shift;
        }
        if (tables->uses_64_bit_time) create_tokens(p, place.tokens);
    }
}

void SimulationState::create_tokens(PlaceId place, Tokens count) {
    if (tables->places[place].storage != Storage::fifo) return;
    for (Tokens i = 0; i < count; ++i) places[place].fifo.push() = {stamp, stamp};
    if (const FlowId flow = tables->followed_flow(place); flow != none)
        change_population(populations[flow], count, stamp);
}

void SimulationState::reach_new_max(PlaceState& place, Tokens tokens) {
    const auto id = static_cast<PlaceId>(&place - places.data());
    if (tokens < 0) {
        const net::Place& full = tables->net->places[id];
        fail(full.position, "the tokens in " + quote(full.name) + " overflow 64 bits",
             "Give the place a capacity, or end the run sooner");
    }
    place.max = tokens;
    // This spares a look at the tables, which are seldom in the cache.
    if (tokens <= place.fifo.capacity()) return;
    if (tables->places[id].storage == Storage::count) return;
    check_tracked(id, tokens);
    if (tables->places[id].storage == Storage::fifo) place.fifo.reserve(tokens, buffer_pool_);
}

void SimulationState::check_tracked(PlaceId place, Tokens tokens) const {
    if (tokens <= EngineTables::max_tracked) return;
    const net::Place& full = tables->net->places[place];
    throw Error(full.position,
                quote(full.name) + " would hold " + std::to_string(tokens) + " tokens, but at most " +
                    std::to_string(EngineTables::max_tracked) + " can be followed one by one" + circumstances(),
                "Give it a capacity, end the run sooner, or declare flows that leave it out",
                DiagnosticCode::too_many_tokens, full.name);
}

void SimulationState::throw_rate_too_high(const net::Transition& transition) const {
    fail(transition.position,
         "the rate of " + quote(transition.name) + " has grown too high for the net's tick of time",
         "Bound the rate or the servers, or make the transition immediate in such markings");
}

void SimulationState::grow_histogram(Population& population, std::uint64_t max_customers) {
    population.max_customers = max_customers;
    population.time_with.resize(max_customers + 1);
}

void SimulationState::record_all(DurationBlock& block, std::span<const double> durations) const {
    while (block.step > 0 && !durations.empty()) {
        const auto count =
            static_cast<std::uint32_t>(std::min<std::size_t>(durations.size(), block.size - block.count));
        std::copy_n(durations.begin(), count, block.durations + std::exchange(block.count, block.count + count));
        durations = durations.subspan(count);
        flush_if_full(block, stamp);
    }
}

void SimulationState::flush(DurationBlock& block, double born) const {
    const std::uint32_t count = std::exchange(block.count, 0);
    if (sink == nullptr || count == 0) return;
    if (prompt_) return sink->take_one(series_of(block), *block.durations, stamp - born);
    sink->take(series_of(block), {block.durations, count});
}

double SimulationState::evaluate(const net::Formula& formula) const {
    return formula.evaluate([this](net::Op op, std::uint32_t index) { return variable(op, index); });
}

double SimulationState::evaluate_shared_term(std::uint32_t index) const {
    return (known_terms_[index] = {evaluate(tables->shared_terms[index]), marking_serial_}).value;
}

void SimulationState::refresh_reward(TransitionSlot slot) {
    const std::uint32_t reward = slot - tables->transitions;
    rewards[reward].set(evaluate(*tables->rewards[reward].formula), stamp);
}

void SimulationState::rebase() {
    for (PlaceId p = 0; p < tables->source; ++p) {
        PlaceState& place = places[p];
        place.area += static_cast<double>(place.tokens) * stamp;
        for (std::uint32_t i = 0; i < place.fifo.size(); ++i) place.fifo[i].rebase(stamp);
    }
    for (TransitionState& transition : transitions) transition.busy += static_cast<double>(transition.clocks) * stamp;
    for (auto* averages : {&rewards, &blocked, &frozen}) {
        for (TimeWeighted& average : *averages) average.since -= stamp;
    }
    for (Population& population : populations) population.since -= stamp;
    for (Tally& tally : tallies) tally.sum += tally.level * stamp;
    collected_at_ -= stamp;
    stamp = 0;
}

void SimulationState::collect(Accumulators& into) {
    for (std::uint32_t reward = 0; reward < rewards.size(); ++reward)
        into.reward_areas[reward] += collect_reward(reward);
    into.time += stamp - std::exchange(collected_at_, stamp);
    into.lateness += std::exchange(counted.lateness, 0);
    for (PlaceId p = 0; p < into.places.size(); ++p) {
        PlaceState& place = places[p];
        into.places[p].area += drain(place.area, place.tokens, stamp);
        into.places[p].added += std::exchange(counted.places[p].added, 0);
        into.places[p].max = std::max(into.places[p].max, std::exchange(place.max, place.tokens));
    }
    for (TransitionSlot slot = 0; slot < tables->transitions; ++slot) collect_transition(slot, into);
    for (FlowId f = 0; f < into.flows.size(); ++f) {
        change_population(populations[f], 0, stamp);
        drain(populations[f].time_with, into.flows[f].time_with);
        grow_histogram(populations[f], populations[f].customers);
        into.flows[f].lost += std::exchange(counted.flows[f].lost, 0);
    }
    for (std::size_t i = 0; i < tallies.size(); ++i) {
        const double offset = tallies[i].level * stamp;
        into.tallies[i] += std::exchange(tallies[i].sum, -offset) + offset;
    }
    drain(counted.removed, into.removed);
    drain(counted.offered, into.offered);
    controls.collect(into.controls, *this);
    for (DurationBlock& block : blocks_) flush(block, stamp);
}

/// Returns the reward's integral. A linear reward reads the areas of places, so call this before they are drained.
double SimulationState::collect_reward(std::uint32_t reward) {
    const RateReward& info = tables->rewards[reward];
    if (info.watched) return drain(rewards[reward], stamp);
    refresh_reward(tables->transitions + reward);
    if (!info.linear) return 0;
    double area = info.linear->constant * (stamp - collected_at_);
    for (const auto& [place, coefficient] : info.linear->terms) {
        area += coefficient * (places[place].area + static_cast<double>(places[place].tokens) * stamp);
    }
    return area;
}

void SimulationState::collect_transition(TransitionSlot slot, Accumulators& into) {
    TransitionState& state = transitions[slot];
    const TransitionInfo& info = tables->transition_info[slot];
    const TransitionId id = tables->id_of(slot);
    const auto firings = static_cast<double>(state.firings - std::exchange(collected_firings_[slot], state.firings));
    Accumulators::Transition& accumulators = into.transitions[id];
    accumulators.firings += firings;
    accumulators.busy += drain(state.busy, state.clocks, stamp);
    accumulators.blocked += drain(blocked[slot], stamp);
    accumulators.frozen += drain(frozen[slot], stamp);
    accumulators.lost += std::exchange(counted.transitions[id].lost, 0);
    if (state.hot.firing_method == FiringMethod::general_rules || firings == 0) return;
    for (std::size_t i = 0; i < info.effects.size(); ++i) {
        const net::ArcEffect& effect = info.transition->effects[i];
        const double change = firings * static_cast<double>(effect.change());
        if (change < 0) into.removed[info.effects[i].outlet] -= change;
        if (change > 0) into.places[effect.place].added += change;
    }
    for (const Move& move : state.hot.moves.of(tables->moves)) {
        if (move.population_change > 0)
            into.offered[std::ranges::find(info.crossings, move.flow, &Crossing::flow)->entrance] += firings;
    }
}

std::string SimulationState::circumstances() const {
    const net::CompiledNet& net = *tables->net;
    std::vector<std::string> marked;
    for (PlaceId p = 0; p < net.shown_places(); ++p) {
        if (places[p].tokens != 0) marked.push_back(net.places[p].name + " = " + std::to_string(places[p].tokens));
    }
    std::ostringstream text;
    text.precision(10);
    text << " (at time " << tables->timebase.time(origin + rounded<Ticks>(stamp)) << ", with "
         << (marked.empty() ? "no tokens" : listed(marked)) << ")";
    return text.str();
}

void SimulationState::fail(const SourcePosition& position, const std::string& cause, const std::string& hint) const {
    throw Error(position, cause + circumstances(), hint);
}

void SimulationState::fail(const net::Formula& formula, const std::string& cause, const std::string& hint) const {
    formula.throw_error(cause + circumstances(), hint);
}

}  // namespace pnsim::simulation
