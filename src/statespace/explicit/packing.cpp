// Chooses the bit fields of a packed marking, and converts between markings and keys.
#include "statespace/explicit/packing.hpp"

#include <algorithm>
#include <bit>
#include <queue>

#include "net/structure/conservation.hpp"

namespace pnsim::statespace {
namespace {

constexpr std::uint32_t usable_bits = 63;

std::uint32_t width_for(Tokens tokens) { return static_cast<std::uint32_t>(std::bit_width(static_cast<Word>(tokens))); }

/// Returns the most bits in a chunk. Each test may need a table with an entry for each value of a chunk, so large nets
/// get narrow chunks.
std::uint32_t chunk_width_for(const CoreNet& net) {
    std::size_t tests = net.places.size();
    for (const net::Transition& transition : net.transitions) tests += transition.tests.size();
    return tests < 20'000 ? 9 : 4;
}

}  // namespace

Packing::Packing(const CoreNet& net) : net_(&net), chunk_width_(chunk_width_for(net)), locations_(net.places.size()) {
    add_choices();
    add_counts();
    lay_out();
}

// Places that share one token by a P-invariant get one field, which says which of them has it. The invariants are
// chosen greedily: the one with the most places that have no field yet goes first.
void Packing::add_choices() {
    const std::vector<net::ConservationLaw> laws = net::conservation_laws(*net_);
    std::priority_queue<std::pair<std::size_t, std::size_t>> queue;
    for (std::size_t i = 0; i < laws.size(); ++i) {
        if (laws[i].total == 1) queue.emplace(laws[i].places.size(), i);
    }
    const std::size_t max_choices = std::size_t{1} << chunk_width_;
    while (!queue.empty()) {
        const auto [queued_size, law] = queue.top();
        queue.pop();
        std::vector<PlaceId> free;
        for (const net::Weighted& term : laws[law].places) {
            if (term.weight == 1 && locations_[term.index].field == none) free.push_back(term.index);
        }
        if (free.size() < 2) continue;
        if (free.size() < queued_size) {
            queue.emplace(free.size(), law);
            continue;
        }
        const bool is_whole = free.size() == laws[law].places.size() && free.size() <= max_choices;
        for (std::size_t next = 0; next < free.size();) {
            Field field;
            if (!is_whole) field.choices.push_back(none);
            for (; next < free.size() && field.choices.size() < max_choices; ++next) {
                locations_[free[next]] = {.field = static_cast<std::uint32_t>(fields_.size()),
                                          .unit = field.choices.size()};
                field.choices.push_back(free[next]);
            }
            field.bits.width = width_for(std::ssize(field.choices) - 1);
            fields_.push_back(std::move(field));
        }
    }
}

// Every other place gets a field that counts its tokens. A structural bound may be far too high, so fields are sized by
// the bounds only if the key then still fits into one word.
void Packing::add_counts() {
    Marking least(locations_.size(), 1);
    for (const net::Transition& transition : net_->transitions) {
        for (const net::ArcEffect& effect : transition.effects)
            least[effect.place] = std::max(least[effect.place], effect.change());
    }
    std::size_t bits_by_bounds = 0;
    for (const Field& field : fields_) bits_by_bounds += field.bits.width;
    for (PlaceId p = 0; p < locations_.size(); ++p) {
        least[p] = std::max(least[p], net_->places[p].initial);
        if (locations_[p].field == none) bits_by_bounds += width_for(std::max(least[p], net_->places[p].bound));
    }
    for (PlaceId p = 0; p < locations_.size(); ++p) {
        if (locations_[p].field != none) continue;
        locations_[p].field = static_cast<std::uint32_t>(fields_.size());
        const Tokens room = bits_by_bounds <= usable_bits ? std::max(least[p], net_->places[p].bound) : least[p];
        fields_.push_back({.bits = {.width = width_for(room)}, .place = p});
    }
}

// Each widening repacks every state, so a field that overflows gets more bits than it needs. If widenings keep coming,
// the other fields get a bit more too.
Packing Packing::widened(const Marking& needed) const {
    constexpr unsigned widenings_until_all_grow = 12;
    Packing wider = *this;
    const bool all = ++wider.widenings_ % widenings_until_all_grow == 0;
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
    for (Location& location : locations_) location.chunk = chunk_of_field[location.field];
    words_ = next.word + 1;
}

Tokens Packing::tokens_in_chunk(PlaceId place, Word value) const {
    const Location& location = locations_[place];
    const Field& field = fields_[location.field];
    const Word own = (value >> (field.bits.shift - chunks_[location.chunk].bits.shift)) & field.bits.most();
    return static_cast<Tokens>(field.place == none ? static_cast<Word>(own == location.unit) : own);
}

bool Packing::pack(const Marking& marking, Word* key) const {
    std::fill_n(key, words_, 0);
    for (PlaceId p = 0; p < locations_.size(); ++p) {
        const Bits& bits = fields_[locations_[p].field].bits;
        const Word value = static_cast<Word>(marking[p]) * locations_[p].unit;
        if (value > bits.most()) return false;
        key[bits.word] += value << bits.shift;
    }
    return true;
}

void Packing::unpack(const Word* key, Marking& marking) const {
    marking.assign(locations_.size(), 0);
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
