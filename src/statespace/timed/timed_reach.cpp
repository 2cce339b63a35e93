// The classes give the witnesses, and all answers if they are complete. The untimed net gives what holds for every
// timing. Boundedness in time is undecidable, so each search has a limit even if the options set none.
#include "statespace/timed/timed_reach.hpp"

#include <algorithm>
#include <memory>

#include "statespace/findings.hpp"
#include "statespace/logic/ctl.hpp"
#include "statespace/timed/every_timing.hpp"
#include "statespace/timed/timed_pump.hpp"
#include "support/words.hpp"

namespace pnsim::statespace::timed {
namespace {

/// Either of these ends a search without a limit of its own after a few seconds.
constexpr std::uint64_t default_classes = 1'000'000;
constexpr std::uint64_t default_work = 400'000'000;
/// A search that cannot become complete goes on only this far, unless a question is open.
constexpr std::uint64_t classes_for_verdicts = 20'000;
constexpr std::uint64_t work_for_verdicts = 20'000'000;
/// The untimed search may be long where answers depend on it, and is short where it is only shown beside them.
constexpr std::uint64_t markings_for_proofs = 2'000'000;
constexpr std::uint64_t markings_for_comparison = 200'000;

std::string cause_of(Omission why) {
    switch (why) {
        case Omission::lengths: return "the lengths of the delay are not all known, or fall into too many pieces";
        case Omission::kept_clock: return "the clock is kept when it stops";
        case Omission::speed: return "the speed changes while the clock runs";
        case Omission::tie: return "the outcome of a tie depends on more than the marking";
        case Omission::customers: return "state classes do not tell customers apart";
        case Omission::clocks: break;
    }
    return "the clocks are too many, or their number or rate cannot be told";
}

/// One search of the state classes, from the compiled net to its results.
class TimedSearch {
public:
    TimedSearch(const CoreNet& net, const Questions& questions, const ReachOptions& options, Clocks clocks)
        : net_(net),
          questions_(questions),
          options_(options),
          has_limit_(options.limits.most_states != SearchLimits{}.most_states),
          graph_(net, clocks, questions.final_markings(), limits_with(default_classes),
                 has_limit_ ? UINT64_MAX : default_work),
          is_unbounded_(net.places.size()) {
        proofs_.may_stall = std::ranges::any_of(net.transitions, [&](const auto& t) { return may_stall(net, t); });
    }

    Reachability run() {
        const Cutoff cutoff = explore();
        Reachability found = findings_of(graph_, questions_, options_, proofs_);
        found.cutoff = cutoff;
        found.in_time = true;
        found.state_classes = graph_.states();
        graph_.count_markings(found);
        for (std::size_t p = 0; p < found.bounds.size(); ++p) {
            if (is_unbounded_[p]) found.bounds[p] = omega;
        }
        if (graph_.is_complete()) {
            compare_with_untimed(found);
        } else if (cutoff != Cutoff::interrupted) {
            prove_by_untimed(found);
        }
        add_notes(found);
        return found;
    }

private:
    [[nodiscard]] SearchLimits limits_with(std::uint64_t most_states) const {
        SearchLimits limits = options_.limits;
        if (!has_limit_) limits.most_states = most_states;
        return limits;
    }

    /// Adds classes until they are exhausted, a limit is met, or more of them would decide nothing that is asked.
    Cutoff explore() {
        Cutoff cutoff = Cutoff::none;
        while (cutoff == Cutoff::none && !graph_.is_exhausted() && !has_seen_enough()) {
            const std::size_t known = graph_.states();
            // Where the classes are large, twice as many may take far more than twice the work.
            cutoff = graph_.run(known + 16 + (graph_.work() < work_for_verdicts / 8 ? known : known / 4));
            if (!graph_.is_complete() && cutoff != Cutoff::interrupted) find_pumps(static_cast<StateId>(known - 1));
        }
        if (graph_.is_complete() || cutoff == Cutoff::interrupted) return cutoff;
        if (proofs_.pump) return Cutoff::unbounded;
        return cutoff == Cutoff::none ? Cutoff::timing : cutoff;
    }

    void find_pumps(StateId first) {
        constexpr int most_pumps = 8;
        const std::uint64_t effort = 300'000 + graph_.work() / 64;
        for (int i = 0; i < most_pumps; ++i) {
            std::vector<bool> sought;
            for (PlaceId p = 0; p < net_.places.size(); ++p)
                sought.push_back(!is_unbounded_[p] && net_.places[p].bound == net::unlimited);
            if (std::ranges::count(sought, true) == 0) return;
            std::optional<Pump> pump = find_pump_in_time(graph_, first, sought, effort);
            if (!pump) return;
            for (const PlaceId p : pump->grow) is_unbounded_[p] = true;
            if (!proofs_.pump) proofs_.pump = std::move(pump);
        }
    }

    bool has_seen_enough() {
        if (!proofs_.pump && (!graph_.has_omitted() || has_limit_)) return false;
        if (graph_.states() < classes_for_verdicts && graph_.work() < work_for_verdicts) return false;
        // The untimed net may settle at once what no number of classes would.
        Reachability found = findings_of(graph_, questions_, only_answers(), proofs_);
        if (has_open_question(found)) take_over_from_untimed(found);
        return !has_open_question(found);
    }

    static bool has_open_formula(const Reachability& found) {
        return std::ranges::any_of(found.formulas, [](const auto& formula) { return !formula.answer.holds; });
    }

    static bool has_open_question(const Reachability& found) {
        return (found.find && !found.find->answer.holds) || (found.assertion && !found.assertion->answer.holds) ||
               has_open_formula(found);
    }

    /// The options without the outputs that they ask for.
    [[nodiscard]] ReachOptions without_outputs() const {
        ReachOptions options = options_;
        options.states_to_draw = 0;
        options.write_states = options.write_edges = nullptr;
        return options;
    }

    [[nodiscard]] ReachOptions only_answers() const {
        ReachOptions options = without_outputs();
        options.count_only = true;
        return options;
    }

    /// It is null if the net has a fault in a marking, since time may rule that marking out.
    [[nodiscard]] std::shared_ptr<const Reachability> search_untimed(const CoreNet& net, const Questions& questions,
                                                                     std::uint64_t most_states) const {
        ReachOptions options = without_outputs();
        options.limits = limits_with(most_states / (1 + net.transitions.size() / 100));
        try {
            return std::make_shared<const Reachability>(reach_untimed(net, questions, options));
        } catch (const Error&) {
            return nullptr;
        }
    }

    void compare_with_untimed(Reachability& found) const {
        const auto is_open = [](const Reachability::Verdicts& verdicts) {
            return !verdicts.live.holds || !verdicts.reversible.holds || !verdicts.home_state.holds ||
                   std::ranges::count(verdicts.liveness, std::optional<Liveness>()) > 0;
        };
        const bool lacks_soundness = found.soundness && !found.soundness->sound.holds;
        if (!(found.verdicts && is_open(*found.verdicts)) && !lacks_soundness && !has_open_formula(found)) return;
        const Questions branching{.finals = questions_.finals, .formulas = questions_.formulas};
        found.untimed = search_untimed(net_, branching, markings_for_comparison);
    }

    /// A clock that has nothing left to run fires even at speed 0, which the untimed net does not allow. Where that can
    /// happen, the proofs come from the net without those speeds.
    void search_for_proofs() {
        if (std::exchange(has_searched_, true)) return;
        wider_ = untimed_ = search_untimed(net_, questions_, markings_for_proofs);
        std::optional<CoreNet> unstopped;
        for (const TransitionId t : graph_.plan().bounded_transitions()) {
            const auto any = [](PlaceId) { return net::Range{0, net::infinity}; };
            const net::Formula& speed = net_.transitions[t].speed;
            if (!net::follows_from_marking(speed) || range_of(net_, speed, any).is_never_zero()) continue;
            if (!unstopped) unstopped = net_;
            unstopped->transitions[t].speed = net::Formula(1);
        }
        if (!unstopped) return;
        wider_ = search_untimed(*unstopped, questions_, markings_for_proofs);
    }

    /// Whether a run in time ends only where `wider_` has a dead marking.
    [[nodiscard]] bool keeps_moving() const {
        if (proofs_.may_stall) return false;
        if (wider_ == untimed_) return true;
        return untimed_ && untimed_->is_complete() && wider_->is_complete() && untimed_->states == wider_->states &&
               untimed_->deadlocks == 0 && !questions_.finals;
    }

    void take_over_from_untimed(Reachability& found) {
        search_for_proofs();
        if (!wider_) return;
        std::vector<bool> fired = graph_.fired();
        for (TransitionId t = 0; t < fired.size(); ++t) {
            if (fired[t]) fired[net_.original_of(t)] = true;
        }
        take_over_proofs(found, {graph_.place_bounds().most, std::move(fired)}, *wider_, questions_, keeps_moving());
    }

    void prove_by_untimed(Reachability& found) {
        take_over_from_untimed(found);
        found.untimed = untimed_;
        if (untimed_ && untimed_->cutoff == Cutoff::interrupted) found.cutoff = Cutoff::interrupted;
        if (!wider_ || !wider_->is_complete() || wider_->states != found.states || wider_->edges != found.edges ||
            !keeps_moving() || wider_->deadlocks != found.deadlocks || has_open_question(found))
            return;
        found.cutoff = Cutoff::none;
        found.state_classes.reset();
        found.vanishing = wider_->vanishing;
    }

    void add_notes(Reachability& found) const {
        if (graph_.has_rounded())
            found.notes.emplace_back(
                "Delays that are neither decimals nor simple fractions were rounded, so ties between them may be "
                "missed.");
        if (!found.state_classes) {
            found.notes.emplace_back(
                "The state classes were not all listed, but they reach every marking and edge of the untimed net.");
        } else if (found.cutoff == Cutoff::states && !has_limit_) {
            found.notes.push_back(Note("The search of the state classes stopped at its default limit",
                                       "Set a higher one with `SearchLimits::most_states`, or ignore the delays with "
                                       "`ReachOptions::untimed`"));
        }
        if (!graph_.has_omitted()) return;
        std::map<Omission, std::vector<std::string>> names;
        for (const auto& [t, why] : graph_.omissions()) {
            const std::string name = quote(net_.transitions[t].name);
            if (std::ranges::count(names[why], name) == 0) names[why].push_back(name);
        }
        for (const auto& [why, transitions] : names) {
            found.notes.push_back(Note("Only some timings of " + listed(transitions) + " were followed, because " +
                                           cause_of(why) + ". A witness can happen, but may not be a shortest one",
                                       found.is_complete() ? "" : "`ReachOptions::untimed` ignores the delays"));
        }
    }

    const CoreNet& net_;
    const Questions& questions_;
    const ReachOptions& options_;
    bool has_limit_;
    ClassGraph graph_;
    Proofs proofs_;
    std::vector<bool> is_unbounded_;

    bool has_searched_ = false;
    std::shared_ptr<const Reachability> untimed_;
    std::shared_ptr<const Reachability> wider_;  ///< of a net that can make every run that this one can make in time
};

}  // namespace

bool is_in_time(const CoreNet& net, const ReachOptions& options) {
    return !options.untimed && std::ranges::any_of(net.transitions, may_have_deadline);
}

Reachability reach_in_time(const CoreNet& net, const Questions& questions, const ReachOptions& options, Clocks clocks) {
    if (options.method == SearchMethod::symbolic) {
        refuse_symbolic(net, "they cannot hold the state classes of a net with a fixed or bounded delay",
                        "Ignore the delays with `ReachOptions::untimed`, or leave out `ReachOptions::method`");
    }
    return TimedSearch(net, questions, options, clocks).run();
}

}  // namespace pnsim::statespace::timed
