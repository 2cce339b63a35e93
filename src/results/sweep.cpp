// Answers simple questions about a sweep's results.
#include "pnsim/results/sweep.hpp"

#include <algorithm>

namespace pnsim {

std::string SweepResults::label(const SweepPoint& point) const {
    std::string text;
    for (std::size_t f = 0; f < factors.size(); ++f) text += (f > 0 ? ", " : "") + factors[f] + "=" + point.values[f];
    return text;
}

std::size_t SweepResults::invalid_points() const {
    return static_cast<std::size_t>(std::ranges::count_if(points, &SweepPoint::is_invalid));
}

const Results* SweepResults::first_valid() const {
    const auto found = std::ranges::find_if_not(points, &SweepPoint::is_invalid);
    return found == points.end() ? nullptr : &found->results;
}

std::string_view name_of(GoalVerdict verdict) {
    constexpr std::array<std::string_view, 3> names{"met", "undecided", "missed"};
    return names.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Standing standing) {
    constexpr std::array<std::string_view, 5> names{"best", "tied", "worse", "infeasible", "unknown"};
    return names.at(static_cast<std::size_t>(standing));
}

}  // namespace pnsim
