// Sets the results of `reach` as text.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "pnsim/report/markings.hpp"
#include "report/grid.hpp"
#include "report/lists.hpp"

namespace pnsim {
namespace {

/// Builds the text of a reachability report: the size of the state space, the verdicts and the bounds.
class ReachTable {
public:
    ReachTable(const Reachability& found, const TableOptions& options)
        : found_(found), counts_(found.exact_counts()), options_(options) {}

    std::string text() {
        if (found_.verdicts || found_.pump) add_boundedness();
        if (found_.verdicts) add_verdicts(*found_.verdicts);
        if (found_.soundness) add_soundness(*found_.soundness);
        if (found_.find) add("Found", found_.find->answer, found_.find->text, found_.find->text);
        if (found_.assertion)
            add("Assertion holds", found_.assertion->answer, found_.assertion->text, found_.assertion->text);
        for (std::size_t i = 0; i < found_.formulas.size(); ++i) add_formula(i);
        return summary() + (grid_.empty() ? "" : "\n" + grid_.text()) + (found_.verdicts ? bounds() + levels() : "");
    }

private:
    using Verdicts = Reachability::Verdicts;

    [[nodiscard]] std::string size() const {
        std::string states = report::counted(counts_.states, "state");
        if (found_.has_delays && found_.vanishing.value_or(0) > 0)
            states += fmt::format(" ({} tangible, {} vanishing)", counts_.tangible, counts_.vanishing);
        states += " and " + report::counted(counts_.edges, "edge");
        if (!found_.state_classes) return states;
        std::string classes = report::counted(*found_.state_classes, "state class");
        if (*found_.state_classes != 1) classes.insert(classes.size() - 1, "e");
        return states + ", in " + classes;
    }

    [[nodiscard]] std::string summary() const {
        constexpr std::array stops{"",
                                   "`SearchLimits::most_states`",
                                   "the limit on memory",
                                   "Ctrl-C",
                                   "",
                                   "timings that state classes cannot follow"};
        const std::string heading = report::heading(found_.name);
        if (found_.cutoff == Cutoff::unbounded) return heading + size() + " were seen, and there are endlessly many.\n";
        const std::string tokens = fmt::format("{} in a place, and {:.0f} in a marking.\n",
                                               report::counted(found_.max_in_place, "token"), found_.max_per_marking);
        if (found_.is_complete()) return heading + size() + ".\nAt most " + tokens;
        return fmt::format("{}PARTIAL, stopped by {} after {}.\nSo far, at most {}", heading,
                           options_.spelling(stops.at(static_cast<std::size_t>(found_.cutoff))), size(), tokens);
    }

    [[nodiscard]] std::string names(const std::vector<std::uint32_t>& indices,
                                    const std::vector<std::string>& all) const {
        return report::joined(report::names_at(indices, all), options_);
    }

    [[nodiscard]] std::string when(const Trace& trace) const {
        std::vector<std::string> firings = report::names_at(trace.firings, found_.transitions);
        for (std::size_t i = 0; i < trace.times.size(); ++i) firings[i] += fmt::format(" at {:.10g}", trace.times[i]);
        return firings.empty() ? "at the start" : "after " + report::joined(std::move(firings), options_);
    }

    void add_detail(const std::string& detail) { grid_.add({"", "", "  " + detail}); }

    /// Adds the answer to a question. The remark is `if_shown` if there is a witness, which then follows, and else
    /// `otherwise`.
    void add(const std::string& question, const Verdict& verdict, const std::string& if_shown,
             const std::string& otherwise = "") {
        grid_.add({question, report::yes_or_no(verdict.holds), verdict.witness ? if_shown : otherwise});
        if (!verdict.witness) return;
        const Trace& trace = *verdict.witness;
        add_detail(when(trace));
        add_detail((trace.states.empty() ? "" : fmt::format("in M{}, ", trace.states.back())) + "with " +
                   report::marking_text(found_.places, trace.marking, options_));
    }

    /// Follows an answer that time left unknown with the one for the net without its delays.
    void add_untimed(const Verdict& in_time, const std::function<std::optional<bool>(const Reachability&)>& of) {
        if (in_time.holds || !found_.untimed) return;
        if (const std::optional<bool> holds = of(*found_.untimed))
            grid_.add({"  in the untimed net", report::yes_or_no(holds), ""});
    }

    void add_untimed(Verdict Verdicts::*verdict) {
        add_untimed(*found_.verdicts.*verdict, [&](const Reachability& untimed) {
            return untimed.verdicts ? (*untimed.verdicts.*verdict).holds : std::nullopt;
        });
    }

    void add_boundedness() {
        std::vector<std::uint32_t> growing;
        for (std::uint32_t p = 0; p < found_.bounds.size(); ++p) {
            if (found_.bounds[p] == omega) growing.push_back(p);
        }
        add("Bounded", {found_.bounded}, "", growing.empty() ? "" : "no limit on " + names(growing, found_.places));
        if (!found_.pump) return;
        add_detail(when(found_.pump->prefix));
        add_detail("repeat " + names(found_.pump->loop, found_.transitions));
        add_detail("to add to " + names(found_.pump->grow, found_.places));
    }

    void add_verdicts(const Verdicts& verdicts) {
        add("Safe", verdicts.safe, "a place has more than one token");
        add("Strictly conservative", verdicts.conservative, "the number of tokens has changed");
        add("Deadlock", verdicts.deadlock,
            (found_.is_complete() ? "nothing can fire in " : "nothing can fire in at least ") +
                report::counted(counts_.deadlocks, "state"));
        const auto& dead = verdicts.dead_transitions;
        add("Dead transitions", {dead ? std::optional(!dead->empty()) : std::nullopt}, "",
            dead ? names(*dead, found_.transitions) : "");
        const auto& lost = verdicts.lost_transition;
        add_unless_deadlock("Live", verdicts.live,
                            lost ? found_.transitions[*lost] + " can never fire from here on" : "");
        add_untimed(&Verdicts::live);
        add_unless_deadlock("Reversible", verdicts.reversible, "there is no way back to the start");
        add_untimed(&Verdicts::reversible);
        add_home_state(verdicts.home_state);
        add_untimed(&Verdicts::home_state);
    }

    void add_home_state(const Verdict& home) {
        std::string remark = home.holds == false ? "it can end up in parts with no way between them" : "";
        if (home.witness) {
            const std::vector<std::uint64_t>& numbers = home.witness->states;
            remark = numbers.empty() ? (home.witness->firings.empty() ? "M0" : "one marking")
                                     : fmt::format("M{}", numbers.back());
            remark += " can always be reached";
            if (!home.witness->firings.empty())
                remark += ", with " + report::marking_text(found_.places, home.witness->marking, options_);
        }
        add("Home state", {home.holds}, "", remark);
    }

    /// Adds a verdict, but refers to the deadlock or the final marking instead of repeating its witness.
    void add_unless_deadlock(const std::string& question, const Verdict& verdict, const std::string& if_shown) {
        if (verdict.witness && verdict.witness == found_.verdicts->deadlock.witness) {
            return add(question, {verdict.holds}, "", "because of the deadlock");
        }
        if (verdict.holds == false && found_.soundness && found_.soundness->sound.holds == true &&
            found_.verdicts->home_state.witness == verdict.witness) {
            return add(question, {verdict.holds}, "", "because it ends, as it should");
        }
        add(question, verdict, if_shown);
    }

    void add_soundness(const Reachability::Soundness& soundness) {
        if (soundness.ends_cleanly.holds == false) {
            add("Sound", soundness.sound, "tokens are left over beside a final marking");
        } else if (soundness.completes.holds == false) {
            add_unless_deadlock("Sound", soundness.sound, "no final marking can be reached from here on");
        } else {
            const char* const cause = found_.pump ? "because it is unbounded" : "because of the dead transitions";
            add("Sound", soundness.sound, "", soundness.sound.holds == false ? cause : "");
        }
        add_untimed(soundness.sound, [](const Reachability& untimed) {
            return untimed.soundness ? untimed.soundness->sound.holds : std::nullopt;
        });
        grid_.add({"Final markings", "", soundness.final_markings});
    }

    void add_formula(std::size_t index) {
        const Reachability::Formula& formula = found_.formulas[index];
        add("Formula holds", formula.answer, formula.text, formula.text);
        if (!formula.loop.empty()) add_detail("repeat " + names(formula.loop, found_.transitions) + " for ever");
        add_untimed(formula.answer, [&](const Reachability& untimed) {
            return index < untimed.formulas.size() ? untimed.formulas[index].answer.holds : std::nullopt;
        });
    }

    [[nodiscard]] std::string bounds() const {
        report::Grid grid({"Place", "Bound"});
        for (std::size_t p = 0; p < std::min(found_.bounds.size(), options_.most_rows); ++p) {
            const auto& bound = found_.bounds[p];
            const std::string known = bound == omega ? "ω" : std::to_string(bound.value_or(0));
            grid.add({found_.places[p], bound ? known : "unknown"});
        }
        return grid.empty() ? "" : "\n" + grid.text() + report::more_of(found_.bounds.size(), options_);
    }

    /// Lists the transitions by level. That is left out where the verdict on liveness says it all.
    [[nodiscard]] std::string levels() const {
        report::Grid grid({}, 2);
        if (found_.verdicts->live.holds == true) return "";
        const bool has_unknown = add_levels(grid, *found_.verdicts, "");
        if (has_unknown && found_.untimed && found_.untimed->verdicts)
            add_levels(grid, *found_.untimed->verdicts, ", in the untimed net");
        return grid.empty() ? "" : "\n" + grid.text();
    }

    /// Returns whether some levels are unknown.
    bool add_levels(report::Grid& grid, const Verdicts& verdicts, const std::string& suffix) const {
        constexpr std::array<std::pair<std::optional<Liveness>, const char*>, 5> titles{{
            {Liveness::live, "L4: live"},
            {Liveness::for_ever, "L3: can fire for ever"},
            {Liveness::finitely_often, "L1: fires finitely often"},
            {Liveness::dead, "L0: dead"},
            {std::nullopt, "Level unknown"},
        }};
        std::vector<std::uint32_t> members;
        for (const auto& [level, title] : titles) {
            members.clear();
            for (std::uint32_t t = 0; t < verdicts.liveness.size(); ++t) {
                if (verdicts.liveness[t] == level) members.push_back(t);
            }
            if (members.empty() || (!level && members.size() == verdicts.liveness.size())) continue;
            grid.add({title + suffix, names(members, found_.transitions)});
        }
        return !members.empty();
    }

    const Reachability& found_;
    Reachability::Digits counts_;
    const TableOptions& options_;
    report::Grid grid_{{}, 3};
};

}  // namespace

std::string as_table(const Reachability& found, const TableOptions& options) {
    return ReachTable(found, options).text();
}

}  // namespace pnsim
