// Answers many questions about a net at once, often without finding all its markings. docs/guides/properties.md has
// the methods.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "pnsim/analysis/reach.hpp"
#include "pnsim/model/property.hpp"
#include "pnsim/results/properties.hpp"

namespace pnsim {

/// The first four mean what they do in ReachOptions. The method is that of the complete search, which is the last
/// resort.
struct PropertyOptions {
    bool plain = false;
    bool untimed = false;
    SearchMethod method = SearchMethod::automatic;
    SearchLimits limits;
    std::function<void(std::size_t answered)> progress;  ///< is called between the turns of the methods
};

/// Returns once all are answered, or at a limit. Throws Error for a bad model or property.
[[nodiscard]] PropertyAnswers check_properties(const Net& net, const std::vector<Property>& properties,
                                               const PropertyOptions& options = {});

}  // namespace pnsim
