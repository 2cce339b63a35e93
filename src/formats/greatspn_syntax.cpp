// Parses GreatSPN's expressions by recursive descent.
#include <algorithm>
#include <array>
#include <charconv>

#include "formats/greatspn_expression.hpp"
#include "pnsim/model/expression.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

// NOLINTBEGIN(misc-no-recursion): recursive descent, to a depth of `max_depth` at most.
class GreatSpnParser {
public:
    GreatSpnParser(std::string_view text, SourcePosition position)
        : text_(text), rest_(text), position_(std::move(position)) {}

    GreatSpnTree parse_all() {
        GreatSpnTree tree = chain(Precedence::equivalence);
        if (!trimmed(rest_).empty()) fail("an operator");
        return tree;
    }

private:
    using Kind = GreatSpnTree::Kind;
    enum class Precedence : std::uint8_t {
        equivalence,
        implication,
        disjunction,
        conjunction,
        comparison,
        sum,
        product,
        operand
    };
    using Operator = std::pair<std::string_view, Precedence>;

    static constexpr int max_depth = 60;
    /// An operator is listed before its own prefixes, so that the longest one matches.
    static constexpr std::array<Operator, 14> operators{{
        {"<->", Precedence::equivalence},
        {"->", Precedence::implication},
        {"||", Precedence::disjunction},
        {"&&", Precedence::conjunction},
        {"==", Precedence::comparison},
        {"!=", Precedence::comparison},
        {"<=", Precedence::comparison},
        {">=", Precedence::comparison},
        {"<", Precedence::comparison},
        {">", Precedence::comparison},
        {"+", Precedence::sum},
        {"-", Precedence::sum},
        {"*", Precedence::product},
        {"/", Precedence::product},
    }};

    [[noreturn]] void fail(const std::string& expected) const {
        throw Error(position_,
                    "GreatSPN's expression " + quote(text_) + " has " + (rest_.empty() ? "the end" : quote(rest_)) +
                        " where " + expected + " should be",
                    "Mend it in GreatSPN");
    }

    bool sees(std::string_view symbol) {
        rest_ = trimmed(rest_);
        return rest_.starts_with(symbol);
    }

    bool accept(std::string_view symbol) {
        if (!sees(symbol)) return false;
        rest_.remove_prefix(symbol.size());
        return true;
    }

    void expect(std::string_view symbol) {
        if (!accept(symbol)) fail(quote(symbol));
    }

    std::string take(std::size_t length) {
        std::string taken(rest_.substr(0, length));
        rest_.remove_prefix(length);
        return taken;
    }

    std::string name() {
        rest_ = trimmed(rest_);
        const std::size_t length = name_length(rest_.substr(0, rest_.find_first_of("[]()+-*/,;:<>=!&| ")));
        if (length == 0) fail("a number, a name or a bracket");
        return take(length);
    }

    GreatSpnTree chain(Precedence precedence) {
        if (precedence == Precedence::operand) {
            if (++depth_ > max_depth)
                throw Error(position_, "this expression is nested too deep", "Name parts of it as constants");
            GreatSpnTree tree = operand();
            --depth_;
            return tree;
        }
        GreatSpnTree tree{.kind = Kind::chain};
        while (true) {
            tree.operands.push_back(chain(static_cast<Precedence>(static_cast<int>(precedence) + 1)));
            const auto* next = std::ranges::find_if(operators, [&](const Operator& o) { return sees(o.first); });
            if (next == operators.end() || next->second != precedence) break;
            accept(next->first);
            tree.operators.push_back(next->first);
        }
        if (tree.operators.empty()) return std::move(tree.operands.front());
        return tree;
    }

    GreatSpnTree around(Kind kind, std::string text, Precedence inside) {
        GreatSpnTree tree{kind, std::move(text)};
        tree.operands.push_back(chain(inside));
        return tree;
    }

    GreatSpnTree operand() {
        if (accept("!")) return around(Kind::prefix, "!", Precedence::comparison);
        // In GreatSPN's grammar a minus sign binds less tightly than a sum.
        if (accept("-")) return around(Kind::prefix, "-", Precedence::sum);
        if (accept("#")) return {Kind::marking, name()};
        if (accept("(")) {
            GreatSpnTree tree = around(Kind::brackets, "", Precedence::equivalence);
            expect(")");
            return tree;
        }
        if (rest_.substr(0, 1).find_first_of("0123456789.") == 0) {
            double value = 0;
            const auto [end, fault] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
            if (fault != std::errc{}) fail("a number");
            return {Kind::number, take(static_cast<std::size_t>(end - rest_.data()))};
        }
        std::string word = name();
        if (word == "when") return cases();
        if (!accept("[")) return {Kind::name, std::move(word)};
        GreatSpnTree tree = around(Kind::call, std::move(word), Precedence::equivalence);
        while (accept(",")) tree.operands.push_back(chain(Precedence::equivalence));
        expect("]");
        return tree;
    }

    /// Parses what follows `when`: a condition, its value, and either another `when` or `ever` and the value otherwise.
    GreatSpnTree cases() {
        GreatSpnTree tree = around(Kind::call, "If", Precedence::equivalence);
        expect(":");
        tree.operands.push_back(chain(Precedence::sum));
        expect(";");
        if (sees("when")) {
            tree.operands.push_back(chain(Precedence::operand));
            return tree;
        }
        expect("ever");
        tree.operands.push_back(chain(Precedence::sum));
        expect(";");
        return tree;
    }

    std::string_view text_;
    std::string_view rest_;
    SourcePosition position_;
    int depth_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

GreatSpnTree parse_greatspn(std::string_view text, const SourcePosition& position) {
    return GreatSpnParser(text, position).parse_all();
}

}  // namespace pnsim::formats
