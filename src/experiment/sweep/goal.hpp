// The goals that a sweep searches for, such as "service_level >= 0.8".

#pragma once

#include <string>
#include <string_view>

#include "pnsim/model/net.hpp"
#include "pnsim/results/sweep.hpp"
#include "statistics/figures.hpp"

namespace pnsim::experiment {

/// A search tests many intervals, some repeatedly, so a verdict needs a margin of more than one half-width.
constexpr double margin_in_half_widths = 1.5;

/// Ensures that the flat net has a measure named `figure`. If it has none, that text is added as an expression.
void require_measure(Net& net, const std::string& figure, const SourcePosition& position);

/// A measure compared with a constant.
class Goal {
public:
    /// Adds the measure to the flat net if it is missing. Throws Error unless the text is one comparison.
    Goal(std::string_view text, Net& net, const SourcePosition& position = SourcePosition::in("`SweepOptions::goals`"));

    [[nodiscard]] GoalVerdict verdict(const Results& results) const;
    /// Judges one value of the measure, such as that of an interval.
    [[nodiscard]] GoalVerdict verdict(const Estimate& found) const;
    [[nodiscard]] const std::string& measure() const { return figure_; }
    [[nodiscard]] double bound() const { return bound_; }
    [[nodiscard]] bool is_lower_bound() const { return above_; }
    /// A measure far below a lower bound needs little relative precision: 0.001 clearly misses a goal of 0.8.
    [[nodiscard]] statistics::PrecisionTarget precision_target() const { return {figure_, above_ ? bound_ : 0}; }
    [[nodiscard]] Focus focus() const {
        return {figure_, is_plain_ ? std::optional(bound_) : std::nullopt, text_, above_};
    }

private:
    std::string text_;
    std::string figure_;
    double bound_ = 0;
    bool is_plain_ = false;  ///< the bound is a number, and so the same at every point
    bool above_ = false;
    bool or_equal_ = false;
};

}  // namespace pnsim::experiment
