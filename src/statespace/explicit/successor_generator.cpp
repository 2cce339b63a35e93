// Derives the successor generator's tables from the net, and applies the general firing rule where they do not suffice.
#include "statespace/explicit/successor_generator.hpp"

#include <map>
#include <utility>

#include "statespace/untimed.hpp"

namespace pnsim::statespace {

SuccessorGenerator::SuccessorGenerator(const CoreNet& net, Packing packing, SearchEnd search_end)
    : net_(&net),
      packing_(std::move(packing)),
      search_end_(std::move(search_end)),
      transitions_(net.transitions.size()),
      wide_tests_(transitions_),
      unpacks_(search_end_ != nullptr) {
    for (TransitionId t = 0; t < transitions_; ++t) {
        const net::Transition& transition = net.transitions[t];
        const net::Transition& first = net.transitions.front();
        tabular_.push_back(static_cast<std::uint8_t>(net::is_tabular(net, transition)));
        has_effects_.push_back(static_cast<std::uint8_t>(net::has_constant_effect(net, transition)));
        has_varying_effects_ = has_varying_effects_ || has_effects_[t] == 0;
        const bool has_priority = !transition.is_timed();
        unpacks_ = unpacks_ || tabular_[t] == 0 ||
                   (has_priority && (!transition.priority.is_constant() || !transition.weight.is_constant()));
        has_precedence_ = has_precedence_ || transition.phase != first.phase || net::may_be_weightless(transition) ||
                          (has_priority && !transition.has_priority_of(first));
        if (can_outlive_its_delay(transition)) outliving_.push_back(t);
        add_effects(t);
    }
    needs_filter_ = unpacks_ || has_precedence_;
    for (TransitionId t = 0; t < transitions_; t += 64) {
        add_block(t, static_cast<TransitionId>(std::min<std::size_t>(t + 64, transitions_)));
    }
}

void SuccessorGenerator::add_block(TransitionId first, TransitionId end) {
    std::map<std::uint32_t, std::size_t> table_of_chunk;
    const auto add_test = [&](TransitionId t, const net::Test& test) {
        const Packing::Chunk& chunk = packing_.chunks()[packing_.chunk_of(test.place)];
        if (chunk.wide) {
            needs_filter_ = true;
            return wide_tests_[t].push_back(test);
        }
        const auto [entry, is_new] = table_of_chunk.emplace(packing_.chunk_of(test.place), tables_.size());
        if (is_new) {
            columns_.push_back({chunk.bits.most(), chunk.bits.word, chunk.bits.shift, tables_.size()});
            tables_.resize(tables_.size() + chunk.bits.most() + 1, ~Word{0});
        }
        for (Word value = 0; value <= chunk.bits.most(); ++value) {
            const Tokens tokens = packing_.tokens_in_chunk(test.place, value);
            if (tokens < test.low || tokens > test.high) tables_[entry->second + value] &= ~(Word{1} << (t - first));
        }
    };
    for (TransitionId t = first; t < end; ++t) {
        for (const net::Test& test : net_->transitions[t].tests) add_test(t, test);
        for (const net::Test& test : net_->transitions[t].room) add_test(t, test);
    }
    blocks_.push_back({~Word{0} >> (64 - (end - first)), columns_.size()});
}

void SuccessorGenerator::add_effects(TransitionId t) {
    std::map<std::size_t, Effect> by_word;
    if (packing_.words() <= max_dense_words) {
        for (std::size_t word = 0; word < packing_.words(); ++word) by_word[word].word = word;
    }
    for (const net::ArcEffect& effect : net_->transitions[t].effects) {
        if (has_effects_[t] == 0 || effect.change() == 0) continue;
        const Packing::Field& field = packing_.fields()[packing_.field_of(effect.place)];
        Effect& packed = by_word[field.bits.word];
        packed.word = field.bits.word;
        const Word amount = (static_cast<Word>(std::abs(effect.change())) * packing_.unit_of(effect.place))
                            << field.bits.shift;
        (effect.change() < 0 ? packed.subtracted : packed.added) += amount;
        if (effect.change() > 0 && field.place != none)
            packed.carry_bits |= (field.bits.most() + 1) << field.bits.shift;
    }
    for (const auto& entry : by_word) effects_.push_back(entry.second);
    first_effect_.push_back(effects_.size());
}

TransitionId* SuccessorGenerator::filter_enabled(const Word* key, TransitionId* first, const TransitionId* last,
                                                 Successors& out) const {
    if (unpacks_) packing_.unpack(key, out.before);
    if (search_end_ && search_end_(out.before)) return first;
    const net::MarkingRule rule(*net_, out.before);
    const auto passes = [&](const net::Test& test) {
        const Tokens tokens = packing_.tokens(key, test.place);
        return tokens >= test.low && tokens <= test.high;
    };
    out.enabled.clear();
    for (const TransitionId* t = first; t != last; ++t) {
        if (tabular_[*t] != 0 ? std::ranges::all_of(wide_tests_[*t], passes) : rule.is_enabled(*t)) {
            out.enabled.push_back(*t);
        }
    }
    if (has_precedence_ && !rule.keep_foremost(out.enabled)) refuse_open_order(*net_, out.before, out.enabled);
    for (const TransitionId timed : outliving_) {
        for (const TransitionId fired : out.enabled) require_no_leftover_clock(*net_, timed, out.before, fired);
    }
    return std::ranges::copy(out.enabled, first).out;
}

void SuccessorGenerator::fire_by_rule(const Word* key, std::size_t end, bool all, Successors& out) const {
    if (!unpacks_) packing_.unpack(key, out.before);
    const net::MarkingRule rule(*net_, out.before);
    for (std::size_t i = out.size; i < end; ++i) {
        if (!all && has_effects_[out.transitions[i]] != 0) continue;
        rule.fire(out.transitions[i], out.after);
        if (packing_.pack(out.after, out.keys.data() + i * packing_.words())) continue;
        out.needed.resize(out.after.size());
        for (PlaceId p = 0; p < out.after.size(); ++p) out.needed[p] = std::max(out.needed[p], out.after[p]);
    }
}

}  // namespace pnsim::statespace
