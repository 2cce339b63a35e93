// Finds by interval arithmetic and bisection where the behaviour of a net stops changing as places grow.
#include "net/semantics/saturation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "net/semantics/marking_rule.hpp"
#include "support/words.hpp"

namespace pnsim::net {
namespace {

/// Beyond this, a double soon cannot tell n from n + 1, and every formula would seem to stop changing.
constexpr Tokens max_threshold = Tokens{1} << 50U;

PowerLaw exactly(Tokens number) {
    const double value = number == unlimited ? infinity : static_cast<double>(number);
    return PowerLaw::within({value, value});
}

/// The parts of a formula that choose between two cases: its comparisons, minima and maxima.
std::vector<Formula> choices_in(const Formula& formula) {
    std::vector<Formula> choices;
    std::vector<const Instruction*> starts;  // where the code of each operand on the stack begins
    for (const Instruction& step : formula.code()) {
        const auto operands = static_cast<std::size_t>(operand_count(step.op));
        if (operands == 0) starts.push_back(&step);
        if (operands > 1) starts.resize(starts.size() + 1 - operands);
        if (step.op >= Op::min && step.op <= Op::unequal && formula.source()) {
            choices.emplace_back(std::vector(starts.back(), &step + 1), *formula.source());
        }
    }
    return choices;
}

/// Bisects the spans of token counts over which `varies` holds, until each has length 1 or there are `max_spans` of
/// them, and adds their ends to `levels`.
void bisect(Tokens from, std::size_t max_spans, const std::function<bool(Tokens, Tokens)>& varies,
            std::set<Tokens>& levels) {
    std::vector<std::pair<Tokens, Tokens>> spans{{from, std::max(2 * from, 2 * max_threshold)}};
    while (!spans.empty()) {
        std::erase_if(spans, [&](const auto& span) { return !varies(span.first, span.second); });
        const bool are_enough = spans.size() >= max_spans;
        for (const auto& [low, high] : std::exchange(spans, {})) {
            if (are_enough || high - low <= 1) {
                levels.insert({low, high});
                continue;
            }
            const double mean = std::sqrt(static_cast<double>(low) * static_cast<double>(high));
            const Tokens middle = std::clamp(static_cast<Tokens>(mean), low + 1, high - 1);
            spans.insert(spans.end(), {{low, middle}, {middle, high}});
        }
    }
}

/// The domain of firing_rule.hpp in which a value is a power law over the markings of a region.
struct PowerLawDomain {
    const RegionRule& rule;
    TransitionId id = 0;
    PowerLaw all = exactly(1);  ///< the conjunction of the conditions so far

    [[nodiscard]] static PowerLaw number(Tokens constant) { return exactly(constant); }
    [[nodiscard]] PowerLaw tokens(PlaceId place) const { return rule.tokens(place); }
    [[nodiscard]] PowerLaw count(const Count& weight) const { return rule.count(id, weight); }
    [[nodiscard]] PowerLaw threshold(const Formula& formula) const { return rule.value(id, formula); }
    [[nodiscard]] static PowerLaw apply(Op op, const PowerLaw& a, const PowerLaw& b) { return net::apply(op, a, b); }
    [[nodiscard]] PowerLaw compare(PlaceId place, Op op, Tokens bound) const {
        return apply(op, tokens(place), number(bound));
    }
    [[nodiscard]] PowerLaw differs(const Formula& formula, double x) const {
        return apply(Op::unequal, rule.value(id, formula), PowerLaw::within(Range::point(x)));
    }
    [[nodiscard]] static bool can_evaluate(const Formula& /*formula*/) { return true; }
    [[nodiscard]] bool has_failed() const { return all.range.is_zero(); }

    void require(const PowerLaw& holds, Obstacle obstacle, const auto&... /*details*/) {
        // A conjunction keeps the cause of its first operand that varies, and reports prefer the guard's cause.
        all = obstacle == Obstacle::guard ? apply(Op::logical_and, holds, all) : apply(Op::logical_and, all, holds);
    }
};

}  // namespace

Region::Region(const CompiledNet& net, std::span<const PlaceId> growing, Tokens least) : grows(net.places.size()) {
    for (const Place& place : net.places) tokens.push_back({0, exactly(place.bound).range.high});
    for (const PlaceId place : growing) {
        tokens[place] = {static_cast<double>(least), infinity};
        grows[place] = true;
    }
}

std::string describe(const CompiledNet& net, const Dependence& dependence) {
    constexpr std::array subjects{"the enabling", "an arc weight", "the rate",
                                  "the delay",    "the priority",  "the weight"};
    return fmt::format("{} of {} changes with the tokens in {}", subjects.at(static_cast<std::size_t>(dependence.kind)),
                       quote(net.transitions[dependence.transition].name), quote(place_label(net, dependence.place)));
}

RegionRule::RegionRule(const CompiledNet& net, const Region& region)
    : net_(net), region_(region), growing_in_flow_(net.flows.size(), none) {
    for (PlaceId p = 0; p < net.places.size(); ++p) {
        if (region.grows[p] && net.outermost_flow(p) != none) growing_in_flow_[net.outermost_flow(p)] = p;
    }
}

PowerLaw RegionRule::tokens(PlaceId place) const {
    // The number is always finite, so that #q < inf holds.
    const Range range{region_.tokens[place].low, std::min(region_.tokens[place].high, static_cast<double>(unlimited))};
    return region_.grows[place] ? PowerLaw::tokens_of(place, range) : PowerLaw::within(range);
}

/// A wait grows with the place that the token comes from, and an age with any place of the token's flow.
PlaceId RegionRule::cause_of_waiting(TransitionId id, const Instruction& leaf) const {
    if (leaf.op == Op::waited) return leaf.index != none && region_.grows[leaf.index] ? leaf.index : none;
    if (leaf.op == Op::number) {
        const std::vector<PlaceId>& places = net_.customer_counts[leaf.index].places;
        const auto growing = std::ranges::find_if(places, [&](PlaceId place) { return region_.grows[place]; });
        return growing == places.end() ? none : *growing;
    }
    // The time matters beside an attribute such as a due date, and then the difference grows as an age does.
    if (leaf.op != Op::age && leaf.op != Op::now) return none;
    for (const TransitionId part : {id, net_.stations[net_.transitions[id].origin].start}) {
        for (const ArcEffect& effect : net_.transitions[part].effects) {
            const FlowId flow = net_.outermost_flow(effect.place);
            if (effect.takes() && flow != none && growing_in_flow_[flow] != none) return growing_in_flow_[flow];
        }
    }
    return none;
}

// NOLINTBEGIN(misc-no-recursion): the formula of a saved value reads no saved value.
PowerLaw RegionRule::value(TransitionId id, const Formula& formula) const {
    return interpret<PowerLaw>(formula, [&](const Instruction& leaf) {
        if (leaf.op == Op::tokens) return tokens(leaf.index);
        if (leaf.op == Op::saved) {
            const TransitionId start = net_.stations[net_.transitions[id].origin].start;
            return value(start, net_.transitions[start].saves[leaf.index].value);
        }
        if (leaf.op == Op::draw) {
            const RandomFormula& weight = net_.transitions[id].drawn_weights[leaf.index];
            std::vector<Range> ranges;
            PlaceId grows_with = none;
            for (const Formula& input : weight.inputs) {
                const PowerLaw own = value(id, input);
                ranges.push_back(own.range);
                if (own.varies()) grows_with = own.cause;
            }
            return PowerLaw::within(apply(Op::max, weight.composition->bounds(ranges), Range::point(0)), grows_with);
        }
        const PlaceId cause = cause_of_waiting(id, leaf);
        if (leaf.op == Op::number || leaf.op == Op::now) return PowerLaw::within({0, infinity}, cause);
        return PowerLaw::within(cause == none ? range_of_leaf(net_, leaf) : Range{region_.min_wait, infinity}, cause);
    });
}
// NOLINTEND(misc-no-recursion)

PowerLaw RegionRule::count(TransitionId id, const Count& count) const {
    PowerLaw sum = exactly(count.fixed);
    for (const Formula& formula : count.variable) sum = apply(Op::add, sum, value(id, formula));
    return sum;
}

PowerLaw RegionRule::enabling(TransitionId id) const {
    const Transition& transition = net_.transitions[id];
    PowerLawDomain domain{*this, id};
    require_preconditions(transition, domain);
    // A full place keeps the tokens out whether the transition waits or loses them, so any capacity leaves a doubt.
    for (const ArcEffect& effect : transition.effects) {
        if (!may_exceed_capacity(net_, effect)) continue;
        domain.require(PowerLaw::within({0, 1}, region_.grows[effect.place] ? effect.place : none), Obstacle::no_room);
    }
    return domain.all;
}

PowerLaw RegionRule::rate(TransitionId id) const {
    const Transition& transition = net_.transitions[id];
    const PowerLaw servers = count(id, transition.servers);
    bool surely_takes = false;
    PowerLaw clocks = clocks_by_degree<PowerLawDomain>(transition, servers, [&](const ArcEffect& effect) {
        const PowerLaw weight = count(id, effect.pre);
        surely_takes = surely_takes || weight.range.low > 0;
        PowerLaw degree = tokens(effect.place);
        if (!effect.pre.is(1)) degree = apply(Op::floor, apply(Op::divide, degree, weight));
        return apply(Op::max, degree, exactly(1));  // An enabled transition has a degree of 1 or more.
    });
    // In some markings of the region, all the weights may be 0.
    if (!surely_takes && transition.takes_tokens())
        clocks = select(PowerLaw::within({0, 1}), clocks, apply(Op::min, servers, exactly(1)));
    const PowerLaw work = apply(Op::multiply, clocks, value(id, transition.speed));
    if (!is_exponential(transition.delay.law)) return work;
    const Op op = transition.delay.law == Distribution::exponential_by_rate ? Op::multiply : Op::divide;
    return apply(op, work, value(id, transition.delay.values[0]));
}

std::optional<Dependence> RegionRule::dependence(TransitionId id) const {
    using Aspect = Dependence::Kind;
    const Transition& transition = net_.transitions[id];
    const PowerLaw enabled = enabling(id);
    if (enabled.range.is_zero()) return std::nullopt;
    std::optional<Dependence> found;
    const auto examine = [&](const PowerLaw& quantity, Aspect kind) {
        if (!found && quantity.varies()) found = Dependence{id, quantity.cause, kind};
    };
    const bool exponential = transition.is_timed() && is_exponential(transition.delay.law);
    if (transition.is_timed()) {
        const PowerLaw total = rate(id);
        if (exponential && total.range.is_zero()) return std::nullopt;
        examine(total, Aspect::rate);
    }
    examine(enabled, Aspect::enabling);
    for (const ArcEffect& effect : transition.effects) {
        examine(effect.reset ? tokens(effect.place) : count(id, effect.pre), Aspect::arc_weight);
        examine(count(id, effect.post), Aspect::arc_weight);
    }
    for (const Assignment& assignment : transition.assignments) {
        for (const Formula& input : assignment.value.inputs) {
            // A time that is only noted changes nothing until some formula compares it with the time again.
            if (!input.uses(Op::now) || input.uses(Op::subtract) || input.uses(Op::tokens) || input.uses(Op::number) ||
                input.asks_about_stay() ||
                std::ranges::any_of(input.code(), [](const Instruction& step) { return step.op >= Op::min; }))
                examine(value(id, input), Aspect::delay);
        }
    }
    // An exponential clock never ties with another, so its priority and weight decide nothing.
    if (exponential) return found;
    for (const auto* formulas : {&transition.delay.values, &transition.delay.weights}) {
        for (const Formula& formula : *formulas) examine(value(id, formula), Aspect::delay);
    }
    examine(value(id, transition.priority), Aspect::priority);
    examine(value(id, transition.weight), Aspect::weight);
    return found;
}

std::vector<Dependence> dependences(const CompiledNet& net, const Region& region) {
    const RegionRule rule(net, region);
    std::vector<Dependence> found;
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        if (const auto dependence = rule.dependence(t)) found.push_back(*dependence);
    }
    return found;
}

std::optional<Tokens> last_threshold(const CompiledNet& net, const Region& region) {
    Region beyond = region;
    const auto is_saturated_from = [&](Tokens level) {
        for (PlaceId p = 0; p < net.places.size(); ++p) {
            if (region.grows[p]) beyond.tokens[p].low = std::max(region.tokens[p].low, static_cast<double>(level));
        }
        return dependences(net, beyond).empty();
    };
    if (!is_saturated_from(max_threshold)) return std::nullopt;
    Tokens too_few = -1;
    Tokens enough = 0;
    while (!is_saturated_from(enough)) too_few = std::exchange(enough, std::max<Tokens>(1, 2 * enough));
    while (enough - too_few > 1) {
        const Tokens middle = too_few + (enough - too_few) / 2;
        (is_saturated_from(middle) ? enough : too_few) = middle;
    }
    return enough;
}

std::vector<Tokens> levels_of_change(const CompiledNet& net, const Region& region, std::size_t pieces) {
    std::vector<PlaceId> growing;
    Tokens from = 0;
    for (PlaceId p = 0; p < net.places.size(); ++p) {
        if (!region.grows[p]) continue;
        growing.push_back(p);
        from = std::max(from, static_cast<Tokens>(region.tokens[p].low));
    }
    Region span = region;
    const RegionRule rule(net, span);
    std::set<Tokens> levels;
    const auto follow = [&](const auto& varies) {
        const auto varies_between = [&](Tokens low, Tokens high) {
            for (const PlaceId p : growing) span.tokens[p] = {static_cast<double>(low), static_cast<double>(high)};
            return varies();
        };
        bisect(from, pieces, varies_between, levels);
    };
    for (const Dependence& dependence : dependences(net, region)) {
        const TransitionId t = dependence.transition;
        follow([&] { return rule.dependence(t).has_value(); });
        // A rate that changes at every level would hide a threshold beside it.
        follow([&] { return rule.enabling(t).varies(); });
        net.transitions[t].for_each_formula([&](const Formula& formula) {
            for (const Formula& choice : choices_in(formula)) follow([&] { return rule.value(t, choice).varies(); });
        });
    }
    levels.erase(from);
    return {levels.begin(), levels.end()};
}

}  // namespace pnsim::net
