// The files that run, solve and sweep write beside their answer.
#pragma once

#include <functional>

#include "command.hpp"
#include "output_file.hpp"
#include "pnsim/experiment/run.hpp"
#include "pnsim/report/page.hpp"

namespace pnsim::cli {

[[nodiscard]] std::vector<Option> with_page_options(std::vector<Option> own);
/// The option that `load_model` and `write_pages` read for one set of results. A sweep has goals of its own.
[[nodiscard]] Option goal_option();

/// Throws Error if an output cannot be written, so that the user learns of it before the work starts.
void check_outputs(const Arguments& arguments);

/// Writes the file that the option names, if it is given.
void write_output(const Arguments& arguments, const std::string& option, const std::function<std::string()>& text);

/// Makes the illustrations for a page. They include the picture of the net if --html is given.
[[nodiscard]] Illustrations illustrations_of(const Net& net, const RunOptions& options, const Results& results,
                                             const Arguments& arguments);
[[nodiscard]] PageOptions page_options(const Arguments& arguments);

/// Writes the files of --html and --plot, and then adds a note on each --goal for the terminal.
void write_pages(const Net& net, const RunOptions& options, Results& results, const Arguments& arguments);

/// Describes the options that changed the model, for Provenance::changes.
[[nodiscard]] std::string changes_in(const Arguments& arguments);

}  // namespace pnsim::cli
