// Helpers that the tables, JSON and drawings of state machines share.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/model/machine.hpp"
#include "pnsim/report/report.hpp"
#include "pnsim/results/machine.hpp"

namespace pnsim::report {

/// Returns "Mealy machine", "Moore machine", "Machine of the second kind" or "Acceptor".
[[nodiscard]] std::string title_of(const Machine& machine);

/// Returns the name in printable form, or a dash if it is empty.
[[nodiscard]] std::string shown(std::string_view name);

/// Returns the states in each of the first `max_classes` classes.
[[nodiscard]] std::vector<std::vector<std::uint32_t>> members_of(const Partition& partition, std::size_t max_classes);

/// The names of the first `most` states, with commas between them.
[[nodiscard]] std::string names_of(const Machine& machine, std::span<const std::uint32_t> states, std::size_t most);
/// The line that says how many of something a table leaves out; empty if it has them all.
[[nodiscard]] std::string omitted_line(std::size_t all, std::size_t listed_here, const std::string& noun,
                                       const TableOptions& options);

/// The name of an input in printable form, or ε. It is in quotes if an acceptor's input could be mistaken in a list of
/// them.
[[nodiscard]] std::string shown_input(const Machine& machine, InputIndex input);
/// "{p, q}" or "∅".
[[nodiscard]] std::string set_text(const Machine& acceptor, std::span<const std::uint32_t> states, std::size_t most);

// The parts of `summary_of` and `as_table` that are for acceptors.
[[nodiscard]] std::string acceptor_summary(const Machine& acceptor);
[[nodiscard]] std::string acceptor_moves(const Machine& acceptor, const TableOptions& options);
[[nodiscard]] std::string acceptor_properties(const Machine& acceptor, const MachineDescription& found,
                                              const TableOptions& options);
[[nodiscard]] std::string language_verdict(const Comparison& found, const TableOptions& options);

}  // namespace pnsim::report
