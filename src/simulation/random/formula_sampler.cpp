// Makes the draws of a composition, and truncates them by drawing again.
#include "simulation/random/formula_sampler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/words.hpp"

namespace pnsim::simulation {

// NOLINTBEGIN(misc-no-recursion): distributions nest no deeper than an expression does.

/// Supplies the variables of a composition. A draw that fails gives NaN and is reported only if that reaches the
/// result, because it may stand in the branch of an `if` that is not taken.
struct FormulaSampler::Evaluation {
    /// A range that one draw in 50,000 hits is missed this often in a row with a probability of 2e-9.
    static constexpr int max_attempts = 1'000'000;

    const FormulaSampler& sampler;
    std::span<const double> inputs;
    Random& random;
    std::string& fault;

    double operator()(net::Op op, std::uint32_t index) const {
        return op == net::Op::draw ? draw(index) : inputs[index];
    }

    [[nodiscard]] double draw(std::uint32_t index) const {
        const net::Draw& own = sampler.composition_->draws[index];
        if (const std::optional<Sampler>& prepared = sampler.samplers_[index])
            return within_bounds(own, [&] { return prepared->draw(random); });
        Numbers numbers;
        for (const net::Formula& value : own.law.values) numbers.push_back(value.evaluate(*this));
        for (const net::Formula& weight : own.law.weights) numbers.push_back(weight.evaluate(*this));
        const std::span<const double> all(numbers.data(), numbers.size());
        if (std::ranges::any_of(all, [](double number) { return std::isnan(number); })) return net::not_a_number;
        const std::size_t values = own.law.values.size();
        const net::LawArguments arguments{own.law.law, all.first(values), all.subspan(values), true};
        if (std::string wrong = arguments.fault(); !wrong.empty()) return fail(std::move(wrong));
        return within_bounds(own, [&] { return draw_once(arguments, random); });
    }

    template <class Next>
    [[nodiscard]] double within_bounds(const net::Draw& own, const Next& next) const {
        const double min = own.min.evaluate(*this);
        const double max = own.max.evaluate(*this);
        if (std::isunordered(min, max)) return net::not_a_number;
        if (min > max) return fail("min is above max");
        for (int attempt = 0; attempt < max_attempts; ++attempt) {
            if (const double x = next(); x >= min && x <= max) return x;
        }
        return fail("a million draws in a row missed the range from " + number_text(min) + " to " + number_text(max));
    }

    [[nodiscard]] double fail(std::string cause) const {
        fault = std::move(cause);
        return net::not_a_number;
    }
};

FormulaSampler::FormulaSampler(const net::Composition& composition) : composition_(&composition) {
    for (const net::Draw& draw : composition.draws)
        samplers_.push_back(draw.law.is_constant() ? std::optional(Sampler(draw.law.constants())) : std::nullopt);
    if (samplers_.size() != 1 || !samplers_.front() || composition.value.code().size() != 1) return;
    const net::Draw& only = composition.draws.front();
    is_one_plain_draw_ = composition.value.uses(net::Op::draw) && only.min.is_constant() && only.max.is_constant() &&
                         only.min.constant() == -net::infinity && only.max.constant() == net::infinity;
}

FormulaSampler::FormulaSampler(const net::RandomFormula& formula) {
    if (formula.draws()) *this = FormulaSampler(*formula.composition);
    inputs_ = formula.inputs;
}

double FormulaSampler::draw_given(std::span<const double> inputs, Random& random) const {
    std::string fault;
    const double value = composition_->value.evaluate(Evaluation{*this, inputs, random, fault});
    if (std::isnan(value) && !fault.empty())
        composition_->value.throw_error(fault, "Check the arguments of its distributions, with their min and max");
    return value;
}

// NOLINTEND(misc-no-recursion)

}  // namespace pnsim::simulation
