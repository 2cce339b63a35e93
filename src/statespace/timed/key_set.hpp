// Keys of varying length, each a list of numbers in few bytes, and the set that numbers them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "net/expression/formula.hpp"
#include "support/paged_array.hpp"

namespace pnsim::statespace::timed {

/// Writes numbers with seven bits to a byte, so that a small one takes one byte.
class KeyWriter {
public:
    /// Begins a key of at most that many numbers.
    void begin(std::size_t numbers) {
        constexpr std::size_t most_bytes = 10;
        if (bytes_.size() < numbers * most_bytes) bytes_.resize(2 * numbers * most_bytes);
        size_ = 0;
    }
    void put(std::uint64_t number) {
        char* next = bytes_.data() + size_;
        for (; number >= 0x80; number >>= 7U) *next++ = static_cast<char>(number | 0x80U);
        *next++ = static_cast<char>(number);
        size_ = static_cast<std::size_t>(next - bytes_.data());
    }
    [[nodiscard]] std::string_view key() const { return {bytes_.data(), size_}; }

private:
    std::vector<char> bytes_;
    std::size_t size_ = 0;
};

/// Reads what a KeyWriter wrote.
class KeyReader {
public:
    explicit KeyReader(std::string_view key) : next_(key.data()), end_(key.data() + key.size()) {}

    template <class Number = std::uint64_t>
    Number get() {
        std::uint64_t number = 0;
        for (unsigned shift = 0;; shift += 7) {
            const auto byte = static_cast<unsigned char>(*next_++);
            number |= std::uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80) return static_cast<Number>(number);
        }
    }
    [[nodiscard]] std::string_view rest() const { return {next_, end_}; }

private:
    const char* next_;
    const char* end_;
};

/// A hash set that numbers its keys from 0 in the order in which they were added.
class KeySet {
public:
    KeySet() { starts_.push_back(0); }

    [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
    /// It is valid until the next key is added.
    [[nodiscard]] std::string_view operator[](std::size_t number) const {
        return {bytes_.data() + starts_[number], bytes_.data() + starts_[number + 1]};
    }
    /// Returns the key's number, which is size() - 1 if it is new. A new key is refused with `none` if the set has
    /// `limit` keys already.
    std::uint32_t add(std::string_view key, std::size_t limit = net::none);
    [[nodiscard]] std::size_t bytes() const {
        return bytes_.size() + 8 * starts_.size() + sizeof(Slot) * slots_.size();
    }

private:
    struct Slot {
        std::uint32_t hash = 0;
        std::uint32_t number = net::none;
    };

    void double_slots();

    PagedArray<char> bytes_;
    PagedArray<std::uint64_t> starts_;
    std::vector<Slot> slots_{64};
};

}  // namespace pnsim::statespace::timed
