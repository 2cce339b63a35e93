// Selects the few figures by which results are compared in tables, charts and differences.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/results/results.hpp"

namespace pnsim {

/// The kinds of figure that can be a key figure.
enum class FigureKind : std::uint8_t {
    measure,
    arrival_rate,
    loss,
    population,
    sojourn,
    tokens,
    wait,
    throughput,
    busy
};

/// Returns an identifier that is unique within a net, such as "sojourn jobs". Residuals::figure holds these.
[[nodiscard]] std::string figure_id(FigureKind kind, std::string_view owner);

/// One figure of a measure, flow or node. It points into the results, which must outlive it.
struct KeyFigure {
    FigureKind kind = FigureKind::measure;
    std::string_view owner;
    const Estimate* value = nullptr;

    [[nodiscard]] std::string id() const { return figure_id(kind, owner); }
    /// Returns the heading of its column, such as "jobs W".
    [[nodiscard]] std::string heading() const;
};

/// Returns the measures, then the figures of each flow, then those of each node if `nodes` is set or there is no flow.
[[nodiscard]] std::vector<KeyFigure> key_figures(const Breakdown& results, bool nodes = false);

}  // namespace pnsim
