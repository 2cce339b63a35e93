#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

/// The transitions whose data Lookahead is fetching, by the turn at which they came in.
struct Pipeline {
    struct Visit {
        static constexpr std::uint32_t max_told = 2;

        TransitionSlot slot = none;
        std::uint32_t count = 0;
        /// First the watchers that its firing will tell, then their ranks.
        std::array<std::uint32_t, max_told> told{};
        SeriesId filling = no_series;  ///< its firing will fill that block
    };

    static constexpr unsigned length = 32;

    explicit Pipeline(const EngineTables& tables) {
        if (tables.transitions <= EngineTables::max_in_the_cache) return;
        lanes.resize(1 + Visit::max_told);
        lanes[0].fill({.slot = tables.first_timed});
    }

    std::vector<std::array<Visit, length>> lanes;  ///< for timed transitions, then for those that they tell
    unsigned turn = 0;
};

}  // namespace pnsim::simulation
