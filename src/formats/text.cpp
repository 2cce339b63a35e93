#include "formats/text.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <functional>
#include <memory>
#include <numeric>
#include <system_error>

#include "support/words.hpp"

namespace pnsim::formats {
namespace {

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

/// Converts `bytes`, up to the first invalid sequence, and appends the result. Returns whether all were valid.
bool append_converted(iconv_t converter, std::string_view bytes, std::string& text) {
    char* in = const_cast<char*>(bytes.data());  // NOLINT(*-const-cast): iconv does not write there
    std::array<char, 1U << 16U> block;           // NOLINT(*-member-init): it is only written to
    bool valid = true;
    for (std::size_t left = bytes.size(); left > 0 && valid;) {
        char* out = block.data();
        std::size_t room = block.size();
        valid = iconv(converter, &in, &left, &out, &room) != static_cast<std::size_t>(-1) || errno == E2BIG;
        text.append(block.data(), out);
    }
    // Some encodings, such as windows-1258, hold a letter back to see whether an accent follows it.
    char* out = block.data();
    std::size_t room = block.size();
    iconv(converter, nullptr, nullptr, &out, &room);
    text.append(block.data(), out);
    return valid;
}

/// The encoding that a byte-order mark or an XML declaration names, or else UTF-8.
std::string named_encoding(std::string_view bytes) {
    if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return "UTF-16";
    const std::string_view start = trimmed(bytes.substr(0, 256));
    const std::string_view declaration = start.starts_with("<?xml") ? start.substr(0, start.find("?>")) : "";
    const std::size_t opening = declaration.find_first_of("\"'", declaration.find("encoding"));
    if (opening == std::string_view::npos) return "UTF-8";
    const std::string_view rest = declaration.substr(opening + 1);
    return std::string(rest.substr(0, rest.find_first_of("\"'")));
}

void unify_line_ends(std::string& text) {
    if (text.find('\r') == std::string::npos) return;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i] == '\r' ? '\n' : text[i];
    }
    text.resize(kept);
}

std::string read_file(const std::filesystem::path& file) {
    const SourcePosition position = SourcePosition::in(file.string());
    const auto too_large = [&] { return Error(position, "the file is larger than 512 MiB", "Split the model"); };
    std::error_code unknown;
    if (std::filesystem::is_directory(file, unknown)) throw Error(position, "this is a folder", "Name a file in it");
    std::ifstream stream(file, std::ios::binary);
    if (!stream)
        throw Error(position, "cannot open the file: " + std::generic_category().message(errno), "Check the path");
    std::string bytes;
    if (const auto size = std::filesystem::file_size(file, unknown); !unknown) {
        if (size > LoadOptions::largest_file) throw too_large();
        bytes.reserve(size);
    }
    std::string block(1U << 16U, '\0');
    while (stream.read(block.data(), std::ssize(block)) || stream.gcount() > 0) {
        bytes.append(block, 0, static_cast<std::size_t>(stream.gcount()));
        if (bytes.size() > LoadOptions::largest_file) throw too_large();  // a pipe has no size
    }
    if (stream.bad()) throw Error(position, "cannot read the file: " + std::generic_category().message(errno));
    return bytes;
}

}  // namespace

std::string decode(std::string_view bytes, std::string encoding, const SourcePosition& source) {
    if (encoding.empty()) encoding = named_encoding(bytes);
    iconv_t converter = iconv_open("UTF-8", encoding.c_str());
    // NOLINTNEXTLINE(*-reinterpret-cast, *-int-to-ptr): this is how iconv reports a failure
    if (converter == reinterpret_cast<iconv_t>(-1)) {
        throw Error(source, "the encoding " + quote(encoding) + " is unknown",
                    "Name one that `iconv -l` lists with `LoadOptions::encoding`");
    }
    const std::unique_ptr<void, int (*)(iconv_t)> owner(converter, iconv_close);
    std::string text;
    text.reserve(bytes.size());
    // ASCII is UTF-8 already, and copying it is many times faster than converting it.
    const bool is_plain =
        encoding == "UTF-8" && std::accumulate(bytes.begin(), bytes.end(), std::uint8_t{},
                                               // NOLINTNEXTLINE(modernize-use-transparent-functors): bytes.
                                               std::bit_or<std::uint8_t>()) < 0x80;
    if (is_plain) text = bytes;
    const bool valid = is_plain || append_converted(converter, bytes, text);
    if (text.starts_with(utf8_mark)) text.erase(0, utf8_mark.size());
    unify_line_ends(text);
    if (const std::size_t end = text.find('\0'); !valid || end != std::string::npos) {
        throw Error(
            source.at_line(1 + static_cast<int>(std::ranges::count(std::string_view(text).substr(0, end), '\n'))),
            "these bytes are not " + printable(encoding) + " text",
            "Save the file as UTF-8, or name its encoding with `LoadOptions::encoding`. That depends on the language: "
            "windows-1251 for Cyrillic, windows-1250 for Central Europe, windows-1252 for Western Europe, "
            "windows-1253 for Greek, gb18030 for Chinese or cp932 for Japanese; `iconv -l` lists them all");
    }
    return text;
}

std::string load_text(const std::filesystem::path& file, const LoadOptions& options) {
    if (options.before_reading) options.before_reading(file);
    return decode(read_file(file), options.encoding, SourcePosition::in(file.string()));
}

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    return line;
}

}  // namespace pnsim::formats
