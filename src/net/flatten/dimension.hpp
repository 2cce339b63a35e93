// Dimensional analysis with time as the only dimension: which expressions are times, which rates and which neither.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim::net {

[[nodiscard]] inline bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

/// The power of time in a quantity, and how certain that is.
struct Dimension {
    /// The evidence for the power, from the weakest to the strongest.
    enum class Basis : std::uint8_t {
        number,     ///< a literal, which takes the dimension of whatever it is added to
        plain,      ///< a parameter without a unit, which may be a count, a time or a rate
        count,      ///< tokens, or a truth value
        some_unit,  ///< a value with a unit, times a plain parameter that is assumed to have none
        unit,
    };

    Basis basis = Basis::number;
    double power = 0;  ///< of time: 1 for a time, -1 for a rate

    [[nodiscard]] bool has_unit() const { return basis >= Basis::some_unit; }
    [[nodiscard]] bool is_certain() const { return basis != Basis::plain && basis != Basis::some_unit; }
};

/// Gives the dimension of a parameter, or nothing if there is none of that name.
using DimensionOfParameter = std::function<std::optional<Dimension>(const std::string&)>;

/// For each term, the dimension of the tree that ends there.
[[nodiscard]] std::vector<Dimension> dimensions_in(Syntax tree, const DimensionOfParameter& parameter);

/// The name without its subscripts, since all members of an array have one dimension.
[[nodiscard]] std::string array_name(std::string_view name);

/// The powers of time that a module's parameters must have, as far as their use shows, by array name.
using Powers = std::unordered_map<std::string, double>;

/// Infers the powers of a module's parameters. `inner` must give those of each module that this one uses.
[[nodiscard]] Powers powers_in(const Net& module, const std::function<const Powers&(const Net&)>& inner);

}  // namespace pnsim::net
