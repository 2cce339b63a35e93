// A cycle restores the marking, so whatever one of its transitions does to a place, another must undo.
#include "statespace/logic/cycles.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "net/structure/conservation.hpp"

namespace pnsim::statespace {

std::vector<bool> may_lie_on_cycles(const CoreNet& net, std::vector<bool> fired) {
    std::vector<bool> recurs = std::move(fired);
    const std::array changers{net.transitions_by_place(&net::ArcEffect::may_add),
                              net.transitions_by_place(&net::ArcEffect::may_remove)};
    std::array<std::vector<std::size_t>, 2> left;
    std::vector<std::pair<std::size_t, PlaceId>> one_way;  // nothing changes the place in that direction any more
    for (std::size_t way = 0; way < 2; ++way) {
        for (PlaceId p = 0; p < net.places.size(); ++p) {
            left.at(way).push_back(changers.at(way)[p].size());
            if (changers.at(way)[p].empty()) one_way.emplace_back(way, p);
        }
    }
    const auto strike = [&](TransitionId t) {
        recurs[t] = false;
        for (const net::ArcEffect& effect : net.transitions[t].effects) {
            for (std::size_t way = 0; way < 2; ++way) {
                if (std::ranges::binary_search(changers.at(way)[effect.place], t) && --left.at(way)[effect.place] == 0)
                    one_way.emplace_back(way, effect.place);
            }
        }
    };
    for (TransitionId t = 0; t < recurs.size(); ++t) {
        if (!recurs[t]) strike(t);
    }
    while (!one_way.empty()) {
        const auto [way, place] = one_way.back();
        one_way.pop_back();
        for (const TransitionId t : changers.at(1 - way)[place]) {
            const net::ArcEffect& effect = *net.transitions[t].effect_on(place);
            const bool surely_changes = net::is_plain_sum(net, net.transitions[t], effect) && effect.change() != 0;
            if (recurs[t] && surely_changes) strike(t);
        }
    }
    return recurs;
}

}  // namespace pnsim::statespace
