// Maintains the lists of a TokenQueue.
#include "simulation/tokens/token_queue.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

namespace pnsim::simulation {

void TokenQueue::reset(const Random& random) {
    for (List& list : lists_) {
        list.ordered = {};
        list.shuffled.clear();
        list.heap.clear();
    }
    entries_.clear();
    memberships_.clear();
    standings_.clear();
    serial_ = 0;
    random_ = random;
}

TokenHandle TokenQueue::add(const Token& token) {
    const TokenHandle handle = entries_.acquire();
    entries_[handle] = {token, serial_++};
    if (std::size_t{handle} * width_ == memberships_.size()) [[unlikely]]
        memberships_.resize(memberships_.size() + width_);
    for (std::uint32_t list = 0; list < width_; ++list) {
        insert(list, handle, order_ == Discipline::lifo ? lists_[list].ordered.first : none);
    }
    return handle;
}

TokenHandle TokenQueue::add(const Token& token, double key, std::uint32_t selection,
                            std::span<const std::uint32_t> lists) {
    const TokenHandle handle = entries_.acquire();
    entries_[handle] = {token, serial_++};
    if (handle == standings_.size()) [[unlikely]] {
        standings_.emplace_back();
        memberships_.resize(memberships_.size() + width_);
    }
    standings_[handle] = {key, selection};
    for (const std::uint32_t list : lists)
        insert(list, handle, order_ == Discipline::lifo ? lists_[list].ordered.first : none);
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
    while (successor != none &&
           (entries_[successor].serial < entries_[handle].serial) == (order_ == Discipline::fifo)) {
        successor = membership(list, successor).next;
    }
    insert(list, handle, successor);
}

void TokenQueue::insert(std::uint32_t list, TokenHandle handle, TokenHandle successor) {
    if (order_ >= Discipline::random)
        return order_ == Discipline::keyed ? push_heap(list, handle) : shuffle_in(list, handle);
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
    if (order_ < Discipline::random)
        return lists_[list].ordered.erase(handle, [&](TokenHandle s) -> Membership& { return membership(list, s); });
    if (order_ == Discipline::keyed) return erase_from_heap(list, handle);
    std::vector<TokenHandle>& shuffled = lists_[list].shuffled;
    const std::uint32_t index = membership(list, handle).previous;
    shuffled[index] = shuffled.back();
    membership(list, shuffled[index]).previous = index;
    shuffled.pop_back();
}

TokenQueue::Rank TokenQueue::rank_of(TokenHandle handle) const {
    // Adding 0 turns -0 into 0. The bits of a double rise with it once the sign is flipped, and all of a negative one.
    const auto bits = std::bit_cast<std::uint64_t>(standings_[handle].key + 0.0);
    const auto flipped = static_cast<std::uint64_t>(static_cast<std::int64_t>(bits) >> 63) | std::uint64_t{1} << 63U;
    return Rank{bits ^ flipped} << 64U | entries_[handle].serial << handle_bits | handle;
}

void TokenQueue::sift_up(std::uint32_t list, std::size_t hole, Rank rank) {
    Rank* heap = lists_[list].heap.data();
    for (; hole > 0 && rank < heap[(hole - 1) / 2]; hole = (hole - 1) / 2) {
        heap[hole] = heap[(hole - 1) / 2];
        membership(list, handle_of(heap[hole])).previous = static_cast<std::uint32_t>(hole);
    }
    heap[hole] = rank;
    membership(list, handle_of(rank)).previous = static_cast<std::uint32_t>(hole);
}

void TokenQueue::push_heap(std::uint32_t list, TokenHandle handle) {
    lists_[list].heap.emplace_back();
    sift_up(list, lists_[list].heap.size() - 1, rank_of(handle));
}

/// The hole sinks to a leaf, where the last entry nearly always belongs.
void TokenQueue::erase_from_heap(std::uint32_t list, TokenHandle handle) {
    Rank* heap = lists_[list].heap.data();
    const std::size_t last = lists_[list].heap.size() - 1;
    std::size_t hole = membership(list, handle).previous;
    for (std::size_t child = 2 * hole + 1; child < last; child = 2 * hole + 1) {
        child += static_cast<std::size_t>(heap[child + 1] < heap[child]);
        heap[hole] = heap[child];
        membership(list, handle_of(heap[hole])).previous = static_cast<std::uint32_t>(hole);
        hole = child;
    }
    if (hole != last) sift_up(list, hole, heap[last]);
    lists_[list].heap.pop_back();
}

/// The next in order is always a child of one that has been listed, so the cost does not grow with the heap.
void TokenQueue::list_first(std::uint32_t list, std::size_t count, std::vector<TokenHandle>& handles) const {
    const std::vector<Rank>& heap = lists_[list].heap;
    const auto is_later = [&](std::size_t one, std::size_t other) { return heap[one] > heap[other]; };
    handles.clear();
    for (std::vector<std::size_t> open(heap.empty() ? 0 : 1); !open.empty() && handles.size() < count;) {
        std::ranges::pop_heap(open, is_later);
        const std::size_t node = open.back();
        open.pop_back();
        handles.push_back(handle_of(heap[node]));
        for (std::size_t child = 2 * node + 1; child <= 2 * node + 2 && child < heap.size(); ++child) {
            open.push_back(child);
            std::ranges::push_heap(open, is_later);
        }
    }
}

void TokenQueue::rebase(double stamp) {
    for (Entry& entry : entries_.all()) entry.token.rebase(stamp);
}

}  // namespace pnsim::simulation
