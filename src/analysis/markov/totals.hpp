// The sums over a chain's states from which the figures of a report follow.
#pragma once

#include <cmath>
#include <vector>

#include "analysis/markov/occupancy.hpp"

namespace pnsim::analysis {

/// A number with its absolute error.
struct Amount {
    double value = 0;
    double error = 0;

    Amount& operator+=(const Amount& other) { return *this = {value + other.value, error + other.error}; }
    friend Amount operator-(const Amount& a, const Amount& b) { return {a.value - b.value, a.error + b.error}; }
    friend Amount operator*(const Amount& a, double factor) { return {a.value * factor, a.error * std::abs(factor)}; }
    friend Amount operator/(const Amount& a, const Amount& b) {
        const double ratio = a.value / b.value;
        return {ratio, (a.error + std::abs(ratio) * b.error) / std::abs(b.value)};
    }
};

/// Means over one run or, in the steady state, over one unit of time. The indices are those of the compiled net.
struct Totals {
    struct Level {
        Amount area, at_end;
    };
    struct Link {
        Amount removed, added, lost;
    };
    struct Transition {
        Amount firings, busy, stopped, blocked;
        std::vector<Link> links;
    };

    explicit Totals(const CompiledNet& net);

    /// Calls `visit(mine, theirs)` for each amount.
    template <class Visit>
    void pair_with(const Totals& other, const Visit& visit) {
        visit(time, other.time);
        visit(life, other.life);
        for (const auto list : {&Totals::places, &Totals::statistics}) {
            for (std::size_t i = 0; i < (this->*list).size(); ++i) {
                for (const auto field : {&Level::area, &Level::at_end})
                    visit((this->*list)[i].*field, (other.*list)[i].*field);
            }
        }
        for (std::size_t t = 0; t < transitions.size(); ++t) {
            Transition& mine = transitions[t];
            const Transition& theirs = other.transitions[t];
            for (const auto field :
                 {&Transition::firings, &Transition::busy, &Transition::stopped, &Transition::blocked}) {
                visit(mine.*field, theirs.*field);
            }
            for (std::size_t i = 0; i < mine.links.size(); ++i) {
                for (const auto field : {&Link::removed, &Link::added, &Link::lost}) {
                    visit(mine.links[i].*field, theirs.links[i].*field);
                }
            }
        }
    }
    /// Adds the distance from a less accurate solution to the errors; of a short distance, only the share `left`.
    /// Returns the greatest relative addition.
    double widen_by(const Totals& rougher, double left = 1);
    /// Makes these the totals of the interval after `earlier`. `dropped` marks the counters that were left out of the
    /// chain, whose tokens so far carry over.
    void come_after(const Totals& earlier, const CompiledNet& net, const std::vector<bool>& dropped);

    Amount time;
    Amount life;  ///< the time before the net dies
    std::vector<Level> places;
    std::vector<Level> statistics;
    std::vector<Transition> transitions;
    std::vector<std::vector<double>> time_with;  ///< by flow, and by its tokens
    Marking most;
    Marking least;
    bool is_a_part = false;  ///< of a run, which began earlier
    bool has_fates = false;  ///< it mixes the steady states of several closed classes
};

/// `net` is the one that the chain's was rewritten from.
[[nodiscard]] Totals totals_of(const CompiledNet& net, Chain& chain, const Occupancy& occupancy);

}  // namespace pnsim::analysis
