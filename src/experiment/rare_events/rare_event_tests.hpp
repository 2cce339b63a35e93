// Decides, for each rare event of a net, whether it can be ignored, must be allowed for, or leaves the long run open.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "experiment/rare_events/excursion.hpp"
#include "statistics/unseen_events.hpp"

namespace pnsim::experiment {

/// Keeps the results of the tests while the runs of one window grow longer.
class RareEventTests {
public:
    RareEventTests(const Experiment& experiment, LongRuns& runs)
        : experiment_(experiment), runs_(runs), neighbours_(*experiment.tables->net) {}

    /// Lists the events that are still rare, and tests those that have no result yet. It spends about as much effort as
    /// the runs have, at most, and does nothing unless they have doubled since the last call or `is_last`.
    void update(Ticks slice, bool is_last);
    /// Forgets all results. It is called when the runs discard what they have measured.
    void clear();

    /// The excursions that the confidence intervals must allow for.
    [[nodiscard]] const std::vector<statistics::Excursions>& excursions() const { return excursions_; }
    /// The same for runs in which the `forced` transitions fire more often, and where `copies[n]` copies stand for one
    /// run after n such firings. An event that those runs have missed counts for that much less.
    [[nodiscard]] std::vector<statistics::Excursions> excursions(std::span<const TransitionId> forced,
                                                                 std::span<const double> copies) const;
    [[nodiscard]] bool has(statistics::Excursions::Kind kind) const;
    /// Each note names an event that takes away intervals, or that keeps the figures from being precise.
    [[nodiscard]] Notes notes(bool is_precise) const;

    /// Returns an unlikely branch that the runs could take as they now stand, but have seldom taken.
    [[nodiscard]] std::optional<TransitionId> untried_branch(Ticks slice);

private:
    struct Result {
        RareEvent event;
        std::vector<statistics::Excursions> excursions;  ///< none if the event is harmless or impossible
        double bias = 0;                                 ///< the share by which it may move a mean, roughly
        bool is_final = true;                            ///< more effort would not change it
    };
    class Round;

    const Experiment& experiment_;
    LongRuns& runs_;
    Neighbours neighbours_;
    std::map<std::tuple<RareEvent::Kind, TransitionId, std::vector<PlaceId>>, Result> results_;
    std::vector<statistics::Excursions> excursions_;
    double time_at_update_ = 0;
};

}  // namespace pnsim::experiment
