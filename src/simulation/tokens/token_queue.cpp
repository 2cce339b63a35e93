// Maintains the lists of a TokenQueue.
#include "simulation/tokens/token_queue.hpp"

#include <utility>

namespace pnsim::simulation {

void TokenQueue::reset(const Random& random) {
    for (List& list : lists_) {
        list.ordered = {};
        list.shuffled.clear();
    }
    entries_.clear();
    memberships_.clear();
    random_ = random;
}

TokenHandle TokenQueue::add(const Token& token) {
    const TokenHandle handle = entries_.acquire();
    entries_[handle] = {token, serial_++};
    if (std::size_t{handle} * width_ == memberships_.size()) [[unlikely]]
        memberships_.resize(memberships_.size() + width_);
    for (std::uint32_t list = 0; list < width_; ++list) {
        insert(list, handle, order_ == Order::lifo ? lists_[list].ordered.first : none);
    }
    return handle;
}

void TokenQueue::claim(std::uint32_t list, TokenHandle handle, ClockId clock) {
    erase(list, handle);
    membership(list, handle).claimant = clock;
}

// A token was at the front when it was claimed, so the search for its old position is seldom long.
void TokenQueue::release(std::uint32_t list, TokenHandle handle) {
    membership(list, handle).claimant = none;
    TokenHandle successor = lists_[list].ordered.first;
    while (successor != none && (entries_[successor].serial < entries_[handle].serial) == (order_ == Order::fifo)) {
        successor = membership(list, successor).next;
    }
    insert(list, handle, successor);
}

void TokenQueue::insert(std::uint32_t list, TokenHandle handle, TokenHandle successor) {
    if (order_ == Order::random) return shuffle_in(list, handle);
    lists_[list].ordered.insert(handle, successor, [&](TokenHandle s) -> Membership& { return membership(list, s); });
}

/// Inserts at a random position, as one step of the inside-out Fisher-Yates shuffle.
void TokenQueue::shuffle_in(std::uint32_t list, TokenHandle handle) {
    std::vector<TokenHandle>& shuffled = lists_[list].shuffled;
    const auto end = static_cast<std::uint32_t>(shuffled.size());
    const auto index = static_cast<std::uint32_t>(random_.below(end + 1));
    shuffled.push_back(handle);
    std::swap(shuffled[index], shuffled[end]);
    membership(list, shuffled[end]).previous = end;
    membership(list, handle).previous = index;
}

void TokenQueue::erase(std::uint32_t list, TokenHandle handle) {
    if (order_ != Order::random)
        return lists_[list].ordered.erase(handle, [&](TokenHandle s) -> Membership& { return membership(list, s); });
    std::vector<TokenHandle>& shuffled = lists_[list].shuffled;
    const std::uint32_t index = membership(list, handle).previous;
    shuffled[index] = shuffled.back();
    membership(list, shuffled[index]).previous = index;
    shuffled.pop_back();
}

void TokenQueue::rebase(double stamp) {
    for (Entry& entry : entries_.all()) entry.token.rebase(stamp);
}

}  // namespace pnsim::simulation
