// The steps that one method may take in its turn, and its random choices.
#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <stop_token>
#include <utility>
#include <vector>

namespace pnsim::statespace::properties {

/// Work is counted in steps of roughly ten nanoseconds, and the seed is fixed, so that a search which ends by itself
/// gives the same answers on every machine.
class Effort {
public:
    explicit Effort(std::stop_token stop) : stop_(std::move(stop)) {}

    void spend(std::uint64_t steps) { spent_ += steps; }
    [[nodiscard]] std::uint64_t spent() const { return spent_; }
    /// The count at which that many more steps are used up.
    [[nodiscard]] std::uint64_t after(std::uint64_t steps) const { return spent_ + steps; }
    [[nodiscard]] bool is_past(std::uint64_t deadline) const { return spent_ >= deadline || is_stopped(); }
    [[nodiscard]] bool is_stopped() const { return stop_.stop_requested(); }

    /// A random number below `count`.
    std::uint32_t below(std::size_t count) {
        return static_cast<std::uint32_t>((static_cast<__uint128_t>(random_()) * count) >> 64U);
    }
    /// std::shuffle differs between standard libraries.
    template <class Iterator>
    void shuffle(Iterator first, Iterator last) {
        for (; last - first > 1; --last)
            std::iter_swap(last - 1, first + below(static_cast<std::size_t>(last - first)));
    }

private:
    std::stop_token stop_;
    std::uint64_t spent_ = 0;
    /// Knuth's multiplier. Only the high bits are used, and those are good enough for a search.
    // NOLINTNEXTLINE(cert-msc32-c, cert-msc51-cpp, bugprone-random-generator-seed): the seed is meant to be fixed.
    std::linear_congruential_engine<std::uint64_t, 6364136223846793005U, 1442695040888963407U, 0> random_;
};

}  // namespace pnsim::statespace::properties
