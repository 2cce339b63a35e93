// What the interactive token game reports.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/support/diagnostic.hpp"

namespace pnsim {

/// Where the token game stands after one command.
struct Turn {
    /// A firing that has happened or is scheduled.
    struct Event {
        double time = 0;
        std::string transition;
    };
    /// The reasons why a transition cannot fire. There are none if it can.
    struct Why {
        std::string transition;
        std::vector<std::string> obstacles;
    };

    /// The firings that the simulator chose during this command.
    std::vector<Event> fired;
    std::uint64_t firings = 0;
    std::optional<double> time;  ///< of a timed net
    std::vector<std::string> places;
    std::vector<std::int64_t> marking;
    std::vector<std::string> moves;
    std::vector<Event> future;
    std::optional<Why> why;
    Notes notes;
    std::vector<std::string> classes;
    /// For each place, its tokens of each class. It is empty for a place without customers, and in a net without
    /// classes.
    std::vector<std::vector<std::int64_t>> marking_by_class;
};

}  // namespace pnsim
