// The rule of clock=intermediate: a clock survives a firing only if its transition is also enabled in the middle of it,
// when the firing has taken its tokens and has not yet put any.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "net/semantics/core_net.hpp"

namespace pnsim::net {

/// The enabling degree as far as the refilled places limit it. Each is listed with the tokens that the firing left in
/// it. `count(weight)` and `value(threshold)` read the weights that vary, in the marking after the firing.
template <class CountOf, class ValueOf>
[[nodiscard]] Tokens degree_in_intermediate_marking(const Transition& transition,
                                                    std::span<const std::pair<PlaceId, Tokens>> refilled,
                                                    const CountOf& count, const ValueOf& value) {
    Tokens degree = unlimited;
    for (const auto& [place, tokens] : refilled) {
        for (const Test& test : transition.tests) {
            if (test.place == place && tokens < test.low) return 0;
        }
        for (const VariableTest& test : transition.variable_tests) {
            if (test.place != place || test.kind != VariableTest::Kind::read) continue;
            if (tokens < as_tokens(value(test.threshold)).value_or(unlimited)) return 0;
        }
        for (const ArcEffect& effect : transition.effects) {
            const Tokens weight = effect.place == place ? count(effect.pre) : 0;
            if (weight > 0) degree = std::min(degree, tokens / weight);
        }
    }
    return degree;
}

}  // namespace pnsim::net
