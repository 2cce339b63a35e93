#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "pnsim/model/net.hpp"

namespace pnsim {

struct LoadOptions {
    static constexpr std::uintmax_t largest_file = std::uintmax_t{1} << 29U;

    /// An iconv name such as "windows-1251". Empty: what the file's byte-order mark or declaration says, else UTF-8.
    std::string encoding;
    /// The id or name of the net to read, where a file holds several. Empty: the first that has a node.
    std::string net;
};

/// Both throw Error, with file and line, for what they cannot read or would misread.
[[nodiscard]] Net load_net(const std::filesystem::path& file, const LoadOptions& options = {});
/// `name` stands for the file in messages.
[[nodiscard]] Net read_net(std::string_view bytes, const std::string& name = "net", const LoadOptions& options = {});

}  // namespace pnsim
