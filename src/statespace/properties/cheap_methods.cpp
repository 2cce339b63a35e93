// Shares the turn of each method among the open parts of the agenda.
#include "statespace/properties/cheap_methods.hpp"

#include <algorithm>

namespace pnsim::statespace::properties {

CheapMethods::CheapMethods(const CoreNet& net, std::optional<PlainNet> plain, Facts& facts, Effort& effort,
                           SearchLimits limits, OnGoal on_goal)
    : net_(net),
      plain_(std::move(plain)),
      facts_(facts),
      effort_(effort),
      limits_(std::move(limits)),
      on_goal_(std::move(on_goal)) {
    prepare();
}

void CheapMethods::prepare() {
    local_.reset();
    if (!plain_) return;
    if (plain_->is_exact) walker_.emplace(*plain_, facts_, effort_, on_goal_);
    equation_.emplace(*plain_, facts_.table(), effort_);
}

void CheapMethods::watch(const Agenda& agenda) {
    std::vector<Literal> all = agenda.goals;
    all.insert(all.end(), agenda.hints.begin(), agenda.hints.end());
    if (walker_) walker_->watch(std::move(all));
}

void CheapMethods::walk(const Agenda& agenda, std::uint64_t steps) {
    if (!walker_) return;
    watch(agenda);
    walker_->walk(agenda.goals.empty() ? agenda.hints : agenda.goals, agenda.goals.empty() ? steps / 4 : steps);
}

void CheapMethods::refute(std::vector<Literal> conditions, std::uint64_t steps) {
    const std::uint64_t deadline = effort_.after(steps);
    const std::uint64_t least = std::min<std::uint64_t>(steps, 100 * plain_->arcs);
    effort_.shuffle(conditions.begin(), conditions.end());
    for (; !conditions.empty() && !effort_.is_past(deadline); conditions.pop_back()) {
        const Literal condition = conditions.back();
        if (facts_.can_hold(condition)) continue;
        const std::uint64_t share = std::max(least, (deadline - effort_.spent()) / conditions.size());
        const Refutation found = equation_->refute(condition, share);
        if (found.is_proved) facts_.learn_can_hold(condition, false);
        for (const FiringCounts& counts : found.candidates) {
            if (walker_) walker_->follow(counts, condition, share / 16);
        }
    }
}

void CheapMethods::solve_equation(const Agenda& agenda, std::uint64_t steps) {
    if (!equation_) return;
    watch(agenda);
    refute(agenda.hints, steps / 3);
    refute(agenda.goals, steps - steps / 3);
}

void CheapMethods::drop_dead_moves(std::uint64_t steps) {
    if (!plain_) return;
    Outlook outlook(*plain_);
    outlook.start_at(plain_->initial);
    std::vector<Literal> enablings(plain_->moves.size(), always);
    Agenda doubtful;
    for (MoveId m = 0; m < enablings.size(); ++m) {
        if (walker_ && walker_->has_fired(m)) continue;
        enablings[m] = plain_->enabling_of(m, facts_.table());
        if (outlook.lasting_value(enablings[m], facts_.table()) == false) facts_.learn_can_hold(enablings[m], false);
        if (!facts_.can_hold(enablings[m])) doubtful.goals.push_back(enablings[m]);
    }
    watch(doubtful);
    refute(doubtful.goals, steps);
    const auto is_dead = [&](Literal enabling) { return facts_.can_hold(enabling) == false; };
    if (std::ranges::none_of(enablings, is_dead)) return;
    std::vector<Move> moves;
    for (MoveId m = 0; m < enablings.size(); ++m) {
        if (!is_dead(enablings[m])) moves.push_back(std::move(plain_->moves[m]));
    }
    plain_->moves = std::move(moves);
    plain_->index();
    prepare();
}

void CheapMethods::check_locally(Literal formula, std::uint64_t steps) {
    if (effort_.is_stopped() || facts_.at_start(formula).node() == 0) return;
    if (!local_) local_.emplace(net_, plain_ ? &*plain_ : nullptr, facts_.table(), effort_, limits_);
    if (const std::optional<bool> value = local_->check(formula, steps)) facts_.learn_at_start(formula, *value);
}

void CheapMethods::search_locally(const Agenda& agenda, std::uint64_t steps) {
    if (agenda.is_empty()) return;
    const std::uint64_t share = steps / (agenda.goals.size() + agenda.formulas.size());
    for (const Literal goal : agenda.goals) check_locally(facts_.table().until(always, goal), share);
    // Whether a search of a nested formula succeeds depends much on its choices, so short attempts stand beside the
    // long one.
    for (const Literal formula : agenda.formulas) {
        for (const std::uint64_t part : {16, 16, 16, 16, 8, 8, 2}) check_locally(formula, share / part);
    }
}

}  // namespace pnsim::statespace::properties
