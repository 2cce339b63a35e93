// The table of an acceptor: how it is told from one with outputs, and what its marks and cells mean.
#pragma once

#include <optional>
#include <string_view>

#include "formats/table.hpp"
#include "pnsim/model/machine.hpp"

namespace pnsim::formats {

/// The name of a state in a heading, and the marks before it.
struct Marked {
    std::string_view name;  ///< as written, perhaps with an apostrophe
    bool is_start = false;
    bool accepts = false;
};

/// Takes -> or → and * off the front of a cell, in either order.
[[nodiscard]] Marked marks_in(std::string_view cell);

/// Whether an acceptor's table would take the name for a setting, a mark or ε, unless it has an apostrophe.
[[nodiscard]] bool is_word_of_acceptors(std::string_view name);

[[nodiscard]] bool looks_like_acceptor(const Sheet& sheet);
/// Nothing if the sheet is not an acceptor's. Throws Error if it is, but is broken.
[[nodiscard]] std::optional<Machine> read_acceptor_table(const Sheet& sheet);

}  // namespace pnsim::formats
