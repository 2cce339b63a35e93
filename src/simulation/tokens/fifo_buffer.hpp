#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <memory_resource>

#include "pnsim/model/net.hpp"
#include "simulation/fast/huge_pages.hpp"

namespace pnsim::simulation {

/// Times here are stamps: ticks since the last re-basing, as doubles. They are exact up to 2^53, and a token that is
/// older than that loses only digits that do not matter.
struct Token {
    double since = 0;       ///< in its place
    double born = 0;        ///< in its outermost flow
    std::uint32_t tag = 0;  ///< the series of its entrance or, in a flow with batches, its party

    void rebase(double stamp) {
        since -= stamp;
        born -= stamp;
    }

    void take_customers_of(const Token& other) {
        born = other.born;
        tag = other.tag;
    }
};

/// Where the rings of one run keep their tokens, close together. A copy starts empty.
class BufferPool {
public:
    BufferPool() : pool_({.max_blocks_per_chunk = 1U << 16U, .largest_required_pool_block = 2048}, huge_pages()) {}
    BufferPool(const BufferPool& /*other*/) : BufferPool() {}
    BufferPool(BufferPool&&) = delete;
    BufferPool& operator=(const BufferPool&) = delete;
    BufferPool& operator=(BufferPool&&) = delete;
    ~BufferPool() = default;

    [[nodiscard]] std::pmr::polymorphic_allocator<Token> allocator() { return &pool_; }

private:
    std::pmr::unsynchronized_pool_resource pool_;
};

/// The tokens of a place, first in first. Its owner keeps it large enough, so that pushing needs no test. It leaves
/// its slots to a pool, so that a place's state is one cache line.
class FifoBuffer {
public:
    /// Valid until the next push.
    const Token& pop() { return slots_[head_++ & mask_]; }
    /// The new last token, to be filled in.
    Token& push() { return slots_[tail_++ & mask_]; }
    void push_front(const Token& token) { slots_[--head_ & mask_] = token; }
    Token& operator[](std::uint32_t index) { return slots_[(head_ + index) & mask_]; }
    /// The first of the last `count` tokens.
    [[nodiscard]] const Token& first_of_last(std::uint32_t count) const { return slots_[(tail_ - count) & mask_]; }
    [[nodiscard]] const Token* front() const { return slots_ + (head_ & mask_); }
    [[nodiscard]] const Token* end() const { return slots_ + (tail_ & mask_); }
    [[nodiscard]] std::uint32_t size() const { return tail_ - head_; }
    [[nodiscard]] Tokens capacity() const { return slots_ != nullptr ? Tokens{mask_} + 1 : 0; }
    void clear() { head_ = tail_ = 0; }

    /// Removes `count` tokens that come after the first `staying`.
    void erase(std::uint32_t staying, std::uint32_t count) {
        for (std::uint32_t i = staying; i-- > 0;) (*this)[i + count] = (*this)[i];
        head_ += count;
    }

    /// Starting over whenever it is empty keeps a ring in its first few cache lines.
    void rewind_if_empty() {
        const std::uint32_t keep = head_ == tail_ ? 0 : ~0U;
        head_ &= keep;
        tail_ &= keep;
    }

    void reserve(Tokens tokens, BufferPool& pool) {
        if (tokens <= capacity()) return;
        const FifoBuffer old = *this;
        move_to(pool, std::bit_ceil(static_cast<std::uint32_t>(tokens)));
        if (old.slots_ != nullptr) pool.allocator().deallocate(old.slots_, old.capacity());
    }

    /// A copy shares its slots with the original until it calls this.
    void take_own_slots(BufferPool& pool) {
        if (slots_ != nullptr) move_to(pool, mask_ + 1);
    }

private:
    void move_to(BufferPool& pool, std::uint32_t room) {
        Token* slots = pool.allocator().allocate(room);
        std::uninitialized_value_construct_n(slots, room);
        const std::uint32_t count = std::min(size(), room);
        for (std::uint32_t i = 0; i < count; ++i) slots[i] = (*this)[i];
        slots_ = slots;
        mask_ = room - 1;
        head_ = 0;
        tail_ = count;
    }

    Token* slots_ = nullptr;
    std::uint32_t head_ = 0;
    std::uint32_t tail_ = 0;
    std::uint32_t mask_ = 0;
};

}  // namespace pnsim::simulation
