// The breadth-first search of a net's markings.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "pnsim/analysis/reach.hpp"
#include "statespace/explicit/listed_space.hpp"
#include "statespace/explicit/state_set.hpp"
#include "statespace/explicit/successor_generator.hpp"

namespace pnsim::statespace {

/// What the explorer stores of each edge, beyond counting it.
enum class Keep : std::uint8_t { nothing, targets };

/// Builds the reachability graph. States are numbered in breadth-first order from 0, the initial marking, whatever the
/// number of threads. Those below `expanded()` have their successors. A state's edges are sorted by transition.
///
///     Explorer explorer(net, Keep::targets, limits);
///     if (explorer.run() == Cutoff::none) for (StateId target : explorer.targets(0)) ...
class Explorer {
public:
    /// The net must outlive it, and have passed `require_marking_is_state`.
    Explorer(const CoreNet& net, Keep keep, SearchLimits limits, SearchEnd search_end = {});
    Explorer(const Explorer&) = delete;
    Explorer(Explorer&&) = delete;
    Explorer& operator=(const Explorer&) = delete;
    Explorer& operator=(Explorer&&) = delete;
    ~Explorer();

    /// Searches until all states are expanded, a limit is met, or there are at least `pause_at` states. After a pause
    /// it returns Cutoff::none although the graph is not complete, and it can be called again.
    Cutoff run(std::size_t pause_at = SIZE_MAX);
    void limit_bytes(std::uint64_t most) { limits_.most_bytes = most; }
    /// The memory that counts against that limit.
    [[nodiscard]] std::uint64_t bytes() const { return bytes_with(states_.bytes_for(states()), states(), edges_); }
    /// Frees the edges, and keeps no more.
    void drop_edges();
    /// Frees the hash table. The states can still be read afterwards, but the search cannot go on.
    void seal() { states_.seal(); }

    [[nodiscard]] const CoreNet& net() const { return net_; }
    [[nodiscard]] bool is_complete() const { return expanded_ == states(); }
    [[nodiscard]] std::size_t states() const { return states_.size(); }
    [[nodiscard]] std::size_t expanded() const { return expanded_; }
    [[nodiscard]] std::uint64_t edges() const { return edges_; }
    [[nodiscard]] std::uint64_t deadlocks() const { return deadlocks_; }
    /// The expanded states in which an immediate transition fires. It is right only once the search is complete.
    [[nodiscard]] std::uint64_t vanishing() const;
    [[nodiscard]] std::optional<StateId> first_deadlock() const { return first_deadlock_; }
    /// For each transition, whether it can fire in some state.
    [[nodiscard]] std::vector<bool> fired() const;

    void read(StateId state, Marking& into) const { packing().unpack(key(state), into); }
    [[nodiscard]] Tokens tokens(StateId state, PlaceId place) const { return packing().tokens(key(state), place); }

    [[nodiscard]] bool has_edges() const { return keep_ != Keep::nothing; }
    /// Returns the successors of an expanded state, one for each edge.
    [[nodiscard]] std::span<const StateId> targets(StateId state) const {
        return {targets_.data() + first_edge_[state], targets_.data() + first_edge_[state + 1]};
    }
    /// It has no sources if the edges are not kept.
    [[nodiscard]] EdgeTable edge_table() const {
        return {first_edge_.data(), targets_.data(), has_edges() ? expanded_ : 0};
    }
    /// Returns the transitions that can fire in a state, in the order of its edges. They are computed anew, not stored.
    std::span<const TransitionId> firable(StateId state, Successors& scratch) const;

    /// Returns a shortest path from the initial state to `state`, or only its last `most` states if it is longer.
    [[nodiscard]] std::vector<StateId> path_to(StateId state, std::size_t most = SIZE_MAX) const;
    /// Returns a firing sequence that leads through the states of a path.
    [[nodiscard]] std::vector<TransitionId> firings_along(std::span<const StateId> path) const;

    [[nodiscard]] const Packing& packing() const { return generator_.packing(); }
    [[nodiscard]] const Word* key(StateId state) const { return states_.key(state); }
    [[nodiscard]] ThreadPool& pool() { return pool_; }

private:
    struct Slice;

    template <std::size_t Words>
    Cutoff round();
    template <std::size_t Words>
    void expand(Slice& slice) const;
    template <std::size_t Words>
    void look_up(Slice& slice) const;
    template <std::size_t Words>
    bool commit(Slice& slice);
    void commit_edges(const Slice& slice, std::size_t sources);
    [[nodiscard]] bool has_room_for_successors() const;
    [[nodiscard]] std::uint64_t bytes_with(std::size_t bytes, std::size_t states, std::uint64_t edges) const;
    [[nodiscard]] bool fits(std::size_t bytes, std::size_t states, std::uint64_t edges) const {
        return bytes_with(bytes, states, edges) <= *limits_.most_bytes;
    }
    Cutoff widen(std::span<const Slice> slices);

    const CoreNet& net_;
    Keep keep_;
    SearchLimits limits_;
    ThreadPool pool_;
    SuccessorGenerator generator_;
    StateSet states_;
    std::vector<Slice> slices_;

    std::size_t expanded_ = 0;
    std::uint64_t edges_ = 0;
    std::uint64_t deadlocks_ = 0;
    /// For each transition, whether it is immediate. It is empty unless the net has both kinds.
    std::vector<std::uint8_t> is_immediate_;
    std::uint64_t vanishing_ = 0;
    std::optional<StateId> first_deadlock_;
    /// The breadth-first tree, in two bits for each state. A later state never has an earlier parent, so setting bit
    /// `child + parent` for each child keeps the order: the position of the nth set bit, less n, is the parent of n.
    PagedArray<Word> parents_;
    PagedArray<std::uint64_t> first_edge_;
    PagedArray<StateId> targets_;
};

}  // namespace pnsim::statespace
