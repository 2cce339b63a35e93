// Decides the stability of an open Markov regenerative net from the mean drift of the places that grow.
#pragma once

#include <optional>
#include <string>

#include "markov/regenerative/embedded_chain.hpp"
#include "markov/stability.hpp"

namespace pnsim::markov {

/// Looks beyond the limits of a truncated graph, by holding the places that overflow at a number of tokens and solving
/// the rest of the net.
class DriftBeyond {
public:
    DriftBeyond(const CompiledNet& net, const MarkovNet& markov, const ClockGraph& graph, const Marking& limits,
                Resources& resources);

    /// A sentence that says why the long run may lie beyond the limits. It is empty if the net drifts back from there,
    /// on both sides of every threshold. `may_end` says that the truncated net can die or stop.
    [[nodiscard]] std::string risk(bool may_end) const;
    /// It is proved only for a single place, which the net can fill past its last threshold.
    [[nodiscard]] std::optional<Instability> instability() const;

    std::vector<PlaceId> growing;

private:
    [[nodiscard]] std::vector<StateId> states_with(const std::vector<PlaceId>& places, const Marking& least) const;
    [[nodiscard]] std::string risk_at(const std::vector<PlaceId>& held, const std::vector<StateId>& seeds, Tokens level,
                                      bool may_end) const;
    [[nodiscard]] Drift drift_of(const Rewards& rewards, PlaceId place) const;
    [[nodiscard]] Marking phase_of(Marking marking) const;

    const CompiledNet& net_;
    CompiledNet guarded_;
    const ClockGraph& graph_;
    const Marking& limits_;
    Resources& resources_;
    Numbering phases_;
};

}  // namespace pnsim::markov
