// Reads nets from files.

#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim {

/// How files are opened and decoded. The defaults suit most files.
struct LoadOptions {
    static constexpr std::uintmax_t largest_file = std::uintmax_t{1} << 29U;

    /// An iconv name such as "windows-1251". Empty: what the file's byte-order mark or declaration says, else UTF-8.
    std::string encoding;
    /// The id or name of the net to read, where a file holds several. Empty: the first that has a node.
    std::string net;
    /// For machines in DOT, which only Graphviz parses: pnsim::read_dot, from pnsim/graphviz/machine.hpp.
    Machine (*read_dot)(const std::string& text, const SourcePosition& source) = nullptr;
    /// Is called with each file before it is opened, be it a model, a module, a plan or data. It may throw.
    std::function<void(const std::filesystem::path&)> before_reading;
    /// Set this if the net may get another time_unit after loading. Data with a named unit then keep it, and a net that
    /// has no unit takes theirs.
    bool time_unit_may_change = false;
    /// The rows of a net's matrices are its transitions, and the columns its places, unless names show otherwise.
    bool transpose = false;
};

/// Files of bare numbers, with a row for each place and a column for each transition. Either `pre` and `post`, or
/// `incidence`, must be given; `marking` and `delay` are vectors.
struct MatrixFiles {
    std::filesystem::path pre, post, incidence, inhibitor, read, marking, delay;

    bool operator==(const MatrixFiles&) const = default;
};

// All of these throw Error, with file and line, for what they cannot read or would misread.

/// Reads PNML in any dialect, another tool's own format, matrices or .pn text, with the modules and data files that it
/// names.
[[nodiscard]] Net load_net(const std::filesystem::path& file, const LoadOptions& options = {});
/// Reads a net from memory. `name` serves as its path: in messages, for the extension, and to find other files.
[[nodiscard]] Net read_net(std::string_view bytes, const std::string& name = "net", const LoadOptions& options = {});
[[nodiscard]] Net load_matrices(const MatrixFiles& files, const LoadOptions& options = {});

/// Adds what a .pn file says to a net: settings for its nodes, parameters, flows, measures, and more nodes.
void apply_file(Net& net, const std::filesystem::path& file, const LoadOptions& options = {});

/// Replaces each `file="..."` in the net's expressions by the numbers in that file. Loading already does this, so it is
/// needed only for settings that are made afterwards.
void load_data(Net& net, const std::filesystem::path& folder = {}, const LoadOptions& options = {});

/// The paths, as written, of the data files that an expression names.
[[nodiscard]] std::vector<std::filesystem::path> data_files_in(const Expression& expression);

}  // namespace pnsim
