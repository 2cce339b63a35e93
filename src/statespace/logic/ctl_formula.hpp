// Formulas of computation tree logic (CTL), reduced to a few operators.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "net/expression/formula.hpp"

namespace pnsim::statespace {

/// A formula as a list of its parts, in which operands come before their operator. Only the existential operators
/// remain, because each universal one is the negation of such: AG a is `not E(true U not a)`.
struct CtlFormula {
    enum class Kind : std::uint8_t {
        condition,
        final_marking,
        negation,
        conjunction,
        next,        ///< EX left
        until,       ///< E(left U right)
        weak_until,  ///< the same, or some maximal path has `left` throughout
    };
    struct Part {
        Kind kind = Kind::condition;
        std::uint32_t left = 0;
        std::uint32_t right = 0;
        net::Formula condition;
    };

    std::string text;
    std::vector<Part> parts;
    std::uint32_t root = 0;
};

/// Whether the tree has an operator of CTL.
[[nodiscard]] bool is_temporal(Syntax tree);

/// `condition` compiles the parts that have no temporal operator. Throws Error if such an operator stands in a sum.
[[nodiscard]] CtlFormula compile_ctl(const Expression& question, const std::function<net::Formula(Syntax)>& condition);

/// AG EF final: a final marking can always be reached.
[[nodiscard]] CtlFormula option_to_complete();

}  // namespace pnsim::statespace
