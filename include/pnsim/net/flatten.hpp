// Expands the loops and modules of a model.

#pragma once

#include <cstddef>
#include <optional>

#include "pnsim/model/net.hpp"

namespace pnsim {

/// The most nodes, arcs, instances and repeated terms that loops and modules may stand for.
constexpr std::size_t largest_expansion = 5'000'000;

/// The net with its loops and modules expanded for its present parameters. The parts of an instance get dotted names.
/// Throws Error for a bad model, or for one larger than `largest_expansion`.
[[nodiscard]] Net flatten(const Net& net);
[[nodiscard]] bool is_flat(const Net& net);

/// Refers to the given net if it is flat, and otherwise holds a flattened copy. It must not outlive the given net.
class Flat {
public:
    explicit Flat(const Net& net) : given_(&net) {
        if (!is_flat(net)) copy_ = flatten(net);
    }

    [[nodiscard]] const Net& net() const { return copy_ ? *copy_ : *given_; }

private:
    const Net* given_;
    std::optional<Net> copy_;
};

}  // namespace pnsim
