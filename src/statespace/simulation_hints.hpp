// The hints of the errors that refuse to analyse a net which can still be simulated.
#pragma once

#include "pnsim/model/error.hpp"

namespace pnsim::statespace {

constexpr const char* hint_to_simulate = "Simulate it with pnsim run";
constexpr const char* hint_to_simulate_or_remodel = "Simulate the net with pnsim run, or say it with places";

/// Whether the error has one of these hints. They are of no use to someone who has just simulated the net.
[[nodiscard]] inline bool advises_simulation(const Error& error) {
    return error.hint() == hint_to_simulate || error.hint() == hint_to_simulate_or_remodel;
}

}  // namespace pnsim::statespace
