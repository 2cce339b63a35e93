// Vector arithmetic on the values that a quantity takes in each replication.

#pragma once

#include <numeric>
#include <vector>

namespace pnsim::statistics {

[[nodiscard]] inline double sum(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0);
}

[[nodiscard]] inline double dot(const std::vector<double>& left, const std::vector<double>& right) {
    return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

/// Adds `factor * part` to `total` element by element, and lengthens `total` as needed.
inline void add(std::vector<double>& total, const std::vector<double>& part, double factor = 1) {
    if (total.size() < part.size()) total.resize(part.size());
    for (std::size_t i = 0; i < part.size(); ++i) total[i] += factor * part[i];
}

/// What one quantity came to in each record, in each forced excursion, and in each batch of a ControlFit.
struct Sums {
    std::vector<double> by_record;
    std::vector<double> by_excursion;
    std::vector<double> by_batch;  ///< It is empty if the quantity is not to be corrected by control variates.
};

/// Sums over the records only, because forced excursions are not part of the random sample.
[[nodiscard]] inline double sum(const Sums& sums) { return sum(sums.by_record); }

inline void add(Sums& total, const Sums& part, double factor = 1) {
    add(total.by_record, part.by_record, factor);
    add(total.by_excursion, part.by_excursion, factor);
    add(total.by_batch, part.by_batch, factor);
}

}  // namespace pnsim::statistics
