// How much of a distribution's mean, or of its second moment, lies in draws too rare to have occurred.
#pragma once

#include "net/expression/delay.hpp"

namespace pnsim::statistics {

/// Whether the distribution has a heavy tail for some values of its parameters.
[[nodiscard]] bool may_have_heavy_tail(Distribution law);

/// The fraction by which a true moment may exceed the sample moment. It may be infinite.
struct UnseenShare {
    double whole = 0;
    double beyond_sampling_error = 0;  ///< the part that the sampling error does not already cover
};

/// The unseen share of the moment of order 1 or 2, in a sample of size `draws`. Draws are truncated at `horizon`.
[[nodiscard]] UnseenShare unseen_share(const net::DelayValues& delay, int order, double draws, double horizon);

}  // namespace pnsim::statistics
