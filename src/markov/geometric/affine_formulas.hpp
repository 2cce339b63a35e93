// Finds the spans of levels over which every reward is affine in the level, so that it can be summed in closed form.
#pragma once

#include <vector>

#include "markov/geometric/levels.hpp"

namespace pnsim::markov {

/// The formulas of the rewards that may still change with the level once the firings no longer do.
class AffineFormulas {
public:
    AffineFormulas(const CompiledNet& net, const Levels& levels);

    /// Whether it is proved that in each phase each of them is a + b * level, from level `from` to level `to`.
    [[nodiscard]] bool are_affine(Tokens from, Tokens to) const;

private:
    const CompiledNet& net_;
    const Levels& levels_;
    std::vector<net::Formula> formulas_;
    bool are_all_known_ = true;
};

}  // namespace pnsim::markov
