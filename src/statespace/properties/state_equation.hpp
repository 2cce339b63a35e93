// Proves that no reachable marking meets a condition, because the state equation M = M0 + C·x has no such solution in
// whole numbers that also respects the net's traps and siphons.
#pragma once

#include <vector>

#include "statespace/properties/plain_net.hpp"
#include "statespace/properties/simplex.hpp"

namespace pnsim::statespace::properties {

/// How often each move fires: the x of the state equation.
using FiringCounts = std::vector<Tokens>;

struct Refutation {
    bool is_proved = false;
    /// Otherwise, a few solutions, rounded up. A firing sequence with such counts may lead to the condition.
    std::vector<FiringCounts> candidates;
};

class StateEquation {
public:
    /// All three must outlive it.
    StateEquation(const PlainNet& net, const FormulaTable& table, Effort& effort);

    [[nodiscard]] Refutation refute(Literal condition, std::uint64_t steps) const;

private:
    const PlainNet& net_;
    const FormulaTable& table_;
    Effort& effort_;
    Simplex equation_;  ///< its unknowns are the firing counts, and then the tokens
};

}  // namespace pnsim::statespace::properties
