#pragma once

#include <vector>

#include "experiment/study.hpp"

namespace pnsim::experiment {

/// When a duration began that a prompt run is handing over.
[[nodiscard]] inline Ticks time_ago(const simulation::Engine& engine, double duration) {
    return engine.board().origin + simulation::rounded<Ticks>(engine.board().stamp - duration);
}

/// Records of each interval of RunOptions::every, kept while the runs of the whole report are made.
class Intervals {
public:
    /// Throws Error for more intervals than can be kept. `whole_groups` is a power of two.
    Intervals(const Study& study, const Course& course, std::size_t whole_groups);

    /// It divides `whole_groups`. Run i goes into group i modulo this, and one thread at a time may work on a group.
    [[nodiscard]] std::size_t groups() const { return groups_; }
    /// Makes the records of the first so many groups.
    void open(std::size_t groups);
    /// Takes a run from the end of its warm-up to its limits, and adds all that it sees to `whole` too.
    simulation::Halt advance(simulation::Engine& engine, simulation::Limits limits, std::uint64_t run,
                             statistics::Record& whole);
    void carry_group(std::size_t group, Parcel& parcel);

    [[nodiscard]] std::vector<IntervalResults> figures(statistics::Evidence evidence) const;

private:
    const Study& study_;
    std::vector<Ticks> edges_;
    std::size_t groups_ = 0;
    std::vector<std::vector<statistics::Record>> records_;  ///< by interval and group
};

}  // namespace pnsim::experiment
