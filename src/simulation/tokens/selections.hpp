// Remembers which conditions of a place a customer meets, so that they are not worked out again for another like it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "simulation/engine/customer_tables.hpp"

namespace pnsim::simulation {

/// Packs some attributes into one small number, or returns `none` unless they are whole and small enough.
[[nodiscard]] inline std::uint32_t small_code_of(const std::vector<std::uint32_t>& attributes, const double* values) {
    constexpr std::array<std::uint32_t, 8> bits_each{14, 14, 6, 4, 3, 2, 2, 2};
    if (attributes.size() >= bits_each.size()) return none;
    const std::uint32_t bits = bits_each[attributes.size()];
    std::uint32_t code = 0;
    for (const std::uint32_t attribute : attributes) {
        const double value = values[attribute];
        if (!(value >= 0 && value < static_cast<std::int32_t>(1U << bits))) return none;
        const auto whole = static_cast<std::int32_t>(value);
        if (whole != value) return none;
        code = code << bits | static_cast<std::uint32_t>(whole);
    }
    return code;
}

/// What follows from meeting just some of the filters of a place.
struct Selection {
    std::vector<std::uint32_t> lists;  ///< The lists that its token joins, in rising order.
    std::vector<PlaceId> token_counters;
    std::vector<PlaceId> customer_counters;
};

/// The selections of one place. Attributes that choose are mostly small whole numbers, such as a class or a step. Those
/// index a table, so a customer costs one look-up however many conditions there are.
class Selections {
public:
    [[nodiscard]] const Selection& operator[](std::uint32_t index) const { return all_[index]; }

    /// Returns the index of the selection for these attributes. `holds(filter)` works out one condition.
    template <class Holds>
    std::uint32_t find(const PlaceOfCustomers& place, const double* values, const Holds& holds) {
        const std::uint32_t code = place.reads_size ? none : small_code_of(place.deciding, values);
        if (code < by_code_.size() && by_code_[code] != none) [[likely]]
            return by_code_[code];
        return work_out(place, code, holds);
    }

private:
    template <class Holds>
    [[gnu::noinline]] std::uint32_t work_out(const PlaceOfCustomers& place, std::uint32_t code, const Holds& holds) {
        met_.clear();
        for (const Filter& filter : place.filters) met_.push_back(holds(filter) ? '1' : '0');
        return remember(place, code);
    }
    [[gnu::noinline]] std::uint32_t remember(const PlaceOfCustomers& place, std::uint32_t code);

    std::vector<Selection> all_;
    std::vector<std::uint32_t> by_code_;
    std::unordered_map<std::string, std::uint32_t> by_filters_;
    std::string met_;  ///< For each filter, whether the customer at hand meets it.
};

}  // namespace pnsim::simulation
