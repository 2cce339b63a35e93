// Reads the ordinary arcs back from the tests and effects of a core net.
#include "net/structure/ordinary_arcs.hpp"

#include <map>

namespace pnsim::net {
namespace {

struct ArcsToPlace {
    Tokens pre = 0;
    Tokens change = 0;
    bool pre_varies = false;
    bool post_varies = false;
};

std::map<PlaceId, ArcsToPlace> arcs_of(const Transition& transition) {
    std::map<PlaceId, ArcsToPlace> arcs;
    for (const ArcEffect& effect : transition.effects)
        arcs[effect.place] = {effect.pre.fixed, effect.change(), !effect.pre.is_constant(), !effect.post.is_constant()};
    for (const Test& test : transition.tests) arcs[test.place].pre = std::max(arcs[test.place].pre, test.low);
    for (const VariableTest& test : transition.variable_tests) {
        if (test.kind == VariableTest::Kind::read) arcs[test.place].pre_varies = arcs[test.place].post_varies = true;
    }
    return arcs;
}

}  // namespace

OrdinaryArcs::OrdinaryArcs(const CoreNet& net) : weights(net.transitions.size()) {
    places.presets.resize(net.places.size());
    places.postsets.resize(net.places.size());
    transitions.presets.resize(net.transitions.size());
    transitions.postsets.resize(net.transitions.size());
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        for (const auto& [p, arcs] : arcs_of(net.transitions[t])) {
            has_varying_weights = has_varying_weights || arcs.pre_varies || arcs.post_varies;
            if (arcs.pre != 0 || arcs.change != 0) weights[t].push_back({p, arcs.pre, arcs.change});
            if (arcs.pre > 0 || arcs.pre_varies) {
                transitions.presets[t].push_back(p);
                places.postsets[p].push_back(t);
            }
            if (arcs.change > -arcs.pre || arcs.post_varies) {
                transitions.postsets[t].push_back(p);
                places.presets[p].push_back(t);
            }
        }
    }
}

}  // namespace pnsim::net
