// The statistics of measures that were estimated by splitting, and not from the plain runs.
#pragma once

#include <cstdint>
#include <map>

#include "statistics/estimator.hpp"

namespace pnsim::statistics {

/// Each estimate is of a statistic or, if that is nearly 1, of its complement, whose digits would otherwise be lost.
class SplitEstimates {
public:
    void replace(std::uint32_t statistic, Figure figure, bool is_complement) {
        estimates_[statistic] = {std::move(figure), is_complement};
    }
    void erase(std::uint32_t statistic) { estimates_.erase(statistic); }

    [[nodiscard]] bool has(std::uint32_t statistic) const { return estimates_.contains(statistic); }
    [[nodiscard]] bool is_complement(std::uint32_t statistic) const {
        return has(statistic) && estimates_.at(statistic).is_complement;
    }
    [[nodiscard]] const Figure& figure(std::uint32_t statistic) const { return estimates_.at(statistic).figure; }
    /// The same measure, with each complement as a variable in place of its statistic.
    [[nodiscard]] net::Measure in_terms_of_complements(const net::Measure& measure) const;

private:
    struct Entry {
        Figure figure;
        bool is_complement = false;
    };

    std::map<std::uint32_t, Entry> estimates_;
};

}  // namespace pnsim::statistics
