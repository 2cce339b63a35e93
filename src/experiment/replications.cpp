// Independent runs from the initial marking, in rounds, until their figures are precise enough.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <iterator>
#include <utility>

#include "experiment/forced_runs.hpp"
#include "experiment/intervals.hpp"
#include "experiment/single_run.hpp"
#include "experiment/study.hpp"
#include "model/words.hpp"

namespace pnsim::experiment {
namespace {

using simulation::Engine;
using simulation::Halt;
using statistics::Record;

/// Run i goes into record i mod this, so that memory does not grow with the number of runs.
constexpr std::uint64_t most_records = 64;
constexpr std::uint64_t first_runs = 32;

// Cheap runs are made by the thousand before an interval is believed, lest a rare turn of events be missed.
constexpr double least_effort = 2e6;
constexpr double fewest_runs = 8;
constexpr double fewest_cheap_runs = 1024;
constexpr double most_growth_per_round = 4;

statistics::Ending ending_of(const Course& course) {
    if (course.steady) return statistics::Ending::never;
    return course.limits.until < simulation::forever ? statistics::Ending::on_time : statistics::Ending::by_events;
}

/// No delay was drawn in such a run, so every seed gives the same.
bool is_dead_from_the_start(const Engine& engine) {
    const auto has_clock = [](const simulation::TransitionState& transition) { return transition.clocks > 0; };
    return engine.death() && engine.effort() == 0 && std::ranges::none_of(engine.board().transitions, has_clock);
}

class Replications {
public:
    Replications(const Study& study, const Course& course)
        : study_(study),
          plan_(*study.plan),
          course_(course),
          groups_(most_records / study.thrift()),
          subsystems_(plan_) {
        findings_.evidence = {.basis = {.confidence = study.options.confidence, .sequential = !course.runs},
                              .ending = ending_of(course),
                              .counted = course.limits.counted,
                              .excursions = course.excursions};
        findings_.warmup = course.warmup;
        const bool ends_surely =
            course.limits.until < simulation::forever || course.limits.firings < simulation::countless;
        if (study.options.budget || !ends_surely) allowance_ = course.budget;
        if (study.options.every) intervals_.emplace(study, course, groups_);
        if (findings_.evidence.ending == statistics::Ending::on_time) {
            period_ends_ = intervals_ ? intervals_->edges() : std::vector{course.warmup, course.limits.until};
        }
    }

    std::optional<Findings> run() {
        double imprecision = net::infinity;
        // One run shows whether anything is random, and two what a run costs.
        std::uint64_t goal = plan_.random && course_.runs != 1U && can_start() ? 2 : 1;
        study_.crew.begin_stage("running", course_.limits.firings < simulation::countless
                                               ? static_cast<double>(course_.limits.firings) *
                                                     static_cast<double>(course_.runs.value_or(goal))
                                               : 0);
        while (goal > findings_.runs) {
            make_runs(goal);
            if (abandoned_) return std::nullopt;
            if (findings_.partial || total().cut_short > 0 || (!total().random && !course_.steady)) break;
            subsystems_.shorten_following(findings_.records, course_.limits.until);
            if (!course_.runs) imprecision = imprecision_of(findings_.figures(plan_));
            goal = next_goal(imprecision);
            if (goal <= findings_.runs && force_rare_firings() && !course_.runs) {
                imprecision = imprecision_of(findings_.figures(plan_));
                goal = next_goal(imprecision);
            }
        }
        conclude(imprecision);
        if (intervals_ && !findings_.partial) findings_.intervals = intervals_->figures(findings_.evidence);
        return std::move(findings_);
    }

private:
    struct Tally {
        std::uint64_t runs = 0;
        std::uint64_t firings = 0;
        std::uint64_t effort = 0;
        std::uint64_t finished = 0;  ///< by death or by the condition
        std::uint64_t died = 0;
        std::uint64_t cut_short = 0;
        bool random = false;
    };

    [[nodiscard]] bool can_start() const {
        return Engine::create(study_.plan, {study_.options.seed, 0})->next_time() < simulation::forever;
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
        const auto made = static_cast<double>(findings_.runs);
        const double cost = static_cast<double>(total().effort) / made;
        const double affordable = static_cast<double>(course_.budget) / cost;
        double wanted = 0;
        if (course_.runs) {
            wanted = static_cast<double>(*course_.runs);
            if (study_.options.budget) wanted = std::min(wanted, affordable);
        } else {
            const double fewest =
                std::clamp(least_effort / cost, cost > least_effort ? fewest_runs : first_runs, fewest_cheap_runs);
            const double excess = imprecision / study_.options.precision;
            // Until the fewest are made, the interval is too unsure to plan by.
            wanted = made < std::floor(fewest) || excess <= 1 ? fewest
                                                              : std::max(made * 1.1 + 1, made * excess * excess * 1.05);
            wanted = std::min(wanted, affordable);
        }
        study_.crew.begin_stage("running", (wanted - made) * cost);
        if (made < first_runs && course_.must_die) wanted = std::min<double>(wanted, first_runs);
        wanted = std::min(wanted, std::max(fewest_cheap_runs, made * most_growth_per_round));
        return static_cast<std::uint64_t>(wanted);
    }

    void make_runs(std::uint64_t goal) {
        const std::uint64_t begin = findings_.runs;
        tallies_.resize(std::min(goal, groups_));
        while (findings_.records.size() < tallies_.size()) findings_.records.emplace_back(plan_);
        // Each record's runs share out what is left, but one long run may take much of it.
        const std::uint64_t spent = total().effort;
        const std::uint64_t left = allowance_ - std::min(allowance_, spent);
        const std::uint64_t cap = allowance_ == simulation::countless
                                      ? left
                                      : std::max(left / std::min(goal - begin, groups_), allowance_ / 8) + 1;
        // Groups that share the records of the intervals are one task.
        const std::size_t tasks = std::min(tallies_.size(), intervals_ ? intervals_->groups() : SIZE_MAX);
        if (intervals_) intervals_->open(tasks);
        const auto make = [&](std::size_t task) {
            for (std::size_t group = task; group < tallies_.size(); group += tasks) {
                make_runs_of(group, begin + (group + groups_ - begin % groups_) % groups_, goal, cap);
            }
        };
        study_.crew.for_each(tasks, make, [&](std::size_t task, Parcel& parcel) {
            for (std::size_t group = task; group < tallies_.size(); group += tasks) {
                parcel(tallies_[group], findings_.records[group]);
            }
            if (intervals_) intervals_->carry_group(task, parcel);
            if (task == 0) parcel(findings_.firings_of_first_run, findings_.effort_of_first_following);
            bool abandoned = abandoned_;
            parcel(abandoned);
            if (abandoned) abandoned_ = true;
        });
        const Tally sum = total();
        findings_.runs = sum.runs;
        findings_.firings = sum.firings;
        findings_.evidence.basis.stretches = static_cast<double>(sum.runs);
        findings_.partial = study_.crew.is_interrupted();
    }

    void make_runs_of(std::size_t group, std::uint64_t first, std::uint64_t goal, std::uint64_t cap) {
        std::unique_ptr<Engine> engine;
        Tally tally = tallies_[group];
        Record& record = findings_.records[group];
        std::optional<Cohorts> cohorts;
        if (!period_ends_.empty() && first < goal) {
            cohorts.emplace(study_, subsystems_, period_ends_, record,
                            intervals_ ? intervals_->records_of(first) : std::vector<Record*>());
        }
        for (std::uint64_t run = first; run < goal && tally.cut_short == 0 && !abandoned_; run += groups_) {
            if (run > 0 && study_.crew.is_asked_to_stop()) break;
            if (engine) engine->restart({study_.options.seed, run});
            if (!engine) engine = Engine::create(study_.plan, {study_.options.seed, run});
            make_run(*engine, run, course_.must_die && run < first_runs ? std::min(cap, allowance_ / 8 + 1) : cap,
                     record, cohorts ? &*cohorts : nullptr, tally);
        }
        tallies_[group] = tally;
    }

    void make_run(Engine& engine, std::uint64_t run, std::uint64_t cap, Record& record, Cohorts* cohorts,
                  Tally& tally) {
        const SingleRun::End end = SingleRun{study_, course_, subsystems_, record, cohorts}.make(engine, run, cap);
        if (run == 0) {
            findings_.firings_of_first_run = end.firings;
            findings_.effort_of_first_following = end.followed ? end.effort : 0;
        }
        if (end.halt == Halt::effort && course_.must_die && run < first_runs && !study_.crew.is_asked_to_stop())
            abandoned_ = true;
        ++tally.runs;
        tally.firings += end.firings;
        tally.effort += end.effort + plan_.transitions + plan_.places.size();  // starting a run is work too
        tally.finished += end.halt == Halt::dead || end.halt == Halt::condition ? 1 : 0;
        tally.died += end.halt == Halt::dead ? 1 : 0;
        tally.cut_short += end.halt == Halt::effort ? 1 : 0;
        tally.random = tally.random || (engine.is_random() && !is_dead_from_the_start(engine));
    }

    [[nodiscard]] double imprecision_of(const statistics::Figures& figures) const {
        return figures.imprecision(total().finished == findings_.runs, study_.yardsticks);
    }

    /// Before the runs are taken to be enough. Returns whether the intervals have more to allow for now.
    bool force_rare_firings() {
        if (course_.steady || findings_.runs < 2) return false;
        if (!forced_) forced_.emplace(study_, course_, subsystems_, period_ends_, intervals_ ? &*intervals_ : nullptr);
        const std::size_t before = findings_.evidence.excursions.size();
        forced_->examine(findings_, static_cast<double>(total().effort) / static_cast<double>(findings_.runs));
        findings_.partial = study_.crew.is_interrupted();
        return findings_.evidence.excursions.size() > before;
    }

    void note_rare_firings() {
        constexpr double worth_telling = 1.5;
        if (!forced_ || forced_->names().empty()) return;
        const double allowing = imprecision_of(findings_.figures(plan_));
        std::vector<statistics::Excursions> excursions = std::exchange(findings_.evidence.excursions, {});
        const double ignoring = imprecision_of(findings_.figures(plan_));
        findings_.evidence.excursions = std::move(excursions);
        if (!(allowing > worth_telling * ignoring)) return;
        findings_.notes.push_back(
            listed(forced_->names()) +
            " fired in few or none of the runs, and runs with such a firing forced turn out very differently. The "
            "intervals are widened for that, or absent where nothing bounds the effect. More runs would see it more "
            "often.");
    }

    void conclude(double imprecision) {
        const Tally sum = total();
        const bool exact = !sum.random && !course_.steady && sum.cut_short == 0;
        findings_.evidence.basis.exact = exact;
        findings_.evidence.cut_short = sum.cut_short > 0;
        const auto some = [&](std::uint64_t count) {
            return std::to_string(count) + " of " + std::to_string(sum.runs) + " runs";
        };
        if (sum.cut_short > 0 && !findings_.partial) {
            findings_.partial = true;
            findings_.notes.push_back(some(sum.cut_short) +
                                      " had not ended when the budget was spent, so nothing is known "
                                      "of how runs end. Raise --budget, or end them with --until.");
        }
        if (sum.died > 0 &&
            (sum.died < sum.runs || course_.limits.on_condition || course_.limits.counted != net::none)) {
            findings_.notes.push_back("In " + some(sum.died) + " the net died: nothing could fire any more.");
        }
        std::ranges::move(subsystems_.notes(findings_.records), std::back_inserter(findings_.notes));
        note_rare_firings();
        const bool enough =
            exact || (course_.runs ? sum.runs >= *course_.runs : imprecision <= study_.options.precision);
        if (!enough || sum.cut_short > 0) {
            findings_.outcome = Outcome::imprecise;
        } else if (!course_.steady) {
            findings_.outcome = sum.finished == sum.runs ? Outcome::finished : Outcome::horizon;
        }
    }

    const Study& study_;
    const simulation::Plan& plan_;
    const Course& course_;
    std::uint64_t groups_;
    Subsystems subsystems_;
    std::uint64_t allowance_ = simulation::countless;  ///< the effort at which runs are cut short
    std::vector<Tally> tallies_;
    std::optional<Intervals> intervals_;
    std::vector<Ticks> period_ends_;  ///< see Cohorts; empty unless a time ends the runs
    std::optional<ForcedRuns> forced_;
    std::atomic<bool> abandoned_ = false;
    Findings findings_;
};

}  // namespace

std::optional<Findings> replicate(const Study& study, const Course& course) {
    return Replications(study, course).run();
}

}  // namespace pnsim::experiment
