// Stiff, bistable and nearly full queues, against their Markov chains built and solved in the plainest way.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <random>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

/// One server, which works at another rate above a threshold, and which can break down by a clock or after a job.
struct HardQueue {
    enum class Spelling : std::uint8_t { rate, speed, guards };

    double arrivals = 0;
    int threshold = 0;
    double congested_rate = 1;  ///< it is 1 up to the threshold
    Spelling spelling = Spelling::rate;
    double failure_rate = 0;
    double jam_chance = 0;
    double repair_rate = 1;
    int capacity = 0;  ///< 0 for none

    [[nodiscard]] std::string text() const {
        std::string lines =
            fmt::format("place q capacity {}\nplace up = 1\n", capacity > 0 ? std::to_string(capacity) : "inf");
        const auto add = [&](const std::string& arcs, const std::string& rate, const std::string& more = "") {
            lines += fmt::format("{} delay exponential(rate={}){}\n", arcs, rate, more);
        };
        add("arrive: -> q", fmt::to_string(arrivals), ", when_full lose");
        const std::string pace = fmt::format("if(#q > {}, {}, 1)", threshold, congested_rate);
        const std::string arcs = jam_chance > 0 ? "q, ?up -> done" : "q, ?up ->";
        if (spelling == Spelling::rate) add("serve: " + arcs, pace);
        if (spelling == Spelling::speed) add("serve: " + arcs, "1", ", speed " + pace);
        if (spelling == Spelling::guards) {
            add("serve: " + arcs, "1", fmt::format(", guard #q <= {}", threshold));
            add("rush: " + arcs, fmt::to_string(congested_rate), fmt::format(", guard #q > {}", threshold));
        }
        if (jam_chance > 0) {
            lines +=
                fmt::format("fine: done -> weight {}\njam: done, up -> down weight {}\n", 1 - jam_chance, jam_chance);
        }
        if (failure_rate > 0) add("fail: up -> down", fmt::to_string(failure_rate));
        if (failure_rate > 0 || jam_chance > 0) add("mend: down -> up", fmt::to_string(repair_rate));
        return lines;
    }

    /// The jobs per unit of time that it can serve while the queue is long.
    [[nodiscard]] double greatest_throughput() const {
        return congested_rate * repair_rate / (repair_rate + failure_rate + jam_chance * congested_rate);
    }
    [[nodiscard]] bool is_stable() const { return capacity > 0 || arrivals < greatest_throughput(); }
};

HardQueue random_hard_queue(unsigned seed) {
    std::mt19937 random(seed);
    const auto one_of = [&]<class T>(std::initializer_list<T> values) {
        return values.begin()[random() % values.size()];
    };
    HardQueue queue{.arrivals = one_of({0.2, 0.4, 0.6}), .threshold = one_of({3, 10, 25, 60, 150})};
    queue.spelling = static_cast<HardQueue::Spelling>(random() % 3);
    queue.capacity = one_of({0, 0, 40, 400});
    if (seed % 3 == 0) {  // stiff
        queue.repair_rate = one_of({0.1, 0.01, queue.capacity > 0 ? 1e-8 : 0.02});
        const double share_down = one_of({1e-6, 1e-3, 0.03, 0.1});
        (random() % 2 == 0 ? queue.failure_rate : queue.jam_chance) = queue.repair_rate * share_down;
    } else if (seed % 3 == 1) {  // bistable, unless help comes at the threshold
        queue.congested_rate = queue.arrivals * one_of({0.5, 0.9, 1.5, 8.0});
    } else {  // nearly full
        queue.congested_rate = one_of({1.0, 1.0, 2.0});
        queue.arrivals = one_of({0.8, 0.9, 0.98, 1.02, 1.2});
    }
    return queue;
}

struct Means {
    double queue = 0;
    double up = 0;
};

/// Gaussian elimination on the band of the chain, whose state is twice the queue, plus 1 while the server is down. An
/// open queue is cut off at a length at which every one that is drawn has a probability below 10^-15.
Means means_of(const HardQueue& queue) {
    constexpr std::size_t band = 2;
    const std::size_t states = 2 * static_cast<std::size_t>(queue.capacity > 0 ? queue.capacity : 8000) + 2;
    std::vector<std::array<long double, 2 * band + 1>> rows(states);
    const auto rate = [&](std::size_t from, std::size_t to) -> long double& { return rows[from][band + to - from]; };
    for (std::size_t up = 0; up < states; up += 2) {
        rate(up, up + 1) = queue.failure_rate;
        rate(up + 1, up) = queue.repair_rate;
        if (up + 2 < states) rate(up, up + 2) = rate(up + 1, up + 3) = queue.arrivals;
        if (up == 0) continue;
        const double service = static_cast<int>(up / 2) > queue.threshold ? queue.congested_rate : 1;
        rate(up, up - 2) = service * (1 - queue.jam_chance);
        rate(up, up - 1) = service * queue.jam_chance;
    }
    const auto lowest = [&](std::size_t state) { return state - std::min(state, band); };
    std::vector<long double> downward(states);
    for (std::size_t last = states - 1; last > 0; --last) {
        for (std::size_t to = lowest(last); to < last; ++to) downward[last] += rate(last, to);
        for (std::size_t from = lowest(last); from < last; ++from) {
            for (std::size_t to = lowest(last); to < last; ++to) {
                rate(from, to) += rate(from, last) * rate(last, to) / downward[last];
            }
        }
    }
    std::vector<long double> weights(states);
    weights[0] = 1;
    long double total = 1;
    long double tokens = 0;
    long double time_up = 1;
    for (std::size_t state = 1; state < states; ++state) {
        for (std::size_t from = lowest(state); from < state; ++from) {
            weights[state] += weights[from] * rate(from, state) / downward[state];
        }
        const std::size_t length = state / 2;
        total += weights[state];
        tokens += weights[state] * length;
        time_up += state % 2 == 0 ? weights[state] : 0;
    }
    return {static_cast<double>(tokens / total), static_cast<double>(time_up / total)};
}

TEST(HardChains, AreSolvedRightly) {
    for (unsigned seed = 0; seed < 150; ++seed) {
        const HardQueue queue = random_hard_queue(seed);
        SCOPED_TRACE(queue.text());
        const Results results = solve(read_net(queue.text(), "net.pn"));
        ASSERT_EQ(results.outcome, queue.is_stable() ? Outcome::steady : Outcome::unstable);
        if (!queue.is_stable()) continue;
        const Means exact = means_of(queue);
        for (const auto& [place, mean] : {std::pair{"q", exact.queue}, {"up", exact.up}}) {
            const Estimate& found = results.place(place).tokens;
            EXPECT_LE(std::abs(found.value - mean), found.half_width.value() + 1e-13 * mean) << place;
            EXPECT_LE(found.half_width, 1e-8 * mean) << place;
        }
    }
}

TEST(HardChains, AreSimulatedRightlyOrLeftOpen) {
    constexpr unsigned nets = 90;
    unsigned verdicts = 0;
    int intervals = 0;
    int misses = 0;
    for (unsigned seed = 0; seed < nets; ++seed) {
        const HardQueue queue = random_hard_queue(seed);
        SCOPED_TRACE(fmt::format("seed {}\n{}", seed, queue.text()));
        const Results results =
            run(read_net(queue.text(), "net.pn"), {.precision = 0.1, .budget = 500'000, .seed = seed, .threads = 1});
        EXPECT_NE(results.outcome, queue.is_stable() ? Outcome::unstable : Outcome::steady);
        verdicts += results.outcome == Outcome::imprecise ? 0 : 1;
        if (!queue.is_stable()) {
            const Estimate& length = results.place("q").tokens;
            EXPECT_FALSE(length.has_value() && length.half_width);
            continue;
        }
        const Means exact = means_of(queue);
        for (const auto& [place, mean] : {std::pair{"q", exact.queue}, {"up", exact.up}}) {
            const Estimate& found = results.place(place).tokens;
            if (!found.has_value() || !found.half_width) continue;
            // A figure that never varied may be off by what its printed digits do not show.
            const double error = std::abs(found.value - mean) - 1e-5 * mean;
            EXPECT_LE(error, 2.5 * *found.half_width) << place << " is " << mean << ", not " << found.value;
            intervals += found.half_width > 0 ? 1 : 0;
            misses += error > found.half_width ? 1 : 0;
        }
    }
    EXPECT_GE(verdicts, nets / 3);
    // Three standard deviations above the misses that 95% intervals make by chance.
    EXPECT_LE(misses, 0.05 * intervals + 3 * std::sqrt(0.05 * 0.95 * intervals)) << "of " << intervals;
}

}  // namespace
}  // namespace pnsim::test
