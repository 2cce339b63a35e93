// An interval becomes a uniform delay with the same ends. One without an end has no distribution, so its `max` is open.
#include "formats/tina/interval.hpp"

#include <algorithm>

#include "model/names.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::formats {

void FiringInterval::narrow(const FiringInterval& other, const Transition& transition, const SourcePosition& position) {
    if (other.low >= low) is_open_below = other.is_open_below || (other.low == low && is_open_below);
    if (other.high <= high) is_open_above = other.is_open_above || (other.high == high && is_open_above);
    low = std::max(low, other.low);
    high = std::min(high, other.high);
    if (low < high || (low == high && !is_open_below && !is_open_above)) return;
    throw Error(position, "the interval of " + called(transition) + " permits no time",
                "Write the earliest time first, as in [1,2], and let a transition's intervals overlap");
}

void set_interval(Transition& transition, const FiringInterval& interval, const SourcePosition& position) {
    const std::string low = number_text(interval.low);
    const std::string high =
        interval.has_end()
            ? (interval.is_open_above ? "below=" : "max=") + number_text(interval.high)
            : "max=unknown(\"Tina's interval from " + low + " has no end, so it gives no distribution\")";
    const std::string uniform = (interval.is_open_below ? "uniform(above=" : "uniform(min=") + low + ", " + high + ")";
    set(transition, "delay", interval.is_point() ? low : uniform, position);
    transition.clock = ClockRule::intermediate;
}

void note_uniform_intervals(Net& net) {
    net.notes.emplace_back("Each of Tina's bounded intervals is taken as a uniform distribution.");
}

}  // namespace pnsim::formats
