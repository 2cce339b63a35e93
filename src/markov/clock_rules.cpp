// Evaluates a speed, and the enabling degree in the intermediate marking of a firing.
#include "markov/clock_rules.hpp"

#include <algorithm>

namespace pnsim::markov {

double speed_of(const net::Transition& transition, const net::MarkingRule& rule) {
    const double speed = rule.value(transition.speed);
    if (speed >= 0 && speed < infinity) return speed;
    transition.speed.throw_error("the speed is negative or infinite" + rule.circumstances(),
                                 "Keep it finite and not negative");
}

Tokens degree_during(const CoreNet& net, const net::Transition& timed, TransitionId fired, const Marking& before,
                     const Marking& after) {
    Tokens degree = net::unlimited;
    if (timed.clock != ClockRule::intermediate) return degree;
    const net::MarkingRule later(net, after);
    for (const net::ArcEffect& effect : net.transitions[fired].effects) {
        const net::Transfer<Tokens> moved = net::MarkingRule(net, before).transfer(fired, effect);
        if (moved.left == before[effect.place] || moved.accepted == 0) continue;
        for (const net::Test& test : timed.tests) {
            if (test.place == effect.place && moved.left < test.low) return 0;
        }
        for (const net::VariableTest& test : timed.variable_tests) {
            const bool reads = test.place == effect.place && test.kind == net::VariableTest::Kind::read;
            if (reads && static_cast<double>(moved.left) < later.value(test.threshold)) return 0;
        }
        const net::ArcEffect* input = timed.effect_on(effect.place);
        if (const Tokens weight = input == nullptr ? 0 : later.count(input->pre); weight > 0)
            degree = std::min(degree, moved.left / weight);
    }
    return degree;
}

}  // namespace pnsim::markov
