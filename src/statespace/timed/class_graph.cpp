// Class 0 stands for all the initial classes. Where gaps in a support make several, it has a key that no class has.
#include "statespace/timed/class_graph.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "statespace/explicit/state_set.hpp"
#include "support/memory_limit.hpp"

namespace pnsim::statespace::timed {

ClassGraph::ClassGraph(const CoreNet& net, Clocks clocks, const FinalMarkings* finals, SearchLimits limits,
                       std::uint64_t most_work)
    : ListedSpace(finals), net_(net), limits_(std::move(limits)), most_work_(most_work), rule_(net, clocks) {
    limits_.most_states = std::clamp<std::uint64_t>(limits_.most_states, 1, StateSet::most_states);
    if (!limits_.most_bytes) limits_.most_bytes = default_memory_limit();
    Choices choices;
    rule_.start(choices).write(writer_);
    keys_.add(choices.next() ? writer_.key().substr(0, 1) : writer_.key());
    links_.push_back({});
    first_edge_.push_back(0);
}

Cutoff ClassGraph::run(std::size_t pause_at) {
    while (cutoff_ == Cutoff::none && !is_exhausted() && states() < pause_at) expand(static_cast<StateId>(expanded()));
    return cutoff_;
}

void ClassGraph::expand(StateId state) {
    if (state > 0) {
        current_.read(keys_[state], plan().traces);
        add_successors(state);
    }
    Choices choices;
    for (bool has_more = state == 0; has_more; has_more = choices.next() && spend(current_.zone.cells().size() + 100)) {
        current_ = rule_.start(choices);
        links_[state].omits = rule_.take_omission() || links_[state].omits;
        add_successors(state);
    }
    has_omitted_ = has_omitted_ || links_[state].omits;
    if (cutoff_ == Cutoff::none) first_edge_.push_back(targets_.size());
}

void ClassGraph::add_successors(StateId state) {
    const std::size_t edges = targets_.size();
    const bool has_all = rule_.for_each_successor(
        current_,
        [this, state](std::size_t activity, const StateClass& next) { return add_edge(state, activity, next); });
    if (rule_.take_omission()) {
        links_[state].omits = true;
    } else if (has_all && targets_.size() == edges) {
        links_[state].is_dead = true;
    }
}

/// Returns false if a limit is met.
bool ClassGraph::add_edge(StateId state, std::size_t activity, const StateClass& next) {
    constexpr std::size_t work_of_any_edge = 64;
    next.write(writer_);
    const StateId target = keys_.add(writer_.key(), limits_.most_states);
    if (target == none) {
        cutoff_ = Cutoff::states;
        return false;
    }
    const TransitionId transition = rule_.table().activity(activity).transition;
    if (target == links_.size()) links_.push_back({state, transition, next.marking});
    rule_.table().note_firing(activity);
    targets_.push_back(target);
    transitions_.push_back(transition);
    std::size_t work = work_of_any_edge + writer_.key().size() + net_.places.size() / 2;
    if (next.marking == markings_) {
        ++markings_;
        work += 4 * net_.transitions.size();
    }
    return spend(work);
}

/// Counts work, and looks at the limits now and then. Returns false if one is met.
bool ClassGraph::spend(std::size_t work) {
    constexpr std::uint64_t between_checks = 1U << 14U;
    constexpr std::uint64_t between_reports = 1U << 25U;
    // The searches of the graph afterwards need stacks and sets.
    constexpr std::size_t per_class = sizeof(Link) + 32;
    work_ += work;
    if (work_ < next_check_) return cutoff_ == Cutoff::none;
    if (limits_.progress && next_check_ / between_reports != (work_ + between_checks) / between_reports)
        limits_.progress(states());
    next_check_ = work_ + between_checks;
    const std::size_t bytes = keys_.bytes() + rule_.table().bytes() + states() * per_class + targets_.size() * 8;
    if (work_ > most_work_) cutoff_ = Cutoff::states;
    if (bytes > *limits_.most_bytes) cutoff_ = Cutoff::memory;
    if (limits_.stop.stop_requested()) cutoff_ = Cutoff::interrupted;
    return cutoff_ == Cutoff::none;
}

void ClassGraph::count_markings(Reachability& found) const {
    const MarkingTable& table = rule_.table();
    found.states = markings_;
    found.edges = static_cast<std::uint64_t>(std::ranges::count_if(table.activities(), &Activity::has_fired));
    std::set<MarkingId> dead;
    for (StateId state = 0; state < states(); ++state) {
        if (is_dead(state) && !is_final(state)) dead.insert(links_[state].marking);
    }
    found.deadlocks = dead.size();
    if (!is_complete()) return;
    found.vanishing = 0;
    for (MarkingId marking = 0; marking < markings_; ++marking) *found.vanishing += table[marking].is_vanishing ? 1 : 0;
}

bool ClassGraph::have_same_clocks(StateId a, StateId b) const {
    const auto clocks_of = [&](StateId state) {
        KeyReader reader(keys_[state]);
        reader.get();
        return reader.rest();
    };
    return clocks_of(a) == clocks_of(b);
}

std::vector<bool> ClassGraph::fired() const {
    std::vector<bool> all(net_.transitions.size());
    for (const Activity& activity : rule_.table().activities()) {
        if (activity.has_fired) all[activity.transition] = true;
    }
    return all;
}

std::optional<StateId> ClassGraph::first_dead() const {
    for (StateId state = 0; state < states(); ++state) {
        if (is_dead(state)) return state;
    }
    return std::nullopt;
}

std::span<const TransitionId> ClassGraph::firings(StateId state) const {
    if (state >= expanded()) return {};
    return {transitions_.data() + first_edge_[state], transitions_.data() + first_edge_[state + 1]};
}

Path ClassGraph::path_to(StateId state) const {
    Path path{.states = {state}};
    for (; state != 0; state = parent(state)) {
        path.firings.push_back(arrival(state));
        path.states.push_back(parent(state));
    }
    std::ranges::reverse(path.states);
    std::ranges::reverse(path.firings);
    return path;
}

/// Moves `current` along one edge, and adds what that asks of the times. Returns false if it has no such edge.
bool ClassGraph::follow(StateClass& current, TransitionId transition, StateId target,
                        std::vector<TimeConstraint>& constraints) const {
    const StateClass from = current;
    return !rule_.for_each_successor(from, [&](std::size_t activity, const StateClass& next) {
        if (rule_.table().activity(activity).transition != transition) return true;
        next.write(writer_);
        if (writer_.key() != keys_[target]) return true;
        current = next;
        constraints.insert(constraints.end(), rule_.constraints().begin(), rule_.constraints().end());
        return false;
    });
}

Trace ClassGraph::trace_along(const Path& path) const {
    Trace trace = ListedSpace::trace_along(path);
    if (path.firings.empty()) return trace;
    if (path.states != timed_path_.states || path.firings != timed_path_.firings) {
        times_ = times_along(path);
        timed_path_ = path;
    }
    trace.times = times_;
    return trace;
}

// A class says when its clocks can run out, but not when it was entered. So the path is followed once more, with a
// name for the moment of each firing and each clock, and the bounds between those moments are solved.
std::vector<double> ClassGraph::times_along(const Path& path) const {
    rule_.record_constraints(true);
    Choices choices;
    StateClass current = rule_.start(choices);
    std::vector<TimeConstraint> constraints = rule_.constraints();
    std::vector<Moment> moments;
    while (moments.size() < path.firings.size()) {
        if (follow(current, path.firings[moments.size()], path.states[moments.size() + 1], constraints)) {
            moments.push_back(current.now);
            continue;
        }
        if (!moments.empty() || !choices.next()) throw std::logic_error("a path leaves the graph of state classes");
        current = rule_.start(choices);
        constraints = rule_.constraints();
    }
    rule_.record_constraints(false);
    rule_.take_omission();
    const std::vector<double> times =
        earliest_times(current.moments, std::move(constraints), rule_.table().scale().ticks_per_unit());
    std::vector<double> of_firings(moments.size());
    std::ranges::transform(moments, of_firings.begin(), [&](Moment moment) { return times[moment]; });
    return of_firings;
}

}  // namespace pnsim::statespace::timed
