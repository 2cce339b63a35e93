// Recognises the guards that are conjunctions of comparisons between a place and a constant.
#include "simulation/fast/guard_tests.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace pnsim::simulation {
namespace {

using net::Instruction;
using net::Op;

/// Returns the test that the next three instructions make, if they compare a place with a constant.
std::optional<net::Test> comparison(std::span<const Instruction> code) {
    if (code.size() < 3 || code[2].op < Op::less || code[2].op > Op::equal) return std::nullopt;
    const bool mirrored = code[0].op == Op::constant;
    const Instruction& place = code[mirrored ? 1 : 0];
    const Instruction& limit = code[mirrored ? 0 : 1];
    if (place.op != Op::tokens || limit.op != Op::constant || !(std::abs(limit.value) < 0x1p52)) return std::nullopt;
    const auto holds = [&](Tokens tokens) {
        const auto value = static_cast<double>(tokens);
        return net::apply(code[2].op, mirrored ? limit.value : value, mirrored ? value : limit.value) != 0;
    };
    const auto near = static_cast<Tokens>(std::floor(limit.value));
    const Tokens low = holds(near - 1) ? 0 : near + (holds(near) ? 0 : 1);
    const Tokens high = holds(near + 1) ? net::unlimited : near - (holds(near) ? 0 : 1);
    if (std::max<Tokens>(low, 0) > high) return std::nullopt;
    return net::Test{place.index, std::max<Tokens>(low, 0), high};
}

}  // namespace

std::optional<std::vector<net::Test>> guard_tests(const net::Formula& guard) {
    if (guard.is_constant() && !guard.is(1)) return std::nullopt;
    std::vector<net::Test> tests;
    for (std::span<const Instruction> code = guard.code(); !code.empty();) {
        const auto compared = comparison(code);
        if (compared) {
            tests.push_back(*compared);
        } else if (code[0].op == Op::tokens) {
            tests.push_back({.place = code[0].index, .low = 1});
        } else if (code[0].op != Op::logical_and) {
            return std::nullopt;
        }
        code = code.subspan(compared ? 3 : 1);
    }
    return tests;
}

}  // namespace pnsim::simulation
