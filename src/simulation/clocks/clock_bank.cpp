// Starts, suspends and finds the clocks of a ClockBank, and converts between real and virtual time.
#include "simulation/clocks/clock_bank.hpp"

#include <utility>

namespace pnsim::simulation {

void ClockBank::reset() {
    clocks_.clear();
    running_ = suspended_ = {};
    running_count_ = standing_still_ = 0;
    queue_.clear();
    members_.clear();
    claim_lost.clear();
    anchor(0, 0, 1);
}

ClockId ClockBank::create() {
    const ClockId id = clocks_.acquire();
    Clock& clock = clocks_[id];
    clock.serial = serial_++;
    clock.claim_lost = false;
    clock.claims.clear();
    return id;
}

void ClockBank::run(ClockId id, Ticks virtual_due) {
    Clock& clock = clocks_[id];
    clock.running = true;
    clock.due = virtual_due;
    clock.has_pace = false;
    clock.pace = 1;
    running_.insert(id, none, links());
    ++running_count_;
    if (aggregated_) {
        clock.handle = static_cast<std::uint32_t>(members_.size());
        members_.push_back(id);
    } else {
        clock.handle = queue_.push(virtual_due, id);
    }
}

void ClockBank::restart(ClockId id, Ticks virtual_due) {
    detach(id);
    clocks_[id].serial = serial_++;
    run(id, virtual_due);
}

void ClockBank::detach(ClockId id) {
    Clock& clock = clocks_[id];
    if (!std::exchange(clock.running, false)) return suspended_.erase(id, links());
    running_.erase(id, links());
    --running_count_;
    if (clock.has_pace && clock.pace == 0) --standing_still_;
    if (aggregated_) {
        members_[clock.handle] = members_.back();
        clocks_[members_.back()].handle = clock.handle;
        members_.pop_back();
    } else if (queue_.front() == id) {
        queue_.pop();
    } else {
        queue_.cancel(clock.handle);
    }
}

void ClockBank::set_aside(ClockId id) { suspended_.insert(id, none, links()); }

void ClockBank::set_pace(ClockId id, double pace, Ticks virtual_now) {
    Clock& clock = clocks_[id];
    if (clock.delay >= forever) return;
    if (pace != clock.pace) {
        const Ticks left = clock.left_when_stopped = clock.left_at(virtual_now);
        standing_still_ += static_cast<Tokens>(pace == 0) - static_cast<Tokens>(clock.pace == 0);
        clock.pace = pace;
        clock.due = virtual_now + (left == 0 ? 0 : rounded<Ticks>(to_double(left) / pace));
    }
    queue_.front() == id ? queue_.pop() : queue_.cancel(clock.handle);
    clock.handle = queue_.push(clock.due, id);
}

void ClockBank::suspend(ClockId id) {
    ClockId successor = suspended_.first;
    while (successor != none && clocks_[successor].serial < clocks_[id].serial) successor = clocks_[successor].next;
    suspended_.insert(id, successor, links());
}

ClockId ClockBank::next_to_fire(Random& random) const {
    return aggregated_ && members_.size() > 1 ? members_[random.below(members_.size())] : earliest();
}

Tokens ClockBank::count_finite() {
    Tokens count = 0;
    for (const ClockId first : {running_.first, suspended_.first}) {
        for (ClockId id = first; id != none; id = clocks_[id].next) count += clocks_[id].delay < forever ? 1 : 0;
    }
    return count;
}

/// Suspended clocks are resumed oldest first, and the newest are the first to stop.
Tokens ClockBank::needed_to_resume_a_spent_clock() {
    Tokens needed = 1;
    ClockId spent = suspended_.first;
    for (; spent != none && clocks_[spent].due > 0; spent = clocks_[spent].next) ++needed;
    if (spent == none) return net::unlimited;
    for (ClockId id = running_.first; id != none; id = clocks_[id].next)
        needed += clocks_[id].serial < clocks_[spent].serial ? 1 : 0;
    return needed;
}

Tokens ClockBank::protect_due(Ticks virtual_time) {
    if (queue_.empty() || queue_.due() > virtual_time) return 0;
    Tokens due_count = 0;
    ClockId first_other = none;
    for (ClockId id = running_.first; id != none;) {
        const ClockId next = clocks_[id].next;
        if (clocks_[id].due > virtual_time) {
            if (first_other == none) first_other = id;
        } else if (++due_count; first_other != none) {
            running_.erase(id, links());
            running_.insert(id, first_other, links());
        }
        id = next;
    }
    return due_count;
}

Ticks ClockBank::virtual_time(Ticks now) const {
    const Ticks elapsed = now - real_anchor_;
    return virtual_anchor_ + (speed_ == 1 ? elapsed : rounded<Ticks>(to_double(elapsed) * speed_));
}

void ClockBank::anchor(Ticks now, Ticks virtual_now, double speed) {
    real_anchor_ = now;
    virtual_anchor_ = virtual_now;
    speed_ = speed;
}

Ticks ClockBank::real_due() const {
    if (queue_.empty() || clocks_[queue_.front()].delay >= forever) return real_anchor_ + 2 * forever;
    if (standing_still_ > 0 && clocks_[queue_.front()].pace == 0 && clocks_[queue_.front()].left_when_stopped > 0)
        return real_anchor_ + 2 * forever;
    const Ticks ahead = queue_.due() - virtual_anchor_;
    if (speed_ == 1 || ahead == 0) return real_anchor_ + ahead;
    if (speed_ == 0) return real_anchor_ + (ahead < 0 ? ahead : 2 * forever);
    const auto distance = rounded<Ticks>(std::abs(to_double(ahead)) / speed_);
    return real_anchor_ + (ahead < 0 ? -distance : distance);
}

}  // namespace pnsim::simulation
