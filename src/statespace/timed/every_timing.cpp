// An answer carries over only if it says that something never happens. That something can happen needs a timed witness.
#include "statespace/timed/every_timing.hpp"

#include <algorithm>
#include <array>

namespace pnsim::statespace::timed {
namespace {

void take_over(Verdict& verdict, const Verdict& wider, bool answer) {
    if (!verdict.holds && wider.holds == answer) verdict.holds = answer;
}

/// Whether the formula, if it has that value, only denies that certain paths exist. Fewer paths then keep the value.
bool only_denies_paths(const CtlFormula& formula, bool value) {
    using Kind = CtlFormula::Kind;
    // For each part, whether it is needed to be false, and whether to be true.
    std::vector<std::array<bool, 2>> needed(formula.parts.size());
    needed[formula.root].at(value ? 1 : 0) = true;
    for (std::uint32_t i = formula.root + 1; i-- > 0;) {
        const CtlFormula::Part& part = formula.parts[i];
        if (part.kind >= Kind::next && needed[i][1]) return false;
        if (part.kind < Kind::negation) continue;
        const std::array own = part.kind == Kind::negation ? std::array{needed[i][1], needed[i][0]} : needed[i];
        for (const std::uint32_t operand : {part.left, part.right})
            needed[operand] = {needed[operand][0] || own[0], needed[operand][1] || own[1]};
    }
    return true;
}

/// Whether the formula looks at where a run ends.
bool depends_on_ends(const CtlFormula& formula) {
    return std::ranges::any_of(formula.parts, [](const CtlFormula::Part& part) {
        return part.kind == CtlFormula::Kind::weak_until || part.condition.uses(net::Op::argument);
    });
}

void take_over_dead_transitions(Reachability& found, const SeenInTime& seen, const Reachability::Verdicts& wider) {
    Reachability::Verdicts& verdicts = *found.verdicts;
    if (!wider.dead_transitions || wider.dead_transitions->empty()) return;
    const std::vector<std::uint32_t>& dead = *wider.dead_transitions;
    const auto shown = verdicts.liveness.size();
    const auto unseen = std::count(seen.fired.begin(), seen.fired.begin() + static_cast<std::ptrdiff_t>(shown), false);
    if (unseen == std::ssize(dead)) verdicts.dead_transitions = dead;
    for (const std::uint32_t t : dead) verdicts.liveness[t] = Liveness::dead;
    verdicts.quasi_live.holds = false;
    if (found.soundness && !found.soundness->sound.holds) found.soundness->sound.holds = false;
    if (verdicts.live.holds) return;
    verdicts.live.holds = false;
    verdicts.lost_transition = dead.front();
}

}  // namespace

void take_over_proofs(Reachability& found, const SeenInTime& seen, const Reachability& wider,
                      const Questions& questions, bool keeps_moving) {
    if (wider.bounded == true) found.bounded = true;
    for (std::size_t p = 0; p < found.bounds.size(); ++p) {
        if (!found.bounds[p] && wider.bounds[p] == seen.most_tokens[p]) found.bounds[p] = wider.bounds[p];
    }
    if (found.verdicts) {
        take_over(found.verdicts->safe, wider.verdicts->safe, true);
        take_over(found.verdicts->conservative, wider.verdicts->conservative, true);
        if (keeps_moving) take_over(found.verdicts->deadlock, wider.verdicts->deadlock, false);
        take_over_dead_transitions(found, seen, *wider.verdicts);
    }
    if (found.soundness) take_over(found.soundness->ends_cleanly, wider.soundness->ends_cleanly, true);
    // In a condition, Op::argument stands for whether the state is a deadlock.
    if (found.find && (keeps_moving || !questions.find->uses(net::Op::argument)))
        take_over(found.find->answer, wider.find->answer, false);
    if (found.assertion && (keeps_moving || !questions.assertion->uses(net::Op::argument)))
        take_over(found.assertion->answer, wider.assertion->answer, true);
    for (std::size_t i = 0; i < found.formulas.size(); ++i) {
        const CtlFormula& formula = questions.formulas[i];
        const std::optional<bool> value = wider.formulas[i].answer.holds;
        if (value && only_denies_paths(formula, *value) && (keeps_moving || !depends_on_ends(formula)))
            take_over(found.formulas[i].answer, wider.formulas[i].answer, *value);
    }
}

}  // namespace pnsim::statespace::timed
