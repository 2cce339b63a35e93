// The commands of `pnsim fsm`, and what info, convert and draw need for machines.
#pragma once

#include "command.hpp"
#include "pnsim/automata/operations.hpp"
#include "pnsim/formats/machine.hpp"
#include "pnsim/report/machine.hpp"

namespace pnsim::cli {

/// The commands whose names begin with "fsm ".
[[nodiscard]] std::vector<Command> machine_commands();
[[nodiscard]] Command machine_run_command();

[[nodiscard]] Option start_option();
[[nodiscard]] Option layout_option();
/// Returns `own`, followed by the options that every command on a machine has.
[[nodiscard]] std::vector<Option> with_machine_options(std::vector<Option> own);

/// Loads the machine that the first operand names.
[[nodiscard]] Machine first_machine(const Arguments& arguments);
/// Returns the machine with the start state that the options name, if they name one.
[[nodiscard]] Machine started(Machine machine, const Arguments& arguments);

[[nodiscard]] Exit info(const Machine& machine, const Arguments& arguments);
/// Writes the file that -o names, if any. Returns `notes`, followed by any notes about that file.
[[nodiscard]] Notes save(const Machine& machine, Notes notes, const Arguments& arguments);

}  // namespace pnsim::cli
