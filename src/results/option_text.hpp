// Builds the text of Provenance::options.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <string_view>

namespace pnsim {

/// Collects options as they would be written on the command line.
class OptionText {
public:
    template <class Number>
    OptionText& number(std::string_view option, Number value) {
        text += fmt::format("{}{} {}", text.empty() ? "" : " ", option, value);
        return *this;
    }
    template <class Number>
    OptionText& number(std::string_view option, const std::optional<Number>& value) {
        return value ? number(option, *value) : *this;
    }
    OptionText& words(std::string_view option, std::string_view value) {
        return number(option, fmt::format("'{}'", value));
    }

    std::string text;
};

}  // namespace pnsim
