// The marks that show the load of each node in a picture.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pnsim/results/results.hpp"

namespace pnsim::graphviz {

/// How hard each node of a net works. Nodes are numbered with the places first.
struct LoadMarks {
    struct Mark {
        std::string fill;   ///< empty if it has no load
        std::string words;  ///< a line for its label, or empty
    };

    explicit LoadMarks(const Results& results);

    std::vector<Mark> nodes;
    std::optional<std::size_t> bottleneck;
};

}  // namespace pnsim::graphviz
