// A timed transition's delay: its formulas, and the numbers that they give in one marking.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/distribution.hpp"
#include "net/expression/formula.hpp"
#include "net/expression/scope.hpp"

namespace pnsim::net {

struct Composition;

/// The numbers of a distribution, laid out as in DelayValues, but stored elsewhere.
struct LawArguments {
    Distribution law = Distribution::fixed;
    std::span<const double> values;
    std::span<const double> weights;
    bool is_signed = false;

    /// What is wrong with the numbers; empty if nothing is.
    [[nodiscard]] std::string fault() const;
};

/// A distribution with numbers for its arguments.
struct DelayValues {
    Distribution law = Distribution::fixed;
    std::vector<double> values;   ///< in the manual's order, or the first of two lists
    std::vector<double> weights;  ///< the second list
    Formula function;             ///< the f of density and inverse
    bool is_signed = false;       ///< it stands inside an expression, so its draws may be negative
    /// For a composed law, whose inputs are `values`. It belongs to the Delay that these numbers came from.
    const Composition* composition = nullptr;

    [[nodiscard]] LawArguments arguments() const { return {law, values, weights, is_signed}; }
    [[nodiscard]] std::string fault() const { return arguments().fault(); }
    /// The rate of an exponential delay.
    [[nodiscard]] double rate() const { return law == Distribution::exponential_by_rate ? values[0] : 1 / values[0]; }
    [[nodiscard]] double function_at(double argument) const {
        return function.evaluate([&](Op, std::uint32_t) { return argument; });
    }
    /// The smallest positive scale of time in the distribution, or infinity if there is none.
    [[nodiscard]] double finest_scale() const;
    /// A length that a draw exceeds with a probability of at most 1e-20, or infinity if none is known.
    [[nodiscard]] double longest() const;
    /// Whether some length has a probability above zero, so that two clocks can run out together.
    [[nodiscard]] bool has_atoms() const;
    /// Whether every draw is infinite.
    [[nodiscard]] bool is_never() const;
};

/// The index of the argument that makes the delay infinite if it is infinite itself. Not every distribution has one.
[[nodiscard]] std::optional<std::size_t> length_argument(Distribution law);

/// The ends of a uniform delay that are no part of it. No draw shows that, but it decides which ties are possible.
struct OpenEnds {
    bool low = false;
    bool high = false;

    bool operator==(const OpenEnds&) const = default;
};

/// A distribution with formulas for its arguments, which are laid out as in DelayValues.
struct Delay {
    Distribution law = Distribution::fixed;
    std::vector<Formula> values;
    std::vector<Formula> weights;
    Formula function;
    bool is_signed = false;
    std::shared_ptr<const Composition> composition;
    OpenEnds open_ends;

    [[nodiscard]] bool is_constant() const;

    /// Evaluates the arguments into `into`, whose storage is reused.
    template <class Variables>
    void evaluate(DelayValues& into, const Variables& variables) const {
        into.law = law;
        into.is_signed = is_signed;
        into.composition = composition.get();
        into.values.resize(values.size());
        into.weights.resize(weights.size());
        for (std::size_t i = 0; i < values.size(); ++i) into.values[i] = values[i].evaluate(variables);
        for (std::size_t i = 0; i < weights.size(); ++i) into.weights[i] = weights[i].evaluate(variables);
    }

    /// The arguments of a delay that is constant.
    [[nodiscard]] DelayValues constants() const;
};

/// Compiles one distribution that is a part of `whole`, without its truncation. Throws Error if it is constant and its
/// arguments are not valid.
[[nodiscard]] Delay compile_law(const Expression& whole, DistributionCall call, Scope& scope, Allowed allowed,
                                bool is_signed);

/// Throws Error if the delay is constant and its arguments are not valid.
[[nodiscard]] Delay compile_delay(const Expression& delay, Scope& scope);

}  // namespace pnsim::net
