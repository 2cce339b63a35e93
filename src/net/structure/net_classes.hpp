// The subclasses of nets, with the definitions of Murata (Proc. IEEE 77(4), 1989).
#pragma once

#include <optional>

#include "net/structure/ordinary_arcs.hpp"

namespace pnsim::net {

/// The one place without inputs and the one without outputs.
struct WorkflowEnds {
    PlaceId source = 0;
    PlaceId sink = 0;
};

/// Nothing unless the net is a workflow net, in which every node lies on a path from the source to the sink.
[[nodiscard]] std::optional<WorkflowEnds> workflow_ends(const OrdinaryArcs& arcs);

[[nodiscard]] bool is_ordinary(const OrdinaryArcs& arcs);
[[nodiscard]] bool is_pure(const OrdinaryArcs& arcs);
[[nodiscard]] bool is_connected(const OrdinaryArcs& arcs);
[[nodiscard]] bool is_strongly_connected(const OrdinaryArcs& arcs);

// These look only at the graph. A net of the class must also be ordinary.
/// True of the transitions of a state machine, and of the places of a marked graph.
[[nodiscard]] bool has_one_arc_in_and_out(const Adjacency& nodes);
/// Places that share an output transition have no other.
[[nodiscard]] bool is_free_choice(const OrdinaryArcs& arcs);
/// Places that share an output transition share all.
[[nodiscard]] bool is_extended_free_choice(const OrdinaryArcs& arcs);
/// Of two places that share an output transition, one has all those of the other.
[[nodiscard]] bool is_asymmetric_choice(const OrdinaryArcs& arcs);

}  // namespace pnsim::net
