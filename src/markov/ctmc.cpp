// Explores the markings of a GSPN, and fills in the rate matrix of its chain.
#include "markov/ctmc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "statespace/coverability/unbounded.hpp"
#include "support/memory_limit.hpp"
#include "support/words.hpp"

namespace pnsim::markov {
namespace {

/// For the graph, the matrix, its copy for a class of states, and the solver's vectors.
constexpr std::uint64_t bytes_per_edge = 20;
constexpr std::uint64_t bytes_per_state = 110;

/// Returns the test for the markings in which nothing may fire: those that meet the stop condition or exceed the level.
statespace::SearchEnd absorbing_markings(const MarkovNet& markov, Tokens max_level) {
    if (markov.open.empty() && !markov.net.condition) return {};
    return [&markov, max_level](const Marking& marking) {
        return markov.stops_in(marking) || markov.level(marking) > max_level;
    };
}

/// Runs the search to its end, or throws CutShort at a limit. Returns how much of the memory limit is left.
std::uint64_t explore(statespace::Explorer& explorer, const SearchLimits& limits, std::size_t max_states_if_unbounded) {
    const std::uint64_t most_bytes = limits.most_bytes ? *limits.most_bytes : default_memory_limit();
    const auto bytes = [&] { return explorer.edges() * bytes_per_edge + explorer.states() * bytes_per_state; };
    Cutoff cutoff = Cutoff::none;
    while (cutoff == Cutoff::none && !explorer.is_complete()) {
        cutoff = explorer.run(explorer.states() + (1U << 16U));
        if (bytes() > most_bytes) cutoff = Cutoff::memory;
        if (explorer.states() < max_states_if_unbounded) continue;
        if (statespace::find_pump(explorer, explorer.states())) {
            throw CutShort(fmt::format(
                "The net is unbounded, and has over {} markings even with few tokens. Give its places capacities, or "
                "simulate it with pnsim run.",
                max_states_if_unbounded));
        }
        max_states_if_unbounded = SIZE_MAX;
    }
    check_stop(limits.stop);
    if (cutoff != Cutoff::none) throw_limit_of_search(explorer.states(), cutoff == Cutoff::memory);
    explorer.seal();
    return most_bytes - std::min<std::uint64_t>(most_bytes, bytes());
}

/// Returns the rate of an enabled exponential transition, summed over its busy servers. Throws Error unless it is
/// positive and finite.
double rate_of(const CoreNet& net, TransitionId id, const Marking& marking) {
    const net::MarkingRule rule(net, marking);
    const net::Transition& transition = net.transitions[id];
    const double given = rule.value(transition.delay.values[0]);
    const double each = transition.delay.law == Distribution::exponential_by_rate ? given : 1 / given;
    const double rate = static_cast<double>(rule.clocks(id)) * rule.value(transition.speed) * each;
    if (each > 0 && rate > 0 && rate < net::infinity) return rate;
    throw Error(transition.position,
                fmt::format("{} has the rate {:g} at speed {:g} in a marking that the net reaches",
                            quote(transition.name), each, rule.value(transition.speed)),
                "Keep both finite and not negative");
}

}  // namespace

Firings::Firings(const statespace::Explorer& explorer) : explorer_(explorer) {
    for (const net::Transition& t : explorer.net().transitions) {
        double value = 0;
        if (!t.is_timed()) {
            value = t.weight.is_constant() ? t.weight.constant() : 0;
        } else if (t.max_clocks == 1 && t.servers.is_constant() && t.speed.is_constant() && t.delay.is_constant()) {
            value = t.speed.constant() * t.delay.constants().rate();
        }
        constants_.push_back(std::isfinite(value) ? value : 0);
    }
}

const Marking& Firings::marking() {
    if (std::exchange(read_, state_) != state_) explorer_.read(state_, marking_);
    return marking_;
}

double rate_or_weight_of(const CoreNet& net, TransitionId id, const Marking& marking) {
    const net::Transition& transition = net.transitions[id];
    if (transition.is_timed()) return rate_of(net, id, marking);
    const double weight = net::MarkingRule(net, marking).value(transition.weight);
    if (weight < 0 || weight == net::infinity) {
        transition.weight.throw_error("the value is negative or infinite in a marking that the net reaches",
                                      "Use max(0, ...)");
    }
    return weight > 0 ? weight : 1;  // it can fire at weight 0 only if its rivals have that too
}

void Firings::visit(StateId state) {
    state_ = state;
    transitions_ = explorer_.firable(state, scratch_);
    rates_.resize(transitions_.size());
    std::ranges::transform(transitions_, rates_.begin(), [&](TransitionId t) {
        return constants_[t] > 0 ? constants_[t] : rate_or_weight_of(explorer_.net(), t, marking());
    });
    if (!are_immediate()) return;
    const double sum = std::accumulate(rates_.begin(), rates_.end(), 0.0);
    for (double& weight : rates_) weight /= sum;
}

Ctmc::Ctmc(const MarkovNet& source, Tokens max_tokens, const SearchLimits& limits, std::size_t max_states_if_unbounded)
    : markov(source),
      max_level(max_tokens),
      net(source.net),
      explorer(net, statespace::Keep::targets, limits, absorbing_markings(source, max_level)),
      spare_bytes(explore(explorer, limits, max_states_if_unbounded)) {
    const auto states = static_cast<StateId>(explorer.states());
    // Entry s + 1 starts at the beginning of state s, and filling moves it to the end.
    matrix.first.assign(states + std::size_t{2}, 0);
    for (StateId state = 0; state < states; ++state) {
        for (const StateId target : explorer.targets(state)) matrix.first[target + 2] += target != state ? 1 : 0;
    }
    std::partial_sum(matrix.first.begin(), matrix.first.end(), matrix.first.begin());
    const std::size_t edges = matrix.first.back();
    matrix.first.pop_back();
    explorer.pool().for_each(
        2, [&](std::size_t i) { i == 0 ? matrix.rates.resize(edges) : matrix.sources.resize(edges); });
    matrix.out.resize(states);
    kinds.resize(states);
    Firings firings(explorer);
    for (StateId state = 0; state < states; ++state) {
        firings.visit(state);
        const std::span<const StateId> targets = explorer.targets(state);
        for (std::size_t i = 0; i < targets.size(); ++i) {
            if (targets[i] == state) continue;
            const std::size_t edge = matrix.first[targets[i] + 1]++;
            matrix.sources[edge] = state;
            matrix.out[state] += matrix.rates[edge] = firings.rates()[i];
        }
        if (!targets.empty()) {
            kinds[state] = firings.are_immediate() ? StateKind::vanishing : StateKind::tangible;
        } else if (markov.stops_in(firings.marking())) {
            kinds[state] = StateKind::stopped;
        } else {
            kinds[state] = markov.level(firings.marking()) > max_level ? StateKind::beyond : StateKind::dead;
        }
    }
    if (std::ranges::find(kinds, StateKind::beyond) == kinds.end()) return;
    for (StateId state = 0; state < states; ++state) levels.push_back(markov.level(marking(state)));
}

Marking Ctmc::marking(StateId state) const {
    Marking found;
    explorer.read(state, found);
    return found;
}

}  // namespace pnsim::markov
