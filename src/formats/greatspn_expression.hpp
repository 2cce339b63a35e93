// Translates GreatSPN's expressions into pnsim's. GreatSPN's arithmetic is typed: integer division drops the remainder.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "pnsim/model/error.hpp"

namespace pnsim::formats {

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
