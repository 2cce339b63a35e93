// Decides stability by the mean drift condition. Places whose tokens no longer change any rate move as a random walk
// that the rest of the net modulates. Such a walk is positive recurrent exactly if its mean drift is downward, under
// the stationary distribution of the rest.
#include "markov/stability.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "markov/numbering.hpp"
#include "markov/solution.hpp"
#include "net/semantics/saturation.hpp"

namespace pnsim::markov {
namespace {

constexpr double seldom_exceeded = 1e-4;
/// From this level on, rounding may hide a drift beside rates that grow with the tokens.
constexpr Tokens level_of_rounding = 1'000'000;
/// By this size a chain has had the room to show all the places that grow together.
constexpr std::size_t states_to_name_all = 30'000;

bool contains(const std::vector<PlaceId>& places, PlaceId place) {
    return std::ranges::find(places, place) != places.end();
}

Tokens fewest_in(const std::vector<PlaceId>& places, const Marking& marking) {
    Tokens fewest = net::unlimited;
    for (const PlaceId place : places) fewest = std::min(fewest, marking[place]);
    return fewest;
}

}  // namespace

Stability::Stability(Ctmc& chain, const SojournTimes& sojourn_times, const std::stop_token& stop)
    : chain_(chain),
      sojourn_times_(sojourn_times),
      stop_(stop),
      net_(with_condition_as_guard(chain.net)),
      max_states_(100'000 + chain.size() / 4),
      max_tokens_(net_.places.size()) {
    find_growing_places();
    find_limits();
    find_directions();
}

void Stability::find_growing_places() {
    Marking most_at_half(max_tokens_.size());
    for (StateId state = 0; state < chain_.size(); ++state) {
        for (const PlaceId place : chain_.markov.open) {
            const Tokens tokens = chain_.explorer.tokens(state, place);
            max_tokens_[place] = std::max(max_tokens_[place], tokens);
            if (chain_.levels[state] <= chain_.max_level / 2)
                most_at_half[place] = std::max(most_at_half[place], tokens);
        }
    }
    // Places that fill only together, as under joining the shortest queue, each get about an equal share of the
    // level. One of them may keep that share while the others drain, so half of the share counts as growth.
    const Tokens half_share = chain_.max_level / (2 * std::ssize(chain_.markov.open));
    for (PlaceId p = 0; p < max_tokens_.size(); ++p) {
        (max_tokens_[p] > std::min(most_at_half[p], half_share) ? growing_ : others_).push_back(p);
    }
}

void Stability::find_limits() {
    // A place that did not grow gets room to show that it would grow beyond the boundary.
    for (const Tokens most : max_tokens_) usual_limits_.push_back(2 * std::min(most, chain_.max_level) + 4);
    if (growing_.size() < 2) return;
    for (const PlaceId place : growing_) {
        std::map<Tokens, double, std::greater<>> time_with;
        double all = 0;
        for (StateId state = 0; state < chain_.size(); ++state) {
            if (!chain_.takes_time(state)) continue;
            time_with[chain_.explorer.tokens(state, place)] += sojourn_times_.best.time[state];
            all += sojourn_times_.best.time[state];
        }
        double above = 0;
        for (const auto& [tokens, time] : time_with) {
            usual_limits_[place] = std::min(tokens, chain_.max_level) + 4;
            above += time;
            if (above > seldom_exceeded * all) break;
        }
    }
}

void Stability::find_directions() {
    std::map<std::pair<Places, std::uint64_t>, Marking> fullest;
    Marking marking;
    for (StateId state = 0; state < chain_.size(); ++state) {
        chain_.explorer.read(state, marking);
        const std::uint64_t phase = phase_of(marking);
        if (chain_.kinds[state] != StateKind::beyond) {
            phases_.insert(phase);
            continue;
        }
        Places full = growing_;
        std::erase_if(full, [&](PlaceId p) {
            return marking[p] <= std::min(max_tokens_[p], chain_.max_level) / (2 * std::ssize(growing_));
        });
        if (full.empty()) continue;
        Marking& best = fullest.try_emplace({full, phase}, marking).first->second;
        if (fewest_in(full, marking) > fewest_in(full, best)) best = marking;
    }
    for (auto& [key, seed] : fullest) directions_[key.first].push_back(std::move(seed));
}

/// Returns the phase, which is the marking of the places that do not grow. It is hashed to save memory.
std::uint64_t Stability::phase_of(const Marking& marking) const {
    std::uint64_t hash = 0;
    for (const PlaceId place : others_) hash = mixed_hash(hash, marking[place]);
    return hash;
}

/// Returns a token limit for each place. The growing places that are not held get their usual tokens, or fewer if the
/// saturated chain would be too large.
Marking Stability::limits_beside(const Places& held) const {
    Marking limits = usual_limits_;
    Places free = growing_;
    std::erase_if(free, [&](PlaceId place) { return contains(held, place); });
    while (!free.empty()) {
        double markings = 1;
        for (const PlaceId place : free) markings *= static_cast<double>(limits[place] + 1);
        Tokens& widest = limits[std::ranges::max(free, {}, [&](PlaceId place) { return limits[place]; })];
        if (markings <= std::max(2000.0, chain_.size() / 8.0) || widest <= 1) break;
        widest -= 1 + widest / 8;
    }
    return limits;
}

std::optional<TruncationRisk> Stability::examine_levels(const Places& held, std::span<const Marking> seeds, Tokens from,
                                                        const DriftCheck& check) const {
    const Marking limits = limits_beside(held);
    std::size_t states = 1;
    const auto examine = [&](Tokens level) -> std::optional<TruncationRisk> {
        check_stop(stop_);
        try {
            const SaturatedChain rest(chain_.markov, held, level, seeds, limits, max_states_);
            states = rest.size();
            const std::string fault = check(rest, rest.solve(chain_.spare_bytes, chain_.explorer.pool(), stop_), level);
            if (fault.empty()) return std::nullopt;
            return TruncationRisk{level,
                                  fmt::format("With {} tokens in {}, {}.", level, listed_places(net_, held), fault)};
        } catch (const Error&) {
            // A formula such as 1000 - #q has no meaning beyond a level, and keeps the net from getting there.
            return std::nullopt;
        } catch (const CutShort&) {
            check_stop(stop_);
            return TruncationRisk{
                from, fmt::format("The drift of {} beyond the edge could not be found.", listed_places(net_, held))};
        }
    };
    if (auto found = examine(from)) return found;
    const std::size_t pieces = std::clamp<std::size_t>(20'000 / states, 8, 128);
    for (const Tokens level : net::levels_of_change(net_, net::Region(net_, held, from), pieces)) {
        if (auto found = examine(level)) return found;
    }
    return std::nullopt;
}

std::string Stability::why_no_return(const Places& held, const SaturatedChain& rest,
                                     const std::vector<ClosedClass>& classes, Tokens level) const {
    for (const ClosedClass& closed : classes) {
        if (std::ranges::any_of(closed.drifts, &Drift::is_down)) continue;
        if (closed.is_end) {
            if (sojourn_times_.finite || sojourn_times_.ends > 0) continue;
            return "the run can end";
        }
        // A net with several closed classes may leave any number of tokens lying in one of them.
        const bool is_still = std::ranges::all_of(closed.drifts, [](const Drift& d) { return d.turnover == 0; });
        if (is_still && !sojourn_times_.finite && sojourn_times_.closed_classes > 1) continue;
        if (!is_still && level > level_of_rounding && std::ranges::none_of(closed.drifts, &Drift::is_up)) {
            net::Region here(net_, held, level);
            for (const PlaceId place : held) here.tokens[place].high = 1.5 * static_cast<double>(level);
            if (!net::dependences(net_, here).empty()) continue;
        }
        return "tokens do not leave there faster than they come";
    }
    for (StateId state = 0; state < rest.size(); ++state) {
        if (rest.takes_time(state) && !phases_.contains(phase_of(rest.marking(state)))) {
            return "the other places reach a marking that they do not reach with fewer";
        }
    }
    return "";
}

std::optional<TruncationRisk> Stability::truncation_risk() const {
    if (directions_.empty())
        return TruncationRisk{chain_.max_level, "The chain is too short to show which places grow."};
    for (const auto& direction : directions_) {
        const Places& held = direction.first;
        const Tokens from =
            std::max<Tokens>(1, std::min(fewest_in(held, max_tokens_), chain_.max_level) / std::ssize(held));
        auto found = examine_levels(held, direction.second, from, [&](const auto& rest, const auto& classes, Tokens n) {
            return why_no_return(held, rest, classes, n);
        });
        if (!found) continue;
        const auto changes = net::dependences(net_, net::Region(net_, held, from));
        if (!changes.empty()) {
            found->cause += fmt::format(" Beyond {} tokens, {}.", from, net::describe(net_, changes.front()));
        }
        return found;
    }
    return std::nullopt;
}

/// Whether the place's drift is never downward from the threshold on, whatever the other places hold. That can be shown
/// only if no immediate transition takes tokens from it.
bool Stability::never_drifts_down(PlaceId place, Tokens threshold) const {
    const net::Region region(net_, {&place, 1}, threshold);
    const net::RegionRule rule(net_, region);
    double least = 0;
    for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
        const net::Transition& transition = net_.transitions[t];
        const net::ArcEffect* effect = transition.effect_on(place);
        if (effect == nullptr) continue;
        if (effect->reset || (effect->may_remove() && !transition.is_timed())) return false;
        if (!transition.is_timed()) continue;
        const net::PowerLaw change = apply(net::Op::subtract, rule.count(t, effect->post), rule.count(t, effect->pre));
        const net::PowerLaw rate = apply(net::Op::multiply, rule.enabling(t), rule.rate(t));
        least += apply(net::Op::multiply, rate, change).range.low;
    }
    return least >= 0 && !net_.condition;
}

const Stability::ClosedClass* Stability::escaping_class(const Places& held, Tokens threshold,
                                                        const SaturatedChain& rest,
                                                        const std::vector<ClosedClass>& classes) const {
    const auto escapes = [&](const ClosedClass& closed) {
        for (std::size_t i = 0; i < held.size(); ++i) {
            const Drift& drift = closed.drifts[i];
            if (!drift.is_up() && !(drift.is_zero() && rest.can_grow_within(closed, i))) return false;
            if (!rest.can_grow_on_the_way_to(closed, i)) return false;
        }
        // Several places without drift can be steady together, by what happens when one of them is empty.
        return held.size() == 1 || std::ranges::any_of(closed.drifts, &Drift::is_up) ||
               std::ranges::any_of(held, [&](PlaceId place) { return never_drifts_down(place, threshold); });
    };
    const auto found = std::ranges::find_if(classes, escapes);
    return found == classes.end() ? nullptr : &*found;
}

/// Whether each other place that overflows its limit drifts down beyond it, so that the limits hide nothing.
bool Stability::others_drift_back(const Places& held, Tokens threshold, const SaturatedChain& rest,
                                  const ClosedClass& closed, const Marking& limits) const {
    const auto check = [](const SaturatedChain&, const std::vector<ClosedClass>& classes, Tokens level) {
        const auto returns = [&](const ClosedClass& c) {
            return c.drifts.back().is_down() || (level > level_of_rounding && !c.drifts.back().is_up());
        };
        return std::string(std::ranges::all_of(classes, returns) ? "" : "it does not drift down");
    };
    return std::ranges::none_of(chain_.markov.open, [&](PlaceId place) {
        if (!rest.overflows(place)) return false;
        Places both = held;
        both.push_back(place);
        const StateId fullest = std::ranges::max(closed.members, {}, [&](StateId s) { return rest.marking(s)[place]; });
        return examine_levels(both, {&rest.marking(fullest), 1}, std::max(threshold, limits[place]), check).has_value();
    });
}

std::optional<Instability> Stability::instability_of(const Places& held, std::vector<Marking> seeds) const {
    const std::optional<Tokens> threshold = net::last_threshold(net_, net::Region(net_, held, 1));
    if (!threshold) return std::nullopt;
    const Tokens level = std::max<Tokens>(*threshold, 1);
    std::erase_if(seeds, [&](const Marking& seed) { return fewest_in(held, seed) < level; });
    if (seeds.empty()) return std::nullopt;
    const bool rest_is_irrelevant =
        chain_.size() >= states_to_name_all && held.size() == 1 && never_drifts_down(held.front(), level);
    Marking limits = limits_beside(held);
    for (const Marking& seed : seeds) std::ranges::transform(limits, seed, limits.begin(), std::ranges::max);
    for (double earlier_loss = 1;;) {
        const SaturatedChain rest(chain_.markov, held, level, seeds, limits, max_states_);
        const std::vector<ClosedClass> classes = rest.solve(chain_.spare_bytes, chain_.explorer.pool(), stop_);
        const ClosedClass* closed = escaping_class(held, level, rest, classes);
        if (closed == nullptr) return std::nullopt;
        // The limits must be met so seldom that the tokens lost there cannot change the sign of a drift.
        const auto outweighs_loss = [&](const Drift& drift) {
            return closed->loss <= std::max(rounding_error / 100, 1e-4 * drift.mean / drift.turnover);
        };
        if (rest_is_irrelevant || std::ranges::all_of(closed->drifts, outweighs_loss)) {
            if (!rest_is_irrelevant && !others_drift_back(held, level, rest, *closed, limits)) return std::nullopt;
            const Drift& first = closed->drifts.front();
            return Instability{held, grounds_of_instability(net_, held, level, first.is_up() ? first.mean : 0)};
        }
        if (closed->loss > 0.7 * std::exchange(earlier_loss, closed->loss)) return std::nullopt;
        for (const PlaceId place : chain_.markov.open) limits[place] *= rest.overflows(place) ? 2 : 1;
    }
}

std::optional<Instability> Stability::instability() const {
    std::vector<Places> largest_first;
    for (const auto& direction : directions_) largest_first.push_back(direction.first);
    std::ranges::stable_sort(largest_first, std::greater{}, &Places::size);
    for (const Places& held : largest_first) {
        try {
            if (auto found = instability_of(held, directions_.at(held))) return found;
        } catch (const Error&) {
            continue;  // A larger chain reports the fault, if the net can get to it.
        } catch (const CutShort&) {
            check_stop(stop_);
        }
    }
    return std::nullopt;
}

}  // namespace pnsim::markov
