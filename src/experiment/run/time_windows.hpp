// Time-dependent results: the measured time, divided into windows.

#pragma once

#include <vector>

#include "experiment/run/experiment.hpp"

namespace pnsim::experiment {

/// The records of each time window of RunOptions::every. They are filled by the same runs as the main report.
class TimeWindows {
public:
    /// Throws Error for more intervals than can be kept. `whole_groups` is a power of two.
    TimeWindows(const Experiment& experiment, const RunDesign& design, std::size_t whole_groups);

    /// The number of groups, which divides `whole_groups`. Run i belongs to group i modulo this. Only one thread at a
    /// time may work on a group.
    [[nodiscard]] std::size_t groups() const { return groups_; }
    /// Creates the records of the first `groups` groups.
    void open(std::size_t groups);
    /// The end of the warm-up, and of each interval.
    [[nodiscard]] const std::vector<Ticks>& edges() const { return edges_; }
    /// The records that the run adds to, one for each window.
    [[nodiscard]] std::vector<statistics::ReplicationData*> records_of(std::uint64_t run);
    [[nodiscard]] statistics::ReplicationData blank_data() const {
        return statistics::ReplicationData(*experiment_.tables, records_.size());
    }
    [[nodiscard]] const std::vector<statistics::ReplicationData>& records_in(std::size_t interval) const {
        return records_[interval];
    }
    [[nodiscard]] std::vector<statistics::Excursions>& excursions_in(std::size_t interval) {
        return excursions_[interval];
    }
    void serialize_group(std::size_t group, Archive& archive);

    [[nodiscard]] std::vector<IntervalResults> figures(statistics::Dataset dataset) const;

private:
    const Experiment& experiment_;
    std::vector<Ticks> edges_;
    std::size_t groups_ = 0;
    std::vector<std::vector<statistics::ReplicationData>> records_;  ///< by interval and group
    std::vector<std::vector<statistics::Excursions>> excursions_;    ///< by interval
};

}  // namespace pnsim::experiment
