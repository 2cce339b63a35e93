// The closed classes of a chain: the sets of states that it never leaves, which are its recurrent classes.
#pragma once

#include <set>
#include <vector>

#include "markov/ctmc.hpp"

namespace pnsim::markov {

/// Divides the states into closed classes, transient states and the truncation boundary. Truncation makes false dead
/// ends near the top level. So the states that cannot get back to half that level are set apart as the boundary, and a
/// class counts as closed if it can be left only for the boundary.
struct StateClasses {
    static constexpr std::uint32_t transient = none;
    static constexpr std::uint32_t boundary = none - 1;

    std::vector<std::uint32_t> of;             ///< by state: its closed class, or one of the two above
    std::vector<std::vector<StateId>> closed;  ///< each in rising order
};

/// Classifies the states, for which the explorer must still have its edges. Throws Error if immediate transitions can
/// fire for ever.
[[nodiscard]] StateClasses classes_of(const Ctmc& chain);

/// Marks the unmarked states that lead to `start`, and returns how many they are.
std::size_t mark_backward(const RateMatrix& matrix, StateId start, std::vector<bool>& marked);
/// Returns one state of each closed class of the chain without the `excluded` states. For an irreducible chain that is
/// state 0.
[[nodiscard]] std::vector<StateId> roots_of_closed_classes(const RateMatrix& matrix, const std::vector<bool>& excluded);

/// Returns the members of each closed class, in rising order.
[[nodiscard]] std::vector<std::vector<StateId>> closed_classes_of(const RateMatrix& matrix);

/// Throws the Error for transitions that can fire for ever while no time passes.
[[noreturn]] void throw_timeless_loop(const CoreNet& net, const std::set<TransitionId>& loop);
/// Throws the Error for a timeless trap: vanishing states among which the net can fire for ever.
[[noreturn]] void throw_timeless_trap(const Ctmc& chain, std::span<const StateId> states);

}  // namespace pnsim::markov
