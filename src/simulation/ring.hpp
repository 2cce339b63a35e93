#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>

#include "pnsim/model/net.hpp"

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

/// The tokens of a place, first in first. Its owner keeps it large enough, so that pushing needs no test. It is smaller
/// than a vector and its cursors would be, so that a place's state is one cache line.
class Ring {
public:
    Ring() = default;
    Ring(const Ring& other) : head_(other.head_), tail_(other.tail_), mask_(other.mask_) {
        if (!other.slots_) return;
        slots_ = std::make_unique<Slots>(mask_ + 1);
        std::copy_n(other.slots_.get(), mask_ + 1, slots_.get());
    }
    Ring(Ring&&) = default;
    Ring& operator=(const Ring&) = delete;
    Ring& operator=(Ring&&) = default;
    ~Ring() = default;

    /// Valid until the next push.
    const Token& pop() { return slots_[head_++ & mask_]; }
    /// The new last token, to be filled in.
    Token& push() { return slots_[tail_++ & mask_]; }
    void push_front(const Token& token) { slots_[--head_ & mask_] = token; }
    Token& operator[](std::uint32_t index) { return slots_[(head_ + index) & mask_]; }
    [[nodiscard]] const Token* front() const { return slots_.get() + (head_ & mask_); }
    [[nodiscard]] const Token* end() const { return slots_.get() + (tail_ & mask_); }
    [[nodiscard]] std::uint32_t size() const { return tail_ - head_; }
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

    void reserve(Tokens tokens) {
        if (tokens <= (slots_ ? Tokens{mask_} + 1 : 0)) return;
        const std::uint32_t room = std::bit_ceil(static_cast<std::uint32_t>(tokens));
        const std::uint32_t count = size();
        auto larger = std::make_unique<Slots>(room);
        for (std::uint32_t i = 0; i < count; ++i) larger[i] = (*this)[i];
        slots_ = std::move(larger);
        mask_ = room - 1;
        head_ = 0;
        tail_ = count;
    }

private:
    using Slots = Token[];  // NOLINT(*-c-arrays)

    std::unique_ptr<Slots> slots_;
    std::uint32_t head_ = 0;
    std::uint32_t tail_ = 0;
    std::uint32_t mask_ = 0;
};

}  // namespace pnsim::simulation
