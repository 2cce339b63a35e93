// The evaluation of a single point of a sweep.

#pragma once

#include <optional>
#include <shared_mutex>

#include "experiment/parallel/workers.hpp"
#include "experiment/sweep/goal.hpp"
#include "experiment/sweep/points.hpp"

namespace pnsim::experiment {

/// A close call is run again at most this often, each time three times as precisely.
constexpr int max_refinements = 4;

/// The threads, ranks and callbacks that the evaluation of one point may use.
struct Means {
    unsigned threads = 1;
    unsigned rivals = 1;  ///< the number of points that this process may be solving at once
    SpareThreads* spare = nullptr;
    Ranks* ranks = nullptr;
    std::stop_token stop;
    std::function<void(const Progress&)> progress;
};

/// Runs or solves single points of a sweep. Any thread may call it.
class Evaluator {
public:
    /// A point that is ready to be run: its net and options, its goals and its provenance.
    struct Setup {
        Trial trial;
        std::vector<Goal> goals;
        Provenance provenance;
    };

    Evaluator(const SweepOptions& options, const Points& points) : options_(options), points_(points) {}

    /// Applies the point's values to the net. Throws an Error that names the point.
    [[nodiscard]] Setup set_up(std::size_t point) const;
    /// Returns nothing if it was interrupted. An error in the model at this point gives an invalid point. Each
    /// `stage` above 0 makes the run three times as precise, and each below 0 three times as coarse.
    [[nodiscard]] std::optional<SweepPoint> evaluate(std::size_t point, int stage, const Means& means);

private:
    [[nodiscard]] Results solved(const Trial& trial, const Means& means);
    [[nodiscard]] std::optional<SweepPoint> measured(std::size_t point, Setup& setup, const Means& means);
    [[nodiscard]] Diagnostic fault_at(std::size_t point, const Error& error) const;
    [[nodiscard]] SweepPoint invalid(std::size_t point, const Diagnostic& fault, Provenance provenance) const;

    const SweepOptions& options_;
    const Points& points_;
    std::shared_mutex memory_;
};

}  // namespace pnsim::experiment
