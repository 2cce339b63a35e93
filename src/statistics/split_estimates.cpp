// Rewrites a measure so that 1 - x never subtracts two numbers that are nearly equal.
#include "statistics/split_estimates.hpp"

#include "net/expression/code.hpp"

namespace pnsim::statistics {

net::Measure SplitEstimates::in_terms_of_complements(const net::Measure& measure) const {
    if (estimates_.empty() || measure.value.is_constant()) return measure;
    const std::span<const net::Instruction> old = measure.value.code();
    net::Code code;
    for (std::size_t i = 0; i < old.size(); ++i) {
        if (old[i].op != net::Op::statistic || !is_complement(old[i].index)) {
            code.push_back(old[i]);
        } else if (i > 0 && i + 1 < old.size() && old[i + 1].op == net::Op::subtract &&
                   net::code::is({old[i - 1]}, 1)) {
            code.back() = old[i++];
        } else {
            code.insert(code.end(), {{.value = 1}, old[i], {.op = net::Op::subtract}});
        }
    }
    return {measure.name, net::Formula(std::move(code), measure.value.source().value_or(Expression("derived")))};
}

}  // namespace pnsim::statistics
