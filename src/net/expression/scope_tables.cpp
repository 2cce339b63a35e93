// The part of Scope that lays out the parameters that are tables, and compiles their subscripts.
#include <algorithm>
#include <utility>

#include "model/syntax.hpp"
#include "net/expression/code.hpp"
#include "net/expression/range.hpp"
#include "net/expression/scope.hpp"
#include "support/words.hpp"

namespace pnsim::net {
namespace {

const Allowed& allowed_in_parameters() {
    static const Allowed allowed{.state = true, .tokens = true, .unknown = true};
    return allowed;
}

/// Whether a part of the expression may go unused, as `t[i + 1]` does in `if(i < n, t[i + 1], 0)`.
bool has_branches(const Expression& whole) {
    return std::ranges::any_of(whole.syntax(), [](const Term& term) {
        return term.operands > 0 && (term.name == "if" || term.name == "and" || term.name == "or");
    });
}

/// The code that gives `entries[index]`.
Code one_of(std::span<const Formula> entries, const Code& index) {
    if (code::is_number(index)) {
        const double at = index.front().value;
        return std::isnan(at) ? index : code::of(entries[static_cast<std::size_t>(at)]);
    }
    Code chain;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        for (const Code& part :
             {code::operation(Op::equal, index, code::number(static_cast<double>(i))), code::of(entries[i])})
            chain.insert(chain.end(), part.begin(), part.end());
    }
    chain.push_back({.value = not_a_number});
    chain.insert(chain.end(), entries.size(), {.op = Op::select});
    return chain;
}

}  // namespace

// NOLINTBEGIN(misc-no-recursion): rows and subscripts nest no deeper than Expression::deepest_nesting.

/// Fills in the LookupTable of one parameter.
class Scope::TableLayout {
public:
    TableLayout(Scope& scope, const Definition& parameter) : scope_(scope), whole_(parameter.value) {
        table_->name = parameter.name;
    }

    /// Returns the offset of the new row, or nothing if the tree is a single value.
    std::optional<std::uint32_t> add_row(Syntax tree, std::size_t level) {
        if (level > Expression::deepest_nesting) whole_.throw_error("the table is nested more than 200 levels deep");
        std::vector<Terms> items;
        const auto keep = [&](Syntax item) { items.emplace_back(item.begin(), item.end()); };
        if (!scope_.for_each_item(whole_, tree, allowed_in_parameters(), keep)) return std::nullopt;
        std::vector<double>& cells = table_->cells;
        const auto offset = static_cast<std::uint32_t>(cells.size());
        if (level == table_->rows.size()) table_->rows.emplace_back();
        table_->rows[level].push_back(offset);
        cells.push_back(static_cast<double>(items.size()));
        cells.resize(cells.size() + items.size());
        std::size_t cell = offset;
        for (const Terms& item : items) {
            const std::optional<std::uint32_t> row = add_row(item, level + 1);
            cells[++cell] = row ? *row : static_cast<double>(values_.size());
            if (row) continue;
            values_.push_back(scope_.compile(whole_, item, allowed_in_parameters()));
            cells_of_values_.push_back(cell);
            first_level_with_values_ = std::min(first_level_with_values_, level);
        }
        return offset;
    }

    void store_in(Parameter& parameter) {
        if (first_level_with_values_ < table_->rows.size() - 1) {
            whole_.throw_error("the table has both numbers and rows at one level",
                               "Put each number that stands beside rows in brackets too");
        }
        if (std::ranges::all_of(values_, &Formula::is_constant)) {
            for (std::size_t i = 0; i < values_.size(); ++i) table_->cells[cells_of_values_[i]] = values_[i].constant();
        } else {
            parameter.entries = std::move(values_);
        }
        parameter.table = table_;
    }

private:
    Scope& scope_;
    const Expression& whole_;
    std::shared_ptr<LookupTable> table_ = std::make_shared<LookupTable>();
    std::vector<Formula> values_;
    std::vector<std::size_t> cells_of_values_;
    std::size_t first_level_with_values_ = none;
};

void Scope::compute(Parameter& parameter) {
    const Expression& value = parameter.definition.value;
    const Term::Kind kind = unscaled(value.syntax()).back().kind;
    if (kind == Term::Kind::list || kind == Term::Kind::name) {
        TableLayout layout(*this, parameter.definition);
        if (layout.add_row(value.syntax(), 0)) return layout.store_in(parameter);
    }
    parameter.value = compile(value, allowed_in_parameters());
}

std::optional<Scope::Selection> Scope::selection(const Expression& whole, Syntax tree, const Allowed& allowed) {
    const std::string& name = tree.back().name;
    if (tree.back().kind != Term::Kind::name || name == allowed.argument) return std::nullopt;
    const std::optional<std::uint32_t> index = find_parameter(name);
    if (!index) return std::nullopt;
    if (parameters_[*index].stage != Parameter::Stage::done) evaluate(*index);
    const Parameter& parameter = parameters_[*index];
    if (!parameter.table) return std::nullopt;

    const LookupTable& table = *parameter.table;
    Selection found{&parameter, 0, code::number(0)};
    const Subscripted rest({"_" + name.substr(table.name.size()), false, whole.position()});
    for (std::size_t i = 0; i < rest.subscripts.size(); ++i) {
        if (!found.is_row() || (rest.texts[i + 1] != "][" && rest.texts[i + 1] != "]")) {
            whole.throw_error(quote(name) + " goes on beyond the entries of the table " + quote(table.name),
                              "Give it " + std::to_string(table.rows.size()) + " subscripts and nothing after them");
        }
        const Code subscript = code::of(compile(rest.subscripts[i].with_subject(whole.subject()), allowed));
        const double length = code::is_number(found.code) ? table.length(found.code.front().value) : 0;
        found.code =
            code::look_up({.op = Op::entry, .index = found.level++, .table = &table}, std::move(found.code), subscript);
        if (code::is_number(found.code) && std::isnan(found.code.front().value) && !has_branches(whole)) {
            whole.throw_error("the subscript " + number_text(subscript.front().value) + " of " + quote(table.name) +
                                  " is out of range",
                              "It must be a whole number from 1 to " + number_text(length));
        }
    }
    return found;
}

bool Scope::emit_entry(Code& code, const Expression& whole, Syntax name, const Allowed& allowed) {
    std::optional<Selection> found = selection(whole, name, allowed);
    if (!found) return false;
    const std::string& text = name.back().name;
    if (found->is_row()) {
        whole.throw_error("the table " + quote(text) + " stands where a number should be",
                          "Give it a subscript, as in " + printable(text) + "[1]");
    }
    if (const std::vector<Formula>& entries = found->parameter->entries; !entries.empty()) {
        // The subscript is worked out once for each entry, so it must give the same value each time.
        if (std::ranges::count(found->code, Op::draw, &Instruction::op) > 0) {
            whole.throw_error("a subscript of " + quote(text) + " is drawn at random, and its entries vary",
                              "Draw the subscript in an assign, or use if(...)");
        }
        if (!code::is_number(found->code)) count_inlined(whole, entries.size() * found->code.size());
        found->code = one_of(entries, found->code);
        count_inlined(whole, found->code.size());
    }
    code.insert(code.end(), found->code.begin(), found->code.end());
    return true;
}

void Scope::emit_length(Code& code, const Expression& whole, Syntax call, const Allowed& allowed) {
    const bool has_one_argument = call.back().operands == 1 && call[call.size() - 2].label.empty();
    const Syntax argument = call.first(call.size() - 1);
    if (has_one_argument && argument.back().kind == Term::Kind::list)
        return code.push_back({.value = static_cast<double>(argument.back().operands)});
    std::optional<Selection> found = has_one_argument ? selection(whole, argument, allowed) : std::nullopt;
    if (!found && has_one_argument) std::ignore = compile(whole, argument, allowed);  // It reports a misspelt name.
    if (!found || !found->is_row())
        whole.throw_error("length takes one table, or one row of a table", "Declare one with param t = [1, 2, 3]");
    const Code length = code::look_up({.op = Op::length, .index = found->level, .table = found->parameter->table.get()},
                                      std::move(found->code));
    code.insert(code.end(), length.begin(), length.end());
}

bool Scope::for_each_item(const Expression& whole, Syntax tree, const Allowed& allowed,
                          const std::function<void(Syntax)>& visit) {
    if (const Syntax table = unscaled(tree); table.size() < tree.size()) {
        return for_each_item(whole, table, allowed, [&](Syntax item) {
            visit(binary(rewritten(item), tree.back().name, rewritten(operands_of(tree).back())));
        });
    }
    if (tree.back().kind == Term::Kind::list) {
        std::ranges::for_each(operands_of(tree), visit);
        return true;
    }
    const std::optional<Selection> found = selection(whole, tree, allowed);
    if (!found || !found->is_row()) return false;
    const std::string& name = tree.back().name;
    const Range rows = code::is_number(found->code) ? Range::point(found->code.front().value) : Range{};
    const Range length =
        look_up({.op = Op::length, .index = found->level, .table = found->parameter->table.get()}, std::array{rows});
    if (!length.is_point() || std::ranges::count(found->code, Op::draw, &Instruction::op) > 0) {
        whole.throw_error("the row " + quote(name) + " is drawn at random, or its length varies",
                          "Give all rows of the table one length, and draw a subscript in an assign");
    }
    const auto count = static_cast<std::size_t>(length.low);
    // A copy of a row takes much more time and memory than a term does.
    constexpr std::size_t terms_for_an_item = 8;
    count_inlined(whole, terms_for_an_item * count);
    for (std::size_t i = 1; i <= count; ++i)
        visit(Terms{{.kind = Term::Kind::name, .name = name + "[" + std::to_string(i) + "]"}});
    return true;
}

// NOLINTEND(misc-no-recursion)

std::optional<std::uint32_t> Scope::find_parameter(const std::string& name) const {
    auto found = parameter_indices_.find(name);
    for (std::size_t end = name.rfind('['); found == parameter_indices_.end() && end != std::string::npos && end > 0;
         end = name.rfind('[', end - 1))
        found = parameter_indices_.find(name.substr(0, end));
    return found == parameter_indices_.end() ? std::nullopt : std::optional(found->second);
}

void Scope::refuse_entries_declared_twice() const {
    for (const Parameter& parameter : parameters_) {
        const std::string& name = parameter.definition.name;
        const auto outer = name.ends_with(']') ? find_parameter(name.substr(0, name.rfind('['))) : std::nullopt;
        if (!outer || !parameters_[*outer].table) continue;
        throw Error(parameter.definition.value.position(),
                    quote(name) + " is both a parameter and an entry of the table " +
                        quote(parameters_[*outer].definition.name),
                    "Rename one, or change the entry with set " + printable(name) + " = ...");
    }
}

void Scope::count_inlined(const Expression& whole, std::size_t terms) {
    inlined_ += terms;
    if (inlined_ <= longest_formula) return;
    whole.throw_error("the parameters that depend on the marking expand to over ten million terms",
                      "Use them in fewer places, or nest them less");
}

}  // namespace pnsim::net
