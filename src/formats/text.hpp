#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "pnsim/model/error.hpp"

namespace pnsim::formats {

[[nodiscard]] std::string read_file(const std::filesystem::path& file);

/// UTF-8 without a byte-order mark, with LF for every line ending. If `encoding` is empty, it is the one that the mark
/// or the XML declaration names, else UTF-8. Throws Error for bytes that are not text in that encoding.
[[nodiscard]] std::string decode(std::string_view bytes, std::string encoding, const SourcePosition& source);

}  // namespace pnsim::formats
