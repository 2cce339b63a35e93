#include "statespace/explicit/packing.hpp"

#include <algorithm>
#include <bit>
#include <queue>

#include "net/structure/conservation.hpp"

namespace pnsim::statespace {
namespace {

constexpr std::uint32_t usable_bits = 63;

std::uint32_t width_for(Tokens tokens) { return static_cast<std::uint32_t>(std::bit_width(static_cast<Word>(tokens))); }

/// Each test may cost a table with an entry for each value of a chunk.
std::uint32_t chunk_width_for(const CompiledNet& net) {
    std::size_t tests = net.places.size();
    for (const net::Transition& transition : net.transitions) tests += transition.tests.size();
    return tests < 20'000 ? 9 : 4;
}

}  // namespace

Packing::Packing(const CompiledNet& net) : net_(&net), chunk_width_(chunk_width_for(net)), homes_(net.places.size()) {
    add_choices();
    add_counts();
    lay_out();
}

// Greedily: the law with the most places that have no field yet goes first.
void Packing::add_choices() {
    const std::vector<net::ConservationLaw> laws = net::conservation_laws(*net_);
    std::priority_queue<std::pair<std::size_t, std::size_t>> queue;
    for (std::size_t i = 0; i < laws.size(); ++i) {
        if (laws[i].total == 1) queue.emplace(laws[i].places.size(), i);
    }
    const std::size_t max_choices = std::size_t{1} << chunk_width_;
    while (!queue.empty()) {
        const auto [promised, law] = queue.top();
        queue.pop();
        std::vector<PlaceId> free;
        for (const net::Weighted& term : laws[law].places) {
            if (term.weight == 1 && homes_[term.index].field == none) free.push_back(term.index);
        }
        if (free.size() < 2) continue;
        if (free.size() < promised) {
            queue.emplace(free.size(), law);
            continue;
        }
        const bool is_whole = free.size() == laws[law].places.size() && free.size() <= max_choices;
        for (std::size_t next = 0; next < free.size();) {
            Field field;
            if (!is_whole) field.choices.push_back(none);
            for (; next < free.size() && field.choices.size() < max_choices; ++next) {
                homes_[free[next]] = {.field = static_cast<std::uint32_t>(fields_.size()),
                                      .unit = field.choices.size()};
                field.choices.push_back(free[next]);
            }
            field.bits.width = width_for(std::ssize(field.choices) - 1);
            fields_.push_back(std::move(field));
        }
    }
}

// A proved bound may be far too high, so it is used only where it costs no second word.
void Packing::add_counts() {
    Marking least(homes_.size(), 1);
    for (const net::Transition& transition : net_->transitions) {
        for (const net::ArcEffect& effect : transition.effects)
            least[effect.place] = std::max(least[effect.place], effect.change());
    }
    std::size_t generous = 0;
    for (const Field& field : fields_) generous += field.bits.width;
    for (PlaceId p = 0; p < homes_.size(); ++p) {
        least[p] = std::max(least[p], net_->places[p].initial);
        if (homes_[p].field == none) generous += width_for(std::max(least[p], net_->places[p].bound));
    }
    for (PlaceId p = 0; p < homes_.size(); ++p) {
        if (homes_[p].field != none) continue;
        homes_[p].field = static_cast<std::uint32_t>(fields_.size());
        const Tokens room = generous <= usable_bits ? std::max(least[p], net_->places[p].bound) : least[p];
        fields_.push_back({.bits = {.width = width_for(room)}, .place = p});
    }
}

// Each widening repacks every state. So a field gets more than it needs, and when that keeps happening, so do the
// others.
Packing Packing::widened(const Marking& needed) const {
    constexpr unsigned patience = 12;
    Packing wider = *this;
    const bool all = ++wider.widenings_ % patience == 0;
    std::uint32_t widest = 0;
    for (const Field& field : fields_) {
        if (field.place == none || width_for(needed[field.place]) <= field.bits.width) continue;
        widest = std::max(widest, width_for(needed[field.place]));
    }
    for (Field& field : wider.fields_) {
        if (field.place == none) continue;
        const std::uint32_t least = width_for(needed[field.place]);
        const std::uint32_t proved = width_for(net_->places[field.place].bound);
        std::uint32_t& width = field.bits.width;
        if (least > width) width = std::max(least, std::min(proved, least + least / 3));
        if (all && width < std::min(widest, proved)) ++width;
    }
    wider.lay_out();
    return wider;
}

void Packing::lay_out() {
    chunks_.clear();
    Bits next;
    std::vector<std::uint32_t> chunk_of_field;
    for (std::uint32_t f = 0; f < fields_.size(); ++f) {
        Bits& bits = fields_[f].bits;
        if (next.shift + bits.width > usable_bits) next = {.word = next.word + 1};
        bits = {next.word, next.shift, bits.width};
        next.shift += bits.width;
        if (bits.shift == 0 || chunks_.back().bits.width + bits.width > chunk_width_) {
            chunks_.push_back({.bits = {bits.word, bits.shift}, .first_field = f, .wide = bits.width > chunk_width_});
        }
        chunks_.back().bits.width += bits.width;
        chunks_.back().end_field = f + 1;
        chunk_of_field.push_back(static_cast<std::uint32_t>(chunks_.size() - 1));
    }
    for (Home& home : homes_) home.chunk = chunk_of_field[home.field];
    words_ = next.word + 1;
}

Tokens Packing::tokens_in_chunk(PlaceId place, Word value) const {
    const Home& home = homes_[place];
    const Field& field = fields_[home.field];
    const Word own = (value >> (field.bits.shift - chunks_[home.chunk].bits.shift)) & field.bits.most();
    return static_cast<Tokens>(field.place == none ? static_cast<Word>(own == home.unit) : own);
}

bool Packing::pack(const Marking& marking, Word* key) const {
    std::fill_n(key, words_, 0);
    for (PlaceId p = 0; p < homes_.size(); ++p) {
        const Bits& bits = fields_[homes_[p].field].bits;
        const Word value = static_cast<Word>(marking[p]) * homes_[p].unit;
        if (value > bits.most()) return false;
        key[bits.word] += value << bits.shift;
    }
    return true;
}

void Packing::unpack(const Word* key, Marking& marking) const {
    marking.assign(homes_.size(), 0);
    for (const Field& field : fields_) {
        const Word value = field.bits.in(key);
        if (field.place != none) {
            marking[field.place] = static_cast<Tokens>(value);
        } else if (field.choices[value] != none) {
            marking[field.choices[value]] = 1;
        }
    }
}

}  // namespace pnsim::statespace
