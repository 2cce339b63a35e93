#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pnsim {

/// Distinct names, numbered in the order in which they came. They share one block of memory, so millions are cheap.
class Symbols {
public:
    static constexpr std::uint32_t absent = UINT32_MAX;

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(ends_.size()); }
    /// Empty for `absent`. It is valid until the next `add`.
    [[nodiscard]] std::string_view operator[](std::uint32_t index) const {
        if (index >= size()) return {};
        const std::uint32_t begin = index == 0 ? 0 : ends_[index - 1];
        return {letters_.data() + begin, ends_[index] - begin};
    }
    [[nodiscard]] std::vector<std::string> all() const;

    /// Its number, or `absent`.
    [[nodiscard]] std::uint32_t find(std::string_view name) const;
    /// The same for many names, which is faster where they do not fit the cache.
    void find(std::span<const std::string_view> names, std::span<std::uint32_t> found) const;

    /// Its number, old or new.
    std::uint32_t add(std::string_view name);
    /// A new number, for the name or, if that is taken, for the name with a count after it.
    std::uint32_t add_distinct(const std::string& name);
    void reserve(std::size_t names);
    /// A hint that the name will soon be added.
    void prefetch(std::string_view name) const;

private:
    struct Slot {
        std::uint32_t hash = 0;
        std::uint32_t index = absent;
    };

    /// The name's, or the free one that it would get.
    [[nodiscard]] std::size_t slot_of(std::string_view name, std::uint32_t hash) const;

    std::string letters_;
    std::vector<std::uint32_t> ends_;
    std::vector<Slot> slots_;
};

}  // namespace pnsim
