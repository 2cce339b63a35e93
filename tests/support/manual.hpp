// Runs the commands of a page of the manual, and compares what they print with what the page shows.
//
// The commands are the `sh` blocks, and the lines of unlabelled blocks that begin with "pnsim ". Such a line is
// followed by its output, if any is shown. The output of an `sh` block is an unlabelled block right below it.
// A line "..." stands for any lines. Empty lines and the widths of columns do not count.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/shell.hpp"

namespace pnsim::test {

/// Commands, and the output that the page shows for them, which is empty if it shows none.
struct Example {
    std::string commands;
    std::string shown;
};

/// The path is from the top of the source tree.
[[nodiscard]] std::vector<Example> examples_in(const std::filesystem::path& page);

[[nodiscard]] bool is_shown_as(const std::string& printed, const std::string& shown);

/// Runs the examples as one script, after `prelude`, and fails the test for each output that is not as shown.
[[nodiscard]] Reply run_page(const Shell& shell, const std::filesystem::path& page, const std::string& prelude = "");

/// Expects the picture of that name in docs/pictures to have the words of the one that was just drawn. Their positions
/// depend on the version of Graphviz, and are not compared. `run_page` does this for each picture that a page shows.
void expect_picture(const std::string& name, const std::string& drawn);

}  // namespace pnsim::test
