#pragma once

#include <string>
#include <vector>

#include "pnsim/model/error.hpp"

namespace pnsim {

/// Points to try, one by one, in place of every combination.
struct SweepPlan {
    struct Row {
        std::vector<std::string> values;  ///< one for each factor
        SourcePosition position;
        std::string signs;  ///< in a two-level plan, '-' or '+' for each factor
    };

    std::string name;  ///< such as "2^(5-1) factorial plan of resolution V"
    std::vector<std::string> factors;
    std::vector<std::string> labels;  ///< those of the factors that only name a row, and change nothing
    std::vector<Row> rows;
    std::vector<std::string> generators;  ///< of a fraction, such as "e = a*b*c*d"
    std::vector<std::string> notes;
};

}  // namespace pnsim
