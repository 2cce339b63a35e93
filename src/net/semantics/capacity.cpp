// Bounds the capacities that follow a schedule, and turns all capacities into tests of the transitions.
#include "net/semantics/capacity.hpp"

#include <algorithm>
#include <utility>

#include "net/expression/range.hpp"
#include "net/semantics/firing_rule.hpp"
#include "support/words.hpp"

namespace pnsim::net {
namespace {

void require_known_weight(const Transition& transition, const ArcEffect& effect, const Place& place) {
    for (const Formula& weight : effect.post.variable) {
        if (!weight.uses(Op::draw)) continue;
        weight.throw_error(
            "it is drawn at the firing, so " + quote(transition.name) + " cannot wait for room in " + quote(place.name),
            "Add when_full lose to drop what does not fit, or firing hold to wait with it");
    }
}

}  // namespace

void schedule_capacity(Place& place, Formula capacity, const Scope& scope) {
    if (capacity.uses(Op::tokens)) {
        capacity.throw_error("it depends on the marking, but may depend only on time",
                             "Use numbers, parameters and schedules, or put a guard on what fills the place");
    }
    const auto values = interpret<Range>(capacity, [&](const Instruction& leaf) {
        if (leaf.op != Op::schedule) return Range::point(leaf.value);
        const auto [least, most] = std::ranges::minmax(scope.schedules()[leaf.index].values);
        return Range{least, most};
    });
    if (capacity.code().size() == 1) {
        for (const double value : scope.schedules()[capacity.code().front().index].values) {
            if (value == infinity || as_tokens(value)) continue;
            capacity.throw_error("a value is " + why_not_tokens(value), "Write whole numbers, 0 or more");
        }
    }
    place.bound = as_tokens(std::ceil(values.high)).value_or(unlimited);
    place.capacity = std::min(place.bound, unlimited - 1);
    place.scheduled_capacity = std::move(capacity);
}

void add_room_tests(CoreNet& net) {
    for (Transition& transition : net.transitions) {
        for (ArcEffect& effect : transition.effects) {
            if (!may_exceed_capacity(net, effect)) continue;
            const Place& place = net.places[effect.place];
            effect.capacity = place.scheduled_capacity;
            if (transition.when_full == WhenFull::lose) continue;
            require_known_weight(transition, effect, place);
            if (!effect.is_constant()) continue;
            const Test never{.place = effect.place, .low = unlimited};
            transition.room.push_back(
                effect.change() > place.capacity ? never : Test{effect.place, 0, place.capacity - effect.change()});
        }
    }
}

}  // namespace pnsim::net
