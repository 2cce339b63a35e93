// Solves the embedded chain of a net whose growing places are held at a level, and judges their drift.
#include "markov/regenerative/drift.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "net/semantics/saturation.hpp"

namespace pnsim::markov {

DriftBeyond::DriftBeyond(const CompiledNet& net, const MarkovNet& markov, const ClockGraph& graph,
                         const Marking& limits, Resources& resources)
    : net_(net), guarded_(with_condition_as_guard(markov.net)), graph_(graph), limits_(limits), resources_(resources) {
    for (const PlaceId place : markov.open) {
        if (graph.overflows[place]) growing.push_back(place);
    }
    for (StateId state = 0; state < graph.size(); ++state) phases_.add(phase_of(graph.marking(state)));
}

Marking DriftBeyond::phase_of(Marking marking) const {
    for (const PlaceId place : growing) marking[place] = 0;
    return marking;
}

std::vector<StateId> DriftBeyond::states_with(const std::vector<PlaceId>& places, const Marking& least) const {
    std::vector<StateId> found;
    for (StateId state = 0; state < graph_.size(); ++state) {
        if (std::ranges::all_of(places, [&](PlaceId p) { return graph_.tokens(state, p) >= least[p]; }))
            found.push_back(state);
    }
    return found;
}

Drift DriftBeyond::drift_of(const Rewards& rewards, PlaceId place) const {
    Drift drift;
    for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
        for (std::size_t i = 0; i < net_.transitions[t].effects.size(); ++i) {
            if (net_.transitions[t].effects[i].place != place) continue;
            const Rewards::ArcEffect& moved = rewards.transitions[t].effects[i];
            drift.mean += moved.added.value - moved.removed.value;
            drift.error += moved.added.error + moved.removed.error;
            drift.turnover += moved.added.value + moved.removed.value;
        }
    }
    return drift;
}

std::string DriftBeyond::risk_at(const std::vector<PlaceId>& held, const std::vector<StateId>& seeds, Tokens level,
                                 bool may_end) const {
    const ClockGraph rest(graph_, seeds, {limits_, held, level, 10'000 + std::size_t{graph_.size()}}, resources_);
    EmbeddedChain chain(net_, rest, Accuracy::best, resources_);
    for (std::size_t closed = 0; closed < chain.closed_classes(); ++closed) {
        if (chain.is_end(closed)) {
            if (may_end) continue;
            return "the run can end";
        }
        const Rewards rewards = chain.rewards_in(closed);
        if (std::ranges::none_of(held, [&](PlaceId place) { return drift_of(rewards, place).is_down(); }))
            return "tokens do not leave there faster than they come";
    }
    for (StateId state = 0; state < rest.size(); ++state) {
        if (rest.states[state].kind == StateKind::tangible && !phases_.find(phase_of(rest.marking(state))))
            return "the other places reach a marking that they do not reach with fewer";
    }
    return "";
}

std::string DriftBeyond::risk(bool may_end) const {
    constexpr std::size_t max_growing = 3;
    if (growing.size() > max_growing) return "Over three places grow, so their drift was not examined.";
    Marking halves = limits_;
    for (Tokens& limit : halves) limit /= 2;
    for (unsigned subset = 1; subset < 1U << growing.size(); ++subset) {
        std::vector<PlaceId> held;
        for (std::size_t i = 0; i < growing.size(); ++i) {
            if (((subset >> i) & 1U) != 0) held.push_back(growing[i]);
        }
        const std::vector<StateId> seeds = states_with(held, halves);
        if (seeds.empty()) continue;
        const Tokens from = limits_[std::ranges::min(held, {}, [&](PlaceId place) { return limits_[place]; })];
        std::vector<Tokens> levels = net::levels_of_change(guarded_, net::Region(guarded_, held, from), 16);
        levels.insert(levels.begin(), from);
        for (const Tokens level : levels) {
            std::string fault;
            try {
                fault = risk_at(held, seeds, level, may_end);
            } catch (const Error& error) {
                // A formula such as 1000 - #q has no meaning beyond a level, and keeps the net from getting there.
                if (error.code() == DiagnosticCode::needs_simulation) fault = "the net has no embedded chain";
            } catch (const CutShort&) {
                check_stop(resources_.limits.stop);
                fault = "the drift could not be found";
            }
            if (!fault.empty())
                return fmt::format("With {} tokens in {}, {}.", level, listed_places(guarded_, held), fault);
        }
    }
    return "";
}

std::optional<Instability> DriftBeyond::instability() const {
    if (growing.size() != 1) return std::nullopt;
    const PlaceId place = growing.front();
    const std::optional<Tokens> threshold = net::last_threshold(guarded_, net::Region(guarded_, growing, 1));
    if (!threshold || *threshold >= limits_[place]) return std::nullopt;
    const Tokens level = std::max<Tokens>(1, *threshold);
    try {
        const ClockGraph rest(graph_, states_with(growing, Marking(limits_.size(), level)),
                              {limits_, growing, level, graph_.size()}, resources_);
        // A path that climbs this far above the threshold has a cycle that gains tokens, and can repeat it for ever.
        const Tokens climb = limits_[place] - std::max(level, net_.places[place].initial);
        if (std::ranges::count(rest.overflows, true) > 0 || climb / graph_.greatest_gain <= rest.size() + 1)
            return std::nullopt;
        EmbeddedChain chain(net_, rest, Accuracy::best, resources_);
        double gain = infinity;
        for (std::size_t closed = 0; closed < chain.closed_classes(); ++closed) {
            const Drift drift = drift_of(chain.rewards_in(closed), place);
            const bool is_zero =
                !drift.is_down() && drift.error < 1e-11 * drift.turnover && chain.closed_classes() == 1;
            if (!drift.is_up() && !is_zero) return std::nullopt;
            gain = std::min(gain, drift.is_up() ? drift.mean : 0);
        }
        return Instability{growing, grounds_of_instability(guarded_, growing, level, gain)};
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): see below.
        // A larger graph reports the fault, if the net can get to it.
    } catch (const CutShort&) {
        check_stop(resources_.limits.stop);
    }
    return std::nullopt;
}

}  // namespace pnsim::markov
