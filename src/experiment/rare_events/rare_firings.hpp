// Finds the transitions that could have fired in finite runs but seldom did, and points at which to force them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "experiment/rare_events/forcing.hpp"
#include "experiment/run/cohorts.hpp"
#include "experiment/run/experiment.hpp"

namespace pnsim::experiment {

class RareFirings {
public:
    /// A firing to force, and the number of such firings that the runs so far should have had, at most.
    struct Chance {
        PlannedFiring firing;
        double expected = 0;
    };

    RareFirings(const Experiment& experiment, const RunDesign& design);

    /// Those that chance decides, and that few of the runs fired. The least fired come first, and none is given twice.
    [[nodiscard]] std::vector<net::TransitionId> take_new(std::span<const statistics::ReplicationData> records,
                                                          std::size_t most);
    /// Rehearses that run, and finds a point where the transition could have fired. Several threads may call it.
    [[nodiscard]] std::optional<Chance> find_chance(net::TransitionId id, std::uint64_t run, std::uint64_t most_effort,
                                                    std::span<const statistics::ReplicationData> records) const;

private:
    [[nodiscard]] bool is_left_to_chance(net::TransitionId id,
                                         std::span<const statistics::ReplicationData> records) const;
    [[nodiscard]] double expected_firings(const ForcedFiring& forced,
                                          std::span<const statistics::ReplicationData> records) const;

    const Experiment& experiment_;
    const RunDesign& design_;
    const net::CompiledNet& net_;
    Neighbours neighbours_;
    std::vector<bool> taken_;
};

}  // namespace pnsim::experiment
