// Writes JSON straight to text, because building a tree first takes several times the memory and the time.
#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pnsim::report {

/// Text that is JSON already, such as an integer with more digits than a machine word holds.
struct RawJson {
    std::string text;
};

/// A JSON object under construction. Members appear in the order in which they are added, and their keys must differ.
class JsonObject {
public:
    /// The value is a number, a truth value, a text, an object, or a vector or an optional of those. An empty optional,
    /// and a number that is not finite, are null.
    template <class Value>
    JsonObject& add(std::string_view key, const Value& value) {
        begin(key);
        write(value);
        return *this;
    }

    /// Adds an array that holds `convert(item)` for each item.
    template <class Items, class Convert>
    JsonObject& add(std::string_view key, const Items& items, const Convert& convert) {
        begin(key);
        write_all(items, convert);
        return *this;
    }

    /// Returns the whole object and a line break. The text is moved out, so the object must not be used again.
    [[nodiscard]] std::string line();

private:
    void begin(std::string_view key);
    void write(double number);
    /// A name given as an option may be any bytes; those that are not UTF-8 are replaced.
    void write(std::string_view text);
    void write(const JsonObject& object);
    void write(const RawJson& json) { text_ += json.text; }

    template <std::integral Whole>
    void write(Whole value) {
        if constexpr (std::same_as<Whole, bool>) {
            text_ += value ? "true" : "false";
        } else {
            text_ += std::to_string(value);
        }
    }
    template <class Value>
    void write(const std::optional<Value>& value) {
        if (value) return write(*value);
        text_ += "null";
    }
    template <class Value>
    void write(const std::vector<Value>& values) {
        write_all(values, std::identity{});
    }
    template <class Items, class Convert>
    void write_all(const Items& items, const Convert& convert) {
        text_ += '[';
        for (const auto& item : items) {
            if (text_.back() != '[') text_ += ',';
            write(convert(item));
        }
        text_ += ']';
    }

    std::string text_ = "{";  ///< without the closing brace
};

/// Returns `make()` if `applies`, or else an empty optional, which is written as null.
template <class Make>
auto json_if(bool applies, const Make& make) {
    return applies ? std::optional(make()) : std::nullopt;
}

}  // namespace pnsim::report
