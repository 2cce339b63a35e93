#pragma once

#include "pnsim/experiment/describe.hpp"
#include "pnsim/formats/load.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {

/// What is said of a file called "f".
inline std::string fault_in(const std::string& bytes) {
    return refusal([&] { std::ignore = describe(read_net(bytes, "f")); });
}

}  // namespace pnsim::test
