// The state of Lookahead, which must outlast each call of the inner loop.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

/// The transitions whose data Lookahead is prefetching, in circular buffers indexed by the turn at which they came in.
struct Pipeline {
    /// One predicted firing on its way through the stages.
    struct Visit {
        static constexpr std::uint32_t max_notified = 2;

        TransitionSlot slot = none;
        std::uint32_t count = 0;
        /// The indices of the watchers that the firing will notify. A later stage replaces them by their slots.
        std::array<std::uint32_t, max_notified> notified{};
        SeriesId filling = no_series;  ///< The series whose block the firing will fill.
    };

    static constexpr unsigned length = 32;

    explicit Pipeline(const EngineTables& tables) {
        if (tables.transitions <= EngineTables::max_in_the_cache) return;
        lanes.resize(1 + Visit::max_notified);
        lanes[0].fill({.slot = tables.first_timed});
    }

    /// The first is for timed transitions, and the others for the immediate ones that those notify.
    std::vector<std::array<Visit, length>> lanes;
    unsigned turn = 0;
};

}  // namespace pnsim::simulation
