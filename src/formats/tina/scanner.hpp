// The words of Tina's two text formats.
#pragma once

#include <string>
#include <string_view>

#include "pnsim/model/net.hpp"

namespace pnsim::formats {

/// Reads names, numbers and signs, and skips blanks and comments. It keeps a view of the text.
class TinaScanner {
public:
    TinaScanner(std::string_view text, SourcePosition source) : rest_(text), source_(std::move(source)) {}

    [[nodiscard]] bool at_end();
    /// Whether nothing but blanks and a comment is left of the line of the last word.
    [[nodiscard]] bool at_end_of_line() const;
    /// That of the next word.
    [[nodiscard]] SourcePosition position();

    bool accept(std::string_view sign);
    void expect(std::string_view sign, const std::string& hint);
    /// The name without braces that comes next, if any. It is not consumed.
    [[nodiscard]] std::string_view next_word();
    [[nodiscard]] bool sees_name();

    /// In these, `what` describes the word for an error.
    std::string name(const std::string& what);
    /// A name in braces, or all up to the next blank.
    std::string field(const std::string& what);
    /// A whole number, which may end in K, M, G, T, P or E.
    Tokens count(const std::string& what);
    double number(const std::string& what);
    /// A number that is not negative.
    double time(const std::string& what);

    [[noreturn]] void fail(const std::string& expected, const std::string& hint = {});

private:
    void skip_blanks();
    std::string_view take(std::size_t length);

    std::string_view rest_;
    SourcePosition source_;
    int line_ = 1;
    int line_of_last_word_ = 1;
};

}  // namespace pnsim::formats
