// The continuous-time Markov chain of a net, for those who want to see it or to solve it themselves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace pnsim {

/// The states are the markings in which time passes, in the order of a breadth-first search.
struct MarkovChain {
    /// An entry of the generator matrix Q that is not zero.
    struct Entry {
        std::size_t row = 0;
        std::size_t column = 0;
        double rate = 0;
    };

    /// The places that are part of the state. They include the hidden ones of holds and phases, and no counters.
    std::vector<std::string> places;
    std::vector<std::vector<std::int64_t>> markings;  ///< by state
    /// By state: its probability in the steady state, or at the end of a finite run.
    std::vector<double> probabilities;
    std::vector<Entry> generator;  ///< by row and then by column, with the diagonal
};

}  // namespace pnsim
