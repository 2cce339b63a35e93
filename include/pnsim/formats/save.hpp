// Writes nets as text in each of the formats that pnsim reads.

#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim {

enum class Format : std::uint8_t { pnml, text, csv, tsv };

/// The format that the extension names: .pnml or .xml, .pn, .csv or .tsv. Throws Error for any other.
[[nodiscard]] Format format_of(const std::filesystem::path& file);

/// Optional help for the writers.
struct WriteOptions {
    /// Gives the value of a constant expression. With it, PNML's standard labels show other tools the markings and
    /// weights that depend on parameters.
    std::function<std::optional<double>(const Expression&)> value_of;
};

/// The text of a file, with notes on what was lost in writing it.
struct Written {
    std::string text;
    Notes notes;  ///< what the format could not hold
};

/// The net must be flat. Reading the text gives a net with the same firings.
[[nodiscard]] Written write_net(const Net& net, Format format, const WriteOptions& options = {});

}  // namespace pnsim
