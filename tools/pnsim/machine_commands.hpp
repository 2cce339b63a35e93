// The commands of `pnsim fsm`, and what info, convert and draw need for machines.
#pragma once

#include <utility>

#include "command.hpp"
#include "pnsim/automata/operations.hpp"
#include "pnsim/formats/machine.hpp"
#include "pnsim/report/machine.hpp"

namespace pnsim::cli {

/// The commands whose names begin with "fsm ".
[[nodiscard]] std::vector<Command> machine_commands();
[[nodiscard]] std::vector<Command> acceptor_commands();
[[nodiscard]] Command machine_run_command();

[[nodiscard]] Option start_option();
[[nodiscard]] Option layout_option();
[[nodiscard]] Option inputs_option();
[[nodiscard]] Option limit_option();
/// Returns `own`, followed by the options that every command on a machine has.
[[nodiscard]] std::vector<Option> with_machine_options(std::vector<Option> own);
/// The same, and those of a command whose result is a machine.
[[nodiscard]] std::vector<Option> with_result_options(std::vector<Option> own);
[[nodiscard]] AcceptorLimits acceptor_limits(const Arguments& arguments);

/// Loads the machine that the first operand names.
[[nodiscard]] Machine first_machine(const Arguments& arguments);
[[nodiscard]] std::pair<Machine, Machine> both_machines(const Arguments& arguments);
/// Returns the acceptor with the inputs that the options name, if they name any.
[[nodiscard]] Machine over_named_inputs(Machine machine, const Arguments& arguments);
/// Returns the machine with the start state that the options name, if they name one.
[[nodiscard]] Machine started(Machine machine, const Arguments& arguments);

[[nodiscard]] Exit info(const Machine& machine, const Arguments& arguments);
/// Saves and prints a command's resulting machine. `notes` come from the machines that it was made from.
[[nodiscard]] Exit give(const Machine& result, const Notes& notes, const Arguments& arguments,
                        MachineJsonOptions origin = {});
/// Loads two machines, and prints what `relate` finds about them.
[[nodiscard]] Exit answer_about_both(const Arguments& arguments,
                                     const std::function<Comparison(const Machine&, const Machine&)>& relate);
[[nodiscard]] Notes operator+(Notes first, const Notes& second);
/// Writes the file that -o names, if any. Returns `notes`, followed by any notes about that file.
[[nodiscard]] Notes save(const Machine& machine, Notes notes, const Arguments& arguments);

}  // namespace pnsim::cli
