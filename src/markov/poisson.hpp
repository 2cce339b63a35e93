// The Poisson distribution, which counts the steps of a uniformised chain.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace pnsim::markov {

inline void normalise(std::vector<double>& shares) {
    const auto sum = static_cast<double>(std::accumulate(shares.begin(), shares.end(), 0.0L));
    for (double& share : shares) share /= sum;
}

/// The Poisson probabilities that are not negligible, computed outward from the mode so that none underflows. Entry i
/// of `exactly` is the probability of `first + i` events, and entry i of `more` is that of more events.
struct Poisson {
    explicit Poisson(double mean) : first(static_cast<std::size_t>(mean)) {
        constexpr double negligible = 1e-60;
        const std::size_t mode = first;
        exactly.push_back(1);
        for (; first > 0 && exactly.back() > negligible; --first) {
            exactly.push_back(exactly.back() * static_cast<double>(first) / mean);
        }
        std::ranges::reverse(exactly);
        for (std::size_t k = mode + 1; exactly.back() > negligible; ++k) {
            exactly.push_back(exactly.back() * mean / static_cast<double>(k));
        }
        normalise(exactly);
        more.resize(exactly.size());
        std::exclusive_scan(exactly.rbegin(), exactly.rend(), more.rbegin(), 0.0);
    }

    /// Whether it is all but certain that there are more events than `count`.
    [[nodiscard]] static bool surely_exceeds(double mean, std::size_t count) {
        return mean - 17 * std::sqrt(mean) > static_cast<double>(count);
    }

    std::size_t first;
    std::vector<double> exactly;
    std::vector<double> more;
};

}  // namespace pnsim::markov
