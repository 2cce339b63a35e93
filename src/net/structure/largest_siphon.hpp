// A siphon is a set of places that no transition fills without taking from it, so once empty it stays empty. A trap is
// a siphon of the reversed net, so once marked it stays marked. A union of siphons is one, so each set has a largest.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "net/structure/ordinary_arcs.hpp"

namespace pnsim::net {

enum class SetKind : bool { siphon, trap };

/// The largest siphon, or trap, within a set of places from which places can be removed and put back. Each operation
/// costs only the arcs of the places that it moves. The names speak of siphons; for traps, all arcs are reversed.
class LargestSiphon {
public:
    using Lists = std::vector<std::vector<std::uint32_t>>;

    /// It starts empty. The arcs must outlive it.
    LargestSiphon(const OrdinaryArcs& arcs, SetKind kind);

    /// Starts anew, as the largest siphon among these places.
    void assign(std::span<const PlaceId> places);
    /// Removes the place, and those that cannot stay without it. It stops halfway, and returns false, at a place that
    /// is flagged in `kept`.
    bool remove(PlaceId place, const std::vector<std::uint8_t>& kept);
    /// Puts back what was removed since it had that size.
    void restore(std::size_t size);

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool contains(PlaceId place) const { return positions_[place] < size_; }
    [[nodiscard]] std::span<const PlaceId> members() const { return {order_.data(), size_}; }
    /// What was removed since it had that size, the latest first.
    [[nodiscard]] std::span<const PlaceId> removed_since(std::size_t size) const {
        return std::span(order_).subspan(size_, size - size_);
    }
    /// How many of the transition's inputs are members.
    [[nodiscard]] std::uint32_t inputs_inside(TransitionId t) const { return inputs_inside_[t]; }
    /// Returns the steps of work since the last call.
    std::uint64_t take_steps() { return std::exchange(steps_, 0); }

    [[nodiscard]] const Lists& givers() const { return *givers_; }
    [[nodiscard]] const Lists& takers() const { return *takers_; }
    [[nodiscard]] const Lists& inputs() const { return *inputs_; }
    [[nodiscard]] const Lists& outputs() const { return *outputs_; }

private:
    void move_to(PlaceId place, std::size_t position);
    void take_out(PlaceId place);
    bool cascade(const std::vector<std::uint8_t>& kept);

    const Lists* givers_;
    const Lists* takers_;
    const Lists* inputs_;
    const Lists* outputs_;
    std::vector<PlaceId> order_;  ///< the members, and then the others, the latest removed first
    std::vector<std::uint32_t> positions_;
    std::size_t size_ = 0;
    std::vector<std::uint32_t> inputs_inside_;
    std::vector<TransitionId> starved_;  ///< they have no input inside, and their outputs are yet to be removed
    std::uint64_t steps_ = 0;
};

}  // namespace pnsim::net
