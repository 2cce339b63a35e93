// Who waits and who is served in each place of a flow.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "net/semantics/compiled_net.hpp"

namespace pnsim::net {

/// How the customers in one place divide into those who wait and those who are served.
struct Service {
    enum class Kind : std::uint8_t {
        all_wait,
        all_served,
        blocked,    ///< a hold has served them and cannot yet pass them on, so they still have their servers
        by_clocks,  ///< each running clock of the one server has `per_clock` tokens in service, and the rest wait
        unclear,
    };
    Kind kind = Kind::all_wait;
    std::vector<TransitionId> servers;
    Tokens per_clock = 0;
    std::string why_unclear;  ///< whole sentences, which include how to make it clear
};

/// Classifies the places. A place's `role` decides if the model gives one. Otherwise the transitions that take from it
/// do, as the table in docs/reference/model.md says.
class ServiceAnalysis {
public:
    explicit ServiceAnalysis(const CompiledNet& net);

    [[nodiscard]] Service in(PlaceId place) const;
    /// The transitions that may remove its tokens, in the order of the net.
    [[nodiscard]] const std::vector<TransitionId>& ways_out(PlaceId place) const { return takers_[place]; }

private:
    /// A transition that carries customers to or from a place, and the place at its other end, if there is one.
    struct Step {
        TransitionId transition = 0;
        PlaceId place = none;
    };

    void add_steps_of(TransitionId t);
    [[nodiscard]] bool choose_by_state(const std::vector<Step>& steps) const;

    [[nodiscard]] Service by_ways_out(PlaceId place) const;
    [[nodiscard]] Service by_only_server(PlaceId place, TransitionId server) const;
    [[nodiscard]] std::vector<TransitionId> servers_among(std::vector<TransitionId> timed, PlaceId place) const;
    [[nodiscard]] bool is_last_stage(const Transition& server, PlaceId place) const;
    [[nodiscard]] PlaceId place_behind(PlaceId place) const;

    // These three are defined in orbits.cpp.
    [[nodiscard]] bool may_be_orbit(PlaceId place, TransitionId server) const;
    [[nodiscard]] std::set<PlaceId> reached_at_once(TransitionId server) const;
    [[nodiscard]] bool turns_away_on_arrival(const Transition& source, PlaceId place,
                                             const std::set<PlaceId>& next) const;

    const CompiledNet& net_;
    // The vectors below are indexed by place.
    std::vector<std::vector<TransitionId>> takers_;
    std::vector<std::vector<Step>> steps_in_;
    std::vector<std::vector<Step>> steps_out_;
    std::vector<bool> routes_by_state_;  ///< immediate transitions lead to several places, and not by chance alone
    std::vector<bool> is_read_;          ///< some transition needs its tokens and leaves them there
    std::vector<bool> fed_by_timer_;     ///< a timed transition that moves no customers adds to it
};

/// Whether the transition takes a token from a pool.
[[nodiscard]] bool seizes_server(const CompiledNet& net, const Transition& transition);

/// Who waits in a flow: the tokens in some places, less one for each running clock of some transitions.
struct Waiting {
    std::vector<PlaceId> places;
    std::vector<TransitionId> servers;
};

/// Returns nothing unless it is clear of every single customer in the flow whether it waits.
[[nodiscard]] std::optional<Waiting> who_waits(const CompiledNet& net, const ServiceAnalysis& services, FlowId flow);

}  // namespace pnsim::net
