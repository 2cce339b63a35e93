// Evaluates constant expressions outside a simulation.

#pragma once

#include <memory>

#include "pnsim/model/net.hpp"

namespace pnsim {

/// Evaluates constant expressions, such as "8 h" or "2 * shift", with a net's parameters and unit of time.
class Constants {
public:
    /// Both throw Error: for a bad parameter, and for an expression that is not constant or that reaches `error(...)`.
    explicit Constants(const Net& net);
    [[nodiscard]] double value_of(const Expression& constant) const;

private:
    struct Parameters;
    std::shared_ptr<Parameters> parameters_;
};

}  // namespace pnsim
