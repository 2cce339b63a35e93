// Keeps a command from writing over a file that it reads, or one of its outputs over another. Files are told apart by
// what they are, so links and other spellings of a path make no difference.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>

#include "command.hpp"

namespace pnsim::cli {

/// Every option, of any command, that names a file to write.
constexpr std::array output_options{"-o",     "--trace", "--customers", "--csv",   "--chosen",   "--results",
                                    "--html", "--plot",  "--states",    "--edges", "--generator"};

/// To be called before each file is read. Throws Error if an option would write it.
void protect_input(const Arguments& arguments, const std::filesystem::path& input);

/// Throws Error if two options write one file.
void keep_outputs_apart(const Arguments& arguments);

/// The output beside which a sweep without --results keeps its finished points, if there is one.
[[nodiscard]] std::optional<std::string> resumable_output(const Arguments& arguments);
[[nodiscard]] inline std::string resume_file_of(const std::string& output) { return output + ".resume"; }

}  // namespace pnsim::cli
