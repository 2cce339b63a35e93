// Expressions as they are written in a model, and their syntax trees.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/support/error.hpp"
#include "pnsim/support/escape.hpp"

namespace pnsim {

/// One node of an expression's syntax tree. Trees are stored flat, operands first, so no walk over them recurses.
struct Term {
    enum class Kind : std::uint8_t {
        number,
        duration,  ///< `90 s`; `number` is in seconds
        name,
        marking,    ///< `#name`
        text,       ///< `"name"`
        list,       ///< `[a, b]`
        call,       ///< `name(a, label=b)`
        operation,  ///< `name` is the operator as the manual spells it
        loop,       ///< `body for name in first..last`, among arguments; the operands are in that order
    };

    Kind kind = Kind::number;
    bool quoted = false;        ///< the name was in quotes, so brackets in it are not subscripts
    std::uint8_t brackets = 0;  ///< pairs that are printed around this tree even if precedence needs none
    std::uint32_t operands = 0;
    std::uint32_t size = 1;  ///< terms in the tree that ends here
    double number = 0;
    std::string name;   ///< for a number, empty or the digits with which it is printed
    std::string label;  ///< the name of the argument, if it has one
};

/// A whole tree; its root is the last term.
using Syntax = std::span<const Term>;

/// The operands of the root, from left to right.
[[nodiscard]] std::vector<Syntax> operands_of(Syntax tree);

/// The length of a unit of time in seconds, if `name` is one: "s", "min", "hours" and so on.
[[nodiscard]] std::optional<double> seconds_in(std::string_view name);

/// The length of the name that the text begins with, such as `queue` or `line[i + 1].queue`; 0 if there is none.
[[nodiscard]] std::size_t name_length(std::string_view text);
/// Whether any subscript in the name is an expression other than a plain whole number.
[[nodiscard]] bool has_subscripts_to_work_out(std::string_view name);
/// A node's name as an expression must spell it: in quotes unless it is one word.
[[nodiscard]] std::string name_in_expression(std::string_view name);
/// Turns any text into a valid name for a parameter, by replacing the characters that are not allowed.
[[nodiscard]] std::string identifier_from(std::string_view name);

/// An expression as it was written, with its syntax checked. Names are resolved when the net is compiled.
class Expression {
public:
    static constexpr int deepest_nesting = 200;

    /// Throws Error. `subject` says in messages whose expression it is: "the delay of 'finish'".
    explicit Expression(std::string_view text, SourcePosition position = {}, std::string subject = "the expression");
    /// Takes one whole tree, and prints it to get the text.
    Expression(std::vector<Term> tree, SourcePosition position, std::string subject);

    /// Parses a question about a net, which may also have `->` and the operators of CTL. Those become calls with names
    /// in capitals, such as AG, or EU for E(a U b). Throws Error.
    [[nodiscard]] static Expression question(std::string_view text, SourcePosition position = {},
                                             std::string subject = "the question");

    /// The same expression, which messages call by another name.
    [[nodiscard]] Expression with_subject(std::string subject) const;

    /// The length of the expression at the start of the text. Throws Error if the text does not start with one.
    [[nodiscard]] static std::size_t length_in(std::string_view text, const SourcePosition& position,
                                               const std::string& subject);

    [[nodiscard]] const std::string& text() const { return parsed_->text; }
    [[nodiscard]] Syntax syntax() const { return parsed_->terms; }
    [[nodiscard]] const SourcePosition& position() const { return parsed_->position; }
    [[nodiscard]] const std::string& subject() const { return parsed_->subject; }

    /// Throws an Error that points at this expression.
    [[noreturn]] void throw_error(const std::string& cause, const std::string& hint = {},
                                  DiagnosticCode code = {}) const;

private:
    /// The immutable data, which copies of the expression share.
    struct Parsed {
        std::string text;
        std::vector<Term> terms;
        SourcePosition position;
        std::string subject;
    };

    Expression(std::string_view text, SourcePosition position, std::string subject, bool is_question);

    std::shared_ptr<const Parsed> parsed_;
};

}  // namespace pnsim
