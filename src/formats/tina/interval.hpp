// The firing interval of a transition in a time Petri net, which all of Tina's formats have.
#pragma once

#include <limits>

#include "pnsim/model/net.hpp"

namespace pnsim::formats {

/// By default it is Tina's [0,w[, which permits every time.
struct FiringInterval {
    double low = 0;
    double high = std::numeric_limits<double>::infinity();
    bool is_open_below = false;
    bool is_open_above = false;

    [[nodiscard]] bool has_end() const { return high < std::numeric_limits<double>::infinity(); }
    [[nodiscard]] bool is_point() const { return low == high; }
    [[nodiscard]] bool permits_all() const { return low == 0 && !is_open_below && !has_end(); }
    /// Keeps the times that the other permits too. Throws Error if none is left.
    void narrow(const FiringInterval& other, const Transition& transition, const SourcePosition& position);
};

/// Gives the transition the interval as its delay, and Tina's rule for clocks.
void set_interval(Transition& transition, const FiringInterval& interval, const SourcePosition& position);

/// Says what `set_interval` assumed, since an interval says nothing of how likely each time is.
void note_uniform_intervals(Net& net);

}  // namespace pnsim::formats
