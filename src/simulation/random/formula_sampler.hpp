// Works out expressions that have distributions in them.
#pragma once

#include <boost/container/small_vector.hpp>
#include <span>
#include <string>
#include <vector>

#include "net/expression/random_formula.hpp"
#include "simulation/random/sampler.hpp"

namespace pnsim::simulation {

inline constexpr const char* negative_delay_hint = "Truncate its distribution with min=, or write max(0, ...)";

/// It does not change as it draws, so all runs can share one. What it is made from must outlive it.
class FormulaSampler {
public:
    FormulaSampler() = default;
    explicit FormulaSampler(const net::Composition& composition);
    explicit FormulaSampler(const net::RandomFormula& formula);

    /// The value of the RandomFormula, in which each distribution draws anew. `variables` is as for Formula::evaluate.
    /// Throws Error if a draw that the value needs has arguments without a meaning. An input that is NaN gives NaN.
    template <class Variables>
    [[nodiscard]] double draw(const Variables& variables, Random& random) const {
        if (composition_ == nullptr) return inputs_.front().evaluate(variables);
        if (is_one_plain_draw_) return samplers_.front()->draw(random);
        Numbers values;
        for (const net::Formula& input : inputs_) values.push_back(input.evaluate(variables));
        return draw_given({values.data(), values.size()}, random);
    }

    /// The same for a composition whose inputs have been worked out.
    [[nodiscard]] double draw_given(std::span<const double> inputs, Random& random) const;

private:
    using Numbers = boost::container::small_vector<double, 8>;
    struct Evaluation;

    std::span<const net::Formula> inputs_;
    const net::Composition* composition_ = nullptr;
    std::vector<std::optional<Sampler>> samplers_;  ///< By draw; only a law with constant arguments has one.
    bool is_one_plain_draw_ = false;                ///< The value is one such draw, which is not truncated.
};

}  // namespace pnsim::simulation
