// Finds the phases of a delay from a sample of each, which needs no formula for its law.
#include "experiment/splitting/ageing.hpp"

#include <algorithm>
#include <utility>

#include "simulation/random/remaining_delay.hpp"

namespace pnsim::experiment::splitting {

std::size_t Ageing::phase_at(double age) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(phases, age, {}, &Phase::end) - phases.begin());
}

std::optional<Ageing> ageing_of(const simulation::EngineTables& tables, net::TransitionId id) {
    constexpr std::size_t max_phases = 24;
    constexpr int draws = 1024;
    const simulation::TransitionInfo& info = tables.transition_info[tables.slots[id]];
    const net::Transition& transition = *info.transition;
    const Distribution law = transition.delay.law;
    if (!transition.is_timed() || !info.constant_delay || is_exponential(law) || law == Distribution::fixed ||
        law == Distribution::trace || transition.max_clocks > 1 || !transition.speed.is(1))
        return std::nullopt;

    simulation::Random random({}, info.stream, simulation::Purpose::delay);
    double end = 0;
    for (int i = 0; i < draws; ++i) end += info.sampler.draw(random) / draws;
    if (!(end > 0 && end < net::infinity)) return std::nullopt;
    const double usual_rate = 1 / end;
    Ageing ageing{.transition = id};
    for (double age = 0; ageing.phases.size() < max_phases; age = std::exchange(end, 2 * end)) {
        double time = 0;
        double fired = 0;
        double passed = 0;
        for (int i = 0; i < draws; ++i) {
            const std::optional<double> delay = simulation::draw_beyond(info.sampler, age, random);
            if (!delay) continue;
            time += std::min(*delay, end) - age;
            ++(*delay < end ? fired : passed);
        }
        if (fired + passed == 0) break;
        ageing.phases.push_back({end, fired / time, passed / time});
        if (passed == 0) break;
    }
    const auto is_slow = [&](const Ageing::Phase& phase) { return phase.rate_of_firing < usual_rate / 2; };
    if (ageing.phases.size() < 2 || std::none_of(ageing.phases.begin() + 1, ageing.phases.end(), is_slow))
        return std::nullopt;
    Ageing::Phase& last = ageing.phases.back();
    last = {net::infinity, last.rate_of_firing + last.rate_of_passing, 0};
    return ageing;
}

}  // namespace pnsim::experiment::splitting
