// The state equation ignores the order of firings. Traps and siphons bring some of it back.
#pragma once

#include <optional>
#include <vector>

#include "statespace/properties/effort.hpp"
#include "statespace/properties/facts.hpp"
#include "statespace/properties/plain_net.hpp"

namespace pnsim::statespace::properties {

/// Every firing sequence meets at least one of these three. An empty list is not met.
struct Requirement {
    std::vector<PlaceId> one_is_marked;  ///< at its end
    std::vector<MoveId> one_fires;
    std::vector<MoveId> none_fires;
};

/// A requirement that a sequence with those firing counts and that last marking would break. Only whether a number is
/// zero matters.
[[nodiscard]] std::optional<Requirement> broken_requirement(const PlainNet& net, const std::vector<Tokens>& counts,
                                                            const Marking& last, Effort& effort);

/// What may still happen after a marking. It assumes that a place which can rise at all can rise as far as any test
/// needs, and likewise fall, so it finds the places that an empty siphon keeps as they are.
class Outlook {
public:
    explicit Outlook(const PlainNet& net) : net_(net) {}

    /// The marking must outlive the answers. If `counts` is given, only the moves with a count may fire.
    void start_at(const Marking& marking, const std::vector<Tokens>* counts = nullptr);

    [[nodiscard]] bool may_rise(PlaceId place) const { return (directions_[place] & rises) != 0; }
    [[nodiscard]] bool may_fall(PlaceId place) const { return (directions_[place] & falls) != 0; }
    /// The value of the formula, if it is the same in the marking and in all that can follow.
    [[nodiscard]] std::optional<bool> lasting_value(Literal formula, const FormulaTable& table) const;

private:
    static constexpr std::uint8_t rises = 1;
    static constexpr std::uint8_t falls = 2;

    void free_waiting_moves(PlaceId place, bool has_risen);

    const PlainNet& net_;
    const Marking* marking_ = nullptr;
    std::vector<std::uint8_t> directions_;
    std::vector<std::uint32_t> failing_tests_;  ///< by move
    std::vector<MoveId> open_;
};

}  // namespace pnsim::statespace::properties
