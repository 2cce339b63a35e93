// Tests for linear growth of a marking, then checks by interval arithmetic that nothing in the net can end it.

#include "statistics/instability_detector.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pnsim::statistics {
namespace {

constexpr double doubling = 1.6;  // This lies between sqrt(2), for a random walk, and 2, for linear growth.
constexpr double min_share_rising = 0.9;
constexpr double min_t = 6;
constexpr double min_level = 1000;
constexpr double min_level_at_last_look = 20;
// A single run must grow for much longer to count as evidence. This finds a queue that is overloaded in only some runs.
constexpr int min_doublings_alone = 6;
constexpr Tokens min_level_alone = 100'000;

/// Whether the only priorities in the net serve the longest wait first. Longer queues then change no rule.
bool is_first_come_first_served(const net::CompiledNet& net) {
    return std::ranges::all_of(net.transitions, [](const net::Transition& transition) {
        const net::Formula& priority = transition.priority;
        if (transition.priority_class > 0) return false;
        return priority.is(1) || (priority.code().size() == 1 && priority.inspects_tokens());
    });
}

}  // namespace

InstabilityDetector::InstabilityDetector(const simulation::EngineTables& tables)
    : tables_(tables), net_(*tables.net), places_(net_.places.size()) {}

void InstabilityDetector::observe(Runs runs) {
    const bool first = tracks_.empty();
    tracks_.resize(places_.size() * runs.size());
    const auto count = static_cast<double>(runs.size());
    windows_until_drained_ = tracked_gain_ = 0;
    for (net::PlaceId p = 0; p < places_.size(); ++p) {
        if (net_.places[p].counter) continue;
        Place& place = places_[p];
        double rising = 0;
        double gain = 0;
        double squares = 0;
        place.level = 0;
        place.runaway = false;
        for (std::size_t r = 0; r < runs.size(); ++r) {
            Track& track = tracks_[p * runs.size() + r];
            const Tokens level = runs[r].tokens[p];
            const double own = first ? 0 : static_cast<double>(level - track.level);
            track = {level, own, track.gain > 0 && own > doubling * track.gain ? track.doublings + 1 : 0};
            place.runaway = place.runaway || (track.doublings >= min_doublings_alone && level >= min_level_alone);
            place.level += static_cast<double>(level) / count;
            rising += own > 0 ? 1 : 0;
            gain += own / count;
            squares += own * own / count;
        }
        const bool significant = std::abs(gain) > min_t * std::sqrt(std::max(0.0, squares - gain * gain) / (count - 1));
        const bool was_rising = std::exchange(place.rising, significant && rising >= min_share_rising * count);
        place.doublings = was_rising && place.rising && gain > doubling * place.gain ? place.doublings + 1 : 0;
        if (significant && gain < doubling * place.gain && place.gain < 0 && place.level >= 1) {
            windows_until_drained_ = std::max(windows_until_drained_, place.level / -gain);
        }
        place.gain = gain;
        if (tables_.places[p].storage != simulation::Storage::count) {
            // A token with a record takes about four times the memory.
            const double tokens_each = tables_.customers ? 4 : 1;
            tracked_gain_ +=
                std::max(0.0, place.level - static_cast<double>(net_.places[p].initial)) * count * tokens_each;
        }
    }
}

InstabilityDetector::Verdict InstabilityDetector::judge(Runs runs, bool last_look) const {
    if (windows_until_drained_ > 0) return {};
    std::vector<std::pair<net::PlaceId, double>> growing;
    Verdict verdict;
    bool certain = false;
    for (net::PlaceId p = 0; p < places_.size(); ++p) {
        const Place& place = places_[p];
        if (place.doublings == 0 && !place.runaway) continue;
        // When this bounded place is full, the growth of all the others may change too.
        if (net_.places[p].bound < net::unlimited) return {};
        const auto fullest = std::ranges::max_element(runs, {}, [&](const RunSnapshot& run) { return run.tokens[p]; });
        const double level = place.runaway ? static_cast<double>(fullest->tokens[p]) : place.level;
        const bool sure =
            place.doublings >= (last_look ? 1 : 2) && level >= (last_look ? min_level_at_last_look : min_level);
        certain = certain || sure || place.runaway;
        // The growth that was measured began at about half the present level.
        growing.emplace_back(p, std::floor(level / 2));
        // Once one place is certainly unstable, the others that grow with it are reported too.
        if (level >= min_level_at_last_look) verdict.unstable.push_back(p);
    }
    if (!certain) return {};

    net::Region region(net_, {}, 0);
    for (const auto& [place, level] : growing) {
        region.tokens[place] = {level, net::infinity};
        region.grows[place] = true;
    }
    for (const net::Dependence& dependence : net::dependences(net_, region)) {
        if (dependence.kind == net::Dependence::Kind::priority && is_first_come_first_served(net_)) continue;
        return {.may_still_change = dependence};
    }
    return verdict;
}

}  // namespace pnsim::statistics
