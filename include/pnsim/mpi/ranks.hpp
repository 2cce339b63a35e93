// In the library pnsim::mpi, which is built only where MPI is installed.
#pragma once

#include <memory>

#include "pnsim/experiment/ranks.hpp"

namespace pnsim {

/// All ranks of MPI_COMM_WORLD, on a communicator of their own. It starts MPI unless the program has done so, with
/// MPI_THREAD_SERIALIZED at least, and then also ends it. Throws std::runtime_error if MPI cannot serve threads.
[[nodiscard]] std::unique_ptr<Ranks> start_mpi();

}  // namespace pnsim

/// The same, for a program that loads this code only on request. The caller owns the result.
extern "C" pnsim::Ranks* pnsim_start_mpi();
