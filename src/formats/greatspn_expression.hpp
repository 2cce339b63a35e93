// Translates GreatSPN's expressions into pnsim's. GreatSPN's arithmetic is typed: integer division drops the remainder.
#pragma once

#include <cstdint>
#include <set>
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

/// Translates the expressions of one GreatSPN net.
class GreatSpnTranslator {
public:
    /// What GreatSPN expects of an attribute. Markings, multiplicities, servers and priorities are integers.
    /// A guard counts as real, since each comparison in it finds its own type.
    enum class Expected : std::uint8_t { integer, real, density };

    /// The constants and templates that are declared as integers.
    std::set<std::string> integer_names;
    /// Notes on translations that may surprise the user.
    std::set<std::string> notes;

    /// A density becomes a delay. What pnsim cannot compute becomes unknown(...). Throws Error for bad syntax.
    [[nodiscard]] std::string translate(std::string_view text, Expected expected, const SourcePosition& position);
};

}  // namespace pnsim::formats
