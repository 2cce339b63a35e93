// Expressions with distributions in them, such as `2 + exponential(mean=work[class])`.
//
// Such an expression is split in two. Its inputs are ordinary formulas, which read the marking and the customer but do
// not draw. Its composition draws, and reads nothing but the values of the inputs. So whatever asks what a transition
// depends on needs to see only the inputs, and the samplers need to know nothing of nets.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "net/expression/delay.hpp"

namespace pnsim::net {

struct Range;

/// One distribution that is written in an expression. A value outside its bounds is drawn again.
struct Draw {
    Delay law;
    Formula min{-infinity};
    Formula max{infinity};
    bool is_min_implied = false;  ///< it is normal, and only that makes its min 0

    [[nodiscard]] bool is_constant() const { return law.is_constant() && min.is_constant() && max.is_constant(); }
};

/// In all formulas here, Op::argument indexes the inputs and Op::draw indexes `draws`. Each draw is used once, by
/// `value` or by a later draw.
struct Composition {
    Formula value;
    std::vector<Draw> draws;

    /// Whether the bounds of a draw take in all its values, or only those that ever occur in practice.
    enum class Tails : bool { kept, cut };

    /// An interval that holds the value. The inputs may be numbers, or intervals themselves.
    [[nodiscard]] Range bounds(std::span<const double> inputs, Tails tails = Tails::kept) const;
    [[nodiscard]] Range bounds(std::span<const Range> inputs, Tails tails = Tails::kept) const;
    /// These two mean the same as in DelayValues. Where it is in doubt, there are atoms.
    [[nodiscard]] double finest_scale(std::span<const double> inputs) const;
    [[nodiscard]] bool has_atoms() const;
};

/// A compiled expression that may draw.
struct RandomFormula {
    std::vector<Formula> inputs;  ///< if it does not draw, the one input is the whole expression
    std::shared_ptr<const Composition> composition;

    [[nodiscard]] bool draws() const { return composition != nullptr; }
    [[nodiscard]] bool has_trace() const;
    /// The formula whose errors point at the whole expression.
    [[nodiscard]] const Formula& whole() const { return draws() ? composition->value : inputs.front(); }
};

/// `allowed` says what the inputs may read.
[[nodiscard]] RandomFormula compile_random(const Expression& expression, Scope& scope, Allowed allowed);

}  // namespace pnsim::net
