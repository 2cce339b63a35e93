// Finds the places that may be the orbit of a retrial queue. Customers who were turned away wait there, and a timed
// transition brings them back to try again. Nothing but that way in and out tells such a delay from a service.
#include <algorithm>

#include "net/flows/duty.hpp"
#include "net/flows/service.hpp"

namespace pnsim::net {
namespace {

/// This limit keeps the search linear in the size of the net, even if many stations lead to and from one place.
constexpr std::size_t max_steps_back = 64;

}  // namespace

bool ServiceAnalysis::may_be_orbit(PlaceId place, TransitionId server) const {
    if (place >= net_.shown_places()) return false;  // a hold with servers of its own
    const Transition& timer = net_.transitions[server];
    const bool has_no_own_servers =
        timer.servers.is(unlimited) || seizes_server(net_, timer) || !timer.delay.is_constant();
    std::optional<std::set<PlaceId>> reached;
    const auto next = [&]() -> const std::set<PlaceId>& {
        if (!reached) reached = reached_at_once(server);
        return *reached;
    };
    const auto turns_away = [&](const Step& way_in) {
        const Transition& feeder = net_.transitions[way_in.transition];
        const PlaceId from = way_in.place;
        if (from == none) return turns_away_on_arrival(feeder, place, next());
        if (seizes_server(net_, feeder)) return false;
        if (feeder.is_timed()) {
            // The customers reneged, and come back to the same queue.
            return takers_[from].size() > 1 && next().contains(from) &&
                   std::ranges::count(by_ways_out(from).servers, way_in.transition) == 0;
        }
        if (!routes_by_state_[from]) return false;
        if (next().contains(from)) return true;
        // The customers come back straight to the place that the others were admitted to.
        const auto is_rival = [&](const Step& step) {
            return step.place == from && !net_.transitions[step.transition].is_timed();
        };
        return (has_no_own_servers || timer.tests.size() > 1 || !timer.room.empty() || !timer.guard.is_constant()) &&
               std::ranges::any_of(next(), [&](PlaceId other) {
                   return other != place && std::ranges::any_of(steps_in_[other], is_rival);
               });
    };
    // Customers may make further choices, such as whether to give up, between being turned away and coming here.
    std::vector<Step> ways_in = steps_in_[place];
    for (std::size_t i = 0; i < ways_in.size(); ++i) {
        const Step way_in = ways_in[i];
        if (turns_away(way_in)) return true;
        const Transition& feeder = net_.transitions[way_in.transition];
        if (way_in.place == none || feeder.is_timed() || seizes_server(net_, feeder)) continue;
        const std::vector<Step>& earlier = steps_in_[way_in.place];
        if (ways_in.size() + earlier.size() > steps_in_[place].size() + max_steps_back) continue;
        ways_in.insert(ways_in.end(), earlier.begin(), earlier.end());
    }
    return false;
}

/// The places that the server's customers may reach without another delay.
std::set<PlaceId> ServiceAnalysis::reached_at_once(TransitionId server) const {
    const Transition& end = net_.transitions[net_.transitions[server].origin];
    std::vector<PlaceId> open;
    for (const Route& route : net_.routes_of(end)) {
        for (const std::uint32_t i : route.to) open.push_back(end.effects[i].place);
    }
    std::set<PlaceId> places(open.begin(), open.end());
    while (!open.empty()) {
        const PlaceId place = open.back();
        open.pop_back();
        for (const Step& step : steps_out_[place]) {
            if (places.insert(step.place).second) open.push_back(step.place);
        }
    }
    return places;
}

/// Whether the source leads to the place only in some states of the servers, while another source leads past it.
bool ServiceAnalysis::turns_away_on_arrival(const Transition& source, PlaceId place,
                                            const std::set<PlaceId>& next) const {
    const auto is_state_of_servers = [&](PlaceId other) {
        return other != place && !source.may_remove_from(other) &&
               (next.contains(other) || net_.place_uses[other].pool > 0);
    };
    const auto asks = [&](const Code& condition) { return code::mentions(condition, is_state_of_servers); };
    const auto has_own_source = [&](PlaceId other) {
        return other != place && std::ranges::count(steps_in_[other], none, &Step::place) > 0;
    };
    return std::ranges::any_of(conditions_of(source), asks) && std::ranges::any_of(next, has_own_source);
}

}  // namespace pnsim::net
