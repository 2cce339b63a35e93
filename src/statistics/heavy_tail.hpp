// Runs differ only by the draws that they made. Under a heavy tail, draws too rare to occur in any run make up a
// part of the means, and no interval from the runs alone can allow for it. The delay's law says how large it is.
#pragma once

#include <span>

#include "statistics/replication_data.hpp"

namespace pnsim::statistics {

/// What the unseen draws may add to a figure, as a share of it. Each is infinite for a moment that does not exist.
struct UnseenTail {
    double time = 0;   ///< to the time for which clocks run, and so to any figure
    double piles = 0;  ///< to the mean tokens and waits where there is room for any number
    /// To the mean durations of runs that a time ends, since those are followed beyond it however long they take.
    double followed = 0;
    double in_long_draws = 0;  ///< the share of time that the unseen draws would last
    net::TransitionId culprit = net::none;

    /// To a mean of `level` that can never be over `room`, and to the waits that go with it.
    [[nodiscard]] double within(double room, double level) const;
};

/// How the runs end. A draw cannot matter beyond that.
enum class Ending : std::uint8_t { never, by_events, on_time };

/// The greatest among the delays that have a heavy tail, or a rare part that is long.
[[nodiscard]] UnseenTail unseen_tail(const EngineTables& tables, std::span<const ReplicationData> records,
                                     Ending ending);

}  // namespace pnsim::statistics
