// Wraps the calls of utf8proc.

#include "support/unicode.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "pnsim/support/escape.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
    return reinterpret_cast<const utf8proc_uint8_t*>(text.data());  // NOLINT(*-reinterpret-cast): both are bytes
}

/// Normalises the text to NFKD, with further options of utf8proc. Text that is not UTF-8 is returned unchanged.
std::string mapped(std::string_view text, int more_options) {
    const auto options =
        static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE | more_options);
    utf8proc_uint8_t* bytes = nullptr;
    const utf8proc_ssize_t size = utf8proc_map(bytes_of(text), std::ssize(text), &bytes, options);
    const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
    return size < 0 ? std::string(text) : std::string(bytes, bytes + size);
}

}  // namespace

bool is_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

char32_t take_character(std::string_view& text) {
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(bytes_of(text), std::ssize(text), &character);
    text.remove_prefix(size > 0 ? static_cast<std::size_t>(size) : 1);
    return size > 0 ? static_cast<char32_t>(character) : replacement_character;
}

void append_character(std::string& text, char32_t character) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    const utf8proc_ssize_t size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(character), bytes.data());
    text.append(bytes.begin(), bytes.begin() + size);
}

bool is_control(char32_t character) {
    const utf8proc_property_t* const property = utf8proc_get_property(static_cast<utf8proc_int32_t>(character));
    constexpr std::array categories{UTF8PROC_CATEGORY_CC, UTF8PROC_CATEGORY_ZL, UTF8PROC_CATEGORY_ZP};
    constexpr std::array directions{UTF8PROC_BIDI_CLASS_LRE, UTF8PROC_BIDI_CLASS_RLE, UTF8PROC_BIDI_CLASS_LRO,
                                    UTF8PROC_BIDI_CLASS_RLO, UTF8PROC_BIDI_CLASS_PDF, UTF8PROC_BIDI_CLASS_LRI,
                                    UTF8PROC_BIDI_CLASS_RLI, UTF8PROC_BIDI_CLASS_FSI, UTF8PROC_BIDI_CLASS_PDI};
    return std::ranges::count(categories, property->category) + std::ranges::count(directions, property->bidi_class) >
           0;
}

std::size_t display_width(std::string_view text) {
    if (is_ascii(text)) return text.size();
    std::size_t width = 0;
    while (!text.empty()) width += utf8proc_charwidth(static_cast<utf8proc_int32_t>(take_character(text)));
    return width;
}

std::string decomposed(std::string_view text) { return is_ascii(text) ? std::string(text) : mapped(text, 0); }

std::string case_folded(std::string_view text) {
    return is_ascii(text) ? lower_case(text) : mapped(text, UTF8PROC_CASEFOLD);
}

std::string escape_controls(std::string_view text) {
    const auto is_plain = [](char c) { return (c >= ' ' && c <= '~') || c == '\n' || c == '\t'; };
    std::string safe;
    safe.reserve(text.size());
    while (true) {
        const auto plain = static_cast<std::size_t>(std::ranges::find_if_not(text, is_plain) - text.begin());
        safe += text.substr(0, plain);
        text.remove_prefix(plain);
        if (text.empty()) return safe;
        const char32_t character = take_character(text);
        if (is_control(character) || character == replacement_character) {
            safe += fmt::format("\\u{:04x}", static_cast<unsigned>(character));
        } else {
            append_character(safe, character);
        }
    }
}

}  // namespace pnsim
