// Changes the marking, the tokens and their statistics by a whole log of firings.
#include "simulation/fast/firing_log.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <numeric>

#include "simulation/engine/moves.hpp"

namespace pnsim::simulation {
namespace {

constexpr Tokens max_logged_change = std::numeric_limits<std::int16_t>::max() / Tokens{FiringLog::capacity};

/// Returns where the item is in the list, to which it is added if it is new.
std::size_t position_in(std::vector<std::uint32_t>& list, std::uint32_t item) {
    const auto position = static_cast<std::size_t>(std::ranges::find(list, item) - list.begin());
    if (position == list.size()) list.push_back(item);
    return position;
}

/// Makes one Move at each of those times. The tokens that it takes must be there already.
void move_all(SimulationState& run_state, const Move& row, const ResolvedMove& move, std::span<const Ticks64> times) {
    const bool puts = row.to != run_state.tables->sink;
    if (puts) run_state.reserve(*move.to, move.to->size() + std::ssize(times));
    // The compiler keeps the indices of local copies in registers.
    FifoBuffer from = *move.from;
    FifoBuffer to = *move.to;
    if (row.from == run_state.tables->source) {
        const double is_new = move.is_new;
        for (const Ticks64 time : times) to.push() = {to_double(time), is_new * to_double(time)};
        *move.to = to;
        return;
    }
    std::array<double, FiringLog::capacity> waits;  // NOLINT(*-member-init): filled next
    if (puts) {
        for (std::size_t i = 0; i < times.size(); ++i) {
            const Token& token = from.pop();
            waits[i] = to_double(times[i]) - token.since;
            to.push() = {to_double(times[i]), token.born};
        }
        *move.to = to;
    } else {
        std::array<double, FiringLog::capacity> sojourns;  // NOLINT(*-member-init): filled next
        for (std::size_t i = 0; i < times.size(); ++i) {
            const Token& token = from.pop();
            waits[i] = to_double(times[i]) - token.since;
            sojourns[i] = to_double(times[i]) - token.born;
        }
        run_state.record_all(*move.sojourn, std::span(sojourns).first(times.size()));
    }
    *move.from = from;
    run_state.record_all(*move.wait, std::span(waits).first(times.size()));
}

}  // namespace

/// The times of a log sorted by transition, and the levels, counted from where they were at its start.
struct LogPlayer::Columns {  // NOLINT(*-member-init): only the times before `ends` are read.
    /// A little more than a log holds, so that the columns do not share the sets of the cache.
    static constexpr std::uint64_t length = FiringLog::capacity + 8;

    std::array<Ticks64, length * DenseShape::max_transitions> times;
    /// Where each column ends, in 16 bits each. In one register they are quicker to update than in memory.
    std::uint64_t ends = length << 16U | 2 * length << 32U | 3 * length << 48U;
    std::array<std::array<std::int16_t, max_levels>, FiringLog::capacity> levels;  ///< After each firing.
    Levels peaks{};

    [[nodiscard]] std::span<const Ticks64> of(TransitionSlot slot) const {
        return {&times[slot * length], &times[static_cast<std::uint16_t>(ends >> 16 * slot)]};
    }
};

LogPlayer::LogPlayer(const EngineTables& tables) {
    for (const Change& change : tables.changes) {
        if (std::abs(change.delta) > max_logged_change) return;
        if (change.delta != 0) position_in(places_, change.place);
    }
    for (const Move& move : tables.moves) {
        if (move.population_change != 0) position_in(flows_, move.flow);
    }
    fits_ = places_.size() + flows_.size() < max_levels;
    for (TransitionSlot slot = 0; fits_ && slot < tables.transitions; ++slot) {
        for (const Change& change : tables.hot_data[slot].changes.of(tables.changes)) {
            if (change.delta != 0)
                effects_[slot][position_in(places_, change.place)] = static_cast<std::int16_t>(change.delta);
        }
        for (const Move& move : tables.hot_data[slot].moves.of(tables.moves)) {
            if (move.population_change == 0) continue;
            effects_[slot][places_.size() + position_in(flows_, move.flow)] =
                static_cast<std::int16_t>(move.population_change);
        }
    }
    has_choices_ = std::ranges::any_of(std::span(tables.hot_data).first(tables.first_timed), &HotData::may_tie);
    order_moves(tables);
}

/// Follows each route from its beginning. A dense net has one Move for each slot, or none at all.
void LogPlayer::order_moves(const EngineTables& tables) {
    const std::vector<Move>& moves = tables.moves;
    for (const Move& move : moves) {
        if (move.from != tables.source && std::ranges::count(moves, move.from, &Move::from) > 1) return;
        if (move.to != tables.sink && std::ranges::count(moves, move.to, &Move::to) > 1) return;
    }
    const auto is_idle = [&](const Move& move) { return move.from == tables.source && move.to == tables.sink; };
    for (auto first = moves.begin(); first != moves.end(); ++first) {
        if (is_idle(*first) || std::ranges::count(moves, first->from, &Move::to) > 0) continue;
        for (auto move = first; move != moves.end(); move = std::ranges::find(moves, move->to, &Move::from))
            movers_.push_back(static_cast<TransitionSlot>(move - moves.begin()));
    }
    has_fixed_routes_ = !tables.tells_entrances_apart &&
                        std::ssize(movers_) + std::ranges::count_if(moves, is_idle) == std::ssize(moves);
}

bool LogPlayer::can_play(const SimulationState& run_state) const {
    const auto has_room = [&](PlaceId p) {
        const bool is_counted = run_state.tables->places[p].storage == Storage::count;
        const Tokens most = is_counted ? net::unlimited : EngineTables::max_tracked;
        return run_state.places[p].tokens < most - std::numeric_limits<std::int16_t>::max();
    };
    if (has_choices_ && run_state.controls.is_on()) return false;
    return fits_ && !run_state.is_prompt() && std::ranges::all_of(places_, has_room);
}

std::uint64_t LogPlayer::play(SimulationState& run_state, const FiringLog& log) const {
    Columns columns;
    std::uint64_t ends = columns.ends;
    Levels levels{};
    Levels peaks{};
    for (std::size_t i = 0, count = log.count; i < count; ++i) {
        const TransitionSlot slot = log.slots[i];
        columns.times[static_cast<std::uint16_t>(ends >> 16 * slot)] = log.times[i];
        ends += std::uint64_t{1} << 16 * slot;
        levels += std::bit_cast<Levels>(effects_[slot]);
        std::memcpy(columns.levels[i].data(), &levels, sizeof(levels));
        peaks = levels > peaks ? levels : peaks;
    }
    columns.ends = ends;
    columns.peaks = peaks;
    if (run_state.controls.is_on()) note_draws(run_state, log, columns);
    change_marking(run_state, columns);
    if (has_fixed_routes_) {
        change_populations(run_state, log, columns);
        for (const TransitionSlot slot : movers_)
            move_all(run_state, run_state.tables->moves[slot], run_state.moves[slot], columns.of(slot));
    } else {
        const bool tells_entrances_apart = run_state.tables->tells_entrances_apart;
        for (std::size_t i = 0; i < log.count && !run_state.moves.empty(); ++i)
            apply_move<true>(run_state, run_state.moves[log.slots[i]], to_double(log.times[i]), tells_entrances_apart);
    }
    std::uint64_t firings = 0;
    for (TransitionSlot slot = 0; slot < run_state.tables->transitions; ++slot) {
        TransitionState& transition = run_state.transitions[slot];
        transition.firings += columns.of(slot).size();
        firings += columns.of(slot).size() * transition.hot.counts_as_firing;
    }
    return firings;
}

void LogPlayer::note_draws(SimulationState& run_state, const FiringLog& log, const Columns& columns) const {
    const auto rise_of = [&](FlowId flow, PlaceId place) {
        const std::vector<std::uint32_t>& list = flow != none ? flows_ : places_;
        const auto found = std::ranges::find(list, flow != none ? flow : place);
        const std::size_t first = flow != none ? places_.size() : 0;
        const std::size_t level = found == list.end() ? max_levels - 1 : first + (found - list.begin());
        return [&columns, level](const FiringLog::Draw& draw) -> Tokens { return columns.levels[draw.firing][level]; };
    };
    for (TransitionSlot slot = run_state.tables->first_timed; slot < run_state.tables->transitions; ++slot)
        run_state.controls.note_delays(slot, std::span(log.draws[slot]).first(log.draw_counts[slot]), rise_of);
}

void LogPlayer::change_marking(SimulationState& run_state, const Columns& columns) const {
    // No time is beyond 2^50, so these sums are exact.
    std::array<Ticks64, DenseShape::max_transitions> sums{};
    for (TransitionSlot slot = 0; slot < sums.size(); ++slot)
        sums[slot] = std::accumulate(columns.of(slot).begin(), columns.of(slot).end(), Ticks64{0});
    for (std::size_t level = 0; level < places_.size(); ++level) {
        PlaceState& place = run_state.places[places_[level]];
        if (const Tokens peak = place.tokens + columns.peaks[level]; peak > place.max)
            run_state.reach_new_max(place, peak);
        Ticks area = 0;
        for (TransitionSlot slot = 0; slot < sums.size(); ++slot) {
            place.tokens += effects_[slot][level] * std::ssize(columns.of(slot));
            area += Ticks{sums[slot]} * effects_[slot][level];
        }
        place.area -= to_double(area);
    }
}

void LogPlayer::change_populations(SimulationState& run_state, const FiringLog& log, const Columns& columns) const {
    for (std::size_t f = 0; f < flows_.size(); ++f) {
        const std::size_t level = places_.size() + f;
        Population& population = run_state.populations[flows_[f]];
        if (const std::uint64_t peak = population.customers + columns.peaks[level]; peak > population.max_customers)
            SimulationState::grow_histogram(population, peak);
        double* const at_start = &population.time_with[population.customers];
        std::ptrdiff_t rise = 0;
        double since = population.since;
        for (std::size_t i = 0; i < log.count; ++i) {
            const double now = to_double(log.times[i]);
            at_start[std::exchange(rise, columns.levels[i][level])] += now - std::exchange(since, now);
        }
        population.customers += static_cast<std::uint64_t>(rise);
        population.since = since;
    }
}

}  // namespace pnsim::simulation
