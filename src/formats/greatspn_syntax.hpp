// The syntax of GreatSPN's expressions.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/model/error.hpp"

namespace pnsim::formats {

/// A node of the syntax tree of a GreatSPN expression.
struct GreatSpnTree {  // NOLINT(misc-no-recursion): the parser limits the depth
    enum class Kind : std::uint8_t {
        number,
        name,
        marking,   ///< `#text`
        brackets,  ///< around its one operand
        prefix,    ///< `-` or `!`
        chain,     ///< operands with operators of one precedence between them, grouped from the left
        call,      ///< `text[...]`; `when c: a; ever b;` is a call of If
    };

    Kind kind = Kind::number;
    std::string text;
    std::vector<GreatSpnTree> operands;
    std::vector<std::string_view> operators;  ///< of a chain
};

/// Throws Error unless the whole text is one expression.
[[nodiscard]] GreatSpnTree parse_greatspn(std::string_view text, const SourcePosition& position);

}  // namespace pnsim::formats
