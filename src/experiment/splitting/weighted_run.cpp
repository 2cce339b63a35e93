// Advances the trials of a weighted run, and looks at a random sample of their steps for chances to force a firing.
#include "experiment/splitting/weighted_run.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "experiment/splitting/firing_chance.hpp"
#include "net/structure/conservation.hpp"

namespace pnsim::experiment::splitting {
namespace {

/// Each step is looked at with the probability 1 / steps_per_look, and then stands for that many.
constexpr double steps_per_look = 48;

/// Adds that many firings to the record, with the tokens that they are sure to bring.
void count_firing(statistics::ReplicationData& record, const net::CoreNet& net, net::TransitionId id, double times) {
    record.accumulators.transitions[id].firings += times;
    for (const net::ArcEffect& effect : net.transitions[id].effects) {
        if (net::is_plain_sum(net, net.transitions[id], effect) && effect.change() > 0)
            record.accumulators.places[effect.place].added += times * static_cast<double>(effect.change());
    }
}

}  // namespace

WeightedRun::WeightedRun(const Forcing& forcing, const simulation::Engine& plain, simulation::RunSeed seed)
    : forcing_(forcing),
      tables_(*plain.state().tables),
      seed_{seed.seed ^ simulation::stream_name("weighted", 0), seed.run},
      random_(seed_, 0, simulation::Purpose::choice),
      is_rare_(tables_.transitions),
      stack_(stages),
      chances_(forcing.transitions.size()),
      dropped_(tables_) {
    for (const net::TransitionId t : forcing.transitions) is_rare_[t] = true;
    for (Trial& trial : stack_) trial.engine = plain.clone();
}

void WeightedRun::begin_round(Ticks length) {
    tally_ = {};
    depth_ = 0;
    Trial& main = stack_.front();
    main.copies_to_make = 0;
    main.steps_looked_at = 0;
    main.engine->collect(dropped_, nullptr);
    end_of_round_ = main.engine->now() + length;
    records_.assign(stages, statistics::ReplicationData(tables_));
}

void WeightedRun::work(std::uint64_t most, Workers& workers) {
    try {
        while (!tally_.is_finished && tally_.effort < most && !workers.is_asked_to_stop()) {
            constexpr int steps_between_reports = 256;
            const std::uint64_t before = tally_.effort;
            for (int i = 0; i < steps_between_reports && !tally_.is_finished && tally_.effort < most; ++i) step();
            workers.count_effort(tally_.effort - before);
        }
    } catch (const Error&) {
        // The model stops itself there, as error(...) does. The plain runs did not get there, so their figures stand.
        tally_.has_failed = tally_.is_finished = true;
    }
}

simulation::StopReason WeightedRun::advance(Trial& trial, simulation::Limits limits) {
    simulation::Engine& engine = *trial.engine;
    const std::uint64_t effort = engine.effort();
    const std::uint64_t firings = engine.firings();
    if (depth_ == 0) limits.until = std::min(limits.until, end_of_round_);
    const simulation::StopReason reason = engine.advance(limits, &records_[trial.stage]);
    tally_.effort += engine.effort() - effort;
    tally_.firings += engine.firings() - firings;
    tally_.by_stage[trial.stage].effort += static_cast<double>(engine.effort() - effort);
    return reason;
}

void WeightedRun::change_stage(Trial& trial, std::size_t stage) {
    records_[trial.stage].collect(*trial.engine);
    trial.stage = stage;
}

// A rare firing that comes by itself is recorded before the stage changes. So what a forced one records would count
// twice, and is dropped. Only the counts of the firing are easy to move to the later stage, where they are estimated
// better.
void WeightedRun::count_entry(std::size_t stage, net::TransitionId by) {
    ++tally_.by_stage[stage].entries;
    count_firing(records_[stage], *tables_.net, by, 1);
}

void WeightedRun::step() {
    Trial& trial = stack_[depth_];
    if (trial.copies_to_make > 0) return force();
    simulation::Engine& engine = *trial.engine;
    const simulation::Listener stop_at_rare_firing = [&](const net::Transition& fired, bool, double) {
        last_fired_ = static_cast<net::TransitionId>(&fired - tables_.net->transitions.data());
        if (is_rare_[last_fired_]) engine.interrupt();
    };
    const auto unseen = static_cast<std::uint64_t>(std::log(random_.uniform()) / std::log1p(-1 / steps_per_look));
    const simulation::StopReason reason =
        advance(trial, {.effort = engine.effort() + std::exchange(trial.steps_looked_at, 0) + unseen,
                        .listener = trial.stage + 1 < stages ? &stop_at_rare_firing : nullptr});
    if (reason == simulation::StopReason::interrupted) {
        change_stage(trial, trial.stage + 1);
        count_firing(records_[trial.stage - 1], *tables_.net, last_fired_, -1);
        return count_entry(trial.stage, last_fired_);
    }
    if (reason == simulation::StopReason::effort) return look(trial);
    // Only the main run has an end. A copy that stops otherwise is dead, and so can never come back.
    records_[trial.stage].collect(engine);
    tally_.has_failed = depth_ > 0;
    tally_.is_finished = true;
}

double WeightedRun::find_chances(const simulation::Engine& run, bool is_vanishing) {
    for (std::size_t i = 0; i < chances_.size(); ++i) {
        const net::TransitionId t = forcing_.transitions[i];
        const bool is_timed = tables_.net->transitions[t].is_timed();
        chances_[i] = is_timed == is_vanishing ? 0 : is_timed ? firing_rate(run, t) : firing_probability(run, t);
    }
    return statistics::sum(chances_);
}

void WeightedRun::look(Trial& trial) {
    simulation::Engine& engine = *trial.engine;
    const auto holds = [&](const net::Test& test) {
        const Tokens tokens = engine.state().places[test.place].tokens;
        return tokens >= test.low && tokens <= test.high;
    };
    if (trial.stage > 0 && std::ranges::all_of(forcing_.usual, holds)) {
        change_stage(trial, 0);
        if (depth_ > 0) {
            --depth_;
            return;
        }
    }
    trial.steps_looked_at = 1;
    if (trial.stage + 1 == stages) return;
    const Ticks next = depth_ == 0 ? std::min(engine.next_time(), end_of_round_) : engine.next_time();
    if (next >= simulation::forever) return;
    const double stay = simulation::to_double(next - engine.now());
    const double expected = steps_per_look * find_chances(engine, stay == 0) * (stay == 0 ? 1 : stay);
    const double copies = forcing_.copies[trial.stage];
    tally_.by_stage[trial.stage + 1].expected_entries += expected / copies;
    trial.copies_to_make = std::floor(expected * (forcing_.copies[trial.stage + 1] / copies - 1) + random_.uniform());
    if (trial.copies_to_make == 0) return;
    // A slow clock may run out at any time before the next firing.
    if (stay > 0) std::ignore = advance(trial, {.until = engine.now() + static_cast<Ticks>(random_.uniform() * stay)});
    records_[trial.stage].collect(engine);
}

void WeightedRun::force() {
    Trial& original = stack_[depth_];
    --original.copies_to_make;
    double rest =
        random_.uniform() * find_chances(*original.engine, original.engine->next_time() == original.engine->now());
    net::TransitionId chosen = net::none;
    for (std::size_t i = 0; i < chances_.size() && rest >= 0; ++i) {
        if (chances_[i] > 0) chosen = forcing_.transitions[i];
        rest -= chances_[i];
    }
    ++tally_.effort;
    if (chosen == net::none) return;
    Trial& copy = stack_[++depth_];
    copy.stage = original.stage + 1;
    copy.copies_to_make = 0;
    copy.steps_looked_at = 0;
    count_entry(copy.stage, chosen);
    seed_.run += std::uint64_t{1} << 16U;
    copy.engine->become(*original.engine);
    copy.engine->reseed(seed_);
    copy.engine->fire(chosen);
    copy.engine->collect(dropped_, nullptr);
    ++tally_.firings;
}

}  // namespace pnsim::experiment::splitting
