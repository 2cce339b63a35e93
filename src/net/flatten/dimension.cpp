// Computes the dimension of an expression, and infers those of a module's parameters from how they are used.

#include "net/flatten/dimension.hpp"

#include <algorithm>
#include <span>
#include <unordered_set>
#include <utility>

#include "model/builder.hpp"
#include "model/distribution.hpp"
#include "pnsim/model/settings.hpp"

namespace pnsim::net {
namespace {

using Basis = Dimension::Basis;

constexpr Dimension of_a_time{Basis::unit, 1};
constexpr Dimension of_a_count{Basis::count, 0};

/// The index of the root of each operand of the term at `end`, from left to right.
std::vector<std::size_t> operand_ends(Syntax tree, std::size_t end) {
    std::vector<std::size_t> ends(tree[end].operands);
    for (std::size_t i = ends.size(), at = end - 1; i-- > 0; at -= tree[at].size) ends[i] = at;
    return ends;
}

/// The operands that have the same dimension as the result, as the terms of a sum do.
std::vector<std::size_t> summands_of(Syntax tree, std::size_t end) {
    const Term& term = tree[end];
    std::vector<std::size_t> ends = operand_ends(tree, end);
    if (term.kind == Term::Kind::list || ends.empty()) return ends;
    if (term.kind == Term::Kind::loop) return {ends.front()};
    if (term.name == "if") return {ends.begin() + 1, ends.end()};
    if (term.name == "schedule") {
        std::erase_if(ends, [&](std::size_t at) { return tree[at].label != "values"; });
    } else if (is_distribution(term)) {
        std::erase_if(ends, [&](std::size_t at) {
            return !is_among(tree[at].label, {"mean", "means", "sd", "min", "mode", "max", "scale", "values", "edges"});
        });
    } else if (!is_among(term.name, {"+", "-", "min", "max", "sum", "abs", "floor", "ceil", "mod"})) {
        ends.clear();
    }
    return ends;
}

bool is_product(const Term& term) { return term.kind == Term::Kind::operation && is_among(term.name, {"*", "/"}); }

Dimension product_of(Dimension left, Dimension right, bool divides) {
    const bool is_certain = left.is_certain() && right.is_certain();
    Basis basis = is_certain ? std::max(left.basis, right.basis) : Basis::plain;
    if (left.has_unit() || right.has_unit()) basis = is_certain ? Basis::unit : Basis::some_unit;
    return {basis, divides ? left.power - right.power : left.power + right.power};
}

Dimension dimension_of_name(const std::string& name, const DimensionOfParameter& parameter) {
    if (const auto found = parameter(name)) return *found;
    if (is_among(name, {"waited", "age"})) return of_a_time;
    return name == "size" ? of_a_count : Dimension{};
}

/// The dimension of a term that has operands. Their dimensions must be in `known`.
Dimension dimension_of_compound(Syntax tree, std::size_t end, std::span<const Dimension> known) {
    const Term& term = tree[end];
    const Dimension first = known[operand_ends(tree, end).front()];
    if (is_product(term)) return product_of(first, known[end - 1], term.name == "/");
    if (term.kind == Term::Kind::call && term.name == "waited") return of_a_time;
    if (term.kind == Term::Kind::call && term.name == "sqrt") return {first.basis, first.power / 2};
    if (term.kind == Term::Kind::operation && term.name == "^") {
        const Term& exponent = tree[end - 1];
        if (exponent.kind == Term::Kind::number) return {first.basis, first.power * exponent.number};
        return product_of(first, {Basis::plain}, false);
    }
    for (const std::size_t at : is_distribution(term) ? operand_ends(tree, end) : std::vector<std::size_t>{}) {
        if (tree[at].label == "rate") return {known[at].basis, -known[at].power};
    }
    const std::vector<std::size_t> summands = summands_of(tree, end);
    if (summands.empty()) return is_distribution(term) ? Dimension{Basis::plain} : of_a_count;
    return known[std::ranges::max(summands, {}, [&](std::size_t at) { return known[at].basis; })];
}

/// Infers the dimensions of parameters from what each setting requires: a delay is a time, and a number of servers is
/// not.
class PowerInference {
public:
    PowerInference(const Net& module, const std::function<const Powers&(const Net&)>& inner) {
        for (const Definition& parameter : module.parameters) add_parameter(parameter.name, parameter.value);
        for (const Statement& statement : statements_of(module, false)) add_uses(statement);
        for (const Statement& statement : module.statements) {
            add_uses(statement);
            if (statement.module) add_arguments(statement, inner(*statement.module));
        }
    }

    /// A literal in a product may hide a unit, as when the 2 in `delay n * 2` means minutes. So products are used last.
    Powers run() {
        for (const bool through_products : {false, true}) {
            through_products_ = through_products;
            for (int turn = 0; turn < max_turns && learn_more(); ++turn) {
            }
        }
        return std::move(powers_);
    }

private:
    /// The limit on passes of the fixed-point iteration. Each follows the definitions at least one step further.
    static constexpr int max_turns = 32;

    // An expression of the module, with the power of time that its place requires, if that is known.
    struct Use {
        Expression whole;  ///< owns the terms that `tree` points to
        Syntax tree;
        std::optional<double> power;
    };

    void add_parameter(const std::string& name, const Expression& value) {
        definitions_.emplace_back(array_name(name), value);
        names_.insert(definitions_.back().first);
    }

    void add_use(const Expression& whole, std::optional<double> power) {
        uses_.push_back({whole, whole.syntax(), power});
    }

    void add_uses(const Statement& statement) {
        using Kind = Statement::Kind;
        if (statement.kind == Kind::instance) return;
        for (const Member& member : statement.members) {
            if (member.weight) add_use(*member.weight, 0);
        }
        for (const Setting& setting : statement.settings) {
            if (setting.value == "none") continue;
            if (statement.kind == Kind::parameter) add_parameter(statement.name.name, expression_of(setting));
            if (setting.name == "delay") add_delay(expression_of(setting));
            if (is_among(setting.name, {"tokens", "capacity", "servers"})) add_use(expression_of(setting), 0);
            if (statement.kind == Kind::measure || is_among(setting.name, {"guard", "speed", "priority", "weight"}))
                add_use(expression_of(setting), std::nullopt);
        }
    }

    void add_delay(const Expression& delay) {
        const DistributionCall distribution = distribution_of(delay);
        for (const Syntax argument : distribution.arguments) {
            const std::string& label = argument.back().label;
            std::optional<double> power = label == "rate" ? -1 : 1;
            if (is_among(label, {"k", "shape", "sigma"})) power = 0;
            if (is_among(label, {"mu", "weights"}) || (label == "f" && distribution.law == Distribution::density))
                power.reset();
            uses_.push_back({delay, argument, power});
        }
    }

    void add_arguments(const Statement& instance, const Powers& wanted) {
        for (const Setting& argument : instance.settings) {
            if (const auto found = wanted.find(argument.name); found != wanted.end())
                add_use(expression_of(argument), found->second);
        }
    }

    [[nodiscard]] std::vector<Dimension> dimensions(Syntax tree) const {
        return dimensions_in(tree, [&](const std::string& name) -> std::optional<Dimension> {
            const std::string array = array_name(name);
            if (const auto found = powers_.find(array); found != powers_.end())
                return Dimension{found->second == 0 ? Basis::count : Basis::unit, found->second};
            return names_.contains(array) ? std::optional(Dimension{Basis::plain}) : std::nullopt;
        });
    }

    bool learn_more() {
        const std::size_t known = powers_.size();
        for (const auto& [name, value] : definitions_) {
            const Dimension written = dimensions(value.syntax()).back();
            if (written.basis == Basis::unit) powers_.try_emplace(name, written.power);
            const auto found = powers_.find(name);
            require(value.syntax(), found == powers_.end() ? std::nullopt : std::optional(found->second));
        }
        for (const Use& use : uses_) require(use.tree, use.power);
        return powers_.size() > known;
    }

    /// Propagates a required power of time from the root of the tree down to the parameters in it.
    void require(Syntax tree, std::optional<double> power) {
        const std::vector<Dimension> known = dimensions(tree);
        std::vector<std::optional<double>> required(tree.size());
        required.back() = power;
        for (std::size_t at = tree.size(); at-- > 0;) {
            const std::optional<double> own = required[at];
            if (tree[at].kind == Term::Kind::name && known[at].basis == Basis::plain && own)
                powers_.try_emplace(array_name(tree[at].name), *own);
            if (tree[at].operands == 0) continue;
            if (own && is_product(tree[at])) require_of_factors(tree, at, *own, known, required);
            require_of_summands(tree, at, known, required);
        }
    }

    void require_of_factors(Syntax tree, std::size_t at, double power, std::span<const Dimension> known,
                            std::span<std::optional<double>> required) const {
        if (!through_products_) return;
        const std::size_t left = operand_ends(tree, at).front();
        const std::size_t right = at - 1;
        const double sign = tree[at].name == "/" ? -1 : 1;
        if (known[right].is_certain()) required[left] = power - sign * known[right].power;
        if (known[left].is_certain()) required[right] = sign * (power - known[left].power);
    }

    /// Terms that are added or compared have the same dimension. The times of a schedule and the limit of `within` are
    /// times.
    static void require_of_summands(Syntax tree, std::size_t at, std::span<const Dimension> known,
                                    std::span<std::optional<double>> required) {
        const std::vector<std::size_t> operands = operand_ends(tree, at);
        const bool compares = is_among(tree[at].name, {"<", "<=", ">", ">=", "==", "!="});
        const std::vector<std::size_t> alike = compares ? operands : summands_of(tree, at);
        std::optional<double> power = compares ? std::nullopt : required[at];
        for (const std::size_t i : alike) {
            if (!power && (known[i].basis == Basis::count || known[i].basis == Basis::unit)) power = known[i].power;
        }
        for (const std::size_t i : alike) required[i] = power;
        for (const std::size_t i : operands) {
            if (is_among(tree[i].label, {"times", "period"})) required[i] = 1;
            if (tree[i].label == "rate" && power) required[i] = -*power;
            if (is_among(tree[i].label, {"k", "shape", "sigma", "a", "b"})) required[i] = 0;
        }
        if (tree[at].name == "within" && operands.size() > 1) required[operands[1]] = 1;
    }

    std::vector<std::pair<std::string, Expression>> definitions_;
    std::unordered_set<std::string> names_;
    std::vector<Use> uses_;
    Powers powers_;
    bool through_products_ = false;
};

}  // namespace

std::vector<Dimension> dimensions_in(Syntax tree, const DimensionOfParameter& parameter) {
    std::vector<Dimension> found(tree.size());
    for (std::size_t at = 0; at < tree.size(); ++at) {
        const Term& term = tree[at];
        if (term.operands > 0) found[at] = dimension_of_compound(tree, at, found);
        if (term.kind == Term::Kind::name) found[at] = dimension_of_name(term.name, parameter);
        if (term.kind == Term::Kind::duration) found[at] = of_a_time;
        if (term.kind == Term::Kind::marking) found[at] = of_a_count;
    }
    return found;
}

std::string array_name(std::string_view name) {
    std::string bare;
    int depth = 0;
    for (const char letter : name) {
        if (letter == '[') ++depth;
        if (depth == 0) bare += letter;
        if (letter == ']') --depth;
    }
    return bare;
}

Powers powers_in(const Net& module, const std::function<const Powers&(const Net&)>& inner) {
    return PowerInference(module, inner).run();
}

}  // namespace pnsim::net
