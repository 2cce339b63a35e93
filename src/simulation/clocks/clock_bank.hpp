#pragma once

#include <cstdint>
#include <vector>

#include "simulation/clocks/clock_queue.hpp"
#include "simulation/tokens/index_list.hpp"
#include "simulation/tokens/token_queue.hpp"

namespace pnsim::simulation {

struct Claim {
    std::uint32_t effect = 0;
    TokenHandle handle = 0;
};

struct Clock : ListLinks {
    Ticks due = 0;  ///< in virtual time; of a kept clock, how much is left
    Ticks delay = 0;
    std::uint64_t serial = 0;
    std::uint32_t handle = 0;  ///< in the queue, or among the members if the clocks are pooled
    bool running = false;
    bool claim_lost = false;  ///< unless clock=token, until it has claimed again
    std::vector<Claim> claims;
    Token token;  ///< see TransitionInfo::carries
};

/// The clocks of one transition that claims. They run in a virtual time of their own, so that a change of speed
/// touches none of them. Pooled clocks have claims but no times. Real times here count from the start of the run.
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
    /// Each gives `none` if there is no such clock.
    [[nodiscard]] ClockId oldest_running() const { return running_.first; }
    [[nodiscard]] ClockId newest_running() const { return running_.last; }
    [[nodiscard]] ClockId oldest_suspended() const { return kept_.first; }

    /// A clock that neither runs nor is kept yet.
    ClockId create();
    void run(ClockId id, Ticks virtual_due);
    /// Makes a running clock the newest, with another time to run out.
    void restart(ClockId id, Ticks virtual_due);
    /// Takes it from among the running or the kept.
    void detach(ClockId id);
    void keep(ClockId id);
    void destroy(ClockId id) { clocks_.give_back(id); }

    /// The clock that fires next; `random` picks among pooled ones.
    [[nodiscard]] ClockId next_to_fire(Random& random) const;
    [[nodiscard]] ClockId earliest() const { return aggregated_ || queue_.empty() ? running_.first : queue_.front(); }
    [[nodiscard]] std::uint32_t count_due() { return queue_.count_due(); }
    /// Makes those due by then the last to be stopped, and counts them.
    Tokens shelter(Ticks virtual_time);

    [[nodiscard]] Ticks virtual_time(Ticks now) const;
    void anchor(Ticks now, Ticks virtual_now, double speed);
    [[nodiscard]] double speed() const { return speed_; }
    /// When the earliest clock runs out; far beyond `forever` if it never does at this speed.
    [[nodiscard]] Ticks real_due() const;

    std::vector<ClockId> claim_lost;  ///< may also hold clocks that no longer are

private:
    auto effects() {
        return [this](ClockId id) -> Clock& { return clocks_[id]; };
    }

    bool aggregated_;
    Pool<Clock> clocks_;
    IndexList running_;  ///< both in the order in which they started
    IndexList kept_;
    Tokens running_count_ = 0;
    std::uint64_t serial_ = 0;
    ClockQueue<Ticks, ClockId> queue_;
    std::vector<ClockId> members_;
    Ticks real_anchor_ = 0;
    Ticks virtual_anchor_ = 0;
    double speed_ = 1;
};

}  // namespace pnsim::simulation
