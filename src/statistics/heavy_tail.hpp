// Bounds the bias that heavy-tailed delays cause. Part of their moments lies in draws too rare to occur in any run, so
// the variance between runs cannot show it. That part is computed from the distribution of the delay.
#pragma once

#include <span>

#include "statistics/replication_data.hpp"

namespace pnsim::statistics {

/// The relative bias that unseen draws may cause in each kind of figure. It is infinite if the moment does not exist.
struct UnseenTail {
    double time = 0;      ///< in the busy time of transitions, and so in any figure
    double queueing = 0;  ///< in the mean tokens and waits of unbounded places
    /// The bias in the mean durations of runs with a time horizon, which are followed past it to their end.
    double followed = 0;
    double in_long_draws = 0;  ///< the fraction of time that the unseen draws would take up
    net::TransitionId culprit = net::none;

    /// The relative bias in a mean marking of `level` that is bounded by `room`, and in the corresponding waits.
    [[nodiscard]] double within(double room, double level) const;
};

/// How the runs end. The part of a delay that lies beyond the end of a run has no effect.
enum class Ending : std::uint8_t { never, by_events, on_time };

/// The largest bias that any one delay of the net may cause.
[[nodiscard]] UnseenTail unseen_tail(const EngineTables& tables, std::span<const ReplicationData> records,
                                     Ending ending);

/// What values of attributes that are too rare for any customer to have had may add to an average over customers.
struct UnseenValues {
    double bias = 0;   ///< in the unit of the average
    double share = 0;  ///< the bias as a fraction of the part that the runs have seen; it may be infinite
    net::TransitionId culprit = net::none;  ///< the transition that assigns the values
};

[[nodiscard]] UnseenValues unseen_values(const EngineTables& tables, std::span<const ReplicationData> records,
                                         const net::Formula& averaged, double customers);

}  // namespace pnsim::statistics
