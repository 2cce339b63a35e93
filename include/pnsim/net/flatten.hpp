#pragma once

#include <cstddef>
#include <optional>

#include "pnsim/model/net.hpp"

namespace pnsim {

/// The most nodes, arcs, instances and repeated terms that loops and modules may stand for.
constexpr std::size_t largest_expansion = 5'000'000;

/// The net with its loops run and its modules put in, for its present parameters. What comes from an instance gets a
/// dotted name. Throws Error for a bad model, or one past the limit.
[[nodiscard]] Net flatten(const Net& net);
[[nodiscard]] bool is_flat(const Net& net);

/// The net itself if it is flat, else a flattened copy. It must not outlive the net.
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
