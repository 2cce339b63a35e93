#include "simulation/tokens/token_queue.hpp"

#include <utility>

namespace pnsim::simulation {

void TokenQueue::reset(const Random& random) {
    for (List& list : lists_) {
        list.chain = {};
        list.shuffled.clear();
    }
    entries_.clear();
    seats_.clear();
    random_ = random;
}

TokenHandle TokenQueue::add(const Token& token) {
    const TokenHandle handle = entries_.acquire();
    entries_[handle] = {token, serial_++};
    if (std::size_t{handle} * width_ == seats_.size()) [[unlikely]]
        seats_.resize(seats_.size() + width_);
    for (std::uint32_t list = 0; list < width_; ++list) {
        effect(list, handle, order_ == Order::lifo ? lists_[list].chain.first : none);
    }
    return handle;
}

void TokenQueue::claim(std::uint32_t list, TokenHandle handle, ClockId clock) {
    unlink(list, handle);
    seat(list, handle).claimant = clock;
}

// A token was at the front when it was claimed, so its position is seldom far from there.
void TokenQueue::release(std::uint32_t list, TokenHandle handle) {
    seat(list, handle).claimant = none;
    TokenHandle successor = lists_[list].chain.first;
    while (successor != none && (entries_[successor].serial < entries_[handle].serial) == (order_ == Order::fifo)) {
        successor = seat(list, successor).next;
    }
    effect(list, handle, successor);
}

void TokenQueue::effect(std::uint32_t list, TokenHandle handle, TokenHandle successor) {
    if (order_ == Order::random) return shuffle_in(list, handle);
    lists_[list].chain.insert(handle, successor, [&](TokenHandle s) -> Seat& { return seat(list, s); });
}

void TokenQueue::shuffle_in(std::uint32_t list, TokenHandle handle) {
    std::vector<TokenHandle>& shuffled = lists_[list].shuffled;
    const auto end = static_cast<std::uint32_t>(shuffled.size());
    const auto index = static_cast<std::uint32_t>(random_.below(end + 1));
    shuffled.push_back(handle);
    std::swap(shuffled[index], shuffled[end]);
    seat(list, shuffled[end]).previous = end;
    seat(list, handle).previous = index;
}

void TokenQueue::unlink(std::uint32_t list, TokenHandle handle) {
    if (order_ != Order::random)
        return lists_[list].chain.erase(handle, [&](TokenHandle s) -> Seat& { return seat(list, s); });
    std::vector<TokenHandle>& shuffled = lists_[list].shuffled;
    const std::uint32_t index = seat(list, handle).previous;
    shuffled[index] = shuffled.back();
    seat(list, shuffled[index]).previous = index;
    shuffled.pop_back();
}

void TokenQueue::rebase(double stamp) {
    for (Entry& entry : entries_.all()) entry.token.rebase(stamp);
}

}  // namespace pnsim::simulation
