// The words in the picture of a net.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim::graphviz {

/// The kinds of transitions that look different. `general` has a distribution other than the exponential one.
enum class TransitionKind : std::uint8_t { untimed, silent, immediate, fixed, exponential, general };

struct NodeLabel {
    std::string text;     ///< its name, and a line for each setting that is shown
    std::string marking;  ///< of a place: its tokens as a number, or as a formula if that has no value yet
    double tokens = 0;    ///< the same as a number; 1 for such a formula
    TransitionKind kind = TransitionKind::untimed;
};

struct NetLabels {
    std::vector<NodeLabel> nodes;     ///< the places, and then the transitions
    std::vector<std::string> arcs;    ///< empty for the weight 1
    std::vector<std::string> legend;  ///< what holds for all timed transitions, and so is said once
};

/// Short labels give values in place of formulas, and leave out what is the default or has no effect. Whole ones give
/// every setting as it was written. The net must be flat.
[[nodiscard]] NetLabels labels_of(const Net& net, bool whole);

}  // namespace pnsim::graphviz
