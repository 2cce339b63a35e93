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

/// `tikz` is a TikZ picture to put in a LaTeX document, and `latex` a whole document with that picture.
enum class PictureFormat : std::uint8_t { svg, png, pdf, dot, tikz, latex };

/// How a picture looks. Each kind of picture ignores the options that are not about it.
struct DrawOptions {
    bool arrange = false;       ///< lay a net out anew, even if it has positions
    bool whole_labels = false;  ///< show every setting as it was written, and every move and marked place
    bool black_and_white = false;
    bool caption = true;  ///< without it, the key that is needed to read the picture still stays
    bool tree = false;    ///< unfold a graph of markings into its reachability or coverability tree
};

/// By the file's extension. Throws Error for any other.
[[nodiscard]] PictureFormat picture_format(const std::filesystem::path& file);

/// What to ask ReachOptions::states_to_draw for. DOT needs no layout, so it can take more.
[[nodiscard]] constexpr std::size_t states_that_fit(PictureFormat format) {
    return format == PictureFormat::dot ? 20'000 : 300;
}

/// The net in the usual notation. Throws Error for a bad model.
[[nodiscard]] Picture draw(const Net& net, PictureFormat format, const DrawOptions& options = {});
/// As SVG for a page: shaded by the load that `results` found in this net, with the bottleneck marked, and without
/// tokens. Of a large net it shows the part around the bottleneck.
[[nodiscard]] Picture draw_load(const Net& given, const Results& results);
/// Reachability::graph, with its key.
[[nodiscard]] Picture draw(const Reachability& found, PictureFormat format, const DrawOptions& options = {});

}  // namespace pnsim
