// A drawing of a net, a graph or a machine.
#pragma once

#include <string>
#include <vector>

namespace pnsim {

/// The content of an image file, with notes on what the drawing leaves out.
struct Picture {
    std::string bytes;
    std::vector<std::string> notes;
};

}  // namespace pnsim
