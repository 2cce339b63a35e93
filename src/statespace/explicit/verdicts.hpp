// Decides the behavioural properties of a net, such as safety, deadlock and liveness, from a search of its markings.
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

/// Returns for each place its bound, omega if it is unbounded, or nothing if that is not known.
[[nodiscard]] std::vector<std::optional<Tokens>> bounds_from(const SearchRecord& record);
[[nodiscard]] Reachability::Verdicts verdicts_from(const SearchRecord& record);

/// Asks whether the condition has the truth value `sought` in some reachable marking. It remembers which states it has
/// examined, so it can be asked again as the search goes on.
class Query {
public:
    Query(net::Formula condition, bool sought) : condition_(std::move(condition)), sought_(sought) {}

    /// Examines the states that are new since the last call. Returns whether such a marking has been found.
    bool search(const Explorer& explorer);
    /// Whether the structural bounds or the coverability graph prove that there is no such marking.
    [[nodiscard]] bool is_ruled_out(const CoreNet& net, const Coverability& cover) const;
    [[nodiscard]] Verdict verdict(const SearchRecord& record);

private:
    net::Formula condition_;
    bool sought_;
    StateId next_ = 0;
};

}  // namespace pnsim::statespace
