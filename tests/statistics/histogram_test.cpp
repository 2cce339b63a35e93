#include "statistics/histogram.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace pnsim::test {
namespace {

using statistics::Histogram;

// Each part lies at a scale of its own, so the bins must grow in both directions.
TEST(Histogram, AgreesWithASortedListInAnyOrderOfScales) {
    constexpr unsigned bits = 4;
    std::mt19937 random(1);
    for (int trial = 0; trial < 200; ++trial) {
        Histogram added(bits);
        Histogram merged(bits);
        std::vector<double> all;
        for (int part = 0; part < 5; ++part) {
            const double scale = random() % 4 == 0 ? 0 : std::ldexp(1.0, static_cast<int>(random() % 40));
            std::vector<double> durations(1 + random() % 50);
            for (double& duration : durations) duration = std::floor(scale * std::exponential_distribution()(random));
            Histogram own(bits);
            own.add(durations);
            merged.merge(own);
            added.add(durations);
            all.insert(all.end(), durations.begin(), durations.end());
        }
        std::ranges::sort(all);
        for (const Histogram& histogram : {added, merged}) {
            for (std::size_t i = 0; i < all.size(); ++i) {
                const auto found = histogram.quantile(static_cast<double>(i + 1) / static_cast<double>(all.size()));
                ASSERT_NEAR(found.value, all[i], all[i] / (1U << bits)) << trial;
                ASSERT_NEAR(histogram.count_below(found.cut), static_cast<double>(i + 1), 1e-9) << trial;
            }
        }
    }
}

}  // namespace
}  // namespace pnsim::test
