// The durations of a phase-type distribution, with their errors.
#pragma once

#include <memory>
#include <vector>

#include "markov/durations/absorption.hpp"
#include "markov/durations/duration_law.hpp"

namespace pnsim::markov {

/// The law of an absorbing chain whose starts are the entrances. Its exits are the ways out, and then two more.
class PhaseTypeLaw final : public DurationLaw {
public:
    /// The exit of tokens that are lost to a full place, and so have no duration.
    [[nodiscard]] static StateId lost_exit(std::size_t ways) { return static_cast<StateId>(ways); }
    /// The exit of tokens that were not followed to their end. Their weight counts as an error.
    [[nodiscard]] static StateId unknown_exit(std::size_t ways) { return static_cast<StateId>(ways + 1); }
    [[nodiscard]] static StateId exits_for(std::size_t ways) { return static_cast<StateId>(ways + 2); }

    /// `way_errors` has the relative error that the starts cause in the figures of each way out.
    PhaseTypeLaw(std::unique_ptr<Absorption> absorption, std::vector<double> way_errors);

    [[nodiscard]] ValueWithError mean(const Cohort& cohort) const override;
    [[nodiscard]] double sd(const Cohort& cohort) const override;
    [[nodiscard]] ValueWithError percentile(const Cohort& cohort, double percent) const override;
    [[nodiscard]] ValueWithError within(const Cohort& cohort, double limit) const override;

private:
    /// The sums over a cohort, and how far they can be trusted.
    struct Totals : Absorption::Moments {
        double error = 0;    ///< relative
        double unknown = 0;  ///< the weight that may belong to it too, as a share of its own

        /// Whether enough is known of the cohort to give its figures.
        [[nodiscard]] bool is_known() const { return weight > 0 && error + unknown < 1e-3; }
    };

    [[nodiscard]] Totals totals_of(const Cohort& cohort) const;
    [[nodiscard]] double weight_by(const Cohort& cohort, double time) const;
    [[nodiscard]] double time_for(const Cohort& cohort, double weight) const;

    std::unique_ptr<Absorption> absorption_;
    std::vector<double> way_errors_;
};

}  // namespace pnsim::markov
