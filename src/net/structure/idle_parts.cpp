// Starts from the initial marking, and notes in which directions each place may move. A transition is taken to fire as
// soon as those directions allow each of its constant tests to pass.
#include "net/structure/idle_parts.hpp"

#include <algorithm>
#include <numeric>

namespace pnsim::net {

IdleParts idle_parts(const CoreNet& net) {
    std::vector<bool> rises(net.places.size());
    std::vector<bool> falls(net.places.size());
    const auto may_pass = [&](const Test& test) {
        const Place& place = net.places[test.place];
        return (test.low <= place.initial || (rises[test.place] && test.low <= place.bound)) &&
               (test.high >= place.initial || falls[test.place]);
    };
    IdleParts idle{.dead_transitions = std::vector<bool>(net.transitions.size(), true)};
    std::vector<std::vector<TransitionId>> waiting(net.places.size());
    std::vector<TransitionId> open(net.transitions.size());
    std::iota(open.begin(), open.end(), 0);
    while (!open.empty()) {
        const TransitionId t = open.back();
        open.pop_back();
        const Transition& transition = net.transitions[t];
        if (transition.guard.is(0)) continue;
        if (const auto failed = std::ranges::find_if_not(transition.tests, may_pass);
            failed != transition.tests.end()) {
            waiting[failed->place].push_back(t);
            continue;
        }
        idle.dead_transitions[t] = false;
        for (const ArcEffect& effect : transition.effects) {
            const PlaceId p = effect.place;
            rises[p] = rises[p] || effect.may_add();
            falls[p] = falls[p] || effect.may_remove();
            open.insert(open.end(), waiting[p].begin(), waiting[p].end());
            waiting[p].clear();
        }
    }
    for (PlaceId p = 0; p < net.places.size(); ++p) idle.constant_places.push_back(!rises[p] && !falls[p]);
    return idle;
}

}  // namespace pnsim::net
