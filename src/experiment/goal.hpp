#pragma once

#include <string>
#include <string_view>

#include "pnsim/model/net.hpp"
#include "pnsim/results/sweep.hpp"

namespace pnsim::experiment {

/// Makes sure that the flat net has a measure named `figure`: one of its own, or else that text as an expression.
void require_measure(Net& net, const std::string& figure, const SourcePosition& position);

/// A measure compared with a constant.
class Goal {
public:
    /// Gives the flat net the measure, if it lacks it. Throws Error unless the text is one comparison.
    Goal(std::string_view text, Net& net);

    [[nodiscard]] GoalVerdict verdict(const Results& results) const;

private:
    std::string figure_;
    double bound_ = 0;
    bool above_ = false;
    bool or_equal_ = false;
};

}  // namespace pnsim::experiment
