// The commands of `pnsim fsm`, and what info, convert and draw need for machines.
#pragma once

#include "command.hpp"
#include "pnsim/automata/operations.hpp"
#include "pnsim/formats/machine.hpp"
#include "pnsim/report/machine.hpp"

namespace pnsim::cli {

/// Their names begin with "fsm ".
[[nodiscard]] std::vector<Command> machine_commands();
[[nodiscard]] Command machine_run_command();

[[nodiscard]] Option start_option();
[[nodiscard]] Option layout_option();
/// Those that every command on a machine has, after its own.
[[nodiscard]] std::vector<Option> with_machine_options(std::vector<Option> own);

/// The one that the first operand names.
[[nodiscard]] Machine first_machine(const Arguments& arguments);
/// With the start that the options name, if they do.
[[nodiscard]] Machine started(Machine machine, const Arguments& arguments);

[[nodiscard]] Exit info(const Machine& machine, const Arguments& arguments);
/// Writes the file that -o names, if any. Returns the notes, and after them those about the file.
[[nodiscard]] std::vector<std::string> save(const Machine& machine, std::vector<std::string> notes,
                                            const Arguments& arguments);

}  // namespace pnsim::cli
