// A drawing of a net, a graph or a machine.
#pragma once

#include <string>
#include <vector>

#include "pnsim/support/diagnostic.hpp"

namespace pnsim {

/// The content of an image file, with notes on what the drawing leaves out.
struct Picture {
    std::string bytes;
    Notes notes;
};

}  // namespace pnsim
