#include "net/formula.hpp"

#include <algorithm>
#include <utility>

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

void Formula::refuse(const std::string& cause, const std::string& mend) const {
    if (source_) source_->refuse(cause, mend);
    throw Error({}, cause, mend);
}

}  // namespace pnsim::net
