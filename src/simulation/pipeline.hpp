#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "simulation/plan.hpp"

namespace pnsim::simulation {

/// The transitions whose data Lookahead is fetching, by the turn at which they came in.
struct Pipeline {
    struct Visit {
        static constexpr std::uint32_t most_told = 2;

        Rank rank = none;
        std::uint32_t count = 0;
        /// First the watchers that its firing will tell, then their ranks.
        std::array<std::uint32_t, most_told> told{};
        SeriesId filling = no_series;  ///< its firing will fill that block
    };

    static constexpr unsigned length = 32;

    explicit Pipeline(const Plan& plan) {
        if (plan.transitions <= Plan::most_in_the_cache) return;
        lanes.resize(1 + Visit::most_told);
        lanes[0].fill({.rank = plan.first_timed});
    }

    std::vector<std::array<Visit, length>> lanes;  ///< for timed transitions, then for those that they tell
    unsigned turn = 0;
};

}  // namespace pnsim::simulation
