#pragma once

#include <string>
#include <vector>

namespace pnsim {

struct Picture {
    std::string bytes;
    std::vector<std::string> notes;  ///< what was left out
};

}  // namespace pnsim
