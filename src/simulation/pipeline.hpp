#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "simulation/board.hpp"

namespace pnsim::simulation {

/// The transitions whose data Lookahead is fetching, by the turn at which they came in.
struct Pipeline {
    struct Visit {
        static constexpr std::uint32_t most_told = 2;

        Rank rank = none;
        std::uint32_t count = 0;
        std::array<std::uint32_t, most_told>
            told{};                      ///< first the watchers that its firing will tell, then their ranks
        const Block* filling = nullptr;  ///< one that its firing will fill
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
