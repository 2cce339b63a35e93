// Parses expressions by precedence climbing, and defines which names and units of time they may contain.

#include "pnsim/model/expression.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "model/syntax.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool starts_name(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

bool continues_name(char c) { return starts_name(c) || is_digit(c) || c == '.'; }

// NOLINTBEGIN(misc-no-recursion): precedence climbing, as deep as Expression::deepest_nesting at most.
class Parser {
public:
    Parser(std::string_view text, const SourcePosition& position, const std::string& subject, std::vector<Term>& terms)
        : text_(text), rest_(text), position_(position), subject_(subject), terms_(terms) {}

    /// Parses the expression at the start of the text, and returns its length.
    std::size_t parse_start() {
        if (peek() == '\0') throw_error("there is nothing", "Write a number or an expression");
        implication();
        return text_.size() - rest_.size();
    }

    void parse_all(bool is_question) {
        is_question_ = is_question;
        parse_start();
        if (peek() == '=') fail("an operator", "Compare with ==");
        if (peek() == ',') fail("an operator", "Write decimals with a point, as in 0.5");
        if (!rest_.empty()) fail("an operator");
    }

private:
    [[noreturn]] void throw_error(const std::string& cause, const std::string& hint = {}) const {
        SourcePosition position = position_;
        if (position.column > 0) position.column += static_cast<int>(text_.size() - rest_.size());
        throw Error(position, "in " + subject_ + ", " + cause, hint);
    }

    [[noreturn]] void fail(const std::string& expected, const std::string& hint = {}) const {
        throw_error(
            quote(text_) + " has " + (rest_.empty() ? "the end" : quote(rest_)) + " where " + expected + " should be",
            hint);
    }

    char peek() {
        rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
        return rest_.empty() ? '\0' : rest_.front();
    }

    bool sees(std::string_view word) {
        peek();
        if (!rest_.starts_with(word)) return false;
        return !starts_name(word.front()) || rest_.size() == word.size() || !continues_name(rest_[word.size()]);
    }

    bool accept(std::string_view word) {
        if (!sees(word)) return false;
        rest_.remove_prefix(word.size());
        return true;
    }

    void expect(std::string_view word) {
        if (!accept(word)) fail(quote(word));
    }

    std::string word() {
        const std::size_t length = name_length(rest_);
        std::string found(rest_.substr(0, length));
        rest_.remove_prefix(length);
        return found;
    }

    std::string text() {
        std::optional<std::string> found = read_to_closing_quote(rest_);
        if (!found) throw_error(quote(text_) + " lacks a closing quote");
        return std::move(*found);
    }

    void emit(Term::Kind kind, std::string_view name, std::size_t first, std::uint32_t operands = 0) {
        const auto size = static_cast<std::uint32_t>(terms_.size() - first + 1);
        terms_.push_back({.kind = kind, .operands = operands, .size = size, .name = std::string(name)});
    }

    /// Reads `a -> b` as `not a or b`. Outside questions, an arrow ends the expression.
    void implication() {
        const std::size_t first = terms_.size();
        expression(Level::disjunction);
        if (!is_question_ || !accept("->")) return;
        emit(Term::Kind::operation, "not", first, 1);
        ++depth_;
        implication();
        --depth_;
        emit(Term::Kind::operation, "or", first, 2);
    }

    /// Parses an operator of CTL with its operands, if one comes next. A parameter may have the same name, so what
    /// follows the name decides.
    bool temporal(std::size_t first) {
        peek();
        const std::string_view start = rest_;
        const bool has_until = start.substr(0, name_length(start)).find(" U ") != std::string_view::npos;
        // NOLINTNEXTLINE(readability-use-anyofallof): the loop consumes text.
        for (const std::string_view name : {"EX", "EF", "EG", "AX", "AF", "AG", "E", "A"}) {
            if (!accept(name)) continue;
            const bool is_subscript = rest_.starts_with('[') && !has_until;
            const char next = peek();
            if (name.size() == 1 && (next == '(' || (next == '[' && !is_subscript))) {
                rest_.remove_prefix(1);
                implication();
                if (!accept("U")) fail("'U'", "Write E(a U b) or A(a U b), and EF or AG as one word");
                implication();
                expect(next == '(' ? ")" : "]");
                emit(Term::Kind::call, std::string(name) + "U", first, 2);
                return true;
            }
            const bool starts_operand =
                next == '(' || next == '#' || next == '!' || is_digit(next) || starts_name(next);
            if (name.size() == 2 && starts_operand && !sees("!=") && !sees("and") && !sees("or")) {
                expression(Level::negation);
                emit(Term::Kind::call, name, first, 1);
                return true;
            }
            rest_ = start;
        }
        return false;
    }

    void expression(Level lowest) {
        if (++depth_ > Expression::deepest_nesting) {
            throw_error("it is nested more than " + std::to_string(Expression::deepest_nesting) + " levels deep",
                        "Name parts of it as parameters");
        }
        const std::size_t first = terms_.size();
        operand();
        for (bool compared = false;;) {
            const auto* infix = std::ranges::find_if(infixes, [&](const Infix& i) { return sees(i.spelling); });
            if (sees("%")) throw_error("'%' has no meaning", "Write a remainder as mod(a, b), and 5% as 0.05");
            if (infix == infixes.end() || infix->level < lowest || sees("->")) break;
            if (infix->level == Level::comparison && std::exchange(compared, true)) {
                fail("'and' or 'or'", "Write a < b < c as a < b and b < c");
            }
            accept(infix->spelling);
            expression(infix->level == Level::power ? Level::sign : above(infix->level));
            emit(Term::Kind::operation, infix->name, first, 2);
        }
        --depth_;
    }

    void operand() {
        const std::size_t first = terms_.size();
        if (is_question_ && temporal(first)) return;
        if (accept("not") || accept("!")) {
            expression(Level::negation);
            emit(Term::Kind::operation, "not", first, 1);
        } else if (accept("-")) {
            expression(Level::sign);
            emit(Term::Kind::operation, "-", first, 1);
        } else if (accept("+")) {
            expression(Level::sign);
        } else if (accept("(")) {
            implication();
            expect(")");
        } else if (accept("[")) {
            emit(Term::Kind::list, "", first, arguments("]"));
        } else if (accept("#")) {
            const bool quoted = accept("\"");
            const std::string name = quoted ? text() : word();
            if (name.empty()) fail("a place's name", R"(Write #queue, or #"waiting room")");
            emit(Term::Kind::marking, name, first);
            terms_.back().quoted = quoted;
        } else if (accept("\"")) {
            emit(Term::Kind::text, text(), first);
            terms_.back().quoted = true;
        } else if (is_digit(peek()) || peek() == '.') {
            number();
        } else if (starts_name(peek())) {
            const std::string name = word();
            if (accept("(")) return emit(Term::Kind::call, lower_case(name), first, arguments(")"));
            emit(Term::Kind::name, name, first);
        } else {
            fail("a number, a name or a bracket");
        }
    }

    void number() {
        double value = 0;
        const auto [end, fault] = std::from_chars(
            rest_.data(), rest_.data() + std::min(rest_.size(), rest_.substr(0, 400).find("..")), value);
        if (fault != std::errc{}) fail("a number between 1e-308 and 1e308");
        rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
        peek();
        const std::string_view after = rest_;
        if (const auto unit = seconds_in(word())) {
            terms_.push_back({.kind = Term::Kind::duration, .number = value * *unit});
        } else {
            rest_ = after;
            terms_.push_back({.kind = Term::Kind::number, .number = value});
        }
    }

    void loop(std::size_t first) {
        if (terms_.back().kind == Term::Kind::loop)
            fail("a closing bracket", "Nest one min, max or sum inside another");
        const std::string variable = starts_name(peek()) ? word() : "";
        if (variable.empty()) fail("a name");
        expect("in");
        expression(Level::sum);
        expect("..");
        expression(Level::sum);
        emit(Term::Kind::loop, variable, first, 3);
    }

    std::uint32_t arguments(std::string_view closing) {
        if (accept(closing)) return 0;
        for (std::uint32_t count = 1;; ++count) {
            peek();
            const std::string_view start = rest_;
            std::string label = word();
            if (closing != ")" || label.empty() || sees("==") || !accept("=")) {
                rest_ = start;
                label.clear();
            }
            const std::size_t first = terms_.size();
            expression(Level::disjunction);
            while (accept("for")) loop(first);
            terms_.back().label = lower_case(label);
            if (accept(",")) continue;
            expect(closing);
            return count;
        }
    }

    std::string_view text_;
    std::string_view rest_;
    const SourcePosition& position_;
    const std::string& subject_;
    std::vector<Term>& terms_;
    int depth_ = 0;
    bool is_question_ = false;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::vector<Syntax> operands_of(Syntax tree) {
    std::vector<Syntax> operands(tree.back().operands);
    Syntax rest = tree.first(tree.size() - 1);
    for (std::size_t i = operands.size(); i-- > 0;) {
        operands[i] = rest.last(rest.back().size);
        rest = rest.first(rest.size() - operands[i].size());
    }
    return operands;
}

std::optional<double> seconds_in(std::string_view name) {
    struct Unit {
        std::string_view symbol;
        std::string_view word;
        double seconds;
    };
    static constexpr std::array<Unit, 9> units{{
        {"ns", "nanosecond", 1e-9},
        {"us", "microsecond", 1e-6},
        {"ms", "millisecond", 1e-3},
        {"s", "second", 1},
        {"sec", "second", 1},
        {"min", "minute", 60},
        {"h", "hour", 3600},
        {"d", "day", 86400},
        {"wk", "week", 604800},
    }};
    const std::string_view singular = name.ends_with('s') ? name.substr(0, name.size() - 1) : name;
    for (const Unit& unit : units) {
        if (name == unit.symbol || singular == unit.word) return unit.seconds;
    }
    return std::nullopt;
}

std::size_t name_length(std::string_view text) {
    std::size_t length = 0;
    for (std::size_t at = 0, open = 0; at < text.size(); ++at) {
        if (text[at] == '[' && at > 0) {
            ++open;
        } else if (open > 0) {
            open -= text[at] == ']' ? 1 : 0;
        } else if (!continues_name(text[at]) || text.substr(at).starts_with("..")) {
            break;
        }
        if (open > Expression::deepest_nesting) break;
        if (open == 0) length = at + 1;
    }
    return length;
}

std::optional<std::string> read_to_closing_quote(std::string_view& rest) {
    std::string found;
    for (std::size_t end = rest.find('"'); end != std::string_view::npos; end = rest.find('"')) {
        found += rest.substr(0, end);
        rest.remove_prefix(end + 1);
        if (!rest.starts_with('"')) return found;
        found += '"';
        rest.remove_prefix(1);
    }
    return std::nullopt;
}

bool has_subscripts_to_work_out(std::string_view name) {
    for (std::size_t at = name.find('['); at != std::string_view::npos; at = name.find('[', at + 1)) {
        const std::string_view inside = name.substr(at + 1, name.find(']', at) - at - 1);
        const bool is_count = !inside.empty() && inside.size() < 15 && std::ranges::all_of(inside, is_digit);
        if (!is_count || (inside.front() == '0' && inside.size() > 1)) return true;
    }
    return false;
}

std::string name_in_expression(std::string_view name) {
    const std::string_view stem = name.substr(0, name.find('['));
    const bool plain =
        stem == identifier_from(stem) && name_length(name) == name.size() && !has_subscripts_to_work_out(name);
    return plain ? std::string(name) : in_quotes(name);
}

std::string identifier_from(std::string_view name) {
    const bool is_operator = name == "and" || name == "or" || name == "not";
    std::string word = name.empty() || !starts_name(name.front()) || is_operator ? "_" : "";
    for (const char c : name) word += continues_name(c) ? c : '_';
    return word;
}

Expression::Expression(std::string_view text, SourcePosition position, std::string subject)
    : Expression(text, std::move(position), std::move(subject), false) {}

Expression Expression::question(std::string_view text, SourcePosition position, std::string subject) {
    return {text, std::move(position), std::move(subject), true};
}

Expression::Expression(std::string_view text, SourcePosition position, std::string subject, bool is_question) {
    auto parsed =
        std::make_shared<Parsed>(Parsed{std::string(trimmed(text)), {}, std::move(position), std::move(subject)});
    parsed_ = parsed;
    Parser(parsed->text, parsed->position, parsed->subject, parsed->terms).parse_all(is_question);
}

Expression::Expression(std::vector<Term> tree, SourcePosition position, std::string subject)
    : parsed_(std::make_shared<Parsed>(Parsed{spell(tree), std::move(tree), std::move(position), std::move(subject)})) {
}

Expression Expression::with_subject(std::string subject) const {
    Expression renamed = *this;
    if (subject != parsed_->subject)
        renamed.parsed_ = std::make_shared<Parsed>(Parsed{text(), parsed_->terms, position(), std::move(subject)});
    return renamed;
}

std::size_t Expression::length_in(std::string_view text, const SourcePosition& position, const std::string& subject) {
    std::vector<Term> terms;
    return Parser(text, position, subject, terms).parse_start();
}

void Expression::throw_error(const std::string& cause, const std::string& hint, DiagnosticCode code) const {
    throw Error(position(), "in " + subject() + ", " + cause, hint, code);
}

}  // namespace pnsim
