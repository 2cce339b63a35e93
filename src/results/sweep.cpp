#include "pnsim/results/sweep.hpp"

namespace pnsim {

std::string SweepResults::label(const SweepPoint& point) const {
    std::string text;
    for (std::size_t f = 0; f < factors.size(); ++f) text += (f > 0 ? ", " : "") + factors[f] + "=" + point.values[f];
    return text;
}

std::string_view name_of(GoalVerdict verdict) {
    constexpr std::array<std::string_view, 3> names{"met", "undecided", "missed"};
    return names.at(static_cast<std::size_t>(verdict));
}

}  // namespace pnsim
