#pragma once

#include <map>
#include <string>

#include "pnsim/model/machine.hpp"
#include "pnsim/model/net.hpp"

namespace pnsim {

struct Attachment {
    /// Its places or states, and its ports that are not bound, become the places "name.SYMBOL".
    std::string name;
    /// From its places, or its inputs and outputs, to the names of the net's places.
    std::map<std::string, std::string> ports;
    /// Of a machine's step, as a transition's: "0.5" or "exponential(rate=mu)". Empty: a step takes no time.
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
