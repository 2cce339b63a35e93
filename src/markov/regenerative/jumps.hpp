// The number of Poisson events within one general delay, which is all that the embedded chain needs of its law.
#pragma once

#include <string>
#include <vector>

#include "markov/long_run.hpp"
#include "net/expression/delay.hpp"

namespace pnsim::markov {

/// Why the law cannot be integrated, as words that follow "has". It is empty if it can.
[[nodiscard]] std::string why_not_integrable(const net::DelayValues& delay);

/// The distribution of the number N of events of a Poisson process within a delay, for N below some limit. No entry
/// comes from a subtraction, so the least are as accurate as the greatest.
struct Jumps {
    Jumps(const net::DelayValues& delay, double rate, std::size_t limit, Accuracy accuracy);

    std::vector<double> exactly;  ///< entry k is the probability that N = k
    std::vector<double> more;     ///< that N > k
    std::vector<double> excess;   ///< the mean of max(0, N - k)
};

}  // namespace pnsim::markov
