// Estimates the frequency of each level as a product of ratios between neighbours.
#include "experiment/splitting/levels.hpp"

#include <algorithm>

namespace pnsim::experiment::splitting {
namespace {

constexpr double enough_sightings = 24;
/// A round adds levels only until the copies have grown by this factor. Beyond, the way that leads there most often
/// may not have been seen yet, and a level that seems too rare would get far too many copies.
constexpr double max_growth_per_round = 64;
constexpr double max_copies = 1e290;
constexpr double max_main_share = 0.6;
constexpr double min_main_share = 0.01;

}  // namespace

// A ratio between neighbours is much better known than the frequency of a high level, in which the errors of all lower
// levels add up. So the rounds are pooled ratio by ratio.
void Levels::learn(std::span<const Crossings> round, double main_share) {
    for (std::size_t level = 0; level < totals_.size(); ++level) {
        const std::size_t below = level == 0 ? 0 : level - 1;
        totals_[level].below += copies_[below] * round[below].weight;
        totals_[level].own += copies_[below] * round[level].weight;
        totals_[level].sightings += round[level].sightings;
    }
    // The levels up to the busiest are the usual ones, and get no copies.
    if (frontier_ == 0) {
        const auto busiest = std::ranges::max_element(round, {}, &Crossings::weight);
        if (busiest->sightings < enough_sightings) return;
        busiest_ = frontier_ = static_cast<Level>(busiest - round.begin());
    }
    const double most = max_growth_per_round * copies_[frontier_];
    // Main runs may spend their effort on fast work beside a slow failure. If that can be forced, more copies are
    // better.
    const bool can_force = busiest_ > 0 && round[busiest_].by_leaps > 0.9 * round[busiest_].weight;
    is_growing_ = can_force && main_share > max_main_share && first_copies_ < max_copies;
    if (is_growing_) {
        const double growth = std::min(max_growth_per_round, 3 * main_share / (1 - main_share));
        first_copies_ = std::min(first_copies_ * growth, max_copies);
    } else if (main_share < min_main_share) {
        first_copies_ = std::max(1.0, first_copies_ / 4);
    }
    double rarity = copies_[busiest_] = first_copies_;
    for (Level level = busiest_ + 1; level < copies_.size(); ++level) {
        const Totals& totals = totals_[level];
        const bool is_seen = totals.sightings >= enough_sightings && totals.below > 0 && totals.own > 0;
        const double ratio = is_seen ? totals.below / totals.own : 1;
        if (level == frontier_ + 1 && is_seen && (rarity < most || ratio < 1.01)) ++frontier_;
        if (level <= frontier_) rarity = std::min(rarity * ratio, max_copies);
        copies_[level] = std::max(rarity, copies_[level - 1]);
    }
}

}  // namespace pnsim::experiment::splitting
