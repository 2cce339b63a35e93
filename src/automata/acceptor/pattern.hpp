// Regular expressions as text, joined with no more brackets than they need.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace pnsim::automata {

/// A choice among single characters, longer alternatives and the empty word. With none of them it is ∅.
class Pattern {
public:
    [[nodiscard]] static Pattern of_empty_word();
    [[nodiscard]] static Pattern of_character(char32_t character);
    /// `before`, any number of `loop`, and then `after`. Only `loop` may be ∅.
    [[nodiscard]] static Pattern path(const Pattern& before, const Pattern& loop, const Pattern& after);

    /// Adds the other's alternatives to its own.
    void add(Pattern other);

    [[nodiscard]] std::string text() const;
    /// About the length of the text.
    [[nodiscard]] std::size_t size() const { return characters_.size() + length_; }

private:
    struct Alternative {
        std::string text;
        bool is_nullable = false;    ///< it matches the empty word
        bool is_repetition = false;  ///< the whole of it is x* or x+

        bool operator==(const Alternative&) const = default;
    };

    [[nodiscard]] bool is_nullable() const;
    [[nodiscard]] bool is_repetition() const;
    /// The alternatives but for the empty word, with | between them.
    [[nodiscard]] std::string choice() const;
    /// The same, so that an operator may follow.
    [[nodiscard]] std::string atom() const;
    /// The whole, so that it may stand beside others. It is empty for the empty word.
    [[nodiscard]] std::string factor() const;
    [[nodiscard]] Pattern repeated(char mark) const;
    [[nodiscard]] static Pattern of_alternative(Alternative alternative);

    std::u32string characters_;
    std::vector<Alternative> alternatives_;
    std::size_t length_ = 0;  ///< of all those
    bool has_empty_word_ = false;
};

}  // namespace pnsim::automata
