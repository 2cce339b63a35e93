// Splits a chain into closed classes and transient states, and solves each part.
#include "markov/long_run.hpp"

#include "markov/classes.hpp"
#include "markov/state_reduction.hpp"
#include "markov/stationary.hpp"

namespace pnsim::markov {

void Resources::check(std::uint64_t states, std::uint64_t bytes_in_use) const {
    check_stop(limits.stop);
    if (states > limits.most_states || bytes_in_use > bytes) throw_limit_of_search(states, bytes_in_use > bytes);
}

LongRun::LongRun(const RateMatrix& matrix, Resources& resources, Accuracy accuracy)
    : matrix_(matrix),
      resources_(resources),
      accuracy_(accuracy),
      class_of_(matrix.size(), none),
      local_(matrix.size()) {
    for (std::vector<StateId>& members : closed_classes_of(matrix)) {
        for (const StateId state : members) class_of_[state] = static_cast<std::uint32_t>(classes.size());
        classes.push_back({.members = std::move(members)});
    }
    for (ClosedClass& closed : classes) {
        if (closed.members.size() == 1) {
            closed.shares = {1};
        } else {
            closed.shares =
                closed.members.size() == matrix.size() ? shares_of(matrix) : shares_of(part_of(closed.members, false));
        }
    }
}

/// These chains are mostly banded, so that state reduction adds few edges even where they have many.
std::vector<double> LongRun::shares_of(const RateMatrix& part) {
    const ReductionBudget allowed{3e9 + 100 * static_cast<double>(part.edges()), resources_.bytes};
    if (auto shares = stationary_by_reduction(part, allowed, resources_.limits.stop, part.edges() / part.size()))
        return std::move(*shares);
    StationaryDistribution solved = stationary(part, resources_.bytes, resources_.pool, resources_.limits.stop);
    error = std::max(error, solved.error);
    is_iterated = is_iterated || !solved.rough.empty();
    return std::move(accuracy_ == Accuracy::rough && !solved.rough.empty() ? solved.rough : solved.shares);
}

/// The chain within a class. With `restarts` it is that of the transient states, and one more state at its end stands
/// for all the classes and leads back to state 0.
RateMatrix LongRun::part_of(const std::vector<StateId>& members, bool restarts) {
    const auto restart = static_cast<StateId>(members.size());
    RateMatrix part{.out = std::vector<double>(members.size() + (restarts ? 1 : 0))};
    for (StateId i = 0; i < restart; ++i) local_[members[i]] = i;
    if (restarts) part.add(restart, 1);
    for (const StateId state : members) {
        matrix_.for_each_into(state, [&](StateId source, double rate) {
            if (class_of_[source] == class_of_[state]) part.add(local_[source], rate);
        });
        part.end_state();
    }
    if (!restarts) return part;
    for (StateId state = 0; state < matrix_.size(); ++state) {
        if (class_of_[state] == none) continue;
        matrix_.for_each_into(state, [&](StateId source, double rate) {
            if (class_of_[source] == none) part.add(local_[source], rate);
        });
    }
    part.end_state();
    return part;
}

LongRun::Absorption LongRun::absorption() {
    Absorption found{std::vector<double>(matrix_.size()), std::vector<double>(classes.size())};
    if (class_of_[0] != none) {
        found.probabilities[class_of_[0]] = 1;
        return found;
    }
    std::vector<StateId> transient;
    for (StateId state = 0; state < matrix_.size(); ++state) {
        if (class_of_[state] == none) transient.push_back(state);
    }
    const std::vector<double> shares = shares_of(part_of(transient, true));
    check_restart_rate(shares.back());
    for (std::size_t i = 0; i < transient.size(); ++i) found.time[transient[i]] = shares[i] / shares.back();
    for (StateId state = 0; state < matrix_.size(); ++state) {
        if (class_of_[state] != none) found.probabilities[class_of_[state]] += matrix_.flow_into(state, found.time);
    }
    return found;
}

}  // namespace pnsim::markov
