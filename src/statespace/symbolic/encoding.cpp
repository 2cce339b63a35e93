// Constant arcs become intervals and changes. All else is left to the firing rule, which is asked level by level.
#include "statespace/symbolic/encoding.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "net/semantics/precedence.hpp"
#include "net/structure/agglomeration.hpp"
#include "net/structure/conservation.hpp"
#include "statespace/untimed.hpp"
#include "support/words.hpp"

namespace pnsim::statespace::symbolic {
namespace {

using Scores = std::array<double, net::precedence_criteria.size()>;

/// The transition's scores on the criteria of precedence, unless they follow the marking.
std::optional<Scores> fixed_scores(const CoreNet& net, const net::Transition& transition) {
    const auto range = [&](const net::Formula& formula) {
        return net::range_of(net, formula, [](PlaceId) { return net::Range{0, net::infinity}; });
    };
    Scores scores{};
    for (std::size_t i = 0; i < scores.size(); ++i) {
        const net::Range score = net::precedence_score(transition, net::precedence_criteria.at(i), range);
        if (!score.is_point()) return std::nullopt;
        scores.at(i) = score.low;
    }
    return scores;
}

std::vector<std::uint32_t> ranks_of(const CoreNet& net) {
    std::vector<Scores> scores;
    for (const net::Transition& transition : net.transitions) scores.push_back(*fixed_scores(net, transition));
    std::map<Scores, std::uint32_t> rank_of;
    for (const Scores& own : scores) rank_of.emplace(own, 0);
    std::uint32_t next = 0;
    for (auto& entry : rank_of) entry.second = next++;
    std::vector<std::uint32_t> ranks;
    for (const Scores& own : scores) ranks.push_back(rank_of[own]);
    return ranks;
}

/// The places on which it depends, other than by constant arcs, whether the transition is enabled and what it moves.
std::vector<PlaceId> places_in_formulas(const net::Transition& transition) {
    std::vector<PlaceId> places;
    std::vector<const net::Formula*> formulas = net::rate_factors_of(transition);
    formulas.push_back(&transition.guard);
    if (const net::Formula* length = net::length_of(transition)) formulas.push_back(length);
    for (const net::VariableTest& test : transition.variable_tests) {
        places.push_back(test.place);
        formulas.push_back(&test.threshold);
    }
    for (const net::ArcEffect& effect : transition.effects) {
        for (const net::Count* weight : {&effect.pre, &effect.post}) {
            if (!weight->is_constant()) places.push_back(effect.place);
            for (const net::Formula& formula : weight->variable) formulas.push_back(&formula);
        }
    }
    for (const net::Formula* formula : formulas) {
        if (!net::follows_from_marking(*formula)) continue;
        for (const net::Instruction& step : formula->code()) {
            if (step.op == net::Op::tokens) places.push_back(step.index);
        }
    }
    return places;
}

/// Sorts the touches, and makes one of those on each place.
template <class Join>
void join_touches(std::vector<Touch>& touches, const Join& join) {
    std::ranges::sort(touches, {}, &Touch::place);
    std::size_t size = 0;
    for (const Touch touch : touches) {
        if (size > 0 && touches[size - 1].place == touch.place) {
            join(touches[size - 1], touch);
        } else {
            touches[size++] = touch;
        }
    }
    touches.resize(size);
}

/// Returns nothing if the transition is enabled in no marking.
std::optional<Event> event_of(const CoreNet& net, TransitionId t, Marking& scratch) {
    const net::Transition& transition = net.transitions[t];
    Event event{.transition = t};
    for (const auto* tests : {&transition.tests, &transition.room}) {
        for (const net::Test& test : *tests) event.touches.push_back({test.place, test.low, test.high});
    }
    for (const net::ArcEffect& effect : transition.effects) {
        const bool is_plain = net::is_plain_sum(net, transition, effect);
        event.touches.push_back(
            {.place = effect.place, .change = is_plain ? effect.change() : 0, .by_rule = !is_plain});
    }
    for (const PlaceId p : places_in_formulas(transition)) {
        event.touches.push_back({.place = p, .by_rule = true});
        event.has_formulas = true;
    }
    join_touches(event.touches, [](Touch& all, const Touch& more) {
        all = {all.place, std::max(all.low, more.low), std::min(all.high, more.high), all.change + more.change,
               all.by_rule || more.by_rule};
    });
    for (const Touch& touch : event.touches) {
        if (touch.low > std::min(touch.high, net.places[touch.place].capacity)) return std::nullopt;
        scratch[touch.place] = touch.low;
    }
    if (event.has_formulas || net::MarkingRule(net, scratch).is_enabled(t)) return event;
    return std::nullopt;
}

/// Restates the events on the sums of the blocks. In a dead marking all tokens of a block lie in its one place without
/// a move, so only the transitions that need no other place of it can tell, or else the moves if there is no such
/// place.
void merge_variables(const net::Agglomeration& blocks, Encoding& encoding) {
    std::vector<bool> can_rest(blocks.head.size());
    for (PlaceId p = 0; p < blocks.head.size(); ++p) {
        const PlaceId head = blocks.head[p];
        if (!blocks.has_move[p]) can_rest[head] = true;
        if (head == p) continue;
        encoding.variable_of[p] = head;
        encoding.members[head] += std::exchange(encoding.members[p], 0);
        encoding.initial[head] += std::exchange(encoding.initial[p], 0);
    }
    for (Event& event : encoding.events) {
        const bool is_move = net::is_move(encoding.net->transitions[event.transition]);
        for (Touch& touch : event.touches) {
            const PlaceId head = blocks.head[touch.place];
            if (touch.low > 0 && blocks.has_move[touch.place] && (can_rest[head] || !is_move))
                event.shows_liveliness = false;
            touch.place = head;
        }
        join_touches(event.touches, [](Touch& all, const Touch& more) {
            all.low += more.low;
            all.change += more.change;
        });
    }
}

/// Whether the sums of the initial tokens, and of the weights of a transition, are far from overflowing.
bool has_small_numbers(const Encoding& encoding) {
    const auto is_small = [](Tokens number) { return std::abs(number) <= INT32_MAX; };
    return std::ranges::all_of(encoding.initial, is_small) &&
           std::ranges::all_of(encoding.events, [&](const Event& event) {
               return std::ranges::all_of(
                   event.touches, [&](const Touch& touch) { return is_small(touch.low) && is_small(touch.change); });
           });
}

}  // namespace

std::optional<std::string> why_not_encodable(const CoreNet& net) {
    for (const net::Transition& transition : net.transitions) {
        if (!fixed_scores(net, transition))
            return "the priority of " + quote(transition.name) + " varies, or its weight is 0 in some markings only";
        if (can_outlive_its_delay(transition))
            return "the delay of " + quote(transition.name) + " can become infinite while its clock runs";
    }
    return std::nullopt;
}

Encoding encode(const CoreNet& net, Keeps keeps) {
    Encoding encoding{.net = &net,
                      .variable_of = std::vector<PlaceId>(net.places.size()),
                      .members = std::vector<std::uint32_t>(net.places.size(), 1),
                      .initial = net.initial_marking()};
    std::iota(encoding.variable_of.begin(), encoding.variable_of.end(), 0);
    net::IdleParts idle = net::idle_parts(net);
    const std::vector<std::uint32_t> ranks = ranks_of(net);
    Marking scratch(net.places.size());
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        std::optional<Event> event = idle.dead_transitions[t] ? std::nullopt : event_of(net, t, scratch);
        idle.dead_transitions[t] = !event;
        if (!event) continue;
        event->rank = ranks[t];
        for (const Touch& touch : event->touches) {
            if (touch.by_rule) idle.constant_places[touch.place] = false;
        }
        encoding.events.push_back(std::move(*event));
    }
    // The tests on a constant place have passed already, or the transition would be dead.
    for (Event& event : encoding.events)
        std::erase_if(event.touches, [&](const Touch& touch) { return idle.constant_places[touch.place]; });
    if (keeps == Keeps::counts && has_small_numbers(encoding)) merge_variables(net::agglomerate(net, idle), encoding);
    for (PlaceId p = 0; p < net.places.size(); ++p) {
        if (idle.constant_places[p]) encoding.variable_of[p] = none;
        if (encoding.variable_of[p] == p) encoding.variables.push_back(p);
    }
    return encoding;
}

}  // namespace pnsim::statespace::symbolic
