// Computes the cone of influence of each place that a tagged customer may be in, as a least fixed point.
#include "markov/durations/influence.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "markov/durations/passages.hpp"
#include "net/expression/code.hpp"
#include "net/semantics/saturation.hpp"

namespace pnsim::markov {
namespace {

using Discipline = Stage::Discipline;

bool has_several_clocks(const net::Transition& transition) {
    return transition.is_timed() && transition.max_clocks > 1;
}

class Influence {
public:
    Influence(const CompiledNet& net, const MarkovNet& markov)
        : net_(net),
          phased_(markov.net),
          takers_(net.transitions_by_place(&net::ArcEffect::may_remove)),
          changers_(phased_.transitions_by_place([](const net::ArcEffect& effect) { return !effect.only_reads(); })) {}

    /// Returns false if the place has no discipline that a stage can express.
    bool choose_discipline(PlaceId place, Stage& stage) const {
        const std::vector<TransitionId>& takers = takers_[place];
        const Order order = net_.places[place].order;
        const auto all = [&](auto holds) {
            return std::ranges::all_of(
                takers, [&](TransitionId t) { return std::invoke(holds, this, net_.transitions[t], place); });
        };
        if (net_.places[place].bound <= 1) return true;
        if (order == Order::fifo) return all(&Influence::claims_the_oldest);
        if (order != Order::lifo && order != Order::random) return false;
        stage.discipline = order == Order::lifo ? Discipline::lifo : Discipline::random;
        if (all(&Influence::claims_all_or_none)) return true;
        stage.discipline = order == Order::lifo ? Discipline::claimed_lifo : Discipline::claimed_random;
        stage.server = takers.front();
        return takers.size() == 1 && all(&Influence::keeps_its_claims);
    }

    /// Adds to the stage all that its transitions read, and all the transitions that change that.
    void close(PlaceId own, Stage& stage) const {
        std::vector<bool> matters(phased_.transitions.size());
        stage.transitions.clear();
        const auto include = [&](const std::vector<TransitionId>& transitions) {
            for (const TransitionId t : transitions) {
                if (!matters[t]) stage.transitions.push_back(t);
                matters[t] = true;
            }
        };
        const auto need = [&](PlaceId place) {
            stage.needed[place] = true;
            include(changers_[place]);
        };
        include(stage.discipline == Discipline::fifo ? takers_[own] : changers_[own]);
        if (stage.discipline > Discipline::lifo) need(own);
        for (PlaceId p = 0; p < stage.needed.size(); ++p) {
            if (stage.needed[p]) need(p);
        }
        const net::Region occupied(phased_, {&own, 1}, 1);
        const net::RegionRule rule(phased_, occupied);
        const auto overtakers_matter = [&](TransitionId t) {
            return has_several_clocks(phased_.transitions[t]) &&
                   std::ranges::any_of(phased_.transitions[t].effects, [&](const net::ArcEffect& effect) {
                       return stage.needed[effect.place] && !effect.only_reads();
                   });
        };
        for (std::size_t next = 0; next < stage.transitions.size();) {
            const TransitionId t = stage.transitions[next++];
            for (const PlaceId place : places_read_by(phased_, phased_.transitions[t])) {
                if (!stage.needed[place] && (place != own || !ignores_later_tokens(rule, t, own))) need(place);
            }
            if (next == stage.transitions.size() && std::ranges::any_of(takers_[own], overtakers_matter)) need(own);
        }
        std::ranges::sort(stage.transitions);
    }

    [[nodiscard]] const std::vector<TransitionId>& takers(PlaceId place) const { return takers_[place]; }

private:
    /// Whether a clock of the transition can be dropped because of what happens to a token in another place.
    [[nodiscard]] bool may_lose_other_claims(const net::Transition& transition, PlaceId place) const {
        return std::ranges::any_of(transition.effects, [&](const net::ArcEffect& effect) {
            return effect.place != place && effect.takes() &&
                   takers_[effect.place].size() > (effect.may_remove() ? 1U : 0U);
        });
    }

    /// Whether the transition's n clocks always have the first n tokens, or batches, of a first-in, first-out place.
    [[nodiscard]] bool claims_the_oldest(const net::Transition& taker, PlaceId place) const {
        if (!has_several_clocks(taker)) return true;
        const net::ArcEffect& effect = *taker.effect_on(place);
        if (!effect.is_constant() || may_lose_other_claims(taker, place)) return false;
        return takers_[place].size() == 1 || (effect.pre.is(1) && taker.clock == ClockRule::token);
    }

    [[nodiscard]] bool claims_all_or_none(const net::Transition& taker, PlaceId place) const {
        if (!taker.is_timed()) return true;
        const net::ArcEffect& effect = *taker.effect_on(place);
        if (effect.reset) return !effect.takes();
        return effect.pre.is(1) && taker.servers.is_constant() && taker.servers.fixed >= net_.places[place].bound &&
               std::ranges::count_if(taker.effects, &net::ArcEffect::takes) == 1;
    }

    [[nodiscard]] bool keeps_its_claims(const net::Transition& taker, PlaceId place) const {
        const net::ArcEffect& effect = *taker.effect_on(place);
        return effect.pre.is(1) && !effect.reset && taker.memory == Memory::resample &&
               taker.clock != ClockRule::intermediate && !may_lose_other_claims(taker, place);
    }

    /// Whether the transition treats the tagged customer, and those before it, alike however many come after it.
    [[nodiscard]] bool ignores_later_tokens(const net::RegionRule& rule, TransitionId id, PlaceId place) const {
        const net::Transition& transition = phased_.transitions[id];
        if (!has_several_clocks(transition) || !transition.may_remove_from(place)) return !rule.dependence(id);
        // Each of its clocks runs for one token, at a pace that must not depend on how many there are.
        const net::ArcEffect& effect = *transition.effect_on(place);
        bool ignores = effect.is_constant() && effect.pre.is(1) && effect.post.is(0) &&
                       std::ranges::count(transition.variable_tests, place, &net::VariableTest::place) == 0;
        for (const net::Test& test : transition.tests) {
            ignores = ignores && (test.place != place || (test.low <= 1 && test.high == net::unlimited));
        }
        transition.for_each_formula([&](const net::Formula& formula) {
            ignores = ignores && !net::code::mentions(formula.code(), [&](PlaceId p) { return p == place; });
        });
        return ignores;
    }

    const CompiledNet& net_;
    const CompiledNet& phased_;
    std::vector<std::vector<TransitionId>> takers_;
    std::vector<std::vector<TransitionId>> changers_;
};

}  // namespace

std::optional<std::map<PlaceId, Stage>> stages_of(const CompiledNet& net, const MarkovNet& markov, Subject subject) {
    const Influence influence(net, markov);
    std::map<PlaceId, Stage> stages;
    for (const PlaceId place : subject.flow == none ? std::vector{subject.place} : net.flows[subject.flow].places) {
        Stage& stage = stages[place] = {.needed = std::vector<bool>(markov.net.places.size())};
        if (!influence.choose_discipline(place, stage)) return std::nullopt;
        influence.close(place, stage);
    }
    // What will matter in a later place must be known in this one. Customers mostly move to places of higher index.
    for (bool has_grown = subject.flow != none; std::exchange(has_grown, false);) {
        for (auto entry = stages.rbegin(); entry != stages.rend(); ++entry) {
            auto& [place, stage] = *entry;
            const std::vector<bool> before = stage.needed;
            for (const TransitionId t : influence.takers(place)) {
                const PlaceId next = destination_of(net, t, place);
                if (!holds(net, subject, next)) continue;
                const std::vector<bool>& later = stages.at(next).needed;
                for (PlaceId p = 0; p < later.size(); ++p) stage.needed[p] = stage.needed[p] || later[p] || p == next;
            }
            if (stage.needed == before) continue;
            influence.close(place, stage);
            has_grown = true;
        }
    }
    return stages;
}

}  // namespace pnsim::markov
