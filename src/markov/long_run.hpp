// The long run of a plain chain, which need not be irreducible. The methods that build their own chains use it.
#pragma once

#include <vector>

#include "markov/rate_matrix.hpp"
#include "pnsim/analysis/reach.hpp"
#include "support/memory_limit.hpp"

namespace pnsim::markov {

/// The threads and the memory that a solution may use, and the request to stop it.
struct Resources {
    explicit Resources(const SearchLimits& given)
        : limits(given), bytes(given.most_bytes.value_or(default_memory_limit())), pool(given.threads) {}

    /// Throws CutShort if the work is to stop, or if that many states of that size in all exceed a limit.
    void check(std::uint64_t states, std::uint64_t bytes_in_use) const;

    const SearchLimits& limits;
    std::uint64_t bytes;
    ThreadPool pool;
};

/// Which of two solutions is wanted. The distance between them estimates the error of the better one.
enum class Accuracy : std::uint8_t { best, rough };

/// Where a chain ends up from its state 0, and where it spends its time.
class LongRun {
public:
    /// A set of states that the chain never leaves.
    struct ClosedClass {
        std::vector<StateId> members;
        std::vector<double> shares;  ///< the stationary distribution of the members
    };

    /// Solves each closed class, whether or not state 0 leads to it.
    LongRun(const RateMatrix& matrix, Resources& resources, Accuracy accuracy);

    /// The mean time in each state before a closed class is entered, and the probability of entering each class.
    struct Absorption {
        std::vector<double> time;
        std::vector<double> probabilities;
    };
    [[nodiscard]] Absorption absorption();

    std::vector<ClosedClass> classes;
    double error = rounding_error;  ///< relative
    bool is_iterated = false;       ///< so the rough solution differs from the best one

private:
    [[nodiscard]] std::vector<double> shares_of(const RateMatrix& part);
    [[nodiscard]] RateMatrix part_of(const std::vector<StateId>& members, bool restarts);

    const RateMatrix& matrix_;
    Resources& resources_;
    Accuracy accuracy_;
    std::vector<std::uint32_t> class_of_;  ///< by state; none if it is transient
    std::vector<StateId> local_;           ///< by state: its index in its class, or among the transient states
};

}  // namespace pnsim::markov
