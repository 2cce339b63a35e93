// The engine's outer loop. It calls `run_steps` repeatedly, and between the calls does what is too rare for the inner
// loop: it checks the limits, passes the breakpoints of schedules, and moves the origin of time.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "simulation/engine/engine.hpp"
#include "simulation/engine/marking_sampler.hpp"
#include "simulation/engine/stall.hpp"
#include "simulation/engine/step.hpp"

namespace pnsim::simulation {

/// The implementation of Engine for one path of step.hpp.
template <class Path>
class Runner final : public Engine {
public:
    using Time = typename Path::Time;
    using Scheduler = typename Path::Scheduler;

    Runner(std::shared_ptr<const EngineTables> tables, RunSeed seed)
        : state_(std::move(tables)), markings_(*state_.tables, seed.run) {
        if constexpr (Path::general) general_rules_.emplace(*state_.tables);
        if constexpr (Path::dense) log_player_ = LogPlayer(*state_.tables);
        Runner::restart(seed);
    }

    Runner(const Runner& other)
        : Engine(other),
          state_(other.state_),
          general_rules_(other.general_rules_),
          log_player_(other.log_player_),
          stall_(other.stall_),
          markings_(other.markings_) {
        state_.detach_from_original();
    }
    Runner(Runner&&) = delete;
    Runner& operator=(const Runner&) = delete;
    Runner& operator=(Runner&&) = delete;
    ~Runner() override = default;

    [[nodiscard]] std::unique_ptr<Engine> clone() const override { return std::make_unique<Runner>(*this); }

    void become(const Engine& original) override {
        const auto& other = static_cast<const Runner&>(original);  // NOLINT(*-static-cast-downcast): same tables
        firings_ = other.firings_;
        effort_ = other.effort_;
        death_ = other.death_;
        state_.release_buffers();
        state_ = other.state_;
        state_.detach_from_original();
        general_rules_ = other.general_rules_;
        stall_ = other.stall_;
        markings_ = other.markings_;
    }

    void reseed(RunSeed seed) override {
        state_.reseed(seed);
        if constexpr (Path::general) general_rules_->reseed(state_, seed);
    }

    void restart(RunSeed seed) override {
        firings_ = effort_ = 0;
        death_.reset();
        stall_ = {};
        const Ticks end = now();
        state_.reset(seed);
        markings_.restart(state_, end);
        if constexpr (Path::general) general_rules_->reset(state_, seed);
        Scheduler(state_, general_rules()).start();
    }

    StopReason advance(const Limits& limits, DurationSink* sink) override {
        state_.send_durations_to(sink);
        interrupted_ = false;
        StopConditions stop_conditions(*this, limits);
        while (true) {
            if (const auto stop_reason = stop_conditions.stop_reason()) return *stop_reason;
            if (firings_ >= limits.firings) return StopReason::firings;
            if (effort_ >= limits.effort) return StopReason::effort;
            if (limits.until < now()) return StopReason::until;
            const std::uint64_t max_steps = std::min({markings_.follows_each_step() ? 1 : max_steps_between_checks,
                                                      limits.firings - firings_, limits.effort - effort_});
            const Ticks horizon = on_grid(limits.until) - state_.origin;
            const Ticks breakpoint = next_breakpoint() - state_.origin;
            const Ticks look = on_grid(markings_.next_look()) - state_.origin;
            const auto limit = static_cast<Time>(std::min({horizon, breakpoint - 1, look, Ticks{span()}}));
            const StepCounts done = run(max_steps, limit, stop_conditions.is_needed() ? &stop_conditions : nullptr);
            if (!stop_conditions.is_needed()) count(done);
            stall_.check(state_, now(), done.steps);
            markings_.follow(state_, now(), done.steps);
            if (done.steps == max_steps || stop_conditions.stop_reason()) continue;
            if (!death_ && is_dead()) death_ = now();
            if (death_ && limits.until >= forever) return StopReason::dead;
            if (look_at_marking(limits.until)) continue;
            if (!pass_time(limits.until, horizon, breakpoint)) return death_ ? StopReason::dead : StopReason::until;
        }
    }

    using Engine::fire;
    void fire(TransitionId transition, DurationSink* sink) override {
        begin_change();
        state_.send_durations_to(sink);
        Scheduler scheduler(state_, general_rules());
        const TransitionSlot slot = state_.tables->slots[transition];
        Step<Path>(state_, general_rules()).fire(scheduler, slot);
        scheduler.write_back();
        count({1, state_.transitions[slot].hot.counts_as_firing});
        markings_.follow(state_, now(), 0);
    }

    void put(PlaceId place, Tokens count) override {
        begin_change();
        state_.template change<!Path::dense>({&state_.places[place], count, static_cast<double>(count)}, state_.stamp);
        state_.counted.places[place].added += static_cast<double>(count);
        if constexpr (Path::general) {
            general_rules_->create_tokens(state_, place, count);
        } else {
            state_.create_tokens(place, count);
        }
        Scheduler(state_, general_rules()).refresh_changed();
        markings_.follow(state_, now(), 0);
    }

    void use_controls(std::shared_ptr<const ControlPlan> plan) override {
        state_.controls.follow(std::move(plan), state_);
    }

    void collect(Accumulators& into, DurationSink* sink) override {
        state_.send_durations_to(sink);
        state_.collect(into);
        markings_.collect(state_, now(), into);
    }

    [[nodiscard]] const SimulationState& state() const override { return state_; }
    [[nodiscard]] Ticks now() const override { return state_.origin + state_.now; }

    [[nodiscard]] Ticks next_time() const override {
        if (!state_.ready.empty()) return now();
        const Ticks next = std::min(time_of(state_.events.earliest()), next_breakpoint());
        return next >= forever || death_ ? forever : std::max(now(), state_.tables->up_to_grid(next));
    }

    [[nodiscard]] Ticks due(TransitionId transition) const override {
        const TransitionSlot slot = state_.tables->slots[transition];
        if (Path::dense || slot >= state_.tables->first_timed) return time_of(state_.events.leaf(slot));
        return state_.ready.contains(state_.tables->transition_info[slot].leader) ? now() : forever;
    }

    [[nodiscard]] std::vector<TransitionId> ready() const override {
        const EngineTables& tables = *state_.tables;
        std::vector<TransitionId> found;
        for (TransitionSlot slot = 0; Path::dense && slot < tables.first_timed; ++slot) {
            if (state_.events.leaf(slot) != EventList<Time>::never) found.push_back(tables.id_of(slot));
        }
        for (TransitionSlot slot = state_.ready.empty() ? none : state_.ready.first(); slot != none;
             slot = state_.ready.after(slot)) {
            found.push_back(tables.id_of(slot));
        }
        return found;
    }

    [[nodiscard]] bool is_random() const override { return state_.tables->random || state_.made_a_choice; }

private:
    static constexpr std::uint64_t max_steps_between_checks = 1U << 16U;

    /// Checks the limits that need a look after every firing, and calls the listener. It keeps the runner's counts up
    /// to date, since the listener may read them.
    class StopConditions final : public FiringObserver {
    public:
        StopConditions(Runner& runner, const Limits& limits)
            : runner_(runner),
              tables_(*runner.state_.tables),
              limits_(limits),
              counted_(limits.counted == none ? none : tables_.slots[limits.counted]) {}

        [[nodiscard]] bool is_needed() const {
            return counted_ != none || limits_.on_condition || limits_.listener != nullptr;
        }

        [[nodiscard]] std::optional<StopReason> stop_reason() const {
            const SimulationState& run_state = runner_.state_;
            if (runner_.interrupted_) return StopReason::interrupted;
            if (counted_ != none && run_state.transitions[counted_].firings >= limits_.count) return StopReason::count;
            if (limits_.on_condition && std::abs(run_state.rewards[tables_.condition_reward].level) > 0)
                return StopReason::condition;
            return std::nullopt;
        }

        bool stops_at(TransitionSlot fired) override {
            const net::Transition& part = *tables_.transition_info[fired].transition;
            const std::uint8_t counts_as_firing = runner_.state_.transitions[fired].hot.counts_as_firing;
            runner_.count({1, counts_as_firing});
            if (limits_.listener != nullptr)
                (*limits_.listener)(part, counts_as_firing != 0, tables_.timebase.time(runner_.now()));
            return stop_reason().has_value();
        }

    private:
        Runner& runner_;
        const EngineTables& tables_;
        const Limits& limits_;
        TransitionSlot counted_;
    };

    StepCounts run(std::uint64_t max_steps, Time limit, FiringObserver* observer) {
        if constexpr (Path::dense) {
            if (observer == nullptr) return run_logged_steps<Path>(state_, log_player_, max_steps, limit);
        }
        return run_steps<Path>(state_, general_rules(), max_steps, limit, observer);
    }

    void count(const StepCounts& done) {
        firings_ += done.firings;
        effort_ += done.steps;
    }

    /// Prepares for a change from outside, which may revive a dead net.
    void begin_change() {
        state_.send_durations_to(nullptr);
        death_.reset();
        stall_ = {};
        interrupt();
    }

    GeneralRules* general_rules() { return general_rules_ ? &*general_rules_ : nullptr; }

    /// Returns how far the time may get from the origin. Keys must not overflow, and stamps must stay exact if the net
    /// has exact times. Otherwise they may be off by 2^-19 of the shortest mean delay, which spares a stiff net from
    /// moving the origin at every firing.
    [[nodiscard]] Time span() const {
        if constexpr (Path::general) return Time{1} << (state_.tables->has_exact_times ? 50U : 58U);
        return Time{1} << std::min(50U, 60U - state_.tables->slot_bits());
    }

    [[nodiscard]] Ticks on_grid(Ticks time) const {
        return Path::general && state_.tables->step > 0 ? time / state_.tables->step * state_.tables->step : time;
    }

    [[nodiscard]] Ticks time_of(Time key) const {
        return key == EventList<Time>::never ? forever : state_.origin + state_.events.due_of(key);
    }

    [[nodiscard]] Ticks next_breakpoint() const { return general_rules_ ? general_rules_->next_breakpoint() : forever; }

    bool is_dead() {
        if (state_.events.earliest() != EventList<Time>::never) return false;
        if constexpr (Path::general)
            return next_breakpoint() >= forever || !general_rules_->schedule_will_enable(state_);
        return true;
    }

    /// Shows the sampler the marking, if it lasts to the instant that the sampler waits for. Returns whether it did.
    bool look_at_marking(Ticks until) {
        const Ticks unchanged_until = std::min(next_time(), until);
        if (markings_.next_look() >= unchanged_until || unchanged_until >= farthest) return false;
        markings_.look(state_, unchanged_until);
        return true;
    }

    /// Moves the time on after `run_steps` found nothing due: to the next breakpoint, the next firing, or `until`.
    /// Returns whether there is more to do before `until`.
    bool pass_time(Ticks until, Ticks horizon, Ticks breakpoint) {
        const Ticks due = time_of(state_.events.earliest()) - state_.origin;
        if constexpr (Path::general) {
            if (breakpoint <= std::min(due, horizon)) {
                move_to(state_.tables->step > 0 ? GeneralRules::end_of_step(state_, breakpoint) : breakpoint);
                general_rules_->pass_breakpoint(state_);
                Scheduler(state_, general_rules()).refresh_scheduled();
                ++effort_;
                return true;
            }
        }
        if (due > horizon) {
            move_to(until - state_.origin);
            return false;
        }
        if (due >= farthest / 2 || state_.origin >= farthest) {
            state_.fail(state_.tables->net->position, "time has outgrown the net's shortest delay 10^18 times",
                        "Make the fastest transitions immediate, or end the run sooner");
        }
        move_to(std::max<Ticks>(state_.now, on_grid(due)));
        rebase(state_.now);
        return true;
    }

    void move_to(Ticks time) {
        if (time <= span()) return state_.advance_to(static_cast<Time>(time));
        // The origin stays on the grid of a fixed step.
        const Ticks origin = on_grid(time);
        rebase(origin);
        state_.advance_to(static_cast<Time>(time - origin));
    }

    void rebase(Ticks origin) {
        if constexpr (Path::general) general_rules_->rebase(to_double(origin));
        state_.rebase(origin);
    }

    State<Time> state_;
    std::optional<GeneralRules> general_rules_;
    LogPlayer log_player_;
    StallCheck stall_;
    MarkingSampler markings_;
};

}  // namespace pnsim::simulation
