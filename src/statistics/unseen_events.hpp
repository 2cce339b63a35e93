// Bounds the bias from events too rare to occur in any run, which the variance between runs cannot show. Such an event
// is forced in copies of the runs. What follows until a copy is back to normal is called an excursion. It shows how
// much the event could add to a figure, and the figure's interval is widened accordingly.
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
    /// The long-term effect of the event.
    enum class Kind : std::uint8_t {
        passing,  ///< every copy came back to the usual markings
        lasting,  ///< some copy did not come back, so the steady state may differ from what the runs saw
        fate,     ///< the event can happen only at the start, and then decides how the whole run goes
        unknown,  ///< nothing is known of what it leads to in the long run
    };

    Kind kind = Kind::unknown;
    /// An upper bound on the events per tick. For Kind::fate, it is the probability that a run has the event.
    double rate = 0;
    std::vector<ReplicationData> samples;
    double weight = 1;  ///< with which the records would have counted one such event
};

/// A bound on how far the rare events may move a ratio estimate, or nothing if there is no bound. At most `missed`
/// events, of all kinds together, are assumed to be missing from the records.
[[nodiscard]] std::optional<double> allowance_for(std::span<const Excursions> events,
                                                  std::span<const ReplicationData> records, const Sums& numerators,
                                                  const Sums& denominators, double missed);

}  // namespace pnsim::statistics
