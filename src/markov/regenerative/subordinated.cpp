// Uniformises the subordinated chain on sparse vectors, so that one clock costs only the states that it can reach.
#include "markov/regenerative/subordinated.hpp"

#include <algorithm>
#include <cmath>

#include "markov/classes.hpp"
#include "markov/transient.hpp"
#include "support/words.hpp"

namespace pnsim::markov {
namespace {

constexpr double max_work = 3e9;
constexpr std::size_t max_jumps = 1U << 20U;
/// A fixed delay that lasts more steps than this, in a chain of no more states than that, is solved by squaring.
constexpr double stiff_steps = 1e5;
constexpr std::size_t max_stiff_states = 150;

[[noreturn]] void throw_too_many_steps(const net::Transition& transition) {
    throw CutShort("Too much can happen within one delay of " + quote(transition.name) + " to follow it all.",
                   "Simulate the net with pnsim run");
}

}  // namespace

/// State `size + s` is a sink that stands for regenerating in state s.
RateMatrix SubordinatedChain::matrix_with_sinks() const {
    RateMatrix::Incoming into(2 * std::size_t{graph_.size()});
    for (StateId state = 0; state < graph_.size(); ++state) {
        if (graph_.states[state].law == none) continue;
        for (const ClockGraph::Move& move : graph_.states[state].moves) {
            const bool runs_on = move.keeps_clock && graph_.states[move.target].law != none;
            const StateId target = runs_on ? move.target : graph_.size() + move.target;
            if (target != state) into[target].emplace_back(state, move.rate);
        }
    }
    return RateMatrix::from(into);
}

SubordinatedChain::SubordinatedChain(const ClockGraph& graph, Accuracy accuracy, Resources& resources)
    : graph_(graph),
      net_(graph.net()),
      accuracy_(accuracy),
      resources_(resources),
      reduction_(matrix_with_sinks()),
      keeps_(graph.size()),
      drops_(graph.size()),
      out_(graph.size()),
      steps_(graph.laws.size()),
      now_(graph.size()),
      next_(graph.size()),
      position_(graph.size(), none) {
    std::vector<bool> stands_still;
    for (const ClockGraph::State& state : graph.states) stands_still.push_back(state.law != none && !state.runs());
    if (!reduction_.remove(stands_still, {1e10, resources.bytes}, resources.limits.stop))
        throw CutShort("The vanishing markings are too many to remove.");
    for (StateId state = 0; state < graph.size(); ++state) {
        const ClockGraph::State& own = graph.states[state];
        if (stands_still[state] && !reduction_.is_removed(state)) {
            if (own.kind == StateKind::vanishing) throw_timeless_loop(net_, {own.moves.front().transition});
            refuse_to_solve(net_.transitions[graph.laws[own.law].transition],
                            "has a delay that is not exponential, and its clock may stand still for ever");
        }
        if (!own.runs()) continue;
        for (const auto& [target, rate] : reduction_.edges_from(state)) {
            if (target < graph.size())
                keeps_[state].emplace_back(target, rate / own.speed);
            else
                drops_[state].emplace_back(target - graph.size(), rate);
            out_[state] += rate / own.speed;
        }
        steps_[own.law].rate = std::max(steps_[own.law].rate, out_[state]);
        steps_[own.law].members.push_back(state);
    }
    for (std::size_t law = 0; law < steps_.size(); ++law) {
        const double scale = graph.laws[law].delay.finest_scale();
        if (steps_[law].rate == 0) steps_[law].rate = scale < infinity ? 1 / scale : 1;  // Any rate will do.
    }
}

const Jumps& SubordinatedChain::jumps_up_to(std::uint32_t law, std::size_t count) {
    std::optional<Jumps>& jumps = steps_[law].jumps;
    if (jumps && count < jumps->more.size()) return *jumps;
    if (count >= max_jumps) throw_too_many_steps(net_.transitions[graph_.laws[law].transition]);
    work_ += graph_.laws[law].delay.has_atoms() ? 0 : 2e5;
    return jumps.emplace(graph_.laws[law].delay, steps_[law].rate,
                         std::min(max_jumps, std::max<std::size_t>(256, 4 * count)), accuracy_);
}

double SubordinatedChain::step(double rate) {
    const auto add = [&](StateId state, double weight) {
        if (weight < 1e-290) return;  // subnormal numbers are slow
        if (next_[state] == 0) reached_.push_back(state);
        next_[state] += weight;
    };
    for (const StateId state : active_) {
        add(state, now_[state] * ((rate - out_[state]) / rate));
        for (const auto& [target, own] : keeps_[state]) add(target, now_[state] * (own / rate));
        work_ += 1 + static_cast<double>(keeps_[state].size());
    }
    double change = 0;
    for (const StateId state : reached_) change += now_[state] == 0 ? next_[state] : 0;
    for (const StateId state : active_) change += std::abs(next_[state] - std::exchange(now_[state], 0));
    now_.swap(next_);
    active_.swap(reached_);
    reached_.clear();
    return change;
}

/// No step changes the distribution more than the one before. So if all later steps are taken to change nothing, the
/// error is at most the last change times the mean number of steps that are left.
bool SubordinatedChain::is_done(std::size_t steps, double change, double excess) {
    // In a small chain the paths of the rarest events are worth following too.
    const bool follows_rare_paths = steps < 200 && graph_.size() <= 400;
    const double looseness = accuracy_ == Accuracy::rough ? 1e4 : 1;
    if (change * excess <= looseness * (follows_rare_paths ? 1e-60 : 1e-22)) return true;
    const bool only_rounding_is_left =
        steps >= 1000 && change <= looseness * 4e-16 && change * excess <= looseness * 1e-13;
    if (only_rounding_is_left) error = std::max(error, change * excess);
    return only_rounding_is_left;
}

std::vector<SubordinatedChain::Stay> SubordinatedChain::follow(const Sparse& start) {
    const std::uint32_t law = graph_.states[start.front().first].law;
    const net::DelayValues& delay = graph_.laws[law].delay;
    const double rate = steps_[law].rate;
    if (delay.law == Distribution::fixed && rate * delay.values[0] > stiff_steps &&
        steps_[law].members.size() <= max_stiff_states)
        return follow_stiff(start, law);
    for (const auto& [state, weight] : start) {
        now_[state] = weight;
        active_.push_back(state);
    }
    std::vector<Stay> stays;
    bool is_last = false;
    for (std::size_t k = 0;; ++k) {
        const Jumps& jumps = jumps_up_to(law, k + 1);
        const double time = (is_last ? jumps.excess[k] : jumps.more[k]) / rate;
        const double expiry = jumps.exactly[k] + (is_last ? jumps.more[k] : 0);
        for (const StateId state : active_) {
            if (position_[state] == none) {
                position_[state] = static_cast<StateId>(stays.size());
                stays.push_back({state});
            }
            stays[position_[state]].time += time * now_[state] / graph_.states[state].speed;
            stays[position_[state]].expiry += expiry * now_[state];
        }
        error = std::max(error, 4e-16 * static_cast<double>(k));
        if (is_last) break;
        is_last = is_done(k, step(rate), jumps.excess[k + 1]);
        check_stop(resources_.limits.stop);
        if (work_ > max_work) throw_too_many_steps(net_.transitions[graph_.laws[law].transition]);
    }
    for (const StateId state : std::exchange(active_, {})) now_[state] = 0;
    for (const Stay& stay : stays) position_[stay.state] = none;
    return stays;
}

std::vector<SubordinatedChain::Stay> SubordinatedChain::follow_stiff(const Sparse& start, std::uint32_t law) {
    const std::vector<StateId>& members = steps_[law].members;
    const auto local = [&](StateId state) {
        return static_cast<StateId>(std::ranges::lower_bound(members, state) - members.begin());
    };
    RateMatrix::Incoming into(members.size() + 1);
    for (const StateId state : members) {
        for (const auto& [target, rate] : keeps_[state]) into[local(target)].emplace_back(local(state), rate);
        for (const auto& [target, rate] : drops_[state])
            into.back().emplace_back(local(state), rate / graph_.states[state].speed);
    }
    std::vector<double> weights(into.size());
    for (const auto& [state, weight] : start) weights[local(state)] = weight;
    std::vector<Stay> stays;
    solve_transient(
        RateMatrix::from(into), std::move(weights), {graph_.laws[law].delay.values[0]}, resources_.pool,
        resources_.limits.stop, [&](const Transient& span) {
            for (std::size_t i = 0; i < members.size(); ++i)
                stays.push_back({members[i], span.time[i] / graph_.states[members[i]].speed, span.at_end[i]});
            error = std::max(error, span.error);
        });
    return stays;
}

void SubordinatedChain::add_standstills(std::vector<double>& time) const {
    std::vector<long double> weights(time.begin(), time.end());
    weights.resize(2 * time.size());
    reduction_.restore(weights);
    for (StateId state = 0; state < time.size(); ++state) time[state] = static_cast<double>(weights[state]);
}

}  // namespace pnsim::markov
