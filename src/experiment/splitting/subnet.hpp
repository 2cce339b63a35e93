// Cuts out the part of a net that bears on a target, with an exponential delay in place of every other.
#pragma once

#include <span>
#include <vector>

#include "experiment/splitting/target.hpp"
#include "net/semantics/marking_rule.hpp"
#include "statistics/replication_data.hpp"

namespace pnsim::experiment::splitting {

/// The places that bear on a target, in rings around it. The first ring has those that the target reads. Each further
/// ring has the places that decide when tokens come into the rings before. A ring also includes the places that decide
/// when its own tokens leave, and those that share a conservation law with it.
[[nodiscard]] std::vector<std::vector<net::PlaceId>> rings_around(const net::CompiledNet& net, const Target& target);

/// Some rings of places with the transitions that change them. A transition that depends on a place farther out becomes
/// a Poisson source with the throughput that the plain runs measured.
class Subnet {
public:
    Subnet(const simulation::EngineTables& tables, const Target& target,
           std::span<const std::vector<net::PlaceId>> rings, std::span<const statistics::ReplicationData> plain);

    /// It has all the places and transitions of the whole net, under the same indices.
    [[nodiscard]] const net::CoreNet& net() const { return net_; }
    [[nodiscard]] const std::vector<net::PlaceId>& places() const { return places_; }
    [[nodiscard]] const std::vector<net::TransitionId>& transitions() const { return transitions_; }
    /// Whether its markings include all that the whole net can give those places.
    [[nodiscard]] bool misses_no_marking() const { return misses_no_marking_; }

    /// The rate of an enabled transition, or its weight if it is immediate.
    [[nodiscard]] double rate(const net::MarkingRule& rule, net::TransitionId id) const;

private:
    net::CoreNet net_;
    std::vector<net::PlaceId> places_;
    std::vector<net::TransitionId> transitions_;
    std::vector<double> clock_rates_;  ///< by transition: the rate of one clock, where the marking does not give it
    bool misses_no_marking_ = true;
};

}  // namespace pnsim::experiment::splitting
