// Pictures, by Graphviz. These are in the library pnsim::graphviz, and take turns when called from several threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

#include "pnsim/model/net.hpp"
#include "pnsim/results/picture.hpp"
#include "pnsim/results/reachability.hpp"
#include "pnsim/results/results.hpp"

namespace pnsim {

enum class PictureFormat : std::uint8_t { svg, png, pdf, dot };

/// By the file's extension. Throws Error for any other.
[[nodiscard]] PictureFormat picture_format(const std::filesystem::path& file);

/// What to ask ReachOptions::states_to_draw for. DOT needs no layout, so it can take more.
[[nodiscard]] constexpr std::size_t states_that_fit(PictureFormat format) {
    return format == PictureFormat::dot ? 20'000 : 300;
}

/// The net in the usual notation. Throws Error for a bad model.
[[nodiscard]] Picture draw(const Net& net, PictureFormat format);
/// As SVG for a page: shaded by the load that `results` found in this net, with the bottleneck marked, and without
/// tokens. Of a large net it shows the part around the bottleneck.
[[nodiscard]] Picture draw_load(const Net& given, const Results& results);
/// Reachability::graph, with a legend.
[[nodiscard]] Picture draw(const Reachability& found, PictureFormat format);

}  // namespace pnsim
