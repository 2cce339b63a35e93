// Checks the conditions of the faster paths, and builds the tables of the dense one.
#include "simulation/fast/fast_paths.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pnsim::simulation {
namespace {

std::vector<DenseTest> dense_tests(const TransitionNeeds& needs) {
    std::vector<DenseTest> tests;
    for (const net::Test& test : needs.tests) {
        if (test.low > 0) tests.push_back({test.place, +1, test.low});
        if (test.high < net::unlimited) tests.push_back({test.place, -1, test.high});
    }
    return tests;
}

}  // namespace

bool fits_64_bit_time(const EngineTables& tables) {
    if (tables.step > 0 || !tables.net->schedules.empty()) return false;
    if (std::ranges::count(tables.places, Storage::token_queue, &PlaceInfo::storage) > 0 ||
        std::ranges::count(tables.batches, true) > 0)
        return false;
    const double range = std::min(0x1p52, std::ldexp(1.0, 61 - static_cast<int>(tables.slot_bits())));
    for (TransitionSlot slot = 0; slot < tables.transitions; ++slot) {
        const TransitionInfo& info = tables.transition_info[slot];
        const net::Transition& transition = *info.transition;
        const HotData& hot = tables.hot_data[slot];
        if (hot.refresh == Refresh::general_rules || hot.firing_method > FiringMethod::losing) return false;
        if (!transition.priority.is_constant() || !transition.weight.is_constant()) return false;
        if (transition.is_timed() && !(info.sampler.delay().longest() * tables.timebase.per_unit() < range)) {
            return false;
        }
    }
    return true;
}

void make_dense(EngineTables& tables, const Needs& needs) {
    if (tables.transitions > DenseShape::max_transitions || tables.transitions < 2) return;
    if (std::ranges::any_of(tables.rewards, &RateReward::watched)) return;
    DenseShape shape{static_cast<int>(tables.transitions), 1, 1};
    for (TransitionSlot slot = 0; slot < tables.transitions; ++slot) {
        const HotData& hot = tables.hot_data[slot];
        if (hot.refresh > Refresh::immediate || hot.firing_method != FiringMethod::front ||
            hot.moves.of(tables.moves).size() > 1)
            return;
        shape.tests =
            std::max(shape.tests, static_cast<int>(dense_tests(needs.transitions[tables.id_of(slot)]).size()));
        shape.changes = std::max(shape.changes, static_cast<int>(hot.changes.of(tables.changes).size()));
    }
    if (shape.tests > 2 || shape.changes > 3) return;
    if (shape.tests == 2 || shape.changes == 3) shape = {shape.transitions, 2, 3};
    std::vector<Change> changes;
    std::vector<Move> moves;
    for (TransitionSlot slot = 0; slot < tables.transitions; ++slot) {
        HotData& hot = tables.hot_data[slot];
        std::ranges::copy(hot.changes.of(tables.changes), std::back_inserter(changes));
        std::ranges::copy(hot.moves.of(tables.moves), std::back_inserter(moves));
        std::ranges::copy(dense_tests(needs.transitions[tables.id_of(slot)]), std::back_inserter(tables.dense_tests));
        const auto width = static_cast<std::uint32_t>(shape.changes);
        hot.changes = {slot * width, (slot + 1) * width};
        if (!tables.moves.empty()) hot.moves = {slot, slot + 1};
        changes.resize(hot.changes.end, {.place = tables.sink});
        moves.resize(hot.moves.end, tables.idle_move());
        tables.dense_tests.resize(std::size_t{slot + 1} * static_cast<std::size_t>(shape.tests),
                                  {.place = tables.source});
    }
    for (const DenseTest& test : tables.dense_tests) {
        for (TransitionSlot slot = 0; slot < tables.transitions; ++slot) {
            const auto own = tables.hot_data[slot].changes.of(changes);
            const auto change = std::ranges::find(own, test.place, &Change::place);
            tables.dense_effects.push_back(change == own.end() ? 0 : test.sign * change->delta);
        }
    }
    tables.changes = std::move(changes);
    tables.moves = std::move(moves);
    tables.dense = shape;
}

}  // namespace pnsim::simulation
