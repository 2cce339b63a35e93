// A summary of a net as it was read.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "pnsim/support/diagnostic.hpp"

namespace pnsim {

/// A net as it was understood, for its author to check.
struct Description {
    /// A place or a transition.
    struct Node {
        std::string name;
        std::string arcs;      ///< of a transition: "queue, idle -> busy"
        std::string settings;  ///< those that are not the default
    };
    /// A parameter or a measure.
    struct Definition {
        std::string name;
        std::string expression;
    };
    /// A flow of customers, which the model declares or pnsim inferred.
    struct Flow {
        std::string name;
        bool inferred = false;
        std::vector<std::string> places;
    };

    std::string name;
    std::string dialect;
    std::string time_unit;
    std::vector<Node> places;
    std::vector<Node> transitions;
    std::size_t timed_transitions = 0;
    std::size_t arcs = 0;
    std::size_t inhibitor_arcs = 0;
    long double initial_tokens = 0;  ///< the sum may pass 64 bits
    std::vector<Definition> parameters;
    std::vector<Definition> measures;
    std::vector<Flow> flows;
    Notes notes;
    std::vector<std::string> classes;    ///< of customers; the first has the number 1
    std::vector<Definition> attributes;  ///< each with the value that it has until it is assigned
};

}  // namespace pnsim
