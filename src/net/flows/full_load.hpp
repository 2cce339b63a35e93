// The capacity of a transition whose rate of work changes with its own queue, as under processor sharing.
#pragma once

#include <optional>

#include "net/expression/range.hpp"
#include "net/flows/duty.hpp"

namespace pnsim::net {

/// `work` is the rate at which the transition works. The result is that rate when `queue` is endless and no other
/// customers compete, as a formula of the environment alone. There is none unless interval arithmetic shows that the
/// rate has such a limit and never passes it.
[[nodiscard]] std::optional<Code> work_at_full_load(const CompiledNet& net, const Environment& environment,
                                                    const Transition& transition, const Code& work, PlaceId queue);

/// The values that a formula can have in any marking and at any time. Each variable is finite, so only the formula
/// itself can make a bound infinite.
[[nodiscard]] Range range_in_any_run(const CompiledNet& net, const Code& formula);

}  // namespace pnsim::net
