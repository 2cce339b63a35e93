// The sets of states that a chain never leaves.
#pragma once

#include <vector>

#include "markov/ctmc.hpp"

namespace pnsim::markov {

/// A truncation makes false dead ends near its edge. So the states that cannot get back below half its level are set
/// apart as the fringe, and a class counts as closed if it leaks only to there.
struct Classes {
    static constexpr std::uint32_t transient = none;
    static constexpr std::uint32_t boundary = none - 1;

    std::vector<std::uint32_t> of;                         ///< by state: its closed class, or one of the two above
    std::vector<std::vector<statespace::StateId>> closed;  ///< each in rising order
};

/// Needs the explorer's edges. Throws Error if immediate transitions can trap the net for ever.
[[nodiscard]] Classes classes_of(const Ctmc& chain);

/// Marks the unmarked states that lead to `start`, and returns how many they are.
std::size_t mark_backward(const RateMatrix& matrix, statespace::StateId start, std::vector<bool>& marked);
/// One state of each closed class of the chain without the `excluded` states. It is state 0 if the chain is
/// irreducible.
[[nodiscard]] std::vector<statespace::StateId> roots_of_closed_classes(const RateMatrix& matrix,
                                                                       const std::vector<bool>& excluded);

/// Throws the Error for endless firing among these vanishing states.
[[noreturn]] void refuse_timeless(const Ctmc& chain, std::span<const statespace::StateId> states);

}  // namespace pnsim::markov
