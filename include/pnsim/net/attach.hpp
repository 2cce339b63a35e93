// Composes a net with machines and other nets in code.

#pragma once

#include <map>
#include <string>

#include "pnsim/model/machine.hpp"
#include "pnsim/model/net.hpp"

namespace pnsim {

/// How an attached part is named and connected.
struct Attachment {
    /// The part's places or states, and its unbound ports, become places called "name.SYMBOL".
    std::string name;
    /// Maps the part's places, or its inputs and outputs, to places of the net.
    std::map<std::string, std::string> ports;
    /// The delay of a machine's step, such as "0.5" or "exponential(rate=mu)". If it is empty, a step takes no time.
    std::string delay;
};

/// Makes a copy of the machine a module of the net, as `use` does in a .pn file.
///
///     pnsim::attach(net, lamp, {.name = "lamp", .ports = {{"press", "presses"}, {"light", "lit"}}, .delay = "0.1"});
///     pnsim::Simulation game(net);
///     game.tokens(game.place("lamp.on"));
///
/// It becomes places and transitions when the net is flattened, which is also when a wrong name throws Error.
void attach(Net& net, Machine machine, const Attachment& attachment);
/// The same for a net, whose parameters can then be set as "name.PARAMETER". All that is attached to one net shares its
/// future-event list and its clock; delays in another `time_unit` are converted.
void attach(Net& net, Net part, const Attachment& attachment);

}  // namespace pnsim
