// Labels the states with the parts of a formula, from the inside out, after Clarke, Emerson and Sistla. Each part has
// one set of states in which it is certainly true and one in which it is certainly false. In a complete graph of
// markings those are complements, and only one is searched for.
#include "statespace/logic/ctl.hpp"

#include <array>

namespace pnsim::statespace {
namespace {

class CtlChecker {
public:
    CtlChecker(const StateSpace& space, const CtlFormula& formula, const Proofs& proofs)
        : space_(space),
          formula_(formula),
          proofs_(proofs),
          nowhere_(space.where(net::Formula(0))),
          frontier_(space.is_complete() ? nowhere_ : space.frontier()),
          labels_(formula.parts.size()) {}

    Reachability::Formula run() {
        find_uses();
        for (std::uint32_t i = 0; i <= formula_.root; ++i) {
            if (labels_[i].is_used) label(formula_.parts[i], labels_[i]);
        }
        Reachability::Formula result{.text = formula_.text};
        for (const bool value : {false, true}) {
            if (!space_.contains(labels_[formula_.root].shown(value), 0)) continue;
            result.answer.holds = value;
            explain(value, result);
        }
        return result;
    }

private:
    using Kind = CtlFormula::Kind;
    using Part = CtlFormula::Part;

    /// Where a part is false, and where it is true.
    struct Label {
        bool is_used = false;
        bool is_nested = false;  ///< inside a temporal operator; the others matter only in the initial state
        bool is_temporal = false;
        /// It has the value in all that the state stands for.
        std::array<States, 2> sure_sets;
        /// One path from the state shows the value. That is more than `sure` only among state classes, where a run
        /// that takes the whole path exists although not every run that has come to the state can take it.
        std::array<States, 2> shown_sets;

        [[nodiscard]] const States& sure(bool value) const { return sure_sets.at(value ? 1 : 0); }
        [[nodiscard]] const States& shown(bool value) const { return shown_sets.at(value ? 1 : 0); }
    };

    static bool has_operands(const Part& part) { return part.kind >= Kind::negation; }

    void find_uses() {
        labels_[formula_.root].is_used = true;
        for (std::uint32_t i = formula_.root + 1; i-- > 0;) {
            const Part& part = formula_.parts[i];
            if (!labels_[i].is_used || !has_operands(part)) continue;
            for (const std::uint32_t operand : {part.left, part.right}) {
                labels_[operand].is_used = true;
                if (labels_[i].is_nested || part.kind >= Kind::next) labels_[operand].is_nested = true;
            }
        }
    }

    void label(const Part& part, Label& own) {
        if (!has_operands(part)) {
            const States holds = part.kind == Kind::condition ? space_.where(part.condition) : space_.final_states();
            own.sure_sets = own.shown_sets = {space_.complement(holds), holds};
            return;
        }
        const Label& a = labels_[part.left];
        const Label& b = labels_[part.right];
        own.is_temporal = part.kind >= Kind::next || a.is_temporal || b.is_temporal;
        if (part.kind == Kind::negation) {
            own.sure_sets = {a.sure(true), a.sure(false)};
            own.shown_sets = {a.shown(true), a.shown(false)};
        } else if (part.kind == Kind::conjunction) {
            own.sure_sets = {space_.either(a.sure(false), b.sure(false)),
                             space_.intersection(a.sure(true), b.sure(true))};
            own.shown_sets = {space_.either(a.shown(false), b.shown(false)),
                              space_.either(space_.intersection(a.shown(true), b.sure(true)),
                                            space_.intersection(a.sure(true), b.shown(true)))};
        } else {
            label_temporal(part, a, b, own);
        }
    }

    void label_temporal(const Part& part, const Label& a, const Label& b, Label& own) {
        States shown;
        States refuted;
        if (is_reachability(part) && !own.is_nested) {
            // Every state can be reached from the initial one, so no search is needed.
            const auto all_if_any = [&](const States& states) {
                return space_.first_in(states) ? space_.complement(nowhere_) : nowhere_;
            };
            shown = all_if_any(b.shown(true));
            refuted = space_.complement(all_if_any(space_.either(space_.complement(b.sure(false)), frontier_)));
        } else {
            shown = exists(part.kind, a.sure(true), b.shown(true), nowhere_);
            const bool is_exact = space_.is_complete() && space_.preserves_branching();
            refuted = space_.complement(is_exact ? shown
                                                 : exists(part.kind, space_.complement(a.sure(false)),
                                                          space_.complement(b.sure(false)), frontier_));
        }
        if (part.kind != Kind::weak_until && never_holds(part.right)) refuted = space_.complement(nowhere_);
        const bool is_sure = space_.preserves_branching() || !own.is_nested;
        own.sure_sets = {refuted, is_sure ? shown : on_every_path(part.kind, a.sure(true), b.sure(true))};
        own.shown_sets = {refuted, shown};
    }

    [[nodiscard]] bool is_reachability(const Part& part) const {
        const Part& left = formula_.parts[part.left];
        return part.kind == Kind::until && left.kind == Kind::condition && left.condition.is(1);
    }

    /// Whether the part is a condition, or its negation, that is proved false in the markings that were not seen too.
    [[nodiscard]] bool never_holds(std::uint32_t index) const {
        if (space_.is_complete()) return false;
        const bool is_negated = formula_.parts[index].kind == Kind::negation;
        const Part& part = formula_.parts[is_negated ? formula_.parts[index].left : index];
        return part.kind == Kind::condition && proofs_.rule_out(space_.net(), part.condition, !is_negated);
    }

    const States& dead() {
        if (!dead_) dead_ = space_.dead();
        return dead_;
    }

    /// The states in which a path may end and so satisfy an until.
    States ends(Kind kind, const States& through, const States& goal) {
        return kind == Kind::until ? goal : space_.either(goal, space_.intersection(through, dead()));
    }

    /// Applies an existential operator. Any future is taken to be possible from the states in `open`.
    States exists(Kind kind, const States& through, const States& goal, const States& open) {
        if (kind == Kind::next) return space_.either(space_.predecessors(goal), open);
        return space_.reaching(through, space_.either(ends(kind, through, goal), space_.intersection(through, open)),
                               kind == Kind::until ? Endless::no : Endless::counts);
    }

    /// Applies the universal operator in its place. What holds on every path from a class holds on some path of each
    /// run that has come there.
    States on_every_path(Kind kind, const States& through, const States& goal) {
        const States no_goal = space_.complement(goal);
        if (kind == Kind::next)
            return space_.complement(space_.either(exists(kind, no_goal, no_goal, frontier_), dead()));
        const States neither = space_.intersection(space_.complement(through), no_goal);
        return space_.complement(
            // NOLINTNEXTLINE(*-suspicious-call-argument): the dual formula has another goal.
            exists(kind == Kind::until ? Kind::weak_until : Kind::until, no_goal, neither, frontier_));
    }

    /// The operand of a conjunction that a path should go on to show, if one is enough.
    [[nodiscard]] std::optional<std::uint32_t> operand_to_show(const Part& part, bool value, StateId state) const {
        const Label& a = labels_[part.left];
        const Label& b = labels_[part.right];
        if (value) {
            if (a.is_temporal && b.is_temporal) return std::nullopt;
            return a.is_temporal ? part.left : part.right;
        }
        const bool b_fails = space_.contains(b.shown(false), state);
        return space_.contains(a.shown(false), state) && (!a.is_temporal || !b_fails || b.is_temporal) ? part.left
                                                                                                       : part.right;
    }

    /// Extends the path as a true existential operator demands. Returns whether it has come to the right operand.
    bool follow(const Part& part, const Label& own, Path& path, std::vector<TransitionId>& loop) {
        const States& through = labels_[part.left].sure(true);
        const States& goal = labels_[part.right].shown(true);
        if (part.kind == Kind::next) {
            space_.step_into(path, goal);
        } else if (is_reachability(part) && path.firings.empty()) {
            path = space_.path_to(*space_.first_in(goal));
        } else if (!space_.walk_to(path, through, ends(part.kind, through, goal))) {
            loop = space_.walk_to_cycle(path, own.shown(true));
            return false;
        }
        return space_.contains(goal, path.states.back());
    }

    /// Follows the existential operators from the outside in, for as long as one path can show them.
    void explain(bool value, Reachability::Formula& result) {
        Path path;
        bool has_path = false;
        for (std::optional<std::uint32_t> index = formula_.root; index && labels_[*index].is_temporal;) {
            const Part& part = formula_.parts[*index];
            if (part.kind == Kind::negation) {
                value = !value;
                index = part.left;
            } else if (part.kind == Kind::conjunction) {
                index = operand_to_show(part, value, path.states.back());
            } else {
                has_path = has_path || value;
                if (!value || !follow(part, labels_[*index], path, result.loop)) break;
                index = part.right;
            }
        }
        if (has_path) result.answer.witness = space_.trace_along(path);
    }

    const StateSpace& space_;
    const CtlFormula& formula_;
    const Proofs& proofs_;
    States nowhere_;
    States frontier_;
    States dead_;
    std::vector<Label> labels_;
};

}  // namespace

Reachability::Formula check_ctl(const StateSpace& space, const CtlFormula& formula, const Proofs& proofs) {
    return CtlChecker(space, formula, proofs).run();
}

}  // namespace pnsim::statespace
