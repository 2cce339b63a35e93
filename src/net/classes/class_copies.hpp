// Makes the copies of one transition, one for each class that it takes and each that it assigns.
#pragma once

#include <utility>
#include <vector>

#include "net/classes/unfolding.hpp"

namespace pnsim::net {

/// A transition of the unfolded net, with what it stands for.
struct ClassCopy {
    Transition transition;
    Unfolding::Case own_case;
};

/// There is at least one copy. `possible` lists the classes of each place, and `unfolding` must have all its places.
[[nodiscard]] std::vector<ClassCopy> class_copies(const CompiledNet& net, TransitionId id,
                                                  const std::vector<std::vector<ClassId>>& possible,
                                                  const Unfolding& unfolding, UnfoldFor purpose);

}  // namespace pnsim::net
