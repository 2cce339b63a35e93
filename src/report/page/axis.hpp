// The scale of one axis of a chart, and the fitting of text into a chart's room.
#pragma once

#include <cmath>
#include <string>
#include <vector>

namespace pnsim::report {

/// The range of values on one axis, and the distance between its ticks.
struct Axis {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    double step = 1;
    bool is_whole = true;

    void include(double value);
    /// Widens an empty range, and chooses a round step that divides the range into at most `max_steps` parts.
    void choose_step(double max_steps);
    /// The same for moments in units of that many seconds, with a step such as 15 minutes or 6 hours.
    void choose_clock_step(double max_steps, double seconds);
    [[nodiscard]] std::vector<double> ticks() const;
    /// Where the value lies, from 0 at the low end to 1 at the high end.
    [[nodiscard]] double share(double value) const;
};

/// Cuts the text to the width of `most` Latin letters, with an ellipsis. A unit in brackets at its end is kept.
[[nodiscard]] std::string shortened(const std::string& text, std::size_t most);
/// Breaks the text at blanks into lines of at most `most` letters. What does not fit `max_lines` is cut.
[[nodiscard]] std::vector<std::string> in_lines(const std::string& text, std::size_t most, std::size_t max_lines);

}  // namespace pnsim::report
