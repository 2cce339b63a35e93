// Builds the text of Provenance::options.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <string_view>

namespace pnsim {

/// Collects options as keys, each after two hyphens, and their values. This is a stored format: a sweep resumes only
/// from points with the same text, so no key may ever change, whatever a program calls the option.
class OptionText {
public:
    OptionText& key(std::string_view option) {
        text.append(text.empty() ? "--" : " --").append(option);
        return *this;
    }
    template <class Number>
    OptionText& number(std::string_view option, Number value) {
        key(option).text += fmt::format(" {}", value);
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
