// The one derivation of a report's figures, for estimates and exact values alike.
#pragma once

#include "metrics/measurements.hpp"
#include "net/semantics/compiled_net.hpp"

namespace pnsim::metrics {

/// Fills in the flows, places, transitions, measures and the end time, and adds the notes that bear on them.
void derive(const net::CompiledNet& net, const Measurements& measured, Results& results);

/// How one figure of the report follows from the measurements. A simulation needs this for a figure in a measure, whose
/// interval depends on how its parts vary together.
struct Quotient {
    /// The last four name functions of Measurements. The flow of the last two is that of `topic`.
    enum class Kind : std::uint8_t { unknown, zero, ratio, rate, time_per_customer, loss };
    Kind kind = Kind::unknown;
    Sum numerator;
    Sum denominator;
    Topic topic;
};

/// For each of the net's statistics that repeats a figure of the report, how that is found. The list is empty if none
/// does.
[[nodiscard]] std::vector<Quotient> quotients_of_statistics(const net::CompiledNet& net, const Measurements& measured);
[[nodiscard]] Estimate estimate_of(const Quotient& quotient, const Measurements& measured);

}  // namespace pnsim::metrics
