// The lexer of the .pn language.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "pnsim/model/net.hpp"

namespace pnsim::formats {

/// Reads .pn text a word at a time. A statement ends with its line, unless a bracket is open or a comma ends the line.
class Cursor {
public:
    Cursor(std::string text, SourcePosition source);

    /// Moves to the next statement. Returns false at the end of the text.
    bool next_statement();
    [[nodiscard]] bool at_end();
    void expect_end();

    [[nodiscard]] SourcePosition position();
    [[nodiscard]] bool sees(std::string_view word);
    bool accept(std::string_view word);
    void expect(std::string_view word, const std::string& hint = {});
    /// The bare word that comes next, if any; it is not consumed.
    [[nodiscard]] std::string_view next_word();
    /// The bare word after that one, and after any `=` between them.
    [[nodiscard]] std::string_view word_after_next();
    /// The rest of the statement after that word and the blanks that follow it.
    [[nodiscard]] std::string_view after_word();
    /// Whether the next word is followed by one of the `characters`.
    [[nodiscard]] bool word_is_followed_by(std::string_view characters);

    /// Reads a bare name, which may have subscripts, or any name in quotes. `what` describes it in an error message.
    Mention name(const std::string& what);
    Setting expression(std::string name, const std::string& subject);

    [[noreturn]] void fail(const std::string& expected, const std::string& hint = {});

private:
    void skip_blanks();
    [[nodiscard]] std::string_view rest() const { return std::string_view(text_).substr(at_, end_ - at_); }

    std::string text_;  ///< the source, with its comments replaced by blanks
    SourcePosition source_;
    std::size_t at_ = 0;
    std::size_t end_ = 0;  ///< the end of the present statement
    // Lines and columns are counted up to `counted_`.
    std::size_t counted_ = 0;
    int line_ = 1;
    int column_ = 1;
};

}  // namespace pnsim::formats
