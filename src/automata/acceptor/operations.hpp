// What `describe`, `minimize` and `compare` do with acceptors.
#pragma once

#include "pnsim/automata/operations.hpp"

namespace pnsim::automata {

[[nodiscard]] MachineDescription describe_acceptor(const Machine& acceptor);
[[nodiscard]] Minimized minimize_acceptor(const Machine& acceptor, const MinimizeOptions& options);
[[nodiscard]] Comparison compare_languages(const Machine& first, const Machine& second, const AcceptorLimits& limits);

}  // namespace pnsim::automata
