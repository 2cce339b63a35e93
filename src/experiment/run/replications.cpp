// The method of independent replications with sequential stopping: runs from the initial marking are made in rounds,
// until the figures are precise enough.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <iterator>
#include <utility>

#include "experiment/rare_events/forced_runs.hpp"
#include "experiment/run/controls.hpp"
#include "experiment/run/experiment.hpp"
#include "experiment/run/single_run.hpp"
#include "experiment/run/time_windows.hpp"
#include "experiment/splitting/splitting.hpp"
#include "support/words.hpp"

namespace pnsim::experiment {
namespace {

using simulation::Engine;
using simulation::StopReason;
using statistics::ReplicationData;

/// Run i is added to record i modulo this, so that memory does not grow with the number of runs.
constexpr std::uint64_t max_records = 64;
constexpr std::uint64_t first_runs = 32;

// If runs are cheap, about a thousand are made before an interval is trusted, so that rare outcomes are not missed.
constexpr double min_effort = 2e6;
constexpr double min_runs = 8;
constexpr double min_cheap_runs = 1024;
constexpr double max_growth_per_round = 4;

// Control variates are chosen after a few runs, and tried if the runs to come are many times their trial.
constexpr std::uint64_t pilot_runs = 128;
constexpr double min_runs_for_controls = 4096;
constexpr double min_growth_for_controls = 8;

statistics::Ending ending_of(const RunDesign& design) {
    if (design.steady) return statistics::Ending::never;
    return design.limits.until < simulation::forever ? statistics::Ending::on_time : statistics::Ending::by_events;
}

/// Whether the initial marking is dead. No delay is drawn in such a run, so every seed gives the same result.
bool is_dead_from_the_start(const Engine& engine) {
    const auto has_clock = [](const simulation::TransitionState& transition) { return transition.clocks > 0; };
    return engine.death() && engine.effort() == 0 && std::ranges::none_of(engine.state().transitions, has_clock);
}

// One experiment of independent replications, from the first run to the outcome.
class Replications {
public:
    Replications(const Experiment& experiment, const RunDesign& design)
        : experiment_(experiment),
          tables_(*experiment.tables),
          design_(design),
          groups_(max_records / experiment.reduction_for_size()),
          subsystems_(tables_),
          controls_(experiment),
          splitting_(experiment) {
        observations_.dataset = {.basis = {.confidence = experiment.options.confidence, .sequential = !design.runs},
                                 .ending = ending_of(design),
                                 .counted = design.limits.counted,
                                 .excursions = design.excursions};
        observations_.warmup = design.warmup;
        const bool ends_surely =
            design.limits.until < simulation::forever || design.limits.firings < simulation::countless;
        if (experiment.options.budget || !ends_surely) effort_limit_ = design.budget;
        if (experiment.options.every) windows_.emplace(experiment, design, groups_);
        if (observations_.dataset.ending == statistics::Ending::on_time) {
            period_ends_ = windows_ ? windows_->edges() : std::vector{design.warmup, design.limits.until};
        }
    }

    std::optional<Observations> run() {
        double imprecision = net::infinity;
        // One run shows whether anything is random, and two show what a run costs.
        std::uint64_t goal = tables_.random && design_.runs != 1U && can_start() ? 2 : 1;
        experiment_.workers.begin_stage("running", design_.limits.firings < simulation::countless
                                                       ? static_cast<double>(design_.limits.firings) *
                                                             static_cast<double>(design_.runs.value_or(goal))
                                                       : 0);
        while (goal > observations_.runs) {
            make_runs(after_pilot(goal));
            if (abandoned_) return std::nullopt;
            if (observations_.partial || total().cut_short > 0 || (!total().random && !design_.steady)) break;
            subsystems_.shorten_following(observations_.records, design_.limits.until);
            if (!design_.runs || controls_.plan()) imprecision = imprecision_to_overcome();
            if (imprecision > experiment_.options.precision && split_rare_measures())
                imprecision = imprecision_to_overcome();
            start_controls(imprecision);
            goal = next_goal(imprecision);
            if (goal <= observations_.runs && force_rare_firings() && !design_.runs) {
                imprecision = imprecision_to_overcome();
                goal = next_goal(imprecision);
            }
        }
        observations_.dataset.controls = controls_.fit(observations_.records);
        // Percentiles that lag behind prolong the runs, but do not make them imprecise.
        if (controls_.plan()) imprecision = imprecision_of(observations_.figures(tables_));
        conclude(imprecision);
        if (windows_ && !observations_.partial) observations_.intervals = windows_->figures(observations_.dataset);
        return std::move(observations_);
    }

private:
    // Counts of the runs of one group, by cost and by how they ended.
    struct Tally {
        std::uint64_t runs = 0;
        std::uint64_t firings = 0;
        std::uint64_t effort = 0;
        std::uint64_t finished = 0;  ///< runs that ended in a dead marking or by the stop condition
        std::uint64_t died = 0;
        std::uint64_t cut_short = 0;
        bool random = false;
    };

    [[nodiscard]] bool can_start() const {
        return Engine::create(experiment_.tables, {experiment_.options.seed, 0})->next_time() < simulation::forever;
    }

    [[nodiscard]] Tally total() const {
        Tally sum;
        for (const Tally& tally : tallies_) {
            sum = {sum.runs + tally.runs,         sum.firings + tally.firings, sum.effort + tally.effort,
                   sum.finished + tally.finished, sum.died + tally.died,       sum.cut_short + tally.cut_short,
                   sum.random || tally.random};
        }
        return sum;
    }

    std::uint64_t next_goal(double imprecision) {
        const auto made = static_cast<double>(observations_.runs);
        const double cost = static_cast<double>(total().effort) / made;
        const double affordable =
            (static_cast<double>(design_.budget) - static_cast<double>(cost_of_splitting_.effort)) / cost;
        double wanted = 0;
        if (design_.runs) {
            wanted = static_cast<double>(*design_.runs);
            if (experiment_.options.budget) wanted = std::min(wanted, affordable);
        } else {
            const double fewest =
                std::max(design_.min_runs,
                         std::clamp(min_effort / cost, cost > min_effort ? min_runs : first_runs, min_cheap_runs));
            const double excess = imprecision / experiment_.options.precision;
            // Until the minimum number of runs is made, the interval is too noisy to predict the number needed.
            wanted = made < std::floor(fewest) || excess <= 1 ? fewest
                                                              : std::max(made * 1.1 + 1, made * excess * excess * 1.05);
            wanted = std::min(wanted, affordable);
        }
        experiment_.workers.begin_stage("running", (wanted - made) * cost);
        if (made < first_runs && design_.must_die) wanted = std::min<double>(wanted, first_runs);
        // The first runs have no controls, so the intervals narrow faster than they promise.
        const double growth = controls_.plan() ? max_growth_per_round / 2 : max_growth_per_round;
        wanted = std::clamp(wanted, 0.0, std::max(min_cheap_runs, made * growth));
        return static_cast<std::uint64_t>(wanted);
    }

    [[nodiscard]] double imprecision_to_overcome() {
        const Tally sum = total();
        const auto spent = static_cast<double>(sum.effort);
        const double most = design_.runs ? spent * static_cast<double>(*design_.runs) / static_cast<double>(sum.runs)
                                         : static_cast<double>(design_.budget);
        statistics::Dataset dataset = observations_.dataset;
        dataset.records = observations_.records;
        return controls_.imprecision(std::move(dataset), sum.finished == sum.runs, {spent, most - spent});
    }

    /// Returns whether there was anything to split. A given number of runs fixes the work, so then there is not.
    bool split_rare_measures() {
        if (design_.steady || design_.runs || observations_.runs < first_runs) return false;
        const auto effort = static_cast<double>(total().effort + cost_of_splitting_.effort);
        statistics::Dataset dataset = observations_.dataset;
        dataset.records = observations_.records;
        const splitting::Cost cost = splitting_.improve({.dataset = std::move(dataset),
                                                         .limits = design_.limits,
                                                         .warmup = design_.warmup,
                                                         .effort = effort,
                                                         .effort_left = static_cast<double>(design_.budget) - effort});
        cost_of_splitting_ += cost;
        observations_.dataset.split = splitting_.estimates();
        return cost.effort > 0;
    }

    /// The figures of time windows have no control variates, and runs that stopped sooner would leave them wider.
    [[nodiscard]] bool may_use_controls() const { return !design_.steady && !windows_ && groups_ == max_records; }

    /// Makes the first few runs of a large round, to choose control variates for the rest. Returns the round's goal.
    std::uint64_t after_pilot(std::uint64_t goal) {
        if (!may_use_controls() || observations_.runs >= pilot_runs || static_cast<double>(goal) < min_cheap_runs)
            return goal;
        make_runs(pilot_runs);
        if (!abandoned_ && !observations_.partial && total().cut_short == 0) start_controls(imprecision_to_overcome());
        return controls_.plan() ? std::min<std::uint64_t>(goal, observations_.runs + controls_.batches()) : goal;
    }

    void start_controls(double imprecision) {
        if (!may_use_controls() || observations_.runs < groups_) return;
        const auto made = static_cast<double>(observations_.runs);
        const double cost = static_cast<double>(total().effort) / made;
        double needed = design_.runs ? static_cast<double>(*design_.runs)
                                     : made * std::pow(imprecision / experiment_.options.precision, 2);
        if (needed == net::infinity) return;
        if (!design_.runs || experiment_.options.budget)
            needed = std::min(needed, static_cast<double>(design_.budget) / cost);
        if (needed >= std::max(min_growth_for_controls * made, min_runs_for_controls))
            controls_.start(observations_.records, false, needed * cost, false);
    }

    void make_runs(std::uint64_t goal) {
        const std::uint64_t begin = observations_.runs;
        tallies_.resize(std::min(goal, groups_));
        while (observations_.records.size() < tallies_.size()) observations_.records.emplace_back(tables_);
        // The groups share the remaining budget, but a single long run may take a large part of it.
        const std::uint64_t spent = total().effort;
        const std::uint64_t left = effort_limit_ - std::min(effort_limit_, spent);
        const std::uint64_t cap = effort_limit_ == simulation::countless
                                      ? left
                                      : std::max(left / std::min(goal - begin, groups_), effort_limit_ / 8) + 1;
        // Groups that write to the same records of the time windows form one task.
        const std::size_t tasks = std::min(tallies_.size(), windows_ ? windows_->groups() : SIZE_MAX);
        if (windows_) windows_->open(tasks);
        const auto make = [&](std::size_t task) {
            for (std::size_t group = task; group < tallies_.size(); group += tasks) {
                make_runs_of(group, begin + (group + groups_ - begin % groups_) % groups_, goal, cap);
            }
        };
        experiment_.workers.for_each(tasks, make, [&](std::size_t task, Archive& archive) {
            for (std::size_t group = task; group < tallies_.size(); group += tasks) {
                archive(tallies_[group], observations_.records[group]);
            }
            if (windows_) windows_->serialize_group(task, archive);
            if (task == 0) archive(observations_.firings_of_first_run, observations_.effort_of_first_following);
            bool abandoned = abandoned_;
            archive(abandoned);
            if (abandoned) abandoned_ = true;
        });
        const Tally sum = total();
        observations_.runs = sum.runs;
        observations_.firings = sum.firings;
        observations_.dataset.basis.stretches = static_cast<double>(sum.runs);
        observations_.partial = experiment_.workers.is_interrupted();
    }

    void make_runs_of(std::size_t group, std::uint64_t first, std::uint64_t goal, std::uint64_t cap) {
        std::unique_ptr<Engine> engine;
        Tally tally = tallies_[group];
        ReplicationData& record = observations_.records[group];
        std::optional<Cohorts> cohorts;
        if (!period_ends_.empty() && first < goal) {
            cohorts.emplace(experiment_, subsystems_, period_ends_, record,
                            windows_ ? windows_->records_of(first) : std::vector<ReplicationData*>());
        }
        for (std::uint64_t run = first; run < goal && tally.cut_short == 0 && !abandoned_; run += groups_) {
            if (run > 0 && experiment_.workers.is_asked_to_stop()) break;
            if (engine) engine->restart({experiment_.options.seed, run});
            if (!engine) engine = Engine::create(experiment_.tables, {experiment_.options.seed, run});
            engine->use_controls(controls_.plan());
            make_run(*engine, run, design_.must_die && run < first_runs ? std::min(cap, effort_limit_ / 8 + 1) : cap,
                     record, cohorts ? &*cohorts : nullptr, tally);
            controls_.end_batch(record);
        }
        tallies_[group] = tally;
    }

    void make_run(Engine& engine, std::uint64_t run, std::uint64_t cap, ReplicationData& record, Cohorts* cohorts,
                  Tally& tally) {
        const SingleRun::End end = SingleRun{experiment_, design_, subsystems_, record, cohorts}.make(engine, run, cap);
        if (run == 0) {
            observations_.firings_of_first_run = end.firings;
            observations_.effort_of_first_following = end.followed ? end.effort : 0;
        }
        if (end.stop_reason == StopReason::effort && design_.must_die && run < first_runs &&
            !experiment_.workers.is_asked_to_stop())
            abandoned_ = true;
        ++tally.runs;
        tally.firings += end.firings;
        tally.effort += end.effort + tables_.transitions + tables_.places.size();  // Starting a run costs effort too.
        tally.finished += end.stop_reason == StopReason::dead || end.stop_reason == StopReason::condition ? 1 : 0;
        tally.died += end.stop_reason == StopReason::dead ? 1 : 0;
        tally.cut_short += end.stop_reason == StopReason::effort ? 1 : 0;
        tally.random = tally.random || (engine.is_random() && !is_dead_from_the_start(engine));
    }

    [[nodiscard]] double imprecision_of(const statistics::Figures& figures) const {
        return figures.imprecision(total().finished == observations_.runs, experiment_.precision_targets);
    }

    /// Forces the rare firings before the runs stop. Returns whether the intervals have new events to allow for.
    bool force_rare_firings() {
        if (design_.steady || observations_.runs < 2) return false;
        if (!forced_) forced_.emplace(experiment_, design_, subsystems_, period_ends_, windows_ ? &*windows_ : nullptr);
        const std::size_t before = observations_.dataset.excursions.size();
        forced_->examine(observations_, static_cast<double>(total().effort) / static_cast<double>(observations_.runs));
        observations_.partial = experiment_.workers.is_interrupted();
        return observations_.dataset.excursions.size() > before;
    }

    void note_rare_firings() {
        constexpr double worth_telling = 1.5;
        if (!forced_ || forced_->names().empty()) return;
        const double allowing = imprecision_of(observations_.figures(tables_));
        std::vector<statistics::Excursions> excursions = std::exchange(observations_.dataset.excursions, {});
        const double ignoring = imprecision_of(observations_.figures(tables_));
        observations_.dataset.excursions = std::move(excursions);
        if (!(allowing > worth_telling * ignoring)) return;
        observations_.notes.push_back(
            listed(forced_->names()) +
            " fired in few or none of the runs, and runs with such a firing forced turn out very differently. The "
            "intervals are widened for that, or absent where nothing bounds the effect. More runs would see it more "
            "often.");
    }

    void conclude(double imprecision) {
        const Tally sum = total();
        const bool exact = !sum.random && !design_.steady && sum.cut_short == 0;
        observations_.dataset.basis.exact = exact;
        observations_.dataset.cut_short = sum.cut_short > 0;
        const auto some = [&](std::uint64_t count) {
            return std::to_string(count) + " of " + std::to_string(sum.runs) + " runs";
        };
        if (sum.cut_short > 0 && !observations_.partial) {
            observations_.partial = true;
            observations_.notes.push_back(
                some(sum.cut_short) +
                " had not ended when the budget was spent, so nothing is known "
                "of how runs end. Raise `RunOptions::budget`, or end them with `RunOptions::until`.");
        }
        if (sum.died > 0 &&
            (sum.died < sum.runs || design_.limits.on_condition || design_.limits.counted != net::none)) {
            observations_.notes.push_back("In " + some(sum.died) + " the net died: nothing could fire any more.");
        }
        std::ranges::move(subsystems_.notes(observations_.records), std::back_inserter(observations_.notes));
        note_rare_firings();
        std::ranges::move(splitting_.notes(), std::back_inserter(observations_.notes));
        observations_.firings += cost_of_splitting_.firings;
        const bool enough =
            exact || (design_.runs ? sum.runs >= *design_.runs : imprecision <= experiment_.options.precision);
        if (!enough || sum.cut_short > 0) {
            observations_.outcome = Outcome::imprecise;
        } else if (!design_.steady) {
            observations_.outcome = sum.finished == sum.runs ? Outcome::finished : Outcome::horizon;
        }
    }

    const Experiment& experiment_;
    const simulation::EngineTables& tables_;
    const RunDesign& design_;
    std::uint64_t groups_;
    Subsystems subsystems_;
    Controls controls_;
    splitting::Splitting splitting_;
    splitting::Cost cost_of_splitting_;
    std::uint64_t effort_limit_ = simulation::countless;  ///< the effort at which runs are cut short
    std::vector<Tally> tallies_;
    std::optional<TimeWindows> windows_;
    std::vector<Ticks> period_ends_;  ///< see Cohorts; empty unless the runs have a time horizon
    std::optional<ForcedRuns> forced_;
    std::atomic<bool> abandoned_ = false;
    Observations observations_;
};

}  // namespace

std::optional<Observations> replicate(const Experiment& experiment, const RunDesign& design) {
    return Replications(experiment, design).run();
}

}  // namespace pnsim::experiment
