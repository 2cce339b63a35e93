#include "automata/acceptor/pattern.hpp"

#include <algorithm>
#include <utility>

#include "support/unicode.hpp"

namespace pnsim::automata {
namespace {

void append_quoted(std::string& text, char32_t character, std::u32string_view special) {
    if (special.find(character) != std::u32string_view::npos) text += '\\';
    append_character(text, character);
}

/// One character, or a class such as [a-dx].
std::string class_of_characters(std::u32string characters) {
    std::ranges::sort(characters);
    characters.erase(std::unique(characters.begin(), characters.end()), characters.end());
    std::string text;
    // A blank goes in brackets, so that it is not lost at the end of a file.
    if (characters.size() == 1 && characters[0] > ' ') {
        append_quoted(text, characters[0], U"\\()|*+?[]{}^$ε∅");
        return text;
    }
    for (std::size_t first = 0, end = 0; first < characters.size(); first = end) {
        for (++end; end < characters.size() && characters[end] == characters[end - 1] + 1;) ++end;
        constexpr std::u32string_view special = U"\\[]^-ε∅";
        append_quoted(text, characters[first], special);
        if (end - first > 2) text += '-';
        if (end - first > 1) append_quoted(text, characters[end - 1], special);
    }
    return "[" + text + "]";
}

}  // namespace

Pattern Pattern::of_empty_word() {
    Pattern pattern;
    pattern.has_empty_word_ = true;
    return pattern;
}

Pattern Pattern::of_character(char32_t character) {
    Pattern pattern;
    pattern.characters_ = {character};
    return pattern;
}

Pattern Pattern::of_alternative(Alternative alternative) {
    Pattern pattern;
    pattern.length_ = alternative.text.size();
    pattern.alternatives_.push_back(std::move(alternative));
    return pattern;
}

Pattern Pattern::path(const Pattern& before, const Pattern& loop, const Pattern& after) {
    std::vector<const Pattern*> parts{&before, &after};
    Pattern repetition;
    if (loop.size() > 0) {
        // Beside x*, an x makes x+, and an x? adds nothing.
        const auto same = std::ranges::find_if(
            parts, [&](const Pattern* part) { return part->size() == loop.size() && part->choice() == loop.choice(); });
        repetition = loop.repeated(same == parts.end() || (*same)->is_nullable() ? '*' : '+');
        if (same == parts.end()) {
            parts.insert(parts.begin() + 1, &repetition);
        } else {
            *same = &repetition;
        }
    }
    std::erase_if(parts, [](const Pattern* part) { return part->size() == 0; });
    if (parts.size() < 2) return parts.empty() ? of_empty_word() : *parts.front();
    Alternative joined{.is_nullable = std::ranges::all_of(parts, &Pattern::is_nullable)};
    for (const Pattern* part : parts) joined.text += part->factor();
    return of_alternative(std::move(joined));
}

void Pattern::add(Pattern other) {
    // Only the first few are searched for repeats, which keeps a long list of words from taking quadratic time.
    constexpr std::size_t most_searched = 32;
    has_empty_word_ = has_empty_word_ || other.has_empty_word_;
    for (const char32_t character : other.characters_) {
        if (std::u32string_view(characters_).substr(0, most_searched).find(character) == std::u32string_view::npos)
            characters_ += character;
    }
    for (Alternative& alternative : other.alternatives_) {
        const auto end =
            alternatives_.begin() + static_cast<std::ptrdiff_t>(std::min(most_searched, alternatives_.size()));
        if (std::find(alternatives_.begin(), end, alternative) != end) continue;
        length_ += alternative.text.size();
        alternatives_.push_back(std::move(alternative));
    }
}

bool Pattern::is_nullable() const {
    return has_empty_word_ || std::ranges::any_of(alternatives_, &Alternative::is_nullable);
}

bool Pattern::is_repetition() const {
    return characters_.empty() && alternatives_.size() == 1 && alternatives_.front().is_repetition;
}

std::string Pattern::choice() const {
    std::string text = characters_.empty() ? "" : class_of_characters(characters_);
    for (const Alternative& alternative : alternatives_) text.append(text.empty() ? "" : "|").append(alternative.text);
    return text;
}

std::string Pattern::atom() const { return alternatives_.empty() ? choice() : "(" + choice() + ")"; }

std::string Pattern::factor() const {
    if (size() == 0) return {};
    if (has_empty_word_ && std::ranges::none_of(alternatives_, &Alternative::is_nullable))
        return is_repetition() ? repeated('*').choice() : atom() + "?";
    return alternatives_.size() == 1 && characters_.empty() ? choice() : atom();
}

Pattern Pattern::repeated(char mark) const {
    std::string text = is_repetition() ? choice() : atom() + mark;
    text.back() = mark;
    return of_alternative({std::move(text), mark == '*', true});
}

std::string Pattern::text() const {
    if (size() == 0) return has_empty_word_ ? "ε" : "∅";
    return has_empty_word_ ? factor() : choice();
}

}  // namespace pnsim::automata
