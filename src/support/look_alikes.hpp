// Names that a reader cannot tell apart, such as p1 with a Latin p and р1 with a Cyrillic one.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pnsim/support/symbols.hpp"

namespace pnsim {

/// How alike two names must be to count as look-alikes.
enum class Likeness : std::uint8_t {
    /// They differ only in letters that two alphabets share, in width, in raised or lowered digits, in how an accent is
    /// stored, or in characters that do not show.
    in_print,
    /// They may also differ in letter case and accents.
    but_for_case_and_accents,
};

/// The indices of the names that look alike, in pairs with the earlier first. Two ASCII names never form a pair.
[[nodiscard]] std::vector<std::pair<std::uint32_t, std::uint32_t>> look_alikes(const Symbols& names, Likeness likeness);

[[nodiscard]] bool look_alike_in_print(std::string_view one, std::string_view other);

/// For a message about two look-alikes: "only in the form of its letters: ...", with the letter if it is one.
[[nodiscard]] std::string how_it_differs(std::string_view name, std::string_view other);

}  // namespace pnsim
