// Compares ClockQueue with a sorted map under random operations.
#include "simulation/clocks/clock_queue.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace pnsim::simulation {
namespace {

TEST(ClockQueue, AgreesWithASortedMapWhateverTheTimes) {
    for (unsigned seed = 0; seed < 12; ++seed) {
        std::mt19937_64 random(seed);
        ClockQueue<Ticks64, int> queue;
        std::map<std::pair<Ticks64, int>, std::uint32_t> plain;
        Ticks64 now = 0;
        for (int serial = 0; serial < 40'000; ++serial) {
            // Phases of growth and decline, with delays that are equal, close, or spread over twelve decades.
            const int phase = serial / 4000 + static_cast<int>(seed);
            const std::uint64_t spread = std::uint64_t{1} << (phase % 3 == 0 ? random() % 40 : phase % 5 * 5UL);
            if (plain.empty() || random() % 100 < (phase % 4 < 2 ? 70U : 35U)) {
                const Ticks64 due = now + static_cast<Ticks64>(random() % spread);
                plain[{due, serial}] = queue.push(due, serial);
            } else if (random() % 3 < seed % 3) {
                const auto victim = std::prev(
                    plain.upper_bound({plain.begin()->first.first + static_cast<Ticks64>(random() % spread), serial}));
                queue.cancel(victim->second);
                plain.erase(victim);
            } else {
                now = queue.due();
                queue.pop();
                plain.erase(plain.begin());
            }
            ASSERT_EQ(queue.empty(), plain.empty());
            if (plain.empty()) continue;
            ASSERT_EQ(std::pair(queue.due(), queue.front()), plain.begin()->first) << seed << " " << serial;
            if (serial % 16 != 0) continue;
            ASSERT_EQ(queue.count_due(), std::distance(plain.begin(), plain.upper_bound({queue.due(), serial})));
        }
    }
}

}  // namespace
}  // namespace pnsim::simulation
