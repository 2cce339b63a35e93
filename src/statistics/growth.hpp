// Tells a queue that grows without bound from one that is only slow to fill.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "statistics/standing.hpp"

namespace pnsim::statistics {

/// Looks at independent runs at the ends of windows that double in length. In an overloaded queue the gain doubles
/// too, in nearly every run; in a queue at a load just under 1 it grows by the root of two at most, and often falls.
class Growth {
public:
    using Runs = std::span<const Standing>;

    explicit Growth(const simulation::Plan& plan);

    void observe(Runs runs);

    /// The places that grow in proportion to time, where nothing that the net says could stop that later on. With
    /// `last_look`, less growth suffices, because there will be no more.
    [[nodiscard]] std::vector<net::PlaceId> unstable(Runs runs, bool last_look) const;
    /// How many more such windows a steadily falling place will last; 0 if none is falling.
    [[nodiscard]] double windows_until_drained() const { return windows_until_drained_; }
    /// Tokens that all runs have gained, and that are kept one by one.
    [[nodiscard]] double tracked_gain() const { return tracked_gain_; }

private:
    struct Track {
        Tokens level = 0;
        double gain = 0;
        int doublings = 0;  ///< of the gain, in a row
    };
    struct Place {
        double threshold = 0;  ///< up to here, more tokens may change what can fire
        double level = 0;      ///< means over the runs
        double gain = 0;
        int doublings = 0;
        bool rising = false;
        bool runaway = false;  ///< in some run at least, beyond doubt
    };

    void find_thresholds();
    [[nodiscard]] bool is_all_in_service(net::PlaceId place, const Standing& run) const;

    const simulation::Plan& plan_;
    const net::CompiledNet& net_;
    std::vector<Place> places_;
    std::vector<std::vector<net::TransitionId>> unlimited_servers_;  ///< by place
    std::vector<Track> tracks_;                                      ///< by place and run
    double windows_until_drained_ = 0;
    double tracked_gain_ = 0;
};

}  // namespace pnsim::statistics
