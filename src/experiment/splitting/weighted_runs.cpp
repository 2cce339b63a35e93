// Chooses what to force and how often, and adds up the weighted records.
#include "experiment/splitting/weighted_runs.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "experiment/rare_events/forcing.hpp"
#include "experiment/splitting/firing_chance.hpp"
#include "experiment/splitting/rounds.hpp"
#include "support/words.hpp"

namespace pnsim::experiment::splitting {
namespace {

/// A transition is rare if it makes less than this share of the firings.
constexpr double rare_share_of_firings = 1e-3;
constexpr double effort_of_a_trial_round = 2e5;
/// With fewer excursions than this, their sum is too skewed for an interval.
constexpr double enough_entries = 1000;
constexpr double entries_to_judge_a_stage = 16;

/// The range of each place, without the eighth of the runs at either end.
std::vector<net::Test> usual_ranges(const net::CompiledNet& net, const LongRuns& plain) {
    std::vector<net::Test> ranges;
    for (net::PlaceId p = 0; p < net.places.size(); ++p) {
        if (net.places[p].counter) continue;
        std::vector<Tokens> tokens;
        for (const statistics::RunSnapshot& run : plain.snapshots()) tokens.push_back(run.tokens[p]);
        std::ranges::sort(tokens);
        const std::size_t outliers = tokens.size() / 8;
        ranges.push_back({p, tokens[outliers], tokens[tokens.size() - 1 - outliers]});
    }
    return ranges;
}

}  // namespace

std::vector<net::TransitionId> forceable_transitions(const simulation::EngineTables& tables, const LongRuns& plain) {
    using Totals = simulation::Accumulators::Transition;
    const auto firings = [&](net::TransitionId t) { return plain.total(t, &Totals::firings); };
    double rare = 0;
    for (net::TransitionId t = 0; t < tables.transitions; ++t) rare += rare_share_of_firings * firings(t);
    const Neighbours neighbours(*tables.net);
    std::vector<net::TransitionId> found;
    for (net::TransitionId t = 0; t < tables.transitions; ++t) {
        if (firings(t) >= rare || !has_known_chance(tables, t)) continue;
        // A repair is as rare as its failure, but its clock does not run in the usual markings.
        const bool has_chances =
            tables.net->transitions[t].is_timed()
                ? plain.total(t, &Totals::busy) - plain.total(t, &Totals::frozen) > plain.total_time() / 8
                : std::ranges::any_of(neighbours.rivals_of(t), [&](net::TransitionId rival) {
                      return firings(rival) >= rare &&
                             can_meet(tables.net->transitions[t], tables.net->transitions[rival]);
                  });
        if (has_chances) found.push_back(t);
    }
    return found;
}

WeightedRuns::WeightedRuns(const Experiment& experiment, LongRuns& plain, std::vector<net::TransitionId> transitions)
    : experiment_(experiment),
      plain_(plain),
      forcing_{.transitions = std::move(transitions), .usual = usual_ranges(*experiment.tables->net, plain)},
      runs_(plain.count()),
      records_(plain.count(), statistics::ReplicationData(*experiment.tables)),
      ticks_per_effort_(1 / plain.effort_per_tick()) {}

/// The figures are the populations of the flows or, without flows, the mean tokens of the places.
std::array<WeightedRuns::Weighing, stages> WeightedRuns::weigh(const WeightedRun& run) const {
    const net::CompiledNet& net = *experiment_.tables->net;
    std::array<Weighing, stages> found;
    for (std::size_t stage = 0; stage < stages; ++stage) {
        const simulation::Accumulators& sums = run.records()[stage].accumulators;
        Weighing& weighing = found[stage];
        weighing = {sums.time / forcing_.copies[stage],
                    std::vector<double>(std::max(net.flows.size(), net.places.size()))};
        for (net::PlaceId p = 0; p < net.places.size(); ++p) {
            const std::size_t figure = net.flows.empty() ? p : net.outermost_flow(p);
            if (figure != net::none && !net.places[p].counter)
                weighing.areas[figure] += sums.places[p].area / forcing_.copies[stage];
        }
    }
    return found;
}

bool WeightedRuns::make_round(double wanted, double allowance, bool counts) {
    const auto ticks = simulation::rounded<Ticks>(std::min(ticks_per_effort_ * wanted / overhead_, 0x1p80));
    const Ticks length = experiment_.staggered(ticks + 1, 0);
    std::vector<WeightedRun::Tally> tallies(runs_.size());
    const bool is_finished =
        finish_round(experiment_.workers, tallies, allowance, [&](std::size_t run, std::uint64_t most, bool begins) {
            if (!runs_[run])
                runs_[run] = std::make_unique<WeightedRun>(forcing_, plain_.engine(run),
                                                           simulation::RunSeed{experiment_.options.seed, run});
            if (begins) runs_[run]->begin_round(length);
            runs_[run]->work(most, experiment_.workers);
            return runs_[run]->tally();
        });
    const std::uint64_t effort = sum_over(tallies, &WeightedRun::Tally::effort);
    plain_.charge(effort, sum_over(tallies, &WeightedRun::Tally::firings));
    has_failed_ = std::ranges::any_of(tallies, &WeightedRun::Tally::has_failed);
    for (const WeightedRun::Tally& tally : tallies) {
        for (std::size_t stage = 0; stage < stages; ++stage) {
            const StageTally& part = tally.by_stage[stage];
            StageTally& total = totals_[stage];
            total = {total.effort + part.effort, total.entries + part.entries,
                     total.expected_entries + part.expected_entries};
            if (is_finished && counts) measured_entries_[stage] += part.entries;
        }
    }
    if (!is_finished) return false;

    std::vector<std::array<Weighing, stages>> weighings(runs_.size());
    const auto add_up = [&](std::size_t run) {
        weighings[run] = weigh(*runs_[run]);
        const double rounding = std::fmod(static_cast<double>(run + effort) * std::numbers::phi, 1.0);
        for (std::size_t stage = 0; counts && stage < stages; ++stage)
            records_[run].add_weighted(runs_[run]->records()[stage], 1 / forcing_.copies[stage], rounding);
    };
    experiment_.workers.for_each(runs_.size(), add_up, [&](std::size_t run, Archive& archive) {
        archive(records_[run]);
        for (Weighing& weighing : weighings[run]) archive(weighing.time, weighing.areas);
    });
    for (const auto& of_run : weighings) {
        for (std::size_t stage = 0; stage < stages; ++stage) {
            weighings_[stage].time += of_run[stage].time;
            statistics::add(weighings_[stage].areas, of_run[stage].areas);
        }
    }
    if (counts) measuring_effort_ += static_cast<double>(effort);
    return true;
}

std::array<double, stages> WeightedRuns::contributions() const {
    constexpr double negligible_mean = 0.01;
    std::array<double, stages> found{};
    const Weighing& usual = weighings_.front();
    const double time = sum_over(weighings_, &Weighing::time);
    for (std::size_t figure = 0; figure < usual.areas.size(); ++figure) {
        const double area = sum_over(weighings_, [&](const Weighing& stage) { return stage.areas[figure]; });
        for (std::size_t stage = 1; stage < stages; ++stage) {
            const double excess =
                weighings_[stage].areas[figure] - usual.areas[figure] / usual.time * weighings_[stage].time;
            found[stage] = std::max(found[stage], std::abs(excess) / std::max(area, negligible_mean * time));
        }
    }
    return found;
}

// A stage gets effort for what it adds to the figures, and some for leading to the later stages.
void WeightedRuns::share_out_effort() {
    constexpr double guessed_effort_of_a_stay = 1000;
    constexpr double least_share = 0.1;
    constexpr double share_per_contribution = 12;
    const std::array<double, stages> adds = contributions();
    overhead_ = 1;
    for (std::size_t stage = 1; stage < stages; ++stage) {
        const StageTally& total = totals_[stage];
        const double later = sum_over(std::span(adds).subspan(stage + 1), std::identity{});
        const double share = total.entries < entries_to_judge_a_stage
                                 ? 1
                                 : std::max(least_share, share_per_contribution * adds[stage] + 2 * later);
        const double stay = (total.effort + guessed_effort_of_a_stay) / (total.entries + 1);
        const double natural_share = stay * total.expected_entries / std::max(1.0, totals_.front().effort);
        forcing_.copies[stage] = std::max(forcing_.copies[stage - 1], natural_share > 0 ? share / natural_share : 0);
        overhead_ += natural_share * forcing_.copies[stage];
    }
}

/// The pilot. It ends when each stage that can be reached has been seen often enough to tell what it adds.
bool WeightedRuns::find_copies(double allowance) {
    const double least_left = plain_.effort_left() - allowance;
    const auto is_unknown = [](const StageTally& stage) {
        return stage.expected_entries > 0 && stage.entries < entries_to_judge_a_stage;
    };
    double wanted = effort_of_a_trial_round;
    for (std::size_t round = 0; round < stages || std::ranges::any_of(totals_, is_unknown); ++round) {
        const double left = plain_.effort_left() - least_left;
        if (left < wanted || experiment_.workers.is_interrupted()) return false;
        const bool is_finished = make_round(wanted, std::min(left, 8 * wanted), false);
        if (has_failed_) return false;
        share_out_effort();
        if (!is_finished || round + 1 >= stages) wanted *= 2;
    }
    return true;
}

double WeightedRuns::lack_of_entries() const {
    const std::array<double, stages> adds = contributions();
    double lack = 0;
    for (std::size_t stage = 1; stage < stages; ++stage) {
        // The skew of a stage that adds less than the precision does little harm.
        const double needed = enough_entries * std::min(1.0, adds[stage] / 0.1);
        if (adds[stage] > experiment_.options.precision / 2)
            lack = std::max(lack, needed / (measured_entries_[stage] + 1));
    }
    return lack;
}

bool WeightedRuns::run(const Judge& too_wide, double effort_to_beat) {
    experiment_.workers.begin_stage("forcing rare events", 0);
    if (!find_copies(std::min(plain_.effort_left(), effort_to_beat) / 3)) return false;
    if (std::ranges::max(contributions()) < experiment_.options.precision / 4) return false;
    // A round that is cut short is worthless, so each leaves room to cost far more than was planned.
    for (double wanted = std::min(8 * effort_of_a_trial_round, plain_.effort_left() / 2);;) {
        experiment_.workers.begin_stage("forcing rare events", wanted);
        if (!make_round(wanted, std::min(plain_.effort_left(), 16 * wanted), true))
            return experiment_.workers.is_interrupted() && measuring_effort_ > 0 && lack_of_entries() <= 1;
        const double lack = lack_of_entries();
        const double factor = std::max(lack, std::pow(too_wide(records_), 2));
        if (factor <= 1) return true;
        if (lack * measuring_effort_ > measuring_effort_ + 0.8 * plain_.effort_left()) return false;
        if (!(factor * measuring_effort_ < effort_to_beat) && (lack <= 1 || lack * measuring_effort_ > effort_to_beat))
            return false;
        share_out_effort();
        wanted = std::min(std::clamp(1.1 * factor - 1, 0.15, 3.0) * measuring_effort_, plain_.effort_left() / 2);
        if (wanted < measuring_effort_ / 16) return lack <= 1;
    }
}

Note WeightedRuns::note() const {
    std::vector<std::string> names;
    for (const net::TransitionId t : forcing_.transitions)
        names.push_back(quote(experiment_.tables->net->transitions[t].name));
    return listed(names) + (names.size() == 1 ? " seldom fires" : " seldom fire") +
           ", but what follows weighs on the figures. They come from importance sampling: such firings were forced "
           "in copies of the runs, and each copy was weighed by its chance.";
}

}  // namespace pnsim::experiment::splitting
