#pragma once

#include <vector>

#include "experiment/study.hpp"

namespace pnsim::experiment {

/// Records of each interval of RunOptions::every, kept while the runs of the whole report are made.
class Intervals {
public:
    /// Throws Error for more intervals than can be kept. `whole_groups` is a power of two.
    Intervals(const Study& study, const Course& course, std::size_t whole_groups);

    /// It divides `whole_groups`. Run i goes into group i modulo this, and one thread at a time may work on a group.
    [[nodiscard]] std::size_t groups() const { return groups_; }
    /// Makes the records of the first so many groups.
    void open(std::size_t groups);
    /// The end of the warm-up, and of each interval.
    [[nodiscard]] const std::vector<Ticks>& edges() const { return edges_; }
    /// By interval, those that the run adds to.
    [[nodiscard]] std::vector<statistics::Record*> records_of(std::uint64_t run);
    [[nodiscard]] statistics::Record blank_record() const { return statistics::Record(*study_.plan, records_.size()); }
    [[nodiscard]] const std::vector<statistics::Record>& records_in(std::size_t interval) const {
        return records_[interval];
    }
    [[nodiscard]] std::vector<statistics::Excursions>& excursions_in(std::size_t interval) {
        return excursions_[interval];
    }
    void carry_group(std::size_t group, Parcel& parcel);

    [[nodiscard]] std::vector<IntervalResults> figures(statistics::Evidence evidence) const;

private:
    const Study& study_;
    std::vector<Ticks> edges_;
    std::size_t groups_ = 0;
    std::vector<std::vector<statistics::Record>> records_;         ///< by interval and group
    std::vector<std::vector<statistics::Excursions>> excursions_;  ///< by interval
};

}  // namespace pnsim::experiment
