// Decides how many copies of a run there should be at each level of importance.
#pragma once

#include <span>
#include <vector>

#include "experiment/splitting/importance.hpp"

namespace pnsim::experiment::splitting {

/// How often one level was reached from below.
struct Crossings {
    double weight = 0;     ///< an estimate of how often plain runs would have reached it
    double sightings = 0;  ///< the number of observations behind that estimate
    double by_leaps = 0;   ///< the part of the weight that is due to firings which can be forced

    void add(const Crossings& more, double sign = 1) {
        weight += sign * more.weight;
        sightings += sign * more.sightings;
        by_leaps += sign * more.by_leaps;
    }
};

/// The number of copies at each level. It is chosen so that the copies together reach every level equally often, which
/// is the balanced growth of the literature. It is learnt from the crossings, a few levels at a time.
class Levels {
public:
    explicit Levels(Level top) : copies_(top + 1, 1.0), totals_(top + 1) {}

    [[nodiscard]] double copies(Level level) const { return copies_[level]; }
    /// The highest level whose number of copies rests on enough crossings. All above it have the same number.
    [[nodiscard]] Level frontier() const { return frontier_; }
    /// Whether the last round gave no reason to add copies, at a further level or at all of them.
    [[nodiscard]] bool is_complete() const { return frontier_ + 1 == copies_.size() && !is_growing_; }
    [[nodiscard]] bool is_growing() const { return is_growing_; }

    /// Takes in the crossings of one round, which was made with the present numbers of copies. `main_share` is the part
    /// of its effort that went into the main runs.
    void learn(std::span<const Crossings> round, double main_share);

private:
    /// The crossings of a level and of the one below in all rounds, counted in copies at the lower one.
    struct Totals {
        double below = 0;
        double own = 0;
        double sightings = 0;
    };

    std::vector<double> copies_;
    std::vector<Totals> totals_;
    double first_copies_ = 1;  ///< the copies at the busiest level
    bool is_growing_ = false;  ///< the last round raised that number
    Level busiest_ = 0;
    Level frontier_ = 0;
};

}  // namespace pnsim::experiment::splitting
