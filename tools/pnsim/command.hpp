// What the commands share: how a model is named and changed, and how answers are printed.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/analysis/reach.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/model/net.hpp"
#include "pnsim/report/report.hpp"

namespace pnsim::cli {

/// The program's exit status.
enum class Exit : int { answer = 0, check_failed = 1, bad_input = 2, partial = 3 };

/// An option as --help, the man page and completion describe it.
struct Option {
    std::string name;
    std::string value;  ///< what the help calls its value; empty for a flag
    std::string help;
    bool repeats = false;
};

/// The options and operands that were given, as text. They are parsed here, because CLI11's own parsers accept -1 for a
/// count and nan for a fraction.
class Arguments {
public:
    std::vector<std::string> operands;
    std::map<std::string, std::vector<std::string>> options;

    /// The model's file; empty if it is given by options alone.
    [[nodiscard]] std::string model() const { return operands.empty() ? "" : operands.front(); }
    [[nodiscard]] bool has(const std::string& option) const { return !all(option).empty(); }
    [[nodiscard]] const std::vector<std::string>& all(const std::string& option) const;
    [[nodiscard]] std::optional<std::string> text(const std::string& option) const;
    /// Accepts both 1000 and 1e3.
    [[nodiscard]] std::optional<std::uint64_t> count(const std::string& option) const;
    /// Accepts both 0.95 and 95%.
    [[nodiscard]] std::optional<double> fraction(const std::string& option) const;
    /// A constant expression over the net's parameters, which may have a unit.
    [[nodiscard]] std::optional<double> time(const std::string& option, const Net& net) const;
};

/// A subcommand: its help, its options and the function that carries it out.
struct Command {
    std::string name;
    std::string help;
    std::string example;
    std::vector<Option> options;
    std::function<Exit(const Arguments&)> execute;
    Option operand{"MODEL", "", "A model file"};
    std::string more_operands;  ///< what the help calls those after the model, if it takes any
};

[[nodiscard]] Command run_command();
[[nodiscard]] Command solve_command();
[[nodiscard]] Command fit_command();
[[nodiscard]] Command queue_command();
[[nodiscard]] Command sweep_command();
[[nodiscard]] Command info_command();
[[nodiscard]] Command convert_command();
[[nodiscard]] Command structure_command();

[[nodiscard]] Exit run(const Net& net, const Arguments& arguments);
[[nodiscard]] Exit info(const Net& net, const Arguments& arguments);

/// Returns `own`, followed by the options that every command on a model has.
[[nodiscard]] std::vector<Option> with_model_options(std::vector<Option> own);
/// Returns `own`, followed by the options that `search_limits` reads.
[[nodiscard]] std::vector<Option> with_search_limits(std::vector<Option> own);
[[nodiscard]] SearchLimits search_limits(const Arguments& arguments);
/// The option that limits the searches in a net's structure, and the limit that it gives if it is there.
[[nodiscard]] Option work_limit_option();
[[nodiscard]] std::optional<std::uint64_t> work_limit(const Arguments& arguments);
/// Loads the model that the operand names, applies the options' changes, and flattens it.
[[nodiscard]] Net load_model(const Arguments& arguments);
/// The same as `load_model`, but it leaves loops and modules as written, and reads no data files.
[[nodiscard]] Net load_unexpanded_model(const Arguments& arguments);
[[nodiscard]] LoadOptions load_options(const Arguments& arguments);
/// Loads the model, and calls the function for a net or the one for a machine. A net is as `load_model` returns it.
[[nodiscard]] Exit with_model(const Arguments& arguments, const std::function<Exit(Net)>& of_net,
                              const std::function<Exit(Machine)>& of_machine);

/// Writes a flat net in the format that the file's extension names, and prints what that format cannot hold.
void write_net_file(const Net& net, const std::string& path);
/// Writes the file of --csv: the figures by interval with --every, and otherwise a long table.
void write_figures(Results& results, const Arguments& arguments);

/// Splits "name=value". `example` shows what the option wants.
[[nodiscard]] std::pair<std::string, std::string> split_assignment(const std::string& option, const std::string& text,
                                                                   const std::string& example);
[[nodiscard]] std::uint64_t parse_count(const std::string& option, const std::string& text);

/// Puts the flags into a message or notes of the library. Whatever the program shows of those must pass through it.
extern const OptionSpelling with_flags;
[[nodiscard]] TableOptions table_options(const Arguments& arguments);

/// Writes to standard output with control characters escaped. The text must not end inside a UTF-8 character. Throws
/// Error if the write fails.
void print(const std::string& text);
void print_notes(const Notes& notes);

/// Prints the answer on standard output in the form that the options ask for, and its notes on standard error.
template <class Answer>
void print_answer(Answer& answer, const Arguments& arguments) {
    answer.notes = with_flags(std::move(answer.notes));
    print(arguments.has("--json") ? as_json(answer) : as_table(answer, table_options(arguments)));
    print_notes(answer.notes);
}

}  // namespace pnsim::cli
