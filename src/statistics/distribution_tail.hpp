// How much of a distribution's mean, or of its second moment, lies in draws too rare to have occurred.
#pragma once

#include "net/expression/delay.hpp"

namespace pnsim::statistics {

/// Whether any arguments could give the law such a tail.
[[nodiscard]] bool may_have_heavy_tail(Distribution law);

/// The share by which a moment may exceed what the draws show. It may be infinite.
struct UnseenShare {
    double whole = 0;
    double beyond_scatter = 0;  ///< less what the scatter of the draws already accounts for
};

/// Of the moment of that order, after so many draws. Draws count as no longer than `horizon`.
[[nodiscard]] UnseenShare unseen_share(const net::DelayValues& delay, int order, double draws, double horizon);

}  // namespace pnsim::statistics
