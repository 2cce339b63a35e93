// Output files that are replaced atomically.
#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

namespace pnsim::cli {

/// Whether the path is a pipe or a device, which cannot be written twice or read back.
[[nodiscard]] bool is_stream(const std::filesystem::path& path);
[[nodiscard]] bool is_standard_output(const std::filesystem::path& path);
/// Throws an Error with the cause that errno holds.
[[noreturn]] void refuse_to_write(const std::filesystem::path& path);

/// A file that appears whole or not at all: it is written under a temporary name, and then renamed. A pipe or a device
/// is written directly, except that a terminal gets no control characters.
class OutputFile {
public:
    /// Throws Error if it cannot be written.
    explicit OutputFile(const std::filesystem::path& path);
    OutputFile(const OutputFile&) = delete;
    OutputFile(OutputFile&&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    OutputFile& operator=(OutputFile&&) = delete;
    ~OutputFile();

    void write(std::string_view text);
    void commit();

private:
    void check() const;

    std::filesystem::path path_;
    std::filesystem::path draft_;  ///< empty when there is none
    std::ofstream file_;
    std::ostream* stream_ = &file_;
    bool is_terminal_ = false;
};

}  // namespace pnsim::cli
