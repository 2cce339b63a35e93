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

/// Element by element; `total` grows as needed.
inline void add(std::vector<double>& total, const std::vector<double>& part, double factor = 1) {
    if (total.size() < part.size()) total.resize(part.size());
    for (std::size_t i = 0; i < part.size(); ++i) total[i] += factor * part[i];
}

}  // namespace pnsim::statistics
