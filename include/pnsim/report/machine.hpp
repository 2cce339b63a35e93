// Machines, and what is found about them, as text. docs/automata.md describes it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/model/machine.hpp"
#include "pnsim/report/report.hpp"
#include "pnsim/results/machine.hpp"

namespace pnsim {

/// A line about the machine, and its matrices with a row for each state.
[[nodiscard]] std::string as_table(const Machine& machine, const TableOptions& options = {});
/// The line alone.
[[nodiscard]] std::string summary_of(const Machine& machine);
[[nodiscard]] std::string as_table(const Machine& machine, const MachineDescription& found,
                                   const TableOptions& options = {});
/// `machine` is the one that was minimised.
[[nodiscard]] std::string as_table(const Machine& machine, const Equivalence& found, const TableOptions& options = {});
[[nodiscard]] std::string as_table(const Comparison& found, const TableOptions& options = {});

struct MachineJsonOptions {
    bool moves = false;  ///< list them all
    /// For a result of `minimize`: the machine that it came from, and its classes.
    const Machine* original = nullptr;
    const Equivalence* equivalence = nullptr;
};

[[nodiscard]] std::string as_json(const Machine& machine, const MachineDescription& found,
                                  const std::vector<std::string>& notes, const MachineJsonOptions& options = {});
[[nodiscard]] std::string as_json(const Comparison& found);
/// A JSON string, or null for no name.
[[nodiscard]] std::string as_json_name(std::string_view name);

/// A line about where a run ended.
[[nodiscard]] std::string ending_of(std::uint64_t steps, std::string_view state, std::string_view output);

/// The steps of a run, a line at a time, so that a word may be of any length.
class StepTable {
public:
    enum class Style : bool { aligned, csv };

    StepTable(const Machine& machine, Style style);

    /// The headings, and step 0: the start, with a Moore machine's first output.
    [[nodiscard]] const std::string& header() const { return header_; }
    /// Appends the line of the next step.
    void add(std::string& text, std::string_view input, std::string_view state, std::string_view output);

private:
    void add_line(std::string& text, std::string_view step, std::string_view input, std::string_view state,
                  std::string_view output) const;

    Style style_;
    std::size_t input_width_;
    std::size_t state_width_;
    std::uint64_t steps_ = 0;
    std::string header_;
};

}  // namespace pnsim
