// Estimates the steady state, and chooses the warm-up and the run length automatically. See
// docs/background/statistics.md.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "experiment/rare_events/rare_event_tests.hpp"
#include "experiment/rare_events/rare_events.hpp"
#include "experiment/run/experiment.hpp"
#include "experiment/run/long_runs.hpp"
#include "experiment/splitting/splitting.hpp"
#include "experiment/splitting/weighted_runs.hpp"
#include "statistics/instability_detector.hpp"
#include "support/words.hpp"

namespace pnsim::experiment {
namespace {

using simulation::forever;
using simulation::to_double;
using statistics::Excursions;
using statistics::Trend;
using statistics::WarmupDetector;

constexpr std::size_t usual_runs = 32;
constexpr std::size_t max_runs = 1024;

// The significance levels of the test for drift. A false alarm costs one more window at first, but later it discards
// everything that was measured.
constexpr double false_alarms_at_first = 0.02;
constexpr double false_alarms_later = 1e-4;
/// The runs stop, as if the budget were spent, once they have gained this many individually stored tokens.
constexpr double max_tracked_gain = 1U << 24U;
/// A queue is not called unstable if unseen draws may lengthen the times between arrivals by more than this fraction.
constexpr double max_unseen_time = 0.01;
/// Control variates cost one window, which must be a small part of the work.
constexpr double min_windows_for_controls = 40;

// One search for the steady state with a fixed number of runs: deletes the warm-up, then measures until precise.
class SteadyState {
public:
    // How the search ended. Only `found` leaves observations.
    enum class Verdict : std::uint8_t { found, dies, needs_more_runs };

    SteadyState(const Experiment& experiment, std::size_t runs, bool may_die)
        : experiment_(experiment),
          net_(*experiment.tables->net),
          runs_(experiment, runs),
          instability_(*experiment.tables),
          rare_events_(experiment, runs_),
          splitting_(experiment),
          may_die_(may_die) {}

    Verdict search() {
        experiment_.workers.begin_stage("warming up", 0);
        const Ticks probed = runs_.probe(may_die_);
        if (runs_.deaths() > 0 && (may_die_ || probed >= forever)) return Verdict::dies;
        if (experiment_.tables->period >= forever) {
            if (may_die_ && runs_.pilot_run(forever)) return Verdict::dies;
            throw Error(net_.position, "a schedule has no period, so the net has no steady state",
                        "Give the schedule a period, or end the run with `RunOptions::until`");
        }
        if (probed == 0 ||
            !runs_.advance(std::max(probed, experiment_.tables->timebase.ticks(experiment_.options.warmup)), 1)) {
            return conclude(Outcome::imprecise);
        }
        instability_.observe(runs_.snapshots());
        // Each window is as long as all earlier ones together, which are discarded as its warm-up.
        while (true) {
            slice_ = next_slice();
            runs_.discard();
            runs_.controls().reset();
            rare_events_.clear();
            if (const auto verdict = try_window()) return *verdict;
        }
    }

    Observations observations;

private:
    /// The last window is shortened to fit the budget, because the tests need all its slices.
    [[nodiscard]] Ticks next_slice() const {
        const double affordable = 0.85 * runs_.effort_left() / std::max(runs_.effort_per_tick(), 1e-30);
        const Ticks window = std::min(runs_.warmup() + runs_.measured(), simulation::rounded<Ticks>(affordable));
        return experiment_.staggered(window / slices_per_window + 1, 0);
    }

    /// Simulates and tests one window. Returns nothing if the window was still part of the warm-up.
    std::optional<Verdict> try_window() {
        const bool whole = advance_within_budget(slices_per_window);
        if (may_die_ && runs_.deaths() > 0) return Verdict::dies;
        if (whole) instability_.observe(runs_.snapshots());
        if (may_die_ && instability_.windows_until_drained() > 0 && !std::exchange(made_pilot_run_, true)) {
            const double ahead = to_double(runs_.measured()) * (4 * instability_.windows_until_drained() + 4);
            if (runs_.pilot_run(runs_.warmup() + simulation::rounded<Ticks>(ahead))) return Verdict::dies;
        }
        // This window is the last if the budget would make the next one shorter.
        const double cost = runs_.effort_per_tick() * to_double(runs_.measured());
        const bool last = !whole || 0.85 * runs_.effort_left() < cost || instability_.tracked_gain() > max_tracked_gain;
        const auto slow_transition = runs_.slow_transition();
        const bool awaited = slow_transition && !last && is_within_reach(*slow_transition);
        if (!awaited) judge_growth(last);
        if (!unstable_.empty()) return conclude(Outcome::unstable);

        const WarmupDetector::Verdict seen = runs_.warmup_detector().judge(false_alarms_at_first);
        // An incomplete window cannot show that a place has settled which drifted in the last complete one.
        if (!whole && experiment_.tables->period == 0) return conclude(Outcome::imprecise);
        last_trends_ = seen.trends;
        if (awaited || seen.drifts || seen.autocorrelated) {
            if (last) return conclude(Outcome::imprecise);
            return std::nullopt;
        }
        if (runs_.snapshots().size() < usual_runs && (seen.disagree || runs_.something_fell_silent())) {
            return Verdict::needs_more_runs;
        }
        return measure();
    }

    /// Growth proves instability only if nothing that the runs have yet to see could end it.
    void judge_growth(bool last) {
        statistics::InstabilityDetector::Verdict verdict = instability_.judge(runs_.snapshots(), last);
        why_growth_may_end_.clear();
        if (verdict.may_still_change) why_growth_may_end_ = net::describe(net_, *verdict.may_still_change);
        if (verdict.unstable.empty()) return;
        std::optional<net::TransitionId> untried = runs_.seldom_fired_clock();
        if (!untried) untried = rare_events_.untried_branch(slice_);
        if (untried) {
            why_growth_may_end_ = quote(net_.transitions[*untried].name) + " has fired too seldom to show what it does";
            return;
        }
        // A longer service only adds to the growth, but a rare long gap between arrivals may undo it.
        const auto tail = statistics::unseen_tail(*experiment_.tables, runs_.records(), statistics::Ending::never);
        if (tail.time > max_unseen_time &&
            std::ranges::none_of(net_.transitions[tail.culprit].effects, &net::ArcEffect::may_remove)) {
            why_growth_may_end_ = "the delay of " + quote(net_.transitions[tail.culprit].name) + " has a heavy tail";
            return;
        }
        unstable_ = std::move(verdict.unstable);
    }

    [[nodiscard]] bool is_within_reach(const LongRuns::SlowTransition& slow_transition) const {
        return 4 * slow_transition.time_to_fire * runs_.effort_per_tick() < runs_.effort_left();
    }

    /// Under a schedule the slices are whole periods, and none is begun that the budget would cut.
    bool advance_within_budget(std::size_t slices) {
        if (experiment_.tables->period == 0) return runs_.advance(slice_, slices);
        for (std::size_t i = 0; i < slices; ++i) {
            if (1.1 * runs_.effort_per_tick() * to_double(slice_) > runs_.effort_left() || !runs_.advance(slice_, 1))
                return false;
        }
        return true;
    }

    [[nodiscard]] statistics::Dataset dataset() const {
        return {.records = runs_.records(),
                .basis = runs_.basis(),
                .excursions = rare_events_.excursions(),
                .split = splitting_.estimates()};
    }

    /// The same as `width_over_target`, after splitting has done what it can for the measures.
    double width_after_splitting(bool can_go_on, bool runs_agree) {
        const double too_wide = width_over_target(can_go_on);
        if (too_wide <= 1 || !can_go_on || !runs_agree) return too_wide;
        const splitting::Cost cost = splitting_.improve({.dataset = dataset(),
                                                         .snapshots = runs_.snapshots(),
                                                         .warmup = warmup_,
                                                         .effort = static_cast<double>(runs_.effort()),
                                                         .effort_left = runs_.effort_left()});
        runs_.charge(cost.effort, cost.firings);
        return cost.effort > 0 ? width_over_target(can_go_on) : too_wide;
    }

    [[nodiscard]] double width_over_target(bool can_go_on) {
        const Controls::Effort effort{static_cast<double>(runs_.effort()), can_go_on ? runs_.effort_left() : 0};
        return runs_.controls().imprecision(dataset(), false, effort) / experiment_.options.precision;
    }

    /// The window so far has no controls, so it becomes their pilot and joins the warm-up. That must be a small loss
    /// beside the work that remains or, if the budget will not last, a loss that they are very likely to repay.
    bool start_controls(double too_wide, double cost) {
        const double needed = cost * too_wide * too_wide;
        const double left = runs_.effort_left();
        const bool is_small_loss = std::min(needed, left) >= min_windows_for_controls * cost;
        if (!(needed < net::infinity && left > 1.25 * cost && (is_small_loss || needed > left + cost)) ||
            !runs_.controls().start(runs_.records(), true, std::min(needed, left), !is_small_loss))
            return false;
        runs_.discard();
        rare_events_.clear();
        return true;
    }

    /// Rare jams and failures may be what keeps the figures wide. This then gets them from runs that force those, and
    /// returns true. It tries only once.
    bool weigh_rare_events(double too_wide, double cost) {
        // Control variates may yet cut the plain runs' work this much, unless rare events are the cause.
        constexpr double gain_of_controls = 32;
        constexpr double least_effort = 4e6;
        const bool are_widened = rare_events_.has(Excursions::Kind::passing);
        const auto to_beat = [&] {
            return cost * too_wide * too_wide / (rare_events_.has(Excursions::Kind::passing) ? 2 : gain_of_controls);
        };
        // These runs would see only those ways to a rare state that begin with a forced firing, so splitting goes
        // first.
        if (has_tried_weighing_ || splitting_.may_lack_an_estimate() || experiment_.tables->step > 0 ||
            experiment_.reduction_for_size() > 1 || runs_.effort_left() < least_effort || !(to_beat() > least_effort) ||
            (!are_widened && cost < least_effort / 8))
            return false;
        std::vector<net::TransitionId> forced = splitting::forceable_transitions(*experiment_.tables, runs_);
        if (forced.empty()) return false;
        rare_events_.update(slice_, false);
        const auto is_passing = [](const Excursions& event) { return event.kind == Excursions::Kind::passing; };
        if (!std::ranges::all_of(rare_events_.excursions(), is_passing)) return false;
        has_tried_weighing_ = true;

        splitting::WeightedRuns weighted(experiment_, runs_, std::move(forced));
        statistics::Dataset whole = dataset();
        whole.basis.weighted = true;
        const auto judge = [&](std::span<const statistics::ReplicationData> records) {
            whole.records = records;
            whole.excursions = rare_events_.excursions(weighted.forcing().transitions, weighted.forcing().copies);
            too_wide =
                statistics::Figures(*experiment_.tables, whole).imprecision(false, experiment_.precision_targets) /
                experiment_.options.precision;
            return too_wide;
        };
        if (!weighted.run(judge, to_beat())) return false;
        conclude(Outcome::steady);
        if (too_wide > 1) observations.outcome = Outcome::imprecise;
        observations.records = std::move(weighted.records());
        whole.records = {};
        observations.dataset = std::move(whole);
        observations.notes.push_back(weighted.note());
        return true;
    }

    /// Lengthens the window until its figures are precise. Returns nothing if a slow drift shows after all.
    std::optional<Verdict> measure() {
        WarmupDetector& warmup_detector = runs_.warmup_detector();
        warmup_ = runs_.warmup();
        for (bool whole = true;;) {
            const WarmupDetector::Verdict seen = warmup_detector.judge(false_alarms_later);
            const double cost = runs_.effort_per_tick() * to_double(runs_.measured());
            if (may_die_ && runs_.deaths() > 0) return Verdict::dies;
            if (seen.drifts && whole && runs_.effort_left() > cost) {
                experiment_.workers.begin_stage("warming up", 0);
                return std::nullopt;
            }
            double too_wide = width_after_splitting(whole, !seen.disagree);
            // Rare events are tested as late as possible, because by then the fewest of them are still rare.
            if (too_wide <= 1 || seen.disagree || 2 * cost > runs_.effort_left() ||
                !rare_events_.excursions().empty()) {
                rare_events_.update(slice_, false);
                too_wide = width_over_target(whole);
                if (!unseen_fates_) unseen_fates_ = seen.disagree ? 0 : share_of_unseen_fates(experiment_, runs_);
                if (unseen_fates_ > 0) return add_runs();
            }
            if (too_wide <= 1 && !seen.drifts) return conclude(Outcome::steady);
            if (!whole || seen.drifts) return conclude(Outcome::imprecise);
            if (has_several_fates(seen)) return add_runs();
            if (weigh_rare_events(too_wide, cost)) return Verdict::found;
            if (!seen.disagree && start_controls(too_wide, cost)) {
                experiment_.workers.begin_stage("measuring", 0);
                whole = advance_within_budget(slices_per_window);
                continue;
            }

            if (warmup_detector.slices() == 2 * slices_per_window) {
                warmup_detector.merge_pairs();
                slice_ *= 2;
            }
            // Aim a little beyond what seems needed, since each extra chance to stop early lowers the coverage.
            const double more = std::min(1.1 * too_wide * too_wide - 1, 1e9);
            experiment_.workers.begin_stage("measuring", std::min(more * cost, runs_.effort_left()));
            const auto slices =
                static_cast<std::size_t>(std::ceil(more * static_cast<double>(warmup_detector.slices())));
            whole = advance_within_budget(std::min(slices, 2 * slices_per_window - warmup_detector.slices()));
        }
    }

    /// Runs that disagree have not reached their fates while a slow clock or a rare event may still move them.
    [[nodiscard]] bool has_several_fates(const WarmupDetector::Verdict& seen) const {
        if (rare_events_.has(Excursions::Kind::lasting) || rare_events_.has(Excursions::Kind::unknown)) return false;
        if (rare_events_.has(Excursions::Kind::fate)) return true;
        return seen.disagree && !runs_.slow_transition() && (runs_.something_fell_silent() || runs_.deaths() > 0);
    }

    /// If runs settle in different recurrent classes, only more runs can estimate the probability of each. This makes
    /// more runs, as long as those that disagreed.
    Verdict add_runs() {
        // A fate that the runs missed should be met about 16 times, and leaves no intervals if it is not met 4 times.
        const double runs_per_unseen_fate = unseen_fates_ > 0 ? 1 / *unseen_fates_ : 0;
        const RunDesign design{
            .limits = {.until = runs_.warmup() + runs_.measured()},
            .warmup = runs_.warmup(),
            .steady = true,
            .budget = std::max(experiment_.budget() / 4, static_cast<std::uint64_t>(runs_.effort_left())),
            .excursions = rare_events_.excursions(),
            .min_runs = 16 * runs_per_unseen_fate};
        conclude(Outcome::imprecise);
        if (auto many = replicate(experiment_, design); many && many->runs > observations.runs) {
            many->firings += observations.firings;
            observations = std::move(*many);
        }
        if (static_cast<double>(observations.runs) < 4 * runs_per_unseen_fate) {
            observations.outcome = Outcome::imprecise;
            observations.dataset.excursions.emplace_back();
        }
        observations.notes.emplace_back(
            "The runs settle in different places, so the figures are averages over what may happen, and a single "
            "system may look like none of them.");
        return Verdict::found;
    }

    Verdict conclude(Outcome outcome) {
        if (outcome == Outcome::imprecise && runs_.total_time() > 0) rare_events_.update(slice_, true);
        statistics::Trends trends;
        if (outcome != Outcome::steady) trends = runs_.warmup_detector().judge(false_alarms_later).trends;
        for (std::size_t p = 0; p < std::min(trends.places.size(), last_trends_.places.size()); ++p) {
            trends.places[p] = std::max(trends.places[p], last_trends_.places[p]);
        }
        Notes notes = caveats(trends, outcome);
        for (const net::PlaceId place : unstable_) trends.places[place] = Trend::growing;
        observations = runs_.observations();
        observations.outcome = outcome;
        observations.dataset.excursions = rare_events_.excursions();
        observations.dataset.split = splitting_.estimates();
        observations.dataset.trends = std::move(trends);
        observations.unstable = unstable_;
        observations.notes = std::move(notes);
        return Verdict::found;
    }

    [[nodiscard]] Notes caveats(const statistics::Trends& trends, Outcome outcome) const {
        Notes notes = rare_events_.notes(outcome == Outcome::steady);
        std::ranges::move(splitting_.notes(), std::back_inserter(notes));
        if (std::string note = unsettled(trends); !note.empty()) notes.push_back(std::move(note));
        if (runs_.deaths() > 0) {
            notes.push_back("In " + std::to_string(runs_.deaths()) + " of " + std::to_string(runs_.snapshots().size()) +
                            " runs the net died; these count with their last marking.");
        }
        return notes;
    }

    /// The note on what has not settled. It is empty if everything has settled or is known to be unstable.
    [[nodiscard]] std::string unsettled(const statistics::Trends& trends) const {
        std::vector<std::string> names;
        for (net::PlaceId p = 0; p < trends.places.size(); ++p) {
            const bool named = std::ranges::binary_search(unstable_, p) || net_.places[p].counter;
            if (trends.places[p] == Trend::drifting && !named) names.push_back(quote(net_.places[p].name));
        }
        if (!names.empty() && !why_growth_may_end_.empty()) {
            return listed(names) + " had not settled when the runs ended, so the figures there have no interval. The " +
                   "growth was steady, but it may yet end, because " + why_growth_may_end_ + ".";
        }
        if (!names.empty()) {
            return listed(names) +
                   " had not settled when the runs ended, so the figures there have no interval and may be far off. A "
                   "queue at a load of 100% never settles; near it, raise `RunOptions::budget`.";
        }
        for (net::FlowId f = 0; unstable_.empty() && f < trends.flows.size(); ++f) {
            if (trends.flows[f] == Trend::drifting) names.push_back(quote(net_.flows[f].name));
        }
        if (names.empty()) return "";
        return fmt::format(
            "Each place seems settled, but the flow {} as a whole changes too slowly for runs of this length to show "
            "that, so its figures have no interval. A long line takes far longer than its sojourn to settle; try "
            "`RunOptions::budget` {:.2g}.",
            listed(names), 20 * static_cast<double>(experiment_.budget()));
    }

    const Experiment& experiment_;
    const net::CompiledNet& net_;
    LongRuns runs_;
    statistics::InstabilityDetector instability_;
    RareEventTests rare_events_;
    splitting::Splitting splitting_;
    std::optional<double> unseen_fates_;  ///< their share of all runs, once that has been looked into
    bool may_die_;
    bool made_pilot_run_ = false;
    bool has_tried_weighing_ = false;
    Ticks slice_ = 0;
    Ticks warmup_ = 0;                ///< as the tests found it; control variates may discard more
    statistics::Trends last_trends_;  ///< the trends in the last complete window
    std::vector<net::PlaceId> unstable_;
    std::string why_growth_may_end_;  ///< why places that grow steadily are not called unstable
};

}  // namespace

Observations run_without_limit(const Experiment& experiment) {
    const RunOptions& options = experiment.options;
    std::size_t runs = usual_runs / experiment.reduction_for_size();
    runs = std::clamp<std::size_t>(options.replications.value_or(0), runs, max_runs);
    for (bool may_die = true;;) {
        SteadyState steady(experiment, runs, may_die);
        const SteadyState::Verdict verdict = steady.search();
        if (verdict == SteadyState::Verdict::found) return std::move(steady.observations);
        runs = std::max(runs, usual_runs);
        if (verdict == SteadyState::Verdict::needs_more_runs) continue;
        const RunDesign to_the_end{.warmup = experiment.tables->timebase.ticks(options.warmup),
                                   .must_die = may_die,
                                   .runs = options.replications,
                                   .budget = experiment.budget()};
        if (auto observations = replicate(experiment, to_the_end)) return std::move(*observations);
        may_die = false;  // Some runs die and others do not.
    }
}

}  // namespace pnsim::experiment
