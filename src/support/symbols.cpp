// Implements the table of names as a hash table with linear probing, over one buffer of characters.

#include "pnsim/support/symbols.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <utility>

#include "pnsim/support/error.hpp"

namespace pnsim {
namespace {

// Most names are so short that calls of the library's hash and memcmp would take most of a look-up.
constexpr std::size_t short_name = 8;

std::uint32_t hash_of(std::string_view name) {
    if (name.size() > short_name) return static_cast<std::uint32_t>(std::hash<std::string_view>{}(name));
    std::uint64_t letters = 0;
    for (const unsigned char c : name) letters = letters << 8U | c;
    constexpr std::uint64_t odd = 0x9e3779b97f4a7c15U;
    letters *= odd;
    return static_cast<std::uint32_t>(((letters ^ letters >> 32U) * odd) >> 32U);
}

bool are_same(std::string_view one, std::string_view other) {
    if (one.size() != other.size() || one.size() > short_name) return one == other;
    unsigned differences = 0;
    for (std::size_t i = 0; i < one.size(); ++i) differences |= static_cast<unsigned>(one[i] ^ other[i]);
    return differences == 0;
}

}  // namespace

std::vector<std::string> Symbols::all() const {
    std::vector<std::string> names;
    for (std::uint32_t i = 0; i < size(); ++i) names.emplace_back((*this)[i]);
    return names;
}

std::size_t Symbols::slot_of(std::string_view name, std::uint32_t hash) const {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
        const Slot slot = slots_[at];
        if (slot.index == absent || (slot.hash == hash && are_same((*this)[slot.index], name))) return at;
    }
}

std::uint32_t Symbols::find(std::string_view name) const {
    return slots_.empty() ? absent : slots_[slot_of(name, hash_of(name))].index;
}

// A look-up has three cache misses: the slot, the name's bounds and its characters. Each is prefetched for a batch.
void Symbols::find(std::span<const std::string_view> names, std::span<std::uint32_t> found) const {
    constexpr std::size_t batch = 64;
    std::ranges::fill(found, absent);
    const std::size_t mask = slots_.size() - 1;
    std::array<std::uint32_t, batch> hashes{};
    for (std::size_t first = 0; first < names.size() && !ends_.empty(); first += batch) {
        const std::size_t count = std::min(batch, names.size() - first);
        for (std::size_t i = 0; i < count; ++i) {
            hashes[i] = hash_of(names[first + i]);
            __builtin_prefetch(&slots_[hashes[i] & mask]);
        }
        for (std::size_t i = 0; i < count; ++i) {
            std::size_t at = hashes[i] & mask;
            while (slots_[at].index != absent && slots_[at].hash != hashes[i]) at = (at + 1) & mask;
            found[first + i] = slots_[at].index;
            __builtin_prefetch(&ends_[std::min(slots_[at].index, size() - 1)]);
        }
        for (std::size_t i = first; i < first + count; ++i) __builtin_prefetch((*this)[found[i]].data());
        for (std::size_t i = first; i < first + count; ++i) {
            if (found[i] != absent && !are_same((*this)[found[i]], names[i])) found[i] = find(names[i]);
        }
    }
}

std::uint32_t Symbols::add(std::string_view name) {
    if (2 * ends_.size() >= slots_.size()) reserve(ends_.size() + 1);
    const std::uint32_t hash = hash_of(name);
    Slot& slot = slots_[slot_of(name, hash)];
    if (slot.index != absent) return slot.index;
    if (letters_.size() + name.size() >= UINT32_MAX) throw Error({}, "the names take more than 4 GiB", "Shorten them");
    letters_ += name;
    slot = {hash, size()};
    ends_.push_back(static_cast<std::uint32_t>(letters_.size()));
    return slot.index;
}

std::uint32_t Symbols::add_distinct(const std::string& name) {
    const std::uint32_t fresh = size();
    if (add(name) == fresh) return fresh;
    for (std::size_t count = fresh; add(name + "_" + std::to_string(count)) != fresh;) ++count;
    return fresh;
}

void Symbols::prefetch(std::string_view name) const {
    if (!slots_.empty()) __builtin_prefetch(&slots_[hash_of(name) & (slots_.size() - 1)]);
}

void Symbols::reserve(std::size_t names) {
    const std::size_t wanted = std::bit_ceil(std::max<std::size_t>(64, 2 * names));
    if (wanted <= slots_.size()) return;
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(wanted))) {
        if (slot.index == absent) continue;
        std::size_t at = slot.hash & (wanted - 1);
        while (slots_[at].index != absent) at = (at + 1) & (wanted - 1);
        slots_[at] = slot;
    }
}

}  // namespace pnsim
