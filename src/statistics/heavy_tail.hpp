// Runs differ only by the draws that they made. Under a heavy tail, draws too rare to occur in any run make up a
// part of the means, and no interval from the runs alone can allow for it. The delay's law says how large it is.
#pragma once

#include <span>

#include "statistics/record.hpp"

namespace pnsim::statistics {

/// What the unseen draws may add to a figure, as a share of it. Both are infinite for a moment that does not exist.
struct UnseenTail {
    double time = 0;   ///< to the time for which clocks run, and so to any figure
    double piles = 0;  ///< to the mean tokens and waits where there is room for any number
    net::TransitionId culprit = net::none;

    /// To a mean of `level` that can never be over `room`, and to the waits that go with it.
    [[nodiscard]] double within(double room, double level) const;
};

/// How the runs end. A draw cannot matter beyond that.
enum class Ending : std::uint8_t { never, by_events, on_time };

/// The greatest among the constant Pareto, lognormal and Weibull delays that have a heavy tail.
[[nodiscard]] UnseenTail unseen_tail(const Plan& plan, std::span<const Record> records, Ending ending);

}  // namespace pnsim::statistics
