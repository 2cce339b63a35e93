// The breadth-first search of a net's markings.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "pnsim/analysis/reach.hpp"
#include "statespace/explicit/state_set.hpp"
#include "statespace/explicit/successor_generator.hpp"

namespace pnsim::statespace {

/// What is kept of the edges.
enum class Keep : std::uint8_t { nothing, targets };

/// States are numbered from 0, the initial marking, in the order in which a plain queue would find them, whatever the
/// threads. Those below `expanded()` have had their successors found; a state's edges rise by transition.
///
///     Explorer explorer(net, Keep::targets, limits);
///     if (explorer.run() == Cutoff::none) for (StateId target : explorer.targets(0)) ...
class Explorer {
public:
    /// The net must outlive it, and have passed `require_marking_is_state`.
    Explorer(const CompiledNet& net, Keep keep, SearchLimits limits, SearchEnd search_end = {});
    Explorer(const Explorer&) = delete;
    Explorer(Explorer&&) = delete;
    Explorer& operator=(const Explorer&) = delete;
    Explorer& operator=(Explorer&&) = delete;
    ~Explorer();

    /// Goes on until all states are expanded, a limit is met, or there are at least `pause_at` states. After a pause
    /// it returns Cutoff::none although it is not complete, and can be called again.
    Cutoff run(std::size_t pause_at = SIZE_MAX);
    /// Frees the edges, and keeps no more.
    void drop_edges();
    /// Frees what only the search needs. It cannot go on after that.
    void seal() { states_.seal(); }

    [[nodiscard]] const CompiledNet& net() const { return net_; }
    [[nodiscard]] bool is_complete() const { return expanded_ == states(); }
    [[nodiscard]] std::size_t states() const { return states_.size(); }
    [[nodiscard]] std::size_t expanded() const { return expanded_; }
    [[nodiscard]] std::uint64_t edges() const { return edges_; }
    [[nodiscard]] std::uint64_t deadlocks() const { return deadlocks_; }
    [[nodiscard]] std::optional<StateId> first_deadlock() const { return first_deadlock_; }
    /// For each transition, whether it can fire in some state.
    [[nodiscard]] std::vector<bool> fired() const;

    void read(StateId state, Marking& into) const { packing().unpack(key(state), into); }
    [[nodiscard]] Tokens tokens(StateId state, PlaceId place) const { return packing().tokens(key(state), place); }

    [[nodiscard]] bool has_edges() const { return keep_ != Keep::nothing; }
    /// Where the edges of an expanded state lead.
    [[nodiscard]] std::span<const StateId> targets(StateId state) const {
        return {targets_.data() + first_edge_[state], targets_.data() + first_edge_[state + 1]};
    }
    /// The transitions of those edges, found again, for any state and whatever is kept.
    std::span<const TransitionId> firable(StateId state, Successors& scratch) const;

    /// The last `most` states of a shortest path from the initial one, which is the first of them if it is reached.
    [[nodiscard]] std::vector<StateId> path_to(StateId state, std::size_t most = SIZE_MAX) const;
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
    [[nodiscard]] bool fits(std::size_t bytes, std::size_t states, std::uint64_t edges) const;
    Cutoff widen(std::span<const Slice> slices);

    const CompiledNet& net_;
    Keep keep_;
    SearchLimits limits_;
    ThreadPool pool_;
    SuccessorGenerator generator_;
    StateSet states_;
    std::vector<Slice> slices_;

    std::size_t expanded_ = 0;
    std::uint64_t edges_ = 0;
    std::uint64_t deadlocks_ = 0;
    std::optional<StateId> first_deadlock_;
    /// Parents rise with their children, so bit `child + parent` says it all, in two bits a state.
    PagedArray<Word> parents_;
    PagedArray<std::uint64_t> first_edge_;
    PagedArray<StateId> targets_;
};

}  // namespace pnsim::statespace
