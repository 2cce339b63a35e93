#pragma once

#include <optional>

#include "statespace/coverability/unbounded.hpp"
#include "statespace/explicit/explorer.hpp"
#include "statespace/explicit/place_bounds.hpp"

namespace pnsim::statespace {

/// All that is known when the search has ended, be it complete or not.
struct SearchRecord {
    const Explorer& explorer;
    PlaceBounds place_bounds;
    std::optional<Pump> pump;
    Coverability cover;  ///< empty unless there is a pump
};

[[nodiscard]] std::vector<std::optional<Tokens>> bounds_from(const SearchRecord& record);
[[nodiscard]] Reachability::Verdicts verdicts_from(const SearchRecord& record);

/// Whether some reachable marking gives the condition that truth. It remembers how far it has looked.
class Query {
public:
    Query(net::Formula condition, bool sought) : condition_(std::move(condition)), sought_(sought) {}

    /// Returns whether it is found.
    bool look(const Explorer& explorer);
    [[nodiscard]] bool is_ruled_out(const CompiledNet& net, const Coverability& cover) const;
    [[nodiscard]] Verdict verdict(const SearchRecord& record);

private:
    net::Formula condition_;
    bool sought_;
    StateId next_ = 0;
};

}  // namespace pnsim::statespace
