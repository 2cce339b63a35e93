// Decides the behavioural properties of a net, such as safety, deadlock and liveness, from a search of its states.
#pragma once

#include <optional>

#include "statespace/logic/proofs.hpp"
#include "statespace/logic/state_space.hpp"

namespace pnsim::statespace {

/// All that is known when the search has ended, be it complete or not.
struct SearchRecord {
    const StateSpace& space;
    const Proofs& proofs;
    PlaceBounds place_bounds;
    const FinalMarkings* finals = nullptr;
};

[[nodiscard]] std::optional<bool> boundedness_from(const SearchRecord& record);
/// Returns for each place its bound, omega if it is unbounded, or nothing if that is not known.
[[nodiscard]] std::vector<std::optional<Tokens>> bounds_from(const SearchRecord& record);
/// Fills in one verdict after another, so that the earlier ones stay if the space throws.
void decide_verdicts(const SearchRecord& record, Reachability::Verdicts& verdicts);
/// The record must have final markings.
[[nodiscard]] Reachability::Soundness soundness_from(const SearchRecord& record,
                                                     const Reachability::Verdicts& verdicts);

/// Whether the condition holds in some reachable marking, and whether it holds in all.
[[nodiscard]] Verdict holds_somewhere(const SearchRecord& record, const net::Formula& condition);
[[nodiscard]] Verdict holds_everywhere(const SearchRecord& record, const net::Formula& condition);

}  // namespace pnsim::statespace
