// Grows the state set's hash table, and repacks its keys when their fields are widened.
#include "statespace/explicit/state_set.hpp"

#include <array>
#include <atomic>

namespace pnsim::statespace {
namespace {

/// Says where some bits of the old key go in the new one.
struct BitMove {
    Bits from;
    Bits to;
};

/// Returns the moves that turn a key of one packing into a key of the other, which has the same fields at other widths.
/// Fields that stay neighbours move together.
std::vector<BitMove> moves_between(const Packing& narrow, const Packing& wide) {
    const auto follows = [](const Bits& next, const Bits& before, std::uint32_t width) {
        return next.word == before.word && next.shift == before.shift + width;
    };
    std::vector<BitMove> moves;
    for (std::size_t f = 0; f < wide.fields().size(); ++f) {
        const BitMove own{narrow.fields()[f].bits, wide.fields()[f].bits};
        BitMove* const last = moves.empty() ? nullptr : &moves.back();
        if (last != nullptr && follows(own.from, last->from, last->from.width) &&
            follows(own.to, last->to, last->from.width)) {
            last->from.width += own.from.width;
        } else {
            moves.push_back(own);
        }
    }
    return moves;
}

}  // namespace

// A small table grows fourfold, because its memory does not matter and long probes do.
std::size_t StateSet::slots_for(std::size_t states) const {
    constexpr std::size_t small = std::size_t{1} << 22U;
    std::size_t slots = mask_ + std::size_t{1};
    while (slots < small && states > slots / 4) slots *= 4;
    while (states > slots / 2) slots *= 2;
    return slots;
}

void StateSet::reserve(std::size_t states, ThreadPool& pool) {
    keys_.grow_to(states * words_);
    if (const std::size_t slots = slots_for(states); slots > slots_.size()) rebuild(slots, pool);
}

void StateSet::repack(const Packing& from, const Packing& to, ThreadPool& pool) {
    slots_ = {};
    PagedArray<Word> keys(size_ * to.words());
    const std::vector<BitMove> moves = moves_between(from, to);
    pool.for_pieces(size_, [&](std::size_t begin, std::size_t end) {
        for (std::size_t state = begin; state < end; ++state) {
            Word* const wider = keys.data() + state * to.words();
            for (const BitMove& move : moves) wider[move.to.word] |= move.from.in(key(state)) << move.to.shift;
        }
    });
    keys_ = std::move(keys);
    words_ = to.words();
    rebuild(mask_ + std::size_t{1}, pool);
}

// The table is rebuilt from the keys, so that the old one can be freed first. The timing of the threads may decide
// which slot a state gets, but never its number.
void StateSet::rebuild(std::size_t slots, ThreadPool& pool) {
    slots_ = {};
    slots_.grow_to(slots);
    mask_ = static_cast<std::uint32_t>(slots - 1);
    const bool alone = pool.is_alone();
    const auto claim = [&](std::size_t at, std::uint32_t value) {
        const std::atomic_ref slot(slots_[at & mask_]);
        std::uint32_t found = slot.load(std::memory_order_relaxed);
        if (found != 0) return false;
        if (!alone) return slot.compare_exchange_strong(found, value, std::memory_order_relaxed);
        slot.store(value, std::memory_order_relaxed);
        return true;
    };
    pool.for_pieces(size_, [&](std::size_t begin, std::size_t end) {
        std::array<Word, 64> hashes{};
        for (; begin < end; begin += hashes.size()) {
            const std::size_t count = std::min(hashes.size(), end - begin);
            for (std::size_t i = 0; i < count; ++i) prefetch(hashes[i] = hash<0>(key(begin + i)));
            for (std::size_t i = 0; i < count; ++i) {
                const std::uint32_t value = tag_of(hashes[i]) | static_cast<std::uint32_t>(begin + i + 1);
                for (std::size_t at = hashes[i]; !claim(at, value);) ++at;
            }
        }
    });
}

}  // namespace pnsim::statespace
