// Finds what a net does beyond the boundary of a truncated chain, from the mean drift of the places that grow.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "markov/saturated_chain.hpp"
#include "markov/sojourn_times.hpp"

namespace pnsim::markov {

/// A reason why a truncated chain may miss what decides the long run.
struct TruncationRisk {
    Tokens level = 0;   ///< a chain must allow more tokens than this to see it
    std::string cause;  ///< a sentence for the report
};

/// Places that grow without bound, and the reason why.
struct Instability {
    std::vector<PlaceId> places;
    std::string grounds;  ///< a sentence for the report
};

/// Checks a truncated chain against the saturated chains beyond its boundary, in each direction in which the net grows.
class Stability {
public:
    /// The chain must be truncated, and `sojourn_times` must be its long-run solution.
    Stability(Ctmc& chain, const SojournTimes& sojourn_times, const std::stop_token& stop);

    /// Returns nothing if the net drifts back from wherever it crosses the boundary, and reaches no new phase beyond
    /// it.
    [[nodiscard]] std::optional<TruncationRisk> truncation_risk() const;
    /// Returns places that the net can fill beyond their last threshold, and that do not drift down there.
    [[nodiscard]] std::optional<Instability> instability() const;

private:
    using Places = std::vector<PlaceId>;
    using ClosedClass = SaturatedChain::ClosedClass;
    /// Says why a saturated chain does not show a return, as the end of a sentence. It gives an empty string if it
    /// does.
    using DriftCheck = std::function<std::string(const SaturatedChain&, const std::vector<ClosedClass>&, Tokens level)>;

    void find_growing_places();
    void find_limits();
    void find_directions();
    [[nodiscard]] std::uint64_t phase_of(const Marking& marking) const;
    [[nodiscard]] Marking limits_beside(const Places& held) const;

    [[nodiscard]] std::optional<TruncationRisk> examine_levels(const Places& held, std::span<const Marking> seeds,
                                                               Tokens from, const DriftCheck& check) const;
    [[nodiscard]] std::string why_no_return(const Places& held, const SaturatedChain& rest,
                                            const std::vector<ClosedClass>& classes, Tokens level) const;
    [[nodiscard]] std::optional<Instability> instability_of(const Places& held, std::vector<Marking> seeds) const;
    [[nodiscard]] const ClosedClass* escaping_class(const Places& held, Tokens threshold, const SaturatedChain& rest,
                                                    const std::vector<ClosedClass>& classes) const;
    [[nodiscard]] bool never_drifts_down(PlaceId place, Tokens threshold) const;
    [[nodiscard]] bool others_drift_back(const Places& held, Tokens threshold, const SaturatedChain& rest,
                                         const ClosedClass& closed, const Marking& limits) const;

    Ctmc& chain_;
    const SojournTimes& sojourn_times_;
    const std::stop_token& stop_;
    CompiledNet net_;  ///< with the stop condition as the guard of one more transition
    std::size_t max_states_;
    Places growing_;        ///< the open places that hold more as more is allowed
    Places others_;         ///< their tokens are the phase
    Marking max_tokens_;    ///< by place, in the chain
    Marking usual_limits_;  ///< by place: a number of tokens that it seldom exceeds
    std::unordered_set<std::uint64_t> phases_;
    /// For each set of places that are full together at the boundary, one such marking in each phase.
    std::map<Places, std::vector<Marking>> directions_;
};

}  // namespace pnsim::markov
