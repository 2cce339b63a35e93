// Runs differ only by what happened in them, so their scatter says nothing of an event that was too rare to happen.
// Such an event is forced in copies of the runs. What follows it, its excursion, shows how much it could add to a
// figure, and that amount is added to the figure's half-width.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "statistics/replication_data.hpp"
#include "statistics/sums.hpp"

namespace pnsim::statistics {

/// What followed one rare event, each time that it was forced.
struct Excursions {
    enum class Kind : std::uint8_t {
        passing,  ///< every copy came back to the usual markings
        lasting,  ///< some did not, so the long run may be spent as they were
        fate,     ///< the event can happen only at the start, and then decides how the whole run goes
        unknown,  ///< nothing is known of what it leads to in the long run
    };

    Kind kind = Kind::unknown;
    /// Events per tick, at most. For a fate, the probability that a run meets it.
    double rate = 0;
    std::vector<ReplicationData> samples;
};

/// How far the rare events may move the ratio of two sums, or nothing if no limit can be put on that. At most `missed`
/// events of all kinds together are thought to be missing from the records.
[[nodiscard]] std::optional<double> allowance_for(std::span<const Excursions> events,
                                                  std::span<const ReplicationData> records, const Sums& numerators,
                                                  const Sums& denominators, double missed);

}  // namespace pnsim::statistics
