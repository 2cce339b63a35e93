// A question about a net, as a file of the Model Checking Contest has sixteen of.
#pragma once

#include <string>

#include "pnsim/support/diagnostic.hpp"

namespace pnsim {

struct Property {
    std::string id;
    /// A formula of CTL as docs/guides/ctl.md has them or, for a bound, a sum of places such as `#a + #b`.
    std::string formula;
    bool is_bound = false;  ///< it asks for the greatest value of the sum
    SourcePosition position;
};

}  // namespace pnsim
