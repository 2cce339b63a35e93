// Lists, from the net and its runs, what could happen in the long run but has seldom or never happened so far.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "experiment/rare_events/forcing.hpp"
#include "experiment/run/long_runs.hpp"

namespace pnsim::experiment {

/// With this many occurrences in all runs together, an event's effect shows in the scatter of the runs.
constexpr double seen_often = 64;

/// A firing, or a number of tokens in some places, that the runs have seldom or never seen.
struct RareEvent {
    enum class Kind : std::uint8_t {
        firing,        ///< a slow clock runs out, or an unlikely branch is taken
        first_choice,  ///< a rare firing that can happen only at the start of a run
        rise,          ///< the tokens in some places rise to `target`
        fall,          ///< the tokens in a place fall to `target`
    };

    Kind kind = Kind::firing;
    TransitionId transition = net::none;
    std::vector<PlaceId> places;
    Tokens usual = 0;   ///< the mean number of tokens in the places
    Tokens common = 0;  ///< a number that all runs are known to have reached
    Tokens target = 0;
    /// Whether the net's structure points to the event, so that it must be tested. Others are tested only if cheap.
    bool required = false;

    [[nodiscard]] bool is_level() const { return kind == Kind::rise || kind == Kind::fall; }
    /// Returns words for a note, such as "'jam' is too slow to fire often in these runs".
    [[nodiscard]] std::string description(const net::CompiledNet& net) const;
};

/// Lists the rare events. The required ones come first, and then the others from the most suspect to the least.
[[nodiscard]] std::vector<RareEvent> list_rare_events(const LongRuns& runs, const Neighbours& neighbours,
                                                      double ticks_per_unit);

/// The seldom-fired transitions that use up, or keep adding to, a sum of tokens that all the common
/// firings conserve, and that nothing undoes. Each such firing changes the net for good, and there may be many.
[[nodiscard]] std::vector<TransitionId> eroding_transitions(const net::CompiledNet& net, const LongRuns& runs);

/// A net may decide its fate in a random start-up of many steps, none of which is rare by itself. This makes many short
/// runs, and returns the share whose start-up ends in a marking that none of `runs` has. It is 0 without further work
/// if the net has no random start-up. The work is charged to `runs`.
[[nodiscard]] double share_of_unseen_fates(const Experiment& experiment, LongRuns& runs);

}  // namespace pnsim::experiment
