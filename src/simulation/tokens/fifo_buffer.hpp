// Tokens with their times, and the circular buffer that stores them for a FIFO place.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <memory_resource>

#include "pnsim/model/net.hpp"
#include "simulation/fast/huge_pages.hpp"

namespace pnsim::simulation {

/// A token that is stored individually. Its times are stamps (see SimulationState). They are exact up to 2^53 ticks,
/// and a token that is older than that loses only digits that do not matter.
struct Token {
    double since = 0;  ///< When it entered its place.
    double born = 0;   ///< When its customer entered the outermost flow.
    /// The series of its entrance. In a flow with batches, it names its customers instead, and inside a hold its saved
    /// values.
    std::uint32_t tag = 0;
    std::uint32_t record = 0;  ///< If customers have records, that of its first. See customer_records.hpp.

    void rebase(double stamp) {
        since -= stamp;
        born -= stamp;
    }

    void take_customers_of(const Token& other) {
        born = other.born;
        tag = other.tag;
        record = other.record;
    }
};

/// The memory from which the FIFO buffers of one run are allocated, close together. Copying leaves it as it is.
class BufferPool {
public:
    BufferPool() : pool_({.max_blocks_per_chunk = 1U << 16U, .largest_required_pool_block = 2048}, huge_pages()) {}
    BufferPool(const BufferPool& /*other*/) : BufferPool() {}
    BufferPool(BufferPool&&) = delete;
    BufferPool& operator=(const BufferPool& /*other*/) { return *this; }  // NOLINT(cert-oop54-cpp): nothing is copied
    BufferPool& operator=(BufferPool&&) = delete;
    ~BufferPool() = default;

    [[nodiscard]] std::pmr::polymorphic_allocator<Token> allocator() { return &pool_; }

private:
    std::pmr::unsynchronized_pool_resource pool_;
};

/// A circular buffer of the tokens in a place, oldest first. Its owner keeps it large enough, so pushing needs no test.
/// Its memory belongs to a BufferPool, so that the state of a place fits one cache line.
class FifoBuffer {
public:
    /// Removes the first token. The reference is valid until the next push.
    const Token& pop() { return slots_[head_++ & mask_]; }
    /// Appends a token, which the caller must fill in.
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

    /// Starting from the beginning whenever it is empty keeps a buffer within its first few cache lines.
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

    void release(BufferPool& pool) {
        if (slots_ != nullptr) pool.allocator().deallocate(slots_, capacity());
        *this = {};
    }

    /// A copy shares its memory with the original until it calls this.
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
