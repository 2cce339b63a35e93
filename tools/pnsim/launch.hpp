#pragma once

#include <functional>
#include <stop_token>

#include "command.hpp"
#include "pnsim/experiment/ranks.hpp"

namespace pnsim::cli {

/// What a long command works under: Ctrl-C and, with --mpi, the other processes.
struct Launch {
    std::stop_token stop;
    Ranks* ranks = nullptr;

    /// Only one process prints and writes files.
    [[nodiscard]] bool speaks() const { return ranks == nullptr || ranks->rank() == 0; }
};

/// An error on any rank ends them all, and rank 0 alone reports it.
[[nodiscard]] Exit launched(const Arguments& arguments, const std::function<Exit(const Launch&)>& command);

}  // namespace pnsim::cli
