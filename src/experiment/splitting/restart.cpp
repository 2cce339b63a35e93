// Advances the trials one firing at a time, and makes and ends copies as their importance changes.
#include "experiment/splitting/restart.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "experiment/splitting/firing_chance.hpp"

namespace pnsim::experiment::splitting {
namespace {

using simulation::Engine;
using simulation::forever;
using simulation::StopReason;
using simulation::to_double;

// Copying is dearer than firing, so the copies are left as they are until the level asks for quite another number.
constexpr double least_rise = 1.5;
constexpr double least_fall = 2.5;

constexpr std::uint64_t effort_between_checks = 1U << 14U;

}  // namespace

void serialize(Archive& archive, Tally& tally) {
    auto& [reward, exposure, effort, effort_of_main_run, firings, is_finished, has_failed, crossings] = tally;
    archive(reward, exposure, effort, effort_of_main_run, firings, is_finished, has_failed, crossings);
}

Restart::Restart(const Plan& plan, std::uint64_t seed, std::uint64_t index)
    : plan_(plan),
      tables_(*plan.tables),
      seed_(seed),
      index_(index),
      random_({seed, index}, 0, simulation::Purpose::choice),
      effort_of_a_copy_(2 + (tables_.transitions + tables_.net->places.size()) / 4),
      stack_(1) {
    stack_.front().engine = Engine::create(plan.tables, new_seed());
    if (plan.target.kind == Target::Kind::loss) {
        limits_.resize(tables_.series, net::not_a_number);
        for (const simulation::Gate& exit : tables_.exits) {
            if (exit.flow == tables_.net->statistics[plan.target.statistic].node) limits_[exit.series] = net::infinity;
        }
    }
    if (plan.target.kind != Target::Kind::lateness) return;
    const statistics::Subject subject = statistics::subjects_of(tables_)[plan.target.statistic];
    limits_.resize(tables_.series, net::not_a_number);
    for (const simulation::SeriesId series : subject.all) limits_[series] = -1;
    for (const simulation::SeriesId series : subject.chosen)
        limits_[series] = statistics::limit_in_ticks(tables_, tables_.net->statistics[plan.target.statistic]);
}

simulation::DurationSink* Restart::sink() { return limits_.empty() ? nullptr : this; }

void Restart::take_one(simulation::SeriesId series, double duration, double /*age*/) {
    if (std::isnan(limits_[series])) return;
    if (plan_.target.kind == Target::Kind::lateness) departures_.push_back(duration);
    late_ += duration > limits_[series] ? 1 : 0;
    ++departed_;
}

void Restart::begin_round(Ticks length) {
    tally_ = {.crossings = std::vector<Crossings>(plan_.importance.top() + 1)};
    depth_ = 0;
    stack_.front().next_rank = net::infinity;
    length_ = length;
    is_running_ = is_running_ && !plan_.is_finite;
    if (is_running_) end_of_round_ = stack_.front().engine->now() + length;
}

void Restart::work(std::uint64_t most, Workers& workers) {
    try {
        while (!tally_.is_finished && tally_.effort < most && !workers.is_asked_to_stop()) {
            const std::uint64_t before = tally_.effort;
            const std::uint64_t goal = std::min(most, before + effort_between_checks);
            while (!tally_.is_finished && tally_.effort < goal) is_running_ ? step() : start_main_run();
            workers.count_effort(tally_.effort - before);
        }
    } catch (const Error&) {
        // The model stops itself there, as error(...) does. The plain runs did not get there, so their figures stand.
        tally_.has_failed = tally_.is_finished = true;
    }
}

Tally Restart::tally() const {
    Tally found = tally_;
    for (std::size_t level = found.crossings.size() - 1; level-- > 0;)
        found.crossings[level].add(found.crossings[level + 1]);
    return found;
}

void Restart::count_crossing(Level from, Level to, const Crossings& crossing) {
    tally_.crossings[to].add(crossing);
    tally_.crossings[from].add(crossing, -1);
}

/// In the steady state this makes a piece of the warm-up, and starts the main run once that is over.
void Restart::start_main_run() {
    Trial& main = stack_.front();
    Engine& engine = *main.engine;
    if (plan_.is_finite) {
        engine.restart(new_seed());
        tally_.effort += effort_of_a_copy_;
        tally_.effort_of_main_run += effort_of_a_copy_;
    } else {
        const std::uint64_t effort = engine.effort();
        const std::uint64_t firings = engine.firings();
        const StopReason reason =
            engine.advance({.until = plan_.warmup, .effort = effort + effort_between_checks}, nullptr);
        tally_.effort += engine.effort() - effort;
        tally_.firings += engine.firings() - firings;
        if (reason == StopReason::effort) return;
        end_of_round_ = engine.now() + length_;
    }
    is_running_ = true;
    main.copies = 1;
    main.until_forcing = random_.uniform();
    main.standing = {};
    main.history.starts.clear();
    if (plan_.is_finite) tally_.crossings[0].add({1, 1});
    look(main);
    adjust_copies(main);
}

Restart::Trial& Restart::push_copy() {
    if (++depth_ == stack_.size()) stack_.emplace_back();
    const Trial& original = stack_[depth_ - 1];
    Trial& copy = stack_[depth_];
    if (copy.engine) {
        copy.engine->become(*original.engine);
    } else {
        copy.engine = original.engine->clone();
    }
    copy.engine->reseed(new_seed());
    copy.history = original.history;
    copy.standing = original.standing;
    copy.reward = original.reward;
    copy.copies = original.copies;
    copy.next_rank = net::infinity;
    copy.until_forcing = random_.uniform();
    copy.has_offered = false;
    tally_.effort += effort_of_a_copy_;
    return copy;
}

void Restart::step() {
    Trial& trial = stack_[depth_];
    if (trial.next_rank < trial.copies) {
        const double rank = std::exchange(trial.next_rank, trial.next_rank + trial.rank_step);
        push_copy().rank = rank;
        return;
    }
    trial.next_rank = net::infinity;
    const double forcing_rate = list_offers(trial);
    if (trial.until_forcing <= 0 && std::ranges::any_of(offers_, [](const Offer& offer) { return offer.forced > 0; })) {
        trial.until_forcing += 1;
        return force_leap();
    }
    advance(trial, forcing_rate);
}

double Restart::list_offers(Trial& trial) {
    offers_.clear();
    double forcing_rate = 0;
    for (const Leap& leap : trial.standing.leaps) {
        const bool is_timed = tables_.net->transitions[leap.transition].is_timed();
        const double chance =
            is_timed ? firing_rate(*trial.engine, leap.transition) : firing_probability(*trial.engine, leap.transition);
        if (!(chance > 0)) continue;
        const double forced = chance * std::max(0.0, plan_.levels.copies(leap.to) / trial.copies - 1);
        const auto firings = trial.engine->state().transitions[tables_.slots[leap.transition]].firings;
        offers_.push_back({leap, chance, forced, firings});
        if (is_timed) {
            forcing_rate += forced;
        } else if (!trial.has_offered) {
            trial.until_forcing -= forced;
            count_crossing(trial.standing.level, leap.to, {chance / trial.copies, 1, chance / trial.copies});
        }
    }
    trial.has_offered = true;
    return forcing_rate;
}

void Restart::force_leap() {
    double rest = random_.uniform() * sum_over(offers_, &Offer::forced);
    Leap leap;
    for (const Offer& offer : offers_) {
        if (offer.forced > 0 && rest >= 0) leap = offer.leap;
        rest -= offer.forced;
    }
    Trial& copy = push_copy();
    const double copies = plan_.levels.copies(leap.to);
    copy.rank = std::lerp(copy.copies, copies, random_.uniform());
    copy.copies = copies;
    copy.standing.level = leap.to;
    Engine& engine = *copy.engine;
    const double earned = earned_so_far(copy);
    const std::uint64_t firings = engine.firings();
    engine.fire(leap.transition, sink());
    ++tally_.effort;
    tally_.firings += engine.firings() - firings;
    earn(copy, earned_so_far(copy) - earned);
    look(copy);
    // Without any effort to spend, the engine only says whether that firing has ended the run.
    simulation::Limits limits = plan_.limits;
    limits.effort = 0;
    if (plan_.is_finite && engine.advance(limits, sink()) != StopReason::effort) return end(copy);
    adjust_copies(copy);
}

Ticks Restart::next_look(const Trial& trial) const {
    const Ticks now = trial.engine->now();
    Ticks last = depth_ == 0 ? end_of_round_ : forever;
    if (plan_.is_finite) last = now < plan_.warmup ? plan_.warmup : plan_.limits.until;
    return std::min(last, plan_.importance.next_change(trial.history, now));
}

/// Makes one firing, or lets time pass until something else is to be done.
void Restart::advance(Trial& trial, double forcing_rate) {
    Engine& engine = *trial.engine;
    const Ticks began = engine.now();
    const std::uint64_t firings = engine.firings();
    const double earned = earned_so_far(trial);
    simulation::Limits limits = plan_.limits;
    limits.effort = engine.effort() + 1;
    limits.until = next_look(trial);
    if (forcing_rate > 0) {
        const double wait = std::ceil(trial.until_forcing / forcing_rate);
        limits.until = std::min(limits.until, began + simulation::rounded<Ticks>(wait));
    }
    const StopReason reason = engine.advance(limits, sink());
    ++tally_.effort;
    tally_.effort_of_main_run += depth_ == 0 && reason != StopReason::until ? 1 : 0;
    tally_.firings += engine.firings() - firings;

    const double elapsed = to_double(engine.now() - began);
    const Target::Kind kind = plan_.target.kind;
    if (began >= plan_.warmup) {
        if (kind == Target::Kind::time) tally_.reward += trial.reward * elapsed / trial.copies;
        // A main run may never meet a long outage, so in the steady state the copies add their time as well.
        if (plan_.is_per_tick && !plan_.is_finite) tally_.exposure += elapsed / trial.copies;
        if (plan_.is_per_tick && plan_.is_finite && depth_ == 0) tally_.exposure += elapsed;
    }
    trial.until_forcing -= forcing_rate * elapsed;
    const Leap* taken = nullptr;
    for (const Offer& offer : offers_) {
        const net::TransitionId id = offer.leap.transition;
        if (engine.state().transitions[tables_.slots[id]].firings > offer.firings) taken = &offer.leap;
        // The expected number of leaps is a far better count than the few that happen.
        const double expected = tables_.net->transitions[id].is_timed() ? offer.chance * elapsed / trial.copies : 0;
        if (expected > 0) count_crossing(trial.standing.level, offer.leap.to, {expected, 1, expected});
    }
    if (taken != nullptr) {
        trial.copies = std::max(trial.copies, plan_.levels.copies(taken->to));
        trial.standing.level = taken->to;
    }
    earn(trial, earned_so_far(trial) - earned);
    if (reason != StopReason::until || !trial.history.arrivals.empty() || !trial.history.starts.empty()) look(trial);
    has_ended(trial, reason, limits.until) ? end(trial) : adjust_copies(trial);
}

bool Restart::has_ended(const Trial& trial, StopReason reason, Ticks until) {
    if (reason == StopReason::effort) return false;
    if (!plan_.is_finite) {
        // A copy that cannot return has no end, and the runs have no steady state to be near.
        if (reason == StopReason::dead && depth_ > 0) tally_.has_failed = tally_.is_finished = true;
        return depth_ == 0 && trial.engine->now() >= end_of_round_;
    }
    if (reason == StopReason::dead && plan_.limits.until >= forever) return true;
    return (reason != StopReason::until && reason != StopReason::dead) || until == plan_.limits.until;
}

/// A count that grows by the reward of each firing.
double Restart::earned_so_far(const Trial& trial) const {
    const simulation::SimulationState& state = trial.engine->state();
    const net::Statistic& statistic = tables_.net->statistics[plan_.target.statistic];
    switch (plan_.target.kind) {
        case Target::Kind::firing:
            return static_cast<double>(state.transitions[tables_.slots[statistic.transition]].firings);
        case Target::Kind::lost: return state.counted.transitions[statistic.transition].lost;
        case Target::Kind::loss: return state.counted.flows[statistic.node].lost;
        default: return late_;
    }
}

void Restart::earn(Trial& trial, double reward) {
    if (departed_ > 0) tally_.exposure += std::exchange(departed_, 0) / trial.copies;
    if (reward == 0) return;
    if (plan_.warmup == 0 || trial.engine->now() > plan_.warmup) tally_.reward += reward / trial.copies;
    if (plan_.target.kind == Target::Kind::loss) tally_.exposure += reward / trial.copies;
    const Level top = plan_.importance.top();
    if (trial.standing.level < top) count_crossing(trial.standing.level, top, {1 / trial.copies, 1});
    trial.standing.level = top;
}

/// Finds the reward and the importance of the state that the trial has come to.
void Restart::look(Trial& trial) {
    const simulation::SimulationState& state = trial.engine->state();
    if (plan_.target.kind == Target::Kind::lateness) {
        follow_arrivals(trial);
    } else {
        trial.reward =
            plan_.target.state.evaluate([&](net::Op op, std::uint32_t index) { return state.variable(op, index); });
    }
    const Level before = trial.standing.level;
    trial.standing = plan_.importance.standing(*trial.engine, trial.history, before, key_);
    trial.has_offered = false;
    if (trial.standing.level > before) count_crossing(before, trial.standing.level, {1 / trial.copies, 1});
}

// The engine stores tokens in several ways, but it reports every duration, and that tells who has left.
void Restart::follow_arrivals(Trial& trial) {
    const double now = to_double(trial.engine->now());
    std::vector<double>& arrivals = trial.history.arrivals;
    for (const double duration : departures_) {
        const auto leaver = std::ranges::lower_bound(arrivals, now - duration - 1);
        if (leaver != arrivals.end()) arrivals.erase(leaver);
    }
    departures_.clear();
    const simulation::SimulationState& state = trial.engine->state();
    const net::Statistic& statistic = tables_.net->statistics[plan_.target.statistic];
    const std::size_t present = statistic.flow == net::none
                                    ? static_cast<std::size_t>(state.places[statistic.place].tokens)
                                    : state.populations[statistic.flow].customers;
    if (present < arrivals.size())
        arrivals.erase(arrivals.begin(), arrivals.end() - static_cast<std::ptrdiff_t>(present));
    arrivals.resize(present, now);
}

void Restart::adjust_copies(Trial& trial) {
    const double wanted = plan_.levels.copies(trial.standing.level);
    if (wanted > least_rise * trial.copies) {
        trial.rank_step = trial.copies;
        trial.next_rank = trial.copies * (1 + random_.uniform());
        trial.copies = wanted;
    } else if (wanted == 1 || wanted * least_fall < trial.copies) {
        trial.copies = wanted;
        if (trial.rank >= wanted) --depth_;
    }
}

void Restart::end(Trial& trial) {
    if (plan_.target.kind == Target::Kind::end) tally_.reward += trial.reward / trial.copies;
    if (depth_ > 0) {
        --depth_;
    } else if (plan_.is_finite) {
        tally_.exposure += plan_.is_per_tick ? 0 : 1;
        is_running_ = false;
        tally_.is_finished = --length_ == 0;
    } else {
        tally_.is_finished = true;
    }
}

}  // namespace pnsim::experiment::splitting
