// The firing rule on markings alone, as the manual states it, for the oracles.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "support/random_net.hpp"

namespace pnsim::test {

using Marking = std::vector<int>;

/// All that a formula can read.
struct Variables {
    // NOLINTNEXTLINE(*-explicit-*): most oracles know only the marking
    Variables(Marking marking = {}, int scheduled_value = 0) : tokens(std::move(marking)), scheduled(scheduled_value) {}

    int operator[](int variable) const {
        if (variable == the_schedule) return scheduled;
        if (variable == the_class) return of_class;
        if (variable == the_work) return work;
        return variable == the_size ? size : tokens[variable];
    }

    Marking tokens;
    int scheduled;
    int size = 1;
    int of_class = 1;
    int work = 0;
};

inline int weight_of(const PlainArc& arc, const Variables& now) {
    return (arc.follows == nobody ? arc.weight : std::min(arc.weight, now[arc.follows])) - arc.less;
}

/// What is left in each place when the inputs are taken and the resets are done.
inline Marking after_taking(const PlainTransition& transition, const Variables& now) {
    Marking left = now.tokens;
    for (const PlainArc& arc : transition.arcs) {
        if (arc.kind == ArcKind::input) left[arc.place] -= weight_of(arc, now);
    }
    for (const PlainArc& arc : transition.arcs) {
        if (arc.kind == ArcKind::reset) left[arc.place] = 0;
    }
    return left;
}

/// `weighed_in` is what the weights are read in. The result may be over capacity unless it `loses`.
inline Marking after_putting(const PlainNet& net, const PlainTransition& transition, Marking marking,
                             const Variables& weighed_in) {
    for (const PlainArc& arc : transition.arcs) {
        if (arc.kind != ArcKind::output) continue;
        marking[arc.place] += weight_of(arc, weighed_in);
        if (transition.loses) marking[arc.place] = std::min(marking[arc.place], net.places[arc.place].capacity);
    }
    return marking;
}

inline Marking after_firing(const PlainNet& net, const PlainTransition& transition, const Variables& now) {
    return after_putting(net, transition, after_taking(transition, now), now);
}

inline bool fits(const PlainNet& net, const Marking& marking) {
    for (std::size_t p = 0; p < marking.size(); ++p) {
        if (marking[p] > net.places[p].capacity) return false;
    }
    return true;
}

/// 0 if the guard or an input, read or inhibitor arc forbids it.
inline int degree_of(const PlainTransition& transition, const Variables& now) {
    if (transition.guard_place != nobody && now[transition.guard_place] >= 2) return 0;
    int degree = no_limit;
    for (const PlainArc& arc : transition.arcs) {
        const int weight = weight_of(arc, now);
        if (weight == 0) continue;
        if (arc.kind == ArcKind::input) degree = std::min(degree, now[arc.place] / weight);
        if (arc.kind == ArcKind::read && now[arc.place] < weight) return 0;
        if (arc.kind == ArcKind::inhibitor && now[arc.place] >= weight) return 0;
    }
    return degree == no_limit ? 1 : degree;
}

inline int servers_of(const PlainTransition& transition, const Variables& now) {
    return transition.staffed_by == nobody ? transition.servers : now[transition.staffed_by];
}

/// How many clocks a racing transition has; for an immediate one, whether it is enabled.
inline int clocks_of(const PlainNet& net, const PlainTransition& transition, const Variables& now) {
    const int clocks = std::min(servers_of(transition, now), degree_of(transition, now));
    return clocks > 0 && fits(net, after_firing(net, transition, now)) ? clocks : 0;
}

inline bool is_closed(const PlainTransition& transition, const Variables& now) {
    return transition.opened_by != nobody && now[transition.opened_by] == 0;
}

inline bool is_frozen(const PlainTransition& transition, const Variables& now) {
    return transition.frozen_by != nobody && now[transition.frozen_by] > 0;
}

/// Speeds are counted in parts of which this many make 1, so that all are whole numbers.
constexpr int full_speed = 48;

inline int speed_of(const PlainTransition& transition, const Variables& now) {
    if (is_frozen(transition, now)) return 0;
    const int sharers = transition.shared_by == nobody ? 1 : std::clamp(now[transition.shared_by], 1, 4);
    return full_speed * transition.quarters / 4 / sharers;
}

}  // namespace pnsim::test
