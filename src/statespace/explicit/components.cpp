// Tarjan's algorithm for strongly connected components, in Pearce's form, which keeps one number for each state. It is
// a hot spot: docs/design.md compares it with Boost.Graph's.
#include "statespace/explicit/components.hpp"

#include <algorithm>

#include "support/paged_array.hpp"

namespace pnsim::statespace {

void for_each_component(const EdgeTable& edges, std::size_t states,
                        const std::function<void(const Component&)>& visit) {
    /// One level of the depth-first search. The stack is explicit, because a path can be millions of states long.
    struct Frame {
        StateId state;
        std::uint32_t next_edge : 30;
        std::uint32_t is_root : 1;
        /// Whether an edge leaves the component from this state or from one below it in the search tree.
        std::uint32_t has_exit : 1;
    };
    constexpr StateId done = none;
    PagedArray<StateId> low(states);  // Tarjan's low link, which is 0 until the state is seen
    std::fill(low.data() + edges.sources, low.data() + states, done);
    PagedArray<Frame> frames(states);
    PagedArray<StateId> open(states);
    std::size_t depth = 0;
    std::size_t opened = 0;
    const auto enter = [&](StateId state) {
        open[opened++] = state;
        low[state] = static_cast<StateId>(opened);
        frames[depth++] = {state, 0, 1, 0};
        for (const StateId target : edges.of(state)) __builtin_prefetch(&low[target]);
    };
    if (edges.sources > 0) enter(0);
    while (depth > 0) {
        Frame& frame = frames[depth - 1];
        const std::span<const StateId> targets = edges.of(frame.state);
        std::size_t edge = frame.next_edge;
        for (; edge < targets.size() && low[targets[edge]] != 0; ++edge) {
            const StateId reached = low[targets[edge]];
            if (reached == done) frame.has_exit = 1;
            if (reached >= low[frame.state]) continue;
            low[frame.state] = reached;
            frame.is_root = 0;
        }
        if (edge < targets.size()) {
            frame.next_edge = edge & 0x3fff'ffffU;
            enter(targets[edge]);
            continue;
        }
        --depth;
        if (frame.is_root == 0) {
            if (frame.has_exit != 0) frames[depth - 1].has_exit = 1;
            continue;
        }
        const std::size_t first = low[frame.state] - 1;
        const std::span<const StateId> members(open.data() + first, opened - first);
        const bool has_cycle = members.size() > 1 || std::ranges::find(targets, frame.state) != targets.end();
        if (frame.has_exit == 0 || has_cycle) visit({members, frame.has_exit == 0, has_cycle, low.data()});
        for (const StateId member : members) low[member] = done;
        opened = first;
    }
}

}  // namespace pnsim::statespace
