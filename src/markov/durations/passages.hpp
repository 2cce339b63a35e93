// Where the tokens of a firing go, for the methods that follow single tokens.
#pragma once

#include <vector>

#include "markov/durations/duration_law.hpp"

namespace pnsim::markov {

/// The places and flows whose durations a simulation would report. Those that a measure names come first.
[[nodiscard]] std::vector<Subject> followed_subjects(const CompiledNet& net);
[[nodiscard]] bool is_named_by_a_measure(const CompiledNet& net, Subject subject);
[[nodiscard]] bool holds(const CompiledNet& net, Subject subject, PlaceId place);

/// The transitions by which tokens leave the subject, in the order of its ways out.
[[nodiscard]] std::vector<TransitionId> ways_out_of(const CompiledNet& net, Subject subject);
[[nodiscard]] Way way_of(const std::vector<TransitionId>& ways, TransitionId transition);

/// The place to which the transition moves the customers of `from`, one for one. It is none if it does not.
[[nodiscard]] PlaceId destination_of(const CompiledNet& net, TransitionId transition, PlaceId from);
/// The place from which the transition moves customers into `to`, or none.
[[nodiscard]] PlaceId origin_of(const CompiledNet& net, TransitionId transition, PlaceId to);

/// The places whose tokens bear on whether, how fast and with what effect the transition fires. Some may be repeated.
[[nodiscard]] std::vector<PlaceId> places_read_by(const CoreNet& net, const net::Transition& transition);

}  // namespace pnsim::markov
