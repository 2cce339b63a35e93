// The labels with which PNML describes a finite-state machine.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/model/machine.hpp"

namespace pnsim::formats {

/// The settings in PNML that make a state-machine net a machine.
struct MachineLabels {
    /// The input and the output written on one place or transition.
    struct Label {
        std::string input;
        std::string output;
    };

    bool are_expected = false;  ///< read the labels even if the net does not state a kind of machine
    std::optional<MachineKind> kind;
    std::uint32_t input_bits = 0;
    std::vector<Label> places;
    std::vector<Label> transitions;
};

}  // namespace pnsim::formats
