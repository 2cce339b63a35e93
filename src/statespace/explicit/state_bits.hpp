// The sets of a ListedSpace.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "statespace/logic/state_space.hpp"

namespace pnsim::statespace {

/// A set of states, as one bit for each. The bits after the last state mean nothing.
struct StateBits {
    std::vector<std::uint64_t> words;

    explicit StateBits(std::size_t states) : words((states + 63) / 64) {}

    [[nodiscard]] bool has(StateId state) const { return ((words[state / 64] >> (state % 64)) & 1U) != 0; }
    void add(StateId state) { words[state / 64] |= std::uint64_t{1} << (state % 64); }

    [[nodiscard]] static const StateBits& in(const States& states) {
        return *static_cast<const StateBits*>(states.get());
    }
    [[nodiscard]] States shared() && { return std::make_shared<const StateBits>(std::move(*this)); }

    template <class Chosen>
    [[nodiscard]] static States of(std::size_t states, const Chosen& chosen) {
        StateBits bits(states);
        for (StateId state = 0; state < states; ++state)
            bits.words[state / 64] |= static_cast<std::uint64_t>(chosen(state)) << (state % 64);
        return std::move(bits).shared();
    }
};

}  // namespace pnsim::statespace
