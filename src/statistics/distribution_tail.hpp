// How much of a distribution's mean, or of its second moment, lies in draws too rare to have occurred.
#pragma once

#include "net/expression/delay.hpp"

namespace pnsim::statistics {

/// One point of the discrete approximation to a distribution. The weights need not add up to 1.
struct Atom {
    double value = 0;
    double weight = 0;
};

/// Whether a list or a function gives the distribution its shape, and not a few numbers.
[[nodiscard]] bool is_shaped_by_the_user(Distribution law);
/// The atoms of such a distribution, which reach far into both of its tails.
[[nodiscard]] std::vector<Atom> atoms_of(const net::DelayValues& delay);

/// Whether the distribution has a heavy tail for some values of its parameters.
[[nodiscard]] bool may_have_heavy_tail(Distribution law);

/// The fraction by which a true moment may exceed the sample moment. It may be infinite.
struct UnseenShare {
    double whole = 0;
    double beyond_sampling_error = 0;  ///< the part that the sampling error does not already cover
    /// The whole in the moment's own unit, or 0 if the standard error covers it. Only a distribution that is
    /// approximated by atoms has it.
    double amount = 0;
};

/// The unseen share of the moment of order 1 or 2, in a sample of size `draws`. Draws are truncated at `horizon`.
[[nodiscard]] UnseenShare unseen_share(const net::DelayValues& delay, int order, double draws, double horizon);

}  // namespace pnsim::statistics
