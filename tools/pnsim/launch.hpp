// Sets up Ctrl-C and MPI around a long command.
#pragma once

#include <functional>
#include <stop_token>

#include "command.hpp"
#include "pnsim/experiment/ranks.hpp"

namespace pnsim::cli {

/// The context of a long command: the stop token of Ctrl-C and, with --mpi, the other processes.
struct Launch {
    std::stop_token stop;
    Ranks* ranks = nullptr;

    /// Whether this is the one process that prints and writes files.
    [[nodiscard]] bool speaks() const { return ranks == nullptr || ranks->rank() == 0; }
};

/// Runs the command in that context. An error on any rank ends them all, and only rank 0 reports it.
[[nodiscard]] Exit launched(const Arguments& arguments, const std::function<Exit(const Launch&)>& command);

}  // namespace pnsim::cli
