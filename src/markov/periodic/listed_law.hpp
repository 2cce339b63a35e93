// The durations of a net without chance, which can simply be listed.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "markov/durations/duration_law.hpp"

namespace pnsim::markov {

/// Durations that are equally likely, such as all those that end in one period.
class ListedLaw final : public DurationLaw {
public:
    struct Item {
        Way entrance = none;
        Way way = 0;
        double length = 0;
    };

    explicit ListedLaw(std::vector<Item> items) : items_(std::move(items)) {
        std::ranges::sort(items_, {}, &Item::length);
    }

    [[nodiscard]] ValueWithError mean(const Cohort& cohort) const override {
        return {mean_of(cohort, [](double length) { return length; })};
    }
    [[nodiscard]] double sd(const Cohort& cohort) const override {
        const double middle = mean(cohort).value;
        return std::sqrt(mean_of(cohort, [&](double length) { return (length - middle) * (length - middle); }));
    }
    [[nodiscard]] ValueWithError percentile(const Cohort& cohort, double percent) const override {
        const std::vector<double> lengths = lengths_of(cohort);
        if (lengths.empty()) return not_known;
        const double rank = std::ceil(percent / 100 * static_cast<double>(lengths.size()) * (1 - 1e-14));
        return {lengths[static_cast<std::size_t>(std::max(1.0, rank)) - 1]};
    }
    [[nodiscard]] ValueWithError within(const Cohort& cohort, double limit) const override {
        // The limit may be a sum of decimals, which a double misses by a rounding.
        const auto count =
            std::ranges::count_if(lengths_of(cohort), [&](double length) { return length <= limit * (1 + 1e-14); });
        return {static_cast<double>(count) / static_cast<double>(items_.size())};
    }

private:
    [[nodiscard]] std::vector<double> lengths_of(const Cohort& cohort) const {
        std::vector<double> lengths;
        for (const Item& item : items_) {
            if (cohort.includes(item.entrance, item.way)) lengths.push_back(item.length);
        }
        return lengths;
    }

    template <class Function>
    [[nodiscard]] double mean_of(const Cohort& cohort, const Function& function) const {
        const std::vector<double> lengths = lengths_of(cohort);
        long double sum = 0;
        for (const double length : lengths) sum += function(length);
        return static_cast<double>(sum / static_cast<long double>(lengths.size()));
    }

    std::vector<Item> items_;  ///< the shortest first
};

}  // namespace pnsim::markov
