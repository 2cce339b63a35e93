// The time until a chain is absorbed, and by which of its exits.
#pragma once

#include <memory>
#include <stop_token>
#include <utility>
#include <vector>

#include "markov/rate_matrix.hpp"

namespace pnsim::markov {

/// An allowance of work, in units of about a nanosecond. It does not depend on the machine, so neither do the results.
class WorkBudget {
public:
    WorkBudget(double units, std::stop_token stop) : left_(units), stop_(std::move(stop)) {}

    /// Returns false, and takes nothing, if there is not that much left. Throws CutShort if the work is to stop.
    [[nodiscard]] bool spend(double units) {
        check_stop(stop_);
        if (units > left_) return false;
        left_ -= units;
        return true;
    }
    [[nodiscard]] double left() const { return left_; }
    [[nodiscard]] const std::stop_token& stop() const { return stop_; }

private:
    double left_;
    std::stop_token stop_;
};

/// A chain whose first states are its exits, which it never leaves.
struct AbsorbingChain {
    /// Weights of states, which need not sum to 1.
    using Start = std::vector<std::pair<StateId, double>>;

    RateMatrix matrix;
    StateId exits = 0;
    std::vector<bool> vanishing;  ///< by state
    std::vector<Start> starts;    ///< each is solved separately
};

/// The phase-type distribution of the time to absorption. Its figures are not divided by the weight of the start.
class Absorption {
public:
    /// The weight that takes one exit, and its first two moments of time.
    struct Moments {
        double weight = 0;
        double first = 0;
        double second = 0;
    };

    Absorption() = default;
    Absorption(const Absorption&) = delete;
    Absorption(Absorption&&) = delete;
    Absorption& operator=(const Absorption&) = delete;
    Absorption& operator=(Absorption&&) = delete;
    virtual ~Absorption() = default;

    /// The weight that has taken each exit by that time.
    [[nodiscard]] virtual std::vector<double> absorbed_by(std::size_t start, double time) const = 0;

    std::vector<std::vector<Moments>> moments;  ///< by start, and by exit
    double horizon = 0;                         ///< a time by which all but a negligible weight is absorbed
    double error = rounding_error;              ///< relative
};

/// Solves the chain. `typical_time` is a guess at the mean, or 0, and serves only to give up early. The result is null
/// if the budget does not suffice, or if the chain may never be absorbed.
[[nodiscard]] std::unique_ptr<Absorption> absorption_of(const AbsorbingChain& chain, double typical_time,
                                                        WorkBudget& budget);

}  // namespace pnsim::markov
