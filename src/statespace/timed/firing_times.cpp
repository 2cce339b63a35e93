// Solves difference constraints as longest paths, by the method of Bellman, Ford and Moore.
#include "statespace/timed/firing_times.hpp"

#include <algorithm>
#include <deque>
#include <numeric>

namespace pnsim::statespace::timed {

std::vector<double> earliest_times(std::size_t moments, std::vector<TimeConstraint> constraints,
                                   long double ticks_per_unit) {
    std::ranges::sort(constraints, {}, &TimeConstraint::first);
    // A time is whole ticks and a count of small steps, one for each strict bound on the way to it.
    std::vector<std::pair<__int128_t, std::int64_t>> times(moments);
    std::deque<Moment> changed(moments);
    std::iota(changed.begin(), changed.end(), Moment{0});
    std::vector<bool> is_queued(moments, true);
    for (; !changed.empty(); changed.pop_front()) {
        const Moment moment = changed.front();
        is_queued[moment] = false;
        for (const TimeConstraint& constraint :
             std::ranges::equal_range(constraints, moment, {}, &TimeConstraint::first)) {
            if (constraint.bound == no_bound) continue;
            const std::pair least(times[moment].first - ticks_of(constraint.bound),
                                  times[moment].second + (is_strict(constraint.bound) ? 1 : 0));
            if (least <= times[constraint.second]) continue;
            times[constraint.second] = least;
            if (!is_queued[constraint.second]) changed.push_back(constraint.second);
            is_queued[constraint.second] = true;
        }
    }
    // The step is as long as every constraint allows, so that it shows when the times are printed.
    long double step = 0.5L;
    long double next_step = 0.1L;
    for (const auto& [first, second, bound] : constraints) {
        const auto steps = static_cast<long double>(times[first].second - times[second].second);
        if (bound == no_bound || steps <= 0) continue;
        const auto slack = static_cast<long double>(ticks_of(bound) - times[first].first + times[second].first);
        for (; 1.01L * steps * step * ticks_per_unit > slack; next_step /= 10) step = next_step;
    }
    std::vector<double> found;
    found.reserve(moments);
    for (const auto& [ticks, steps] : times)
        found.push_back(static_cast<double>(static_cast<long double>(ticks) / ticks_per_unit +
                                            step * static_cast<long double>(steps)));
    return found;
}

}  // namespace pnsim::statespace::timed
