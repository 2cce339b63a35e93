// Names are compared by their skeletons, in which each Cyrillic or Greek letter that has the shape of a Latin one is
// replaced by that. Letters that are merely similar, such as ρ and p or α and a, stay apart: formulas use both.
#include "support/look_alikes.hpp"

#include <algorithm>
#include <array>

#include "support/unicode.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

// Letters of one alphabet, and at the same positions the letters of another that look identical.
struct SharedLetters {
    std::u32string_view own;
    std::u32string_view twins;
};

constexpr std::array<SharedLetters, 3> shared_letters{{
    {U"АВЕКМНОРСТУХІЈЅԚԜаеорсухіјѕһԁԛԝ", U"ABEKMHOPCTYXIJSQWaeopcyxijshdqw"},  // Cyrillic and Latin
    {U"ΑΒΕΖΗΙΚΜΝΟΡΤΥΧοϳ", U"ABEZHIKMNOPTYXoj"},                                // Greek and Latin
    {U"ГПФк", U"ΓΠΦκ"},                                                        // Cyrillic and Greek
}};

bool is_greek(char32_t letter) { return letter >= 0x370 && letter < 0x400; }
bool is_cyrillic(char32_t letter) { return letter >= 0x400 && letter < 0x530; }

char32_t twin_of(char32_t letter) {
    for (const auto& [own, twins] : shared_letters) {
        if (const std::size_t at = own.find(letter); at != std::u32string_view::npos) return twins[at];
    }
    return letter;
}

std::string skeleton(std::string_view name) {
    if (is_ascii(name)) return std::string(name);
    const std::string letters = decomposed(name);
    std::string shapes;
    for (std::string_view rest = trimmed(letters); !rest.empty();)
        append_character(shapes, twin_of(take_character(rest)));
    return shapes;
}

/// Folds case and removes accents. Cyrillic letters keep their marks, which make different letters, as in и and й.
std::string without_case_and_accents(std::string_view name) {
    const std::string letters = case_folded(name);
    std::string plain;
    char32_t base = 0;
    for (std::string_view rest = trimmed(letters); !rest.empty();) {
        const char32_t character = take_character(rest);
        const bool is_accent = character >= 0x300 && character < 0x370;
        if (!is_accent) base = character;
        if (!is_accent || is_cyrillic(base)) append_character(plain, character);
    }
    return plain;
}

template <class Key>
void add_pairs(const Symbols& names, const Key& key_of, std::vector<std::pair<std::uint32_t, std::uint32_t>>& pairs) {
    Symbols keys;
    std::vector<std::uint32_t> firsts;
    for (std::uint32_t i = 0; i < names.size(); ++i) {
        const std::uint32_t number = keys.add(key_of(names[i]));
        if (number == firsts.size()) {
            firsts.push_back(i);
        } else if (!is_ascii(names[i]) || !is_ascii(names[firsts[number]])) {
            pairs.emplace_back(firsts[number], i);
        }
    }
}

std::string letter_text(char32_t letter) {
    std::string text;
    append_character(text, letter);
    if (is_cyrillic(letter)) return "Cyrillic " + quote(text);
    return (is_greek(letter) ? "Greek " : "Latin ") + quote(text);
}

}  // namespace

std::vector<std::pair<std::uint32_t, std::uint32_t>> look_alikes(const Symbols& names, Likeness likeness) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
    std::uint32_t plain_ones = 0;
    while (plain_ones < names.size() && is_ascii(names[plain_ones])) ++plain_ones;
    if (plain_ones == names.size()) return pairs;
    add_pairs(names, skeleton, pairs);
    if (likeness == Likeness::in_print) return pairs;
    // Case is folded after the skeleton is taken and also without it, since Т has a Latin twin and т has none.
    add_pairs(
        names, [](std::string_view name) { return without_case_and_accents(skeleton(name)); }, pairs);
    add_pairs(names, without_case_and_accents, pairs);
    return pairs;
}

bool look_alike_in_print(std::string_view one, std::string_view other) {
    return one != other && !(is_ascii(one) && is_ascii(other)) && skeleton(one) == skeleton(other);
}

std::string how_it_differs(std::string_view name, std::string_view other) {
    const std::string start = "only in the form of its letters";
    while (!name.empty() && !other.empty()) {
        const char32_t own = take_character(name);
        const char32_t twin = take_character(other);
        const bool are_of_two_alphabets = is_cyrillic(own) != is_cyrillic(twin) || is_greek(own) != is_greek(twin);
        if (are_of_two_alphabets && (twin_of(own) != own || twin_of(twin) != twin))
            return start + ": it has a " + letter_text(own) + " for the " + letter_text(twin);
    }
    return start + ", such as their width, case or accents, or in a character that does not show";
}

}  // namespace pnsim
