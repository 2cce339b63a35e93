#include "simulation/calendar.hpp"

#include <algorithm>

namespace pnsim::simulation {

void Calendar::reset(const Plan& plan, std::vector<double>& values) {
    cursors_.assign(plan.net->schedules.size(), {});
    next_ = 0;
    pass_breakpoint(plan, values);
}

void Calendar::pass_breakpoint(const Plan& plan, std::vector<double>& values) {
    const Ticks now = next_;
    next_ = forever;
    for (std::size_t i = 0; i < cursors_.size(); ++i) {
        const net::Schedule& schedule = plan.net->schedules[i];
        Cursor& cursor = cursors_[i];
        while (cursor.next <= now) {
            values[i] = schedule.values[cursor.index];
            if (++cursor.index == schedule.times.size()) {
                cursor.index = 0;
                cursor.period_start += plan.timebase.ticks(schedule.period);
            }
            cursor.next = cursor.period_start + plan.timebase.ticks(schedule.times[cursor.index]);
        }
        next_ = std::min(next_, cursor.next);
    }
}

Ticks Calendar::end_of_novelty(const Plan& plan) const {
    Ticks last = next_;
    Ticks period = 1;
    for (const net::Schedule& schedule : plan.net->schedules) {
        if (schedule.period == net::infinity) {
            last = std::max(last, plan.timebase.ticks(schedule.times.back()));
        } else {
            period = least_common_multiple(period, plan.timebase.ticks(schedule.period));
        }
    }
    return std::min(last + period, forever);
}

}  // namespace pnsim::simulation
