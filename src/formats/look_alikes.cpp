// The C library knows a plain spelling for each such letter, which iconv gives under a Unicode locale.
#include "formats/look_alikes.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <clocale>
#include <cwchar>
#include <cwctype>
#include <memory>
#include <string>
#include <type_traits>

#include "formats/converter.hpp"
#include "model/words.hpp"

namespace pnsim::formats {
namespace {

bool is_ascii(std::string_view name) {
    return std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; });
}

/// Puts this thread under a Unicode locale while it lives.
class PlainSpelling {
public:
    PlainSpelling() : before_(uselocale(unicode_.get())) {}
    PlainSpelling(const PlainSpelling&) = delete;
    PlainSpelling(PlainSpelling&&) = delete;
    PlainSpelling& operator=(const PlainSpelling&) = delete;
    PlainSpelling& operator=(PlainSpelling&&) = delete;
    ~PlainSpelling() { uselocale(before_); }

    /// In lower case. A letter that has none stands as its number.
    [[nodiscard]] std::string of(std::string_view name) const {
        if (is_ascii(name) || !to_ascii_.is_open()) return lower_case(name);
        std::string plain;
        for (std::mbstate_t state{}; !name.empty();) {
            wchar_t letter = 0;
            const std::size_t size = std::mbrtowc(&letter, name.data(), name.size(), &state);  // NOLINT(*-mt-unsafe)
            if (size == 0 || size > name.size()) return plain.append(name);
            name.remove_prefix(size);
            const std::wint_t small = std::towlower(letter);
            const auto lower = std::bit_cast<std::array<char, sizeof(wchar_t)>>(small);
            std::string spelt;
            const bool has_one =
                to_ascii_.append({lower.data(), lower.size()}, spelt) && (spelt != "?" || letter == L'?');
            plain += has_one ? lower_case(spelt) : "\x01" + std::to_string(small) + ";";
        }
        return std::string(trimmed(plain));
    }

private:
    std::unique_ptr<std::remove_pointer_t<locale_t>, void (*)(locale_t)> unicode_{
        newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr), freelocale};
    locale_t before_;
    Converter to_ascii_{"ASCII//TRANSLIT", "WCHAR_T"};
};

}  // namespace

std::vector<std::pair<std::uint32_t, std::uint32_t>> look_alikes(const Symbols& names) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
    std::uint32_t plain_ones = 0;
    while (plain_ones < names.size() && is_ascii(names[plain_ones])) ++plain_ones;
    if (plain_ones == names.size()) return pairs;
    const PlainSpelling spelling;
    Symbols spellings;
    std::vector<std::uint32_t> firsts;
    for (std::uint32_t i = 0; i < names.size(); ++i) {
        const std::uint32_t number = spellings.add(spelling.of(names[i]));
        if (number == firsts.size()) {
            firsts.push_back(i);
        } else if (!is_ascii(names[i]) || !is_ascii(names[firsts[number]])) {
            pairs.emplace_back(firsts[number], i);
        }
    }
    return pairs;
}

}  // namespace pnsim::formats
