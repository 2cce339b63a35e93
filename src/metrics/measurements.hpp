// What the figures of a report are derived from. A simulation estimates these, and a Markov chain gives them exactly.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "net/expression/formula.hpp"
#include "pnsim/results/results.hpp"

namespace pnsim::metrics {

using net::FlowId;
using net::PlaceId;
using net::TransitionId;

/// The distribution of a place's tokens has at most this many entries.
constexpr std::int64_t longest_token_distribution = 10'000;

/// A quantity that accumulates while a net runs.
enum class Total : std::uint8_t {
    // Integrals over time.
    time,
    tokens,     ///< in a place
    clocks,     ///< of a transition
    stopped,    ///< those of its clocks that stand still
    blocked,    ///< 1 while only a full place disables the transition
    statistic,  ///< the formula of one of the net's statistics of the kind `mean`
    // Counts.
    firings,   ///< of a transition
    lost,      ///< tokens that a transition found no room for
    added,     ///< tokens put into a place
    removed,   ///< tokens taken from a place, by one way out
    offered,   ///< customers who came to one entrance of a flow, the lost ones included
    departed,  ///< customers who left a flow by one exit
};

/// A position in a list of transitions: the entrances or the exits of a flow, or the ways out of a place. The ways out
/// are the transitions that may remove its tokens, in the order of the net.
using Way = std::uint32_t;

/// A linear combination of totals.
struct Sum {
    /// One total, multiplied by a factor.
    struct Term {
        Total total = Total::time;
        std::uint32_t index = 0;  ///< of the place, transition, statistic or flow
        Way way = 0;
        double factor = 1;
    };

    Sum() = default;
    explicit Sum(Total total, std::uint32_t index = 0, Way way = 0) : terms{{total, index, way}} {}

    Sum& operator+=(const Sum& more) {
        terms.insert(terms.end(), more.terms.begin(), more.terms.end());
        return *this;
    }
    friend Sum operator*(Sum sum, double factor) {
        for (Term& term : sum.terms) term.factor *= factor;
        return sum;
    }
    friend Sum operator-(Sum sum, const Sum& less) {
        sum += less * -1;
        return sum;
    }

    std::vector<Term> terms;
};

/// What a figure is about. A simulation gives no mean, or no interval, for a figure about a place that has not settled.
struct Topic {
    enum class Kind : std::uint8_t {
        net,     ///< no place in particular
        flow,    ///< the customers of a flow
        clocks,  ///< the number of a transition's clocks, which may grow with its input places
        load,    ///< the load on a transition's servers, which stays bounded even if its input places grow
    };
    Kind kind = Kind::net;
    std::uint32_t index = 0;
};

/// The interface that a simulation and a solved Markov chain both implement for `derive`. Times are in the model's
/// unit. A figure that is not known is an Estimate without a value.
class Measurements {
public:
    Measurements() = default;
    Measurements(const Measurements&) = delete;
    Measurements(Measurements&&) = delete;
    Measurements& operator=(const Measurements&) = delete;
    Measurements& operator=(Measurements&&) = delete;
    virtual ~Measurements() = default;

    /// Whether the measurements are of whole runs from the initial marking, and not of the steady state.
    [[nodiscard]] virtual bool is_finite() const = 0;
    /// Whether one sum is above the other by more than rounding explains.
    [[nodiscard]] virtual bool exceeds(const Sum& sum, const Sum& other) const = 0;

    /// Divides one integral by another. Dividing by Total::time gives a time average.
    [[nodiscard]] virtual Estimate ratio(const Sum& integral, const Sum& other, Topic topic) const = 0;
    /// A count per unit of time.
    [[nodiscard]] virtual Estimate rate(const Sum& count) const = 0;
    /// Divides each count by `whole`, of which it is a part.
    [[nodiscard]] virtual std::vector<Estimate> shares(std::span<const Sum> parts, const Sum& whole) const = 0;
    /// Applies Little's law: divides an integral of some of the flow's customers by the number who left the flow. There
    /// is no value if that would count the time of customers who never leave.
    [[nodiscard]] virtual Estimate time_per_customer(const Sum& integral, FlowId flow) const = 0;

    [[nodiscard]] virtual Estimate mean_tokens(PlaceId place) const = 0;
    [[nodiscard]] virtual std::int64_t max_tokens(PlaceId place) const = 0;
    /// The share of time with 0, 1, 2, ... tokens, as far as it is known. Entries past the longest length are ignored.
    [[nodiscard]] virtual std::vector<double> token_distribution(PlaceId place) const = 0;
    /// Returns the waits of the tokens that left the place in these ways.
    [[nodiscard]] virtual Durations waits(PlaceId place, std::span<const Way> ways_out) const = 0;

    [[nodiscard]] virtual Estimate population(FlowId flow) const = 0;
    /// The share of time with 0, 1, 2, ... customers.
    [[nodiscard]] virtual std::vector<double> distribution(FlowId flow) const = 0;
    [[nodiscard]] virtual Estimate loss(FlowId flow) const = 0;
    /// Returns the sojourn times of the customers who left by these exits.
    [[nodiscard]] virtual Durations sojourns(FlowId flow, std::span<const Way> exits) const = 0;
    /// Returns the sojourn times of the customers who came by one of several entrances.
    [[nodiscard]] virtual Durations sojourns_from(FlowId flow, Way entrance) const = 0;

    /// How often a simulation saw the transition fire, in all its runs.
    [[nodiscard]] virtual std::uint64_t firings_seen(TransitionId transition) const = 0;
    [[nodiscard]] virtual Estimate measure(std::size_t index) const = 0;

    // The following apply only to finite runs.
    [[nodiscard]] virtual Estimate end_time() const = 0;
    [[nodiscard]] virtual std::optional<Durations> end_time_distribution() const = 0;
    [[nodiscard]] virtual Estimate final_tokens(PlaceId place) const = 0;
    [[nodiscard]] virtual Estimate final_population(FlowId flow) const = 0;
    [[nodiscard]] virtual Estimate firings_per_run(TransitionId transition) const = 0;
};

}  // namespace pnsim::metrics
