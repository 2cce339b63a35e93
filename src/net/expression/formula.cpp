// Constructs and rewrites formulas, and reports errors at their source.
#include "net/expression/formula.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "support/words.hpp"

namespace pnsim::net {

Formula::Formula(std::vector<Instruction> code, Expression source) : source_(std::move(source)) {
    if (code.size() == 1 && code.front().op == Op::constant) {
        constant_ = code.front().value;
        return;
    }
    code_ = std::move(code);
    int depth = 0;
    for (const Instruction& step : code_) {
        used_ |= std::uint64_t{1} << static_cast<unsigned>(step.op);
        if (step.table != nullptr && (tables_.empty() || tables_.back().get() != step.table))
            tables_.push_back(step.table->shared_from_this());
        depth += 1 - operand_count(step.op);
        depth_ = std::max(depth_, static_cast<std::uint32_t>(depth));
    }
}

void Formula::substitute(Op op, const std::function<std::vector<Instruction>(std::uint32_t)>& replacement) {
    if (!uses(op)) return;
    std::vector<Instruction> code;
    for (const Instruction& step : code_) {
        if (step.op == op) {
            std::ranges::copy(replacement(step.index), std::back_inserter(code));
        } else {
            code.push_back(step);
        }
    }
    *this = Formula(std::move(code), *source_);
}

void Formula::throw_error(const std::string& cause, const std::string& hint, DiagnosticCode code) const {
    if (!source_) throw Error({}, cause, hint, code);
    source_->throw_error(cause, hint, code);
}

void Formula::throw_not_a_number(const std::string& circumstances, const std::string& hint) const {
    const Syntax terms = source_ ? source_->syntax() : Syntax{};
    if (is_refusal(*this))
        throw Error(source_->position(), terms[0].name + circumstances, terms[1].name,
                    DiagnosticCode::needs_simulation);
    const auto is_error = [](const Term& term) { return term.kind == Term::Kind::call && term.name == "error"; };
    std::set<std::string> tables;
    for (const auto& table : tables_) tables.insert(quote(table->name));
    // A formula that draws has left its subscripts to other formulas, but has the same source.
    for (const Term& term : tables_.empty() ? terms : Syntax{}) {
        if (term.kind == Term::Kind::name && has_subscripts_to_work_out(term.name))
            tables.insert(quote(term.name.substr(0, term.name.find('['))));
    }
    if (std::ranges::count_if(terms, is_error) == 1) {
        const Term& why = *std::prev(std::ranges::find_if(terms, is_error));
        throw Error(source_->position(), printable(why.name) + circumstances);
    }
    if (!tables.empty()) {
        const bool has_other_causes = std::ranges::any_of(
            std::array{Op::divide, Op::modulo, Op::power, Op::sqrt, Op::log}, [&](Op op) { return uses(op); });
        throw_error(std::string(has_other_causes ? "the value is not a number, or " : "") + "a subscript of " +
                        listed({tables.begin(), tables.end()}, "or") + " is out of range" + circumstances,
                    "A subscript must be a whole number from 1 to the length of its row; add entries, or use if(...)");
    }
    throw_error("the value is not a number" + circumstances, hint);
}

// A model cannot have such a source, because no function has that name.
Expression refusal_at(const SourcePosition& position, const std::string& cause, const std::string& hint) {
    return {{Term{.kind = Term::Kind::text, .quoted = true, .name = cause},
             Term{.kind = Term::Kind::text, .quoted = true, .name = hint},
             Term{.kind = Term::Kind::call, .operands = 2, .size = 3, .name = "refusal"}},
            position,
            "a refusal"};
}

bool is_refusal(const Formula& formula) {
    const Term* root = formula.source() ? &formula.source()->syntax().back() : nullptr;
    return root != nullptr && root->kind == Term::Kind::call && root->name == "refusal";
}

}  // namespace pnsim::net
