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

/// Runs a machine, and records its steps in each form that the options ask for.
class Recorder {
public:
    explicit Recorder(const Arguments& arguments)
        : run_(first_machine(arguments)),
          is_json_(arguments.has("--json")),
          lists_steps_(!arguments.has("--last") && !arguments.has("-o")),
          table_(machine(), arguments.has("-o") ? StepTable::Style::csv : StepTable::Style::aligned) {
        if (const auto path = arguments.text("-o")) {
            file_.emplace(*path);
            file_->write(table_.header());
        }
    }

    [[nodiscard]] const Machine& machine() const { return run_.machine(); }

    void step(std::string_view input) {
        try {
            output_ = run_.step(input);
        } catch (const Error& error) {
            throw std::runtime_error("at step " + std::to_string(steps_ + 1) + ": " + error.what());
        }
        const char* const comma = steps_++ == 0 ? "" : ",";
        if (file_) {
            table_.add(lines_, input, state(), output_);
            if (lines_.size() >= block) file_->write(std::exchange(lines_, {}));
        } else if (lists_steps_ && is_json_) {
            outputs_.text().append(comma).append(as_json_name(output_));
            states_.text().append(comma).append(as_json_name(state()));
        } else if (lists_steps_) {
            table_.add(outputs_.text(), input, state(), output_);
        }
    }

    void finish() {
        if (file_) {
            file_->write(lines_);
            file_->commit();
        }
        if (is_json_) return print_json();
        if (!lists_steps_) return print(ending_of(steps_, state(), output_));
        print(table_.header());
        outputs_.write_out(print);
    }

private:
    [[nodiscard]] std::string_view state() const { return run_.name(run_.state()); }

    void print_json() {
        const Machine& own = machine();
        print(R"({"start":)" + as_json_name(own.states[own.start]));
        if (own.kind == MachineKind::moore)
            print(R"(,"start_output":)" + as_json_name(own.outputs[own.output[own.start]]));
        if (lists_steps_) {
            print(R"(,"outputs":[)");
            outputs_.write_out(print);
            print(R"(],"states":[)");
            states_.write_out(print);
            print("]");
        }
        print(R"(,"steps":)" + std::to_string(steps_) + R"(,"last_state":)" + as_json_name(state()) +
              R"(,"last_output":)" + as_json_name(output_) + "}\n");
    }

    MachineRun run_;
    bool is_json_;
    bool lists_steps_;
    StepTable table_;
    std::optional<OutputFile> file_;
    std::string lines_;
    Spool outputs_;  ///< or the table
    Spool states_;
    std::uint64_t steps_ = 0;
    std::string_view output_;
};

Exit run_machine(const Arguments& arguments) {
    if (const auto word = arguments.text("--word")) protect_input(arguments, word == "-" ? "/dev/stdin" : *word);
    Recorder recorder(arguments);
    for_each_input(arguments, recorder.machine(), [&](std::string_view input) { recorder.step(input); });
    recorder.finish();
    print_notes(recorder.machine().notes);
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
