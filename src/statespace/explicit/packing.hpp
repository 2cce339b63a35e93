// Packs a marking into a few machine words, which are called its key.
#pragma once

#include <cstdint>
#include <vector>

#include "statespace/logic/state_space.hpp"

namespace pnsim::statespace {

using Word = std::uint64_t;

/// Some neighbouring bits of a key.
struct Bits {
    std::uint32_t word = 0;
    std::uint32_t shift = 0;
    std::uint32_t width = 0;

    [[nodiscard]] Word most() const { return (Word{1} << width) - 1; }
    [[nodiscard]] Word in(const Word* key) const { return (key[word] >> shift) & most(); }
};

/// The layout of a key as bit fields. A field holds either the tokens of one place or, for places that share one token
/// by a P-invariant, which of them has it. In both cases the key is linear in the marking, so a firing adds a constant
/// to it. The top bit of each word stays free to catch a carry.
class Packing {
public:
    /// The bits of one place, or of several that share one token.
    struct Field {
        Bits bits;
        PlaceId place = none;
        std::vector<PlaceId> choices;  ///< by value, if `place` is none; a choice of none marks nothing
    };
    /// Neighbouring fields with so few bits together that their value can index a table, or else one wide field.
    struct Chunk {
        Bits bits;
        std::uint32_t first_field = 0;
        std::uint32_t end_field = 0;
        bool wide = false;
    };

    explicit Packing(const CoreNet& net);
    /// Returns a packing with room for that many tokens in each place.
    [[nodiscard]] Packing widened(const Marking& needed) const;

    [[nodiscard]] std::size_t words() const { return words_; }
    [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
    [[nodiscard]] const std::vector<Chunk>& chunks() const { return chunks_; }
    [[nodiscard]] std::uint32_t field_of(PlaceId place) const { return locations_[place].field; }
    [[nodiscard]] std::uint32_t chunk_of(PlaceId place) const { return locations_[place].chunk; }
    /// What one token in the place adds to its field.
    [[nodiscard]] Word unit_of(PlaceId place) const { return locations_[place].unit; }

    /// Returns the tokens of a place, given the value of its chunk.
    [[nodiscard]] Tokens tokens_in_chunk(PlaceId place, Word value) const;
    [[nodiscard]] Tokens tokens(const Word* key, PlaceId place) const {
        return tokens_in_chunk(place, chunks_[chunk_of(place)].bits.in(key));
    }
    /// Returns false if a field is too narrow.
    bool pack(const Marking& marking, Word* key) const;
    void unpack(const Word* key, Marking& marking) const;

private:
    /// Where a place is stored in the key.
    struct Location {
        std::uint32_t field = none;
        std::uint32_t chunk = 0;
        Word unit = 1;
    };

    void add_choices();
    void add_counts();
    void lay_out();

    const CoreNet* net_;
    std::uint32_t chunk_width_;
    std::vector<Field> fields_;
    std::vector<Chunk> chunks_;
    std::vector<Location> locations_;
    std::size_t words_ = 1;
    unsigned widenings_ = 0;
};

}  // namespace pnsim::statespace
