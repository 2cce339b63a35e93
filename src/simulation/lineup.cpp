#include "simulation/lineup.hpp"

#include <utility>

namespace pnsim::simulation {

void Lineup::reset(const Random& random) {
    for (List& list : lists_) {
        list.chain = {};
        list.shuffled.clear();
    }
    entries_.clear();
    seats_.clear();
    random_ = random;
}

Slot Lineup::add(const Token& token) {
    const Slot slot = entries_.acquire();
    entries_[slot] = {token, serial_++};
    if (std::size_t{slot} * width_ == seats_.size()) [[unlikely]]
        seats_.resize(seats_.size() + width_);
    for (std::uint32_t list = 0; list < width_; ++list) {
        link(list, slot, order_ == Order::lifo ? lists_[list].chain.first : none);
    }
    return slot;
}

void Lineup::claim(std::uint32_t list, Slot slot, ClockId clock) {
    unlink(list, slot);
    seat(list, slot).claimant = clock;
}

// A token was at the front when it was claimed, so its position is seldom far from there.
void Lineup::release(std::uint32_t list, Slot slot) {
    seat(list, slot).claimant = none;
    Slot successor = lists_[list].chain.first;
    while (successor != none && (entries_[successor].serial < entries_[slot].serial) == (order_ == Order::fifo)) {
        successor = seat(list, successor).next;
    }
    link(list, slot, successor);
}

void Lineup::link(std::uint32_t list, Slot slot, Slot successor) {
    if (order_ == Order::random) return shuffle_in(list, slot);
    lists_[list].chain.insert(slot, successor, [&](Slot s) -> Seat& { return seat(list, s); });
}

void Lineup::shuffle_in(std::uint32_t list, Slot slot) {
    std::vector<Slot>& shuffled = lists_[list].shuffled;
    const auto end = static_cast<std::uint32_t>(shuffled.size());
    const auto index = static_cast<std::uint32_t>(random_.below(end + 1));
    shuffled.push_back(slot);
    std::swap(shuffled[index], shuffled[end]);
    seat(list, shuffled[end]).previous = end;
    seat(list, slot).previous = index;
}

void Lineup::unlink(std::uint32_t list, Slot slot) {
    if (order_ != Order::random) return lists_[list].chain.erase(slot, [&](Slot s) -> Seat& { return seat(list, s); });
    std::vector<Slot>& shuffled = lists_[list].shuffled;
    const std::uint32_t index = seat(list, slot).previous;
    shuffled[index] = shuffled.back();
    seat(list, shuffled[index]).previous = index;
    shuffled.pop_back();
}

void Lineup::rebase(double stamp) {
    for (Entry& entry : entries_.all()) entry.token.rebase(stamp);
}

}  // namespace pnsim::simulation
