// Constructs and rewrites formulas, and reports errors at their source.
#include "net/expression/formula.hpp"

#include <algorithm>
#include <iterator>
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
    const auto is_error = [](const Term& term) { return term.kind == Term::Kind::call && term.name == "error"; };
    if (std::ranges::count_if(terms, is_error) == 1) {
        const Term& why = *std::prev(std::ranges::find_if(terms, is_error));
        throw Error(source_->position(), printable(why.name) + circumstances);
    }
    throw_error("the value is not a number" + circumstances, hint);
}

}  // namespace pnsim::net
