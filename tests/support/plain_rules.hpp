// The firing rule on markings alone, as the manual states it, for the oracles.
#pragma once

#include <algorithm>
#include <vector>

#include "support/random_net.hpp"

namespace pnsim::test {

using Marking = std::vector<int>;

inline int weight_of(const PlainArc& arc, const Marking& marking) {
    return arc.follows == nobody ? arc.weight : std::min(arc.weight, marking[arc.follows]);
}

/// What is left in each place when the inputs are taken and the resets are done.
inline Marking after_taking(const PlainTransition& transition, const Marking& marking) {
    Marking left = marking;
    for (const PlainArc& arc : transition.arcs) {
        if (arc.kind == ArcKind::input) left[arc.place] -= weight_of(arc, marking);
    }
    for (const PlainArc& arc : transition.arcs) {
        if (arc.kind == ArcKind::reset) left[arc.place] = 0;
    }
    return left;
}

/// `weighed_in` is the marking that the weights are read in. The result may be over capacity unless it `loses`.
inline Marking after_putting(const PlainNet& net, const PlainTransition& transition, Marking marking,
                             const Marking& weighed_in) {
    for (const PlainArc& arc : transition.arcs) {
        if (arc.kind != ArcKind::output) continue;
        marking[arc.place] += weight_of(arc, weighed_in);
        if (transition.loses) marking[arc.place] = std::min(marking[arc.place], net.places[arc.place].capacity);
    }
    return marking;
}

inline Marking after_firing(const PlainNet& net, const PlainTransition& transition, const Marking& marking) {
    return after_putting(net, transition, after_taking(transition, marking), marking);
}

inline bool fits(const PlainNet& net, const Marking& marking) {
    for (std::size_t p = 0; p < marking.size(); ++p) {
        if (marking[p] > net.places[p].capacity) return false;
    }
    return true;
}

/// 0 if the guard or an input, read or inhibitor arc forbids it.
inline int degree_of(const PlainTransition& transition, const Marking& marking) {
    if (transition.guard_place != nobody && marking[transition.guard_place] >= 2) return 0;
    int degree = no_limit;
    for (const PlainArc& arc : transition.arcs) {
        const int weight = weight_of(arc, marking);
        if (weight == 0) continue;
        if (arc.kind == ArcKind::input) degree = std::min(degree, marking[arc.place] / weight);
        if (arc.kind == ArcKind::read && marking[arc.place] < weight) return 0;
        if (arc.kind == ArcKind::inhibitor && marking[arc.place] >= weight) return 0;
    }
    return degree == no_limit ? 1 : degree;
}

/// How many clocks a racing transition has; for an immediate one, whether it is enabled.
inline int clocks_of(const PlainNet& net, const PlainTransition& transition, const Marking& marking) {
    const int clocks = std::min(transition.servers, degree_of(transition, marking));
    return clocks > 0 && fits(net, after_firing(net, transition, marking)) ? clocks : 0;
}

inline bool is_closed(const PlainTransition& transition, const Marking& marking) {
    return transition.opened_by != nobody && marking[transition.opened_by] == 0;
}

inline bool is_frozen(const PlainTransition& transition, const Marking& marking) {
    return transition.frozen_by != nobody && marking[transition.frozen_by] > 0;
}

}  // namespace pnsim::test
