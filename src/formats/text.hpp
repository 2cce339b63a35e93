// From a file's bytes to lines of UTF-8.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "pnsim/formats/load.hpp"

namespace pnsim::formats {

/// UTF-8 without a byte-order mark, with LF for every line ending. If `encoding` is empty, it is the one that the mark
/// or the XML declaration names, else UTF-8. Throws Error for bytes that are not text in that encoding.
[[nodiscard]] std::string decode(std::string_view bytes, std::string encoding, const SourcePosition& source);

/// The same of a file's bytes. Every reader opens its files through this.
[[nodiscard]] std::string load_text(const std::filesystem::path& file, const LoadOptions& options);

/// Takes the first line off the text, and gives it without its end.
std::string_view take_line(std::string_view& text);

}  // namespace pnsim::formats
