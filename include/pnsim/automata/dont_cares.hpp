// Machines that are incompletely specified. A missing move, a missing output and a - among the bits of an output are
// "don't cares": free to choose. Both operations throw Error for acceptors and for nondeterministic machines.
#pragma once

#include <cstdint>
#include <stop_token>

#include "pnsim/model/machine.hpp"
#include "pnsim/results/machine.hpp"

namespace pnsim {

struct DontCareOptions {
    /// The problem is NP-hard. After this time, or a stop, the smallest machine found so far is given, with a note.
    double seconds = 20;
    std::stop_token stop;
};

struct Reduced {
    Machine machine;  ///< of the same kind, except that the second kind becomes a Mealy machine
    ClosedCover cover;
};

/// A machine with the fewest states that does all that is specified in the part that the start reaches. Throws Error
/// if that part has don't-cares and more than 5,000 states or 40,000 moves.
[[nodiscard]] Reduced minimize_with_dont_cares(const Machine& machine, const DontCareOptions& options = {});

/// Whether `first` has every move and gives every output that `second` specifies, or else a shortest word on which it
/// does not. If both are Moore machines, the outputs of their starts count too.
[[nodiscard]] Comparison covers(const Machine& first, const Machine& second);

}  // namespace pnsim
