// Implements `reach`: explores the markings, pauses now and then to look for a proof that the net is unbounded, and
// gathers the verdicts. That proof is a Pump: a firing sequence that can be repeated for ever and adds tokens each
// time.
#include "pnsim/analysis/reach.hpp"

#include <algorithm>

#include "net/semantics/compiled_net.hpp"
#include "pnsim/net/flatten.hpp"
#include "statespace/coverability/omega_marking.hpp"
#include "statespace/explicit/state_graph.hpp"
#include "statespace/explicit/verdicts.hpp"
#include "statespace/untimed.hpp"

namespace pnsim {
namespace {

using namespace statespace;

/// The search of an unbounded net still goes on to this many states, to find the witnesses near the initial marking.
constexpr std::size_t states_for_verdicts = 20'000;
constexpr std::size_t states_for_questions = 2'000'000;
constexpr std::size_t max_nodes_unpruned = 5'000;
constexpr std::size_t max_nodes_pruned = 200'000;

/// One call of `reach`, from the compiled net to its results.
class ReachAnalysis {
public:
    ReachAnalysis(const Net& model, const ReachOptions& options)
        : options_(options),
          net_(checked(options.plain ? compile_plain(model) : net::compile_core(model))),
          find_(query(model, options.find, true)),
          assertion_(query(model, options.assertion, false)),
          explorer_(net_, options.count_only ? Keep::nothing : Keep::targets, options.limits) {}

    Reachability run() {
        Reachability found{.name = net_.name, .cutoff = explore(), .notes = net_.notes};
        explorer_.seal();
        record_.place_bounds = find_place_bounds(explorer_);
        for (PlaceId p = 0; p < net_.places.size(); ++p) found.places.push_back(net::place_label(net_, p));
        for (TransitionId t = 0; t < net_.transitions.size(); ++t)
            found.transitions.push_back(net::transition_label(net_, t));
        found.states = explorer_.states();
        found.edges = explorer_.edges();
        found.deadlocks = explorer_.deadlocks();
        for (const Tokens most : record_.place_bounds.most) found.max_in_place = std::max(found.max_in_place, most);
        found.max_per_marking = record_.place_bounds.max_in_all;
        found.pump = record_.pump;
        if (found.pump || explorer_.is_complete() || is_proved_bounded()) found.bounded = !found.pump;
        found.bounds = bounds_from(record_);
        if (!options_.count_only) found.verdicts = verdicts_from(record_);
        if (find_) found.find = {options_.find->text(), find_->verdict(record_)};
        if (assertion_) found.assertion = {options_.assertion->text(), assertion_->verdict(record_)};
        if (options_.states_to_draw > 0) {
            const bool has_path =
                (found.find && found.find->answer.witness) || (found.assertion && found.assertion->answer.witness);
            found.graph = found.pump && !has_path ? std::move(coverability_drawing_)
                                                  : graph_near_start(explorer_, found, options_.states_to_draw);
        }
        if (found.pump && !std::ranges::all_of(found.bounds, &std::optional<Tokens>::has_value)) {
            found.notes.emplace_back("The places whose bound is unknown may be unbounded too.");
        }
        if (std::ranges::any_of(net_.transitions, &net::Transition::is_timed)) {
            found.notes.emplace_back(
                "Durations were ignored: any enabled timed transition may be next, once no immediate one is. The "
                "delays may rule out some of these markings.");
        }
        return found;
    }

private:
    static CoreNet checked(CoreNet net) {
        require_marking_is_state(net);
        return net;
    }

    [[nodiscard]] std::optional<Query> query(const Net& model, const std::optional<Expression>& condition,
                                             bool sought) const {
        if (!condition) return std::nullopt;
        net::Formula formula = net::Scope(model, net_.place_names).compile(*condition, {.state = true});
        require_marking_decides(formula);
        return Query(std::move(formula), sought);
    }

    [[nodiscard]] bool is_proved_bounded() const {
        return std::ranges::all_of(net_.places, [](const net::Place& place) { return place.bound < net::unlimited; });
    }

    /// Doubles the number of states until the search is complete, meets a limit or proves the net unbounded.
    Cutoff explore() {
        constexpr std::uint64_t min_effort = 300'000;
        const bool may_grow = !is_proved_bounded();
        Cutoff cutoff = Cutoff::none;
        while (cutoff == Cutoff::none && !record_.pump) {
            cutoff = advance(2 * explorer_.states() + 16);
            if (explorer_.is_complete()) return Cutoff::none;
            const std::uint64_t spent = explorer_.states() * ((explorer_.packing().words() + 1) / 2);
            const std::uint64_t effort = (min_effort + spent) * (cutoff == Cutoff::none ? 1 : 8);
            if (may_grow) record_.pump = find_pump(explorer_, effort);
        }
        if (!record_.pump) return cutoff;
        build_cover();
        if (cutoff == Cutoff::none && !options_.count_only) cutoff = advance(states_for_verdicts);
        const bool has_limit = options_.limits.most_states != SearchLimits{}.most_states;
        while (cutoff == Cutoff::none && (is_undecided(find_) || is_undecided(assertion_)) &&
               (has_limit || explorer_.states() < states_for_questions)) {
            cutoff = advance(explorer_.states() + explorer_.states() / 4 + 1);
        }
        return cutoff == Cutoff::interrupted ? cutoff : Cutoff::unbounded;
    }

    /// The edges are kept to decide liveness and reversibility. A deadlock decides both, so it frees them.
    Cutoff advance(std::size_t pause_at) {
        const Cutoff cutoff = explorer_.run(pause_at);
        if (explorer_.first_deadlock()) explorer_.drop_edges();
        return cutoff;
    }

    /// Builds the Karp-Miller coverability graph. If that is too large and the net is monotone, it builds a pruned one.
    void build_cover() {
        const std::stop_token& stop = options_.limits.stop;
        Coverability& whole = record_.cover = cover(net_, false, max_nodes_unpruned, stop);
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

    bool is_undecided(std::optional<Query>& query) {
        return query && !query->search(explorer_) && !query->is_ruled_out(net_, record_.cover);
    }

    const ReachOptions& options_;
    CoreNet net_;
    std::optional<Query> find_;
    std::optional<Query> assertion_;
    Explorer explorer_;
    SearchRecord record_{explorer_};
    StateGraph coverability_drawing_;
};

}  // namespace

Reachability reach(const Net& net, const ReachOptions& options) {
    return ReachAnalysis(Flat(net).net(), options).run();
}

}  // namespace pnsim
