// Numbers as different countries write them: 1,300.25 and 1.300,25, or with blanks or apostrophes between thousands.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "pnsim/model/error.hpp"

namespace pnsim::formats {

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool starts_with_digit(std::string_view text) {
    return !text.empty() && is_digit(text.front());
}

/// Whether the whole text is a number in some country's way of writing.
[[nodiscard]] bool is_numeral(std::string_view text);

/// The parts of "1 300,25 ms". Either may be empty.
struct Quantity {
    std::string_view numeral;
    std::string_view unit;
};
[[nodiscard]] Quantity split_quantity(std::string_view text);

/// Learns from a set of numbers whether the decimal mark is a point or a comma, so that it can read ambiguous ones.
class NumberStyle {
public:
    /// With `points_may_group`, 1.300 may mean 1300, unless other numbers show that it does not.
    explicit NumberStyle(bool points_may_group = false) : points_may_group_(points_may_group) {}

    void learn_from(std::string_view cell);
    [[nodiscard]] bool saw_decimal_point() const { return saw_decimal_point_; }
    [[nodiscard]] bool saw_decimal_comma() const { return saw_decimal_comma_; }

    /// Rewrites the number with a decimal point and no other mark, or returns nothing if the text is not a number.
    /// Throws Error if it is ambiguous, as 1,300 can be.
    [[nodiscard]] std::optional<std::string> plain(std::string_view text, const SourcePosition& position) const;
    /// The same as `plain`, but it gives the number.
    [[nodiscard]] std::optional<double> value_of(std::string_view text, const SourcePosition& position) const;

private:
    bool points_may_group_;
    bool saw_decimal_point_ = false;
    bool saw_decimal_comma_ = false;
};

/// A number or an expression, with a point for each decimal comma. Throws Error for one that could be read in two ways.
[[nodiscard]] std::string with_decimal_points(std::string_view cell, const SourcePosition& position,
                                              const NumberStyle& style = NumberStyle());

}  // namespace pnsim::formats
