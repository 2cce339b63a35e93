// A table of interned names.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pnsim {

/// Distinct names, numbered in the order in which they were added. They share one buffer, so millions are cheap.
class Symbols {
public:
    static constexpr std::uint32_t absent = UINT32_MAX;

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(ends_.size()); }
    /// The name with that index, or an empty one for `absent`. It is valid until the next `add`.
    [[nodiscard]] std::string_view operator[](std::uint32_t index) const {
        if (index >= size()) return {};
        const std::uint32_t begin = index == 0 ? 0 : ends_[index - 1];
        return {letters_.data() + begin, ends_[index] - begin};
    }
    [[nodiscard]] std::vector<std::string> all() const;

    /// The index of the name, or `absent`.
    [[nodiscard]] std::uint32_t find(std::string_view name) const;
    /// Looks up many names at once, which is faster if the table does not fit in the cache.
    void find(std::span<const std::string_view> names, std::span<std::uint32_t> found) const;

    /// Adds the name if it is new, and returns its index.
    std::uint32_t add(std::string_view name);
    /// Always adds a name, and returns its index. If `name` is taken, a number is appended to it.
    std::uint32_t add_distinct(const std::string& name);
    void reserve(std::size_t names);
    /// A hint that the name will soon be added.
    void prefetch(std::string_view name) const;

private:
    /// An entry of the hash table.
    struct Slot {
        std::uint32_t hash = 0;
        std::uint32_t index = absent;
    };

    /// The slot that holds the name, or the free slot that it would get.
    [[nodiscard]] std::size_t slot_of(std::string_view name, std::uint32_t hash) const;

    std::string letters_;
    std::vector<std::uint32_t> ends_;
    std::vector<Slot> slots_;
};

}  // namespace pnsim
