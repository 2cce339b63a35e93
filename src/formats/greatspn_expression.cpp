#include "formats/greatspn_expression.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>

#include "pnsim/model/expression.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

/// Our language has no function that rounds towards zero, and the floor does so only for a value that is not negative.
std::string rounded_towards_zero(const std::string& value, bool may_be_negative) {
    return may_be_negative ? fmt::format("max(floor({0}), min(0, ceil({0})))", value) : "floor(" + value + ")";
}

/// 12! is the last factorial that fits GreatSPN's integers. A later one is NaN, which stops a run.
std::string factorial_formula(const std::string& n) {
    std::string formula = fmt::format("if(({}) > 12, 0 / 0, 1)", n);
    for (int factor = 2; factor <= 12; ++factor) formula += fmt::format(" * if(({0}) >= {1}, {1}, 1)", n, factor);
    return "(" + formula + ")";
}

/// GreatSPN gives 0 unless 0 < k < n. With more than 16 factors the result would overflow its integers, and is NaN.
std::string binomial_formula(const std::string& n, const std::string& k) {
    const std::string count = fmt::format("min({1}, ({0}) - ({1}))", n, k);
    std::string product = fmt::format("if({} > 16, 0 / 0, {})", count, n);
    const double last = std::min(16.0, as_number(k).value_or(16));
    for (int i = 2; i <= last; ++i)
        product += fmt::format(" * if({0} >= {2}, (({1}) - {3}) / {2}, 1)", count, n, i, i - 1);
    return fmt::format("if({} < 1, 0, floor({} + 0.5))", count, product);
}

/// Our language has no trigonometry, so it is worked out here if the argument is a number.
std::optional<std::string> trigonometric_value(const std::string& function, const std::string& argument) {
    static const std::map<std::string, double (*)(double)> functions{
        {"Sin", [](double x) { return std::sin(x); }},   {"Cos", [](double x) { return std::cos(x); }},
        {"Tan", [](double x) { return std::tan(x); }},   {"Asin", [](double x) { return std::asin(x); }},
        {"Acos", [](double x) { return std::acos(x); }}, {"Atan", [](double x) { return std::atan(x); }}};
    const auto found = functions.find(function);
    const auto number = as_number(argument);
    if (found == functions.end() || !number || !std::isfinite(found->second(*number))) return std::nullopt;
    return "(" + number_text(found->second(*number)) + ")";
}

// NOLINTBEGIN(misc-no-recursion): the parser limits the depth of a tree.
/// Translates one tree. GreatSPN decides from the outside in whether a part is computed in integers.
class GreatSpnFormula {
public:
    using Tree = GreatSpnTree;
    using Kind = Tree::Kind;
    enum class Arithmetic : std::uint8_t { integer, real };

    GreatSpnFormula(GreatSpnTranslator& translator, SourcePosition position)
        : translator_(translator), position_(std::move(position)) {}

    std::string text_of(const Tree& tree, Arithmetic arithmetic) {
        switch (tree.kind) {
            case Kind::number: return tree.text;
            case Kind::marking: return "#" + name_in_expression(tree.text);
            case Kind::brackets: return "(" + text_of(tree.operands.front(), arithmetic) + ")";
            case Kind::prefix: return prefixed(tree, arithmetic);
            case Kind::chain: return chained(tree, arithmetic);
            case Kind::call: return of_limited_length(call(tree, arithmetic));
            case Kind::name: break;
        }
        if (tree.text == "True" || tree.text == "False") return lower_case(tree.text);
        return tree.text == "Infinite" ? "inf" : identifier_from(tree.text);
    }

    /// Only a density that is one known distribution is read.
    std::string delay_of(const Tree& density) {
        const std::string& name = density.text;
        const std::size_t count = density.kind == Kind::call ? density.operands.size() : 0;
        if (name == "I" && count == 1) return text_of(density.operands.front(), Arithmetic::real);
        if (count != 2) return leave_open();
        const std::string a = text_of(density.operands.front(), Arithmetic::real);
        const std::string b = text_of(density.operands.back(), Arithmetic::real);
        if (name == "Uniform") return fmt::format("uniform(min={}, max={})", a, b);
        if (name == "Triangular") return fmt::format("triangular(min={0}, mode=({0} + {1}) / 2, max={1})", a, b);
        if (name == "Erlang") return fmt::format("erlang(k={1}, mean=({1}) / ({0}))", a, b);
        if (name == "Pareto") return fmt::format("pareto(scale={}, shape={})", a, b);
        // Inside inverse(...), our own u would hide a constant of that name.
        const bool names_u =
            contains(density, [](const Tree& part) { return part.kind == Kind::name && part.text == "u"; });
        if (name == "TruncatedExp" && !names_u) return fmt::format("inverse(f=min(-log(u) / ({}), {}))", a, b);
        return leave_open();
    }

    [[nodiscard]] bool is_open() const { return is_open_; }

private:
    template <class Test>
    static bool contains(const Tree& tree, const Test& test) {
        return test(tree) || std::ranges::any_of(tree.operands, [&](const Tree& part) { return contains(part, test); });
    }

    static bool may_be_negative(const Tree& tree) {
        return contains(tree, [](const Tree& part) {
            return part.kind == Kind::name || part.kind == Kind::call || part.text == "-" ||
                   std::ranges::count(part.operators, "-") > 0;
        });
    }

    static bool rounds(const std::string& function) {
        return function == "Floor" || function == "Ceil" || function == "Round";
    }

    /// Whether the tree could stand where GreatSPN expects an integer.
    [[nodiscard]] bool is_integer(const Tree& tree) const {
        if (tree.kind == Kind::number) return tree.text.find_first_not_of("0123456789") == std::string::npos;
        if (tree.kind == Kind::name) return translator_.integer_names.contains(tree.text);
        if (tree.kind == Kind::call) {
            constexpr std::array of_integers{"Abs", "Factorial", "Min", "Max", "Mod", "Binomial", "Pow", "Fract", "If"};
            if (std::ranges::find(of_integers, tree.text) == of_integers.end()) return rounds(tree.text);
        }
        return std::all_of(tree.operands.begin() + (tree.text == "If" && tree.kind == Kind::call ? 1 : 0),
                           tree.operands.end(), [&](const Tree& part) { return is_integer(part); });
    }

    std::string leave_open() {
        is_open_ = true;
        return "0";
    }

    /// Some translations repeat their operands, so nesting them could take any amount of memory.
    [[nodiscard]] std::string of_limited_length(std::string text) const {
        constexpr std::size_t longest = 1'000'000;
        if (text.size() > longest)
            throw Error(position_, "this expression is too involved", "Name parts of it as constants");
        return text;
    }

    std::string prefixed(const Tree& tree, Arithmetic arithmetic) {
        const Tree& operand = tree.operands.front();
        const std::string inner = text_of(operand, arithmetic);
        if (tree.text == "!") return "(not (" + inner + "))";
        if (operand.kind != Kind::chain) return "-" + inner;
        if (operand.operators.front() == "+" || operand.operators.front() == "-")
            translator_.notes.insert(
                "As in GreatSPN, a minus sign applies to the whole sum after it: -a + b is -(a + b).");
        return "-(" + inner + ")";
    }

    std::string chained(const Tree& tree, Arithmetic arithmetic) {
        // A comparison is one of integers if both sides can be read so.
        if (const std::string_view first = tree.operators.front(); first.find_first_of("<>=") != std::string_view::npos)
            arithmetic = is_integer(tree) ? Arithmetic::integer : Arithmetic::real;
        std::string text = text_of(tree.operands.front(), arithmetic);
        bool has_sign = may_be_negative(tree.operands.front());
        for (std::size_t i = 0; i < tree.operators.size(); ++i) {
            const std::string_view symbol = tree.operators[i];
            const std::string right = text_of(tree.operands[i + 1], arithmetic);
            has_sign = has_sign || may_be_negative(tree.operands[i + 1]);
            if (symbol == "->") {
                text = fmt::format("(not ({}) or {})", text, right);
            } else if (symbol == "<->") {
                text = fmt::format("(({}) == ({}))", text, right);
            } else {
                text += fmt::format(" {} {}", symbol, right);
            }
            if (symbol == "/" && arithmetic == Arithmetic::integer) text = rounded_towards_zero(text, has_sign);
            if (symbol == "/" && arithmetic == Arithmetic::real) note_division(tree.operands[i], tree.operands[i + 1]);
            text = of_limited_length(std::move(text));
        }
        return text;
    }

    void note_division(const Tree& dividend, const Tree& divisor) {
        if (dividend.kind != Kind::marking || !is_integer(divisor)) return;
        translator_.notes.insert(
            "Where a real number is expected, " + quote("#" + dividend.text) +
            " is divided with its remainder. The simulator in GreatSPN's editor drops that; Floor[...] does so here.");
    }

    std::string call(const Tree& tree, Arithmetic arithmetic) {
        const std::string& name = tree.text;
        if (rounds(name)) arithmetic = Arithmetic::real;
        if (name == "Factorial" || name == "Binomial") arithmetic = Arithmetic::integer;
        std::vector<std::string> arguments;
        arguments.reserve(tree.operands.size());
        for (const Tree& operand : tree.operands) arguments.push_back(text_of(operand, arithmetic));
        if (arguments.size() == 1) return unary_call(name, arguments.front());
        if (arguments.size() == 2) return binary_call(tree, arguments.front(), arguments.back(), arithmetic);
        if (arguments.size() == 3 && name == "If") return fmt::format("if({})", fmt::join(arguments, ", "));
        return leave_open();
    }

    std::string unary_call(const std::string& name, const std::string& a) {
        constexpr std::array same_here{"Abs", "Ceil", "Floor", "Exp", "Log", "Sqrt"};
        if (std::ranges::find(same_here, name) != same_here.end()) return lower_case(name) + "(" + a + ")";
        if (name == "Round") return "floor(" + a + " + 0.5)";
        if (name == "Factorial") return factorial_formula(a);
        const auto value = trigonometric_value(name, a);
        return value ? *value : leave_open();
    }

    std::string binary_call(const Tree& tree, const std::string& a, const std::string& b, Arithmetic arithmetic) {
        const std::string& name = tree.text;
        const bool has_sign = std::ranges::any_of(tree.operands, may_be_negative);
        if (name == "Min" || name == "Max" || (name == "Mod" && !has_sign))
            return fmt::format("{}({}, {})", lower_case(name), a, b);
        // GreatSPN's remainder has the sign of the dividend, and ours that of the divisor.
        if (name == "Mod") return fmt::format("(if({0} < 0, -1, 1) * mod(abs({0}), abs({1})))", a, b);
        if (name == "Binomial") return binomial_formula(a, b);
        if (name != "Pow" && name != "Fract") return leave_open();
        const std::string value = fmt::format("(({}) {} ({}))", a, name == "Pow" ? '^' : '/', b);
        return arithmetic == Arithmetic::integer ? rounded_towards_zero(value, has_sign) : value;
    }

    GreatSpnTranslator& translator_;
    SourcePosition position_;
    bool is_open_ = false;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::string GreatSpnTranslator::translate(std::string_view text, Expected expected, const SourcePosition& position) {
    text = trimmed(text);
    // Text in quotes names a file or a function outside the model, and FN: begins code in another language.
    if (text.find('"') == std::string_view::npos && !text.starts_with("FN:")) {
        using Arithmetic = GreatSpnFormula::Arithmetic;
        const GreatSpnTree tree = parse_greatspn(text, position);
        GreatSpnFormula formula(*this, position);
        const Arithmetic arithmetic = expected == Expected::integer ? Arithmetic::integer : Arithmetic::real;
        std::string ours = expected == Expected::density ? formula.delay_of(tree) : formula.text_of(tree, arithmetic);
        if (!formula.is_open()) return ours;
    }
    const std::string what = expected == Expected::density ? "read the density " : "compute ";
    return "unknown(" + in_quotes("pnsim does not " + what + std::string(text)) + ")";
}

}  // namespace pnsim::formats
