// Operations on machines. Each throws Error, naming a state and an input, if it needs a start or a single move where
// the machine has none or several. A missing move is no obstacle: it counts as a value of its own. `describe`,
// `minimize` and `compare` also take acceptors, deterministic or not; acceptors.hpp has more for those.
#pragma once

#include <cstdint>
#include <optional>

#include "pnsim/automata/acceptors.hpp"
#include "pnsim/model/machine.hpp"
#include "pnsim/results/machine.hpp"

namespace pnsim {

/// Unreachable states, gaps and conflicts, of any machine.
[[nodiscard]] MachineDescription describe(const Machine& machine);

/// The same states, with the same outputs for every word.
[[nodiscard]] Machine to_mealy(const Machine& machine);
/// A state for each pair of a state and an output that can be reached. A Moore machine stays as it is.
[[nodiscard]] Machine to_moore(const Machine& machine);
/// With an input for each vector of bits in place of the cubes, if it has cubes and no more than 16 bits.
[[nodiscard]] Machine expand_cubes(const Machine& machine);

struct MinimizeOptions {
    bool steps = false;     ///< keep the successive partitions; refused beyond 10 million states in them all
    bool complete = false;  ///< give an acceptor a dead state if it needs one to have a move for every input
    AcceptorLimits limits;
};

struct Minimized {
    Machine machine;  ///< of the same kind; a state has the name of the first that it stands for
    /// Of the states of the given machine. The dead states of an acceptor form a class, even if they are dropped. A
    /// nondeterministic acceptor has no classes, unless the steps are asked for.
    Equivalence equivalence;
    /// If the steps are asked for and the acceptor is nondeterministic: the result of the subset construction, whose
    /// states `equivalence` is then about.
    std::optional<Machine> subsets;
};

/// In O(k n log n) for n states and k inputs. An acceptor is first made deterministic.
[[nodiscard]] Minimized minimize(const Machine& machine, const MinimizeOptions& options = {});

/// Of any kinds, by the names of their inputs and outputs, in nearly linear time. Two acceptors are compared by
/// their languages, without determinising either in full.
[[nodiscard]] Comparison compare(const Machine& first, const Machine& second, const AcceptorLimits& limits = {});

enum class Wiring : std::uint8_t {
    series,    ///< the second reads the first's outputs
    parallel,  ///< both read the inputs, and an output is the pair "y+v"
    feedback,  ///< the second reads the first's outputs, and the first reads pairs "x+v" of an input and the second's
};

/// The reachable part of the product.
[[nodiscard]] Machine compose(const Machine& first, const Machine& second, Wiring wiring = Wiring::series);

}  // namespace pnsim
