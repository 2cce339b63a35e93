#include "simulation/stall.hpp"

#include <algorithm>
#include <set>

#include "model/words.hpp"

namespace pnsim::simulation {
namespace {

constexpr std::uint64_t suspicious = 1U << 20U;
constexpr std::uint64_t patience = 1U << 22U;
/// For a place that an expression reads, so that there is no telling where its growth ends.
constexpr std::uint64_t patience_with_formulas = 1U << 25U;
/// A place that changes by less than one token in this many steps is only wandering.
constexpr std::uint64_t steps_per_token = 1024;

}  // namespace

void StallCheck::stalled(const Board& board, std::uint64_t steps) {
    const std::uint64_t before = steps_;
    steps_ += steps;
    if (before < suspicious && steps_ >= suspicious) {
        marking_.clear();
        firings_.clear();
        for (const PlaceState& place : board.places) marking_.push_back(place.tokens);
        for (const TransitionState& transition : board.transitions) firings_.push_back(transition.firings);
    }
    if (before / patience == steps_ / patience || is_heading_for_an_end(board)) return;

    const Plan& plan = *board.plan;
    std::set<TransitionId> loop;
    for (Rank rank = 0; rank < plan.transitions; ++rank) {
        if (board.transitions[rank].firings > firings_[rank] + 1) loop.insert(plan.details[rank].transition->origin);
    }
    std::vector<std::string> names;
    names.reserve(loop.size());
    for (const TransitionId t : loop) names.push_back(quote(plan.net->transitions[t].name));
    const bool untimed = plan.first_timed == plan.transitions;
    board.fail(loop.empty() ? plan.net->position : plan.net->transitions[*loop.begin()].position,
               listed(names) + (names.size() == 1 ? " fires" : " fire") + " without end while no time passes",
               untimed ? "The net has no delays; add some, as with --set 'NAME.delay=exponential(rate=1)'"
                       : "Give a transition of the loop a delay, or a way to become disabled");
}

bool StallCheck::is_heading_for_an_end(const Board& board) const {
    const auto least_change = static_cast<Tokens>(steps_ / steps_per_token);
    for (PlaceId p = 0; p < board.plan->source; ++p) {
        const PlaceState& place = board.places[p];
        if (marking_[p] - place.tokens >= least_change) return true;
        if (place.tokens - marking_[p] < least_change) continue;
        if (place.quiet == net::unlimited ? steps_ < patience_with_formulas : place.tokens < place.quiet) return true;
    }
    return false;
}

}  // namespace pnsim::simulation
