// Steps through the breakpoints of schedules.
#include "simulation/engine/schedule_cursors.hpp"

#include <algorithm>

namespace pnsim::simulation {

void ScheduleCursors::reset(const EngineTables& tables, std::vector<double>& values) {
    cursors_.assign(tables.net->schedules.size(), {});
    next_ = 0;
    pass_breakpoint(tables, values);
}

void ScheduleCursors::pass_breakpoint(const EngineTables& tables, std::vector<double>& values) {
    const Ticks now = next_;
    next_ = forever;
    for (std::size_t i = 0; i < cursors_.size(); ++i) {
        const net::Schedule& schedule = tables.net->schedules[i];
        Cursor& cursor = cursors_[i];
        while (cursor.next <= now) {
            values[i] = schedule.values[cursor.index];
            if (++cursor.index == schedule.times.size()) {
                cursor.index = 0;
                cursor.period_start += tables.timebase.ticks(schedule.period);
            }
            cursor.next = cursor.period_start + tables.timebase.ticks(schedule.times[cursor.index]);
        }
        next_ = std::min(next_, cursor.next);
    }
}

Ticks ScheduleCursors::end_of_first_cycle(const EngineTables& tables) const {
    Ticks last = next_;
    Ticks period = 1;
    for (const net::Schedule& schedule : tables.net->schedules) {
        if (schedule.period == net::infinity) {
            last = std::max(last, tables.timebase.ticks(schedule.times.back()));
        } else {
            period = least_common_multiple(period, tables.timebase.ticks(schedule.period));
        }
    }
    return std::min(last + period, forever);
}

}  // namespace pnsim::simulation
