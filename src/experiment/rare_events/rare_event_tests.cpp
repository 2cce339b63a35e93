// Tests each rare event by forcing it in copies of the runs, and weighs what follows by how often it should happen.
#include "experiment/rare_events/rare_event_tests.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "statistics/student.hpp"

namespace pnsim::experiment {
namespace {

using statistics::Excursions;

/// A few screening trials show whether an event matters at all. More trials then measure how much.
constexpr std::size_t screening_trials = 4;
constexpr std::size_t screening_trials_among_many = 2;
constexpr std::size_t many_events = 16;
constexpr std::size_t measuring_trials = 16;
/// By the rule of three, an event that was not seen is expected no more often than this.
constexpr double max_unseen = 3;
/// The events that are not required get this share of the effort of the runs, but the first few are always tested.
constexpr double share_for_optional_events = 0.1;
constexpr std::size_t optional_events_always_tested = 4;
constexpr double min_effort_of_a_round = 1e6;
/// If excursions fill more of the time than this they overlap, and their effects no longer simply add up.
constexpr double max_share_away = 0.25;
/// The levels of a place are tested in brackets, within which their frequencies differ by this factor at most.
constexpr double bracket_ratio = 16;
constexpr Tokens max_units = 64;

double mean_of(const std::vector<Excursion>& trials, double Excursion::*field) {
    return sum_over(trials, field) / static_cast<double>(trials.size());
}

bool all_returned(const std::vector<Excursion>& trials) { return std::ranges::all_of(trials, &Excursion::returned); }

/// Whether some place's mean still moves the same way in the trials, by a paired t-test.
bool has_trend(const std::vector<Excursion>& trials, double precision) {
    const auto count = static_cast<double>(trials.size());
    const std::size_t places = trials.front().trend.size();
    const double t = statistics::student_t(0.01 / static_cast<double>(places), trials.size() - 1);
    for (PlaceId p = 0; p < places; ++p) {
        double change = 0;
        double squares = 0;
        double level = 0;
        for (const Excursion& trial : trials) {
            change += trial.trend[p] / count;
            squares += trial.trend[p] * trial.trend[p] / count;
            level += trial.record.accumulators.places[p].area / trial.record.accumulators.time / count;
        }
        const double error = std::sqrt(std::max(0.0, squares - change * change) / (count - 1));
        if (std::abs(change) > std::max(t * error, precision * level)) return true;
    }
    return false;
}

Excursions gathered(Excursions::Kind kind, double rate, std::vector<Excursion> trials) {
    Excursions all{kind, rate};
    for (Excursion& trial : trials) {
        // Only the copies that stayed away show what a lasting change is like.
        if (kind != Excursions::Kind::lasting || !trial.returned) all.samples.push_back(std::move(trial.record));
    }
    return all;
}

}  // namespace

/// The tests of one update, which share an allowance of effort.
class RareEventTests::Round {
public:
    Round(RareEventTests& tests, Ticks slice, std::size_t events, double allowance)
        : experiment_(tests.experiment_),
          runs_(tests.runs_),
          neighbours_(tests.neighbours_),
          maker_(experiment_, runs_, neighbours_, slice),
          screening_(events > many_events ? screening_trials_among_many : screening_trials),
          allowance_(allowance) {}

    [[nodiscard]] double spent() const { return spent_; }

    Result test(const RareEvent& event) {
        Result result{event};
        if (allowance_ - spent_ < runs_.effort_per_tick() * runs_.total_time() / 1e5 ||
            experiment_.workers.is_interrupted()) {
            if (event.required) result.excursions.emplace_back();
            result.is_final = false;
            return result;
        }
        std::vector<Excursion> trials = make(event, 0, screening_);
        if (trials.empty()) return result;
        if (event.kind == RareEvent::Kind::first_choice) {
            test_first_choice(std::move(trials), result);
        } else if (event.is_level()) {
            test_levels(std::move(trials), result);
        } else {
            test_firing(std::move(trials), result);
        }
        return result;
    }

    /// Makes the trials from `begin` to `end` of the event, and drops those in which it could not be forced.
    std::vector<Excursion> make(const RareEvent& event, std::size_t begin, std::size_t end, double max_effort = 0) {
        const std::vector<std::size_t> order = runs_to_copy(event);
        end = std::min(end, order.size());
        if (begin >= end) return {};
        // Half of the allowance is kept for the events that come after, in case the copies never return.
        if (max_effort == 0) max_effort = std::max(0.0, allowance_ - spent_) / 2 / static_cast<double>(end - begin);
        std::vector<std::optional<Excursion>> by_run(order.size());
        for (std::size_t i = begin; i < end; ++i) by_run[order[i]].emplace(*experiment_.tables);
        experiment_.workers.for_each(
            *std::max_element(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(end)) + 1,
            [&](std::size_t run) {
                if (by_run[run]) by_run[run] = maker_.make(event, run, static_cast<std::uint64_t>(max_effort));
            },
            [&](std::size_t run, Archive& archive) {
                if (by_run[run]) archive(*by_run[run]);
            });
        std::vector<Excursion> trials;
        for (std::optional<Excursion>& trial : by_run) {
            if (!trial) continue;
            spent_ += static_cast<double>(trial->effort);
            runs_.charge(trial->effort, trial->firings);
            if (trial->happened) trials.push_back(std::move(*trial));
        }
        return trials;
    }

private:
    /// Orders the runs from which copies are made. Those in which a rare firing was possible come first.
    [[nodiscard]] std::vector<std::size_t> runs_to_copy(const RareEvent& event) const {
        std::vector<std::size_t> order(runs_.count());
        for (std::size_t run = 0; run < order.size(); ++run) order[run] = run;
        if (event.kind != RareEvent::Kind::firing) return order;
        const std::vector<TransitionId> rivals = neighbours_.rivals_of(event.transition);
        std::ranges::stable_partition(order, [&](std::size_t run) {
            const auto& accumulators = runs_.records()[run].accumulators.transitions;
            return accumulators[event.transition].busy > 0 ||
                   std::ranges::any_of(rivals, [&](TransitionId t) { return accumulators[t].firings > 0; });
        });
        return order;
    }

    void add_trials(const RareEvent& event, std::vector<Excursion>& trials) {
        for (Excursion& trial : make(event, screening_, measuring_trials)) trials.push_back(std::move(trial));
    }

    /// Returns the relative bias that such excursions could cause in a mean, if they came at that rate.
    [[nodiscard]] double bias(const std::vector<Excursion>& trials, double rate) const {
        return std::min(rate, max_unseen / runs_.total_time()) * mean_of(trials, &Excursion::size);
    }
    [[nodiscard]] bool is_negligible(double bias) const { return bias < experiment_.options.precision / 100; }

    void leave_open(std::vector<Excursion> trials, Result& result) const {
        // A copy that was only cut short is no evidence against an event that the net did not point out.
        const auto stayed_away = [&](const Excursion& trial) {
            return trial.died ||
                   (!trial.returned && trial.record.accumulators.time >= simulation::to_double(runs_.measured()));
        };
        result.is_final = std::ranges::any_of(trials, &Excursion::died);
        if (!result.event.required && std::ranges::none_of(trials, stayed_away)) return;
        result.excursions.push_back(gathered(Excursions::Kind::lasting, 0, std::move(trials)));
    }

    /// Adds the excursions to the result unless they are too small or too rare to matter.
    void weigh(const RareEvent& event, std::vector<Excursion> trials, double rate, Result& result) {
        if (all_returned(trials) && is_negligible(bias(trials, rate))) return;
        if (all_returned(trials)) add_trials(event, trials);
        if (!all_returned(trials)) return leave_open(std::move(trials), result);
        if (!event.is_level()) rate = 1 / mean_of(trials, &Excursion::time_between);
        result.bias += bias(trials, rate);
        const double frequency = std::min(rate, seen_often / runs_.total_time());
        if (frequency * mean_of(trials, &Excursion::ticks_away) > max_share_away && !event.is_level()) {
            result.excursions.emplace_back();
            result.is_final = false;
            return;
        }
        result.excursions.push_back(gathered(Excursions::Kind::passing, rate, std::move(trials)));
    }

    void test_firing(std::vector<Excursion> trials, Result& result) {
        if (!eroding_) eroding_ = eroding_transitions(neighbours_.net, runs_);
        if (std::ranges::count(*eroding_, result.event.transition) > 0) {
            result.excursions.emplace_back();
            return;
        }
        const double rate = 1 / mean_of(trials, &Excursion::time_between);
        weigh(result.event, std::move(trials), rate, result);
    }

    void test_first_choice(std::vector<Excursion> trials, Result& result) {
        if (all_returned(trials)) return;
        add_trials(result.event, trials);
        const bool complete = std::ranges::none_of(trials, [](const Excursion& trial) { return trial.trend.empty(); });
        if (!complete || trials.size() < 2 || has_trend(trials, experiment_.options.precision)) {
            return leave_open(std::move(trials), result);
        }
        const double probability = std::min(1.0, 1 / mean_of(trials, &Excursion::time_between));
        result.bias = std::min(probability, max_unseen / static_cast<double>(runs_.count()));
        result.excursions.push_back(gathered(Excursions::Kind::fate, probability, std::move(trials)));
    }

    /// Returns an upper bound on the rate, per tick, of each step outwards from the usual level. As in multilevel
    /// splitting, each rate is the one before times a ratio: how often a returning copy crosses step n outwards, for
    /// each time that it is beyond step n - 1.
    [[nodiscard]] std::vector<double> rates_of_steps(const RareEvent& event,
                                                     const std::vector<Excursion>& trials) const {
        std::vector<Excursion::Step> totals;
        std::vector<double> copies;
        for (const Excursion& trial : trials) {
            totals.resize(std::max(totals.size(), trial.steps.size()));
            copies.resize(totals.size());
            for (std::size_t n = 0; n < trial.steps.size(); ++n) {
                totals[n] = {totals[n].natural_crossings + trial.steps[n].natural_crossings,
                             totals[n].ticks_before + trial.steps[n].ticks_before,
                             totals[n].remaining_time + trial.steps[n].remaining_time,
                             totals[n].time_to_undo + trial.steps[n].time_to_undo};
                ++copies[n];
            }
        }
        double changes = max_unseen;
        for (const PlaceId place : event.places) changes += runs_.tokens_added(place);
        const bool has_maxima = event.kind == RareEvent::Kind::rise && event.places.size() == 1;
        const Tokens highest = has_maxima ? runs_.maxima(event.places.front()).of_any_run : net::unlimited;
        std::vector<double> rates;
        for (std::size_t n = 0; n < totals.size(); ++n) {
            double rate = changes / runs_.total_time();
            if (n > 0) {
                // Where no copy took the step, the clock that was cut short for it says how near they came.
                const double mean_remaining = totals[n].remaining_time / copies[n];
                // A way back that skips the level, as a crash does, says nothing of how long the net stays at it.
                const double exposure = totals[n].ticks_before > 0 ? totals[n].ticks_before : totals[n].time_to_undo;
                const double near_misses = mean_remaining > 0 && exposure > 0 ? 4 * exposure / mean_remaining : 1;
                const double outwards = totals[n].natural_crossings + std::min(1.0, near_misses);
                rate = std::min(rate, rates.back() * outwards / (totals[n - 1].natural_crossings + copies[n]));
            }
            if (event.usual + static_cast<Tokens>(n) == highest) rate = std::min(rate, max_unseen / runs_.total_time());
            rates.push_back(rate);
        }
        return rates;
    }

    // Farther levels cause more bias but are rarer, so each bracket is tested at its far end, and weighed by
    // the geometric mean of the rates at its two ends.
    void test_levels(std::vector<Excursion> farthest, Result& result) {
        const RareEvent& event = result.event;
        if (!all_returned(farthest)) return leave_open(std::move(farthest), result);
        if (is_negligible(bias(farthest, net::infinity))) return;
        const std::vector<double> rates = rates_of_steps(event, farthest);
        const double often = seen_often / runs_.total_time();
        auto near = static_cast<std::size_t>(std::abs(event.common - event.usual));
        while (near < rates.size() && !is_negligible(bias(farthest, rates[near]))) {
            std::size_t far = near + 1;
            while (far < rates.size() && rates[far] * bracket_ratio > std::min(rates[near], often)) ++far;
            const double rate = std::sqrt(rates[near] * rates[far - 1]);
            if (far == rates.size()) return weigh(event, std::move(farthest), rate, result);
            RareEvent nearer = event;
            nearer.target = event.usual + (event.kind == RareEvent::Kind::rise ? 1 : -1) * static_cast<Tokens>(far);
            if (std::vector<Excursion> trials = make(nearer, 0, screening_); !trials.empty()) {
                weigh(nearer, std::move(trials), rate, result);
            }
            if (!result.is_final) return;
            near = far;
        }
    }

    const Experiment& experiment_;
    LongRuns& runs_;
    const Neighbours& neighbours_;
    ExcursionMaker maker_;
    std::size_t screening_;
    double allowance_;
    double spent_ = 0;
    std::optional<std::vector<TransitionId>> eroding_;
};

void RareEventTests::update(Ticks slice, bool is_last) {
    const double time = runs_.total_time();
    if (time <= time_at_update_ || (!is_last && time < 2 * time_at_update_)) return;
    time_at_update_ = time;
    std::vector<RareEvent> events = list_rare_events(runs_, neighbours_, experiment_.tables->timebase.per_unit());
    auto earlier = std::exchange(results_, {});
    excursions_.clear();
    if (events.empty()) return;

    const auto effort = static_cast<double>(runs_.effort());
    const double allowance = std::min(std::max(effort, min_effort_of_a_round), runs_.effort_left() / (is_last ? 1 : 2));
    Round round(*this, slice, events.size(), allowance);
    std::size_t optional_events = 0;
    double spent_on_required = 0;
    for (const RareEvent& event : events) {
        const std::tuple key{event.kind, event.transition, event.places};
        const auto known = earlier.find(key);
        const bool was_open = known != earlier.end() && !known->second.is_final && !known->second.excursions.empty();
        if (known != earlier.end() && (known->second.is_final || (was_open && allowance < effort / 8))) {
            results_.insert(earlier.extract(known));
        } else if (event.required || was_open || optional_events++ < optional_events_always_tested ||
                   round.spent() - spent_on_required < share_for_optional_events * effort) {
            RareEvent tested = event;
            tested.required = event.required || was_open;
            results_.emplace(key, round.test(tested));
            if (event.required) spent_on_required = round.spent();
        }
    }
    for (const auto& [key, result] : results_) {
        excursions_.insert(excursions_.end(), result.excursions.begin(), result.excursions.end());
    }
}

void RareEventTests::clear() {
    results_.clear();
    excursions_.clear();
    time_at_update_ = 0;
}

std::vector<Excursions> RareEventTests::excursions(std::span<const TransitionId> forced,
                                                   std::span<const double> copies) const {
    const auto is_moved = [&](PlaceId place) {
        return std::ranges::any_of(forced, [&](TransitionId t) {
            const net::ArcEffect* effect = neighbours_.net.transitions[t].effect_on(place);
            return effect != nullptr && !effect->only_reads();
        });
    };
    std::vector<Excursions> all;
    for (const auto& [key, result] : results_) {
        const RareEvent& event = result.event;
        auto firings = static_cast<std::size_t>(std::ranges::count(forced, event.transition));
        // Only a small place is a matter of faults. A queue that a forced firing takes from also rises by itself.
        const auto is_of_faults = [&](PlaceId place) {
            return is_moved(place) && neighbours_.net.places[place].bound <= max_units;
        };
        if (event.is_level() && std::ranges::any_of(event.places, is_of_faults))
            firings = static_cast<std::size_t>(std::abs(event.target - event.usual));
        for (const Excursions& excursions : result.excursions) {
            all.push_back(excursions);
            all.back().weight = 1 / copies[std::min(firings, copies.size() - 1)];
        }
    }
    return all;
}

bool RareEventTests::has(Excursions::Kind kind) const {
    return std::ranges::count(excursions_, kind, &Excursions::kind) > 0;
}

Notes RareEventTests::notes(bool is_precise) const {
    constexpr std::size_t max_notes = 3;
    Notes notes;
    for (const auto& [key, result] : results_) {
        const auto is = [&](Excursions::Kind kind) {
            return std::ranges::count(result.excursions, kind, &Excursions::kind) > 0;
        };
        const std::string event = result.event.description(neighbours_.net);
        if (is(Excursions::Kind::unknown)) {
            notes.push_back(event +
                            ", and the runs cannot show what that comes to in the long run. The figures describe the "
                            "time before, and have no interval.");
        } else if (is(Excursions::Kind::lasting)) {
            notes.push_back(event +
                            ". When that was forced, the net did not come back to its usual markings, so the long run "
                            "may be far from these figures. Those that it changed have no interval.");
        } else if (!is_precise && result.bias > experiment_.options.precision / 2) {
            notes.push_back(event + ". The intervals are widened by what followed when that was forced.");
        }
    }
    if (notes.size() > max_notes) {
        const std::size_t others = notes.size() - max_notes;
        notes.resize(max_notes);
        notes.push_back("Like doubts hold for " + std::to_string(others) + " more rare events.");
    }
    return notes;
}

std::optional<TransitionId> RareEventTests::untried_branch(Ticks slice) {
    std::optional<Round> round;
    for (const RareEvent& event : list_rare_events(runs_, neighbours_, experiment_.tables->timebase.per_unit())) {
        if (!event.required || event.kind != RareEvent::Kind::firing) continue;
        if (neighbours_.net.transitions[event.transition].is_timed()) continue;
        if (!round) round.emplace(*this, slice, 1, 0);
        // One firing of effort is enough, because only the forcing counts here and not what follows.
        for (const Excursion& trial : round->make(event, 0, screening_trials, 1)) {
            if (trial.time_between * seen_often > runs_.total_time()) return event.transition;
        }
    }
    return std::nullopt;
}

}  // namespace pnsim::experiment
