// Computes the expected time in each state: from the stationary distributions of the closed classes, or up to a
// horizon.
#include "markov/sojourn_times.hpp"

#include <algorithm>
#include <array>

#include "markov/classes.hpp"
#include "markov/stationary.hpp"
#include "markov/time_spans.hpp"

namespace pnsim::markov {
namespace {

using Vector = std::vector<double>;

constexpr double rare_escape = 1e-4;

/// Solves the long run. The transient states are made irreducible by a restart from the first state whenever they are
/// left. The time in each between two restarts is then its mean time before absorption.
///
/// A firing that would cross the truncation boundary leaves the state as it is. A restart there instead would be
/// a short cut out of a region near the boundary, which the net itself may hardly ever leave.
class LongRunSolver {
public:
    LongRunSolver(Ctmc& chain, StateClasses classes, const std::stop_token& stop)
        : chain_(chain), matrix_(chain.matrix), classes_(std::move(classes)), stop_(stop) {}

    SojournTimes solve() {
        found_.closed_classes = classes_.closed.size();
        found_.finite = std::ranges::all_of(classes_.closed, [&](const auto& c) { return is_end(chain_.kinds[c[0]]); });
        if (classes_.closed.front().size() < chain_.size()) find_exit_rates();
        if (classes_.of[0] == StateClasses::transient) {
            for (StateId state = 0; state < chain_.size(); ++state) {
                if (classes_.of[state] == StateClasses::transient) transient_.push_back(state);
            }
            solve_transient_states();
        }
        if (!found_.finite) {
            for (const auto& members : classes_.closed)
                within_classes_.push_back(stationary_distribution_of(members, {}));
        }
        if (has_rough_) found_.rough = weights(true);
        found_.best = weights(false);
        return std::move(found_);
    }

private:
    void find_exit_rates() {
        absorptions_.resize(chain_.size());
        crossings_.resize(chain_.size());
        local_.resize(chain_.size());
        for (StateId state = 0; state < chain_.size(); ++state) {
            Vector& leaks = classes_.of[state] == StateClasses::boundary ? crossings_ : absorptions_;
            matrix_.for_each_into(state, [&](StateId source, double rate) {
                if (classes_.of[source] != classes_.of[state]) leaks[source] += rate;
            });
        }
    }

    /// If the boundary is crossed often, a run that is kept from crossing it may take longer than a double can express.
    /// So such runs are first counted as lost, and are held back only if they turn out to be rare.
    void solve_transient_states() {
        Vector exits = absorptions_;
        std::ranges::transform(exits, crossings_, exits.begin(), std::plus{});
        before_absorption_ = stationary_distribution_of(transient_, exits);
        if (exits == absorptions_) return;
        double escapes = 0;
        for (std::size_t i = 0; i < transient_.size(); ++i)
            escapes += before_absorption_.shares[i] * crossings_[transient_[i]];
        if (escapes > rare_escape * before_absorption_.shares.back()) return;
        StationaryDistribution held_back = stationary_distribution_of(transient_, absorptions_);
        trapped_at_boundary_ = !(held_back.shares.back() > min_restart_rate);
        if (!trapped_at_boundary_) before_absorption_ = std::move(held_back);
    }

    /// Solves the chain restricted to `members`. Unless `exits` is empty, it gives each state's rate of restarting, and
    /// the result has one more entry at its end, for the restart state.
    StationaryDistribution stationary_distribution_of(const std::vector<StateId>& members, const Vector& exits) {
        const bool leaks = !exits.empty();
        if (members.size() == 1 && !leaks) return {.shares = {1}};
        RateMatrix part;
        if (members.size() < chain_.size()) part = restricted(members, exits);
        StationaryDistribution solved = stationary(members.size() < chain_.size() ? part : matrix_, chain_.spare_bytes,
                                                   chain_.explorer.pool(), stop_);
        has_rough_ = has_rough_ || !solved.rough.empty();
        found_.error = std::max(found_.error, solved.error);
        return solved;
    }

    RateMatrix restricted(const std::vector<StateId>& members, const Vector& exits) {
        const bool leaks = !exits.empty();
        const auto restart = static_cast<StateId>(members.size());
        RateMatrix part{.out = Vector(members.size() + (leaks ? 1 : 0))};
        std::size_t max_edges = members.size() + 1;
        for (StateId i = 0; i < restart; ++i) {
            local_[members[i]] = i;
            max_edges += matrix_.first[members[i] + 1] - matrix_.first[members[i]];
        }
        part.sources.reserve(max_edges);
        part.rates.reserve(max_edges);
        if (leaks) part.add(restart, 1);
        for (const StateId state : members) {
            matrix_.for_each_into(state, [&](StateId source, double rate) {
                if (classes_.of[source] == classes_.of[state]) part.add(local_[source], rate);
            });
            part.end_state();
        }
        if (!leaks) return part;
        for (StateId i = 0; i < restart; ++i) {
            if (exits[members[i]] > 0) part.add(i, exits[members[i]]);
        }
        part.end_state();
        return part;
    }

    static const Vector& shares_of(const StationaryDistribution& solved, bool rough) {
        return rough && !solved.rough.empty() ? solved.rough : solved.shares;
    }

    Weights weights(bool rough) {
        Weights weights{.time = Vector(chain_.size())};
        Vector absorption_probabilities(classes_.closed.size());
        double escapes = 0;
        if (transient_.empty()) {
            absorption_probabilities[classes_.of[0]] = 1;
        } else {
            const Vector& shares = shares_of(before_absorption_, rough);
            check_restart_rate(shares.back());
            for (std::size_t i = 0; i < transient_.size(); ++i) weights.time[transient_[i]] = shares[i] / shares.back();
            for (StateId state = 0; state < chain_.size(); ++state) {
                const std::uint32_t id = classes_.of[state];
                if (id == StateClasses::transient) continue;
                (id == StateClasses::boundary ? escapes : absorption_probabilities[id]) +=
                    matrix_.flow_into(state, weights.time);
            }
        }
        found_.boundary_mass = trapped_at_boundary_ ? 1 : std::min(1.0, escapes);
        found_.ends = 0;
        const Vector on_the_way = escapes > rare_escape ? weights.time : Vector();
        if (found_.finite) weights.at_end.resize(chain_.size());
        if (!found_.finite) std::ranges::fill(weights.time, 0);
        for (std::size_t id = 0; id < absorption_probabilities.size(); ++id) {
            const std::vector<StateId>& members = classes_.closed[id];
            if (is_end(chain_.kinds[members[0]])) found_.ends += absorption_probabilities[id];
            if (found_.finite) weights.at_end[members[0]] = absorption_probabilities[id];
            if (!found_.finite)
                spread(members, shares_of(within_classes_[id], rough), absorption_probabilities[id], weights.time);
        }
        if (!chain_.levels.empty()) measure_boundary_mass(on_the_way.empty() ? weights.time : on_the_way);
        return weights;
    }

    /// Shares out the probability of ending in a closed class among its members, by their stationary distribution.
    void spread(const std::vector<StateId>& members, const Vector& shares, double chance, Vector& time) {
        long double total = 0;
        long double moves = 0;
        long double crossings = 0;
        for (std::size_t i = 0; i < members.size(); ++i) {
            if (chain_.takes_time(members[i])) total += shares[i];
            moves += shares[i] * matrix_.out[members[i]];
            if (!crossings_.empty()) crossings += shares[i] * crossings_[members[i]];
        }
        if (crossings > 0) found_.boundary_mass += chance * static_cast<double>(crossings / moves);
        if (total == 0) found_.timeless = members;
        const double scale = total > 0 ? chance / static_cast<double>(total) : chance;
        for (std::size_t i = 0; i < members.size(); ++i) time[members[i]] = shares[i] * scale;
    }

    /// Raises the boundary mass to the share of time that is spent in the top quarter of the levels.
    void measure_boundary_mass(const Vector& time) {
        double near = 0;
        double all = 0;
        for (StateId state = 0; state < chain_.size(); ++state) {
            if (chain_.takes_time(state)) all += time[state];
            if (chain_.takes_time(state) && chain_.levels[state] > chain_.max_level - chain_.max_level / 4)
                near += time[state];
        }
        if (all > 0) found_.boundary_mass = std::max(found_.boundary_mass, near / all);
    }

    Ctmc& chain_;
    const RateMatrix& matrix_;
    StateClasses classes_;
    const std::stop_token& stop_;
    Vector absorptions_;  ///< by state: the rate into closed classes other than its own
    Vector crossings_;    ///< by state: the rate into the truncation boundary
    std::vector<StateId> local_;
    std::vector<StateId> transient_;
    StationaryDistribution before_absorption_;
    std::vector<StationaryDistribution> within_classes_;
    bool has_rough_ = false;
    bool trapped_at_boundary_ = false;
    SojournTimes found_;
};

}  // namespace

SojournTimes sojourn_times_of(Ctmc& chain, std::optional<double> horizon, const std::stop_token& stop) {
    StateClasses classes = classes_of(chain);
    chain.explorer.drop_edges();
    if (!horizon) return LongRunSolver(chain, std::move(classes), stop).solve();
    SojournTimes found;
    for_each_span(chain, std::array{Spans{*horizon}}, stop, [&](SojournTimes whole) { found = std::move(whole); });
    return found;
}

}  // namespace pnsim::markov
