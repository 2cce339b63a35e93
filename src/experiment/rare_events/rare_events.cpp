#include "experiment/rare_events/rare_events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "net/semantics/marking_rule.hpp"
#include "net/semantics/saturation.hpp"
#include "net/structure/conservation.hpp"
#include "support/words.hpp"

namespace pnsim::experiment {
namespace {

using TransitionAccumulators = simulation::Accumulators::Transition;

/// A choice at the start is common if this many runs have made it.
constexpr double often_at_the_start = 8;
/// Where a net has more rare firings than `many_rare_firings`, those seen this often are examined only if it is cheap.
constexpr double often_among_many = 8;
constexpr std::size_t many_rare_firings = 32;
/// A place whose mean is below this, and whose bound is small, may stand for a fault.
constexpr double seldom_marked = 0.25;
constexpr Tokens max_faults = 64;
/// How far beyond what the runs reached a capacity, or an empty place, is still worth a look.
constexpr Tokens near_enough = 512;
/// How far a place is pushed whose formulas never stop changing, at most.
constexpr double max_smooth_distance = 8192;
/// Thresholds beyond this are not searched for.
constexpr Tokens farthest_level = Tokens{1} << 50U;

/// The greatest number of tokens that the constants of a transition's formulas could single out, as in #q / 1000.
double scale_of_constants(const net::Transition& transition) {
    double scale = 1;
    transition.for_each_formula([&](const net::Formula& formula) {
        for (const net::Instruction& step : formula.code()) {
            const double size = std::abs(step.value);
            if (step.op == net::Op::constant && size > 0) scale = std::max({scale, size, 1 / size});
        }
    });
    return scale;
}

/// Goes through the transitions and the places of a net, and sorts what is rare by how suspect it is.
class Lister {
public:
    Lister(const LongRuns& runs, const Neighbours& neighbours, double ticks_per_unit)
        : runs_(runs),
          measured_time_(runs.total_time() / ticks_per_unit),
          neighbours_(neighbours),
          net_(neighbours.net),
          region_(net_, {}, 0),
          rule_(net_, region_),
          readers_(net_.places.size()),
          testers_(net_.places.size()),
          wait_scales_(net_.places.size()),
          conflicts_(net_.places.size()) {
        for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
            note_dependences(t);
            note_waits(t);
            note_conflicts(t);
        }
    }

    std::vector<RareEvent> list() {
        for (TransitionId t = 0; t < net_.transitions.size(); ++t) add_firing(t);
        if (required_.size() > many_rare_firings) {
            for (RareEvent& event : required_) event.required = firings(event.transition) < often_among_many;
        }
        for (PlaceId p = 0; p < net_.places.size(); ++p) {
            if (net_.places[p].counter) continue;
            add_rise(p);
            add_fall(p);
        }
        add_coinciding_faults();
        std::vector<RareEvent> all = std::move(required_);
        for (const auto* more : {&suspect_, &others_}) all.insert(all.end(), more->begin(), more->end());
        std::ranges::stable_partition(all, &RareEvent::required);
        return all;
    }

private:
    struct Tester {
        TransitionId transition = 0;
        net::Test test;
    };

    /// Of the transitions of one phase that take from one place. A wide choice has too many pairs of rivals to list.
    struct Conflict {
        std::size_t members = 0;
        std::size_t firing = 0;  ///< those that fired in the measured time
        std::size_t silent = 0;  ///< those that fired only before it
    };

    [[nodiscard]] Conflict& conflict_at(PlaceId place, TransitionId t) {
        return conflicts_[place][static_cast<std::size_t>(net_.transitions[t].phase)];
    }
    [[nodiscard]] Conflict as_member(TransitionId t) const {
        const bool fires = firings(t) > 0;
        return {1, fires ? 1U : 0U, !fires && runs_.firings_since_start(t) > 0 ? 1U : 0U};
    }

    void note_conflicts(TransitionId t) {
        const Conflict own = as_member(t);
        for (const net::ArcEffect& effect : net_.transitions[t].effects) {
            if (!effect.may_remove()) continue;
            Conflict& all = conflict_at(effect.place, t);
            all = {all.members + 1, all.firing + own.firing, all.silent + own.silent};
        }
    }

    /// Counts the rivals of the transition, once for each place that they share with it.
    [[nodiscard]] Conflict rivals_of(TransitionId t) {
        Conflict rivals;
        for (const net::Test& test : net_.transitions[t].tests) {
            if (test.low == 0) continue;
            const Conflict& all = conflict_at(test.place, t);
            const bool takes = std::ranges::binary_search(neighbours_.consumers[test.place], t);
            const Conflict own = takes ? as_member(t) : Conflict{};
            rivals = {rivals.members + all.members - own.members, rivals.firing + all.firing - own.firing,
                      rivals.silent + all.silent - own.silent};
        }
        return rivals;
    }

    /// A delay that depends on how long its tokens have waited depends on the length of their queue too.
    void note_waits(TransitionId t) {
        const net::Transition& transition = net_.transitions[t];
        const auto reads_time = [](const net::Formula& value) {
            return value.asks_about_stay() || value.uses(net::Op::now);
        };
        if (std::ranges::none_of(transition.delay.values, reads_time)) return;
        const double scale = scale_of_constants(transition);
        for (const net::ArcEffect& effect : net_.transitions[net_.stations[transition.origin].start].effects) {
            if (!effect.may_remove()) continue;
            wait_scales_[effect.place] = std::max(wait_scales_[effect.place], scale);
            const net::FlowId flow = net_.outermost_flow(effect.place);
            if (flow == net::none || !(transition.uses(net::Op::age) || transition.uses(net::Op::now))) continue;
            age_scales_[flow] = std::max(age_scales_[flow], scale);
        }
    }

    /// About how many tokens the place must hold for its waits to reach the constants of the delays that ask for them.
    [[nodiscard]] double scale_of_waits(PlaceId place) const {
        const auto age = age_scales_.find(net_.outermost_flow(place));
        const double time = std::max(wait_scales_[place], age == age_scales_.end() ? 0 : age->second);
        return time > 0 ? 4 * time * runs_.tokens_added(place) / measured_time_ : 0;
    }

    void note_dependences(TransitionId t) {
        const net::Transition& transition = net_.transitions[t];
        const auto note_reader = [&](PlaceId place) {
            if (readers_[place].empty() || readers_[place].back() != t) readers_[place].push_back(t);
        };
        transition.for_each_formula([&](const net::Formula& formula) {
            for (const net::Instruction& step : formula.code()) {
                if (step.op == net::Op::tokens) note_reader(step.index);
                if (step.op == net::Op::number)
                    std::ranges::for_each(net_.customer_counts[step.index].places, note_reader);
            }
        });
        for (const net::VariableTest& test : transition.variable_tests) note_reader(test.place);
        for (const net::Test& test : transition.tests) testers_[test.place].push_back({t, test});
    }

    [[nodiscard]] double firings(TransitionId t) const { return runs_.total(t, &TransitionAccumulators::firings); }

    [[nodiscard]] bool was_ever_marked(PlaceId place) const {
        const auto has_fired = [&](TransitionId t) { return runs_.firings_since_start(t) > 0; };
        return net_.places[place].initial > 0 || std::ranges::any_of(neighbours_.producers[place], has_fired);
    }

    void add_firing(TransitionId t) {
        if (firings(t) >= seen_often) return;
        const net::Transition& transition = net_.transitions[t];
        const Conflict rivals = rivals_of(t);
        const bool had_chances =
            transition.is_timed() ? runs_.total(t, &TransitionAccumulators::busy) > 0 : rivals.firing > 0;
        if (had_chances) return required_.push_back({.transition = t, .required = true});
        // Without a rival, it only follows from other events.
        if (rivals.members == 0) return;
        // The choice comes either at the start, or only after another rare event.
        suspect_.push_back({.transition = t});
        const bool had_tokens = std::ranges::all_of(
            transition.tests, [&](const net::Test& test) { return test.low == 0 || was_ever_marked(test.place); });
        if (had_tokens && rivals.silent > 0 && runs_.firings_since_start(t) < often_at_the_start) {
            required_.push_back({.kind = RareEvent::Kind::first_choice, .transition = t, .required = true});
        }
    }

    /// Whether anything about the transition may change while the place's tokens stay in that range.
    bool varies_within(TransitionId t, PlaceId place, net::Range tokens) {
        const net::Range whole = std::exchange(region_.tokens[place], tokens);
        region_.grows[place] = true;
        const bool varies = rule_.dependence(t).has_value();
        region_.grows[place] = false;
        region_.tokens[place] = whole;
        return varies;
    }

    /// The least number of tokens, from `least` on, beyond which the place no longer changes what the transition does.
    std::optional<Tokens> last_threshold(TransitionId t, PlaceId place, Tokens least) {
        const auto is_saturated_from = [&](Tokens level) {
            return !varies_within(t, place, {static_cast<double>(level), net::infinity});
        };
        if (is_saturated_from(least)) return least;
        if (!is_saturated_from(farthest_level)) return std::nullopt;
        Tokens enough = farthest_level;
        while (enough - least > 1) {
            const Tokens middle = least + (enough - least) / 2;
            (is_saturated_from(middle) ? enough : least) = middle;
        }
        return enough;
    }

    /// Whether beyond its threshold the transition merely stops adding to the place, as at a capacity.
    [[nodiscard]] bool only_stops_adding(TransitionId t, PlaceId place, Tokens threshold) {
        if (!std::ranges::binary_search(neighbours_.producers[place], t)) return false;
        const net::Range whole = std::exchange(region_.tokens[place], {static_cast<double>(threshold), net::infinity});
        const bool stops =
            rule_.enabling(t).range.is_zero() || (net_.transitions[t].is_timed() && rule_.rate(t).range.is_zero());
        region_.tokens[place] = whole;
        return stops;
    }

    void add_rise(PlaceId place) {
        const Tokens bound = net_.places[place].bound;
        const LongRuns::Maxima maxima = runs_.maxima(place);
        if (maxima.of_all_runs >= bound || neighbours_.producers[place].empty()) return;
        RareEvent event{.kind = RareEvent::Kind::rise,
                        .places = {place},
                        .usual = std::llround(runs_.mean_tokens(place)),
                        .common = maxima.of_all_runs};
        const auto is_near = [&](Tokens level) { return level - maxima.of_any_run <= near_enough; };
        Tokens threshold = 0;
        const auto add_threshold = [&](TransitionId t, Tokens level) {
            if (level <= event.common || level > bound) return;
            if (is_near(level) || !only_stops_adding(t, place, level)) threshold = std::max(threshold, level);
        };
        // The need for one token is not listed, because whatever puts the first token is a rare event itself.
        for (const auto& [t, test] : testers_[place]) {
            if (const Tokens level = test.high < net::unlimited ? test.high + 1 : test.low; level > 1) {
                add_threshold(t, level);
            }
        }
        double smooth_scale = scale_of_waits(place);
        for (const TransitionId t : readers_[place]) {
            const std::optional<Tokens> level = last_threshold(t, place, event.common);
            if (level) add_threshold(t, *level);
            // A last threshold that is not tested may hide earlier ones.
            const bool is_covered =
                level &&
                (*level <= std::max(threshold, event.common + 1) ||
                 !varies_within(t, place, {static_cast<double>(event.common), static_cast<double>(*level - 1)}));
            if (is_covered) continue;
            smooth_scale = std::max(smooth_scale, scale_of_constants(net_.transitions[t]));
            if (readers_[place].size() > many_rare_firings) break;
        }
        // A second mode may lie anywhere beyond the threshold, so the copies start well past it.
        constexpr Tokens margin = 256;
        if (threshold > 0) event.target = threshold + std::clamp(threshold / 8, margin, 16 * margin);
        if (smooth_scale > 0) {
            const double distance = std::clamp(4 * smooth_scale, 32.0, max_smooth_distance);
            event.target = std::max(event.target, maxima.of_any_run + static_cast<Tokens>(distance));
        }
        if (event.target == 0 && is_near(net_.places[place].capacity)) event.target = bound;
        event.target = std::min(event.target, bound);
        event.required = threshold > 0;
        if (event.target <= event.common) return;
        if (event.required) return required_.push_back(std::move(event));
        (smooth_scale > 0 ? suspect_ : others_).push_back(std::move(event));
    }

    void add_fall(PlaceId place) {
        const auto is_empty = [&](const statistics::RunSnapshot& run) { return run.tokens[place] == 0; };
        const Tokens usual = std::llround(runs_.mean_tokens(place));
        if (usual == 0 || neighbours_.consumers[place].empty() || std::ranges::any_of(runs_.snapshots(), is_empty)) {
            return;
        }
        // A place that transitions only look at is a condition for them, as `up` is for a server.
        const auto only_looks = [&](const Tester& tester) {
            return !std::ranges::binary_search(neighbours_.consumers[place], tester.transition);
        };
        const bool controls = !readers_[place].empty() || std::ranges::any_of(testers_[place], only_looks);
        const Tokens distance = controls ? static_cast<Tokens>(max_smooth_distance) : near_enough;
        if (!controls && usual > distance) return;
        (controls ? suspect_ : others_)
            .push_back({.kind = RareEvent::Kind::fall,
                        .places = {place},
                        .usual = usual,
                        .common = usual,
                        .target = std::max<Tokens>(0, usual - distance)});
    }

    /// Faults that are each seen often may still be seldom seen together.
    void add_coinciding_faults() {
        RareEvent event{.kind = RareEvent::Kind::rise};
        double mean = 0;
        for (PlaceId p = 0; p < net_.places.size() && event.target < max_faults; ++p) {
            const net::Place& place = net_.places[p];
            if (place.counter || place.bound > max_faults || !place.fed) continue;
            const double tokens = runs_.mean_tokens(p);
            if (tokens == 0 || tokens > seldom_marked) continue;
            event.places.push_back(p);
            event.target += place.bound;
            mean += tokens;
        }
        event.usual = event.common = std::llround(mean);
        if (event.target >= event.usual + 2) suspect_.push_back(std::move(event));
    }

    const LongRuns& runs_;
    double measured_time_;  ///< of all runs, in the unit of the model
    const Neighbours& neighbours_;
    const net::CompiledNet& net_;
    net::Region region_;
    net::RegionRule rule_;
    std::vector<std::vector<TransitionId>> readers_;  ///< by place: the transitions whose formulas depend on it
    std::vector<std::vector<Tester>> testers_;        ///< by place
    std::vector<double> wait_scales_;                 ///< by place: the greatest constant that its waits may meet
    std::map<net::FlowId, double> age_scales_;        ///< the same for the ages in an outermost flow
    std::vector<std::array<Conflict, 3>> conflicts_;  ///< by place and phase
    std::vector<RareEvent> required_;
    std::vector<RareEvent> suspect_;
    std::vector<RareEvent> others_;
};

}  // namespace

std::string RareEvent::description(const net::CompiledNet& net) const {
    if (!is_level()) {
        const std::string name = quote(net.transitions[transition].name);
        if (kind == RareEvent::Kind::first_choice) return name + " is a choice at the start that few runs make";
        return name + (net.transitions[transition].is_timed() ? " is too slow to fire often in these runs"
                                                              : " is too unlikely to fire often in these runs");
    }
    std::vector<std::string> names;
    for (const PlaceId place : places) names.push_back(quote(net::place_label(net, place)));
    if (names.size() > 1) return "These runs seldom have tokens in several of " + listed(names) + " at once";
    return fmt::format("These runs seldom or never have {} tokens in {}", kind == Kind::fall ? "few" : "many",
                       names.front());
}

std::vector<RareEvent> list_rare_events(const LongRuns& runs, const Neighbours& neighbours, double ticks_per_unit) {
    return Lister(runs, neighbours, ticks_per_unit).list();
}

std::vector<TransitionId> eroding_transitions(const net::CompiledNet& net, const LongRuns& runs) {
    net::CoreNet common{.places = net.places};
    std::vector<TransitionId> rare;
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        if (runs.total(t, &TransitionAccumulators::firings) < seen_often) {
            rare.push_back(t);
        } else {
            common.transitions.push_back(
                {.effects = net.transitions[t].effects, .when_full = net.transitions[t].when_full});
        }
    }
    std::vector<std::vector<std::pair<TransitionId, const net::ArcEffect*>>> rare_effects(net.places.size());
    for (const TransitionId t : rare) {
        for (const net::ArcEffect& effect : net.transitions[t].effects)
            rare_effects[effect.place].emplace_back(t, &effect);
    }
    std::vector<TransitionId> eroding;
    for (const net::ConservationLaw& law : net::conservation_laws(common)) {
        std::map<TransitionId, Tokens> changes;
        double total = 0;
        bool is_plain = true;
        bool is_bounded = true;
        for (const auto& [place, weight] : law.places) {
            total += static_cast<double>(weight) * runs.mean_tokens(place);
            is_plain = is_plain && !net.places[place].counter;
            is_bounded = is_bounded && net.places[place].bound <= 1;
            for (const auto& [t, effect] : rare_effects[place]) {
                is_plain = is_plain && effect->is_constant();
                changes[t] += weight * effect->change();
            }
        }
        const bool gains = std::ranges::any_of(changes, [](const auto& entry) { return entry.second > 0; });
        const bool loses = std::ranges::any_of(changes, [](const auto& entry) { return entry.second < 0; });
        if (!is_plain || gains == loses) continue;
        for (const auto& [t, change] : changes) {
            // What can happen only once is seen whole in one excursion.
            const bool repeats = change > 0 ? !is_bounded : total > 0.5 - static_cast<double>(change);
            if (change != 0 && repeats) eroding.push_back(t);
        }
    }
    return eroding;
}

}  // namespace pnsim::experiment
