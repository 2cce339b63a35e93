// Sets reachability, invariants and the token game as text.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "pnsim/model/expression.hpp"
#include "pnsim/report/markings.hpp"
#include "report/grid.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using report::counted;
using Texts = std::vector<std::string>;

std::string heading(const std::string& name) { return name.empty() ? "" : printable(name) + ": "; }

std::string more_of(std::size_t all, const TableOptions& options) {
    if (all <= options.most_rows) return {};
    return options.spelling(
        fmt::format("  and {} more; `TableOptions::most_rows` shows them.\n", all - options.most_rows));
}

/// Joins the items with commas, and leaves out the middle ones if there are too many.
std::string joined(Texts items, const TableOptions& options) {
    if (items.size() > options.most_rows) {
        const std::string gap = options.spelling(
            fmt::format("({} more; `TableOptions::most_rows` shows them)", items.size() - options.most_rows));
        const auto half = static_cast<std::ptrdiff_t>(options.most_rows / 2);
        items.insert(items.erase(items.begin() + half, items.end() - half), gap);
    }
    return fmt::format("{}", fmt::join(items, ", "));
}

/// Adds a row for each event, with the title in the first of them.
void add_events(report::Grid& grid, const std::string& title, const std::vector<Turn::Event>& events, bool is_timed,
                const TableOptions& options) {
    for (std::size_t i = 0; i < std::min(events.size(), options.most_rows); ++i) {
        grid.add(
            {i == 0 ? title : "", events[i].transition + (is_timed ? fmt::format(" at {:.6g}", events[i].time) : "")});
    }
    if (events.size() > options.most_rows)
        grid.add({"", fmt::format("and {} more", events.size() - options.most_rows)});
}

std::string marking_text(const Texts& places, const std::vector<std::int64_t>& marking, const TableOptions& options) {
    const Texts marked = marked_places(places, marking);
    return marked.empty() ? "no tokens" : joined(marked, options);
}

/// Builds the text of a reachability report: the size of the state space, the verdicts and the bounds.
class ReachTable {
public:
    ReachTable(const Reachability& found, const TableOptions& options) : found_(found), options_(options) {}

    std::string text() {
        if (found_.verdicts || found_.pump) add_boundedness();
        if (found_.verdicts) add_verdicts(*found_.verdicts);
        if (found_.find) add("Found", found_.find->answer, found_.find->text, found_.find->text);
        if (found_.assertion)
            add("Assertion holds", found_.assertion->answer, found_.assertion->text, found_.assertion->text);
        return summary() + (grid_.empty() ? "" : "\n" + grid_.text()) + (found_.verdicts ? bounds() : "");
    }

private:
    [[nodiscard]] std::string summary() const {
        constexpr std::array stops{"", "`SearchLimits::most_states`", "the limit on memory", "Ctrl-C"};
        const std::string size = counted(found_.states, "state") + " and " + counted(found_.edges, "edge");
        if (found_.cutoff == Cutoff::unbounded)
            return heading(found_.name) + size + " were seen, and there are endlessly many.\n";
        const std::string tokens = fmt::format("{} in a place, and {:.0f} in a marking.\n",
                                               counted(found_.max_in_place, "token"), found_.max_per_marking);
        if (found_.is_complete()) return heading(found_.name) + size + ".\nAt most " + tokens;
        return fmt::format("{}PARTIAL, stopped by {} after {}.\nSo far, at most {}", heading(found_.name),
                           options_.spelling(stops.at(static_cast<std::size_t>(found_.cutoff))), size, tokens);
    }

    [[nodiscard]] std::string names(const std::vector<std::uint32_t>& indices, const Texts& all) const {
        Texts items;
        for (const std::uint32_t index : indices) items.push_back(all[index]);
        return joined(std::move(items), options_);
    }

    [[nodiscard]] std::string when(const Trace& trace) const {
        return trace.firings.empty() ? "at the start" : "after " + names(trace.firings, found_.transitions);
    }

    /// Adds the answer to a question. The remark is `if_shown` if there is a witness, which then follows, and else
    /// `otherwise`.
    void add(const std::string& question, const Verdict& verdict, const std::string& if_shown,
             const std::string& otherwise = "") {
        const char* const answer = verdict.holds.value_or(false) ? "yes" : "no";
        grid_.add({question, verdict.holds ? answer : "unknown", verdict.witness ? if_shown : otherwise});
        if (!verdict.witness) return;
        grid_.add({"", "", "  " + when(*verdict.witness)});
        grid_.add({"", "", "  with " + marking_text(found_.places, verdict.witness->marking, options_)});
    }

    void add_boundedness() {
        std::vector<std::uint32_t> growing;
        for (std::uint32_t p = 0; p < found_.bounds.size(); ++p) {
            if (found_.bounds[p] == omega) growing.push_back(p);
        }
        add("Bounded", {found_.bounded}, "", growing.empty() ? "" : "no limit on " + names(growing, found_.places));
        if (!found_.pump) return;
        grid_.add({"", "", "  " + when(found_.pump->prefix)});
        grid_.add({"", "", "  repeat " + names(found_.pump->loop, found_.transitions)});
        grid_.add({"", "", "  to add to " + names(found_.pump->grow, found_.places)});
    }

    void add_verdicts(const Reachability::Verdicts& verdicts) {
        add("Safe", verdicts.safe, "a place has more than one token");
        add("Conservative", verdicts.conservative, "the number of tokens has changed");
        add("Deadlock", verdicts.deadlock,
            (found_.is_complete() ? "nothing can fire in " : "nothing can fire in at least ") +
                counted(found_.deadlocks, "state"));
        const auto& dead = verdicts.dead_transitions;
        add("Dead transitions", {dead ? std::optional(!dead->empty()) : std::nullopt}, "",
            dead ? names(*dead, found_.transitions) : "");
        const auto& lost = verdicts.lost_transition;
        add_unless_deadlock("Live", verdicts.live,
                            lost ? found_.transitions[*lost] + " can never fire from here on" : "");
        add_unless_deadlock("Reversible", verdicts.reversible, "there is no way back to the start");
    }

    /// Adds a verdict, but refers to the deadlock instead of repeating its witness.
    void add_unless_deadlock(const std::string& question, const Verdict& verdict, const std::string& if_shown) {
        if (verdict.witness && verdict.witness == found_.verdicts->deadlock.witness) {
            return add(question, {verdict.holds}, "", "because of the deadlock");
        }
        add(question, verdict, if_shown);
    }

    [[nodiscard]] std::string bounds() const {
        report::Grid grid({"Place", "Bound"});
        for (std::size_t p = 0; p < std::min(found_.bounds.size(), options_.most_rows); ++p) {
            const auto& bound = found_.bounds[p];
            const std::string known = bound == omega ? "ω" : std::to_string(bound.value_or(0));
            grid.add({found_.places[p], bound ? known : "unknown"});
        }
        return grid.empty() ? "" : "\n" + grid.text() + more_of(found_.bounds.size(), options_);
    }

    const Reachability& found_;
    const TableOptions& options_;
    report::Grid grid_{{}, 3};
};

std::string equation(const Invariant& invariant, const Texts& names) {
    std::string text;
    for (const Invariant::Term& term : invariant.terms) {
        const bool negative = term.weight.front() == '-';
        const std::string size = term.weight.substr(negative ? 1 : 0);
        if (!text.empty()) text += negative ? " - " : " + ";
        text += (size == "1" ? "" : size + " * ") + printable(name_in_expression(names[term.node]));
    }
    return invariant.total.empty() ? text : text + " = " + invariant.total;
}

std::string section(const std::string& title, const Invariants::Family& family, const Texts& names,
                    const TableOptions& options) {
    std::string text = fmt::format("\n{}: {}{}\n", title, family.members.size(),
                                   family.complete ? "" : " so far (PARTIAL: the search was stopped)");
    for (std::size_t i = 0; i < std::min(family.members.size(), options.most_rows); ++i) {
        text += "  " + equation(family.members[i], names) + "\n";
    }
    return text + more_of(family.members.size(), options);
}

/// Says which nodes are in none of the invariants, or gives `if_all` if every node is in one.
std::string coverage(const Invariants::Family& family, const Texts& names, const std::string& if_all) {
    std::vector<bool> covered(names.size());
    for (const Invariant& invariant : family.members) {
        for (const Invariant::Term& term : invariant.terms) covered[term.node] = true;
    }
    Texts outside;
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (!covered[i]) outside.push_back(printable(names[i]));
    }
    if (family.members.empty()) return "";
    if (outside.empty()) return if_all;
    return family.complete ? "In none of these: " + listed(outside) + ".\n" : "";
}

}  // namespace

std::vector<std::string> marked_places(const std::vector<std::string>& places,
                                       const std::vector<std::int64_t>& marking) {
    Texts marked;
    for (std::size_t p = 0; p < marking.size(); ++p) {
        if (marking[p] == 0) continue;
        const std::string tokens = marking[p] == omega ? "ω" : std::to_string(marking[p]);
        marked.push_back(printable(places[p]) + (marking[p] == 1 ? "" : ": " + tokens));
    }
    return marked;
}

std::string as_table(const Reachability& found, const TableOptions& options) {
    return ReachTable(found, options).text();
}

std::string as_table(const Turn& turn, const TableOptions& options) {
    if (turn.why) {
        std::string text =
            quote(turn.why->transition) + (turn.why->obstacles.empty() ? " can fire.\n" : " cannot fire:\n");
        for (const std::string& obstacle : turn.why->obstacles) text += "  " + obstacle + "\n";
        return text;
    }
    report::Grid grid({}, 2);
    add_events(grid, "Fired", turn.fired, turn.time.has_value(), options);
    grid.add({"Marking", marking_text(turn.places, turn.marking, options)});
    grid.add({"Can fire", turn.moves.empty() ? "nothing" : joined(turn.moves, options)});
    add_events(grid, "Future", turn.future, true, options);
    return (turn.time ? fmt::format("Time {:.6g}, after ", *turn.time) : "After ") + counted(turn.firings, "firing") +
           "\n" + grid.text();
}

std::string as_table(const Invariants& found, const TableOptions& options) {
    return heading(found.name) + counted(found.places.size(), "place") + " and " +
           counted(found.transitions.size(), "transition") + ".\n" +
           section("Place invariants", found.place_semiflows, found.places, options) +
           coverage(found.place_semiflows, found.places,
                    "Every place is in one, so the net is bounded from any marking.\n") +
           section("Transition invariants (firings that restore the marking)", found.transition_semiflows,
                   found.transitions, options) +
           coverage(found.transition_semiflows, found.transitions, "Every transition is in one.\n") +
           section("A basis of the place invariants of any sign", found.place_flows, found.places, options);
}

}  // namespace pnsim
