// The fixpoint drops each place that is filled by a transition with no input in the set.
#include "net/structure/largest_siphon.hpp"

#include <algorithm>
#include <numeric>

namespace pnsim::net {

LargestSiphon::LargestSiphon(const OrdinaryArcs& arcs, SetKind kind)
    : givers_(&arcs.places.presets),
      takers_(&arcs.places.postsets),
      inputs_(&arcs.transitions.presets),
      outputs_(&arcs.transitions.postsets),
      order_(arcs.places.size()),
      inputs_inside_(arcs.transitions.size()) {
    if (kind == SetKind::trap) {
        std::swap(givers_, takers_);
        std::swap(inputs_, outputs_);
    }
    std::iota(order_.begin(), order_.end(), 0);
    positions_ = order_;
}

void LargestSiphon::move_to(PlaceId place, std::size_t position) {
    const PlaceId other = order_[position];
    std::swap(order_[positions_[place]], order_[position]);
    std::swap(positions_[place], positions_[other]);
}

void LargestSiphon::take_out(PlaceId place) {
    move_to(place, --size_);
    steps_ += 2 + takers()[place].size();
    for (const TransitionId t : takers()[place]) {
        if (--inputs_inside_[t] == 0) starved_.push_back(t);
    }
}

bool LargestSiphon::cascade(const std::vector<std::uint8_t>& kept) {
    bool is_allowed = true;
    for (std::size_t i = 0; i < starved_.size() && is_allowed; ++i) {
        steps_ += outputs()[starved_[i]].size();
        for (const PlaceId place : outputs()[starved_[i]]) {
            if (!contains(place)) continue;
            is_allowed = kept.empty() || kept[place] == 0;
            if (!is_allowed) break;
            take_out(place);
        }
    }
    starved_.clear();
    return is_allowed;
}

void LargestSiphon::assign(std::span<const PlaceId> places) {
    while (size_ > 0) take_out(order_[size_ - 1]);
    starved_.clear();
    for (std::size_t i = 0; i < places.size(); ++i) move_to(places[i], i);
    restore(places.size());
    for (const PlaceId place : places) {
        steps_ += givers()[place].size();
        const auto is_starved = [&](TransitionId t) { return inputs_inside_[t] == 0; };
        if (contains(place) && std::ranges::any_of(givers()[place], is_starved)) take_out(place);
    }
    cascade({});
}

bool LargestSiphon::remove(PlaceId place, const std::vector<std::uint8_t>& kept) {
    if (!contains(place)) return true;
    if (!kept.empty() && kept[place] != 0) return false;
    take_out(place);
    return cascade(kept);
}

void LargestSiphon::restore(std::size_t size) {
    for (; size_ < size; ++size_) {
        steps_ += 1 + takers()[order_[size_]].size();
        for (const TransitionId t : takers()[order_[size_]]) ++inputs_inside_[t];
    }
}

}  // namespace pnsim::net
