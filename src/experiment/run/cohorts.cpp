// Assigns each duration to the period in which it began, and follows the last customers past the end of the run.

#include "experiment/run/cohorts.hpp"

#include <algorithm>
#include <utility>

namespace pnsim::experiment {
namespace {

using simulation::Engine;
using simulation::SeriesId;
using simulation::StopReason;
using statistics::ReplicationData;
using statistics::Unfinished;

constexpr std::size_t longest_block = 64;

double stamp_of(const simulation::SimulationState& run_state, Ticks time) {
    return simulation::to_double(time - run_state.origin);
}

/// The effort to spend before checking again whether the tokens have left. Each token needs about one firing. The steps
/// grow with the effort already spent, so that there are few checks even if tokens need many firings.
std::uint64_t effort_until_next_check(double tokens, std::uint64_t spent) {
    constexpr std::uint64_t least = 8;
    return std::max({least, static_cast<std::uint64_t>(tokens), spent / 4});
}

}  // namespace

bool began_by(const simulation::SimulationState& run_state, double duration, Ticks time) {
    // A duration of over 2^53 ticks is rounded, which must not make an arrival at that very time seem later.
    constexpr double rounding = 0x1p-48;
    return run_state.stamp - stamp_of(run_state, time) <= duration * (1 + rounding);
}

bool follow_until_fault(const Experiment& experiment, Engine& engine, const simulation::Limits& limits,
                        simulation::DurationSink* sink) {
    try {
        experiment.workers.advance(engine, limits, sink);
    } catch (const Error&) {
        return false;
    }
    return true;
}

Cohorts::Cohorts(const Experiment& experiment, const Subsystems& subsystems, std::span<const Ticks> ends,
                 ReplicationData& whole, std::vector<ReplicationData*> parts)
    : experiment_(experiment),
      subsystems_(subsystems),
      ends_(ends),
      whole_(whole),
      parts_(std::move(parts)),
      blocks_(experiment.tables->series) {}

template <class Change>
void Cohorts::for_records_of(std::size_t period, const Change& change) {
    if (!is_measured(period)) return;
    change(whole_);
    if (!parts_.empty()) change(*parts_[period - 1]);
}

StopReason Cohorts::measure(Engine& engine, simulation::Limits limits, PlannedFiring& forced) {
    run_state_ = &engine.state();
    inside_.assign(subsystems_.all().size(), 0);
    remaining_.assign(ends_.size() * inside_.size(), 0);
    from_warmup_ = 0;
    // Without a warm-up, the initial tokens come in the first measured period.
    period_ = ends_.front() > 0 ? 0 : 1;
    if (period_ == 0) end_period();
    simulation::Accumulators accumulators =
        parts_.empty() ? simulation::Accumulators() : simulation::Accumulators(*experiment_.tables);
    StopReason stop_reason = StopReason::until;
    while (period_ < ends_.size() && (stop_reason == StopReason::until || stop_reason == StopReason::dead)) {
        limits.until = ends_[period_];
        stop_reason = advance_through_period(engine, limits, forced);
        if (parts_.empty()) {
            engine.collect(whole_.accumulators, from_warmup_ > 0 ? static_cast<DurationSink*>(this) : &whole_);
        } else {
            engine.collect(accumulators, this);
            statistics::merge_into(accumulators, parts_[period_ - 1]->accumulators, whole_.accumulators);
            parts_[period_ - 1]->end_run(engine);
        }
        end_period();
    }
    whole_.end_run(engine);
    return stop_reason;
}

/// With only one measured period, durations go straight to the record once the tokens of the warm-up have left.
StopReason Cohorts::advance_through_period(Engine& engine, const simulation::Limits& limits, PlannedFiring& forced) {
    if (!parts_.empty()) return forced.advance(experiment_.workers, engine, limits, this);
    const std::uint64_t before = engine.effort();
    for (simulation::Limits piece = limits; from_warmup_ > 0;) {
        piece.effort =
            std::min(limits.effort, engine.effort() + effort_until_next_check(from_warmup_, engine.effort() - before));
        const StopReason stop_reason = forced.advance(experiment_.workers, engine, piece, this);
        if (stop_reason != StopReason::effort || piece.effort == limits.effort ||
            experiment_.workers.is_asked_to_stop())
            return stop_reason;
    }
    return forced.advance(experiment_.workers, engine, limits, &whole_);
}

void Cohorts::end_period() {
    for (std::size_t i = 0; i < inside_.size(); ++i) {
        const Subsystem& subsystem = subsystems_.all()[i];
        const double inside = subsystem.inside(*run_state_);
        remaining(period_, i) = inside - std::exchange(inside_[i], inside);
        if (period_ == 0) from_warmup_ += inside;
        if (inside == 0 || subsystem.flow == net::none || subsystems_.tells_who_waits(subsystem.flow)) continue;
        // The waiting on each side of this boundary may belong to customers who arrived on the other side.
        for (const std::size_t side : {period_, period_ + 1}) {
            if (!is_measured(side)) continue;
            const bool is_outer_edge = period_ == 0 || period_ + 1 == ends_.size();
            if (is_outer_edge) whole_.extra_waiting[subsystem.flow] = net::not_a_number;
            if (!parts_.empty()) parts_[side - 1]->extra_waiting[subsystem.flow] = net::not_a_number;
        }
    }
    ++period_;
}

std::uint64_t Cohorts::follow(Engine& engine, std::uint64_t most_effort) {
    const std::uint64_t own = engine.effort();
    most_effort = std::min(most_effort, own + std::max(min_following, following_multiple * own));
    std::uint64_t effort = own;
    while (effort < most_effort && !engine.death() && !experiment_.workers.is_asked_to_stop()) {
        Ticks longest = 0;
        double tokens = 0;
        for (std::size_t i = 0; i < inside_.size(); ++i) {
            const double measured = inside_[i] - remaining(0, i);
            const Subsystem& subsystem = subsystems_.all()[i];
            tokens += std::max(0.0, measured);
            if (measured > 0) longest = std::max(longest, subsystem.follow_for);
            // Customers from the warm-up affect only Wq, so they are followed for at most one more run length.
            if (subsystem.flow != net::none && remaining(0, i) > 0) longest = std::max(longest, ends_.back());
        }
        const Ticks until = std::min(simulation::forever, ends_.back() + longest);
        if (engine.now() >= until) break;
        const double cost_of_check = std::max(tokens, static_cast<double>(inside_.size()));
        effort = std::min(most_effort, effort + effort_until_next_check(cost_of_check, effort - own));
        if (!follow_until_fault(experiment_, engine, {.until = until, .effort = effort}, this)) break;
        effort = engine.effort();
    }
    if (experiment_.workers.is_asked_to_stop()) {
        cut_off();
    } else {
        close([](double count, double age) { return Unfinished{.censored = count, .min_age = age}; },
              engine.death() ? simulation::forever : engine.now());
    }
    return effort;
}

void Cohorts::cut_off() {
    close([](double count, double /*age*/) { return Unfinished{.cut_off = count}; }, 0);
}

void Cohorts::close(Unfinished (*describe)(double count, double age), Ticks now) {
    for (SeriesId series = 0; series < blocks_.size(); ++series) flush_block(series);
    for (std::size_t i = 0; i < inside_.size(); ++i) {
        const net::FlowId flow = subsystems_.all()[i].flow;
        bool has_earlier = remaining(0, i) > 0;
        for (std::size_t period = 1; period < ends_.size(); ++period) {
            // A wait that never ended cannot be subtracted from the later periods that it overlapped.
            if (has_earlier && flow != net::none) {
                for_records_of(period,
                               [&](ReplicationData& record) { record.extra_waiting[flow] = net::not_a_number; });
            }
            if (remaining(period, i) <= 0) continue;
            has_earlier = true;
            const Unfinished left_over = describe(remaining(period, i), simulation::to_double(now - ends_[period]));
            for_records_of(period,
                           [&](ReplicationData& record) { subsystems_.all()[i].add_unfinished(record, left_over); });
        }
    }
}

std::size_t Cohorts::period_of(double age) const {
    const auto is_earlier = [&](Ticks end) { return !began_by(*run_state_, age, end); };
    const std::size_t first = ends_.front() > 0 ? 0 : 1;
    if (period_ == first || is_earlier(ends_[period_ - 1])) return period_;
    const auto ended = ends_.subspan(first, period_ - first);
    return first + static_cast<std::size_t>(std::ranges::partition_point(ended, is_earlier) - ended.begin());
}

/// Only durations that the engine buffered arrive here. They began and ended in the measured time.
void Cohorts::take(SeriesId series, std::span<const double> durations) { whole_.take(series, durations); }

void Cohorts::take_one(SeriesId series, double duration, double age) {
    const std::size_t cohort = period_of(duration);
    if (is_measured(cohort)) {
        Block& block = blocks_[series];
        if (block.period != cohort || block.durations.size() >= longest_block) flush_block(series);
        block.period = cohort;
        block.durations.push_back(duration);
    }
    if (const auto [place, of_class] = subsystems_.class_of(series); place != net::none) {
        const Subsystem& queue = subsystems_.all()[place];
        if (queue.queue_of != net::none && queue.servers == 0)
            move_wait_to_cohort(statistics::waiting_index(*experiment_.tables->net, queue.queue_of, of_class), duration,
                                age);
    }
    const std::uint32_t index = subsystems_.left_by(series);
    if (index == net::none) return;
    if (const Subsystem& left = subsystems_.all()[index]; left.queue_of != net::none && !left.engine_reports_service) {
        note_end_of_wait(left, duration, age);
    }
    if (cohort == period_) return;
    remove_from_cohort(index, cohort);
    for (const auto& [period, change] : {std::pair(cohort, -1), std::pair(period_, +1)}) {
        for_records_of(period, [series, by = change](ReplicationData& record) {
            record.extra_departures.resize(record.histograms.size());
            record.extra_departures[series] += by;
        });
    }
}

void Cohorts::lose(net::FlowId flow, double age) {
    const std::size_t cohort = period_of(age);
    if (cohort < period_ && subsystems_.of_flow(flow) != net::none)
        remove_from_cohort(subsystems_.of_flow(flow), cohort);
}

void Cohorts::begin_service(net::PlaceId place, double wait, double age, std::uint32_t of_class) {
    if (subsystems_.of_place(place) == net::none) return;
    const Subsystem& queue = subsystems_.all()[subsystems_.of_place(place)];
    if (!queue.engine_reports_service) return;
    move_wait_to_cohort(queue.queue_of, wait, age);
    if (of_class != net::none)
        move_wait_to_cohort(statistics::waiting_index(*experiment_.tables->net, queue.queue_of, of_class), wait, age);
}

void Cohorts::remove_from_cohort(std::size_t subsystem, std::size_t cohort) {
    --remaining(cohort, subsystem);
    --inside_[subsystem];
    if (cohort == 0) --from_warmup_;
}

/// Handles a token that leaves the queue after `stay`. The time integral of the number waiting spreads a wait over the
/// periods that it overlapped, so this moves it to the period in which the customer arrived.
void Cohorts::note_end_of_wait(const Subsystem& queue, double stay, double age) {
    double wait = stay;
    if (queue.servers > 0) {
        // The token left a server, so the wait that ends now is that of the next token in line.
        const simulation::PlaceState& place = run_state_->places[queue.place];
        if (place.tokens < queue.servers) return;
        const simulation::Token& next =
            place.fifo.first_of_last(static_cast<std::uint32_t>(place.tokens - queue.servers + 1));
        wait = run_state_->stamp - next.since;
        age = run_state_->stamp - next.born;
    }
    move_wait_to_cohort(queue.queue_of, wait, age);
}

/// `index` is that of ReplicationData::extra_waiting.
void Cohorts::move_wait_to_cohort(std::size_t index, double wait, double age) {
    const std::size_t cohort = period_of(age);
    for (std::size_t period = period_; period > cohort && wait > 0; --period) {
        const double before = std::max(0.0, wait - (run_state_->stamp - stamp_of(*run_state_, ends_[period - 1])));
        const double after = period < period_ ? run_state_->stamp - stamp_of(*run_state_, ends_[period]) : 0;
        const double part = wait - before - after;
        for_records_of(period, [&](ReplicationData& record) { record.extra_waiting[index] -= part; });
        for_records_of(cohort, [&](ReplicationData& record) { record.extra_waiting[index] += part; });
        if (before == 0) return;
    }
}

void Cohorts::flush_block(SeriesId series) {
    Block& block = blocks_[series];
    if (block.durations.empty()) return;
    for_records_of(block.period, [&](ReplicationData& record) { record.take(series, block.durations); });
    block.durations.clear();
}

}  // namespace pnsim::experiment
