// Walks up the levels in blocks of 2^k, within which each reward is affine, so that a block costs k products.
#include "markov/geometric/level_sums.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pnsim::markov {
namespace {

/// The walk ends where less weight than this is left.
constexpr double least_rest = 1e-280;
/// Where a reward is not affine the levels are taken one by one: at least that many states, and at most that many.
constexpr double few_single_states = 20'000;
constexpr double max_single_states = 4e7;

/// Whether the statistics have stopped growing.
bool has_settled(const Rewards& now, const std::vector<Rewards::Level>& earlier) {
    return std::ranges::equal(now.statistics, earlier, [](const Rewards::Level& one, const Rewards::Level& other) {
        return !(std::abs(one.area.value - other.area.value) > 1e-15 * std::abs(one.area.value));
    });
}

}  // namespace

LevelSums::LevelSums(const CompiledNet& net, const Levels& levels, const std::vector<Matrix>& powers,
                     std::vector<double> weights, double growth)
    : net_(net),
      levels_(levels),
      powers_(powers),
      growth_(growth),
      weights_(std::move(weights)),
      rest_per_weight_(levels.phases.size(), 1) {
    for (const StateId state : levels.phases) level_zero_.push_back(weights_[state]);
    const Row all_levels = block_from(level_zero_, powers.size()).weight;
    long double time = 0;
    for (StateId state = 0; state < weights_.size(); ++state) {
        const StateId phase = levels.phase_of[state];
        if (!levels.vanishing[state]) time += phase == none ? weights_[state] : all_levels[phase];
    }
    for (double& weight : weights_) weight /= static_cast<double>(time);
    for (double& weight : level_zero_) weight /= static_cast<double>(time);
    for (const Matrix& power : powers) {
        const Row before = rest_per_weight_;
        for (std::size_t i = 0; i < before.size(); ++i)
            rest_per_weight_[i] += std::inner_product(before.begin(), before.end(), power[i].begin(), 0.0);
    }
}

LevelSums::Row LevelSums::advanced(const Row& row, std::size_t k) const {
    if (k == powers_.size()) return Row(row.size());
    Row next = row * powers_[k];
    const double factor = growth_ == 1 ? 1 : std::pow(growth_, std::ldexp(1.0, static_cast<int>(k)));
    for (double& weight : next) weight *= factor;
    return next;
}

LevelSums::Block LevelSums::block_from(const Row& row, std::size_t k) const {
    Block block{row, Row(row.size())};
    for (std::size_t j = 0; j < k; ++j) {
        const Block upper{advanced(block.weight, j), advanced(block.moment, j)};
        for (std::size_t i = 0; i < row.size(); ++i) {
            block.weight[i] += upper.weight[i];
            block.moment[i] += upper.moment[i] + std::ldexp(upper.weight[i], static_cast<int>(j));
        }
    }
    return block;
}

double LevelSums::rest_from(const Row& row) const {
    return std::inner_product(row.begin(), row.end(), rest_per_weight_.begin(), 0.0);
}

Tokens LevelSums::level_with_rest(double rest) const {
    Row row = level_zero_;
    if (rest_from(row) <= rest) return 0;
    Tokens level = 0;
    for (std::size_t k = powers_.size(); k-- > 0;) {
        if (Row further = advanced(row, k); rest_from(further) > rest) {
            row = std::move(further);
            level += Tokens{1} << k;
        }
    }
    return level + 1;
}

std::size_t LevelSums::longest_affine_block(const AffineFormulas& formulas, Tokens level) const {
    std::size_t k = 0;
    while (k < powers_.size() && formulas.are_affine(level, level + (Tokens{2} << k) - 1)) ++k;
    return k;
}

void LevelSums::add_state(const RewardSum& sum, StateId state, const Marking& marking, double weight,
                          Rewards& rewards) const {
    if (weight == 0) return;
    for (const Levels::Move& move : levels_.moves[state])
        sum.add_firings(move.transition, marking, weight * move.rate, rewards);
    sum.add_marking(marking, levels_.vanishing[state] ? 0 : weight, 0, rewards);
}

/// The mean of an affine reward is its value at the mean level, which two neighbouring levels can stand for.
void LevelSums::add_block(const RewardSum& sum, const Block& block, Tokens level, Rewards& rewards) const {
    Marking marking;
    for (std::size_t phase = 0; phase < block.weight.size(); ++phase) {
        if (block.weight[phase] == 0) continue;
        double whole = 0;
        const double fraction = std::modf(block.moment[phase] / block.weight[phase], &whole);
        levels_.read(phase, level + static_cast<Tokens>(whole), marking);
        add_state(sum, levels_.phases[phase], marking, block.weight[phase] * (1 - fraction), rewards);
        marking[levels_.place] += levels_.width;
        add_state(sum, levels_.phases[phase], marking, block.weight[phase] * fraction, rewards);
    }
}

std::optional<Rewards> LevelSums::rewards(const std::stop_token& stop) const {
    if (!std::isfinite(rest_from(level_zero_))) return std::nullopt;
    const RewardSum sum(net_, levels_.place);
    Rewards rewards(net_);
    for (StateId state = 0; state < weights_.size(); ++state) {
        if (levels_.phase_of[state] == none) add_state(sum, state, levels_.states[state], weights_[state], rewards);
    }
    const AffineFormulas formulas(net_, levels_);
    Row row = level_zero_;
    const auto phases = static_cast<double>(row.size());
    double states = 0;
    std::size_t singles = 1;
    for (Tokens level = 0; rest_from(row) > least_rest;) {
        check_stop(stop);
        const std::size_t k = longest_affine_block(formulas, level);
        const std::vector<Rewards::Level> earlier = rewards.statistics;
        // A formula that was not affine at the last few levels is unlikely to be so at the next, so the test is put
        // off.
        singles = k > 0 ? 1 : singles + 1 + singles / 8;
        Rewards part(net_);
        for (std::size_t i = 0; i < singles; ++i, level += Tokens{1} << k) {
            add_block(sum, block_from(row, k), level, part);
            row = advanced(row, k);
        }
        rewards.add(part);
        states += static_cast<double>(singles + 10 * k) * phases * (1 + phases / 500);
        if (k == 0 && states > few_single_states && rest_from(row) < 1e-18 && has_settled(rewards, earlier)) break;
        if (states > max_single_states) return std::nullopt;
    }
    sum.finish(rewards);
    rewards.add_relative_error(1e-16 * std::sqrt(states));
    for (std::size_t i = 0; i < net_.statistics.size(); ++i) {
        if (!std::isfinite(rewards.statistics[i].area.value)) return std::nullopt;
        rewards.statistics[i].area.error += std::max(rest_from(row), least_rest);
    }
    return rewards;
}

void LevelSums::add_distributions(Rewards& rewards) const {
    const Tokens last =
        std::min(level_with_rest(1e-30), (metrics::longest_token_distribution - levels_.first) / levels_.width + 1);
    const auto tally = [&](const Marking& marking, Tokens more, double time) {
        const Tokens tokens = marking[levels_.place] + more;
        Rewards::tally(rewards.time_with_tokens[levels_.place], tokens, time, metrics::longest_token_distribution);
        for (FlowId f = net_.flow_of(levels_.place); f != none; f = net_.flows[f].parent) {
            Tokens inside = more;
            for (const PlaceId place : net_.flows[f].places) inside += marking[place];
            Rewards::tally(rewards.time_with[f], inside, time,
                           std::max(metrics::longest_token_distribution, levels_.first));
        }
    };
    for (StateId state = 0; state < weights_.size(); ++state) {
        if (levels_.phase_of[state] == none && !levels_.vanishing[state])
            tally(levels_.states[state], 0, weights_[state]);
    }
    Row row = level_zero_;
    for (Tokens level = 0; level < last; ++level, row = advanced(row, 0)) {
        for (std::size_t phase = 0; phase < row.size(); ++phase) {
            const StateId state = levels_.phases[phase];
            if (!levels_.vanishing[state]) tally(levels_.states[state], level * levels_.width, row[phase]);
        }
    }
    if (rest_from(level_zero_) > 0)
        rewards.max_tokens[levels_.place] = levels_.first + level_with_rest(1e-12) * levels_.width - 1;
}

StationaryStates LevelSums::states() const {
    // The share is of the levels alone, since some customers may come only while the net is in them.
    const Tokens last = level_with_rest(1e-19 * rest_from(level_zero_));
    const auto phases = static_cast<double>(level_zero_.size());
    const double count = static_cast<double>(weights_.size()) + static_cast<double>(last) * phases * (1 + phases / 200);
    return {count, [this, last](const StationaryStates::Visit& visit) {
                for (StateId state = 0; state < weights_.size(); ++state) {
                    if (levels_.phase_of[state] == none) visit(levels_.states[state], weights_[state]);
                }
                Row row = level_zero_;
                Marking marking;
                for (Tokens level = 0; level < last; ++level, row = advanced(row, 0)) {
                    for (std::size_t phase = 0; phase < row.size(); ++phase) {
                        levels_.read(phase, level, marking);
                        visit(marking, row[phase]);
                    }
                }
            }};
}

}  // namespace pnsim::markov
