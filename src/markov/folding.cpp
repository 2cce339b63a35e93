// Adds up the rewards of the places of each class, and of the copies of each transition.
#include "markov/folding.hpp"

#include <algorithm>

#include "net/semantics/formula_rule.hpp"

namespace pnsim::markov {

Folding::Folding(const CompiledNet& net)
    : net_(net), unfolding_(net::unfold(net, net::UnfoldFor::markov_chain)), blocking_(net.transitions.size(), none) {
    observe_blocking();
    // The rewards give the distribution of each flow, so a flow of its classes stands in for an emptied total.
    for (const PlaceId total : unfolding_.emptied_totals) {
        net::Flow& flow = unfolding_.net.flows.emplace_back(net::Flow{.name = net.places[total].name});
        std::ranges::remove_copy(unfolding_.places_by_class[total], std::back_inserter(flow.places), none);
    }
}

// A transition is blocked while some copy lacks nothing but room, and no copy can fire.
void Folding::observe_blocking() {
    using net::Op;
    namespace code = net::code;
    CompiledNet& plain = unfolding_.net;
    std::vector<net::Code> wants(blocking_.size(), code::number(0));
    std::vector<net::Code> can = wants;
    for (TransitionId copy = 0; copy < plain.transitions.size(); ++copy) {
        const TransitionId t = plain.original_of(copy);
        if (!can_be_blocked(net_, net_.transitions[t])) continue;
        net::Transition own = plain.transitions[copy];
        net::Code staffed = code::number(own.servers.is(0) ? 0 : 1);
        if (!own.servers.is_constant()) staffed = code::of(own.servers.variable.front());
        const auto add_to = [&](net::Code& any) {
            const net::Code enabled = code::operation(Op::logical_and, net::concession_formula(plain, own), staffed);
            any = code::operation(Op::logical_or, std::move(any), enabled);
        };
        add_to(can[t]);
        own.when_full = WhenFull::lose;
        add_to(wants[t]);
    }
    for (TransitionId t = 0; t < blocking_.size(); ++t) {
        if (!can_be_blocked(net_, net_.transitions[t])) continue;
        blocking_[t] = static_cast<std::uint32_t>(plain.statistics.size());
        plain.statistics.push_back({.state = code::as_formula(code::operation(Op::greater, wants[t], can[t]))});
    }
}

Rewards Folding::of_all(const Rewards& unfolded) const {
    Rewards folded = of_classes(unfolded, ClassSet(std::max<std::size_t>(1, net_.classes.size()), true));
    // Where one class waits for ever while others pass it, Little's law gives no mean wait.
    std::vector<bool> is_left(unfolded.places.size());
    for (TransitionId t = 0; t < unfolded.transitions.size(); ++t) {
        const std::vector<net::ArcEffect>& effects = unfolding_.net.transitions[t].effects;
        for (std::size_t i = 0; i < effects.size(); ++i) {
            if (unfolded.transitions[t].effects[i].removed.value > 0) is_left[effects[i].place] = true;
        }
    }
    for (std::size_t p = net_.places.size(); p < unfolded.places.size(); ++p) {
        if (unfolded.places[p].area.value > 0 && !is_left[p])
            folded.keeps_tokens.push_back(unfolding_.counted[p].place);
    }
    return folded;
}

Rewards Folding::of_classes(const Rewards& unfolded, const ClassSet& classes) const {
    Rewards folded(net_);
    folded.time = unfolded.time;
    folded.life = unfolded.life;
    folded.is_a_part = unfolded.is_a_part;
    folded.has_several_classes = unfolded.has_several_classes;
    std::copy_n(unfolded.statistics.begin(), folded.statistics.size(), folded.statistics.begin());
    std::copy_n(unfolded.time_with.begin(), folded.time_with.size(), folded.time_with.begin());
    fold_places(unfolded, classes, folded);
    for (TransitionId copy = 0; copy < unfolded.transitions.size(); ++copy)
        fold_transition(copy, unfolded, classes, folded);
    for (TransitionId t = 0; t < blocking_.size(); ++t) {
        if (blocking_[t] != none) folded.transitions[t].blocked = unfolded.statistics[blocking_[t]].area;
    }
    return folded;
}

void Folding::fold_places(const Rewards& unfolded, const ClassSet& classes, Rewards& folded) const {
    for (PlaceId p = 0; p < net_.places.size(); ++p) {
        folded.max_tokens[p] = unfolded.max_tokens[p];
        folded.min_tokens[p] = unfolded.min_tokens[p];
        if (net_.flow_of(p) == none) folded.places[p] = unfolded.places[p];
    }
    for (std::size_t i = 0; i < unfolding_.emptied_totals.size(); ++i) {
        const PlaceId total = unfolding_.emptied_totals[i];
        const std::vector<double>& time_with = unfolded.time_with[net_.flows.size() + i];
        folded.max_tokens[total] = std::ssize(time_with) - 1;
        folded.min_tokens[total] =
            std::ranges::find_if(time_with, [](double time) { return time > 0; }) - time_with.begin();
    }
    for (PlaceId p = 0; p < unfolded.places.size(); ++p) {
        const auto [place, of_class] = unfolding_.counted[p];
        if (place == none) continue;
        folded.max_tokens[place] = std::max(folded.max_tokens[place], unfolded.max_tokens[p]);
        if (!classes[of_class]) continue;
        folded.places[place].area += unfolded.places[p].area;
        folded.places[place].at_end += unfolded.places[p].at_end;
        // Under a key that tells more than the class, a customer may wait for ever in a place that never empties.
        const net::Place& own = net_.places[place];
        const bool by_class_alone = own.key && net::for_class(*own.key, 0).is_constant();
        if (own.has_keys() && !by_class_alone && folded.min_tokens[place] > 0) folded.keeps_tokens.push_back(place);
    }
}

void Folding::fold_transition(TransitionId copy, const Rewards& unfolded, const ClassSet& classes,
                              Rewards& folded) const {
    const TransitionId t = unfolding_.net.original_of(copy);
    const Rewards::Transition& own = unfolded.transitions[copy];
    Rewards::Transition& sum = folded.transitions[t];
    if (const auto [taken, chance] = unfolding_.cases[copy]; taken == none || classes[taken]) {
        sum.firings += own.firings;
        // The copies for the classes that it may assign all count the same clocks.
        sum.busy += own.busy * chance;
        sum.stopped += own.stopped * chance;
    }
    const net::Transition& transition = unfolding_.net.transitions[copy];
    const auto index_in = [](const net::Transition& one, PlaceId place) {
        return static_cast<std::size_t>(one.effect_on(place) - one.effects.data());
    };
    for (std::size_t i = 0; i < transition.effects.size(); ++i) {
        const net::ArcEffect& effect = transition.effects[i];
        const auto [place, of_class] = unfolding_.counted[effect.place];
        if (place == none ? net_.flow_of(effect.place) != none : !classes[of_class]) continue;
        const PlaceId whole = place == none ? effect.place : place;
        Rewards::ArcEffect& moves = sum.effects[index_in(net_.transitions[t], whole)];
        moves.removed += own.effects[i].removed;
        moves.added += own.effects[i].added;
        // It is the total that has the capacity, and so loses the tokens.
        if (!effect.post.is(0) && transition.effect_on(whole) != nullptr)
            moves.lost += own.effects[index_in(transition, whole)].lost;
    }
}

}  // namespace pnsim::markov
