// The sets and paths of a listed state space that follow from its edges. All searches go forwards, so the edges need
// not be stored a second time, reversed.
#include <algorithm>

#include "statespace/explicit/listed_space.hpp"
#include "statespace/explicit/state_bits.hpp"
#include "support/paged_array.hpp"

namespace pnsim::statespace {
namespace {

/// Finds the states that can reach a goal, by Tarjan's search for strong components. Every state that is still open
/// can reach the state in hand, so they all succeed as soon as that one does. A component that closes first has failed.
class GoalSearch {
public:
    GoalSearch(const EdgeTable& edges, std::size_t states, const StateBits& through, const StateBits& goal,
               Endless endless)
        : edges_(edges),
          endless_(endless == Endless::counts),
          succeeded_(goal),
          decided_(goal),
          low_(states),
          open_(states),
          frames_(states) {
        for (std::size_t i = 0; i < decided_.words.size(); ++i) decided_.words[i] |= ~through.words[i];
    }

    StateBits run() && {
        // Most edges lead to later states, so going backwards often finds a successor that has succeeded already.
        for (auto root = static_cast<StateId>(edges_.sources); root-- > 0;) {
            if (decided_.has(root) || !succeeds(root)) continue;
            for (; opened_ > 0; --opened_) {
                succeeded_.add(open_[opened_ - 1]);
                decided_.add(open_[opened_ - 1]);
            }
            depth_ = 0;
        }
        return std::move(succeeded_);
    }

private:
    struct Frame {
        StateId state;
        std::uint32_t next_edge : 31;
        std::uint32_t is_root : 1;
    };

    /// Opens the state, and returns whether it has a successor that has succeeded.
    bool enter(StateId state) {
        open_[opened_++] = state;
        const std::span<const StateId> targets = edges_.of(state);
        if (std::ranges::any_of(targets, [&](StateId target) { return succeeded_.has(target); })) return true;
        low_[state] = static_cast<StateId>(opened_);
        frames_[depth_++] = {state, 0, 1};
        for (const StateId target : targets) __builtin_prefetch(&low_[target]);
        return false;
    }

    bool succeeds(StateId root) {
        if (enter(root)) return true;
        while (depth_ > 0) {
            Frame& frame = frames_[depth_ - 1];
            const std::span<const StateId> targets = edges_.of(frame.state);
            std::size_t edge = frame.next_edge;
            for (; edge < targets.size(); ++edge) {
                if (decided_.has(targets[edge])) continue;
                const StateId reached = low_[targets[edge]];
                if (reached == 0) break;
                if (endless_) return true;
                if (reached >= low_[frame.state]) continue;
                low_[frame.state] = reached;
                frame.is_root = 0;
            }
            if (edge < targets.size()) {
                frame.next_edge = edge & 0x7fff'ffffU;
                if (enter(targets[edge])) return true;
                continue;
            }
            --depth_;
            while (frame.is_root != 0 && opened_ >= low_[frame.state]) decided_.add(open_[--opened_]);
        }
        return false;
    }

    EdgeTable edges_;
    bool endless_;
    StateBits succeeded_;
    StateBits decided_;
    PagedArray<StateId> low_;  ///< Tarjan's low link, which is 0 until the state is seen
    PagedArray<StateId> open_;
    PagedArray<Frame> frames_;
    std::size_t opened_ = 0;
    std::size_t depth_ = 0;
};

/// The states after `start` on a shortest path of at least one edge to `goal`, by way of `through`. It is empty if
/// there is none.
std::vector<StateId> shortest_way(const EdgeTable& edges, StateId start, const StateBits& through,
                                  const StateBits& goal) {
    struct Visit {
        StateId state;
        StateId parent;  ///< its index in the queue
    };
    StateBits barred(through.words.size() * 64);
    std::ranges::transform(through.words, barred.words.begin(), std::bit_not{});
    PagedArray<Visit> queue;
    queue.push_back({start, none});
    barred.add(start);
    for (StateId next = 0; next < queue.size(); ++next) {
        for (const StateId target : edges.of(queue[next].state)) {
            if (goal.has(target)) {
                std::vector<StateId> way{target};
                for (StateId at = next; at != 0; at = queue[at].parent) way.push_back(queue[at].state);
                std::ranges::reverse(way);
                return way;
            }
            if (barred.has(target)) continue;
            barred.add(target);
            queue.push_back({target, next});
        }
    }
    return {};
}

/// The successor in the set that is nearest to the initial state. There must be one.
StateId nearest_successor(const EdgeTable& edges, StateId state, const StateBits& set) {
    StateId nearest = none;
    for (const StateId target : edges.of(state)) {
        if (set.has(target)) nearest = std::min(nearest, target);
    }
    return nearest;
}

}  // namespace

States ListedSpace::predecessors(const States& goal) const {
    const EdgeTable table = edges();
    const StateBits& bits = StateBits::in(goal);
    return StateBits::of(states(), [&](StateId state) {
        return std::ranges::any_of(table.of(state), [&](StateId target) { return bits.has(target); });
    });
}

States ListedSpace::reaching(const States& through, const States& goal, Endless endless) const {
    if (endless == Endless::no && !first_in(goal)) return goal;
    return GoalSearch(edges(), states(), StateBits::in(through), StateBits::in(goal), endless).run().shared();
}

void ListedSpace::follow(Path& path, StateId target) const {
    const std::span<const StateId> targets = edges().of(path.states.back());
    const auto edge = static_cast<std::size_t>(std::ranges::find(targets, target) - targets.begin());
    path.firings.push_back(firings(path.states.back())[edge]);
    path.states.push_back(target);
}

void ListedSpace::step_into(Path& path, const States& goal) const {
    follow(path, nearest_successor(edges(), path.states.back(), StateBits::in(goal)));
}

bool ListedSpace::walk_to(Path& path, const States& through, const States& goal) const {
    if (contains(goal, path.states.back())) return true;
    if (!first_in(goal)) return false;
    const std::vector<StateId> way =
        shortest_way(edges(), path.states.back(), StateBits::in(through), StateBits::in(goal));
    for (const StateId state : way) follow(path, state);
    return !way.empty();
}

std::vector<TransitionId> ListedSpace::walk_to_cycle(Path& path, const States& within) const {
    const EdgeTable table = edges();
    const StateBits& allowed = StateBits::in(within);
    const auto shortest_cycle = [&] {
        StateBits start(states());
        start.add(path.states.back());
        return shortest_way(table, path.states.back(), allowed, start);
    };
    std::vector<StateId> cycle = shortest_cycle();
    if (cycle.empty()) {
        // A walk that never ends must repeat itself. Its cycle is then approached and closed by shortest ways.
        StateBits seen(states());
        StateId state = path.states.back();
        for (; !seen.has(state); state = nearest_successor(table, state, allowed)) seen.add(state);
        StateBits on_cycle(states());
        for (; !on_cycle.has(state); state = nearest_successor(table, state, allowed)) on_cycle.add(state);
        walk_to(path, within, std::move(on_cycle).shared());
        cycle = shortest_cycle();
    }
    Path loop{.states = {path.states.back()}};
    for (const StateId state : cycle) follow(loop, state);
    return loop.firings;
}

}  // namespace pnsim::statespace
