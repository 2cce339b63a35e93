// The set uses open addressing with linear probing, and is at most half full.
#include "statespace/timed/key_set.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace pnsim::statespace::timed {

std::uint32_t KeySet::add(std::string_view key, std::size_t limit) {
    const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>{}(key));
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash & mask;
    for (; slots_[at].number != net::none; at = (at + 1) & mask) {
        if (slots_[at].hash == hash && (*this)[slots_[at].number] == key) return slots_[at].number;
    }
    if (size() >= limit) return net::none;
    const auto number = static_cast<std::uint32_t>(size());
    slots_[at] = {hash, number};
    bytes_.grow_to(bytes_.size() + key.size());
    std::ranges::copy(key, bytes_.data() + starts_[number]);
    starts_.push_back(bytes_.size());
    if (2 * size() > slots_.size()) double_slots();
    return number;
}

void KeySet::double_slots() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    const std::size_t mask = slots_.size() - 1;
    for (const Slot& slot : old) {
        if (slot.number == net::none) continue;
        std::size_t at = slot.hash & mask;
        while (slots_[at].number != net::none) at = (at + 1) & mask;
        slots_[at] = slot;
    }
}

}  // namespace pnsim::statespace::timed
