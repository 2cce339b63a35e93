#include "experiment/rare_events/forcing.hpp"

#include "net/expression/range.hpp"

#include <algorithm>
#include <utility>

#include "net/semantics/marking_rule.hpp"

namespace pnsim::experiment {
namespace {

/// A search looks at no more transitions than this, so that a step costs the same in a net of any size.
constexpr std::size_t max_searched = 128;

void sort_without_repeats(std::vector<TransitionId>& transitions) {
    std::ranges::sort(transitions);
    transitions.erase(std::ranges::unique(transitions).begin(), transitions.end());
}

/// The shortest and the longest delay that a transition can draw, in ticks.
struct Support {
    double shortest = 0;
    double longest = net::infinity;
};

/// Returns the support of the delay of a transition that has a running clock. If the delay's arguments vary, that clock
/// is all that is known of them.
Support support_of(const simulation::Engine& run, TransitionId id) {
    const simulation::EngineTables& tables = *run.state().tables;
    const net::Transition& transition = tables.net->transitions[id];
    const net::Delay& delay = transition.delay;
    net::Range composed{0, net::infinity};
    if (delay.composition) {
        // Of an input that varies, it matters here only that it is finite.
        std::vector<double> inputs;
        for (const net::Formula& input : delay.values) inputs.push_back(input.is_constant() ? input.constant() : 1);
        composed = delay.composition->bounds(inputs);
    }
    const bool is_bounded = composed.high < net::infinity || delay.law == Distribution::fixed ||
                            delay.law == Distribution::uniform || delay.law == Distribution::triangular ||
                            delay.law == Distribution::discrete || delay.law == Distribution::histogram ||
                            delay.law == Distribution::density || takes_observations(delay.law);
    if (!is_bounded && delay.law != Distribution::pareto && delay.law != Distribution::inverse && composed.low <= 0)
        return {};
    const double remaining = simulation::to_double(run.due(id) - run.now());
    if (!delay.is_constant() || !transition.speed.is_constant()) {
        Support support{.shortest = std::max(remaining, 1.0)};
        if (is_bounded) support.longest = remaining;
        return support;
    }
    const net::DelayValues& numbers = tables.transition_info[tables.slots[id]].sampler.delay();
    const double ticks = tables.timebase.per_unit() / transition.speed.constant();
    if (delay.composition) return {std::max(0.0, composed.low) * ticks, composed.high * ticks};
    if (delay.law == Distribution::pareto) return {.shortest = numbers.values[1] * ticks};
    if (delay.law == Distribution::inverse)
        return {numbers.function_at(1e-15) * ticks, numbers.function_at(1 - 1e-15) * ticks};
    const auto [shortest, longest] = std::ranges::minmax(numbers.values);
    return {shortest * ticks, longest * ticks};
}

}  // namespace

bool can_meet(const net::Transition& one, const net::Transition& other) {
    for (const auto* own_tests : {&one.tests, &one.room}) {
        for (const auto* other_tests : {&other.tests, &other.room}) {
            for (const net::Test& a : *own_tests) {
                const auto excludes = [&](const net::Test& b) {
                    return a.place == b.place && (a.high < b.low || b.high < a.low);
                };
                if (std::ranges::any_of(*other_tests, excludes)) return false;
            }
        }
    }
    if (one.priority_class != other.priority_class) return false;
    return !one.priority.is_constant() || !other.priority.is_constant() || one.priority.is(other.priority.constant());
}

Neighbours::Neighbours(const net::CompiledNet& compiled)
    : net(compiled), producers(compiled.places.size()), consumers(compiled.places.size()) {
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        for (const net::ArcEffect& effect : net.transitions[t].effects) {
            if (effect.may_add()) producers[effect.place].push_back(t);
            if (effect.may_remove()) consumers[effect.place].push_back(t);
        }
    }
}

std::vector<TransitionId> Neighbours::rivals_of(TransitionId id) const {
    std::vector<TransitionId> rivals;
    for (const net::Test& test : net.transitions[id].tests) {
        if (test.low == 0) continue;
        for (const TransitionId other : consumers[test.place]) {
            if (other != id && net.transitions[other].phase == net.transitions[id].phase) rivals.push_back(other);
        }
    }
    sort_without_repeats(rivals);
    return rivals;
}

std::vector<TransitionId> Neighbours::disablers_of(TransitionId id) const {
    std::vector<TransitionId> found;
    const auto add = [&](const std::vector<TransitionId>& more) {
        found.insert(found.end(), more.begin(), more.end());
    };
    for (const net::Test& test : net.transitions[id].tests) {
        if (test.low > 0) add(consumers[test.place]);
        if (test.high < net::unlimited) add(producers[test.place]);
    }
    for (const net::Instruction& step : net.transitions[id].guard.code()) {
        if (step.op != net::Op::tokens) continue;
        add(consumers[step.index]);
        add(producers[step.index]);
    }
    std::erase(found, id);
    return found;
}

Forcer::Forcer(const Neighbours& neighbours, std::vector<TransitionId> goals, std::vector<TransitionId> opponents,
               bool goal_is_a_clock)
    : neighbours_(neighbours),
      net_(neighbours.net),
      goals_(std::move(goals)),
      opponents_(std::move(opponents)),
      goal_is_a_clock_(goal_is_a_clock) {
    sort_without_repeats(opponents_);
}

template <class Visit>
void Forcer::search_upstream(const simulation::Engine& run, std::span<const TransitionId> starts,
                             const Visit& visit) const {
    std::vector<TransitionId> queue;
    const auto enqueue = [&](std::span<const TransitionId> more) {
        for (const TransitionId t : more) {
            if (queue.size() >= max_searched) return;
            if (std::ranges::find(queue, t) == queue.end()) queue.push_back(t);
        }
    };
    enqueue(starts);
    for (std::size_t next = 0; next < queue.size() && !visit(queue[next]); ++next) {
        const net::Transition& transition = net_.transitions[queue[next]];
        for (const auto* tests : {&transition.tests, &transition.room}) {
            for (const net::Test& test : *tests) {
                const Tokens tokens = run.state().places[test.place].tokens;
                if (tokens < test.low) enqueue(neighbours_.producers[test.place]);
                if (tokens > test.high) enqueue(neighbours_.consumers[test.place]);
            }
        }
    }
}

std::optional<ForcedFiring> Forcer::step(simulation::Engine& run) {
    const std::vector<TransitionId> ready = run.ready();
    std::optional<ForcedFiring> found;
    search_upstream(run, goals_, [&](TransitionId t) {
        if (run.due(t) >= simulation::forever || std::ranges::binary_search(opponents_, t)) return false;
        if (!net_.transitions[t].is_timed()) {
            found = as_immediate(run, t, ready);
        } else if (ready.empty() && can_run_out_first(run, t)) {
            found = {.transition = t, .remaining_time = simulation::to_double(run.due(t) - run.now())};
        }
        return found.has_value();
    });
    if (!found) return std::nullopt;
    found->time_to_undo = net::infinity;
    for (const TransitionId t : std::span(opponents_).first(std::min(opponents_.size(), max_searched))) {
        if (run.due(t) >= simulation::forever) continue;
        found->time_to_undo = std::min(found->time_to_undo, simulation::to_double(run.due(t) - run.now()));
    }
    // The goals take turns, so that a push on a sum of places spreads over all of them.
    if (const auto goal = std::ranges::find(goals_, found->transition); goal != goals_.end()) {
        std::rotate(goals_.begin(), goal + 1, goals_.end());
    }
    run.fire(found->transition);
    return found;
}

std::optional<ForcedFiring> Forcer::as_immediate(const simulation::Engine& run, TransitionId id,
                                                 std::vector<TransitionId> ready) const {
    std::vector<TransitionId> rivals = neighbours_.rivals_of(id);
    std::erase_if(rivals, [&](TransitionId t) { return run.due(t) >= simulation::forever; });
    ready.insert(ready.end(), rivals.begin(), rivals.end());
    ready.push_back(id);
    sort_without_repeats(ready);

    net::Marking marking;
    const auto varies = [&](TransitionId t) {
        return !net_.transitions[t].priority.is_constant() || !net_.transitions[t].weight.is_constant();
    };
    if (std::ranges::any_of(ready, varies)) {
        for (PlaceId p = 0; p < net_.places.size(); ++p) marking.push_back(run.state().places[p].tokens);
    }
    const net::MarkingRule rule(net_, marking, run.state().schedule_values);
    // Where the marking does not settle the priorities, there is no telling whether this one could be next.
    if (!rule.keep_foremost(ready) || !std::ranges::binary_search(ready, id)) return std::nullopt;
    const auto reads_customers = [&](TransitionId t) {
        return net_.transitions[t].weight.inspects_tokens() || net_.transitions[t].weight.uses(net::Op::number);
    };
    if (std::ranges::any_of(ready, reads_customers)) return std::nullopt;
    const double own_weight = rule.value(net_.transitions[id].weight);
    double total_weight = own_weight;
    for (const TransitionId t : rivals) {
        if (std::ranges::binary_search(ready, t)) total_weight += rule.value(net_.transitions[t].weight);
    }
    if (own_weight == 0 && total_weight > 0) return std::nullopt;
    return ForcedFiring{.transition = id, .probability = total_weight > 0 ? own_weight / total_weight : 1};
}

// Whether the transition's clock could run out before those of the opponents. A time-out of 60 can beat an exponential
// service, but never a service that takes 10 at most.
bool Forcer::can_run_out_first(const simulation::Engine& run, TransitionId id) const {
    const double shortest = support_of(run, id).shortest;
    const bool is_goal = goal_is_a_clock_ && id == goals_.front();
    if (shortest == 0 || (is_goal && net_.transitions[id].memory == Memory::resume)) return true;
    const net::Transition& own = net_.transitions[id];
    bool races = false;
    bool must_lose = false;
    search_upstream(run, opponents_, [&](TransitionId t) {
        const net::Transition& other = net_.transitions[t];
        if (t == id || !other.is_timed() || run.due(t) >= simulation::forever) return false;
        races = true;
        const bool may_win_tie = is_goal && run.due(t) == run.due(id) && !own.weight.is(0) &&
                                 std::pair(own.priority_class, own.priority.constant()) >=
                                     std::pair(other.priority_class, other.priority.constant());
        must_lose = support_of(run, t).longest <= shortest && !may_win_tie && !(is_goal && run.due(id) < run.due(t));
        return must_lose;
    });
    return !must_lose && (races || is_goal);
}

}  // namespace pnsim::experiment
