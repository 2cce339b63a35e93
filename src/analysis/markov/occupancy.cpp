#include "analysis/markov/occupancy.hpp"

#include <algorithm>
#include <array>

#include "analysis/markov/balance.hpp"
#include "analysis/markov/classes.hpp"
#include "analysis/markov/course.hpp"

namespace pnsim::analysis {
namespace {

using Vector = std::vector<double>;

/// A set of states that the chain leaves is made irreducible by starting it again from its first state. For the
/// transient states, the time in each between two starts is then the mean time before absorption. For a truncated class
/// it is an approximation that converges as the truncation grows.
class LongRun {
public:
    LongRun(Chain& chain, Classes classes, const std::stop_token& stop)
        : chain_(chain), matrix_(chain.matrix), classes_(std::move(classes)), stop_(stop) {}

    Occupancy solve() {
        found_.closed_classes = classes_.closed.size();
        found_.finite = std::ranges::all_of(classes_.closed, [&](const auto& c) { return is_end(chain_.kinds[c[0]]); });
        if (classes_.closed.front().size() < chain_.size()) find_leaks();
        if (classes_.of[0] == Classes::transient) {
            for (StateId state = 0; state < chain_.size(); ++state) {
                if (classes_.of[state] == Classes::transient) transient_.push_back(state);
            }
            before_ = balance_of(transient_);
        }
        if (!found_.finite) {
            for (const auto& members : classes_.closed) within_.push_back(balance_of(members));
        }
        if (has_rough_) found_.rough = weights(true);
        found_.best = weights(false);
        return std::move(found_);
    }

private:
    void find_leaks() {
        leaks_.resize(chain_.size());
        local_.resize(chain_.size());
        for (StateId state = 0; state < chain_.size(); ++state) {
            matrix_.for_each_into(state, [&](StateId source, double rate) {
                if (classes_.of[source] != classes_.of[state]) leaks_[source] += rate;
            });
        }
    }

    /// If the set leaks, one more share follows its members': the rate of starting again.
    Balance balance_of(const std::vector<StateId>& members) {
        const bool leaks = !leaks_.empty() && std::ranges::any_of(members, [&](StateId s) { return leaks_[s] > 0; });
        if (members.size() == 1 && !leaks) return {.shares = {1}};
        RateMatrix part;
        if (members.size() < chain_.size()) part = restricted(members, leaks);
        Balance solved =
            balance(members.size() < chain_.size() ? part : matrix_, chain_.spare_bytes, chain_.explorer.team(), stop_);
        has_rough_ = has_rough_ || !solved.rough.empty();
        found_.error = std::max(found_.error, solved.error);
        return solved;
    }

    RateMatrix restricted(const std::vector<StateId>& members, bool leaks) {
        const auto restart = static_cast<StateId>(members.size());
        RateMatrix part{.out = Vector(members.size() + (leaks ? 1 : 0))};
        std::size_t most_edges = members.size() + 1;
        for (StateId i = 0; i < restart; ++i) {
            local_[members[i]] = i;
            most_edges += matrix_.first[members[i] + 1] - matrix_.first[members[i]];
        }
        part.sources.reserve(most_edges);
        part.rates.reserve(most_edges);
        if (leaks) part.add(restart, 1);
        for (const StateId state : members) {
            matrix_.for_each_into(state, [&](StateId source, double rate) {
                if (classes_.of[source] == classes_.of[state]) part.add(local_[source], rate);
            });
            part.end_state();
        }
        if (!leaks) return part;
        for (StateId i = 0; i < restart; ++i) {
            if (leaks_[members[i]] > 0) part.add(i, leaks_[members[i]]);
        }
        part.end_state();
        return part;
    }

    static const Vector& shares_of(const Balance& solved, bool rough) {
        return rough && !solved.rough.empty() ? solved.rough : solved.shares;
    }

    Weights weights(bool rough) {
        Weights weights{.time = Vector(chain_.size())};
        Vector chances(classes_.closed.size());
        double escapes = 0;
        if (transient_.empty()) {
            chances[classes_.of[0]] = 1;
        } else {
            const Vector& shares = shares_of(before_, rough);
            if (!(shares.back() > 1e-300))
                throw CutShort("The net takes too long to settle for a number to express it.");
            for (std::size_t i = 0; i < transient_.size(); ++i) weights.time[transient_[i]] = shares[i] / shares.back();
            for (StateId state = 0; state < chain_.size(); ++state) {
                const std::uint32_t id = classes_.of[state];
                if (id == Classes::transient) continue;
                (id == Classes::fringe ? escapes : chances[id]) += matrix_.flow_into(state, weights.time);
            }
        }
        found_.edge_mass = escapes;
        found_.ends = 0;
        const Vector on_the_way = escapes > 1e-4 ? weights.time : Vector();
        if (found_.finite) weights.at_end.resize(chain_.size());
        if (!found_.finite) std::ranges::fill(weights.time, 0);
        for (std::size_t id = 0; id < chances.size(); ++id) {
            const std::vector<StateId>& members = classes_.closed[id];
            if (is_end(chain_.kinds[members[0]])) found_.ends += chances[id];
            if (found_.finite) weights.at_end[members[0]] = chances[id];
            if (!found_.finite) spread(members, shares_of(within_[id], rough), chances[id], weights.time);
        }
        if (!chain_.levels.empty()) survey_edge(on_the_way.empty() ? weights.time : on_the_way);
        return weights;
    }

    void spread(const std::vector<StateId>& members, const Vector& shares, double chance, Vector& time) {
        long double total = 0;
        long double moves = 0;
        for (std::size_t i = 0; i < members.size(); ++i) {
            if (chain_.takes_time(members[i])) total += shares[i];
            moves += shares[i] * matrix_.out[members[i]];
        }
        if (shares.size() > members.size()) found_.edge_mass += chance * shares.back() / static_cast<double>(moves);
        if (total == 0) found_.timeless = members;
        const double scale = total > 0 ? chance / static_cast<double>(total) : chance;
        for (std::size_t i = 0; i < members.size(); ++i) time[members[i]] = shares[i] * scale;
    }

    void survey_edge(const Vector& time) {
        double near = 0;
        double all = 0;
        double crossings = 0;
        double likeliest = 0;
        found_.overflow.assign(chain_.net.places.size(), 0);
        for (StateId state = 0; state < chain_.size(); ++state) {
            if (chain_.takes_time(state)) all += time[state];
            if (chain_.takes_time(state) && chain_.levels[state] > chain_.most - chain_.most / 4) near += time[state];
            if (classes_.of[state] != Classes::fringe) continue;
            const double flow = matrix_.flow_into(state, time);
            if (flow == 0) continue;
            crossings += flow;
            if (flow > likeliest) found_.crossing = state;
            likeliest = std::max(likeliest, flow);
            for (const PlaceId p : chain_.markov.open) {
                found_.overflow[p] += flow * static_cast<double>(chain_.explorer.tokens(state, p));
            }
        }
        for (double& tokens : found_.overflow) tokens = crossings > 0 ? tokens / crossings : 0;
        if (all > 0) found_.edge_mass = std::max(found_.edge_mass, near / all);
    }

    Chain& chain_;
    const RateMatrix& matrix_;
    Classes classes_;
    const std::stop_token& stop_;
    Vector leaks_;  ///< by state: the rate out of its class
    std::vector<StateId> local_;
    std::vector<StateId> transient_;
    Balance before_;
    std::vector<Balance> within_;
    bool has_rough_ = false;
    Occupancy found_;
};

}  // namespace

Occupancy occupancy_of(Chain& chain, std::optional<double> horizon, const std::stop_token& stop) {
    Classes classes = classes_of(chain);
    chain.explorer.drop_edges();
    if (!horizon) return LongRun(chain, std::move(classes), stop).solve();
    Occupancy found;
    for_each_span(chain, std::array{Spans{*horizon}}, stop, [&](Occupancy whole) { found = std::move(whole); });
    return found;
}

}  // namespace pnsim::analysis
