// Finds the formulas by which the timing of a transition can disable it.
#include "net/semantics/firing_rule.hpp"

#include <algorithm>

namespace pnsim::net {

std::vector<const Formula*> rate_factors_of(const Transition& transition) {
    if (!transition.is_timed()) return {};
    std::vector<const Formula*> factors;
    // A delay of 0 ends at once even at speed 0.
    const Delay& delay = transition.delay;
    const bool may_be_instant =
        delay.law == Distribution::fixed && (delay.values[0].is(0) || delay.values[0].inspects_tokens());
    if (!may_be_instant) factors.push_back(&transition.speed);
    for (const Formula& servers : transition.servers.variable) factors.push_back(&servers);
    if (transition.delay.law == Distribution::exponential_by_rate) factors.push_back(transition.delay.values.data());
    return factors;
}

const Formula* length_of(const Transition& transition) {
    const auto argument = length_argument(transition.delay.law);
    if (!transition.is_timed() || !argument) return nullptr;
    // Markings are finite, so only an `inf` or one of these operations can make the value infinite.
    const Formula& length = transition.delay.values[*argument];
    const auto is_infinite = [](const Instruction& step) { return step.value == infinity; };
    const bool may_be_infinite = length.is(infinity) || length.uses(Op::divide) || length.uses(Op::power) ||
                                 length.uses(Op::log) || length.uses(Op::schedule) ||
                                 std::ranges::any_of(length.code(), is_infinite);
    return may_be_infinite ? &length : nullptr;
}

}  // namespace pnsim::net
