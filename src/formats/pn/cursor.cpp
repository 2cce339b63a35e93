#include "formats/pn/cursor.hpp"

#include <algorithm>
#include <utility>

#include "model/syntax.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

/// A comment starts with //, or with a # that no name follows. Word processors' blanks and arrows become ours.
void blank_out_comments(std::string& text) {
    bool quoted = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const std::string_view rest = std::string_view(text).substr(i);
        quoted = text[i] != '\n' && quoted != (text[i] == '"');
        if (quoted) continue;
        if (rest.starts_with("\xc2\xa0")) std::ranges::copy(std::string_view("  "), &text[i]);
        if (rest.starts_with("\xe2\x86\x92")) std::ranges::copy(std::string_view("-> "), &text[i]);
        const bool lone_hash = text[i] == '#' && (rest.size() == 1 || rest.find_first_of(" \t\n#", 1) == 1);
        if (lone_hash || rest.starts_with("//")) std::fill_n(&text[i], std::min(rest.size(), rest.find('\n')), ' ');
    }
}

}  // namespace

Cursor::Cursor(std::string text, SourcePosition source) : text_(std::move(text)), source_(std::move(source)) {
    blank_out_comments(text_);
}

bool Cursor::next_statement() {
    at_ = std::min(text_.size(), text_.find_first_not_of(" \t\n", end_));
    int open = 0;
    bool quoted = false;
    char last = ' ';
    for (end_ = at_; end_ < text_.size(); ++end_) {
        const char c = text_[end_];
        if (c == '\n' && (quoted || (open <= 0 && last != ','))) break;
        quoted = quoted != (c == '"');
        if (!quoted) open += static_cast<int>(c == '(' || c == '[') - static_cast<int>(c == ')' || c == ']');
        if (c != ' ' && c != '\t' && c != '\n') last = c;
    }
    if (open > 0) throw Error(position(), "a bracket that opens in this statement is never closed", "Close it");
    return at_ < text_.size();
}

void Cursor::skip_blanks() { at_ += std::min(rest().size(), rest().find_first_not_of(" \t\n")); }

bool Cursor::at_end() {
    skip_blanks();
    return at_ == end_;
}

void Cursor::expect_end() {
    accept(";");
    if (!at_end()) fail("the end of the line");
}

SourcePosition Cursor::position() {
    skip_blanks();
    for (; counted_ < at_; ++counted_) {
        line_ += text_[counted_] == '\n' ? 1 : 0;
        column_ = text_[counted_] == '\n' ? 1 : column_ + (is_inside_character(text_[counted_]) ? 0 : 1);
    }
    return {source_.source, line_, column_};
}

std::string_view Cursor::next_word() {
    skip_blanks();
    return rest().substr(0, name_length(rest()));
}

std::string_view Cursor::word_after_next() {
    const std::size_t length = next_word().size();
    const std::string_view after = rest().substr(std::min(rest().find_first_not_of(" \t\n=", length), rest().size()));
    return after.substr(0, name_length(after));
}

std::string_view Cursor::after_word() {
    const std::size_t length = next_word().size();
    return trimmed(rest().substr(length));
}

bool Cursor::word_is_followed_by(std::string_view characters) {
    const std::size_t length = next_word().size();
    const std::size_t next = rest().find_first_not_of(" \t\n", length);
    return next != std::string_view::npos && characters.find(rest()[next]) != std::string_view::npos;
}

bool Cursor::sees(std::string_view word) {
    skip_blanks();
    if (word.front() < 'a' || word.front() > 'z') return rest().starts_with(word);
    return next_word().size() == word.size() && lower_case(next_word()) == word;
}

bool Cursor::accept(std::string_view word) {
    if (!sees(word)) return false;
    at_ += word.size();
    return true;
}

void Cursor::expect(std::string_view word, const std::string& hint) {
    if (!accept(word)) fail(quote(word), hint);
}

Mention Cursor::name(const std::string& what) {
    const SourcePosition start = position();
    if (accept("\"")) {
        std::string_view after = rest();
        const std::optional<std::string> found = read_to_closing_quote(after);
        if (!found) throw Error(start, "this quote is never closed", "Close it on the same line");
        if (found->empty()) throw Error(start, "this name is empty", "Write " + what);
        at_ = end_ - after.size();
        return {*found, true, start};
    }
    const std::string found(next_word());
    if (found.empty() || (found.front() >= '0' && found.front() <= '9') || found.front() == '.') {
        fail(what, "A name that is not one word goes in quotes");
    }
    at_ += found.size();
    return {found, !has_subscripts_to_work_out(found), start};
}

Setting Cursor::expression(std::string name, const std::string& subject) {
    const SourcePosition start = position();
    const std::size_t length = Expression::length_in(rest(), start, subject);
    const Expression found(rest().substr(0, length), start, subject);
    at_ += length;
    return setting_of(std::move(name), found);
}

void Cursor::fail(const std::string& expected, const std::string& hint) {
    const SourcePosition here = position();
    throw Error(here,
                (at_end() ? "the line ends" : quote(trimmed(rest().substr(0, rest().find('\n')))) + " stands") +
                    " where " + expected + " should be",
                hint);
}

}  // namespace pnsim::formats
