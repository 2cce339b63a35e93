// Minimises a function of a few variables without derivatives.

#pragma once

#include <functional>
#include <vector>

namespace pnsim::fitting {

using Parameters = std::vector<double>;

/// The downhill simplex method of Nelder and Mead. `steps` are the edges of the first simplex. The cost may be infinite
/// where the parameters are not allowed, but not at `start`. The search ends when the costs at the corners differ by
/// less than `tolerance`, and its result is never worse than `start`.
[[nodiscard]] Parameters minimize(const std::function<double(const Parameters&)>& cost, const Parameters& start,
                                  const Parameters& steps, double tolerance);

}  // namespace pnsim::fitting
