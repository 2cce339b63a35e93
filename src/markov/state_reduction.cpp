// The GTH algorithm on a sparse matrix, with the states eliminated in Markowitz order.
#include "markov/state_reduction.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

namespace pnsim::markov {
namespace {

using net::none;

/// The memory of one new edge, including the spare capacity of growing vectors.
constexpr std::uint64_t bytes_per_reduced_edge = 40;
/// A reduction whose fill-in takes this much memory is given up.
constexpr std::uint64_t max_reduced_bytes = 2'000'000'000;

}  // namespace

StateReduction::StateReduction(const RateMatrix& matrix, std::size_t row_length)
    : row_length_(row_length),
      out_(matrix.size()),
      in_(matrix.size()),
      in_degree_(matrix.size()),
      removed_(matrix.size()),
      position_(matrix.size(), none) {
    for (StateId state = 0; state < matrix.size(); ++state) {
        matrix.for_each_into(state, [&](StateId source, double rate) {
            std::vector<Edge>& row = out_[source];
            if (row.empty() || row.back().state != state) {
                row.push_back({state, 0});
                in_[state].push_back(source);
                ++in_degree_[state];
            }
            row.back().rate += rate;
        });
    }
}

StateId StateReduction::add_entry(StateId target) {
    const auto entry = static_cast<StateId>(out_.size());
    out_.push_back({{target, 1}});
    in_.emplace_back();
    in_degree_.push_back(0);
    removed_.push_back(false);
    position_.push_back(none);
    in_[target].push_back(entry);
    ++in_degree_[target];
    return entry;
}

bool StateReduction::remove(const std::vector<bool>& chosen, ReductionBudget allowed, const std::stop_token& stop) {
    using Candidate = std::pair<std::uint64_t, StateId>;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
    std::vector<std::uint64_t> queued_cost(chosen.size(), UINT64_MAX);
    // A cost that has risen is corrected only when its state comes to the front, which saves most queue updates.
    const auto enqueue = [&](StateId state) {
        if (state >= chosen.size() || !chosen[state] || cost_of(state) >= queued_cost[state]) return;
        queued_cost[state] = cost_of(state);
        candidates.emplace(queued_cost[state], state);
    };
    for (StateId state = 0; state < chosen.size(); ++state) enqueue(state);
    while (!candidates.empty()) {
        const auto [cost, state] = candidates.top();
        candidates.pop();
        if (removed_[state] || cost != queued_cost[state]) continue;
        queued_cost[state] = UINT64_MAX;
        if (cost < cost_of(state)) {
            enqueue(state);
            continue;
        }
        double total = 0;
        for (const Edge& edge : out_[state]) total += edge.rate;
        if (!std::isnormal(total)) continue;
        const bool fits = added_ * bytes_per_reduced_edge <= std::min(allowed.bytes, max_reduced_bytes);
        if (static_cast<double>(work_) > allowed.work || !fits) return false;
        check_stop(stop);
        eliminate(state, total);
        for (const Edge& edge : std::exchange(out_[state], {})) enqueue(edge.state);
        for (std::size_t i = steps_.back().first_inflow; i < inflows_.size(); ++i) enqueue(inflows_[i].state);
    }
    return true;
}

void StateReduction::eliminate(StateId state, double total) {
    std::vector<Edge>& onward = out_[state];
    for (std::uint32_t i = 0; i < onward.size(); ++i) {
        onward[i].rate /= total;
        position_[onward[i].state] = i;
        --in_degree_[onward[i].state];
    }
    met_by_.assign(onward.size(), none);
    steps_.push_back({state, total, inflows_.size()});
    for (const StateId source : std::exchange(in_[state], {})) {
        if (!removed_[source]) inflows_.push_back({source, bypass(source, state)});
    }
    for (const Edge& edge : onward) position_[edge.state] = none;
    removed_[state] = true;
}

/// Replaces the edge from `source` to `state` by edges to where that leads, and returns its rate.
double StateReduction::bypass(StateId source, StateId state) {
    std::vector<Edge>& row = out_[source];
    const std::vector<Edge>& onward = out_[state];
    const auto direct = std::ranges::find(row, state, &Edge::state);
    const double rate = direct->rate;
    *direct = row.back();
    row.pop_back();
    for (Edge& edge : row) {
        const std::uint32_t i = position_[edge.state];
        if (i == none) continue;
        edge.rate += rate * onward[i].rate;
        met_by_[i] = source;
    }
    for (std::size_t i = 0; i < onward.size(); ++i) {
        const StateId target = onward[i].state;
        if (met_by_[i] == source || target == source) continue;
        row.push_back({target, rate * onward[i].rate});
        in_[target].push_back(source);
        ++in_degree_[target];
        ++added_;
    }
    work_ += row.size() + onward.size();
    return rate;
}

void StateReduction::restore(std::vector<long double>& weights) const {
    // Along a queue the weights may rise by any factor, so they are scaled down whenever one gets too great. Each
    // weight is stored with the number of rescalings that came before it.
    constexpr int rescaling = 8000;
    const long double too_great = std::ldexp(1.0L, rescaling);
    std::vector<int> rescalings_before(weights.size());
    int rescalings = 0;
    const auto rescaled = [&](StateId state) {
        const int age = std::min(rescalings - rescalings_before[state], 5);
        return age == 0 ? weights[state] : std::ldexp(weights[state], -rescaling * age);
    };
    std::size_t end = inflows_.size();
    for (auto step = steps_.rbegin(); step != steps_.rend(); end = step->first_inflow, ++step) {
        long double inflow = 0;
        for (std::size_t i = step->first_inflow; i < end; ++i) inflow += rescaled(inflows_[i].state) * inflows_[i].rate;
        weights[step->state] = inflow / step->total;
        rescalings_before[step->state] = rescalings;
        if (weights[step->state] > too_great) ++rescalings;
    }
    for (StateId state = 0; state < weights.size(); ++state) weights[state] = rescaled(state);
}

std::optional<std::vector<double>> stationary_by_reduction(const RateMatrix& matrix, ReductionBudget allowed,
                                                           const std::stop_token& stop, std::size_t row_length) {
    StateReduction reduction(matrix, row_length);
    if (!reduction.remove(std::vector<bool>(matrix.size(), true), allowed, stop)) return std::nullopt;
    std::vector<long double> weights(matrix.size());
    for (StateId state = 0; state < matrix.size(); ++state) weights[state] = reduction.is_removed(state) ? 0 : 1;
    if (std::ranges::count(weights, 1) != 1) return std::nullopt;  // underflow has cut the chain in two
    reduction.restore(weights);
    const long double sum = std::accumulate(weights.begin(), weights.end(), 0.0L);
    if (!std::isnormal(sum)) return std::nullopt;
    std::vector<double> shares;
    shares.reserve(weights.size());
    for (const long double weight : weights) shares.push_back(static_cast<double>(weight / sum));
    return shares;
}

}  // namespace pnsim::markov
