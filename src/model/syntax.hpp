// Builds, rewrites and prints syntax trees.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pnsim/model/expression.hpp"
#include "pnsim/model/net.hpp"

namespace pnsim {

/// The precedence levels of operators, from the loosest to the tightest. An atom has no operator outside brackets.
enum class Level : std::uint8_t { disjunction, conjunction, negation, comparison, sum, product, sign, power, atom };

[[nodiscard]] constexpr Level above(Level level) { return static_cast<Level>(static_cast<int>(level) + 1); }

/// A binary operator: how it is written, its canonical name and its precedence.
struct Infix {
    std::string_view spelling;
    std::string_view name;
    Level level;
};

/// An operator comes before any that is a prefix of it, so that the longest match is found first.
inline constexpr std::array<Infix, 15> infixes{{
    {"or", "or", Level::disjunction},
    {"||", "or", Level::disjunction},
    {"and", "and", Level::conjunction},
    {"&&", "and", Level::conjunction},
    {"==", "==", Level::comparison},
    {"!=", "!=", Level::comparison},
    {"<=", "<=", Level::comparison},
    {">=", ">=", Level::comparison},
    {"<", "<", Level::comparison},
    {">", ">", Level::comparison},
    {"+", "+", Level::sum},
    {"-", "-", Level::sum},
    {"*", "*", Level::product},
    {"/", "/", Level::product},
    {"^", "^", Level::power},
}};

/// Consumes a text whose opening quote has been read. A quote inside it is doubled. Returns nothing if it never closes.
[[nodiscard]] std::optional<std::string> read_to_closing_quote(std::string_view& rest);

/// One syntax tree, or several in a row, as the arguments of a call are.
using Terms = std::vector<Term>;

/// A negative number becomes a negation, as it does when it is parsed.
[[nodiscard]] Terms literal(double number, Term::Kind kind = Term::Kind::number);
/// The tree that has each of the trees in `operands` under `root`.
[[nodiscard]] Terms compound(Term root, Terms operands);
[[nodiscard]] Terms binary(Terms left, std::string_view operation, Terms right);
[[nodiscard]] Terms bracketed(Terms tree);
/// Adds `more` at the end of `trees`, with `label` on the first tree that is added.
void append(Terms& trees, Terms more, const std::string& label = {});
/// A copy of the expression's tree, in which a plain integer keeps its digits.
[[nodiscard]] Terms terms_of(const Expression& expression);

/// A callback that is offered each subtree, from the root down. If it returns trees, they replace the whole subtree
/// except for its label. Only an argument of a call or an item of a list may be replaced by more than one.
using Rewrite = std::function<std::optional<Terms>(Syntax)>;

/// A copy of the tree with parts replaced. The root loses its label, and the rest that is copied its extra brackets.
[[nodiscard]] Terms rewritten(Syntax tree, const Rewrite& rewrite = {});
/// A copy of a call or a list, with what `argument` makes of each operand.
[[nodiscard]] Terms with_arguments(Syntax call, const std::function<Terms(Syntax)>& argument);

[[nodiscard]] std::string spell(Syntax tree);

/// A name split at its subscripts. In `line[i + 1].queue`, the subscript `i + 1` lies between `line[` and `].queue`.
struct Subscripted {
    /// Throws Error if a subscript is malformed.
    explicit Subscripted(const Mention& mention);

    std::vector<std::string> texts;  ///< one more than the subscripts
    std::vector<Expression> subscripts;
};

/// Visits each term of the expression, and each term in the subscripts of its names, such as `step` in `route[step]`.
void for_each_term(const Expression& expression, const std::function<void(const Term&)>& visit);

/// The `t` of `t * x` or `t / x`, if it is a name or a list; for any other tree, the tree itself. Scaling a table
/// scales each of its entries, which is how a table changes its unit of time.
[[nodiscard]] Syntax unscaled(Syntax tree);

/// The parameters of a net that are tables, or that stand for a part of one.
class TableNames {
public:
    TableNames() = default;
    explicit TableNames(const Net& net) { add(net, ""); }

    void add(const Net& module, const std::string& prefix);
    /// Adds the name if the value is a list, or refers to a table that is known already.
    void add(const std::string& name, const Expression& value);

    [[nodiscard]] bool contains(std::string_view name) const { return names_.contains(name); }
    /// Whether the name is that of a table, with or without subscripts after it.
    [[nodiscard]] bool begin(std::string_view name) const;

private:
    std::set<std::string, std::less<>> names_;
};

/// The value with each time, such as `3 min`, as a number of `time_unit`. The times at which a schedule changes are
/// left as they are, because those are always in the unit of the net.
[[nodiscard]] Expression in_time_unit(const Expression& value, const std::string& time_unit);

/// Whether `value` uses a parameter or a wait. Those are in the unit of the net that gave the value.
[[nodiscard]] bool mentions_outer_values(const Expression& value);

/// Visits every expression of the nodes, arcs, attributes, parameters and measures.
template <class SomeNet, class Visit>
void for_each_expression(SomeNet& net, const Visit& visit) {
    const auto each = [&](auto&... expressions) { ((expressions ? visit(*expressions) : void()), ...); };
    for (auto& place : net.places) each(place.tokens, place.capacity, place.order_by);
    for (auto& t : net.transitions) {
        each(t.delay, t.servers, t.speed, t.priority, t.weight, t.guard, t.where, t.preempt, t.sharing);
        for (auto& assignment : t.assignments) visit(assignment.value);
    }
    for (auto& attribute : net.attributes) visit(attribute.value);
    for (auto& arc : net.arcs) each(arc.weight);
    for (auto& parameter : net.parameters) visit(parameter.value);
    for (auto& measure : net.measures) visit(measure.value);
}

}  // namespace pnsim
