// The clocks of a transition that needs claims, a memory policy or a speed.
#pragma once

#include <cstdint>
#include <vector>

#include "simulation/clocks/clock_queue.hpp"
#include "simulation/tokens/index_list.hpp"
#include "simulation/tokens/token_queue.hpp"

namespace pnsim::simulation {

/// Says that a clock will take a particular token when it fires.
struct Claim {
    std::uint32_t effect = 0;  ///< An index into TransitionInfo::effects.
    TokenHandle handle = 0;
};

/// One activity of a transition, which is either running or suspended.
struct Clock : ListLinks {
    Ticks due = 0;  ///< When it runs out, in virtual time. For a suspended clock, it is the time that is left.
    Ticks delay = 0;
    std::uint64_t serial = 0;
    /// Its handle in the queue or, if the clocks are aggregated, its index among the members.
    std::uint32_t handle = 0;
    bool running = false;
    bool claim_lost = false;  ///< A claimed token was taken, and the clock has not yet claimed another.
    std::vector<Claim> claims;
    Token token;  ///< See TransitionInfo::clocks_hold_tokens.

    bool has_pace = false;        ///< Its pace has been set since it last started.
    std::uint32_t tally = none;   ///< The tally of its customer's class, while it is counted there.
    double pace = 1;              ///< How fast it runs in virtual time.
    Ticks left_when_stopped = 0;  ///< What is left of it while its pace is 0.
    std::uint64_t customer = 0;   ///< The serial of its customer, while the log has that as served.

    /// What is left of a running clock's delay.
    [[nodiscard]] Ticks left_at(Ticks virtual_now) const {
        const Ticks ahead = std::max<Ticks>(0, due - virtual_now);
        if (pace == 1) return ahead;
        return pace == 0 ? left_when_stopped : rounded<Ticks>(to_double(ahead) * pace);
    }
};

/// All clocks of one transition. They run in a virtual time that advances at the transition's speed, so a change of
/// speed touches none of them. Aggregated clocks have claims but no times. Real times here count from the start of the
/// run.
class ClockBank {
public:
    explicit ClockBank(bool aggregated) : aggregated_(aggregated) {}

    void reset();
    void rebase(double stamp) {
        for (Clock& clock : clocks_.all()) clock.token.rebase(stamp);
    }

    Clock& operator[](ClockId id) { return clocks_[id]; }
    [[nodiscard]] bool is_aggregated() const { return aggregated_; }
    [[nodiscard]] Tokens running() const { return running_count_; }
    /// Each of these three returns `none` if there is no such clock.
    [[nodiscard]] ClockId oldest_running() const { return running_.first; }
    [[nodiscard]] ClockId newest_running() const { return running_.last; }
    [[nodiscard]] ClockId oldest_suspended() const { return suspended_.first; }

    /// Returns a new clock, which is neither running nor suspended.
    ClockId create();
    void run(ClockId id, Ticks virtual_due);
    /// Makes a running clock the newest, with another time to run out.
    void restart(ClockId id, Ticks virtual_due);
    /// Takes the clock out of the list of running or of suspended clocks.
    void detach(ClockId id);
    /// Suspends a clock that has been detached.
    void suspend(ClockId id);
    /// Does the same for a clock that only its own customer will resume, so that its place in the list does not matter.
    void set_aside(ClockId id);
    /// Lets a running clock go on at that pace, behind those that run out at the same time.
    void set_pace(ClockId id, double pace, Ticks virtual_now);
    /// The number of running clocks whose pace is 0.
    [[nodiscard]] Tokens standing_still() const { return standing_still_; }
    void destroy(ClockId id) { clocks_.give_back(id); }

    /// Returns the clock that fires next. Among aggregated clocks, `random` picks one.
    [[nodiscard]] ClockId next_to_fire(Random& random) const;
    [[nodiscard]] ClockId earliest() const { return aggregated_ || queue_.empty() ? running_.first : queue_.front(); }
    [[nodiscard]] std::uint32_t count_due() { return queue_.count_due(); }
    /// The number of its running and suspended clocks whose delay is finite.
    [[nodiscard]] Tokens count_finite();
    /// How many clocks must run at least for one to be resumed that has nothing left, or `unlimited` without one.
    [[nodiscard]] Tokens needed_to_resume_a_spent_clock();
    /// Makes the clocks that are due by then the last to be stopped, and returns their number.
    Tokens protect_due(Ticks virtual_time);

    [[nodiscard]] Ticks virtual_time(Ticks now) const;
    /// Says that virtual time is `virtual_now` at the real time `now`, and advances at `speed` from there.
    void anchor(Ticks now, Ticks virtual_now, double speed);
    [[nodiscard]] double speed() const { return speed_; }
    /// When the earliest clock runs out; far beyond `forever` if it never does at this speed.
    [[nodiscard]] Ticks real_due() const;

    std::vector<ClockId> claim_lost;  ///< The clocks that have lost a claim. Some entries may be stale.

private:
    auto links() {
        return [this](ClockId id) -> Clock& { return clocks_[id]; };
    }

    bool aggregated_;
    Pool<Clock> clocks_;
    IndexList running_;  ///< Both lists are in the order in which the clocks started.
    IndexList suspended_;
    Tokens running_count_ = 0;
    Tokens standing_still_ = 0;
    std::uint64_t serial_ = 0;
    ClockQueue<Ticks, ClockId> queue_;
    std::vector<ClockId> members_;
    Ticks real_anchor_ = 0;
    Ticks virtual_anchor_ = 0;
    double speed_ = 1;
};

}  // namespace pnsim::simulation
