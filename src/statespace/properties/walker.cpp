// Uniform choices seldom leave the typical markings, so each walk draws a style of its own: it favours some moves over
// others, repeats a move to shift many tokens, or stays with one process.
#include "statespace/properties/walker.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace pnsim::statespace::properties {

Walker::Walker(const PlainNet& net, Facts& facts, Effort& effort, OnGoal on_goal)
    : net_(net),
      facts_(facts),
      effort_(effort),
      on_goal_(std::move(on_goal)),
      stubborn_(net, facts.table(), effort),
      watchers_(net.initial.size()),
      start_{.marking = net.initial},
      ranks_(net.moves.size()),
      has_fired_(net.moves.size()) {
    for (MoveId m = 0; m < net.moves.size(); ++m) {
        std::uint32_t failing = 0;
        for (const net::Test& test : net.moves[m].tests) {
            watchers_[test.place].push_back({m, test.low, test.high});
            failing += passes(test, net.initial[test.place]) ? 0 : 1;
        }
        start_.failing_tests.push_back(failing);
        start_.index_in_enabled.push_back(static_cast<std::uint32_t>(start_.enabled.size()));
        if (failing == 0) start_.enabled.push_back(m);
    }
}

void Walker::watch(std::vector<Literal> goals) {
    std::erase_if(goals,
                  [&](Literal goal) { return !facts_.table()[goal].is_linear || facts_.can_hold(goal).has_value(); });
    goals_ = std::move(goals);
    goals_met_ = 0;
    watch_.emplace(net_, facts_.table(), goals_, effort_);
}

Walker::Style Walker::restart(Literal target) {
    constexpr std::array<std::uint32_t, 6> draws{1, 1, 2, 3, 8, 32};
    constexpr std::array<std::uint32_t, 6> chances{0, 0, 0, 512, 960, 1022};
    constexpr std::array<std::uint32_t, 4> guidance{256, 768, 1000, 1024};
    if (4 * goals_met_ > goals_.size()) {
        watch_->report_extremes(facts_);
        watch(goals_);
    }
    watch_->restart();
    now_ = start_;
    fired_.clear();
    target_ = target;
    has_met_target_ = false;
    const auto one_of = [&](const auto& choices) { return choices.at(effort_.below(choices.size())); };
    const Style style{one_of(draws),       one_of(chances), one_of(chances), target == never ? 0 : one_of(guidance),
                      effort_.below(none), target};
    if (style.draws > 1) std::ranges::generate(ranks_, [&] { return effort_.below(none); });
    effort_.spend(20 + (net_.moves.size() + net_.initial.size()) / 8);
    return style;
}

MoveId Walker::choose(const Style& style, std::span<const MoveId> moves) {
    MoveId best = moves[effort_.below(moves.size())];
    const std::size_t draws = std::min<std::size_t>(style.draws, 2 * moves.size() - 1);
    for (std::size_t i = 1; i < draws; ++i) {
        const MoveId other = moves[effort_.below(moves.size())];
        if (ranks_[other] > ranks_[best]) best = other;
    }
    effort_.spend(draws / 3);
    return best;
}

MoveId Walker::guided_choice(const Style& style) {
    constexpr std::uint32_t certain = 1024;
    const auto happens = [&](std::uint32_t chance) { return chance > 0 && effort_.below(certain) < chance; };
    if (happens(style.guided)) {
        const MoveId helpful = stubborn_.most_helpful(style.target, now_.marking, style.variant);
        if (helpful != none || style.guided > certain / 2) return helpful;
    }
    if (!fired_.empty() && now_.failing_tests[fired_.back()] == 0 && !net_.moves[fired_.back()].changes.empty() &&
        happens(style.repeat))
        return fired_.back();
    return happens(style.newest) ? now_.enabled.back() : choose(style, now_.enabled);
}

void Walker::fire(MoveId move) {
    fired_.push_back(move);
    std::size_t tests = 0;
    for (const auto& [place, change] : net_.moves[move].changes) {
        const Tokens before = now_.marking[place];
        const Tokens after = now_.marking[place] += change;
        tests += 2 + watchers_[place].size();
        for (const auto& [m, low, high] : watchers_[place]) {
            const bool passed = before >= low && before <= high;
            if (passed == (after >= low && after <= high)) continue;
            if (passed && now_.failing_tests[m]++ == 0) {
                const MoveId last = now_.enabled.back();
                now_.enabled[now_.index_in_enabled[last] = now_.index_in_enabled[m]] = last;
                now_.enabled.pop_back();
            } else if (!passed && --now_.failing_tests[m] == 0) {
                now_.index_in_enabled[m] = static_cast<std::uint32_t>(now_.enabled.size());
                now_.enabled.push_back(m);
            }
        }
    }
    has_fired_[move] = 1;
    effort_.spend(3 + tests / 4);
    for (const Literal goal : watch_->fire(move)) {
        ++goals_met_;
        has_met_target_ = has_met_target_ || goal == target_;
        if (on_goal_) on_goal_(goal, fired_);
        facts_.learn_can_hold(goal, true);
    }
}

void Walker::go_on(const Style& style, std::uint64_t firings, std::uint64_t deadline) {
    for (; firings > 0 && !now_.enabled.empty() && !has_met_target_; --firings) {
        if (std::ssize(fired_) >= PlainNet::longest_run || (firings % 64 == 0 && effort_.is_past(deadline))) return;
        const MoveId move = guided_choice(style);
        if (move == none) return;
        fire(move);
    }
}

void Walker::walk(std::span<const Literal> targets, std::uint64_t steps) {
    const std::uint64_t deadline = effort_.after(steps);
    // Each length, as a power of two, gets about the same share of the steps, and so do guided and unguided walks.
    const auto lengths = static_cast<std::size_t>(std::clamp(static_cast<int>(std::bit_width(steps)) - 12, 2, 16));
    std::vector<std::uint64_t> spent(2 * lengths);
    while (!effort_.is_past(deadline) && goals_met_ < goals_.size()) {
        const auto kind = static_cast<std::size_t>(std::ranges::min_element(spent) - spent.begin());
        Literal target = kind % 2 == 0 || targets.empty() ? never : targets[effort_.below(targets.size())];
        if (!facts_.table()[target].is_linear || facts_.can_hold(target)) target = never;
        const std::uint64_t before = effort_.spent();
        go_on(restart(target), std::uint64_t{64} << (kind / 2), deadline);
        spent[kind] += effort_.spent() - before;
    }
    watch_->report_extremes(facts_);
}

void Walker::follow(const FiringCounts& counts, Literal target, std::uint64_t steps) {
    constexpr int most_orders = 200;
    constexpr std::uint64_t further_firings = 32;
    const std::uint64_t deadline = effort_.after(steps);
    std::vector<MoveId> due;
    for (int order = 0; order < most_orders && !effort_.is_past(deadline) && !facts_.can_hold(target); ++order) {
        const Style style = restart(facts_.table()[target].is_linear ? target : never);
        FiringCounts left = counts;
        while (!has_met_target_ && std::ssize(fired_) < PlainNet::longest_run && !effort_.is_past(deadline)) {
            due.clear();
            std::ranges::copy_if(now_.enabled, std::back_inserter(due), [&](MoveId m) { return left[m] > 0; });
            effort_.spend(now_.enabled.size() / 4);
            if (due.empty()) break;
            const MoveId move = choose(style, due);
            --left[move];
            fire(move);
        }
        go_on(style, further_firings, deadline);
    }
    watch_->report_extremes(facts_);
}

}  // namespace pnsim::statespace::properties
