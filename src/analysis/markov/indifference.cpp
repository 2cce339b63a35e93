#include "analysis/markov/indifference.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/markov/chain.hpp"

namespace pnsim::analysis {
namespace {

bool hardly_differ(double a, double b) {
    return a == b || std::abs(b / a - 1) <= 1e-6 || (std::isnan(a) && std::isnan(b));
}

/// It may be a NaN, since the transition need not be enabled.
double value_in(const Marking& marking, const net::Formula& formula) {
    return formula.evaluate(
        [&](net::Op op, PlaceId place) { return op == net::Op::tokens ? static_cast<double>(marking[place]) : 1; });
}

bool is_indifferent(const CompiledNet& net, TransitionId id, const Marking& near, const Marking& far) {
    const net::Transition& transition = net.transitions[id];
    for (const net::Test& test : transition.tests) {
        const auto passes = [&](const Marking& m) { return test.low <= m[test.place] && m[test.place] <= test.high; };
        if (passes(near) != passes(far)) return false;
    }
    const bool enabled = net::MarkingRule(net, near).is_enabled(id);
    if ((value_in(near, transition.guard) != 0) != (value_in(far, transition.guard) != 0)) return false;
    if (enabled != net::MarkingRule(net, far).is_enabled(id)) return false;

    const auto stays = [&](const net::Formula& f) { return hardly_differ(value_in(near, f), value_in(far, f)); };
    if (enabled && transition.is_timed()) {
        // Of servers, speed and delay only the product counts: processor sharing changes two and keeps the rate.
        return hardly_differ(rate_of(net, id, near), rate_of(net, id, far)) &&
               std::ranges::all_of(transition.links, [&](const net::Link& link) {
                   return std::ranges::all_of(link.take.variable, stays) &&
                          std::ranges::all_of(link.put.variable, stays);
               });
    }
    bool all_stay = true;
    transition.for_each_formula(
        [&](const net::Formula& f) { all_stay = all_stay && (&f == &transition.guard || stays(f)); });
    const auto gains_clocks = [&](const net::Link& link) {
        return link.may_remove() && far[link.place] > near[link.place] && transition.most_clocks > near[link.place];
    };
    return all_stay && (transition.most_clocks == 1 || std::ranges::none_of(transition.links, gains_clocks));
}

}  // namespace

bool treats_alike(const CompiledNet& net, const Marking& near, const Marking& far) {
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        if (!is_indifferent(net, t, near, far)) return false;
    }
    return true;
}

}  // namespace pnsim::analysis
