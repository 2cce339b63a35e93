// Chooses a fixed time step from a pilot run: a round number below a tenth of the busiest transition's mean gap.

#include <algorithm>
#include <cmath>

#include "pnsim/experiment/run.hpp"
#include "pnsim/net/flatten.hpp"
#include "pnsim/simulation/simulation.hpp"

namespace pnsim {

double automatic_step(const Net& given, std::uint64_t seed) {
    constexpr std::uint64_t pilot_firings = 100'000;
    const Flat flat(given);
    Simulation pilot(flat.net(), {.seed = seed});
    // A transition that fires several times at one instant is one event.
    std::vector<double> last(flat.net().transitions.size());
    std::vector<double> events(last.size());
    double end = 0;
    pilot.run_for(pilot_firings, [&](const Firing& firing) {
        const auto t = static_cast<std::size_t>(firing.transition);
        events[t] += firing.time > last[t] ? 1 : 0;
        end = last[t] = firing.time;
    });
    if (end <= 0) {
        throw Error(SourcePosition::in("`RunOptions::step`"), "no time passes in this net, so no step follows from it",
                    "Give a length of model time");
    }
    const double tenth = end / *std::ranges::max_element(events) / 10;
    const double decade = std::floor(std::log10(tenth));
    // Dividing by a power of ten gives the nearest double to 0.002, where multiplying by its reciprocal may not.
    const auto round = [&](double digit) {
        return decade < 0 ? digit / std::pow(10, -decade) : digit * std::pow(10, decade);
    };
    if (round(5) <= tenth) return round(5);
    return round(round(2) <= tenth ? 2 : 1);
}

}  // namespace pnsim
