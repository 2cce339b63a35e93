// Builds the incidence matrix of a net, and finds the P-semiflows that bound its places.
#include "net/structure/conservation.hpp"

#include <algorithm>
#include <utility>

namespace pnsim::net {

bool is_plain_sum(const CoreNet& net, const Transition& transition, const ArcEffect& effect) {
    const bool loses = transition.when_full == WhenFull::lose && net.places[effect.place].capacity < unlimited;
    return effect.is_constant() && !loses;
}

std::vector<std::optional<Sparse<Tokens>>> changes_by_place(const CoreNet& net) {
    std::vector<std::optional<Sparse<Tokens>>> rows(net.places.size(), Sparse<Tokens>{});
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        for (const ArcEffect& effect : net.transitions[t].effects) {
            auto& row = rows[effect.place];
            if (!is_plain_sum(net, net.transitions[t], effect)) row.reset();
            if (row && effect.change() != 0) row->push_back({t, effect.change()});
        }
    }
    return rows;
}

std::vector<ConservationLaw> conservation_laws(const CoreNet& net) {
    constexpr std::int64_t work_per_effect = 100;
    std::int64_t budget = 500'000;
    for (const Transition& transition : net.transitions) budget += work_per_effect * std::ssize(transition.effects);
    Elimination<Tokens> elimination(Semiflows::some_positive, net.places.size(), net.transitions.size(), budget);
    auto rows = changes_by_place(net);
    for (PlaceId p = 0; p < rows.size(); ++p) {
        if (rows[p]) elimination.add_row(p, std::move(*rows[p]));
    }
    std::vector<ConservationLaw> laws;
    for (Sparse<Tokens>& places : elimination.run()) {
        __int128_t total = 0;
        for (const Weighted& term : places) {
            if (total < unlimited) total += __int128_t{term.weight} * net.places[term.index].initial;
        }
        if (total < unlimited) laws.push_back({std::move(places), static_cast<Tokens>(total)});
    }
    return laws;
}

void apply_bounds(const std::vector<ConservationLaw>& laws, CoreNet& net) {
    for (const ConservationLaw& law : laws) {
        for (const Weighted& term : law.places) {
            Tokens& bound = net.places[term.index].bound;
            bound = std::min(bound, law.total / term.weight);
        }
    }
}

}  // namespace pnsim::net
