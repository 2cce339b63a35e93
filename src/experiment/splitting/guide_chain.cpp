// Lists markings from the likeliest on, by Dijkstra's algorithm, and solves for their chances by Gauss-Seidel.
#include "experiment/splitting/guide_chain.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <queue>
#include <ranges>
#include <utility>

namespace pnsim::experiment::splitting {
namespace {

// These limits keep a chain to about 50 MB and half a second.
constexpr std::size_t max_listed_markings = 200'000;
constexpr std::size_t max_listed_tokens = 4'000'000;
constexpr std::size_t max_enabling_tests = 3'000'000;
constexpr std::size_t max_edge_updates = 120'000'000;

/// The search goes on to paths that are far less likely than the best, because the real delays may favour those.
constexpr double wanted_cost_ratio = 1.5;
constexpr double wanted_cost_margin = 12;
/// If it is cut short before this margin, a path that matters may be missing.
constexpr double needed_cost_margin = 5;
/// Even the likeliest firing has a small cost, or the search would follow a growing queue for ever.
constexpr double cost_of_a_firing = 0.002;

}  // namespace

std::size_t MarkingSet::slot_of(std::span<const Tokens> marking) const {
    std::uint64_t hash = 0;
    for (const Tokens tokens : marking) hash = (hash + static_cast<std::uint64_t>(tokens)) * 0x9e3779b97f4a7c15U;
    for (std::size_t slot = hash >> 40U;; ++slot) {
        slot &= slots_.size() - 1;
        if (slots_[slot] == net::none || std::ranges::equal(marking, (*this)[slots_[slot]], std::equal_to{}))
            return slot;
    }
}

std::uint32_t MarkingSet::add(std::span<const Tokens> marking) {
    const std::size_t slot = slot_of(marking);
    if (slots_[slot] != net::none) return slots_[slot];
    tokens_.insert(tokens_.end(), marking.begin(), marking.end());
    slots_[slot] = size_++;
    if (2 * std::size_t{size_} > slots_.size()) {
        slots_.assign(2 * slots_.size(), net::none);
        for (std::uint32_t number = 0; number < size_; ++number) slots_[slot_of((*this)[number])] = number;
    }
    return size_ - 1;
}

/// The search of the markings. A firing costs the logarithm of how much less likely it is than the likeliest one in its
/// marking, so that what happens anyway, such as a customer's moving down a line, is free.
class GuideChain::Search {
public:
    Search(GuideChain& chain, const Subnet& subnet, std::span<const Ageing> ageings, const Target& target,
           const UsualCourse& usual)
        : chain_(chain),
          subnet_(subnet),
          ageings_(ageings),
          target_(target),
          usual_(usual),
          marking_(subnet.net().initial_marking()),
          rule_(subnet.net(), marking_),
          phases_(ageings.size()) {}

    Finding run() {
        add_usual_markings();
        const std::size_t most = std::min(max_listed_markings, max_listed_tokens / (chain_.places_.size() + 1));
        while (!open_.empty()) {
            const auto [cost, state] = open_.top();
            open_.pop();
            if (chain_.states_[state].is_expanded) continue;
            if (cost > wanted_cost_ratio * cost_of_target_ + wanted_cost_margin) break;
            if (chain_.states_.size() > most ||
                chain_.order_.size() * subnet_.transitions().size() > max_enabling_tests)
                return cost > cost_of_target_ + needed_cost_margin ? Finding::found : Finding::too_large;
            expand(state);
        }
        return cost_of_target_ < net::infinity ? Finding::found : Finding::out_of_reach;
    }

private:
    using Entry = std::pair<double, std::uint32_t>;

    /// One way out of the state at hand.
    struct Move {
        net::TransitionId transition = 0;
        double rate = 0;
        bool only_ages = false;  ///< its clock passes into the next phase
    };

    /// The state with that marking. The clocks keep their phases in the state at hand, unless `move` changes them.
    std::uint32_t reach(const net::Marking& marking, double cost, const Move& move) {
        key_.clear();
        for (const net::PlaceId place : chain_.places_) key_.push_back(marking[place]);
        for (std::size_t i = 0; i < ageings_.size(); ++i) {
            const net::TransitionId t = ageings_[i].transition;
            if (t == move.transition) {
                key_.push_back(move.only_ages ? phases_[i] + 1 : 0);
            } else {
                key_.push_back(phases_[i] > 0 && net::MarkingRule(subnet_.net(), marking).is_enabled(t) ? phases_[i]
                                                                                                        : 0);
            }
        }
        const std::uint32_t state = chain_.markings_.add(key_);
        if (state == chain_.states_.size()) chain_.states_.emplace_back();
        if (cost < chain_.states_[state].cost) {
            chain_.states_[state].cost = cost;
            open_.emplace(cost, state);
        }
        return state;
    }

    /// The usual markings are the commonest, as far as they make up half of the sample and occur more than once.
    void add_usual_markings() {
        constexpr double cost_of_an_unusual_start = 3;
        std::map<std::uint32_t, std::size_t> counts;
        for (const net::Marking& marking : usual_.markings)
            ++counts[reach(marking, cost_of_an_unusual_start, {net::none})];
        if (usual_.is_finite) return;
        for (std::size_t covered = 0; 2 * covered < usual_.markings.size();) {
            const auto commonest = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
            if (covered > 0 && commonest->second < 2) break;
            covered += std::exchange(commonest->second, 0);
            chain_.states_[commonest->first].is_usual = true;
            chain_.states_[commonest->first].cost = 0;
            open_.emplace(0, commonest->first);
        }
    }

    [[nodiscard]] bool earns_by_firing(net::TransitionId id) const {
        if (std::ranges::count(target_.transitions, id) == 0) return false;
        if (target_.kind == Target::Kind::firing) return true;
        return std::ranges::any_of(subnet_.net().transitions[id].effects, [&](const net::ArcEffect& effect) {
            const net::Transfer<Tokens> moved = rule_.transfer(id, effect);
            return moved.accepted < moved.offered;
        });
    }

    /// Lists the moves. Returns whether time passes in the marking.
    bool find_moves() {
        const net::CoreNet& net = subnet_.net();
        enabled_.clear();
        moves_.clear();
        if (usual_.ends_on_condition && net.condition && net::follows_from_marking(*net.condition) &&
            rule_.value(*net.condition) != 0)
            return true;
        for (const net::TransitionId t : subnet_.transitions()) {
            if (rule_.is_enabled(t)) enabled_.push_back(t);
        }
        const auto is_timed = [&](net::TransitionId t) { return net.transitions[t].is_timed(); };
        const bool is_tangible = std::ranges::all_of(enabled_, is_timed);
        if (!is_tangible) rule_.keep_foremost(enabled_);
        for (const net::TransitionId t : enabled_) {
            const auto ageing = std::ranges::find(ageings_, t, &Ageing::transition);
            if (ageing == ageings_.end()) {
                moves_.push_back({t, subnet_.rate(rule_, t)});
                continue;
            }
            const Ageing::Phase& phase = ageing->phases[phases_[ageing - ageings_.begin()]];
            if (phase.rate_of_firing > 0) moves_.push_back({t, phase.rate_of_firing});
            if (phase.rate_of_passing > 0) moves_.push_back({t, phase.rate_of_passing, true});
        }
        return is_tangible;
    }

    void expand(std::uint32_t state) {
        for (std::size_t i = 0; i < chain_.places_.size(); ++i)
            marking_[chain_.places_[i]] = chain_.markings_[state][i];
        std::ranges::copy(chain_.markings_[state].last(phases_.size()), phases_.begin());
        const double cost = chain_.states_[state].cost;
        chain_.states_[state].is_expanded = true;
        chain_.order_.push_back(state);
        const bool is_tangible = find_moves();
        double total = is_tangible ? usual_.rate_of_ending : 0;
        double greatest = total;
        for (const Move& move : moves_) {
            total += move.rate;
            greatest = std::max(greatest, move.rate);
        }
        if (const double reward = is_tangible ? std::abs(rule_.value(target_.state)) : 0; reward > 0) {
            if (cost < cost_of_target_) chain_.stay_in_target_ = 1 / total;
            cost_of_target_ = std::min(cost_of_target_, cost);
            chain_.states_[state].worth = target_.kind == Target::Kind::time && total > 0 ? reward / total : reward;
            return;
        }
        chain_.states_[state].first_edge = static_cast<std::uint32_t>(chain_.edges_.size());
        chain_.states_[state].edge_count = static_cast<std::uint32_t>(moves_.size());
        for (const Move& move : moves_) {
            const double further = cost + std::log(greatest / move.rate) + cost_of_a_firing;
            if (move.only_ages) {
                chain_.edges_.push_back({net::none, reach(marking_, further, move), move.rate / total});
                continue;
            }
            const bool earns = earns_by_firing(move.transition);
            if (earns) cost_of_target_ = std::min(cost_of_target_, further);
            rule_.fire(move.transition, next_);
            chain_.edges_.push_back({move.transition, reach(next_, further, move), move.rate / total, earns});
        }
    }

    GuideChain& chain_;
    const Subnet& subnet_;
    std::span<const Ageing> ageings_;
    const Target& target_;
    const UsualCourse& usual_;
    net::Marking marking_;  ///< the places outside the subnet keep their initial tokens
    net::MarkingRule rule_;
    std::vector<Tokens> phases_;  ///< of the state at hand
    net::Marking next_;
    std::vector<Tokens> key_;
    std::vector<net::TransitionId> enabled_;
    std::vector<Move> moves_;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open_;
    double cost_of_target_ = net::infinity;
};

GuideChain::GuideChain(const Subnet& subnet, std::span<const Ageing> ageings, const Target& target,
                       const UsualCourse& usual)
    : places_(subnet.places()), markings_(places_.size() + ageings.size()) {
    finding_ = Search(*this, subnet, ageings, target, usual).run();
    if (finding_ != Finding::found) return;
    scale_worths();
    solve();
}

// A cause that is a thousand times rarer than another, but lasts a thousand times longer, matters as much. So the
// chance 1 goes to the longest visit among the targets that add much to the mean, and the others get their share of it.
void GuideChain::scale_worths() {
    constexpr double negligible_cost = 5;
    constexpr double alike = 4;
    const auto contribution = [](const State& state) { return std::log(state.worth) - state.cost; };
    double best = -net::infinity;
    for (const State& state : states_) best = std::max(best, contribution(state));
    double full = 0;
    for (const State& state : states_) {
        if (contribution(state) > best - negligible_cost) full = std::max(full, state.worth / alike);
    }
    for (State& state : states_) {
        if (state.worth > 0) state.chance = state.worth < full ? state.worth / full : 1;
    }
}

void GuideChain::solve() {
    constexpr double tolerance = 1e-4;
    double change = 0;
    const auto update = [&](std::uint32_t state) {
        if (states_[state].worth > 0) return;
        double sum = 0;
        for (const Edge& edge : edges(state)) {
            const State& next = states_[edge.to];
            sum += edge.probability * (edge.earns ? 1 : next.is_usual ? 0 : next.chance);
        }
        if (sum > states_[state].chance * (1 + tolerance)) change = 1;
        states_[state].chance = sum;
    };
    for (std::size_t updates = 0; updates < max_edge_updates; updates += 2 * (edges_.size() + order_.size())) {
        std::ranges::for_each(order_.rbegin(), order_.rend(), update);
        std::ranges::for_each(order_, update);
        if (std::exchange(change, 0) == 0) break;
    }
}

}  // namespace pnsim::experiment::splitting
