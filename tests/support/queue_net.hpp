#pragma once

#include "pnsim/formats/load.hpp"

namespace pnsim::test {

/// M/M/c with the flow `jobs`, and two parameters, `a` and `b`, that change nothing.
inline Net queue_net() {
    return read_net(
        "param lambda = 0.5, mu = 1, c = 1, a = 0, b = 0\nplace idle = c\narrive: -> q delay exponential(rate=lambda)\n"
        "start: q, idle -> busy\nend_it: busy -> idle delay exponential(rate=mu), servers inf\nflow jobs = q, busy\n",
        "f.pn");
}

}  // namespace pnsim::test
