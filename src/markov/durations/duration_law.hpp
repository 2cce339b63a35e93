// The exact distributions of waits, sojourns and the time to the end.
#pragma once

#include <algorithm>
#include <compare>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "markov/rewards.hpp"
#include "metrics/measurements.hpp"

namespace pnsim::markov {

using metrics::Way;
using net::FlowId;

/// Some of the tokens that pass through a place or a flow.
struct Cohort {
    std::span<const Way> ways;  ///< by which they leave; all if it is empty
    Way entrance = none;        ///< by which they came into a flow; none for any

    [[nodiscard]] bool includes(Way way_in, Way way_out) const {
        return (entrance == none || entrance == way_in) && (ways.empty() || std::ranges::count(ways, way_out) > 0);
    }
};

/// How long tokens stay in one place or flow. What is not known is not a number, as for a cohort without members.
class DurationLaw {
public:
    DurationLaw() = default;
    DurationLaw(const DurationLaw&) = delete;
    DurationLaw(DurationLaw&&) = delete;
    DurationLaw& operator=(const DurationLaw&) = delete;
    DurationLaw& operator=(DurationLaw&&) = delete;
    virtual ~DurationLaw() = default;

    [[nodiscard]] virtual ValueWithError mean(const Cohort& cohort) const = 0;
    [[nodiscard]] virtual double sd(const Cohort& cohort) const = 0;
    /// The least duration that `percent` of the cohort do not exceed.
    [[nodiscard]] virtual ValueWithError percentile(const Cohort& cohort, double percent) const = 0;
    /// The share of all who pass through that are in the cohort and stay no longer than `limit`.
    [[nodiscard]] virtual ValueWithError within(const Cohort& cohort, double limit) const = 0;
};

/// A place or a flow whose tokens are followed. One of the two indices is none.
struct Subject {
    PlaceId place = none;
    FlowId flow = none;

    auto operator<=>(const Subject&) const = default;
};

/// The laws that a method found.
struct DurationLaws {
    /// It is null if the law is not known.
    [[nodiscard]] const DurationLaw* of(Subject subject) const {
        const auto entry = by_subject.find(subject);
        return entry == by_subject.end() ? nullptr : entry->second.get();
    }
    [[nodiscard]] const DurationLaw* of(const net::Statistic& asked) const {
        return of(Subject{asked.place, asked.flow});
    }

    std::map<Subject, std::shared_ptr<const DurationLaw>> by_subject;
    std::shared_ptr<const DurationLaw> end_time;
    std::string why_missing;  ///< the first half of a sentence, for the measures that therefore have no value
};

}  // namespace pnsim::markov
