// The firing rule on packed markings.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <vector>

#include "statespace/explicit/packing.hpp"

namespace pnsim::statespace {

/// Says in which markings a search lets nothing fire. Several threads call it at once.
using SearchEnd = std::function<bool(const Marking&)>;

/// Firings and the keys that they lead to, with the scratch space of the thread that makes them.
struct Successors {
    std::size_t size = 0;
    std::vector<TransitionId> transitions;
    std::vector<Word> keys;
    Marking needed;  ///< empty unless a field was too narrow, in which case the keys mean nothing

    std::vector<TransitionId> enabled;
    Marking before;
    Marking after;
};

/// Finds the successors of a packed marking. The value of each chunk of the key indexes a table of bit masks, which say
/// which of 64 transitions that value allows. The enabled transitions are the AND of those masks, so the cost does not
/// grow with the arcs. Whatever the tables cannot express is left to net::MarkingRule.
class SuccessorGenerator {
public:
    SuccessorGenerator(const CoreNet& net, Packing packing, SearchEnd search_end);

    [[nodiscard]] const Packing& packing() const { return packing_; }
    [[nodiscard]] const SearchEnd& search_end() const { return search_end_; }

    /// Appends the firings of one marking, in rising order of transitions. `Words` is the length of a key, or 0 for
    /// any.
    template <std::size_t Words>
    void expand(const Word* key, Successors& out) const {
        const std::size_t words = Words > 0 ? Words : packing_.words();
        if (out.size + transitions_ > out.transitions.size()) out.transitions.resize(2 * out.size + transitions_);
        TransitionId* const first = out.transitions.data() + out.size;
        TransitionId* last = list_allowed<Words>(key, first);
        if (needs_filter_) last = filter_enabled(key, first, last, out);
        const std::size_t size = out.size + static_cast<std::size_t>(last - first);
        if (size * words > out.keys.size()) out.keys.resize(2 * size * words);
        Word* next = out.keys.data() + out.size * words;
        Word carries = 0;
        for (const TransitionId* t = first; t != last; ++t, next += words) carries |= add<Words>(key, *t, next);
        if (carries != 0 || has_varying_effects_) [[unlikely]]
            fire_by_rule(key, size, carries != 0, out);
        out.size = size;
    }

    /// Returns an upper bound on the number of transitions that can fire in the marking.
    [[nodiscard]] std::size_t max_firings(const Word* key) const {
        std::vector<TransitionId> list(transitions_);
        return static_cast<std::size_t>(list_allowed<0>(key, list.data()) - list.data());
    }

    /// Keys of up to this many words have an effect for each word, and so need no index.
    static constexpr std::size_t max_dense_words = 2;

private:
    /// One chunk of the key, and where its table of masks begins.
    struct Column {
        Word most = 0;
        std::uint32_t word = 0;
        std::uint32_t shift = 0;
        std::size_t table = 0;
    };
    /// Up to 64 transitions that share their masks, and the end of their columns.
    struct Block {
        Word all = 0;
        std::size_t end_column = 0;
    };
    /// What a firing subtracts from one word of the key, and what it adds.
    struct Effect {
        Word subtracted = 0;
        Word added = 0;
        Word carry_bits = 0;  ///< the bit above each field that grows
        std::size_t word = 0;
    };

    template <std::size_t Words>
    TransitionId* list_allowed(const Word* key, TransitionId* list) const {
        const Word* const tables = tables_.data();
        const Column* column = columns_.data();
        TransitionId base = 0;
        for (const Block& block : blocks_) {
            Word allowed = block.all;
            for (const Column* end = columns_.data() + block.end_column; column != end; ++column) {
                allowed &=
                    tables[column->table + ((key[Words == 1 ? 0 : column->word] >> column->shift) & column->most)];
            }
            for (; allowed != 0; allowed &= allowed - 1) *list++ = base + std::countr_zero(allowed);
            base += 64;
        }
        return list;
    }

    /// Writes the key after a firing. Returns the carries out of fields, which are 0 unless a field overflowed.
    template <std::size_t Words>
    Word add(const Word* key, TransitionId t, Word* next) const {
        if constexpr (Words == 0) std::copy_n(key, packing_.words(), next);
        const Effect* effects = effects_.data() + (Words > 0 ? t * Words : first_effect_[t]);
        const std::size_t count = Words > 0 ? Words : first_effect_[t + 1] - first_effect_[t];
        Word carries = 0;
        for (std::size_t i = 0; i < count; ++i) {
            const Effect& effect = effects[i];
            const std::size_t word = Words > 0 ? i : effect.word;
            const Word left = key[word] - effect.subtracted;
            const Word sum = left + effect.added;
            carries |= (left ^ effect.added ^ sum) & effect.carry_bits;
            next[word] = sum;
        }
        return carries;
    }

    void add_block(TransitionId first, TransitionId end);
    void add_effects(TransitionId t);
    TransitionId* filter_enabled(const Word* key, TransitionId* first, const TransitionId* last, Successors& out) const;
    void fire_by_rule(const Word* key, std::size_t end, bool all, Successors& out) const;

    const CoreNet* net_;
    Packing packing_;
    SearchEnd search_end_;
    std::size_t transitions_;
    std::vector<Block> blocks_;
    std::vector<Column> columns_;
    std::vector<Word> tables_;
    std::vector<Effect> effects_;
    std::vector<std::size_t> first_effect_{0};
    std::vector<std::vector<net::Test>> wide_tests_;
    std::vector<std::uint8_t> tabular_;
    std::vector<std::uint8_t> has_effects_;  ///< else the rule fires it
    std::vector<TransitionId> outliving_;    ///< see can_outlive_its_delay
    bool has_varying_effects_ = false;
    bool unpacks_ = false;  ///< `filter_enabled` needs the marking
    bool has_precedence_ = false;
    bool needs_filter_ = false;
};

}  // namespace pnsim::statespace
