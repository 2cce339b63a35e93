#include "simulation/fast_paths.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pnsim::simulation {
namespace {

constexpr int most_dense_transitions = 4;

std::vector<DenseTest> dense_tests(const TransitionNeeds& needs) {
    std::vector<DenseTest> tests;
    for (const net::Test& test : needs.tests) {
        if (test.low > 0) tests.push_back({test.place, +1, test.low});
        if (test.high < net::unlimited) tests.push_back({test.place, -1, test.high});
    }
    return tests;
}

}  // namespace

bool fits_narrow_time(const Plan& plan) {
    if (plan.step > 0 || !plan.net->schedules.empty()) return false;
    if (std::ranges::count(plan.places, Storage::lineup, &PlacePlan::storage) > 0 ||
        std::ranges::count(plan.batches, true) > 0)
        return false;
    const double range = std::min(0x1p52, std::ldexp(1.0, 61 - static_cast<int>(plan.rank_bits())));
    for (Rank rank = 0; rank < plan.transitions; ++rank) {
        const Detail& detail = plan.details[rank];
        const net::Transition& transition = *detail.transition;
        const Action& action = plan.actions[rank];
        if (action.refresh == Refresh::elaborate || action.taking > Taking::picked) return false;
        if (!transition.priority.is_constant() || !transition.weight.is_constant()) return false;
        if (transition.is_timed() && !(detail.sampler.delay().longest() * plan.timebase.per_unit() < range)) {
            return false;
        }
    }
    return true;
}

void make_dense(Plan& plan, const Needs& needs) {
    if (plan.transitions > most_dense_transitions || plan.transitions < 2) return;
    if (std::ranges::any_of(plan.probes, &Probe::watched)) return;
    DenseShape shape{static_cast<int>(plan.transitions), 1, 1};
    for (Rank rank = 0; rank < plan.transitions; ++rank) {
        const Action& action = plan.actions[rank];
        if (action.refresh > Refresh::immediate || action.moves.of(plan.moves).size() > 1) return;
        shape.tests = std::max(shape.tests, static_cast<int>(dense_tests(needs.transitions[plan.id_of(rank)]).size()));
        shape.changes = std::max(shape.changes, static_cast<int>(action.changes.of(plan.changes).size()));
    }
    if (shape.tests > 2 || shape.changes > 3) return;
    if (shape.tests == 2 || shape.changes == 3) shape = {shape.transitions, 2, 3};
    std::vector<Change> changes;
    std::vector<Move> moves;
    for (Rank rank = 0; rank < plan.transitions; ++rank) {
        Action& action = plan.actions[rank];
        std::ranges::copy(action.changes.of(plan.changes), std::back_inserter(changes));
        std::ranges::copy(action.moves.of(plan.moves), std::back_inserter(moves));
        std::ranges::copy(dense_tests(needs.transitions[plan.id_of(rank)]), std::back_inserter(plan.dense_tests));
        const auto width = static_cast<std::uint32_t>(shape.changes);
        action.changes = {rank * width, (rank + 1) * width};
        if (!plan.moves.empty()) action.moves = {rank, rank + 1};
        changes.resize(action.changes.end, {.place = plan.sink});
        moves.resize(action.moves.end, plan.idle_move());
        plan.dense_tests.resize(std::size_t{rank + 1} * static_cast<std::size_t>(shape.tests), {.place = plan.source});
    }
    for (Rank rank = 0; rank < plan.transitions; ++rank) {
        for (const DenseTest& test : plan.dense_tests) {
            const auto own = plan.actions[rank].changes.of(changes);
            const auto change = std::ranges::find(own, test.place, &Change::place);
            plan.dense_effects.push_back(change == own.end() ? 0 : test.sign * change->delta);
        }
        for (Rank other = 0; other < plan.transitions; ++other) plan.dense_effects.push_back(other == rank ? -1 : 0);
    }
    plan.changes = std::move(changes);
    plan.moves = std::move(moves);
    plan.dense = shape;
}

}  // namespace pnsim::simulation
