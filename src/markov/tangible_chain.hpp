// A net's chain without its vanishing states.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "markov/classes.hpp"
#include "markov/state_reduction.hpp"

namespace pnsim::markov {

/// The chain with its vanishing states eliminated. The tangible states keep their numbers.
class TangibleChain {
public:
    TangibleChain(const Ctmc& chain, const std::stop_token& stop) : chain_(chain), start_(chain.size()) {
        std::vector<bool> vanishing(chain.size());
        for (StateId state = 0; state < chain.size(); ++state) vanishing[state] = !chain.takes_time(state);
        if (std::ranges::count(vanishing, true) == 0) {
            start_[0] = 1;
            return;
        }
        StateReduction& reduction = reduction_.emplace(chain.matrix);
        const StateId entry = reduction.add_entry(0);
        if (!reduction.remove(vanishing, {1e10, chain.spare_bytes}, stop))
            throw CutShort("The vanishing markings are too many to remove.");
        for (const auto& edge : reduction.edges_from(entry)) start_[edge.state] = edge.rate;
        gather(reduction);
    }

    [[nodiscard]] const RateMatrix& matrix() const { return reduction_ ? reduced_ : chain_.matrix; }
    [[nodiscard]] const std::vector<double>& start() const { return start_; }

    /// Gives the vanishing states their visits, which follow from the time in the others.
    void add_visits(std::vector<double>& time, bool from_start) const {
        if (!reduction_) return;
        std::vector<long double> weights(time.begin(), time.end());
        weights.push_back(from_start ? 1 : 0);
        reduction_->restore(weights);
        for (StateId state = 0; state < chain_.size(); ++state) time[state] = static_cast<double>(weights[state]);
    }

private:
    void gather(const StateReduction& reduction) {
        RateMatrix::Incoming into(chain_.size());
        for (StateId state = 0; state < chain_.size(); ++state) {
            if (!chain_.takes_time(state) && !reduction.is_removed(state)) throw_timeless_trap(chain_, {&state, 1});
            for (const auto& edge : reduction.edges_from(state)) into[edge.state].emplace_back(state, edge.rate);
        }
        reduced_ = RateMatrix::from(into);
    }

    const Ctmc& chain_;
    std::vector<double> start_;
    std::optional<StateReduction> reduction_;
    RateMatrix reduced_;
};

}  // namespace pnsim::markov
