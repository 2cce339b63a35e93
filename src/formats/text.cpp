#include "formats/text.hpp"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <memory>
#include <system_error>

#include "model/words.hpp"
#include "pnsim/formats/load.hpp"

namespace pnsim::formats {
namespace {

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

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

}  // namespace

std::string read_file(const std::filesystem::path& file) {
    const SourcePosition position = SourcePosition::in(file.string());
    const auto too_large = [&] { return Error(position, "the file is larger than 512 MiB", "Split the model"); };
    std::error_code unknown;
    if (std::filesystem::is_directory(file, unknown)) throw Error(position, "this is a folder", "Name a file in it");
    std::ifstream stream(file, std::ios::binary);
    if (!stream)
        throw Error(position, "cannot open the file: " + std::generic_category().message(errno), "Check the path");
    if (const auto size = std::filesystem::file_size(file, unknown); !unknown && size > LoadOptions::largest_file)
        throw too_large();
    std::string bytes;
    if (const auto size = std::filesystem::file_size(file, unknown); !unknown) bytes.reserve(size);
    std::string block(1U << 16U, '\0');
    while (stream.read(block.data(), std::ssize(block)) || stream.gcount() > 0) {
        bytes.append(block, 0, static_cast<std::size_t>(stream.gcount()));
        if (bytes.size() > LoadOptions::largest_file) throw too_large();  // a pipe has no size
    }
    if (stream.bad()) throw Error(position, "cannot read the file: " + std::generic_category().message(errno));
    return bytes;
}

std::string decode(std::string_view bytes, std::string encoding, const SourcePosition& source) {
    if (encoding.empty()) encoding = named_encoding(bytes);
    iconv_t opened = iconv_open("UTF-8", encoding.c_str());
    if (opened ==
        reinterpret_cast<iconv_t>(-1)) {  // NOLINT(*-reinterpret-cast, *-int-to-ptr): iconv's word for failure
        throw Error(source, "the encoding " + quote(encoding) + " is unknown",
                    "Name one that `iconv -l` lists with --encoding");
    }
    const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
    std::string text;
    text.reserve(bytes.size());
    char* in = const_cast<char*>(bytes.data());  // NOLINT(*-const-cast): iconv does not write there
    std::string block(1U << 16U, '\0');
    bool valid = true;
    for (std::size_t left = bytes.size(); left > 0 && valid;) {
        char* out = block.data();
        std::size_t room = block.size();
        valid = iconv(converter.get(), &in, &left, &out, &room) != static_cast<std::size_t>(-1) || errno == E2BIG;
        text.append(block.data(), out);
    }
    if (text.starts_with(utf8_mark)) text.erase(0, utf8_mark.size());
    unify_line_ends(text);
    if (const auto end = std::ranges::find(text, '\0'); !valid || end != text.end()) {
        throw Error(source.at_line(1 + static_cast<int>(std::count(text.begin(), end, '\n'))),
                    "these bytes are not " + printable(encoding) + " text",
                    "Save the file as UTF-8, or name its encoding, as in --encoding windows-1252");
    }
    return text;
}

}  // namespace pnsim::formats
