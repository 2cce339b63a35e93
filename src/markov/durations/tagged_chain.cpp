// Works out what each firing does to the tagged customer.
#include "markov/durations/tagged_chain.hpp"

#include <algorithm>
#include <utility>

#include "markov/ctmc.hpp"
#include "markov/durations/passages.hpp"
#include "markov/durations/phase_type.hpp"

namespace pnsim::markov {

TaggedChain::TaggedChain(const CompiledNet& net, const MarkovNet& markov, Subject subject,
                         std::map<PlaceId, Stage> stages)
    : net_(net),
      markov_(markov),
      subject_(subject),
      stages_(std::move(stages)),
      ways_out_(ways_out_of(net, subject)),
      exits_(PhaseTypeLaw::exits_for(ways_out_.size())),
      starts_(subject.flow == none ? 1 : net.flows[subject.flow].entrances.size()) {}

/// Markings that differ only in what cannot affect the tagged customer are one state.
StateId TaggedChain::number_of(const Marking& marking, const Tag& tag) {
    const Stage& stage = stages_.at(tag.place);
    key_.clear();
    for (PlaceId p = 0; p < stage.needed.size(); ++p) key_.push_back(stage.needed[p] ? marking[p] : 0);
    if (!stage.needed[tag.place]) key_[tag.place] = tag.ahead + 1;
    key_.insert(key_.end(), {tag.place, tag.ahead, tag.is_claimed ? 1 : 0});
    return exits_ + states_.add(key_);
}

TaggedChain::Change TaggedChain::change_of(const Firing& firing, PlaceId place) const {
    const net::ArcEffect* effect = markov_.net.transitions[firing.transition].effect_on(place);
    if (effect == nullptr || effect->only_reads()) return {};
    const net::MarkingRule rule(markov_.net, firing.before);
    const net::Transfer<Tokens> moved = rule.transfer(firing.transition, *effect);
    const Change change{firing.before[place] - moved.left, moved.accepted, rule.count(effect->pre)};
    // Some of these tokens would count as never having left.
    if (change.removed > 0 && change.added > 0) throw Unclear{};
    return change;
}

/// The clocks of a transition of the model, also while they stand still or are in an early phase.
Tokens TaggedChain::clocks_of(TransitionId transition, const Marking& marking) const {
    const net::MarkingRule rule(net_, marking);
    return rule.is_allowed(transition) ? rule.clocks(transition) : 0;
}

/// Gives the state in which the customer is after the firing, once the clocks that it starts have claimed their tokens.
void TaggedChain::settle(const Firing& firing, Tag tag, double weight, Outcomes& outcomes) {
    const Stage& stage = stages_.at(tag.place);
    if (stage.server != none) {
        const Tokens kept = clocks_of(stage.server, firing.before) - (firing.transition == stage.server ? 1 : 0);
        const Tokens started = clocks_of(stage.server, firing.after) - kept;
        if (started < 0) throw Unclear{};  // The state does not say where the released token lies.
        double chance = 0;
        if (stage.discipline == Stage::Discipline::claimed_lifo) {
            chance = started > tag.ahead ? 1 : 0;
            tag.ahead = std::max<Tokens>(0, tag.ahead - started);
        } else if (!tag.is_claimed) {
            chance = static_cast<double>(started) / static_cast<double>(firing.after[tag.place] - kept);
        }
        if (tag.is_claimed) chance = 1;
        if (chance > 0) outcomes.emplace_back(number_of(firing.after, {tag.place, 0, true}), weight * chance);
        weight *= 1 - chance;
    }
    if (weight > 0) outcomes.emplace_back(number_of(firing.after, tag), weight);
}

/// The customer is the token of that rank among those that the firing puts into the place.
void TaggedChain::enter(const Firing& firing, PlaceId place, Tokens rank, double weight, Outcomes& outcomes) {
    const Tokens added = change_of(firing, place).added;
    if (rank >= added) {
        outcomes.emplace_back(PhaseTypeLaw::lost_exit(ways_out_.size()), weight);
        return;
    }
    const Stage::Discipline discipline = stages_.at(place).discipline;
    Tag tag{place};
    if (discipline == Stage::Discipline::fifo) tag.ahead = firing.before[place] + rank;
    if (discipline == Stage::Discipline::lifo || discipline == Stage::Discipline::claimed_lifo)
        tag.ahead = added - 1 - rank;
    settle(firing, tag, weight, outcomes);
}

/// The customer is the token of that rank among those that the firing removes from the place.
void TaggedChain::leave(const Firing& firing, PlaceId place, Tokens rank, double weight, Outcomes& outcomes) {
    const bool is_moved = subject_.flow != none && rank < change_of(firing, place).taken;
    const PlaceId next = is_moved ? destination_of(net_, firing.transition, place) : none;
    if (holds(net_, subject_, next)) return enter(firing, next, rank, weight, outcomes);
    // Whether a customer is lost in the place after the flow depends on tokens that the state leaves out.
    const net::Transition& transition = net_.transitions[firing.transition];
    const bool may_be_lost = next != none && transition.when_full == WhenFull::lose &&
                             may_exceed_capacity(net_, *transition.effect_on(next));
    const Way way = way_of(ways_out_, firing.transition);
    if (way == none || may_be_lost) throw Unclear{};
    outcomes.emplace_back(way, weight);
}

void TaggedChain::follow(const Firing& firing, Tag tag, double weight, Outcomes& outcomes) {
    using enum Stage::Discipline;
    const Stage& stage = stages_.at(tag.place);
    const auto [removed, added, taken] = change_of(firing, tag.place);
    if (stage.discipline == lifo || stage.discipline == claimed_lifo) tag.ahead += added;
    if (removed == 0) return settle(firing, tag, weight, outcomes);
    const auto share = [&](Tokens part, Tokens whole) {
        return weight * static_cast<double>(part) / static_cast<double>(whole);
    };
    const Tokens present = firing.before[tag.place];
    if (stage.discipline == random) {
        for (Tokens rank = 0; rank < removed; ++rank) leave(firing, tag.place, rank, share(1, present), outcomes);
        if (removed < present) settle(firing, tag, share(present - removed, present), outcomes);
        return;
    }
    // Each clock is as likely to be the one that ran out, and clock i has the i-th batch of `removed` tokens.
    const bool is_timed = net_.transitions[firing.transition].is_timed();
    const Tokens clocks = is_timed && removed == taken ? clocks_of(firing.transition, firing.before) : 1;
    const Tokens earlier = stage.server == none ? std::min(clocks, tag.ahead / removed) : 0;
    const Tokens own = (stage.server == none ? earlier < clocks : tag.is_claimed) ? 1 : 0;
    if (own > 0) leave(firing, tag.place, tag.ahead % removed, share(1, clocks), outcomes);
    if (earlier + own < clocks) settle(firing, tag, share(clocks - earlier - own, clocks), outcomes);
    tag.ahead -= removed;
    if (earlier > 0) settle(firing, tag, share(earlier, clocks), outcomes);
}

void TaggedChain::expand(const Marking& key, Outcomes& outcomes, bool& is_vanishing) {
    const std::size_t places = markov_.net.places.size();
    const Tag tag{static_cast<PlaceId>(key[places]), key[places + 1], key[places + 2] != 0};
    const Marking before(key.begin(), key.end() - 3);
    const net::MarkingRule rule(markov_.net, before);
    std::vector<TransitionId> enabled = stages_.at(tag.place).transitions;
    std::erase_if(enabled, [&](TransitionId t) { return !rule.is_enabled(t); });
    rule.keep_foremost(enabled);
    is_vanishing = !enabled.empty() && !markov_.net.transitions[enabled.front()].is_timed();
    Marking after;
    for (const TransitionId t : enabled) {
        rule.fire(t, after);
        follow({t, before, after}, tag, rate_or_weight_of(markov_.net, t, before), outcomes);
    }
}

void TaggedChain::add_arrivals(Way entrance, TransitionId transition, const Marking& before, double rate) {
    Marking after;
    net::MarkingRule(markov_.net, before).fire(transition, after);
    const Firing firing{transition, before, after};
    Outcomes& start = starts_[entrance];
    const std::size_t known = start.size();
    for (const net::ArcEffect& effect : net_.transitions[transition].effects) {
        if (!holds(net_, subject_, effect.place)) continue;
        if (subject_.flow != none && holds(net_, subject_, origin_of(net_, transition, effect.place))) continue;
        const Tokens added = change_of(firing, effect.place).added;
        constexpr Tokens max_batch = 10'000;
        if (added > max_batch) throw Unclear{};
        for (Tokens rank = 0; rank < added; ++rank) enter(firing, effect.place, rank, rate, start);
    }
    for (std::size_t i = known; i < start.size(); ++i)
        start_level_ = std::max(start_level_, markov_.level(states_[start[i].first - exits_]));
}

void TaggedChain::add_unknown(Way entrance, double rate) {
    starts_[entrance].emplace_back(PhaseTypeLaw::unknown_exit(ways_out_.size()), rate);
}

std::optional<AbsorbingChain> TaggedChain::explore(Tokens slack, WorkBudget& budget) {
    const double cost_of_a_move = 200 + 10 * static_cast<double>(markov_.net.places.size());
    constexpr StateId max_states = 3'000'000;
    const auto is_beyond = [&](StateId state) { return markov_.level(states_[state]) > start_level_ + slack; };
    for (StateId state = 0; state < states_.size(); ++state) {
        moves_.resize(states_.size());
        vanishing_.resize(states_.size());
        if (!moves_[state].empty() || is_beyond(state)) continue;
        bool is_vanishing = false;
        expand(states_[state], moves_[state], is_vanishing);
        vanishing_[state] = is_vanishing;
        if (state > max_states || !budget.spend(cost_of_a_move * static_cast<double>(moves_[state].size() + 1)))
            return std::nullopt;
    }
    AbsorbingChain chain{.exits = exits_, .vanishing = std::vector<bool>(exits_), .starts = starts_};
    RateMatrix::Incoming into(exits_ + states_.size());
    for (StateId state = 0; state < states_.size(); ++state) {
        const StateId source = exits_ + state;
        chain.vanishing.push_back(vanishing_[state] || is_beyond(state));
        if (is_beyond(state)) into[PhaseTypeLaw::unknown_exit(ways_out_.size())].emplace_back(source, 1);
        for (const auto& [target, rate] : moves_[state]) {
            if (target != source) into[target].emplace_back(source, rate);
        }
    }
    chain.matrix = RateMatrix::from(into);
    return chain;
}

}  // namespace pnsim::markov
