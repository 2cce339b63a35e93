#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "net/expression/delay.hpp"
#include "simulation/random/random.hpp"

namespace pnsim::simulation {

[[nodiscard]] double unit_exponential(Random& random);

/// Draws delays, in the model's unit of time. The draws do not depend on how many are asked for at once.
class Sampler {
public:
    Sampler() = default;
    explicit Sampler(const net::DelayValues& delay) { assign(delay); }

    /// The numbers must have no fault. Throws Error for a density that cannot be sampled.
    void assign(const net::DelayValues& delay);

    /// Throws Error where the user's own density or quantile function misbehaves.
    void fill(std::span<double> delays, Random& random) const;
    [[nodiscard]] double draw(Random& random) const;

    [[nodiscard]] const net::DelayValues& delay() const { return delay_; }

private:
    /// One column of Walker's alias table.
    struct Column {
        double keep = 1;
        std::uint32_t alias = 0;
    };

    void build_alias_table();
    void find_ceiling();
    [[nodiscard]] std::size_t choose(Random& random) const;
    [[nodiscard]] double density_at(double x) const;
    [[nodiscard]] double by_rejection(Random& random) const;
    [[nodiscard]] double by_inversion(Random& random) const;

    net::DelayValues delay_;
    std::vector<Column> columns_;
    double ceiling_ = 0;  ///< of a density
};

}  // namespace pnsim::simulation
