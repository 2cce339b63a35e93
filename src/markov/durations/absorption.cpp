// Follows an absorbing chain by uniformisation or, if it is small and stiff, by repeated squaring.
#include "markov/durations/absorption.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "markov/dense/matrix.hpp"
#include "markov/poisson.hpp"
#include "markov/state_reduction.hpp"
#include "net/expression/formula.hpp"

namespace pnsim::markov {
namespace {

using net::none;
using Masses = std::vector<double>;

/// The share of the start that may be left unabsorbed.
constexpr double negligible_rest = 1e-19;
constexpr std::size_t max_squared_states = 400;
constexpr std::size_t max_stored_weights = 20'000'000;

/// An absorbing chain without its vanishing states, as a discrete chain that steps at a constant rate.
struct Uniformised {
    [[nodiscard]] double inside(const Masses& weights) const {
        return std::accumulate(weights.begin() + exits, weights.end(), 0.0);
    }

    /// Afterwards each exit of `next` has only what came in this step.
    void step(const Masses& now, Masses& next) const {
        for (StateId i = 0; i < matrix.size(); ++i) {
            const double staying = i < exits ? 0 : (rate - matrix.out[i]) * now[i];
            const double weight = (staying + matrix.flow_into(i, now)) / rate;
            next[i] = weight < 1e-250 ? 0 : weight;  // subnormal numbers are slow
        }
    }

    /// The weights after a time in which there are few steps.
    [[nodiscard]] Masses after(Masses now, double time) const {
        Masses found(now.size());
        Masses next(now.size());
        for (const double chance : Poisson(rate * time).exactly) {
            for (std::size_t i = 0; i < now.size(); ++i) found[i] += chance * now[i];
            step(now, next);
            for (StateId exit = 0; exit < exits; ++exit) next[exit] += now[exit];
            now.swap(next);
        }
        return found;
    }

    [[nodiscard]] double cost_of_a_step() const {
        return 1.5 * static_cast<double>(matrix.edges()) + 3.0 * matrix.size() + 20;
    }

    RateMatrix matrix;
    StateId exits = 0;
    std::vector<Masses> starts;
    double rate = 1;
};

std::optional<Uniformised> uniformised(const AbsorbingChain& chain, WorkBudget& budget) {
    if (!budget.spend(100 * static_cast<double>(chain.matrix.edges()))) return std::nullopt;
    StateReduction reduction(chain.matrix);
    std::vector<StateId> entries(chain.matrix.size(), none);
    for (const AbsorbingChain::Start& start : chain.starts) {
        for (const auto& [state, weight] : start) {
            if (chain.vanishing[state] && entries[state] == none) entries[state] = reduction.add_entry(state);
        }
    }
    if (!reduction.remove(chain.vanishing, {budget.left() / 10, UINT64_MAX}, budget.stop())) return std::nullopt;
    std::vector<StateId> local(chain.matrix.size());
    StateId size = 0;
    for (StateId state = 0; state < local.size(); ++state) {
        if (chain.vanishing[state] && !reduction.is_removed(state)) return std::nullopt;
        if (!chain.vanishing[state]) local[state] = size++;
    }
    RateMatrix::Incoming into(size);
    for (StateId state = 0; state < local.size(); ++state) {
        for (const auto& edge : reduction.edges_from(state))
            into[local[edge.state]].emplace_back(local[state], edge.rate);
    }
    Uniformised found{RateMatrix::from(into), chain.exits};
    // A rate above the fastest keeps the steps from being periodic.
    if (const double fastest = std::ranges::max(found.matrix.out); fastest > 0) found.rate = 1.02 * fastest;
    for (const AbsorbingChain::Start& start : chain.starts) {
        Masses& weights = found.starts.emplace_back(size);
        for (const auto& [state, weight] : start) {
            if (!chain.vanishing[state]) {
                weights[local[state]] += weight;
                continue;
            }
            for (const auto& edge : reduction.edges_from(entries[state]))
                weights[local[edge.state]] += weight * edge.rate;
        }
    }
    return found;
}

/// Records what is absorbed in each step. The number of steps in a time has a Poisson distribution.
class StepByStep final : public Absorption {
public:
    explicit StepByStep(const Uniformised& chain) : exits_(chain.exits), rate_(chain.rate) {}

    /// Returns false if it needs more steps than that, or if some weight is never absorbed.
    bool add_start(const Uniformised& chain, Masses now, std::size_t max_steps, WorkBudget& budget) {
        Course& course = courses_.emplace_back();
        std::vector<Moments>& sums = moments.emplace_back(exits_);
        const double whole = std::accumulate(now.begin(), now.end(), 0.0);
        Masses next(now.size());
        for (std::size_t k = 0;; ++k) {
            const auto steps = static_cast<double>(k);
            for (StateId exit = 0; exit < exits_; ++exit) {
                add(sums[exit], now[exit], steps, steps * (steps + 1));
                course.absorbed.push_back(sums[exit].weight);
            }
            course.steps = k;
            horizon = std::max(horizon, steps / rate_);
            error = std::max(error, rounding_error + 1e-15 * steps);
            const bool is_checked = k % steps_between_checks == 0;
            if (is_checked && chain.inside(now) <= negligible_rest * whole) return true;
            if (is_checked && (k > max_steps || !budget.spend(steps_between_checks * chain.cost_of_a_step())))
                return false;
            chain.step(now, next);
            if (is_checked && is_quasi_stationary(chain, now, next)) return add_geometric_tail(chain.inside(now), next);
            now.swap(next);
        }
    }

    [[nodiscard]] Masses absorbed_by(std::size_t start, double time) const override {
        const Course& course = courses_[start];
        const double mean = rate_ * time;
        Masses found(exits_);
        double of_the_tail = 0;
        const auto include = [&](std::size_t k, double chance) {
            for (StateId exit = 0; exit < exits_; ++exit) found[exit] += chance * course.absorbed[k * exits_ + exit];
        };
        const auto last = static_cast<double>(course.steps);
        const double log_staying = std::log1p(-course.hazard);
        if (Poisson::surely_exceeds(mean * (1 - course.hazard), course.steps)) {
            include(course.steps, 1);
            if (course.hazard > 0) of_the_tail = -std::expm1(-mean * course.hazard - last * log_staying);
        } else {
            const Poisson steps(mean);
            for (std::size_t i = 0; i < steps.exactly.size(); ++i) {
                const std::size_t k = steps.first + i;
                include(std::min(k, course.steps), steps.exactly[i]);
                if (k > course.steps)
                    of_the_tail -= steps.exactly[i] * std::expm1((static_cast<double>(k) - last) * log_staying);
            }
        }
        for (std::size_t exit = 0; exit < course.tail.size(); ++exit) found[exit] += of_the_tail * course.tail[exit];
        return found;
    }

private:
    static constexpr std::size_t steps_between_checks = 16;

    /// What became of one start.
    struct Course {
        Masses absorbed;  ///< by step, and by exit: the weight so far
        std::size_t steps = 0;
        Masses tail;        ///< by exit: what is absorbed after the last step, if that is not negligible
        double hazard = 0;  ///< the share of what is left that each later step absorbs
    };

    /// Adds a weight whose number of steps N has those means of N and of N (N + 1).
    void add(Moments& sums, double weight, double steps, double rising_square) const {
        sums = {sums.weight + weight, sums.first + weight * steps / rate_,
                sums.second + weight * rising_square / rate_ / rate_};
    }

    /// Whether a step only scales the weights. In a reliable system that happens long before a failure is likely.
    [[nodiscard]] bool is_quasi_stationary(const Uniformised& chain, const Masses& now, const Masses& next) const {
        const auto largest = std::max_element(now.begin() + exits_, now.end());
        const double factor = next[largest - now.begin()] / *largest;
        for (StateId i = exits_; i < chain.matrix.size(); ++i) {
            if (std::abs(next[i] - factor * now[i]) > 4e-15 * next[i] + 1e-240) return false;
        }
        return true;
    }

    bool add_geometric_tail(double left, const Masses& next) {
        Course& course = courses_.back();
        const double leaving = std::accumulate(next.begin(), next.begin() + exits_, 0.0);
        const double hazard = course.hazard = leaving / left;
        if (!(hazard > 1e-150)) return false;
        const auto steps = static_cast<double>(course.steps);
        for (StateId exit = 0; exit < exits_; ++exit) {
            course.tail.push_back(next[exit] / hazard);
            add(moments.back()[exit], course.tail.back(), steps + 1 / hazard,
                steps * (steps + 1) + (2 * steps + 1) / hazard + (2 - hazard) / hazard / hazard);
        }
        horizon = std::max(horizon, (steps - std::log(negligible_rest) / hazard) / rate_);
        error += 1e-14 * steps;
        return true;
    }

    StateId exits_;
    double rate_;
    std::vector<Course> courses_;
};

/// Keeps the probabilities of moving from each state to each in 1, 2, 4, ... mean steps.
class BySquaring final : public Absorption {
public:
    explicit BySquaring(Uniformised chain) : chain_(std::move(chain)) {}

    /// The work that it may take, which includes that of finding a few dozen percentiles.
    [[nodiscard]] static double cost_for(const Uniformised& chain) {
        const double size = chain.matrix.size();
        return size <= max_squared_states ? size * size * (15 * size + 5000) + 1e6 : net::infinity;
    }

    /// Returns false if some weight is never absorbed.
    bool solve() {
        const StateId size = chain_.matrix.size();
        Matrix& moves = powers_.emplace_back(size);
        for (StateId state = 0; state < size; ++state) {
            Masses unit(size);
            unit[state] = 1;
            std::ranges::copy(chain_.after(unit, 1 / chain_.rate), moves[state].begin());
        }
        const auto is_absorbed = [&](const Masses& start) {
            return chain_.inside(start * powers_.back()) <= negligible_rest * chain_.inside(start);
        };
        constexpr std::size_t max_powers = 120;
        for (horizon = 1 / chain_.rate; !std::ranges::all_of(chain_.starts, is_absorbed); horizon *= 2) {
            if (powers_.size() == max_powers) return false;
            powers_.push_back(powers_.back() * powers_.back());
            powers_.back().normalise_rows();
            error += rounding_error;
        }
        return find_moments();
    }

    [[nodiscard]] Masses absorbed_by(std::size_t start, double time) const override {
        Masses now = chain_.starts[start];
        double steps = std::min(time, horizon) * chain_.rate;
        for (std::size_t k = powers_.size(); k-- > 0;) {
            if (const double length = std::ldexp(1.0, static_cast<int>(k)); steps >= length) {
                now = now * powers_[k];
                steps -= length;
            }
        }
        now = chain_.after(std::move(now), steps / chain_.rate);
        now.resize(chain_.exits);
        return now;
    }

private:
    /// With the fundamental matrix N, the k-th moment is k! times what flows out of start * N^(k+1).
    bool find_moments() {
        const StateId exits = chain_.exits;
        Matrix rates(chain_.matrix.size());
        Masses leaving(rates.size());
        std::fill_n(leaving.begin(), exits, 1);
        for (StateId state = 0; state < rates.size(); ++state) {
            chain_.matrix.for_each_into(state, [&](StateId source, double rate) {
                (state < exits ? leaving[source] : rates[source][state]) += rate;
            });
        }
        const std::optional<Matrix> times = fundamental_matrix(std::move(rates), std::move(leaving));
        if (!times) return false;
        for (const Masses& start : chain_.starts) {
            const Masses once = start * *times;
            const Masses twice = once * *times;
            const Masses thrice = twice * *times;
            std::vector<Moments>& sums = moments.emplace_back();
            for (StateId exit = 0; exit < exits; ++exit) {
                sums.push_back({start[exit] + chain_.matrix.flow_into(exit, once), chain_.matrix.flow_into(exit, twice),
                                2 * chain_.matrix.flow_into(exit, thrice)});
            }
        }
        return true;
    }

    Uniformised chain_;
    std::vector<Matrix> powers_;
};

}  // namespace

std::unique_ptr<Absorption> absorption_of(const AbsorbingChain& chain, double typical_time, WorkBudget& budget) {
    std::optional<Uniformised> steps = uniformised(chain, budget);
    if (!steps) return nullptr;
    const double squaring = BySquaring::cost_for(*steps);
    const double affordable = (squaring < budget.left() / 2 ? squaring : budget.left()) / steps->cost_of_a_step();
    const double storable = static_cast<double>(max_stored_weights) / chain.exits;
    const double max_steps = std::min(affordable, storable) / static_cast<double>(chain.starts.size());
    if (10 * typical_time * steps->rate < max_steps) {
        auto found = std::make_unique<StepByStep>(*steps);
        const auto add = [&](const Masses& start) {
            return found->add_start(*steps, start, static_cast<std::size_t>(max_steps), budget);
        };
        if (std::ranges::all_of(steps->starts, add)) return found;
    }
    if (!budget.spend(squaring)) return nullptr;
    auto found = std::make_unique<BySquaring>(std::move(*steps));
    return found->solve() ? std::move(found) : nullptr;
}

}  // namespace pnsim::markov
