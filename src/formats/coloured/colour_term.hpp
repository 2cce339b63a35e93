// The sorts and terms of symmetric nets (ISO/IEC 15909-2), and their values under a binding.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim::formats::coloured {

/// A colour is its position among those of its sort. In a product, the last component changes fastest.
using Colour = std::int64_t;

/// An enumeration, a range of whole numbers, a partition, the truth values or the dot.
struct BasicSort {
    std::string name;
    Colour size = 1;
    std::vector<std::string> labels;  ///< empty for a range
    std::int64_t start = 0;           ///< of a range
    /// For a partition, the sort that it divides, and for each colour of that, the element that it belongs to.
    const BasicSort* divided = nullptr;
    std::vector<Colour> element_of;

    [[nodiscard]] bool is_range() const { return labels.empty(); }
};

/// A product of basic sorts. Nested products are flattened, which changes the position of no colour.
struct Sort {
    std::vector<const BasicSort*> components;

    bool operator==(const Sort&) const = default;
    [[nodiscard]] Colour size() const;
    /// "Process * Lock", for a message.
    [[nodiscard]] std::string name() const;
    /// "red, 2".
    [[nodiscard]] std::string label(Colour colour) const;
};

struct Variable {
    std::string name;
    Sort sort;
};

/// A colour for each variable of the net. Only those of one transition matter at a time.
using Binding = std::vector<Colour>;

/// The colours in rising order, each with a count above zero.
using Multiset = std::vector<std::pair<Colour, Tokens>>;

/// A term whose sorts have been checked. A truth value is a colour, 0 or 1, and a number has a sort without components.
struct ColourTerm {  // NOLINT(misc-no-recursion): the reader limits the depth.
    enum class Kind : std::uint8_t {
        constant,  ///< `value`
        variable,  ///< the one with the index `value`
        shift,     ///< `value` steps further round the sort
        tuple,
        element_of,  ///< the element of the partition that its operand belongs to
        negation,
        conjunction,
        disjunction,
        equal,  ///< of colours or multisets
        less,   ///< the first operand plus `value` is below the second
        contains,
        cardinality,
        count_of,  ///< how often the second operand is in the first
        // The kinds from here on are multisets, and so is a tuple that has one among its operands.
        all,
        members,  ///< the colours in the element `value` of the partition, which is the sort of its operand
        sum,
        difference,
        multiple,  ///< the first operand is a number
    };

    Kind kind = Kind::constant;
    Sort sort;
    std::int64_t value = 0;
    std::vector<ColourTerm> operands;
    bool is_multiset = false;

    bool operator==(const ColourTerm&) const = default;  // NOLINT(misc-no-recursion): as above.
};

/// Adds the indices of the term's variables, and keeps the list sorted and free of repeats.
void add_variables(const ColourTerm& term, std::vector<std::size_t>& variables);

/// Evaluates terms, and counts that work so that a net which is too large to unfold is refused quickly.
class Evaluator {
public:
    static constexpr std::int64_t most_steps = 200'000'000;
    static constexpr Colour largest_multiset = 1'000'000;

    /// The errors point at `position`.
    void work_on(const SourcePosition& position) { position_ = position; }
    void spend(std::int64_t steps);

    /// The term must not be a multiset.
    [[nodiscard]] Colour colour(const ColourTerm& term, const Binding& binding);
    /// A single colour counts once.
    [[nodiscard]] Multiset multiset(const ColourTerm& term, const Binding& binding);

private:
    [[nodiscard]] Multiset product(const ColourTerm& tuple, const Binding& binding);
    [[nodiscard]] Multiset sum(const ColourTerm& term, const Binding& binding);
    [[nodiscard]] Tokens checked(__int128_t count) const;
    void make_room(Colour colours);

    SourcePosition position_;
    std::int64_t steps_ = 0;
};

[[nodiscard]] Tokens count_in(const Multiset& multiset, Colour colour);

/// The hint of each refusal of a net that is too large.
constexpr const char* hint_to_shrink = "Give its sorts fewer colours";

}  // namespace pnsim::formats::coloured
