// Draws random delays from their distributions.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "net/expression/delay.hpp"
#include "simulation/random/random.hpp"

namespace pnsim::simulation {

/// Draws from the exponential distribution with mean 1.
[[nodiscard]] double unit_exponential(Random& random);

/// Makes one draw without preparing anything, for arguments that change from draw to draw. They must be valid, and the
/// law must not be composed, a density or an inverse.
[[nodiscard]] double draw_once(const net::LawArguments& arguments, Random& random);

class FormulaSampler;

/// Draws delays from one distribution, in the model's unit of time. The draws do not depend on how many are asked for
/// at once.
class Sampler {
public:
    Sampler() = default;
    explicit Sampler(const net::DelayValues& delay) { assign(delay); }  // NOLINT(misc-no-recursion): see fill.

    /// Sets the distribution, whose parameters must be valid. Throws Error for a density that cannot be sampled.
    void assign(const net::DelayValues& delay);

    /// Throws Error where the user's own density or quantile function misbehaves.
    void fill(std::span<double> delays, Random& random) const;
    [[nodiscard]] double draw(Random& random) const;

    /// For a composed law, the sampler to use when its inputs vary.
    [[nodiscard]] const FormulaSampler& composed() const { return *composed_; }
    [[nodiscard]] const net::DelayValues& delay() const { return delay_; }

private:
    /// One column of the table of Walker's alias method.
    struct Column {
        double keep = 1;  ///< The probability of this column's own index, and not its alias.
        std::uint32_t alias = 0;
    };

    void build_alias_table();
    void find_density_bound();
    [[nodiscard]] std::size_t choose(Random& random) const;
    [[nodiscard]] double density_at(double x) const;
    [[nodiscard]] double by_rejection(Random& random) const;
    [[nodiscard]] double by_inversion(Random& random) const;
    [[nodiscard]] double by_composition(Random& random) const;

    net::DelayValues delay_;
    std::vector<Column> columns_;
    std::shared_ptr<const FormulaSampler> composed_;
    double density_bound_ = 0;  ///< An upper bound of the user's density.
};

}  // namespace pnsim::simulation
