// The streams of random numbers.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <string_view>

namespace pnsim::simulation {

/// Identifies the random numbers of one run: the experiment's seed, and the number of the run.
struct RunSeed {
    std::uint64_t seed = 0;
    std::uint64_t run = 0;
};

/// What a stream is used for. Each purpose has its own stream, so that draws for one do not shift those for another.
enum class Purpose : std::uint8_t { delay, choice, clock, order, assignment, arc_weight };

/// Hashes a name to identify a stream within a run. Using names means that the order of a file changes no draw.
[[nodiscard]] constexpr std::uint64_t stream_name(std::string_view name, std::uint8_t part) {
    std::uint64_t hash = 0xcbf29ce484222325U + part;  // This is the FNV-1a hash.
    for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3U;
    return hash;
}

/// Blackman and Vigna's xoshiro256++, seeded through SplitMix64 as they advise.
class Random {
public:
    using result_type = std::uint64_t;

    Random() = default;
    Random(RunSeed run, std::uint64_t name, Purpose purpose) {
        std::uint64_t key = mix(mix(mix(mix(run.seed) ^ run.run) ^ name) ^ static_cast<std::uint64_t>(purpose));
        for (std::uint64_t& word : state_) word = mix(key += golden_gamma);
    }
    explicit Random(const std::array<std::uint64_t, 4>& state) : state_(state) {}

    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

    result_type operator()() {
        auto& [a, b, c, d] = state_;
        const std::uint64_t result = std::rotl(a + d, 23) + a;
        const std::uint64_t shifted = b << 17U;
        c ^= a;
        d ^= b;
        b ^= c;
        a ^= d;
        c ^= shifted;
        d = std::rotl(d, 45);
        return result;
    }

    /// Returns a uniform number strictly between 0 and 1.
    double uniform() { return (static_cast<double>(static_cast<std::int64_t>((*this)() >> 12U)) + 0.5) * 0x1p-52; }

    /// Returns a whole number from 0 to count - 1, with a bias below count / 2^64.
    std::uint64_t below(std::uint64_t count) {
        return static_cast<std::uint64_t>(__uint128_t{(*this)()} * count >> 64U);
    }

    std::uint64_t replayed = 0;  ///< How many values of a trace this stream has replayed.

private:
    static constexpr std::uint64_t golden_gamma = 0x9e3779b97f4a7c15U;

    static constexpr std::uint64_t mix(std::uint64_t x) {
        x += golden_gamma;
        x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
        x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
        return x ^ (x >> 31U);
    }

    std::array<std::uint64_t, 4> state_{};
};

}  // namespace pnsim::simulation
