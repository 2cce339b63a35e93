// Drives the step in stretches, and does between them what is too rare for it: limits, breakpoints and re-basing.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "simulation/engine.hpp"
#include "simulation/stall.hpp"
#include "simulation/step.hpp"

namespace pnsim::simulation {

template <class Path>
class Runner final : public Engine {
public:
    using Time = typename Path::Time;
    using Agenda = typename Path::Agenda;

    Runner(std::shared_ptr<const Plan> plan, RunSeed seed) : state_(std::move(plan)) {
        if constexpr (Path::general) elaborate_.emplace(*state_.plan);
        Runner::restart(seed);
    }

    Runner(const Runner& other)
        : Engine(other), state_(other.state_), elaborate_(other.elaborate_), stall_(other.stall_) {
        state_.part_from_original();
    }
    Runner(Runner&&) = delete;
    Runner& operator=(const Runner&) = delete;
    Runner& operator=(Runner&&) = delete;
    ~Runner() override = default;

    [[nodiscard]] std::unique_ptr<Engine> clone() const override { return std::make_unique<Runner>(*this); }

    void restart(RunSeed seed) override {
        firings_ = effort_ = 0;
        death_.reset();
        stall_ = {};
        state_.reset(seed);
        if constexpr (Path::general) elaborate_->reset(state_, seed);
        Agenda(state_, elaborate()).start();
    }

    Halt advance(const Limits& limits, DurationSink* sink) override {
        state_.send_durations_to(sink);
        interrupted_ = false;
        Lookout lookout(*this, limits);
        while (true) {
            if (const auto halt = lookout.halt()) return *halt;
            if (firings_ >= limits.firings) return Halt::firings;
            if (effort_ >= limits.effort) return Halt::effort;
            if (limits.until < now()) return Halt::until;
            const std::uint64_t most = std::min({longest_stretch, limits.firings - firings_, limits.effort - effort_});
            const Ticks horizon = on_grid(limits.until) - state_.origin;
            const Ticks breakpoint = next_breakpoint() - state_.origin;
            const auto limit = static_cast<Time>(std::min({horizon, breakpoint - 1, Ticks{span()}}));
            const Stretch done = play<Path>(state_, elaborate(), most, limit, lookout.is_needed() ? &lookout : nullptr);
            if (!lookout.is_needed()) count(done);
            stall_.check(state_, now(), done.steps);
            if (done.steps == most || lookout.halt()) continue;
            if (!death_ && is_dead()) death_ = now();
            if (death_ && limits.until >= forever) return Halt::dead;
            if (!pass_time(limits.until, horizon, breakpoint)) return death_ ? Halt::dead : Halt::until;
        }
    }

    using Engine::fire;
    void fire(TransitionId transition, DurationSink* sink) override {
        begin_change();
        state_.send_durations_to(sink);
        Agenda agenda(state_, elaborate());
        const Rank rank = state_.plan->ranks[transition];
        Step<Path>(state_, elaborate()).fire(agenda, rank);
        agenda.write_back();
        count({1, state_.transitions[rank].action.shown});
    }

    void put(PlaceId place, Tokens count) override {
        begin_change();
        state_.template change<!Path::dense>({&state_.places[place], count, static_cast<double>(count)}, state_.stamp);
        state_.counted.places[place].added += static_cast<double>(count);
        if constexpr (Path::general) {
            elaborate_->bring(state_, place, count);
        } else {
            state_.bring(place, count);
        }
        Agenda(state_, elaborate()).refresh_changed();
    }

    void harvest(Readings& into, DurationSink* sink) override {
        state_.send_durations_to(sink);
        state_.harvest(into);
    }

    [[nodiscard]] const Board& board() const override { return state_; }
    [[nodiscard]] Ticks now() const override { return state_.origin + state_.now; }

    [[nodiscard]] Ticks next_time() const override {
        if (!state_.ready.empty()) return now();
        const Ticks next = std::min(time_of(state_.events.earliest()), next_breakpoint());
        return next >= forever || death_ ? forever : std::max(now(), state_.plan->up_to_grid(next));
    }

    [[nodiscard]] Ticks due(TransitionId transition) const override {
        const Rank rank = state_.plan->ranks[transition];
        if (Path::dense || rank >= state_.plan->first_timed) return time_of(state_.events.leaf(rank));
        return state_.ready.contains(state_.plan->details[rank].leader) ? now() : forever;
    }

    [[nodiscard]] std::vector<TransitionId> ready() const override {
        const Plan& plan = *state_.plan;
        std::vector<TransitionId> found;
        for (Rank rank = 0; Path::dense && rank < plan.first_timed; ++rank) {
            if (state_.events.leaf(rank) != EventList<Time>::never) found.push_back(plan.id_of(rank));
        }
        for (Rank rank = state_.ready.empty() ? none : state_.ready.first(); rank != none;
             rank = state_.ready.after(rank)) {
            found.push_back(plan.id_of(rank));
        }
        return found;
    }

    [[nodiscard]] bool is_random() const override { return state_.plan->random || state_.made_a_choice; }

private:
    static constexpr std::uint64_t longest_stretch = 1U << 16U;

    /// Serves the limits and the listener that must see every firing, and so keeps the counts up to date for them.
    class Lookout final : public Witness {
    public:
        Lookout(Runner& runner, const Limits& limits)
            : runner_(runner),
              plan_(*runner.state_.plan),
              limits_(limits),
              counted_(limits.counted == none ? none : plan_.ranks[limits.counted]) {}

        [[nodiscard]] bool is_needed() const {
            return counted_ != none || limits_.on_condition || limits_.listener != nullptr;
        }

        [[nodiscard]] std::optional<Halt> halt() const {
            const Board& board = runner_.state_;
            if (runner_.interrupted_) return Halt::interrupted;
            if (counted_ != none && board.transitions[counted_].firings >= limits_.count) return Halt::count;
            if (limits_.on_condition && std::abs(board.probes[plan_.condition_probe].level) > 0) return Halt::condition;
            return std::nullopt;
        }

        bool stops_at(Rank fired) override {
            const net::Transition& part = *plan_.details[fired].transition;
            const std::uint8_t shown = runner_.state_.transitions[fired].action.shown;
            runner_.count({1, shown});
            if (limits_.listener != nullptr) (*limits_.listener)(part, shown != 0, plan_.timebase.time(runner_.now()));
            return halt().has_value();
        }

    private:
        Runner& runner_;
        const Plan& plan_;
        const Limits& limits_;
        Rank counted_;
    };

    void count(const Stretch& done) {
        firings_ += done.firings;
        effort_ += done.steps;
    }

    void begin_change() {
        state_.send_durations_to(nullptr);
        death_.reset();
        stall_ = {};
        interrupt();
    }

    Elaborate* elaborate() { return elaborate_ ? &*elaborate_ : nullptr; }

    /// How far the time may get from the origin. Keys must not overflow, and stamps must stay exact where that can
    /// show. Elsewhere they may be off by 2^-19 of the shortest mean, which spares a stiff net a re-basing at every
    /// firing.
    [[nodiscard]] Time span() const {
        if constexpr (Path::general) return Time{1} << (state_.plan->has_exact_times ? 50U : 58U);
        return Time{1} << std::min(50U, 60U - state_.plan->rank_bits());
    }

    [[nodiscard]] Ticks on_grid(Ticks time) const {
        return Path::general && state_.plan->step > 0 ? time / state_.plan->step * state_.plan->step : time;
    }

    [[nodiscard]] Ticks time_of(Time key) const {
        return key == EventList<Time>::never ? forever : state_.origin + state_.events.due_of(key);
    }

    [[nodiscard]] Ticks next_breakpoint() const { return elaborate_ ? elaborate_->next_breakpoint() : forever; }

    bool is_dead() {
        if (state_.events.earliest() != EventList<Time>::never) return false;
        if constexpr (Path::general) return next_breakpoint() >= forever || !elaborate_->will_wake(state_);
        return true;
    }

    /// Nothing was due within the stretch's limit. Returns whether there is more to do before `until`.
    bool pass_time(Ticks until, Ticks horizon, Ticks breakpoint) {
        const Ticks due = time_of(state_.events.earliest()) - state_.origin;
        if constexpr (Path::general) {
            if (breakpoint <= std::min(due, horizon)) {
                move_to(state_.plan->step > 0 ? Elaborate::end_of_step(state_, breakpoint) : breakpoint);
                elaborate_->pass_breakpoint(state_);
                Agenda(state_, elaborate()).refresh_scheduled();
                ++effort_;
                return true;
            }
        }
        if (due > horizon) {
            move_to(until - state_.origin);
            return false;
        }
        if (due >= farthest / 2 || state_.origin >= farthest) {
            state_.fail(state_.plan->net->position, "time has outgrown the net's shortest delay 10^18 times",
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
        if constexpr (Path::general) elaborate_->rebase(to_double(origin));
        state_.rebase(origin);
    }

    State<Time> state_;
    std::optional<Elaborate> elaborate_;
    StallCheck stall_;
};

}  // namespace pnsim::simulation
