#pragma once

#include <cstddef>
#include <vector>

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

/// Where each schedule stands. Times count from the start of the run.
class ScheduleCursors {
public:
    /// Sets `values` to those at time 0.
    void reset(const EngineTables& tables, std::vector<double>& values);

    /// `forever` after the last.
    [[nodiscard]] Ticks next_breakpoint() const { return next_; }
    /// Sets `values` to those from the next breakpoint on.
    void pass_breakpoint(const EngineTables& tables, std::vector<double>& values);
    /// By when all values have come round, and will only repeat.
    [[nodiscard]] Ticks end_of_novelty(const EngineTables& tables) const;

private:
    struct Cursor {
        std::size_t index = 0;  ///< of the next breakpoint
        Ticks period_start = 0;
        Ticks next = 0;
    };

    std::vector<Cursor> cursors_;
    Ticks next_ = forever;
};

}  // namespace pnsim::simulation
