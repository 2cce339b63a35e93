// Tells a queue that grows without bound from one that is only slow to fill.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "net/semantics/saturation.hpp"
#include "statistics/run_snapshot.hpp"

namespace pnsim::statistics {

/// Compares independent runs at the ends of time windows that double in length. The gain of an overloaded queue doubles
/// too, in nearly every run. At a load just under 1 it grows by a factor of at most sqrt(2), and often falls.
class InstabilityDetector {
public:
    using Runs = std::span<const RunSnapshot>;

    explicit InstabilityDetector(const simulation::EngineTables& tables);

    void observe(Runs runs);

    /// The outcome of the test for instability.
    struct Verdict {
        /// These places grow in proportion to time, and nothing in the net changes as they grow further.
        std::vector<net::PlaceId> unstable;
        /// A dependence on the marking that might yet stop the growth, so that no place can be called unstable.
        std::optional<net::Dependence> may_still_change;
    };

    /// Set `last_look` if no further window will be observed. Weaker evidence of growth is then accepted.
    [[nodiscard]] Verdict judge(Runs runs, bool last_look) const;
    /// The number of further windows until every steadily falling place is empty, or 0 if none is falling.
    [[nodiscard]] double windows_until_drained() const { return windows_until_drained_; }
    /// The tokens gained, over all runs, by the places that store tokens individually and so use memory for each.
    [[nodiscard]] double tracked_gain() const { return tracked_gain_; }

private:
    /// The growth of one place in one run.
    struct Track {
        Tokens level = 0;
        double gain = 0;
        int doublings = 0;  ///< the number of consecutive windows in which the gain doubled
    };
    /// The growth of one place, averaged over the runs.
    struct Place {
        double level = 0;
        double gain = 0;
        int doublings = 0;
        bool rising = false;
        bool runaway = false;  ///< at least one run alone shows unbounded growth
    };

    const simulation::EngineTables& tables_;
    const net::CompiledNet& net_;
    std::vector<Place> places_;
    std::vector<Track> tracks_;  ///< by place and run
    double windows_until_drained_ = 0;
    double tracked_gain_ = 0;
};

}  // namespace pnsim::statistics
