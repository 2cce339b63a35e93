// Writes the keys, numbers and strings of a JSON object.
#include "report/json_object.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

namespace pnsim::report {

std::string JsonObject::line() { return std::move(text_) + "}\n"; }

void JsonObject::begin(std::string_view key) {
    constexpr std::size_t room_for_an_estimate = 96;
    if (text_.size() > 1) {
        text_ += ',';
    } else {
        text_.reserve(room_for_an_estimate);
    }
    write(key);
    text_ += ':';
}

void JsonObject::write(double number) {
    if (!std::isfinite(number)) {
        text_ += "null";
        return;
    }
    std::array<char, 32> digits{};
    char* const end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), number);
    text_.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
    // A whole number gets ".0", so that a typed reader always sees a floating-point number here.
    if (std::none_of(digits.data(), end, [](char c) { return c == '.' || c == 'e'; })) text_ += ".0";
}

void JsonObject::write(std::string_view text) {
    const auto is_plain = [](unsigned char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    if (std::ranges::all_of(text, is_plain)) {
        ((text_ += '"') += text) += '"';
    } else {
        text_ += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }
}

void JsonObject::write(const JsonObject& object) { (text_ += object.text_) += '}'; }

}  // namespace pnsim::report
