// Explores the markings, pauses now and then to look for a proof that the net is unbounded, and gathers the verdicts.
// That proof is a Pump: a firing sequence that can be repeated for ever and adds tokens each time.
#include "statespace/explicit/marking_search.hpp"

#include <algorithm>

#include "statespace/coverability/omega_marking.hpp"
#include "statespace/explicit/state_graph.hpp"
#include "statespace/findings.hpp"
#include "statespace/logic/ctl.hpp"

namespace pnsim::statespace {

MarkingSearch::MarkingSearch(const CoreNet& net, const Questions& questions, const ReachOptions& options)
    : net_(net),
      questions_(questions),
      options_(options),
      needs_edges_(options.all_levels || !questions.formulas.empty() || options.write_edges),
      may_grow_(std::ranges::count(net.places, net::unlimited, &net::Place::bound) > 0),
      explorer_(net_, options.count_only && !needs_edges_ ? Keep::nothing : Keep::targets, options.limits),
      space_(explorer_, questions.final_markings()) {}

// It looks for a pump whenever the number of states has doubled, and harder once it has met a limit.
void MarkingSearch::go_on() {
    constexpr std::uint64_t min_effort = 300'000;
    cutoff_ = explorer_.run(explorer_.states() + 1);
    const bool is_due = explorer_.states() >= next_look_for_pump_ || cutoff_ != Cutoff::none;
    if (!needs_edges_ && (is_due || explorer_.is_complete())) space_.drop_needless_edges();
    if (!is_due || explorer_.is_complete()) return;
    next_look_for_pump_ = 2 * explorer_.states() + 16;
    const std::uint64_t spent = explorer_.states() * ((explorer_.packing().words() + 1) / 2);
    if (may_grow_) proofs_.pump = find_pump(explorer_, (min_effort + spent) * (cutoff_ == Cutoff::none ? 1 : 8));
}

void MarkingSearch::limit_bytes(std::uint64_t most) {
    explorer_.limit_bytes(most);
    if (cutoff_ == Cutoff::memory) cutoff_ = Cutoff::none;
}

Reachability MarkingSearch::findings(Cutoff otherwise) {
    if (otherwise != Cutoff::none) cutoff_ = otherwise;
    const Cutoff cutoff = explorer_.is_complete() ? Cutoff::none : conclude();
    explorer_.seal();
    Reachability found = findings_of(space_, questions_, options_, proofs_);
    found.cutoff = cutoff;
    found.states = explorer_.states();
    found.edges = explorer_.edges();
    found.deadlocks = count_deadlocks();
    if (explorer_.is_complete()) found.vanishing = explorer_.vanishing();
    const bool has_path =
        (found.find && found.find->answer.witness) || (found.assertion && found.assertion->answer.witness);
    if (found.pump && !has_path) found.graph = coverability_drawing();
    found.notes.insert(found.notes.end(), proofs_.reasons.begin(), proofs_.reasons.end());
    const auto lacks_levels = [](const Reachability::Verdicts& verdicts) {
        return !verdicts.home_state.holds || std::ranges::count(verdicts.liveness, std::optional<Liveness>()) > 0;
    };
    if (found.is_complete() && found.verdicts && lacks_levels(*found.verdicts)) {
        found.notes.push_back(
            Note("The edges were dropped at the deadlock to save memory, which leaves some answers unknown",
                 "`ReachOptions::all_levels` keeps them"));
    }
    return found;
}

StateGraph MarkingSearch::coverability_drawing() {
    for (StateGraph::State& state : coverability_drawing_.states) {
        state.is_final = std::ranges::count(state.marking, omega) == 0 && space_.is_final(state.marking);
        state.deadlock = state.deadlock && !state.is_final;
    }
    return std::move(coverability_drawing_);
}

std::uint64_t MarkingSearch::count_deadlocks() const {
    if (!questions_.finals || !explorer_.first_deadlock()) return explorer_.deadlocks();
    std::uint64_t count = 0;
    for (StateId state = *explorer_.first_deadlock(); state < explorer_.states(); ++state)
        count += space_.is_dead(state) && !space_.is_final(state) ? 1 : 0;
    return count;
}

/// Adds what can be proved beyond an incomplete search. That of an unbounded net goes on a while, to find the witnesses
/// near the initial marking.
Cutoff MarkingSearch::conclude() {
    constexpr std::size_t states_for_verdicts = 20'000;
    constexpr std::size_t states_for_questions = 2'000'000;
    Cutoff cutoff = cutoff_;
    if (cutoff != Cutoff::interrupted && !options_.count_only) proofs_.apply_theorems(net_, options_.limits.stop);
    if (!proofs_.pump) return cutoff;
    build_cover();
    if (cutoff == Cutoff::none && !options_.count_only) cutoff = advance(states_for_verdicts);
    const bool has_limit = options_.limits.most_states != SearchLimits{}.most_states;
    while (cutoff == Cutoff::none && has_open_question() && (has_limit || explorer_.states() < states_for_questions)) {
        cutoff = advance(explorer_.states() + explorer_.states() / 4 + 1);
    }
    return cutoff == Cutoff::interrupted ? cutoff : Cutoff::unbounded;
}

Cutoff MarkingSearch::advance(std::size_t pause_at) {
    const Cutoff cutoff = explorer_.run(pause_at);
    if (!needs_edges_) space_.drop_needless_edges();
    return cutoff;
}

/// Builds the Karp-Miller coverability graph. If that is too large and the net is monotone, it builds a pruned one.
void MarkingSearch::build_cover() {
    constexpr std::size_t max_nodes_unpruned = 5'000;
    constexpr std::size_t max_nodes_pruned = 200'000;
    const std::stop_token& stop = options_.limits.stop;
    Coverability& whole = proofs_.cover = cover(net_, false, max_nodes_unpruned, stop);
    coverability_drawing_ = graph_of(net_, whole, options_.states_to_draw);
    if (whole.covers_all || !is_monotone(net_)) return;
    Coverability pruned = cover(net_, true, max_nodes_pruned, stop);
    // When both graphs are unfinished, each may have omegas and firings that the other lacks.
    if (!pruned.covers_all) {
        pruned.nodes.insert(pruned.nodes.end(), whole.nodes.begin(), whole.nodes.end());
        pruned.edges.insert(pruned.edges.end(), whole.edges.begin(), whole.edges.end());
    }
    whole = std::move(pruned);
}

/// `examined` counts the states that earlier calls have looked at.
bool MarkingSearch::is_open(const std::optional<net::Formula>& condition, bool sought, StateId& examined) const {
    if (!condition) return false;
    const std::optional<StateId> found = space_.next_where(*condition, sought, examined);
    examined = found.value_or(static_cast<StateId>(explorer_.states()));
    return !found && !proofs_.rule_out(net_, *condition, sought);
}

bool MarkingSearch::has_open_question() {
    const auto is_unknown = [&](const CtlFormula& formula) {
        return !check_ctl(space_, formula, proofs_).answer.holds;
    };
    return is_open(questions_.find, true, examined_for_find_) ||
           is_open(questions_.assertion, false, examined_for_assertion_) ||
           std::ranges::any_of(questions_.formulas, is_unknown);
}

}  // namespace pnsim::statespace
