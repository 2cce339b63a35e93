// Tells a queue that grows without bound from one that is only slow to fill.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "net/semantics/saturation.hpp"
#include "statistics/run_snapshot.hpp"

namespace pnsim::statistics {

/// Looks at independent runs at the ends of windows that double in length. In an overloaded queue the gain doubles
/// too, in nearly every run; in a queue at a load just under 1 it grows by the root of two at most, and often falls.
class InstabilityDetector {
public:
    using Runs = std::span<const RunSnapshot>;

    explicit InstabilityDetector(const simulation::EngineTables& tables);

    void observe(Runs runs);

    struct Verdict {
        /// They grow in proportion to time, and nothing in the net changes as they grow further.
        std::vector<net::PlaceId> unstable;
        /// Why places that grow so cannot be called unstable.
        std::optional<net::Dependence> may_still_change;
    };

    /// With `last_look`, less growth suffices, because there will be no more.
    [[nodiscard]] Verdict judge(Runs runs, bool last_look) const;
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
        double level = 0;  ///< means over the runs
        double gain = 0;
        int doublings = 0;
        bool rising = false;
        bool runaway = false;  ///< in some run at least, beyond doubt
    };

    const simulation::EngineTables& tables_;
    const net::CompiledNet& net_;
    std::vector<Place> places_;
    std::vector<Track> tracks_;  ///< by place and run
    double windows_until_drained_ = 0;
    double tracked_gain_ = 0;
};

}  // namespace pnsim::statistics
