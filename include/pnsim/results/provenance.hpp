// Records how a result was made.
#pragma once

#include <string>
#include <string_view>

namespace pnsim {

/// What it takes to get the same figures again. It names no folder and no machine.
struct Provenance {
    std::string version;
    std::string model;  ///< a hash of the net with its parameters and data, but not of its name or layout
    /// The options that affect the figures, including the seed, in a fixed form that stored sweeps rely on.
    std::string options;
    std::string changes;  ///< how the net was changed or varied after loading; for the caller to fill in
};

/// Returns the text with each file="a/b.csv" cut to file="b.csv".
[[nodiscard]] std::string without_folders(std::string_view text);

/// Returns the version of the library, such as "1.2.0".
[[nodiscard]] std::string_view version();

}  // namespace pnsim
