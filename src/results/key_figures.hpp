// The figures by which results are set side by side: in tables, charts and differences.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/results/results.hpp"

namespace pnsim {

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

/// As Residuals::figure has it, such as "sojourn jobs". No two figures of a net have the same.
[[nodiscard]] std::string figure_id(FigureKind kind, std::string_view owner);

/// It points into the results.
struct KeyFigure {
    FigureKind kind = FigureKind::measure;
    std::string_view owner;
    const Estimate* value = nullptr;

    [[nodiscard]] std::string id() const { return figure_id(kind, owner); }
    /// Such as "jobs W".
    [[nodiscard]] std::string heading() const;
};

/// The measures, then the figures of each flow, then those of each node if `nodes` is set or there is no flow.
[[nodiscard]] std::vector<KeyFigure> key_figures(const Breakdown& results, bool nodes = false);

}  // namespace pnsim
