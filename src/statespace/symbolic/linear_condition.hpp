// Recognises the formulas that only join comparisons of weighted sums of tokens, for which diagrams have quick ways.
#pragma once

#include <map>

#include "statespace/symbolic/encoding.hpp"

namespace pnsim::statespace::symbolic {

/// A tree of `and`, `or` and `not`. Its root is the last part.
struct LinearCondition {
    enum class Kind : std::uint8_t { boxes, sum, deadlock, negation, all, any };
    struct Part {
        Kind kind = Kind::boxes;
        /// It holds if all the tests of one of these pass. So none is false, and one without tests is true.
        std::vector<Event> boxes;
        /// It holds if low <= the weighted sum <= high.
        std::map<PlaceId, Tokens> weights;
        Tokens low = 0;
        Tokens high = 0;
        std::vector<std::uint32_t> operands;
    };

    std::vector<Part> parts;
};

/// Returns nothing if the formula has another form, or if with the `most` tokens in each place a sum could leave the
/// whole numbers below 2^30.
[[nodiscard]] std::optional<LinearCondition> as_linear(const net::Formula& formula, const Marking& most);

}  // namespace pnsim::statespace::symbolic
