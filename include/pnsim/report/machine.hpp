// Machines, and what is found about them, as text. docs/guides/automata.md describes it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/model/machine.hpp"
#include "pnsim/report/report.hpp"
#include "pnsim/results/machine.hpp"

namespace pnsim {

/// A line about the machine, and its matrices with a row for each state.
[[nodiscard]] std::string as_table(const Machine& machine, const TableOptions& options = {});
/// Returns only the line about the machine.
[[nodiscard]] std::string summary_of(const Machine& machine);
[[nodiscard]] std::string as_table(const Machine& machine, const MachineDescription& found,
                                   const TableOptions& options = {});
/// `machine` is the one that was minimised.
[[nodiscard]] std::string as_table(const Machine& machine, const Equivalence& found, const TableOptions& options = {});
/// `acceptor` is the one that was determinised, and `machine` the one that was reduced to `result`.
[[nodiscard]] std::string as_table(const Machine& acceptor, const SubsetSteps& found, const TableOptions& options = {});
[[nodiscard]] std::string as_table(const Machine& machine, const Machine& result, const ClosedCover& found,
                                   const TableOptions& options = {});
[[nodiscard]] std::string as_table(const Comparison& found, const TableOptions& options = {});

/// What the JSON of a machine includes beside its description.
struct MachineJsonOptions {
    bool moves = false;  ///< Whether every move is listed.
    /// For a result of `minimize`: the machine that it came from, and its classes.
    const Machine* original = nullptr;
    const Equivalence* equivalence = nullptr;
    /// In place of the classes: for a result of `determinize`, or of `minimize_with_dont_cares`.
    const SubsetSteps* subsets = nullptr;
    const ClosedCover* cover = nullptr;
};

[[nodiscard]] std::string as_json(const Machine& machine, const MachineDescription& found, const Notes& notes,
                                  const MachineJsonOptions& options = {});
[[nodiscard]] std::string as_json(const Comparison& found);
[[nodiscard]] std::string regex_as_json(std::string_view pattern, const Notes& notes);
/// Returns the names of the states as a JSON array.
[[nodiscard]] std::string as_json_states(const Machine& machine, std::span<const std::uint32_t> states);
/// Returns the name as a JSON string, or null if it is empty.
[[nodiscard]] std::string as_json_name(std::string_view name);

/// A line about where a run ended.
[[nodiscard]] std::string ending_of(std::uint64_t steps, std::string_view state, std::string_view output);
/// The same for an acceptor that is in that set of states, with its verdict.
[[nodiscard]] std::string ending_of(std::uint64_t steps, const Machine& acceptor,
                                    std::span<const std::uint32_t> states);

/// Formats the steps of a run one line at a time, so that the input word may be of any length.
class StepTable {
public:
    enum class Style : bool { aligned, csv };

    StepTable(const Machine& machine, Style style);
    /// For an acceptor that starts in that set of states.
    StepTable(const Machine& acceptor, std::span<const std::uint32_t> states, Style style);

    /// The headings, and step 0: the start, with a Moore machine's first output.
    [[nodiscard]] const std::string& header() const { return header_; }
    /// Appends the line of the next step.
    void add(std::string& text, std::string_view input, std::string_view state, std::string_view output);
    void add(std::string& text, std::string_view input, const Machine& acceptor, std::span<const std::uint32_t> states);

private:
    void add_set(std::string& text, std::string_view input, const Machine& acceptor,
                 std::span<const std::uint32_t> states) const;
    void add_line(std::string& text, std::string_view step, std::string_view input, std::string_view state,
                  std::string_view output) const;

    Style style_;
    std::size_t input_width_;
    std::size_t state_width_;
    std::uint64_t steps_ = 0;
    std::string header_;
};

}  // namespace pnsim
