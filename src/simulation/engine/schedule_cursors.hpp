// Follows the piecewise constant schedules of a net through time.
#pragma once

#include <cstddef>
#include <vector>

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

/// The position of a run in each schedule. Times count from the start of the run.
class ScheduleCursors {
public:
    /// Sets `values` to those at time 0.
    void reset(const EngineTables& tables, std::vector<double>& values);

    /// Returns `forever` after the last breakpoint.
    [[nodiscard]] Ticks next_breakpoint() const { return next_; }
    /// Sets `values` to those from the next breakpoint on.
    void pass_breakpoint(const EngineTables& tables, std::vector<double>& values);
    /// Returns a time by which every combination of values has occurred, and after which they only repeat.
    [[nodiscard]] Ticks end_of_first_cycle(const EngineTables& tables) const;

private:
    /// The position in one schedule.
    struct Cursor {
        std::size_t index = 0;  ///< The index of the next breakpoint.
        Ticks period_start = 0;
        Ticks next = 0;
    };

    std::vector<Cursor> cursors_;
    Ticks next_ = forever;
};

}  // namespace pnsim::simulation
