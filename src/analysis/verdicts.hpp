#pragma once

#include <optional>

#include "analysis/census.hpp"
#include "analysis/explorer.hpp"
#include "analysis/unbounded.hpp"

namespace pnsim::analysis {

/// All that is known when the search has ended, be it complete or not.
struct Evidence {
    const Explorer& explorer;
    Census census;
    std::optional<Pump> pump;
    Coverability cover;  ///< empty unless there is a pump
};

[[nodiscard]] std::vector<std::optional<Tokens>> bounds_from(const Evidence& evidence);
[[nodiscard]] Reachability::Verdicts verdicts_from(const Evidence& evidence);

/// Whether some reachable marking gives the condition that truth. It remembers how far it has looked.
class Quest {
public:
    Quest(net::Formula condition, bool sought) : condition_(std::move(condition)), sought_(sought) {}

    /// Returns whether it is found.
    bool look(const Explorer& explorer);
    [[nodiscard]] bool is_ruled_out(const CompiledNet& net, const Coverability& cover) const;
    [[nodiscard]] Verdict verdict(const Evidence& evidence);

private:
    net::Formula condition_;
    bool sought_;
    StateId next_ = 0;
};

}  // namespace pnsim::analysis
