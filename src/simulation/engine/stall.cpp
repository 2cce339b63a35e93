// Decides whether many firings at one instant will ever end, and reports the loop if not.
#include "simulation/engine/stall.hpp"

#include <algorithm>
#include <set>

#include "support/words.hpp"

namespace pnsim::simulation {
namespace {

/// After this many steps at one instant, the marking and the counts of firings are noted.
constexpr std::uint64_t steps_before_snapshot = 1U << 20U;
/// Each time that this many more have passed, the state is compared with what was noted.
constexpr std::uint64_t steps_between_verdicts = 1U << 22U;
/// The limit while a place grows that a formula reads, since it is then unknown where the growth ends.
constexpr std::uint64_t max_steps_with_formulas = 1U << 25U;
/// A place that changes by less than one token in this many steps has no trend.
constexpr std::uint64_t steps_per_token = 1024;

}  // namespace

void StallCheck::stalled(const SimulationState& run_state, std::uint64_t steps) {
    const std::uint64_t before = steps_;
    steps_ += steps;
    if (before < steps_before_snapshot && steps_ >= steps_before_snapshot) {
        marking_.clear();
        firings_.clear();
        for (const PlaceState& place : run_state.places) marking_.push_back(place.tokens);
        for (const TransitionState& transition : run_state.transitions) firings_.push_back(transition.firings);
    }
    if (before / steps_between_verdicts == steps_ / steps_between_verdicts || is_heading_for_an_end(run_state)) return;

    const EngineTables& tables = *run_state.tables;
    std::set<TransitionId> loop;
    for (TransitionSlot slot = 0; slot < tables.transitions; ++slot) {
        if (run_state.transitions[slot].firings > firings_[slot] + 1)
            loop.insert(tables.transition_info[slot].transition->origin);
    }
    std::vector<std::string> names;
    names.reserve(loop.size());
    for (const TransitionId t : loop) names.push_back(quote(tables.net->transitions[t].name));
    const bool untimed = tables.first_timed == tables.transitions;
    run_state.fail(loop.empty() ? tables.net->position : tables.net->transitions[*loop.begin()].position,
                   listed(names) + (names.size() == 1 ? " fires" : " fire") + " without end while no time passes",
                   untimed ? "The net has no delays; add some, as with `set()` 'NAME.delay=exponential(rate=1)'"
                           : "Give a transition of the loop a delay, or a way to become disabled");
}

bool StallCheck::is_heading_for_an_end(const SimulationState& run_state) const {
    const auto min_change = static_cast<Tokens>(steps_ / steps_per_token);
    for (PlaceId p = 0; p < run_state.tables->source; ++p) {
        const PlaceState& place = run_state.places[p];
        if (marking_[p] - place.tokens >= min_change) return true;
        if (place.tokens - marking_[p] < min_change) continue;
        if (place.threshold == net::unlimited ? steps_ < max_steps_with_formulas : place.tokens < place.threshold)
            return true;
    }
    return false;
}

}  // namespace pnsim::simulation
