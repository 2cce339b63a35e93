// `pnsim fsm run`: feeds a word to an automaton, and prints its steps.
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <memory>
#include <system_error>
#include <utility>

#include "machine_commands.hpp"
#include "output_file.hpp"
#include "overwriting.hpp"
#include "pnsim/automata/machine_run.hpp"

namespace pnsim::cli {
namespace {

constexpr std::size_t block = 1U << 20U;

/// Buffers output until the whole input word has proved valid. Text beyond one block waits in a temporary file.
class Spool {
public:
    /// The buffer to which the caller appends.
    std::string& text() {
        if (text_.size() < block) return text_;
        if (!file_) file_.reset(std::tmpfile());
        if (!file_ || std::fwrite(text_.data(), 1, text_.size(), file_.get()) != text_.size() ||
            std::fflush(file_.get()) != 0)
            fail();
        sizes_.push_back(text_.size());
        text_.clear();
        return text_;
    }

    void write_out(const std::function<void(const std::string&)>& write) {
        if (file_) {
            if (std::fseek(file_.get(), 0, SEEK_SET) != 0) fail();
            // The pieces go out as they came in, so that no character is cut in two.
            for (const std::size_t size : sizes_) {
                std::string piece(size, '\0');
                if (std::fread(piece.data(), 1, size, file_.get()) != size) fail();
                write(piece);
            }
        }
        write(text_);
    }

private:
    [[noreturn]] static void fail() {
        throw Error({}, "cannot keep the steps in a temporary file: " + std::generic_category().message(errno),
                    "Free some space, or use -o or --last");
    }

    std::string text_;
    std::vector<std::size_t> sizes_;  ///< of the pieces in the file
    std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, std::fclose};
};

void for_each_input(const Arguments& arguments, const Machine& machine, const TakeInput& take) {
    const std::optional<std::string> path = arguments.text("--word");
    if (path && arguments.operands.size() > 1)
        throw Error({}, "there is a word in the arguments and one in a file", "Give one");
    if (!path) {
        for (std::size_t i = 1; i < arguments.operands.size(); ++i) split_word(arguments.operands[i], machine, take);
        return;
    }
    const SourcePosition source = SourcePosition::in(*path);
    if (path == "-") return read_word(std::cin, source, machine, take);
    std::ifstream file(*path, std::ios::binary);
    if (!file) throw Error(source, "cannot open the file: " + std::generic_category().message(errno), "Check the path");
    read_word(file, source, machine, take);
}

/// Steps a machine with outputs, and says each thing that a Recorder asks of a run.
class OutputStepper {
public:
    explicit OutputStepper(Machine machine) : run_(std::move(machine)) {}

    [[nodiscard]] const Machine& machine() const { return run_.machine(); }
    [[nodiscard]] StepTable table(StepTable::Style style) const { return {machine(), style}; }
    void step(std::string_view input) { output_ = run_.step(input); }
    void add_line(StepTable& table, std::string& text, std::string_view input) const {
        table.add(text, input, state(), output_);
    }
    [[nodiscard]] std::string ending(std::uint64_t steps, bool follows_table) const {
        return follows_table ? "" : ending_of(steps, state(), output_);
    }
    [[nodiscard]] Notes notes() const { return machine().notes; }

    [[nodiscard]] std::string json_state() const { return as_json_name(state()); }
    [[nodiscard]] std::string json_output() const { return as_json_name(output_); }
    [[nodiscard]] std::string json_last_keys() const {
        const Machine& own = machine();
        std::string text = R"(,"last_output":)" + json_output();
        if (own.kind == MachineKind::moore)
            text += R"(,"start_output":)" + as_json_name(own.outputs[own.output[own.start]]);
        return text;
    }

private:
    [[nodiscard]] std::string_view state() const { return run_.name(run_.state()); }

    MachineRun run_;
    std::string_view output_;
};

/// The same for an acceptor. Its state is a set, and its output is whether it accepts.
class SetStepper {
public:
    explicit SetStepper(Machine acceptor) : run_(std::move(acceptor)) {}

    [[nodiscard]] const Machine& machine() const { return run_.machine(); }
    [[nodiscard]] StepTable table(StepTable::Style style) const { return {machine(), run_.states(), style}; }
    void step(std::string_view input) {
        if (unknown_.empty() && machine().inputs.find(input) == Symbols::absent) unknown_ = input;
        run_.step(input);
    }
    void add_line(StepTable& table, std::string& text, std::string_view input) const {
        table.add(text, input, machine(), run_.states());
    }
    [[nodiscard]] std::string ending(std::uint64_t steps, bool /*follows_table*/) const {
        return ending_of(steps, machine(), run_.states());
    }
    [[nodiscard]] Notes notes() const {
        if (unknown_.empty()) return machine().notes;
        return machine().notes + Notes{"The acceptor has no input '" + unknown_ + "', so it rejects the word."};
    }

    [[nodiscard]] std::string json_state() const { return as_json_states(machine(), run_.states()); }
    [[nodiscard]] std::string json_output() const { return run_.accepts() ? "true" : "false"; }
    [[nodiscard]] std::string json_last_keys() const { return R"(,"accepted":)" + json_output(); }

private:
    AcceptorRun run_;
    std::string unknown_;  ///< the first such input
};

/// Runs a machine, and records its steps in each form that the options ask for.
template <class Stepper>
class Recorder {
public:
    Recorder(Machine machine, const Arguments& arguments)
        : run_(std::move(machine)),
          is_json_(arguments.has("--json")),
          lists_steps_(!arguments.has("--last") && !arguments.has("-o")),
          table_(run_.table(arguments.has("-o") ? StepTable::Style::csv : StepTable::Style::aligned)),
          json_start_(run_.json_state()) {
        if (const auto path = arguments.text("-o")) {
            file_.emplace(*path);
            file_->write(table_.header());
        }
    }

    void run(const Arguments& arguments) {
        for_each_input(arguments, run_.machine(), [&](std::string_view input) { step(input); });
        finish();
        print_notes(run_.notes());
    }

private:
    void step(std::string_view input) {
        try {
            run_.step(input);
        } catch (const Error& error) {
            throw std::runtime_error("at step " + std::to_string(steps_ + 1) + ": " + error.what());
        }
        const char* const comma = steps_++ == 0 ? "" : ",";
        if (file_) {
            run_.add_line(table_, lines_, input);
            if (lines_.size() >= block) file_->write(std::exchange(lines_, {}));
        } else if (lists_steps_ && is_json_) {
            outputs_.text().append(comma).append(run_.json_output());
            states_.text().append(comma).append(run_.json_state());
        } else if (lists_steps_) {
            run_.add_line(table_, outputs_.text(), input);
        }
    }

    void finish() {
        if (file_) {
            file_->write(lines_);
            file_->commit();
        }
        if (is_json_) return print_json();
        if (lists_steps_) {
            print(table_.header());
            outputs_.write_out(print);
        }
        print(run_.ending(steps_, lists_steps_));
    }

    void print_json() {
        print(R"({"start":)" + json_start_);
        if (lists_steps_) {
            print(R"(,"outputs":[)");
            outputs_.write_out(print);
            print(R"(],"states":[)");
            states_.write_out(print);
            print("]");
        }
        print(R"(,"steps":)" + std::to_string(steps_) + R"(,"last_state":)" + run_.json_state() +
              run_.json_last_keys() + "}\n");
    }

    Stepper run_;
    bool is_json_;
    bool lists_steps_;
    StepTable table_;
    std::string json_start_;
    std::optional<OutputFile> file_;
    std::string lines_;
    Spool outputs_;  ///< or the table
    Spool states_;
    std::uint64_t steps_ = 0;
};

Exit run_machine(const Arguments& arguments) {
    if (const auto word = arguments.text("--word")) protect_input(arguments, word == "-" ? "/dev/stdin" : *word);
    Machine machine = first_machine(arguments);
    if (machine.is_acceptor()) {
        Recorder<SetStepper>(std::move(machine), arguments).run(arguments);
    } else {
        Recorder<OutputStepper>(std::move(machine), arguments).run(arguments);
    }
    if (arguments.operands.size() == 1 && !arguments.has("--word"))
        print_notes({"The word is empty. Put its inputs after the machine, or name a file of them with --word."});
    return Exit::answer;
}

}  // namespace

Command machine_run_command() {
    return {.name = "fsm run",
            .help = "Step it through a word of inputs",
            .example = "pnsim fsm run pnml/hysteresis.csv high normal low",
            .options = with_machine_options(
                {{"--word", "FILE", "Take the inputs from a file of any length; - is standard input"},
                 {"--last", "", "Show only where the run ends"},
                 {"-o", "FILE", "Write the steps as CSV"}}),
            .execute = run_machine,
            .more_operands = "INPUT..."};
}

}  // namespace pnsim::cli
