// Corrects sums by control variates.
//
// A batch is what a record gained between two of its checkpoints. A quantity is regressed on the controls over the
// batches, and each record's sum loses what its own controls predict. The coefficients for a record come from the
// batches of other records alone, which is called cross-fitting. So a correction has mean 0 however poor they are, and
// the scatter of the corrected records includes their error.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "statistics/replication_data.hpp"
#include "statistics/sums.hpp"

namespace pnsim::statistics {

/// The regression for one set of records. It is linear and the same for every quantity, so what adds up before the
/// correction still does after it.
class ControlFit {
public:
    /// Returns null if there are too few batches, or if the controls are not as near to 0 as their scatter demands.
    [[nodiscard]] static std::shared_ptr<const ControlFit> of(std::span<const ReplicationData> records);

    /// The corrected numerators and denominators of a ratio, by record. There are none for a ratio that owes its value
    /// to a few batches, or that would leave the range of its batches.
    [[nodiscard]] std::optional<std::pair<Sums, Sums>> correct(const Sums& numerators, const Sums& denominators) const;
    /// The corrected shares of time with each number of customers in a flow. None is negative.
    [[nodiscard]] std::vector<double> distribution(std::span<const ReplicationData> records, net::FlowId flow) const;

private:
    [[nodiscard]] Sums corrected(const Sums& sums) const;

    std::vector<std::vector<double>> weights_;  ///< by batch and record: the share of the batch that the record loses
};

/// Gives a distribution of tokens that mean, with the least change in the sense of relative entropy.
void tilt_to_mean(std::vector<double>& shares, double mean);

}  // namespace pnsim::statistics
