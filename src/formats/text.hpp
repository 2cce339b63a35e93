// Decodes the bytes of a file into lines of UTF-8.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "pnsim/formats/load.hpp"

namespace pnsim::formats {

/// UTF-8 without a byte-order mark, with LF for every line ending. If `encoding` is empty, it is the one that the mark
/// or the XML declaration names, else UTF-8. Throws Error for bytes that are not text in that encoding.
[[nodiscard]] std::string decode(std::string_view bytes, std::string encoding, const SourcePosition& source);

/// Reads and decodes a file. Every reader opens its files through this.
[[nodiscard]] std::string load_text(const std::filesystem::path& file, const LoadOptions& options);

/// Removes the first line from the text, and returns it without its line ending.
std::string_view take_line(std::string_view& text);

}  // namespace pnsim::formats
